"""Step time and memory: the laws of a training step, applied in order."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from os import PathLike
from typing import Any

from ..core.law import Law
from ..data import figures, read_text
from ..models import SUBJECTS, laws
from ..models.planning import gradient_size
from .fields import Values
from .model_shapes import read_shape


@cache
def stored_fit() -> dict[str, Any]:
    """The constants, and the errors with each family left out, from `scripts/fit_step_model.py`."""
    return dict(json.loads(read_text("step_fit.json")))


def apply(chain: Iterable[Law], values: Values) -> Values:
    """Add each law's result to the values, under its name."""
    for law in chain:
        values[law.name] = law.apply(values)
    return values


def evaluate(run: Values, constants: Mapping[str, float] | None = None) -> Values:
    """Every term of a step. The values of `run` may be arrays."""
    values = apply(
        SUBJECTS["transformer"] + SUBJECTS["layout"],
        run | dict(constants or stored_fit()["constants"]),
    )
    values["group_index"] = figures.fibre_group_index.value
    apply([gradient_size, laws.round_trip_time], values)
    values["site_time"] = laws.site_sync_time.apply(values)
    return apply(SUBJECTS["step"], values)


def breakdown(v: Values) -> dict[str, Any]:
    """A step's time by term. The layer terms are those of the fullest stage."""
    layers = v["micro_steps"] * v["stage_layers"]
    terms = {
        name: layers * v[f"{name}_time"]
        for name in ("matrix", "attention", "memory", "tensor", "context", "expert")
    }
    terms["overhead"] = layers * v["layer_time"] - sum(terms.values())
    terms["head"] = (
        v["micro_steps"] * (v["stage_time"] - v["handoff_time"]) - layers * v["layer_time"]
    )
    terms["pipeline"] = v["micro_steps"] * v["handoff_time"] + v["bubble_time"]
    terms |= {name: v[f"{name}_time"] for name in ("gradient", "optimiser")}
    terms = {name: v.get("software_factor", 1) * seconds for name, seconds in terms.items()}
    return terms | {"straggling": v["step_time"] - sum(terms.values())}


def count_model(model: str | PathLike[str], seq: int = 4096) -> dict[str, int]:
    """Exact counts for a preset, or for the path of a Hugging Face `config.json`.

    >>> count_model("Llama-3.1-8B")["total_parameters"]
    8030261248
    """
    values = apply(SUBJECTS["transformer"], read_shape({"model": model}) | {"seq": seq})
    return {
        name: round(values[name])
        for name in ("total_parameters", "active_parameters", "token_flops")
    }
