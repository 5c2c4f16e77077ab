"""One run's description, checked and turned into the inputs of the step laws."""

import csv
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame, unknown
from ..core.variable import COUNT, Variable
from ..data import figures, read_text
from ..io.model_configs import read_model_config
from ..io.tables import key
from ..models import laws, symbols
from .gpus import Gpu
from .joins import inner_bandwidth, outer_bandwidth

Values = dict[str, Any]

_ZERO_BY_DEFAULT = "ffn tied experts top_k expert_ffn shared_experts dense_layers q_lora_rank"
_ZERO_BY_DEFAULT += " kv_lora_rank qk_rope_dim qk_norm qkv_bias router_bias mtp_layers"
_SHAPE_DEFAULTS = dict.fromkeys(_ZERO_BY_DEFAULT.split(), 0.0) | {"gated_mlp": 1.0}
SHAPE = ("layers", "hidden", "heads", "vocab", "kv_heads", "head_dim", *_SHAPE_DEFAULTS)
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
_SWITCHES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
NO_POWER_LIMIT = 1e9


@cache
def presets() -> Catalogue[Values]:
    rows = csv.DictReader(read_text("model_shapes.csv").splitlines())
    return Catalogue(
        "model", {row["name"]: {n: float(row[n]) for n in SHAPE if row.get(n)} for row in rows}
    )


def check_switch(variable: Variable, value: float) -> None:
    if variable.range.is_switch and value not in (0, 1):
        raise InputError(f"{variable.name} must be 0 or 1")


def _read_number(name: str, value: Any) -> float:
    variable = _NUMBERS[name]
    if isinstance(value, bool | np.bool_):
        value = int(value)
    if isinstance(value, str):
        value = _SWITCHES.get(value.lower(), value)
        value = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", value)  # pandas and spreadsheets write 8 as 8.0
        if name == "nic_gbps":
            value = re.sub(r" ?(G|Gb/s|Gbps)$", "", value)
    number = float(variable.read_exact(value))
    check_switch(variable, number)
    if variable.range.whole and number > 1e9:
        raise InputError(f"{name} may be at most 1,000,000,000")
    return number


def _require(values: Mapping[str, Any], *names: str) -> None:
    if missing := [name for name in names if not values.get(name)]:
        raise InputError(f"{', '.join(missing)} must be given")


def read_shape(fields: Mapping[str, Any]) -> Values:
    """A preset or a config, with any counts that are given beside it."""
    shape: Values = {}
    if (model := fields.get("model")) is not None:
        if str(model) not in presets() and re.search(r"[/\\]|\.json$", str(model)):
            with blame(str(model)):
                shape = {n: _read_number(n, x) for n, x in read_model_config(Path(model)).items()}
        else:
            shape = presets()[str(model)]
    shape = _SHAPE_DEFAULTS | shape | {n: _read_number(n, fields[n]) for n in SHAPE if n in fields}
    _require(shape, "layers", "hidden", "heads", "vocab")
    if shape["experts"]:
        _require(shape, "top_k", "expert_ffn")
    if not shape["experts"] or shape["dense_layers"]:
        _require(shape, "ffn")
    if shape["kv_lora_rank"]:
        _require(shape, "q_lora_rank", "head_dim")
        shape["kv_heads"] = shape["heads"]
    if shape["top_k"] > shape["experts"]:
        raise InputError("top_k is more than the number of experts")
    if "head_dim" not in shape and shape["hidden"] % shape["heads"]:
        raise InputError("head_dim must be given, since heads does not divide hidden")
    return {"kv_heads": shape["heads"], "head_dim": shape["hidden"] // shape["heads"]} | shape


def _hardware(fields: Mapping[str, Any], numbers: Values, gpus: Catalogue[Gpu]) -> Values:
    _require(fields, "gpu")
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
    numbers = {name: _read_number(name, fields[name]) for name in _NUMBERS if name in fields}
    _require(numbers, "gpus", "seq", "global_batch")
    values = LAYOUT_DEFAULTS | ONE_SITE | {"goodput": 1.0, "active_gpus": numbers["gpus"]}
    values |= numbers | read_shape(fields) | _hardware(fields, numbers, gpus)
    if values["sites"] > 1:
        _require(numbers, "distance", "site_bandwidth")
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
