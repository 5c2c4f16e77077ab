"""Figures tested together, against brute force and against cases solved by hand."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from prometheus_model import InputError, figures, verify

SHAPES = ["a + b", "a * b", "a / b", "a - b", "a", "b", "a * (9 - a)", "max(a, b)", "ceil(a) + b"]
SHAPES += ["a * own", "a + b * own", "(a - b) * own"]


def audit(*rows):
    """Each row is (id, published, formula, kind, basis), as far as it goes."""
    fields = ("id", "published", "formula", "kind", "basis")
    return verify(pd.DataFrame([dict(zip(fields, row, strict=False)) for row in rows]))


def unknown(id, span):
    return id, span, "", "assumed"


def test_two_figures_that_each_hold_may_conflict(run, write):
    rows = "id,published,formula,kind\nu,0 to 10 kW,,assumed\nx,2.0 kW,u\ny,8.0 kW,u\nz,over 1 kW,u"
    path = write(rows)
    found = {row["id"]: row for row in run("verify", path, "--format", "json").json}
    assert [found[id]["verdict"] for id in "xyz"] == ["plausible"] * 3
    assert [found[id]["conflict"] for id in "xyz"] == [["x", "y"], ["x", "y"], []]
    assert (
        "Without “2.0 kW”, the rest hold only if “u” is 7.95 to 8.05 kW" in found["z"]["together"]
    )
    assert "2 of those that hold are in conflict" in run("verify", path).out
    assert "cannot all hold: x, y" in run("verify", path).out
    assert run("verify", path, "--strict").status == 1
    assert run("verify", path, "y=2.0 kW", "--strict").status == 0
    assert "cannot hold with “8.0 kW”" in verify(path).x._repr_html_()


@pytest.mark.parametrize("seed", range(30))
def test_against_a_fine_grid(seed):
    """Each figure is tried at every point of a grid, with a private input tried at each too."""
    draw = random.Random(seed)
    a, b = np.meshgrid(np.linspace(1, 8, 281), np.linspace(1, 4, 121))
    rows, inside, near = [unknown("a", "1 to 8"), unknown("b", "1 to 4")], {}, {}
    for number, shape in enumerate(["a + b", "a * b", *draw.sample(SHAPES, 2)]):
        names = {"a": a, "b": b, "own": np.linspace(1, 1.5, 41)[:, None, None]}
        values = eval(shape, names | {"max": np.maximum, "ceil": np.ceil}) + 0 * names["own"]
        low, high = np.quantile(values, sorted(draw.sample(range(0, 101, 10), 2)) / np.array(100))
        # Odd ends keep two figures from touching at a single point of the grid.
        low, high = round(low - 0.2013, 4), round(high + 0.2007, 4)
        rows.append(unknown(f"own{number}", "1.0 to 1.5"))
        rows.append((f"f{number}", f"{low} to {high}", shape.replace("own", f"own{number}")))
        beyond = np.maximum(low - values, values - high).min(axis=0)
        inside[f"f{number}"], near[f"f{number}"] = beyond <= 0, beyond <= 0.1
    (group,) = audit(*rows).together()

    def where(masks, chosen):
        return np.all([masks[id] for id in chosen], axis=0)

    # The grid can miss a sliver, so the truth lies between what it finds and what it nearly does.
    sets = [s for size in range(2, 5) for s in itertools.combinations(inside, size)]
    assert not (group.conflict and where(inside, group.conflict).any())
    for chosen in sets:
        if len(chosen) < (len(group.conflict) or 5):
            assert where(near, chosen).any(), chosen
        for id, grid in {"a": a, "b": b}.items() if where(inside, chosen).any() else ():
            low, high = group.implied(chosen)[id]
            surely, perhaps = grid[where(inside, chosen)], grid[where(near, chosen)]
            assert perhaps.min() - 0.03 < low < surely.min() + 0.03, (chosen, id)
            assert surely.max() - 0.03 < high < perhaps.max() + 0.03, (chosen, id)


@pytest.mark.parametrize("seed", range(15))
def test_precise_figures_against_linear_programming(seed):
    """Sums of five unknowns, to four digits, hold on a sliver that no draw would hit."""
    draw = np.random.default_rng(seed)
    count = 2 + seed % 5
    weights = draw.integers(1, 9, (count, 5)) * draw.choice([-1, 1], (count, 5))
    totals = (weights @ draw.uniform(1, 9, 5) + draw.normal(0, seed % 3 * 3, count)).round(2)
    rows = [unknown(f"u{i}", "0 to 10") for i in range(5)]
    for number, (row, total) in enumerate(zip(weights, totals, strict=True)):
        formula = " + ".join(f"{weight} * u{i}" for i, weight in enumerate(row))
        rows.append((f"f{number}", f"{total:.2f}", formula))
    checks = audit(*rows)
    held = [n for n in range(count) if checks[f"f{n}"].reading]
    (group,) = checks.together()

    def solve(chosen, aim=(0,) * 5):
        sides, ends = weights[list(chosen)], totals[list(chosen)]
        limits = np.vstack([sides, -sides]), np.append(ends, -ends) + 0.005
        return linprog(aim, *limits, bounds=(0, 10))

    sets = (s for size in range(2, count + 1) for s in itertools.combinations(held, size))
    smallest = next((s for s in sets if not solve(s).success), ())
    assert group.conflict == tuple(f"f{n}" for n in smallest)
    for i, aim in enumerate(np.eye(5) if not smallest else ()):
        ends = solve(held, aim).fun, -solve(held, -aim).fun
        assert group.implied()[f"u{i}"] == pytest.approx(ends, abs=0.05)


def test_three_figures_can_conflict_though_any_two_hold():
    spans = [unknown(id, "1 to 10") for id in "ab"]
    rows = [("total", "7.000", "a + b"), ("product", "10.00", "a * b"), ("ratio", "2.00", "a / b")]
    (group,) = audit(*spans, *rows, ("loose", "over 1", "a")).together()
    assert group.conflict == ("total", "product", "ratio")
    assert group.implied(["total", "product"])["a"] == pytest.approx((2, 5), abs=0.01)
    with pytest.raises(InputError, match="unknown figure 'totl'"):
        group.implied(["totl"])


def test_a_vague_figure_has_one_value_and_is_held_to_its_own_check():
    rows = [("racks", "500"), ("gpus", "tens of thousands", "72 * racks")]
    (group,) = audit(*rows, ("site", "60 MW", "gpus * '1 kW'")).together()
    assert group.conflict == ("gpus", "site")
    (group,) = audit(*rows, ("site", "36 MW", "gpus * '1 kW'")).together()
    assert group.implied()["gpus"] == pytest.approx((36_000, 36_000), abs=1)


def test_an_estimate_decides_the_verdict_and_is_then_solved_for():
    rows = [
        ("n", "100.0", "", "outside", "estimated"),
        ("x", "over 150", "n"),
        ("y", "under 180", "n"),
    ]
    checks = audit(*rows)
    assert (checks.x.verdict, checks.y.verdict) == ("unexplained", "reproduced")
    assert "“n” is 150 to 180 (the estimate is 100)" in checks.together()[0].text


def test_a_formula_that_is_solved_backwards_makes_no_verdict(write):
    checks = verify(write("id,published,implies,kind\nu,1 to 9 W,,assumed\nx,8.0 W,2 * u"))
    assert checks.x.verdict == "given"
    assert checks.together()[0].implied()["u"] == pytest.approx((3.975, 4.025), abs=1e-3)


def test_a_figure_that_implies_the_impossible_is_a_conflict_by_itself(run, write):
    rows = "id,published,implies,kind\nu,1 to 9 W,,assumed\nx,80 W,2 * u\n"
    for more in ("", "y,8.0 W,2 * u"):
        path = write(rows + more)
        assert verify(path).together()[0].conflict == ("x",)
        assert run("verify", path, "--strict").status == 1
    with pytest.raises(InputError, match="no unknown to solve for"):
        verify(write("id,published,implies\nx,80 W,'8 W'"))


@pytest.mark.filterwarnings("error")
def test_an_unknown_may_be_in_decibels():
    checks = audit(
        unknown("p", "-3 to 3 dBm"), ("x", "over 1.2 mW", "p"), ("y", "under 2 dBm", "p")
    )
    assert "“p” is 0.7 to 2 dBm" in checks._repr_html_()


def test_a_figure_that_fails_alone_takes_no_part():
    assert audit(unknown("u", "1 to 2"), ("x", "1.5", "u"), ("y", "9.0", "u")).together() == []


def test_a_group_past_the_limit_says_that_it_was_not_tested():
    (group,) = audit(
        unknown("u", "1 to 9"), *((f"x{i}", "5.0", "u") for i in range(101))
    ).together()
    assert "not tested together" in group.text


def test_a_conflict_is_named_in_a_group_too_large_to_try_every_set():
    rows = [unknown(id, "0 to 10") for id in "ab"] + [
        (f"x{i}", "over 1", "a + b") for i in range(30)
    ]
    rows += [("p", "over 6", "a"), ("q", "over 6", "b"), ("r", "under 11", "a + b")]
    assert audit(*rows).together()[0].conflict == ("p", "q", "r")


def test_what_the_figures_on_prometheus_imply():
    """The ends are worked out by hand, from the corner of the assumptions that gives each."""
    gpus, cost, power = verify().together()
    rest = [467 + 150 + 20 + 8400 / 72, 517 + 150 + 40 + 10_000 / 72]  # for each GPU
    assert power.conflict == ("catalina_power", "catalina_earlier_power")
    later, earlier = (power.implied([id])["catalina_gpu_power"] for id in power.conflict)
    assert later == pytest.approx((114_000 / 72 - rest[1], 126_000 / 72 - rest[0]), abs=1)
    assert earlier.low == pytest.approx(133_000 / 72 - rest[1], abs=1)
    assert later.low < figures.gb200_provisioned_power < later.high
    metres_a_gpu = 3 * 4 * 200 + 4 * 2500 / 4.975
    assert gpus.implied()["gpus_in_service"].low == pytest.approx(
        1609.344e6 / metres_a_gpu, rel=2e-3
    )
    longest = 0.15 * 49_350 * 3600 / 20_000
    assert cost.implied()["interruption_cost"].high == pytest.approx(longest, rel=2e-3)
