"""The tables from which the page finds a plan's warnings, its largest loss and its advice."""

from typing import Any

from prometheus_model.data import figures
from prometheus_model.planner import advice as changes
from prometheus_model.planner import limits
from prometheus_model.planner.inputs import INPUTS, PACES
from prometheus_model.planner.omissions import omitted_effects
from prometheus_model.planner.plan_warnings import REMARKS
from prometheus_model.planner.remarks import FIELD, Remark

from .program import Program


def _least(name: str) -> float:
    return INPUTS[name].variable.range.low if name in INPUTS else 0


def _omitted(pace: str) -> list[dict[str, Any]]:
    return [
        {"name": name, "way": way, "text": text}
        | ({"usual": figures[figure].value} if (figure := INPUTS[name].figure) else {})
        for name, (way, text) in omitted_effects(pace).items()
    ]


def advice(program: Program) -> dict[str, Any]:
    """The tables as JSON."""

    def remark(x: Remark) -> dict[str, Any]:
        return {
            "test": program.node("test", x.test),
            "needs": x.needs,
            "text": x.text,
            "when": x.when,
            "unless": x.unless,
            "onEachPlatform": x.on_each_platform,
        }

    return {
        "field": FIELD.pattern,
        "remarks": [remark(x) for x in REMARKS],
        "omitted": {pace: _omitted(pace) for pace in ("size", *PACES)},
        "limits": {
            "impossible": {name: remark(x) for name, x in limits.IMPOSSIBLE.items()},
            "powers": limits.POWERS,
            "lost": limits.LOST,
            "slight": limits.SLIGHT,
            "lifts": {
                name: {n: [factor, _least(n)] for n, factor in factors.items()}
                for name, factors in limits.LIFTS.items()
            },
            "largest": limits.LARGEST,
            "namedAs": limits.NAMED_AS,
        },
        "advice": {
            "levers": [lever._asdict() for lever in changes.LEVERS],
            "most": changes.MOST_CHANGES,
            "leastGain": changes.LEAST_GAIN,
            "longestRun": changes.LONGEST_RUN,
            "tieBreak": changes.TIE_BREAK,
        },
    }
