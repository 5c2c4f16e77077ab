"""The plans that the page starts from: the library's scenarios, and other clusters."""

from collections.abc import Mapping
from typing import Any

from ...core.figure import Figure
from ...core.text.printing import show
from ...data import figures
from ...data.given import read_given
from ...planner.inputs import INPUTS
from ...planner.scenario_files import open_scenario
from ..studies.plans import quiet_plan
from .program import figure_origin, given_node

_SHIPPED = ("example", "million", "hyperion")
_LIMIT = "limit that binds is "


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


def _shipped(name: str) -> dict[str, Any]:
    """A scenario of the library, at the MFU that the library finds for it."""
    written, plan = open_scenario(name), quiet_plan(name)
    note = f"found by the search of layouts for {plan['active_gpus']:,} GPUs"
    mfu = {"value": show(plan["mfu"], "%", 12), "kind": "assumed", "note": note}
    entries = {n: x for n, x in written.entries.items() if n != "solve_for"} | {"mfu": mfu}
    about = f"The library's search of layouts gives it an MFU of {show(plan['mfu'], '%')}"
    if plan["limit"] in ("network", "memory", "batch"):  # which the page cannot weigh
        about += f", and finds that the {_LIMIT}{plan['summary'].partition(_LIMIT)[2].rstrip('.')}"
    listed = {n: _entry(n, x) for n, x in entries.items()}
    return {"title": written.title, "about": f"{about}.", "entries": listed}


def _peer(title: str, gpus: Mapping[str, Figure], copies: float = 1) -> dict[str, Any]:
    """Another cluster, from the number that it has of each GPU in each of some buildings."""
    total = sum(figure.value for figure in gpus.values())
    mix = " + ".join(f"{show(x.value / total, '%', 9)} {name}" for name, x in gpus.items())
    (first, figure), *others = gpus.items()
    return {
        "title": title,
        "about": "Only its GPUs and their number are as reported. The rest are our defaults.",
        "entries": {
            "platform": {"text": mix if others else first},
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
    return {
        "presets": {name: _shipped(name) for name in _SHIPPED} | peers,
        "guessedMfu": _entry("mfu", {"figure": figures.sized_model_mfu.id}),
    }
