"""The graph of a plan: which law gives each quantity, and what feeds it.

An input of a law is fed by the node of the same name, unless another is named here.
"""

from functools import partial, reduce

import numpy as np

from ..core.graph import Computed, Given, Graph, by_law
from ..data import figures
from ..data.example_jobs import EXAMPLE_JOBS
from ..models import laws, planning, symbols
from ..training import step
from .inputs import INPUTS
from .layouts import searched_layout
from .platforms import Platform
from .scenario import Scenario

_its_share = {"active_gpus": "gpus"}
_ON_EACH_PLATFORM = {
    "domain_power": by_law(laws.domain_power_budget),
    "gpu_power": by_law(planning.power_left_for_gpu),
    "host_headroom": by_law(planning.host_headroom),
    "working_domains": by_law(laws.working_domains, **_its_share),
    "domains": by_law(laws.provisioned_domains, **_its_share),
    "provisioned_gpus": by_law(laws.provisioned_gpus, **_its_share),
    "racks": by_law(planning.product, count="domains", each="domain_racks"),
    "domain_positions": by_law(laws.rack_positions),
    "rack_positions": by_law(planning.product, count="domains", each="domain_positions"),
    "rack_power": by_law(laws.cluster_power, installed_gpus="provisioned_gpus"),
    "endpoints": by_law(laws.endpoints, installed_gpus="provisioned_gpus"),
    "swing": by_law(laws.job_power_step, **_its_share),
    "power_step": by_law(laws.job_power_step, **_its_share, trough_share="idle_share"),
}
_SUMMED = "working_domains domains provisioned_gpus racks rack_positions rack_power endpoints swing"
# The whole job is timed on each platform of a mix, and the slowest sets the pace.
_ACROSS_PLATFORMS = dict.fromkeys([*_SUMMED.split(), "power_step"], "sum") | {"step_time": "max"}
_COMBINING = {"sum": np.add, "max": np.maximum}

_of_racks = {"cluster_power": "rack_power"}
_network = {"clos_switches": "switches", "clos_optics": "optics"}
_ON_THE_SITE = {
    "spare_gpus": by_law(planning.remainder, count="provisioned_gpus", part="active_gpus"),
    "spare_domains": by_law(planning.remainder, count="domains", part="working_domains"),
    # The network.
    "buildings": by_law(planning.groups, count="provisioned_gpus", each="building_gpus"),
    "sites": by_law(planning.groups, count="buildings", each="region_buildings"),
    "building_endpoints": by_law(planning.groups, count="endpoints", each="buildings"),
    "site_endpoints": by_law(planning.groups, count="endpoints", each="sites"),
    "tiers": by_law(laws.clos_tiers, endpoints="building_endpoints"),
    "switches": by_law(laws.clos_switches),
    "exact_optics": by_law(laws.clos_optics),
    "optics": by_law(planning.groups, count="exact_optics", each="one"),
    "uplinks": by_law(laws.building_uplinks),
    "site_bandwidth": by_law(
        laws.region_pair_bandwidth, buildings="one", endpoints="site_endpoints"
    ),
    # Power and cooling.
    "network_power": by_law(laws.network_power, **_network),
    "site_power": by_law(laws.site_power, **_of_racks),
    "power_headroom": by_law(planning.headroom, site_limit="power_limit"),
    "swing_storage": by_law(laws.swing_storage, power_step="swing"),
    "floor_share": by_law(planning.needed_floor, power_step="swing"),
    "floor_waste": by_law(laws.floor_waste),
    "ramp_time": by_law(laws.ramp_time),
    "ramp_storage": by_law(laws.ramp_storage),
    "air_heat": by_law(planning.air_heat, **_of_racks),
    "air": by_law(
        laws.coolant_flow,
        heat="air_heat",
        density="air_density",
        heat_capacity="air_heat_capacity",
        temperature_rise="air_least_rise",
    ),
    "coolant": by_law(
        laws.coolant_flow,
        heat="rack_power",
        density="glycol_density",
        heat_capacity="glycol_heat_capacity",
        temperature_rise="coolant_rise",
    ),
    # A count on the wall clock misses faults that strike during a recovery. So find the rate of
    # faults at the size where they were counted, and scale that.
    "job_mtbi": by_law(laws.job_mtbi),
    "interruptions": by_law(laws.interruption_rate),
    "counted_gpus": by_law(planning.fewer, count="active_gpus", part="mtbi_gpus"),
    "counted_mtbi": by_law(laws.job_mtbi, active_gpus="counted_gpus"),
    "blind_time": by_law(planning.blind_time, job_mtbi="counted_mtbi"),
    "counted_mtbf": by_law(
        laws.mtbf_from_wall_clock, job_mtbi="counted_mtbi", restart_time="blind_time"
    ),
    "job_mtbf": by_law(planning.scaled_mtbf, job_mtbf="counted_mtbf", count="counted_gpus"),
    "rollback_mtbf": by_law(laws.rollback_mtbf),
    "optimal_checkpoint_interval": by_law(
        laws.optimal_checkpoint_interval, job_mtbf="rollback_mtbf"
    ),
    "checkpoint_interval": by_law(planning.chosen_interval),
    "goodput": by_law(laws.recovery_goodput, interval="checkpoint_interval"),
    # The run.
    "energy": by_law(laws.site_energy, duration="training_time"),
    "capital_cost": by_law(planning.capital_cost, **_network),
    "energy_cost": by_law(planning.energy_cost, site_energy="energy"),
    "rental_cost": by_law(planning.rental_cost),
}
_FLUIDS = {"air_least_rise": symbols.temperature_rise} | {
    f"{fluid}_{name}": symbols[name]
    for fluid in ("air", "glycol")
    for name in ("density", "heat_capacity")
}


def site_graph() -> Graph:
    """The part of a plan that is the same on any platform, with the default of every input."""
    unknown = {name: Given.usual(x.variable, np.nan, "not given") for name, x in INPUTS.items()}
    graph = Graph(unknown).joined(step.defaults(), step.FOR_THE_JOB, _ON_THE_SITE)
    graph["one"] = Given.usual(planning.count, 1, "exactly one")
    graph["domain_racks"] = Given.usual(symbols.domain_racks, 1, "usual")
    for name, (variable, id) in INPUTS.items():
        if id:
            graph[name] = Given.of(variable, figures[id])
    for name, variable in _FLUIDS.items():
        graph[name] = Given.of(variable, figures[name])
    for name in ("seq", "global_batch"):
        graph[name] = Given.usual(symbols[name], EXAMPLE_JOBS["Dense"][name], "an illustrative job")
    for name, price in planning.capital_cost.defaults.items():
        graph[name] = Given.usual(INPUTS[name].variable, price, "no price given")
    return graph


def _platform_graph(scenario: Scenario, platform: Platform) -> Graph:
    """The part of a plan that each platform has for itself, for its own number of `gpus`."""
    timing = step.ON_THE_HARDWARE.joined(scenario.calibration, searched_layout(scenario.open_parts))
    if "gpu_power" not in platform.inputs and "gpu_power" not in scenario.given:
        # Its power is then worked out from the rack's, which is no limit on its speed.
        timing["gpu_power"] = step.defaults()["gpu_power"]
        timing = timing.renamed({"gpu_power": "power_cap"})
    graph = timing.joined(_ON_EACH_PLATFORM, platform.inputs)
    return Graph({name: node for name, node in graph.items() if name not in scenario.given})


def _combined(how: str, graph: Graph, parts: list[str]) -> Computed:
    combine, formula = partial(reduce, _COMBINING[how]), f"{how}({', '.join(parts)})"
    return Computed(graph[parts[0]].variable, tuple(parts), lambda *x: combine(x), formula)


def wire(scenario: Scenario) -> Graph:
    """Every quantity of a plan. What the scenario gives replaces what would be computed."""
    graph = site_graph().joined(scenario.given)
    if len(scenario.platforms) == 1:
        own = _platform_graph(scenario, scenario.platforms[0])
        return graph.joined(own.renamed({"gpus": "active_gpus"}))
    for platform in scenario.platforms:
        own = _platform_graph(scenario, platform)
        own |= {"share": platform.share, "gpus": by_law(planning.portion, count="active_gpus")}
        graph |= own.renamed({name: f"{platform.name}.{name}" for name in own})
    for name, how in _ACROSS_PLATFORMS.items():
        if name not in scenario.given:
            graph[name] = _combined(how, graph, [f"{p.name}.{name}" for p in scenario.platforms])
    return graph
