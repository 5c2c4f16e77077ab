"""What a scenario may set, and what a plan reports. Users' files and programs rely on both."""

from typing import Any, NamedTuple

from ..core.errors import InputError, unknown
from ..core.text.units import read_unit
from ..core.variable import COUNT, Variable
from ..data.recovery import RECOVERY
from ..models import planning
from ..models import symbols as v
from ..tables.table import key


class Input(NamedTuple):
    variable: Variable
    figure: str | None = None  # its default. With none, it is worked out or left out.


def _like(variable: Variable, meaning: str, figure: str | None = None) -> Input:
    renamed = Variable(variable.name, variable.tex, variable.unit.text, meaning, variable.range)
    return Input(renamed, figure)


def _count(meaning: str, figure: str) -> Input:
    return Input(Variable("count", "n", "", meaning, COUNT), figure)


LAYOUT = ("tp", "pp", "cp", "ep", "vp", "micro_batch", "fsdp")
# A field of a GPU file, and its name in a scenario.
HARDWARE = {
    "domain_gpus": "domain_gpus",
    "domain_power": "domain_power",
    "domain_racks": "domain_racks",
    "power": "gpu_power",
    "nic": "nic_bandwidth",
    "nvlink": "nvlink_bandwidth",
    "hbm": "hbm_capacity",
    "hbm_bandwidth": "hbm_bandwidth",
    "exponentials": "exp_rate",
    "bf16": "wide_flops",
}
GROUPS: dict[str, dict[str, Input]] = {
    "size": {
        "active_gpus": Input(v.active_gpus, "example_active_gpus"),
        "reserve": Input(v.reserve, "rack_reserve"),
        "slice_gpus": Input(v.slice_gpus),
    },
    "hardware": {name: Input(v[name]) for name in (*HARDWARE.values(), "peak_flops")}
    | {"host_power": Input(v.host_power, "any_host_power")},
    "recovery": {
        "gpu_mtbi": _like(
            v.gpu_mtbi, "GPU time between interruptions, on the wall clock", "mtbi_after_fixes"
        ),
        "mtbi_gpus": _count(
            "GPUs of the job on which that was counted, if fewer", "counted_job_gpus"
        ),
        "checkpoint_interval": Input(v.interval),
    }
    | {name: Input(v[name], id) for name, id in RECOVERY.items() if name != "interval"},
    "training": {
        "tokens": Input(v.training_tokens, "example_tokens"),
        **{name: Input(v[name]) for name in ("seq", "global_batch", *LAYOUT, "step_time")},
    },
    "network": {
        "building_gpus": _count("Most GPUs in a building", "building_gpus"),
        "region_buildings": _count("Most buildings at a site", "region_buildings"),
        "radix": Input(v.radix, "nsf_switch_ports"),
        "port_rate": Input(v.port_rate, "nsf_port_rate"),
        "oversubscription": Input(v.oversubscription, "fabric_taper"),
        "copper_share": Input(v.copper_share, "fabric_copper_share"),
        "switch_power": Input(v.switch_power, "switch_base_power"),
        "optic_power": Input(v.optic_power, "pluggable_power"),
        "uplink_ratio": Input(v.uplink_ratio, "bag_nsf_ratio"),
        "hub_ratio": Input(v.hub_ratio, "hub_taper"),
        "sites": Input(v.sites),
        "site_bandwidth": Input(v.site_bandwidth),
        "distance": _like(
            v.distance, "Length of fibre between neighbouring sites", "region_distance"
        ),
        "group_index": Input(v.group_index, "fibre_group_index"),
        "sync_rounds": Input(v.sync_rounds),
    },
    "power": {
        "pue": Input(v.pue, "site_pue"),
        "load_factor": Input(v.load_factor, "site_load_factor"),
        "idle_share": _like(
            v.trough_share, "Power of a paused GPU over a busy one's", "idle_power_share"
        ),
        "trough_share": Input(v.trough_share, "communicating_power_share"),
        "period": Input(v.period, "swing_period"),
        "duty": Input(v.duty, "swing_duty"),
    },
    "grid": {
        "ramp_limit": Input(v.ramp_limit, "grid_ramp_limit"),
        "swing_limit": Input(planning.swing_limit, "ercot_swing_limit"),
        "power_limit": Input(v.site_limit),
    },
    "cooling": {
        "air_share": Input(v.air_share, "residual_air_share"),
        "position_limit": Input(v.position_limit, "air_hall_limit"),
        "coolant_rise": _like(v.temperature_rise, "Warming of the coolant", "coolant_rise"),
    },
    "prices": {
        f"{thing}_price": Input(getattr(planning, f"{thing}_price"))
        for thing in ("gpu", "switch", "optic", "storage", "energy", "rental")
    },
}
INPUTS = {name: entry for group in GROUPS.values() for name, entry in group.items()}
WORDS = ("name", "platform", "model", "precision", "recompute")
TABLES = ("platforms", "target", "solve_for")
_OTHER_NAMES = {"gpus": "active_gpus", "interval": "checkpoint_interval"}


def input_name(written: str) -> str:
    name = _OTHER_NAMES.get(key(written), key(written))
    for known in (*INPUTS, *WORDS):
        if known.replace("_", "") == name.replace("_", ""):
            return known
    if name in (*TABLES, *GROUPS):
        raise InputError(f"{written} is not an input, and cannot be given a value here")
    raise unknown("name", written, [*INPUTS, *WORDS, *TABLES, *GROUPS])


class Result(NamedTuple):
    node: str
    label: str
    shown_in: str = ""
    suffix: str = ""  # the unit that ends its field's name
    more_is_better: bool = False
    field: str = ""  # if it is not the node's name and the suffix
    unit: str = ""  # of the field, if not the base unit

    @property
    def name(self) -> str:
        return self.field or self.node + self.suffix

    def in_field(self, value: Any) -> Any:
        return read_unit(self.unit).from_base(value) if self.unit else value


SECTIONS: dict[str, list[Result]] = {
    "Racks": [
        Result("active_gpus", "Active GPUs", more_is_better=True),
        Result("provisioned_gpus", "Provisioned GPUs"),
        Result("spare_gpus", "Spare GPUs"),
        Result("domains", "Domains"),
        Result("spare_domains", "Domains in reserve"),
        Result("racks", "Compute racks"),
    ],
    "Network": [
        Result("buildings", "Buildings"),
        Result("sites", "Sites"),
        Result("tiers", "Tiers in a building"),
        Result("switches", "Switches in the buildings"),
        Result("optics", "Optics in the buildings"),
        Result("uplinks", "Links to the hubs"),
    ],
    "Power": [
        Result("rack_power", "Racks' rating", "MW", "_w"),
        Result("network_power", "Network", "MW", "_w"),
        Result("site_power", "Site, with cooling and losses", "MW", "_w"),
        Result("power_headroom", "Left under the power limit", "MW", "_w", True),
        Result("swing", "Swing", "MW", "_w"),
        Result("swing_storage", "Storage to flatten it", "kWh", "_j"),
        Result("floor_waste", "Or GPU energy burnt to meet the swing limit", "%"),
        Result("power_step", "Step at a start or crash", "MW", "_w"),
        Result("ramp_time", "Time for the grid to follow", "min", "_s"),
        Result("ramp_storage", "Storage to bridge that", "MWh", "_j"),
    ],
    "Cooling": [
        Result("rack_positions", "Rack positions"),
        Result("coolant", "Coolant, for all of the racks' heat", "L/min", "_m3_per_s"),
        Result("air", "Air", "m^3/s", "_m3_per_s"),
    ],
    "Reliability": [
        Result("job_mtbi", "Time between interruptions", "min", "_s", True),
        Result("interruptions", "Interruptions", "/day", "_per_day", unit="/day"),
        Result("checkpoint_interval", "Work between checkpoints", "min", "_s"),
        Result("goodput", "Goodput", "%", more_is_better=True),
    ],
    "Training": [
        Result("step_time", "Step", "s", field="step_s"),
        Result("site_time", "Averaging between sites, if not hidden", "ms", "_s"),
        Result("training_time", "Time to train", "days", field="days", unit="days"),
        Result("energy", "Energy", "GWh", "_j"),
    ],
    "Cost": [
        Result("capital_cost", "Equipment"),
        Result("energy_cost", "Energy for the run"),
        Result("rental_cost", "Rent for the run"),
    ],
}
RESULTS = [result for section in SECTIONS.values() for result in section]


def result_named(written: str) -> Result:
    """By its field, such as `site_power_w`, or without the unit."""
    by_name = {name: result for result in RESULTS for name in (result.name, result.node)}
    by_name["step"] = by_name["step_s"]
    if key(written) not in by_name:
        raise unknown("result", written, by_name)
    return by_name[key(written)]
