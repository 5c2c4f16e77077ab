"""The rules of a layout. Each gives where it is broken, for one run or for arrays, and why."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .fields import Values

REFUSED = "Megatron would refuse this layout"


def impossibilities(v: Values) -> Iterator[tuple[Any, str]]:
    """Rules without which a layout has no meaning, and cannot be timed."""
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


def refusals(v: Values) -> Iterator[tuple[Any, str]]:
    """Rules that Megatron adds. A layout that breaks one can be timed, but is never recommended."""
    interleaved, piped = v["vp"] > 1, v["pp"] > 1
    replicas = v["active_gpus"] / (v["tp"] * v["pp"] * v["cp"])
    yield interleaved & np.logical_not(piped), "vp needs a pipeline"
    yield (
        interleaved & piped & (v["global_batch"] < v["pp"] * replicas * v["micro_batch"]),
        "vp needs at least as many micro-batches as stages",
    )
    yield (
        piped & (v["pp"] * v["vp"] > v["layers"] + 2 + v["mtp_layers"]),
        "pp x vp leaves a chunk empty",
    )
    yield v["kv_heads"] % v["tp"] != 0, "tp does not divide the heads of keys and values"
    yield v["ffn"] % v["tp"] != 0, "tp does not divide the MLP"
    yield (
        (v["cp"] > 1) & (v["seq"] % (2 * v["cp"]) != 0),
        "seq needs padding to a multiple of 2 x cp",
    )
    yield (
        (v["sequence_parallel"] > 0) & (v["seq"] % (v["tp"] * v["cp"]) != 0),
        "seq needs padding to a multiple of tp x cp",
    )
    yield (
        (v["experts"] > 0) & (v["tp"] > 1) & (v["sequence_parallel"] == 0),
        "tp on a mixture needs sequence_parallel",
    )
