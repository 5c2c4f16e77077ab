"""The whole-cluster calculator, generated from the planner's own wiring."""

import altair as alt

from ..charts.calculators import Choice, Slider, calculator
from ..planner.results import result_named
from ..planner.scenario import read_scenario
from ..planner.scenario_files import open_scenario
from ..planner.wiring import wire

_PLATFORMS = ("Catalina", "Clemente", "San Miguel")
_RESULTS = ("goodput", "job_mtbi", "interruptions", "domains", "racks", "rack_power", "site_power")
_NODES = {"goodput": "recovery_goodput"}  # Vega cannot compute the wait for repairs
_SLIDERS: dict[str, tuple[str, str | float, str | float]] = {
    "active_gpus": ("Active GPUs", 1000, 2e6),
    "gpu_mtbi": ("MTBI", "5k GPU-hours", "1M GPU-hours"),
    "restart_time": ("Restart of the whole job", "10 s", "1 h"),
    "stall_time": ("Stall to drop a replica", "1 s", "10 min"),
}


def cluster_calculator() -> alt.LayerChart:
    example = open_scenario(None)
    plans = {
        p: wire(read_scenario(example.changed([("platform", p), ("step_time", 1)])))
        for p in _PLATFORMS
    }
    laws = {
        p: [graph.as_law(_NODES.get(name, name)) for name in _RESULTS] for p, graph in plans.items()
    }
    values = {
        p: {n: x for law in each for n, x in law.defaults.items()} for p, each in laws.items()
    }
    first, start = laws[_PLATFORMS[0]], values[_PLATFORMS[0]]
    differing = [name for name in start if len({each[name] for each in values.values()}) > 1]
    options = {p: {name: each[name] for name in differing} for p, each in values.items()}
    results = zip(map(result_named, _RESULTS), first, strict=True)
    return calculator(
        {result.label: (law, result.shown_in) for result, law in results},
        [Slider(first[0].input(name), *ends, start[name]) for name, ends in _SLIDERS.items()],
        y_scale={"domain": [0, 100]},
        choice=Choice("platform", "Platform", options),
    )
