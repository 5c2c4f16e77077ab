"""Figures as the press prints them."""

import math
import warnings

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prometheus_model import InputError, ValidityWarning, verify
from prometheus_model.core.text.hedges import read_printed
from prometheus_model.core.text.press import read_claim

SAME = {
    "500,000 chips": "500,000",
    "100,000 H100 GPUs": "100,000",
    "100,000 liquid-cooled NVIDIA H100s": "100,000",
    "110,000 GB200": "110,000",
    "About 500,000 Trainium2": "about 500,000",
    "27 data centres": "27",
    "0.80 kW a chip": "0.80 kW",
    "103 MW of IT each": "103 MW",
    "194 PB/s of memory bandwidth": "194 PB/s",
    "90.0% goodput": "90.0%",
    "800G per GPU": "800 Gb/s",
    "2.788M H800 GPU hours": "2.788M h",
    "5,000 m2": "5,000 m^2",
    "hundreds of thousands of NVIDIA Blackwell GPUs": "hundreds of thousands",
    "half a million": "0.5 million",
    "nearly half a million Trainium2 chips": "nearly 500,000",
    "three quarters of a million": "0.75 million",
    "one and a half million": "1.5 million",
    "more than a million GPUs": "over 1,000,000",
    "twenty-four": "24",
    "one hundred and fifty megawatts": "150 MW",
    "two dozen racks": "24",
    "two-thirds": "67%",
    "1.2-gigawatt": "1.2 GW",
    "multi-gigawatt": "several GW",
    "a few hours": "several h",
    "several hundred megawatts": "hundreds of MW",
    "upwards of 2.2 gigawatts": "over 2.2 GW",
    "2 GW or more": "over 2 GW",
    "$100B+": "over 100 billion USD",
    "100,000-plus GPUs": "over 100,000",
    "as many as 450,000 GPUs": "up to 450,000",
    "an estimated 1.2 GW": "about 1.2 GW",
    "just under 10 km": "nearly 10 km",
    "24 times": "24x",
    "tenfold": "10x",
    "4 times faster": "4x",
    "90 per cent": "90%",
    "16 zettaFLOPs": "16e21 FLOPS",
    "2.9 FP4 ExaFLOPS": "2.9 EFLOPS",
    "4,614 TFLOPS (FP8)": "4,614 TFLOPS",
    "20 petaflops of FP4": "20 PFLOPS",
    "13.4 TB HBM3e": "13.4 TB",
    "$40 billion": "40e9 USD",
    "$40B": "40e9 USD",
    "$40 m": "40e6 USD",
    "€2.5bn": "2.5e9 EUR",
    "40 billion dollars": "40e9 USD",
    "$30 billion to $40 billion": "30e9 to 40e9 USD",
    "$2.50 per GPU-hour": "2.50 USD/h",
    "3.8 × 10^25 FLOP": "3.8e25 FLOP",
    "1.5×10⁶": "1.5e6",
    "2 × 10⁻³": "2e-3",
    "1.3m GPUs": "1.3 million",
    "2m GPU-hours": "2 million h",
    "5m H100 chips": "5 million",
    "30 m a GPU": "30 m",
    "$5 MM": "5e6 USD",
    "$40 bln": "40e9 USD",
    "twice a day": "2 per day",
    "once a week": "1 per week",
    "every 3 hours": "3 h",
    "about one in five": "about 20%",
    "one point five GW": "1.5 GW",
    "not more than 1 GW": "up to 1 GW",
    "500,000 to 1 million GPUs": "500k to 1M",
    "5,000 to 1.2M": "5k to 1.2M",
    "1,000 to 2,000 million": "1e9 to 2e9",
    "between two and three hundred MW": "200 to 300 MW",
    "two to three hundred thousand GPUs": "200,000 to 300,000",
    "two or three hundred MW": "200 to 300 MW",
    "twelve to fifteen hundred W": "1,200 to 1,500 W",
    "fifty to two hundred MW": "50 to 200 MW",
    "twenty-one to three hundred MW": "21 to 300 MW",
    "between one hundred and two hundred MW": "100 to 200 MW",
    "between one hundred and five and six hundred MW": "105 to 600 MW",
    "between two and three thousand": "2,000 to 3,000",
    "$13 009 million": "13,009e6 USD",
    "€1 200 to 1 500": "1,200 to 1,500 EUR",
    "228 KB": "228 kB",
    "6.5 failures per thousand node-days": "0.0065 per day",
    "2.3 per 1,000 servers a day": "0.0023 per day",
    "$2 per million tokens": "2e-6 USD",
}


@pytest.mark.parametrize("text", SAME)
def test_the_press_means_what_the_plain_form_does(text):
    read, plain = read_claim(text), read_printed(SAME[text])
    assert read.interval == pytest.approx(plain.interval)
    assert (read.text, read.unit.dimension) == (text, plain.unit.dimension)
    assert (read.is_plain_count, read.hedge) == (plain.is_plain_count, plain.hedge)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5 million gallons", "write the figure in L$"),
        ("1,200 acres", r"write the figure in m\^2"),
        ("3 megawats", "did you mean 'megawatts'"),
        ("5 milion GPUs", "unknown unit 'milion'$"),
        ("5 lakh GPUs", "unknown unit 'lakh'$"),
        ("5 (million)", "unknown unit"),
        ("5 millions", "unknown unit"),
        ("64 of 72", "cannot read"),
        ("half of 2 GW", "cannot read"),
        ("five five", "write it in digits"),
        ("30% less", "unknown unit 'less'"),
        ("C$5", "not a number"),
        ("2 GW each year", "unknown unit 'each'"),
        ("5 gb", "could be GB or Gb"),
        ("5m cables", "metres or a million"),
        ("100s of MW", "seconds or a plural"),
        ("¥100 billion", "JPY or CNY"),
        ("2 quarters", "write the figure in yr"),
        ("1 million square feet", r"write the figure in m\^2"),
        ("5 to 2 million", "from high to low"),
    ],
)
def test_what_is_unclear_is_refused_with_a_hint_that_makes_sense_or_none(text, message):
    with pytest.raises(InputError, match=message):
        read_claim(text)


def test_a_decimal_comma_does_not_make_a_range_start_in_full():
    assert read_claim("12,500 to 20 million", decimal_comma=True).interval == (12.5e6, 20e6)


def test_another_plural_is_a_count_with_a_warning():
    with pytest.warns(ValidityWarning, match="'turbines' is read as a count"):
        assert read_claim("35 turbines").interval == (35, 35)


WORDS = "a half of million $ € 5 0 1.5 - x × 10^ two hundred and dozen chips H100 per GW + (FP8) b"


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*WORDS.split(), " ", " ", " "]), max_size=10))
def test_any_words_are_read_or_refused_cleanly(pieces):
    try:
        with warnings.catch_warnings(action="ignore"):
            printed = read_claim("".join(pieces))
    except InputError:
        return
    assert math.isfinite(printed.face)


def test_money_adds_up_within_one_currency_only(write):
    rows = 'id,published,formula\nchips,"400,000 chips"\neach,{}100k\nall,$40 billion,chips * each'
    assert verify(write(rows.format("$"))).all.verdict == "reproduced"
    with pytest.raises(InputError, match=r"gives euros, but .* is dollars"):
        verify(write(rows.format("€")))
    assert verify(write("id,published,formula\na,$6 million,2 * '$3M'")).a.verdict == "reproduced"


def test_flops_are_an_amount_where_the_formula_says_so(write):
    checks = verify(
        write(
            "id,published,formula\nrate,400 TFLOPs,\ngpus,16384,\n"
            "both,7.6e25 FLOPs,work + other\nother,3.8e25 flops,\n"
            "work,3.8e25 FLOPs,\ndays,67 days,work / (gpus * rate)\n"
            "cluster,6.55 exaFLOPs,gpus * rate\nday,566 zettaFLOPs,cluster * '1 day'\n"
        )
    )
    assert {checks[id].verdict for id in ("both", "days", "cluster", "day")} == {"reproduced"}
    units = [checks[id].figure.printed.unit.text for id in ("rate", "work", "other", "day")]
    assert units == ["TFLOPs", "FLOP", "FLOP", "ZFLOP"]


@pytest.mark.parametrize(
    ("published", "unit", "value"),
    [
        ("5%", "%", 0.05),
        ("5", "%", 0.05),
        ("about 2 h", "hours", 7200),
        ("hours", "h", 3600 * math.sqrt(24)),
        ("47k", "GPU-hours", 47e3 * 3600),
        ("10 MW", "/min", 1e7 / 60),
        ("800G", "b/s", 1e11),
        ("40", "$M", 40e6),
        ("4", "€ billion", 4e9),
    ],
)
def test_a_unit_given_twice_counts_once(write, published, unit, value):
    check = verify(write(f"id,published,unit\na,{published},{unit}")).a
    assert check.figure.value == pytest.approx(value)


def test_two_different_units_are_refused(write):
    with pytest.raises(InputError, match="has a unit of its own, which is not 'GB'"):
        verify(write("id,published,unit\na,13.4 TB,GB"))


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("5M server-hours", "server-hours"),
        ("5M H100 server hours", "server-hours"),
        ("5M DGX-1 node-hours", "node-hours"),
        ("5M H100 hours", "GPU-hours"),
        ("5M chip-hours", "GPU-hours"),
        ("5M job-hours", "hours"),
    ],
)
def test_hours_keep_the_thing_that_they_are_of(text, unit):
    assert read_claim(text).unit.text == unit


@pytest.mark.parametrize(
    ("number_format", "value", "text"),
    [
        ("[$$-409]#,##0.00", 2.5, "2.50 USD"),
        ('"$"#,##0', 2500, "2500 USD"),
        ("$#,##0", 2500, "2500 USD"),
        ('"$"0.0,,,"B"', 4e9, "4.0 billion USD"),
        ('"$"0" million"', 40, "40 million USD"),
        (r"#,##0.00\ [$€-407]", 2.5, "2.50 EUR"),
        (r'#,##0\ "€"', 7, "7 EUR"),
        (r"[$USD]\ #,##0", 7, "7 USD"),
        ('"$"0.00"/GPU-hour"', 2.5, "2.50 USD/GPU-hour"),
        (r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)', 2.5, "2.50 USD"),
        (r"_-* #,##0\ _€_-", 7, "7"),  # only room for a sign
        ("[$-409]0.0", 2.5, "2.5"),
    ],
)
def test_a_cell_formatted_as_money_is_money(tmp_path, number_format, value, text):
    book = openpyxl.Workbook()
    for row in (["id", "published"], ["x", value]):
        book.active.append(row)
    book.active["B2"].number_format = number_format
    book.save(tmp_path / "a.xlsx")
    read, plain = verify(tmp_path / "a.xlsx").x.figure.printed, read_printed(text)
    assert read.interval == pytest.approx(plain.interval)
    assert read.unit.dimension == plain.unit.dimension
