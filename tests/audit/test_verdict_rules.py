"""When a figure holds, and what its check is worth."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest
from sentences import assert_true

from prometheus_model import InputError, verify
from prometheus_model.audit import summary
from prometheus_model.core.intervals import FunctionRange, Interval, bounds


def claims(published, formula, **inputs):
    """The check on `z`. An input is text, or (text, kind, basis)."""
    rows = [(id, *([x] if isinstance(x, str) else x)) for id, x in inputs.items()]
    rows = [dict(zip(("id", "published", "kind", "basis"), row, strict=False)) for row in rows]
    checks = verify(pd.DataFrame([*rows, {"id": "z", "published": published, "formula": formula}]))
    assert_true(checks.z, others=[c.figure for c in checks.values() if c is not checks.z])
    return checks.z


@pytest.mark.parametrize(
    ("published", "verdict"),
    [
        ("0.10", "discrepant"),
        ("-0.50", "discrepant"),
        ("0.80", "reproduced"),
        ("-7.000", "reproduced"),
    ],
)
def test_a_value_beside_a_pole_holds_only_if_some_inputs_give_it(published, verdict):
    check = claims(published, "c / (b - a)", a="about 100 W", b="about 104 W", c="10.0 W")
    assert check.verdict == verdict
    assert (check.to_dict()["gap"] == 0) == (verdict == "reproduced")


@pytest.mark.parametrize(("published", "holds"), [("25.0 h", False), ("20.0 h", True)])
def test_a_value_between_two_steps_does_not_hold(published, holds):
    assert claims(published, "ceil(n) * '10 h'", n="1 to 4").as_worded.holds == holds


@pytest.mark.parametrize("count", [2, 12, 13, 40, 150])
def test_many_inputs_do_not_narrow_an_interval(count):
    inputs = {f"a{i}": "1 kW" for i in range(count)}
    for formula in ("min({})", "max({})"):
        check = claims("1.40 kW", formula.format(",".join(inputs)), **inputs)
        assert check.as_worded.interval == pytest.approx((500, 1500))
        assert check.verdict == "reproduced"


def tree(random, boxes, size):
    """A formula in which each input stands once, so that interval arithmetic on it is exact."""
    if size == 1:
        low, index = random.uniform(-2, 3), len(boxes)
        boxes.append(Interval(low, low + random.choice([0.1, 1, 1, 3])))
        return (lambda x: x[index]), boxes[-1]
    split = random.randint(1, size - 1)
    (left, a), (right, b) = tree(random, boxes, split), tree(random, boxes, size - split)
    join = random.choice([np.add, np.subtract, np.minimum, np.maximum])
    corners = [join(*pair) for pair in itertools.product(a, b)]
    return (lambda x: join(left(x), right(x))), Interval(min(corners), max(corners))


@pytest.mark.parametrize("seed", range(120))
def test_the_search_finds_what_interval_arithmetic_proves(seed):
    boxes = []
    function, exact = tree(random.Random(seed), boxes, 2 + seed % 40)
    assert bounds(lambda *x: function(x), boxes) == pytest.approx(exact)
    inside = exact.low + 0.999 * (exact.high - exact.low)
    assert FunctionRange(lambda *x: function(x), boxes).meets(Interval(inside, inside))


@pytest.mark.parametrize(
    ("gpus", "published", "verdict", "needed"),
    [
        ("over 1,000", "1.00 MW", "reproduced", None),
        ("over 1,000", "1.50 MW", "plausible", "1,500"),
        ("over 1,000", "1.99 MW", "plausible", "1,990"),
        ("over 1,000", "2.10 MW", "discrepant", "2,100"),
        ("1,000+", "35 GW", "discrepant", "35,000,000"),
        ("over 1,000", "0.90 MW", "discrepant", None),
        ("up to 1,000", "0.60 MW", "plausible", "600"),
        ("up to 1,000", "0.40 MW", "discrepant", "400"),
        ("up to 1,000", "1.10 MW", "discrepant", None),
        ("over 1,000", "over 1.5 MW", "plausible", "1,500"),
    ],
)
def test_an_open_ended_input_is_taken_at_its_number(gpus, published, verdict, needed):
    check = claims(published, "gpus * '1 kW'", gpus=gpus)
    assert check.verdict == verdict
    assert (
        f"“gpus” is {needed} " in check.explanation
        if needed
        else "stated as" not in check.explanation
    )


def test_two_open_ended_inputs_may_both_move():
    check = claims("3.0", "a * b", a="over 1", b="over 1")
    assert (check.verdict, len(check.as_worded.needed)) == ("plausible", 2)
    assert np.prod(list(check.as_worded.needed.values())) == pytest.approx(3)
    assert claims("4.2", "a * b", a="over 1", b="over 1").verdict == "discrepant"


def test_an_open_ended_share_never_passes_the_whole():
    assert claims("120 d", "share * '100 d'", share="over 85%").verdict == "discrepant"


@pytest.mark.parametrize(
    ("formula", "each", "test"),
    [
        ("a", "2.0 h", "arithmetic"),
        ("job_mtbi(8 * a, 8)", "2.0 h", "arithmetic"),
        ("a", ("2.0 h", "outside"), "specification"),
        ("a", ("2.0 h", "outside", "measured in May"), "measurement"),
        ("a", ("1 to 3 h", "assumed"), "model"),
        ("wall_clock_mtbi(a, '1 s')", "2.0 h", "model"),
    ],
)
def test_the_kind_of_test_follows_from_the_formula(formula, each, test):
    assert claims("2.0 h", formula, a=each).test == test


@pytest.mark.parametrize(
    ("published", "formula", "share"),
    [
        ("2 to 4 kW", "a", 0.2),
        ("over 7.5 kW", "a", 0.25),
        ("under 5 kW", "a + b", 1 / 8),  # a triangle in a square
        ("under 25 kW^2", "a^2 + b^2", np.pi / 16),  # a quarter of a circle
        ("30 kW", "a + b", 0),
    ],
)
def test_support_is_an_area_that_geometry_gives(published, formula, share):
    guess = ("0 to 10 kW", "assumed")
    assert claims(published, formula, a=guess, b=guess).support == pytest.approx(share, abs=0.02)


def test_a_given_figure_has_no_test_and_a_check_without_assumptions_no_support():
    assert claims("2.0 h", "a", a="2.0 h").support is None
    row = verify().domain_gpus.to_dict()
    assert (row["test"], row["support"], row["weak"], row["was"]) == (None, None, False, "given")


@pytest.mark.parametrize(
    ("published", "given", "weak"),
    [
        ("10.0 kW", "6 to 19 kW", False),
        ("10.0 kW", "5 to 12 kW", True),
        ("10.0 kW", "9 to 20 kW", True),
        ("1 GW", "1.1 to 1.2 GW", False),  # 2 GW would not pass
        ("10.0 kW", "20.0 kW", False),  # it does not hold at all
        ("several kW", "3.0 kW", True),
        ("90.0%", "85 to 93%", False),
        ("90.0%", "85 to 95%", True),  # half the shortfall
        ("90.0%", "80 to 91%", True),
        ("0.900", "0.85 to 0.95", True),
        ("over 10 MW", "19.0 MW", False),  # half of it is no test
        ("over 10 MW", "21.0 MW", True),
        ("under 10 s", "6.0 s", False),
        ("under 10 s", "4.0 s", True),
        ("over 85%", "86 to 92%", False),
        ("over 85%", "86 to 93%", True),
    ],
)
def test_a_check_is_weak_if_half_or_twice_the_figure_would_pass(published, given, weak):
    assert claims(published, "a", a=given).weak is weak


def test_a_figure_that_holds_only_by_rounding_says_so():
    assert claims("6.2", "a * b", a="2.0", b="about 3").explanation == (
        "The other published figures give 6, which is 3% below the published “6.2”. "
        "The figure holds within the rounding of the inputs."
    )


@pytest.mark.parametrize(
    ("each", "formula", "verdict"),
    [
        ("2.0 h", "a", "discrepant"),
        (("2.0 h", "outside"), "a", "discrepant"),
        (("2.0 h", "outside", "measured"), "a", "unexplained"),
        (("1 to 3 h", "assumed"), "a", "unexplained"),
        ("2.0 h", "wall_clock_mtbi(a, '1 s')", "unexplained"),
    ],
)
def test_only_a_contradiction_is_discrepant(each, formula, verdict):
    assert claims("9.0 h", formula, a=each).verdict == verdict


@pytest.mark.parametrize("seed", range(60))
def test_corners_give_what_the_search_does_wherever_they_are_trusted(seed):
    choose = random.Random(seed).choice
    names = iter("abcde" if seed % 4 else "abcab")

    def part(size):
        if size == 1:
            return choose([next(names)] * 4 + ["1.2"])
        left, right = part(size // 2), part(size - size // 2)
        shape = choose(["({} + {})", "({} * {})", "({} / {})", "({} - {})", "min({}, {})"])
        return choose(["{}"] * 5 + ["{}^2", "abs({})"]).format(shape.format(left, right))

    spans = {id: choose(["1 to 2.1", "0 to 3.3", "0.5 to 1.3", "-1 to 2.7"]) for id in "abcde"}
    formula = part(4)
    rows = [(id, text, "") for id, text in spans.items()] + [("z", "", formula)]
    try:
        reading = verify(pd.DataFrame(rows, columns=["id", "published", "formula"])).z.as_worded
    except InputError:  # a zero divisor at face value
        return
    box = [figure.printed.interval for figure in reading.formula.inputs]
    searched = FunctionRange(reading.formula.evaluate, box).interval
    assert reading.attainable.interval == pytest.approx(searched), formula


def test_a_near_miss_never_prints_as_the_figure():
    assert "99.9999 W" in claims("100.00000 W", "'99.99994 W'").explanation


@pytest.mark.parametrize("seed", range(40))
def test_the_sentences_are_true_of_any_formula(seed):
    choose = random.Random(seed).choice
    formula = choose(
        ["a*b/c", "a+b-c", "(a-b)*c", "min(a,b)+c", "a*(b-a)+c", "ceil(a)*b", "a/(b-c)"]
    )
    texts = [
        "2.0",
        "about 3",
        "5",
        "over 4",
        "up to 6",
        "1.5 to 2.5",
        ("1 to 4", "assumed"),
        "-1.5",
    ]
    inputs = {"a": choose(texts), "b": choose(texts), "c": choose(["0.7", "about 7", "1.2 to 1.4"])}
    value = claims("1.0", formula, **inputs).computed
    wording = choose(["{:.1f}", "about {:.1f}", "over {:.1f}", "{:.2f}"])
    assert claims(wording.format(value - 0.05 * ("over" in wording)), formula, **inputs).reading


def test_weak_checks_are_counted_apart(write):
    rows = "a,1 to 9,,assumed\nb,2.0\nw,4.0,a\ns,4.0,2*b\nd,9.0,b\n"
    checks = verify(write("id,published,formula,kind\n" + rows)).values()
    assert summary.tally(checks)[1:] == [["Arithmetic", *"100010"], ["Model", *"010001"]]
    assert summary.totals(checks) == (
        "Of 4 figures, 2 hold as worded (1 on a weak test), 1 does not and 1 cannot be tested. "
        "Also listed: 1 assumption."
    )


def test_a_divisor_that_can_be_zero_gives_any_large_value():
    assert claims("about 5e11", "1 / a", a="-1 to 2").verdict == "reproduced"


def test_support_is_not_all_if_a_corner_fails():
    inputs = dict.fromkeys("abcdef", ("0 to 1 h", "assumed"))
    assert 0.99 < claims("over 0.1 h", " + ".join(inputs), **inputs).support < 1


def test_the_other_denominator_is_offered_only_for_a_share():
    assert not claims("about 5e8", "a", a="1.0").hint
