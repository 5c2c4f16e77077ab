"""One run's description, checked and turned into the inputs of the step laws."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..core.catalogue import Catalogue
from ..core.errors import InputError, unknown
from ..core.variable import COUNT, Variable
from ..data import figures
from ..io.tables import key
from ..models import laws, symbols
from .fields import Values, read_field, require
from .gpus import Gpu
from .joins import inner_bandwidth, outer_bandwidth
from .shapes import SHAPE, read_shape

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
    if values["sites"] > 1:
        require(numbers, "distance", "site_bandwidth")
    return values | read_recompute(str(fields.get("recompute", "none")))


def impossibilities(v: Values) -> Iterator[tuple[Any, str]]:
    """Each rule that a layout may break: where it does, and the reason."""
    replica = v["tp"] * v["pp"] * v["cp"]
    yield (
        v["active_gpus"] % (replica * v["sites"]) != 0,
        "tp x pp x cp does not divide a site's GPUs",
    )
    yield (
        v["global_batch"] * replica % (v["active_gpus"] * v["micro_batch"]) != 0,
        "the global batch is not a whole number of micro-batches for each replica",
    )
    yield v["heads"] % v["tp"] != 0, "tp does not divide the heads"
    yield v["seq"] % v["cp"] != 0, "cp does not divide the sequence"
    # The embedding, the loss and a layer for further tokens may each take a chunk.
    yield (
        (v["pp"] > 1) & (v["pp"] * v["vp"] > v["layers"] + 3),
        "pp x vp leaves chunks with no layers",
    )
    yield np.maximum(v["experts"], 1) % v["ep"] != 0, "ep does not divide the experts"
    yield (
        v["active_gpus"] % (v["pp"] * v["ep"]) != 0,
        "ep does not divide the GPUs of a pipeline stage",
    )
