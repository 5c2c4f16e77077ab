"""The plans that the page starts from: the library's scenarios, and other clusters."""

from collections.abc import Mapping
from typing import Any

from prometheus_model.core.figure import Figure
from prometheus_model.core.text.printing import show
from prometheus_model.data import figures
from prometheus_model.data.given import read_given
from prometheus_model.planner.inputs import INPUTS
from prometheus_model.planner.limits import KEPT
from prometheus_model.planner.scenario_files import open_scenario
from prometheus_model.report.studies.plans import quiet_plan

from .program import figure_origin, given_node

_SHIPPED = {"example": "published", "million": "assumed", "hyperion": "assumed"}


def _target(result: str, text: str, figure: Figure) -> dict[str, Any]:
    return {"text": f"{result}={text}", "origin": figure_origin(figure)}


def _entry(name: str, written: Any) -> dict[str, Any]:
    """A word or a target as its text, or an input as it is written and as its node."""
    if name == "target":
        ((result, value),) = written.items()
        figure = figures[value["figure"]]
        return _target(result, figure.printed.text, figure)
    if name not in INPUTS:
        return {"text": written}
    given = read_given(name, INPUTS[name].variable, written)
    return {"written": written, "node": given_node(name, given), "isRange": bool(given.span)}


def _searched_mfu(scenario: str) -> dict[str, Any]:
    """The MFU that the library finds, with any limit on it that the page cannot weigh."""
    plan = quiet_plan(scenario)
    note = f"Found by searching the layouts of {plan['active_gpus']:,} GPUs of {plan['platform']}"
    entry = _entry("mfu", {"value": show(plan["mfu"], "%", 12), "kind": "assumed", "note": note})
    if plan["limit"] not in ("power", *KEPT):
        note += f". It is held down most by {plan.binding_limit.clause}"
    return entry | {"about": f"{note}."}


def _shipped(name: str, kind_of_platform: str) -> dict[str, Any]:
    """A scenario of the library."""
    written = open_scenario(name)
    entries = {n: _entry(n, x) for n, x in written.entries.items() if n != "solve_for"}
    entries["platform"]["origin"] = {"kind": kind_of_platform}
    return {"title": written.title, "entries": entries | {"mfu": _searched_mfu(name)}}


def _peer(title: str, gpus: Mapping[str, Figure], copies: float = 1) -> dict[str, Any]:
    """Another cluster, from the number that it has of each GPU in each of some buildings."""
    total = sum(figure.value for figure in gpus.values())
    mix = " + ".join(f"{show(x.value / total, '%', 9)} {name}" for name, x in gpus.items())
    (first, figure), *others = gpus.items()
    return {
        "title": title,
        "about": "Only its GPUs and their number are as reported. The rest are our defaults.",
        "entries": {
            "platform": {"text": mix if others else first, "origin": figure_origin(figure)},
            "target": _target("provisioned_gpus", show(total * copies), figure),
        },
    }


def presets() -> dict[str, Any]:
    """The presets as JSON, and the MFU of a plan that gives none."""
    colossus2 = {"GB200": figures.colossus2_gb200_gpus, "GB300": figures.colossus2_gb300_gpus}
    abilene = {"GB200": figures.abilene_building_gpus}
    peers = {
        "colossus1": _peer("Colossus 1, first cluster", {"H100": figures.colossus1_gpus}),
        "colossus2": _peer("Colossus 2, first two clusters", colossus2),
        "abilene": _peer("Stargate Abilene, complete", abilene, figures.abilene_buildings.value),
        "rainier": _peer("Rainier, October 2025", {"Trainium2": figures.rainier_chips}),
    }
    guess = figures.sized_model_mfu
    about = f"A guess: the middle of {guess.printed.text}."
    return {
        "presets": {name: _shipped(name, kind) for name, kind in _SHIPPED.items()} | peers,
        "guessedMfu": _entry("mfu", {"figure": guess.id}) | {"about": about},
    }
