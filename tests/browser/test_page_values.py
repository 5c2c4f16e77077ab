"""The pages read a value as the command line does, or refuse it. They never read another."""

import random
import warnings

import pytest

from prometheus_model import InputError
from prometheus_model.charts.fields import page_field
from prometheus_model.core.text.printing import show_number
from prometheus_model.core.variable import read_span
from prometheus_model.planner.inputs import INPUTS
from publishing.assets import value_reader

USUAL = {
    "active_gpus": "100k|100K|1M|1m|1.5 million|32,768|32 768|32_768|1e5|1E+5|16.1k|~100k|10-20",
    "global_batch": "4096|5 to 9_768|16M tokens|4 million Tokens",
    "domain_gpus": "72 GPUs|72 GPUs per rack|500 racks|9 nodes",
    "tokens": "15T|15t|405B|405b|2 trillion|1,5T",
    "gpu_mtbi": "47k GPU-hours|47K GPU-HOURS|47k gpu hours|47000h|5 years|54k to 100k GPU-hours",
    "restart_time": "5 min|5min|5 MIN|5 Minutes|90s|1,5 h|.5 h|250 ms|1 to 2 min|1 TO 2 MIN|5 m|5",
    "reserve": "2%|2 %|0.02|2 percent|0|5-10%",
    "power_limit": "1 GW|1gw|500 MW|500mw|120kW|1.2 gigawatts",
    "nic_bandwidth": "800G|800 Gb/s|800 Gbps|100 GB/s|800 gb/s|1.6T",
    "hbm_capacity": "192 GB|192 GiB|192gb|1 TB",
    "peak_flops": "5 PFLOPS|5 pflops|2,250 TFLOP/s",
    "ramp_limit": "15 MW/min|15 MW per minute|1 MW a second",
    "gpu_price": "$30k|30,000 USD|€30.000|30000",
    "energy_price": "$0.08/kWh|80 per MWh|8 cents/kWh|8¢ per kWh|6 to 8 ct/kWh",
    "rental_price": "$2.50 per GPU-hour|2/h",
    "oversubscription": "2|2x|2:1|1.5",
    "coolant_rise": "10 K|10 °C|10K",
    "distance": "100 km|100KM|60 miles|500 m",
}
NUMBERS = "0|1|5|47|100|1,000|1.000|1,5|2.5|1.234,5|12,34,567|1e3|1e-2|.5|5.|-3|+3|1 000|1,024|007"
JOINS = ["", " ", "  ", "k", "K ", "m", "M", "B", "G", "T ", " to 9", "-20", "x", "e", "/", "^2"]


@pytest.fixture
def in_page(page):
    page.add_script_tag(content=value_reader())
    script = """cases => cases.map(([text, field]) => {
        try { return readEnds(text, field) }
        catch (error) { if (error instanceof InputError) return null; throw error }
    })"""
    fields = {name: page_field(INPUTS[name].variable) for name in USUAL}
    return lambda cases: page.evaluate(script, [[text, fields[name]] for name, text in cases])


def in_library(name, text):
    try:
        with warnings.catch_warnings(action="ignore"):
            low, high = read_span(INPUTS[name].variable, text)
    except InputError:
        return None
    return pytest.approx([low] if low == high else [low, high], rel=1e-12)


def test_usual_spellings_are_read_and_refused_alike(in_page):
    cases = [(name, text) for name, texts in USUAL.items() for text in texts.split("|")]
    found = dict(zip(cases, in_page(cases), strict=True))
    assert {case: x for case, x in found.items() if x != in_library(*case)} == {}


def test_a_counts_multiplier_takes_either_case(in_page):
    cases = [("active_gpus", "1m"), ("tokens", "405b"), ("tokens", "15t"), ("distance", "1m")]
    assert in_page(cases) == [[1e6], [405e9], [15e12], [1]]


def test_no_spelling_is_read_as_another_value(in_page):
    rng, cases = random.Random(1), []
    for _ in range(6000):
        name = rng.choice(list(USUAL))
        unit = rng.choice(USUAL[name].split("|")).lstrip("0123456789.,$€ ")
        text = rng.choice(NUMBERS.split("|")) + rng.choice(JOINS[: rng.choice([2, 99])]) + unit
        cases.append((name, rng.choice([str, str, str.upper, str.lower])(text)))
    read = {case: x for case, x in zip(cases, in_page(cases), strict=True) if x}
    assert {case: x for case, x in read.items() if x != in_library(*case)} == {}
    assert len(read) > 1000


def test_numbers_are_shown_as_in_the_library(page):
    rng = random.Random(2)
    numbers = [rng.choice([1, -1]) * 10 ** rng.uniform(-5, 9) for _ in range(500)]
    numbers += [0, 999.6, 999.94, 1000, 0.09996, 36_864.0]
    page.add_script_tag(content=value_reader())
    assert page.evaluate("x => x.map(n => showNumber(n))", numbers) == [*map(show_number, numbers)]
