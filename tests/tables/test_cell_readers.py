"""The one reader each of numbers, times, durations and scales."""

from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prometheus_model import InputError
from prometheus_model.core.text.quantities import read_quantity
from prometheus_model.core.text.units import read_unit
from prometheus_model.tables.cells import Column, as_cells
from prometheus_model.tables.dates import read_dates
from prometheus_model.tables.durations import TimeOptions, read_durations
from prometheus_model.tables.files import Limits
from prometheus_model.tables.headings import scale_of
from prometheus_model.tables.numbers import read_numbers
from prometheus_model.tables.reading import read_table

WATT = read_unit("W")


def column(*cells, heading="x"):
    return Column(heading, as_cells(cells), lambda row: f"row {row}")


@pytest.mark.parametrize("commas", [False, True])
def test_a_column_reads_as_its_cells_do_one_by_one(commas):
    cells = ["0", "007", "-3.25", "+.5", "1,234", "0,234", "-0,234", "-1,234", "1.234", "12,5"]
    cells += ["1 234,5", "1'234.5", "1,234,567.25", "1e3", "2.5E-03 kW", "0.0 W", "5 mW", "−4 MW"]
    cells += ["1\u202f234 W", "2EW", "9 k", "1.23 K", "−2 M", "+1.5E+02"]
    values, _ = read_numbers(column(*cells), WATT, commas)
    expected = [float(read_quantity(cell, decimal_comma=commas).base) for cell in cells]
    assert list(values) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("cell", ["000 B", "5 G", "5 dBm", "5%", "inf", "1e99", "1,2,3", "5e"])
def test_what_is_no_power_is_refused_with_its_row(cell):
    with pytest.raises(InputError, match="^row 2: "):
        read_numbers(column("1 W", "N/A", cell), WATT, False)


@settings(max_examples=100)
@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%dT", "%Y/%m/%d ", "%d %b %Y ", "%a, %B %d, %Y ", "%d.%m.%Y "]),
    st.sampled_from(["%H:%M:%S.%f", "%I:%M:%S,%f %p"]),
    st.sampled_from([("", 0), ("Z", 0), ("+05:30", 5.5), (" -0800", -8), (" GMT+2", 2)]),
)
def test_a_printed_date_reads_back(when, date, clock, zone):
    cell = when.strftime(date + clock) + " " * (zone[0] == "Z" and "%p" in clock) + zone[0]
    expected = when.replace(tzinfo=UTC).timestamp() - 3600 * zone[1]
    found = read_dates(column(cell, ""), None, None, False)
    np.testing.assert_allclose(found, [expected, np.nan], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "cell",
    ["2026-03-02 10:00+99", "2026-03-02 13:00 PM", "2026-02-30 10:00", "9" * 25, "10:00 Mar"],
)
def test_an_impossible_date_is_refused(cell):
    with pytest.raises(InputError, match="^row 1: "):
        read_dates(column("2026-03-01 10:00", cell), None, None, False)


@pytest.mark.parametrize(
    ("cell", "heading", "hours"),
    [
        ("1h 30m", "x", 1.5),
        ("2d4h", "x", 52),
        ("90m", "x", 1.5),
        ("1 day, 2 hours and 30 min", "x", 26.5),
        ("PT1H30M", "x", 1.5),
        ("P1DT2H", "x", 26),
        ("1-06:00:00", "x", 30),
        ("1 days 06:00:00", "x", 30),
        ("30:00:00", "x", 30),
        ("1:30", "duration (h:mm)", 1.5),
        ("90:00", "duration (mm:ss)", 1.5),
        ("90:00.0", "x", 1.5),
        ("5.4", "duration ('000 s)", 1.5),
    ],
)
def test_durations(cell, heading, hours):
    found = read_durations(column(cell, "--", heading=heading), TimeOptions(), False)
    np.testing.assert_allclose(found / 3600, [hours, np.nan])


@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 3)), min_size=1, max_size=50))
def test_durations_of_many_shapes_in_one_column(drawn):
    def spelled(seconds, form):
        minutes, s = divmod(seconds, 60)
        (d, h), m = divmod(minutes // 60, 24), minutes % 60
        forms = [f"{d}d {h}h {m}m {s}s", f"{d}-{h:02}:{m:02}:{s:02}", f"PT{minutes}M{s}.0S"]
        return [*forms, f"{seconds} s"][form]

    found = read_durations(column(*(spelled(*each) for each in drawn)), TimeOptions(), False)
    assert list(found) == pytest.approx([seconds for seconds, _ in drawn])


@pytest.mark.parametrize(("cell", "message"), [("1:30", "`time_unit="), ("P1M", "not a number")])
def test_a_duration_with_two_meanings_is_refused(cell, message):
    with pytest.raises(InputError, match=message):
        read_durations(column(cell), TimeOptions(), False)


@pytest.mark.parametrize(
    ("scale", "headings"),
    [
        (1, ["GPU 1000 (W)", "power (3-phase, W)", "rack_1000_w", "max 100", "Demand 15 min (kW)"]),
        (10**3, ["p ('000 W)", "W (000s)", "p (x1000 W)", "p (×10³ W)", "p (thousands of watts)"]),
        (10**6, ["p (millions of W)", "p (W x 1e6)"]),
        (None, ["p (W x 10)", "p (W/100)", "p (0.1 W)", "B200 (1000 W)", "p (tenths of kW)"]),
    ],
)
def test_scales_in_headings(scale, headings):
    assert [scale_of(heading) for heading in headings] == [scale] * len(headings)


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (600_000, '#,##0.0," kW"', "600.0 kW"),
        (140e6, '0,," MW"', "140 MW"),
        (600, r"0.0\ \k\W", "600.0 kW"),
        (1234.5, '_(* #,##0.00_);[Red]_(* (#,##0.00);"-"', "1234.50"),
        (1.5e6, '[>=1000000]0.0,," MW";[>=1000]0.0," kW";0" W"', "1.5 MW"),
        (1500, '[>=1000000]0.0,," MW";[>=1000]0.0," kW";0" W"', "1.5 kW"),
        (15, '[>=1000000]0.0,," MW";[>=1000]0.0," kW";0" W"', "15 W"),
        (0.13, "0.0%", "13.0%"),
        (13, r"0\%", "13%"),
        (5, '0" a, b; c"', "5 a, b; c"),
        (1.25, "h:mm", "30:00:00.000"),
    ],
)
def test_a_spreadsheets_cell_is_read_as_it_is_shown(tmp_path, value, style, shown):
    book = openpyxl.Workbook()
    book.active.append(["p"])
    book.active.cell(2, 1, value).number_format = style
    book.save(path := tmp_path / "a.xlsx")
    assert read_table(path, [lambda _: True], "", Limits(9, 10**6)).texts() == {"p": [shown]}
