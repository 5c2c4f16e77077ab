"""A small transformer as a list of matrices, and their places on GPUs. It uses no law."""

from collections import defaultdict
from typing import NamedTuple

from prometheus_model.core.graph import Graph
from prometheus_model.models import SUBJECTS
from prometheus_model.training.model_shapes import read_shape

_LAWS = Graph.of(*SUBJECTS["transformer"], *SUBJECTS["layout"])
DENSE = {"layers": 12, "hidden": 48, "heads": 8, "kv_heads": 4, "head_dim": 10, "ffn": 160}
DENSE |= {"gated_mlp": 1, "vocab": 200, "tied": 0, "experts": 0, "top_k": 0, "expert_ffn": 0}
NARROW = DENSE | {"experts": 16, "top_k": 2, "expert_ffn": 24}
WIDE = NARROW | {"expert_ffn": 96}
RUN = {"active_gpus": 32, "tp": 1, "pp": 1, "cp": 1, "ep": 1, "vp": 1, "fsdp": 0}
RUN |= {"seq": 64, "micro_batch": 3, "global_batch": 384, "number_bits": 16, "hbm_capacity": 1e9}
RUN |= {"sequence_parallel": 1, "flash_attention": 1, "redo_layer": 0, "redo_attention": 0}


class Matrix(NamedTuple):
    name: str
    rows: int
    columns: int
    expert: int | None = None


def by_law(model, **layout):
    """A run's inputs, and what the laws of its model and of its layout make of them."""
    run = read_shape({name: x for name, x in model.items() if x or name == "gated_mlp"})
    return dict(_LAWS.at(run | RUN | layout)) | RUN | layout  # counts stay integers


def matrices(v):
    """The matrices of one layer."""
    h = v["hidden"]

    def mlp(width, expert=None):
        names = ["up", "gate"] if v["gated_mlp"] else ["up"]
        return [Matrix(n, h, width, expert) for n in names] + [Matrix("down", width, h, expert)]

    queries, keys = v["heads"] * v["head_dim"], v["kv_heads"] * v["head_dim"]
    found = [Matrix("query", h, queries), Matrix("key", h, keys), Matrix("value", h, keys)]
    found.append(Matrix("output", queries, h))
    if not v["experts"]:
        return found + mlp(v["ffn"])
    experts = [each for e in range(int(v["experts"])) for each in mlp(v["expert_ffn"], e)]
    return [*found, Matrix("router", h, v["experts"]), *experts]


def place(v, whole=False):
    """The GPUs that hold each piece of the model, by (stage, layer, matrix, slice, weights).

    Neighbouring GPUs share a matrix, then the experts, and last of all the layers.
    """
    holders, stage_gpus = defaultdict(list), v["active_gpus"] // v["pp"]
    embeddings = [(0, "input"), (v["pp"] - 1, "input" if v["tied"] else "output")]
    for gpu in range(v["active_gpus"]):
        stage, rank = divmod(gpu, stage_gpus)
        pieces = {(-1, Matrix(n, v["vocab"], v["hidden"])) for s, n in embeddings if s == stage}
        pieces |= {(n, m) for n in range(stage, int(v["layers"]), v["pp"]) for m in matrices(v)}
        for layer, matrix in pieces:
            slices = 1 if whole and matrix.expert is not None else v["tp"]
            group, part = divmod(rank, slices)
            if matrix.expert is None or matrix.expert % v["ep"] == group % v["ep"]:
                weights = matrix.rows * matrix.columns / slices
                holders[stage, layer, matrix, part, weights].append(gpu)
    return holders


def pieces_on(gpu, holders):
    """The layer, matrix, weights and holders of each piece that one GPU has."""
    return [(n, m, size, gpus) for (_, n, m, _, size), gpus in holders.items() if gpu in gpus]


# A model, a layout, and whether its experts stay whole.
LAYOUTS = [
    (DENSE, {}, False),
    (DENSE | {"tied": 1, "gated_mlp": 0}, {"tp": 2}, False),
    (DENSE | {"tied": 1}, {"tp": 4, "pp": 2, "cp": 2}, False),
    (DENSE | {"layers": 11}, {"tp": 2, "pp": 4}, False),
    (WIDE, {"tp": 2, "pp": 2, "cp": 2, "ep": 2}, False),
    (WIDE, {"tp": 4, "pp": 2, "ep": 8}, True),
    (NARROW, {"tp": 2, "cp": 2, "ep": 4}, True),
    (NARROW, {"tp": 4, "ep": 2}, False),
]
