"""Declaring and calling a law."""

import math
from datetime import timedelta

import numpy as np
import pandas as pd
import pint
import pytest
import sympy
import vega
from sympy.codegen.cfunctions import expm1, log1p

from prometheus_model import (
    InputError,
    Range,
    UnreachableError,
    ValidityWarning,
    Variable,
    law,
    laws,
)
from prometheus_model.core.chunks import PIECE
from prometheus_model.core.intervals import Interval, bounds
from prometheus_model.core.latex import named

x = Variable("x", "x", "", "A number", Range())
y = Variable("y", "y", "", "Another", Range())
time = Variable("time", "t", "s", "A time")
length = Variable("length", "L", "m", "A length")
MTBI = {"gpu_mtbi": "47k GPU-hours", "active_gpus": 32768}


def declare(formula, unit="", **options):
    def z():
        return formula()

    return law("z", unit, Range(), **options)(z)


@pytest.mark.parametrize(
    ("formula", "unit", "message"),
    [
        (lambda: time + length, "s", "mixes time with length"),
        (lambda: length / time, "m", "gives length / time, but 'm' is length"),
        (lambda: sympy.exp(time), "", "mixes a pure number with time"),
        (lambda: 2**time, "", "mixes a pure number with time"),
        (lambda: time - 1, "s", "mixes time with a pure number"),
        (lambda: sympy.Symbol("q"), "", "declare it as a Variable"),
        (lambda: sympy.besselj(0, x), "", "besselj is not supported"),
    ],
)
def test_a_wrong_formula_is_refused_when_it_is_declared(formula, unit, message):
    with pytest.raises(InputError, match=message):
        declare(formula, unit)


def test_a_condition_is_checked_for_dimensions_too():
    with pytest.raises(InputError, match="mixes"):
        declare(lambda: time, "s", requires=[(time < length, "")])


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        (lambda: sympy.sqrt(2 * y * x), r"\sqrt{2\, y\, x}"),
        (lambda: y - (x - 1) + 2, r"y - \left(x - 1\right) + 2"),
        (lambda: y / x * 2, r"\frac{y}{x} \cdot 2"),
        (lambda: 1 / (y * x), r"\frac{1}{y\, x}"),
        (lambda: sympy.exp(-y / (2 * x)), r"e^{-y/(2\, x)}"),
        (lambda: (-y) ** 2 * (x + 1), r"\left(-y\right)^{2}\, \left(x + 1\right)"),
        (lambda: y * -x, r"y\, \left(-x\right)"),
    ],
)
def test_latex_is_what_the_author_wrote(formula, latex):
    assert declare(formula).latex == f"z = {latex}"


def test_two_variables_may_share_a_name():
    in_watts, in_decibels = Variable("p", "P", "W", ""), Variable("p", "P", "dB", "")
    assert (in_watts.unit.text, in_decibels.unit.text) == ("W", "dB")
    assert in_watts != in_decibels


def test_a_ceiling_is_not_fooled_by_floats():
    assert math.ceil(100 * (1 + 0.1)) == 111
    racks, inputs = laws.provisioned_domains, {"active_gpus": 100, "slice_gpus": 1}
    assert racks(**inputs, reserve=0.1) == racks.exact(**inputs, reserve="10%") == 110
    assert racks(**inputs, reserve=np.array([0.1])) == [110]
    assert vega.evaluate([racks.vega(active_gpus="100", slice_gpus="1", reserve="0.1")]) == [110]
    assert racks(active_gpus=10**14, slice_gpus=1, reserve=0) == 10**14


def test_vega_keeps_its_precision_near_zero():
    small = [declare(lambda f=f: f(x)).vega(x="1e-12") for f in (expm1, log1p)]
    assert vega.evaluate(small) == pytest.approx([1e-12, 1e-12], rel=1e-9, abs=0)


def test_vega_gives_nan_for_what_python_refuses():
    assert math.isnan(vega.evaluate([laws.rack_spares.vega(domain_gpus="8", slice_gpus="64")])[0])


def test_integer_arrays_do_not_overflow():
    step = np.array([2_000_000_000], dtype=np.int32)
    assert laws.ramp_storage(power_step=step, ramp_limit=1)[0] == 2e18


def test_an_overflow_on_the_way_to_a_finite_limit_is_no_error():
    assert declare(lambda: 1 / sympy.exp(x))(x=1000) == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gpu_mtbi": "47000"}, "gpu_mtbi: '47000' needs a unit, such as GPU-hours"),
        ({"gpu_mtbi": "47 km"}, "gpu_mtbi: '47 km' is length, but it must be time"),
        ({"gpu_mtbi": "47 huors"}, "gpu_mtbi: unknown unit 'huors'; did you mean 'hours'"),
        ({"gpu_mtbi": -1}, "gpu_mtbi must be above 0"),
        ({"gpu_mtbi": math.nan}, "gpu_mtbi: NaN"),
        ({"gpu_mtbi": math.inf}, "gpu_mtbi must be finite"),
        ({"gpu_mtbi": np.array([1, math.nan])}, "gpu_mtbi: NaN"),
        ({"gpu_mtbi": pd.Series([1, None], dtype="Int64")}, "gpu_mtbi"),
        ({"gpu_mtbi": None}, "gpu_mtbi: give text with a unit"),
        ({"gpu_mtbi": timedelta(hours=1)}, "gpu_mtbi: give text with a unit"),
        ({"gpu_mtbi": np.timedelta64(1, "h")}, "gpu_mtbi: give text with a unit"),
        ({"gpu_mtbi": pint.UnitRegistry(["h = [time]"]).Quantity([1], "h")}, "gpu_mtbi: give"),
        ({"active_gpus": True}, "active_gpus: give"),
        ({"active_gpus": 1.5}, "active_gpus must be whole"),
        ({"active_gpus": [8, 1.5]}, "active_gpus must be whole and at least 1, not 1.5"),
        ({"active_gpus": "20.736"}, "could be 20736 or 20.736"),
        ({"active_gpu": 8}, "did you mean 'active_gpus'"),
        ({"Active_GPUs": 8}, "given twice"),
        ({"gpu_mtbi": [1, 2], "active_gpus": [1, 2, 3]}, "shapes do not agree"),
        ({"gpu_mtbi": pd.Series([1], [0]), "active_gpus": pd.Series([1], [1])}, "share one index"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        laws.job_mtbi(**MTBI | change)


def test_inputs_that_cannot_go_together_are_named():
    with pytest.raises(
        InputError, match="larger than its domain.*domain_gpus = 8, slice_gpus = 64"
    ):
        laws.rack_spares(domain_gpus=[72, 8], slice_gpus=64)


def test_a_percentage_typed_as_a_number_gets_a_hint():
    with pytest.raises(InputError, match="did you mean 2%"):
        laws.provisioned_domains(active_gpus=64, slice_gpus=64, reserve=2)


def test_there_is_a_warning_outside_a_formulas_range():
    with pytest.warns(ValidityWarning, match="wavelength = 850 nm") as caught:
        laws.dispersion(
            wavelength="850 nm", zero_wavelength="1310 nm", dispersion_slope="0.09 ps/nm^2/km"
        )
    assert caught[0].filename == __file__


def test_a_list_of_texts_is_read_item_by_item():
    assert list(laws.job_mtbi(gpu_mtbi=["1 h", "1 min"], active_gpus=1)) == [3600, 60]


def test_composition_keeps_its_steps():
    composed = laws.nvlink_ridge.using(laws.nvlink_bandwidth)
    assert repr(composed) == "nvlink_ridge(peak_flops, nvlink_links, link_lanes, lane_rate)"
    assert [output.name for output, _ in composed.steps] == ["nvlink_bandwidth", "nvlink_ridge"]
    assert composed(peak_flops=72, nvlink_links=18, link_lanes=2, lane_rate=1) == 2


@pytest.mark.parametrize(
    ("formula", "target", "roots"),
    [
        (lambda: x**2, 4, [-2, 2]),
        (
            lambda: (x - 3.21) ** 2,
            1e-10,
            [3.20999, 3.21001],
        ),  # closer together than the scan's grid
        (lambda: 1 - (x - 3.21) ** 2, 1, [3.21]),
        (
            lambda: x * sympy.exp(x),
            -0.2,
            [-2.542641357773526, -0.259171101819074],
        ),  # both of W's branches
        (lambda: (x - 1) / (x - 2.5), 0, [1]),  # the sign also changes at the pole
        (lambda: sympy.Min(x, 7), 7, [7]),
    ],
)
def test_solving_finds_every_root(formula, target, roots):
    assert declare(formula).solve(target, "x") == pytest.approx(roots, rel=1e-9)


def test_solving_a_high_power():
    (share,) = laws.blast_share.solve("1%", "gpu_unavailability", slice_gpus=72)
    assert share == pytest.approx(1 - 0.99 ** (1 / 72), rel=1e-9)


def test_an_asymptote_is_no_solution():
    with pytest.raises(UnreachableError):
        laws.uninterrupted_probability.solve(0, "stretch", **MTBI)
    assert laws.uninterrupted_probability.solve(1, "stretch", **MTBI) == [0]


def test_an_unreachable_target_says_how_near_it_gets():
    with pytest.raises(UnreachableError, match="nearest that it comes is 0.25 kWh"):
        laws.swing_storage.solve("1 kWh", "duty", power_step="1 kW", period="1 h")


def test_a_stepped_law_is_solved_to_the_edge_of_its_step():
    example = {"active_gpus": 32768, "slice_gpus": 64, "reserve": 0.02}
    for free, expected in {"active_gpus": 32768, "slice_gpus": 64, "reserve": 11 / 512}.items():
        others = {name: value for name, value in example.items() if name != free}
        assert laws.provisioned_domains.solve(523, free, **others) == [expected]


RACKS = {"slice_gpus": 64, "domain_gpus": 72, "reserve": "2%"}


@pytest.mark.parametrize(
    ("name", "target", "free", "given", "expected", "note"),
    [
        (
            "overhead_on_active",
            "15%",
            "active_gpus",
            RACKS,
            [2880, 54658],
            "throughout from 54,658",
        ),
        ("overhead_on_active", "14.75%", "active_gpus", RACKS, [3200], "3,200, but keeps crossing"),
        ("slice_waste", 0, "domain_gpus", {"slice_gpus": 64}, [64], "first at 64, but keeps"),
        ("slice_waste", "5%", "domain_gpus", {"slice_gpus": 64}, [67, 1216], "throughout up to 67"),
        ("slice_waste", "60%", "domain_gpus", {"slice_gpus": 64}, [64], "never exceeds"),
        ("slice_waste", 0, "slice_gpus", {"domain_gpus": 72}, [4, 72], "up to 4, and last at 72"),
        ("balanced_efficiency", 1, "flows", {"paths": 32}, [32], "is at that first at 32, but"),
    ],
)
def test_a_sawtooth_gives_its_outermost_crossings(name, target, free, given, expected, note):
    with pytest.warns(ValidityWarning, match=note):
        assert laws[name].solve(target, free, **given) == expected


def test_a_sawtooth_that_crosses_once_needs_no_warning():
    assert laws.balanced_efficiency.solve(1e-9, "paths", flows=64) == [64e9]


def test_a_sawtooth_with_no_crossing_in_reach_is_refused():
    with pytest.raises(InputError, match="as far as the search can follow"):
        laws.slice_waste.solve("5%", "domain_gpus", slice_gpus=1e7)


def test_a_sawtooth_in_a_real_number_is_followed_to_its_last_tooth():
    # Tooth n falls from (n + 1) / n to 1, so the last to pass 1.0101 is n = 99, and only just.
    teeth = declare(lambda: sympy.ceiling(x) / sympy.Max(x, 1))
    with pytest.warns(ValidityWarning, match="throughout up to 1, and throughout from 99.0000"):
        assert teeth.solve(1.0101, "x") == pytest.approx([1, 100 / 1.0101], rel=1e-9)
    with pytest.warns(ValidityWarning, match="keeps crossing"):
        assert declare(lambda: sympy.Abs(x) - sympy.floor(sympy.Max(x, 0))).solve(0.3, "x") == [
            -0.3
        ]


def test_an_interval_finds_a_peak_between_the_corners():
    assert laws.swing_storage.interval(
        power_step=1, period=1, duty=(0.13, 0.71)
    ).high == pytest.approx(0.25, rel=1e-12)


def test_an_interval_may_be_open_ended_or_have_many_inputs():
    assert laws.job_mtbi.interval(gpu_mtbi="over 2 s", active_gpus=2) == (1, math.inf)
    assert bounds(lambda *terms: sum(terms), [Interval(1, 2)] * 40) == (40, 80)


def test_a_named_part_is_printed_apart_and_computes_as_itself():
    z = declare(lambda: named("u", x + 1) * y)
    assert r"u &= x + 1 \\[3pt] z &= u\, y" in z.latex
    assert (z(x=1, y=3), z.expression) == (6, (x + 1) * y)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_long_array_gives_what_its_parts_give_and_is_checked_to_its_end(order):
    slices = np.asarray(np.arange(5 * (PIECE + 1)).reshape(5, -1) % 72 + 1, order=order)
    assert (laws.rack_spares(domain_gpus=72, slice_gpus=slices) == 72 - slices).all()
    slices[-1, -1] = 73
    with pytest.raises(InputError, match="slice_gpus = 73"):
        laws.rack_spares(domain_gpus=72, slice_gpus=slices)


@pytest.mark.filterwarnings("error")
def test_an_overflow_reaches_its_limit_quietly_in_every_piece():
    times = {"interval": 1, "save_time": 1, "restart_time": 1000}
    assert not laws.checkpoint_goodput(job_mtbf=np.ones(5 * PIECE), **times).any()
