"""Solving a law for one of its inputs."""

import pytest
import sympy
from small_laws import MTBI, declare, x

from prometheus_model import (
    InputError,
    UnreachableError,
    ValidityWarning,
    laws,
)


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
