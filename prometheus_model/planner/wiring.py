"""Which law gives each quantity of a plan, and what feeds it.

An input of a law is fed by the node of the same name, unless it is renamed here.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from ..core.graph import Computed, Given, Node, Values, by_law
from ..core.law import Law
from ..data import figures
from ..data.example_jobs import EXAMPLE_JOBS
from ..models import SUBJECTS, laws, planning, symbols
from ..training.calibration import COMPARED, Calibration
from ..training.runs import LAYOUT_DEFAULTS, NO_POWER_LIMIT, idle_power
from ..training.step import stored_fit
from .layouts import searched_layout
from .names import INPUTS
from .scenario import Scenario

Step = tuple[Law, dict[str, str]]


def _step(law: Law, **sources: str) -> Step:
    return law, sources


_own = {"active_gpus": "platform_gpus"}
_ON_EACH_PLATFORM: dict[str, Step] = {
    "slice_gpus": _step(laws.largest_slice),
    "domain_power": _step(laws.domain_power_budget),
    "gpu_power": _step(planning.power_left_for_gpu),
    "host_headroom": _step(planning.host_headroom),
    "working_domains": _step(laws.working_domains, **_own),
    "domains": _step(laws.provisioned_domains, **_own),
    "provisioned_gpus": _step(laws.provisioned_gpus, **_own),
    "racks": _step(planning.product, count="domains", each="domain_racks"),
    "domain_positions": _step(laws.rack_positions),
    "rack_positions": _step(planning.product, count="domains", each="domain_positions"),
    "rack_power": _step(laws.cluster_power, installed_gpus="provisioned_gpus"),
    "endpoints": _step(laws.endpoints, installed_gpus="provisioned_gpus"),
    "swing": _step(laws.job_power_step, **_own),
    "power_step": _step(laws.job_power_step, **_own, trough_share="idle_share"),
    # The whole job is timed on each platform, and the slowest sets the pace.
    "inner_bandwidth": _step(planning.inner_bandwidth, share="collective_share"),
    "outer_bandwidth": _step(planning.outer_bandwidth, share="collective_share"),
    **{
        law.name: _step(law, gpu_power="power_cap") for law in SUBJECTS["layout"] + SUBJECTS["step"]
    },
    "modelled_step": _step(laws.step_time),
    "step_time": _step(planning.usable_step, step_time="modelled_step", peak_memory="least_memory"),
}
_SUMMED = "working_domains domains provisioned_gpus racks rack_positions rack_power endpoints swing"
_ACROSS_PLATFORMS = dict.fromkeys([*_SUMMED.split(), "power_step"], "sum") | {"step_time": "max"}

_rated = {"cluster_power": "rack_power"}
_network = {"clos_switches": "switches", "clos_optics": "optics"}
_ON_THE_SITE: dict[str, Step] = {
    "spare_gpus": _step(planning.remainder, count="provisioned_gpus", part="active_gpus"),
    "spare_domains": _step(planning.remainder, count="domains", part="working_domains"),
    # The network.
    "buildings": _step(planning.groups, count="provisioned_gpus", each="building_gpus"),
    "sites": _step(planning.groups, count="buildings", each="region_buildings"),
    "building_endpoints": _step(planning.groups, count="endpoints", each="buildings"),
    "site_endpoints": _step(planning.groups, count="endpoints", each="sites"),
    "tiers": _step(laws.clos_tiers, endpoints="building_endpoints"),
    "switches": _step(laws.clos_switches),
    "exact_optics": _step(laws.clos_optics),
    "optics": _step(planning.groups, count="exact_optics", each="one"),
    "uplinks": _step(laws.building_uplinks),
    "site_bandwidth": _step(
        laws.region_pair_bandwidth, buildings="one", endpoints="site_endpoints"
    ),
    # Power and cooling.
    "network_power": _step(laws.network_power, **_network),
    "site_power": _step(laws.site_power, **_rated),
    "power_headroom": _step(planning.headroom, site_limit="power_limit"),
    "swing_storage": _step(laws.swing_storage, power_step="swing"),
    "floor_share": _step(planning.needed_floor, power_step="swing"),
    "floor_waste": _step(laws.floor_waste),
    "ramp_time": _step(laws.ramp_time),
    "ramp_storage": _step(laws.ramp_storage),
    "air_heat": _step(planning.air_heat, **_rated),
    "air": _step(
        laws.coolant_flow,
        heat="air_heat",
        density="air_density",
        heat_capacity="air_heat_capacity",
        temperature_rise="air_least_rise",
    ),
    "coolant": _step(
        laws.coolant_flow,
        heat="rack_power",
        density="glycol_density",
        heat_capacity="glycol_heat_capacity",
        temperature_rise="coolant_rise",
    ),
    # A count on the wall clock misses faults that strike during a recovery. So find the rate of
    # faults at the size where they were counted, and scale that.
    "job_mtbi": _step(laws.job_mtbi),
    "interruptions": _step(laws.interruption_rate),
    "counted_gpus": _step(planning.fewer, count="active_gpus", part="mtbi_gpus"),
    "counted_mtbi": _step(laws.job_mtbi, active_gpus="counted_gpus"),
    "blind_time": _step(planning.blind_time, job_mtbi="counted_mtbi"),
    "counted_mtbf": _step(
        laws.mtbf_from_wall_clock, job_mtbi="counted_mtbi", restart_time="blind_time"
    ),
    "job_mtbf": _step(planning.scaled_mtbf, job_mtbf="counted_mtbf", count="counted_gpus"),
    "rollback_mtbf": _step(laws.rollback_mtbf),
    "optimal_checkpoint_interval": _step(
        laws.optimal_checkpoint_interval, job_mtbf="rollback_mtbf"
    ),
    "checkpoint_interval": _step(planning.chosen_interval),
    "goodput": _step(laws.recovery_goodput, interval="checkpoint_interval"),
    # The run.
    **{law.name: _step(law) for law in SUBJECTS["transformer"]},
    "gradient_size": _step(planning.gradient_size),
    "round_trip_time": _step(laws.round_trip_time),
    "site_time": _step(laws.site_sync_time),
    "training_time": _step(laws.training_time, training_tokens="tokens"),
    "energy": _step(laws.site_energy, duration="training_time"),
    "capital_cost": _step(planning.capital_cost, **_network),
    "energy_cost": _step(planning.energy_cost, site_energy="energy"),
    "rental_cost": _step(planning.rental_cost),
}
_FIXED_FIGURES = {
    "collective_share": (planning.share, "collective_share"),
    "hop_latency": (symbols.hop_latency, "fabric_hop_latency"),
    "air_least_rise": (symbols.temperature_rise, "air_least_rise"),
    **{
        f"{fluid}_{name}": (symbols[name], f"{fluid}_{name}")
        for fluid in ("air", "glycol")
        for name in ("density", "heat_capacity")
    },
}


def _defaults() -> dict[str, Node]:
    def assumed(name: str, value: float, note: str) -> dict[str, Node]:
        variable = INPUTS[name].variable if name in INPUTS else symbols[name]
        return {name: Given(variable, value, "assumed", note, is_default=True)}

    nodes: dict[str, Node] = {"one": Given(planning.count, 1, "assumed", "exactly one", None, True)}
    for name, (variable, id) in (INPUTS | _FIXED_FIGURES).items():
        nodes |= (
            {name: Given.of(variable, figures[id])} if id else assumed(name, np.nan, "not given")
        )
    for name, value in stored_fit()["constants"].items():
        nodes |= assumed(name, value, "fitted to measured runs")
    for name in ("seq", "global_batch"):
        nodes |= assumed(name, EXAMPLE_JOBS["Dense"][name], "an illustrative job")
    for name in ("sequence_parallel", "flash_attention"):
        nodes |= assumed(name, LAYOUT_DEFAULTS[name], "usual")
    for name, price in planning.capital_cost.defaults.items():
        nodes |= assumed(name, price, "no price given")
    nodes |= assumed("speed_exponent", laws.capped_speed.defaults["speed_exponent"], "the cube law")
    nodes |= assumed("software_factor", 1, "not calibrated")
    return nodes | assumed("sync_rounds", 1, "all at once") | assumed("domain_racks", 1, "usual")


def _wire(steps: Mapping[str, Step], scope: Mapping[str, str]) -> dict[str, Node]:
    """`scope` gives the names that stand for others on one platform."""
    nodes: dict[str, Node] = {}
    for name, (law, renamed) in steps.items():
        sources = {v.name: renamed.get(v.name, v.name) for v in law.inputs}
        nodes[scope.get(name, name)] = by_law(law, {k: scope.get(s, s) for k, s in sources.items()})
    return nodes


def _combined(how: str, parts: dict[str, Node]) -> Computed:
    def compute(*values: Any) -> Any:
        return reduce(np.add if how == "sum" else np.maximum, values)

    variable = next(iter(parts.values())).variable
    return Computed(variable, tuple(parts), compute, f"{how}({', '.join(parts)})")


def _calibrated(calibration: Calibration, nodes: Mapping[str, Node]) -> Given:
    face = Values(nodes)
    factor, _ = calibration.factor_for({name: float(face[name]) for name in COMPARED})
    return Given(symbols.software_factor, factor, "user", "from the measured runs")


def wire(scenario: Scenario) -> dict[str, Node]:
    """Every quantity of a plan. What the scenario gives replaces what would be computed."""
    nodes = _defaults() | _wire(_ON_THE_SITE, {}) | scenario.given
    is_mix = len(scenario.platforms) > 1
    prefixes = [f"{platform.name}." * is_mix for platform in scenario.platforms]
    for platform, prefix in zip(scenario.platforms, prefixes, strict=True):
        own = {name: x for name, x in platform.given.items() if name not in scenario.given}
        steps = {
            name: step
            for name, step in _ON_EACH_PLATFORM.items()
            if name not in own and name not in scenario.given
        }
        rating = platform.given["gpu_power"].value if "gpu_power" in platform.given else 0
        own["idle_power"] = Given(
            symbols.idle_power,
            idle_power(rating),
            "assumed",
            "idle_power_share of the rating",
            None,
            True,
        )
        if scenario.calibration:
            own["software_factor"] = _calibrated(scenario.calibration, nodes | own)
        scope = {name: prefix + name for name in (*own, *steps, *scenario.searched, "power_cap")}
        scope["platform_gpus"] = prefix + "gpus" if is_mix else "active_gpus"
        if "gpu_power" in steps:
            no_cap = "the GPU has no rating, so none limits it"
            own["power_cap"] = Given(
                symbols.gpu_power, NO_POWER_LIMIT, "assumed", no_cap, None, True
            )
        else:
            scope["power_cap"] = scope.get("gpu_power", "gpu_power")
        if is_mix:
            nodes[prefix + "share"] = platform.share
            portion = {"share": prefix + "share", "count": "active_gpus"}
            nodes[prefix + "gpus"] = by_law(planning.portion, portion)
        nodes |= {scope[name]: given for name, given in own.items()} | _wire(steps, scope)
        nodes |= searched_layout(nodes, scope, scenario.searched)
    for name, how in _ACROSS_PLATFORMS.items():
        if is_mix and name not in scenario.given:
            nodes[name] = _combined(
                how, {prefix + name: nodes[prefix + name] for prefix in prefixes}
            )
    return nodes
