"""Descriptions of runs, checked and turned into the inputs of the step laws."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame, unknown
from ..core.variable import COUNT, Variable
from ..data import figures
from ..models import laws, symbols
from ..models.planning import inner_bandwidth, outer_bandwidth
from ..tables.columns import blank_missing
from ..tables.frames import table_from
from ..tables.table import Limits, Table, check_columns, key, read_table
from .fields import Values, read_field, require
from .gpus import Gpu
from .model_shapes import SHAPE, read_shape
from .rules import impossibilities

LAYOUT_DEFAULTS = dict.fromkeys(
    ["micro_batch", "tp", "pp", "cp", "ep", "vp", "sequence_parallel", "flash_attention"], 1.0
) | {"fsdp": 0.0}
ONE_SITE = {"sites": 1.0, "sync_rounds": 1.0, "distance": 0.0, "site_bandwidth": 1.0}
_NUMBERS: dict[str, Variable] = {
    name: symbols[name]
    for name in (
        *SHAPE,
        *LAYOUT_DEFAULTS,
        "sites",
        "sync_rounds",
        "seq",
        "global_batch",
        "distance",
        "site_bandwidth",
        "gpu_power",
        "goodput",
    )
} | {
    "gpus": Variable("gpus", "N", "", "GPUs in the run", COUNT),
    "tokens": Variable("tokens", "D", "", "Tokens to train on"),
    "nic_gbps": Variable("nic_gbps", "B", "", "Scale-out Gb/s for each GPU"),
}
FIELDS = ("model", "gpu", "precision", "recompute", *_NUMBERS)
RECOMPUTE = {"none": (0.0, 0.0), "selective": (0.0, 1.0), "full": (1.0, 1.0)}
PRECISIONS = Catalogue(
    "precision", {"BF16": 16, "FP16": 16, "FP8": 8, "MXFP8": 8, "FP4": 4, "NVFP4": 4, "MXFP4": 4}
)
PEAKS = {16: "bf16", 8: "fp8", 4: "fp4"}
NO_POWER_LIMIT = 1e9
Runs = pd.DataFrame | Mapping[str, Any] | str | PathLike[str]
_LIMITS = Limits(rows=20_000, bytes=2 * 10**7)
_NOT_INPUTS = ("id", "step_s", "memory_gib", "source", "evidence", "family", "software")


def idle_power(rating: float) -> float:
    """What a GPU of this rating draws at rest, as the step model was fitted."""
    return figures.idle_power_share.value * rating


def _hardware(fields: Mapping[str, Any], numbers: Values, gpus: Catalogue[Gpu]) -> Values:
    require(fields, "gpu")
    gpu, precision = gpus[key(str(fields["gpu"]))], str(fields.get("precision", "BF16"))
    bits = PRECISIONS[precision]
    if (peak := gpu.get(PEAKS[bits])) is None:
        raise InputError(f"{fields['gpu']} has no {precision}")
    nic = numbers["nic_gbps"] * 1e9 / 8 if "nic_gbps" in numbers else gpu["nic"]
    share = figures.collective_share.value
    return {
        "peak_flops": peak,
        "wide_flops": gpu["bf16"],
        "number_bits": float(bits),
        "hbm_capacity": gpu["hbm"],
        "hbm_bandwidth": gpu["hbm_bandwidth"],
        "exp_rate": gpu["exponentials"],
        "gpu_power": numbers.get("gpu_power", gpu.get("power", NO_POWER_LIMIT)),
        "rated_power": gpu.get("power", 0.0),
        "idle_power": idle_power(gpu.get("power", 0.0)),
        "slice_gpus": float(laws.largest_slice(domain_gpus=gpu["domain_gpus"])),
        "inner_bandwidth": inner_bandwidth(share=share, nvlink_bandwidth=gpu["nvlink"]),
        "outer_bandwidth": outer_bandwidth(share=share, nic_bandwidth=nic),
        "hop_latency": figures.fabric_hop_latency.value,
    }


def read_recompute(word: str) -> dict[str, float]:
    flags = Catalogue("recompute", RECOMPUTE)[word]
    return dict(zip(("redo_layer", "redo_attention"), flags, strict=True))


def read_run(fields: Mapping[str, Any], gpus: Catalogue[Gpu]) -> Values:
    """`fields` holds only what was given, as text or as numbers in base units."""
    for name in fields:
        if name not in FIELDS:
            raise unknown("name", name, FIELDS)
    numbers = {name: read_field(v, fields[name]) for name, v in _NUMBERS.items() if name in fields}
    require(numbers, "gpus", "seq", "global_batch")
    values = LAYOUT_DEFAULTS | ONE_SITE | {"goodput": 1.0, "active_gpus": numbers["gpus"]}
    values |= numbers | read_shape(fields) | _hardware(fields, numbers, gpus)
    if values["gpu_power"] <= values["idle_power"]:
        raise InputError(f"gpu_power must be above the {values['idle_power']:g} W of an idle GPU")
    if values["sites"] > 1:
        require(numbers, "distance", "site_bandwidth")
    return values | read_recompute(str(fields.get("recompute", "none")))


def place_of(table: Table, row: int) -> str:
    """A row's place in its table, with its id if it has one."""
    return table.place(row) + (f" ({table.columns['id'][row]})" if "id" in table.columns else "")


def read_runs(table: Table, gpus: Catalogue[Gpu]) -> Values:
    """A column of values for each input of the step laws."""
    check_columns(table, [*FIELDS, *_NOT_INPUTS])
    given = {
        name: cells if name == "recompute" else blank_missing(cells)
        for name, cells in table.columns.items()
        if name in FIELDS
    }
    runs = []
    for row in range(len(table)):
        with blame(place_of(table, row)):
            run = read_run({name: cells[row] for name, cells in given.items() if cells[row]}, gpus)
            for broken, reason in impossibilities(run):
                if broken:
                    raise InputError(f"this layout cannot exist: {reason}")
            laws.expert_layers.apply(run)  # so that its error names the row
        runs.append(run)
    return {str(name): column.to_numpy(float) for name, column in pd.DataFrame(runs).items()}


@contextmanager
def opened(runs: Runs, sheet: str | None = None) -> Iterator[Table]:
    """A table of runs. While it is open, an error names the file that it came from."""
    if isinstance(runs, pd.DataFrame | Mapping):
        yield table_from(runs if isinstance(runs, pd.DataFrame) else pd.DataFrame([runs]))
        return
    with blame(str(runs)):
        wanted = {"gpu", "gpus"}
        yield read_table(Path(runs), wanted.issubset, "the columns gpu and gpus", _LIMITS, sheet)
