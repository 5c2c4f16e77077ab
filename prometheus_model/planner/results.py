"""What a plan reports. Users' files and programs rely on these names."""

from typing import Any, NamedTuple

import numpy as np

from ..core.errors import unknown
from ..core.graph import Values
from ..core.intervals import Floats
from ..core.text.values import convert
from ..tables.headings import key

_ENDINGS = {"": "", "W": "_w", "J": "_j", "s": "_s", "B": "_bytes"}
_ENDINGS |= {"m^3/s": "_m3_per_s", "/day": "_per_day"}


class Result(NamedTuple):
    """A node of the plan's graph that is reported, and the field that it is reported in."""

    node: str
    label: str
    shown_in: str = ""
    unit: str = ""  # of its field, whose name ends with it
    more_is_better: bool = False
    field: str = ""  # if it is not the node's name and that ending

    @property
    def name(self) -> str:
        return self.field or self.node + _ENDINGS[self.unit]

    @property
    def is_cost(self) -> bool:
        return self.node.endswith("_cost")

    def in_field(self, value: Any) -> Any:
        """A value in base units, in the unit of the field."""
        return convert(value, self.unit)


SECTIONS: dict[str, list[Result]] = {
    "Racks": [
        Result("active_gpus", "Active GPUs", more_is_better=True),
        Result("provisioned_gpus", "Provisioned GPUs"),
        Result("spare_gpus", "Spare GPUs"),
        Result("domains", "Domains, which Meta counts as racks"),
        Result("spare_domains", "Domains in reserve"),
        Result("racks", "Physical racks that they fill"),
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
        Result("rack_power", "Racks' rating", "MW", "W"),
        Result("network_power", "Network", "MW", "W"),
        Result("site_power", "Site, with cooling and losses", "MW", "W"),
        Result("power_headroom", "Left under the power limit", "MW", "W", True),
        Result("swing", "Swing", "MW", "W"),
        Result("swing_storage", "Storage to flatten it: energy", "kWh", "J"),
        Result("swing_storage_power", "Storage to flatten it: power", "MW", "W"),
        Result("floor_waste", "Or GPU energy burnt to meet the swing limit", "%"),
        Result("power_step", "Step at a start or crash", "MW", "W"),
        Result("ramp_time", "Time for the grid to follow", "min", "s"),
        Result("ramp_storage", "Storage to bridge that: energy", "MWh", "J"),
        Result("ramp_storage_power", "Storage to bridge that: power", "MW", "W"),
    ],
    "Cooling": [
        Result("rack_positions", "Rack positions"),
        Result("coolant", "Coolant, for all of the racks' heat", "L/min", "m^3/s"),
        Result("air", "Air", "m^3/s", "m^3/s"),
    ],
    "Reliability": [
        Result("job_mtbi", "Time between faults, as the MTBI over the GPUs", "min", "s", True),
        Result("interruptions", "Faults", "/day", "/day"),
        Result("wall_clock_mtbi", "Time between interruptions, on the clock", "min", "s", True),
        Result("checkpoint_interval", "Work between checkpoints", "min", "s"),
        Result("repair_wait", "Time spent waiting for repairs", "%"),
        Result("goodput", "Goodput", "%", more_is_better=True),
        Result("goodput_low", "Goodput: 1 run in 20 is below", "%", more_is_better=True),
        Result("goodput_high", "Goodput: 1 run in 20 is above", "%", more_is_better=True),
    ],
    "Training": [
        Result("total_flops", "Dense peak of the active GPUs", "EFLOPS", more_is_better=True),
        Result("total_hbm", "Their HBM", "PB", "B", True),
        Result("tokens", "Tokens", more_is_better=True),
        Result("training_flop", "Arithmetic of the run", "FLOP", more_is_better=True),
        Result("global_batch", "Batch, in sequences"),
        Result("efficient_gpus", "GPUs that the model can use well", more_is_better=True),
        Result("used_gpus", "GPUs that it uses", more_is_better=True),
        Result("tp", "Layout: tensor parallelism"),
        Result("pp", "Layout: pipeline stages"),
        Result("cp", "Layout: context parallelism"),
        Result("ep", "Layout: expert parallelism"),
        Result("mfu", "Share of the peak in use (MFU)", "%", more_is_better=True),
        Result("step_time", "Step, as in a benchmark", "s", "s", field="step_s"),
        Result("mean_step", "Step, as a mean over the run", "s", "s"),
        Result("site_time", "Averaging between sites, if not hidden", "ms", "s"),
        Result("training_time", "Time to train", "days", "days", field="days"),
        Result("days_low", "Time to train: 1 run in 20 is below", "days", "days", field="days_low"),
        Result(
            "days_high", "Time to train: 1 run in 20 is above", "days", "days", field="days_high"
        ),
        Result("energy", "Energy", "GWh", "J"),
    ],
    "Cost": [
        Result("capital_cost", "Equipment"),
        Result("energy_cost", "Energy for the run"),
        Result("rental_cost", "Rent for the run"),
        Result("gpu_hour_cost", "An owned GPU-hour"),
        Result("run_cost", "The run"),
        Result("spare_cost", "Of that, idle spares"),
        Result("lost_cost", "Of that, lost goodput"),
    ],
}
RESULTS = [result for section in SECTIONS.values() for result in section]


def result_named(written: str) -> Result:
    """The result with this field, such as `site_power_w`, or with this name less its unit."""
    by_name = {name: result for result in RESULTS for name in (result.name, result.node)}
    by_name["step"] = by_name["step_s"]
    if key(written) not in by_name:
        raise unknown("result", written, by_name)
    return by_name[key(written)]


def tabulate(values: Values, size: int) -> dict[str, Floats]:
    """A column of `size` rows for each result's field, with NaN where it has no finite value."""
    columns = {r.name: np.broadcast_to(r.in_field(values[r.node]), size) for r in RESULTS}
    return {name: np.where(np.isinf(x), np.nan, x) for name, x in columns.items()}
