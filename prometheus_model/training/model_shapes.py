"""A model's shape, from a preset, a config or its counts."""

import csv
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..data import read_text
from ..models import symbols
from .fields import Values, read_field, require
from .model_configs import read_model_config

_ZERO_BY_DEFAULT = "ffn tied experts top_k expert_ffn shared_experts dense_layers q_lora_rank"
_ZERO_BY_DEFAULT += " kv_lora_rank qk_rope_dim qk_norm qkv_bias router_bias mtp_layers"
_ZERO_BY_DEFAULT += " v_extra_dim layer_vectors expert_biases attention_window chunked"
_SHAPE_DEFAULTS = dict.fromkeys(_ZERO_BY_DEFAULT.split(), 0.0) | {
    "gated_mlp": 1.0,
    "windowed_share": 1.0,
}
SHAPE = ("layers", "hidden", "heads", "vocab", "kv_heads", "head_dim", *_SHAPE_DEFAULTS)


@cache
def presets() -> Catalogue[Values]:
    rows = csv.DictReader(read_text("model_shapes.csv").splitlines())
    return Catalogue(
        "model", {row["name"]: {n: float(row[n]) for n in SHAPE if row.get(n)} for row in rows}
    )


def read_shape(fields: Mapping[str, Any]) -> Values:
    """A preset or a config, with any counts that are given beside it."""
    shape: Values = {}
    if (model := fields.get("model")) is not None:
        if str(model) not in presets() and re.search(r"[/\\]|\.json$", str(model)):
            with blame(str(model)):
                shape = {
                    n: read_field(symbols[n], x) for n, x in read_model_config(Path(model)).items()
                }
        else:
            shape = presets()[str(model)]
    shape = (
        _SHAPE_DEFAULTS
        | shape
        | {n: read_field(symbols[n], fields[n]) for n in SHAPE if n in fields}
    )
    require(shape, "layers", "hidden", "heads", "vocab")
    if shape["experts"]:
        require(shape, "top_k", "expert_ffn")
    if not shape["experts"] or shape["dense_layers"]:
        require(shape, "ffn")
    if shape["kv_lora_rank"]:
        require(shape, "head_dim")
        shape["kv_heads"] = shape["heads"]
    elif shape["v_extra_dim"]:
        raise InputError("v_extra_dim is for latent attention, which needs kv_lora_rank")
    if shape["top_k"] > shape["experts"]:
        raise InputError("top_k is more than the number of experts")
    if "head_dim" not in shape and shape["hidden"] % shape["heads"]:
        raise InputError("head_dim must be given, since heads does not divide hidden")
    return {"kv_heads": shape["heads"], "head_dim": shape["hidden"] // shape["heads"]} | shape
