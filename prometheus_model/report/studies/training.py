"""An illustrative training job: its memory, its traffic and its pipeline's timeline."""

import math
from dataclasses import dataclass

import pandas as pd

from ...core.graph import Values
from ...core.text.printing import show_number
from ...data import figures
from ...data.example_jobs import EXAMPLE_JOBS
from ...simulate.pipeline import Span, simulate_pipeline
from ...training.runs import read_run

# Bytes kept for each parameter, as in the law `state_memory`, and for each activation.
STATE_BYTES = {"parameter": 2, "gradient": 4, "optimiser": 12}
ACTIVATION_BYTES = 2
ALL_REDUCES = 4  # in a layer: after attention and after the MLP, in each pass


def scientific(value: float, digits: int = 2) -> str:
    """A large number as text with a power of ten.

    >>> scientific(3.799e25)
    '3.8 × 10²⁵'
    """
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    raised = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{show_number(float(mantissa), digits)} × 10{raised}"


def job(virtual_stages: int = 1) -> Values:
    """The dense example in 16 bits on Catalina, split as Llama 3 was, with every term of its step.

    It takes as many whole replicas as fit Meta's example job, and rounds the batch up to suit them.
    """
    tp, pp = figures.llama3_tensor_gpus.value, figures.llama3_stages.value
    replicas = max(1, figures.example_active_gpus.value // (tp * pp))
    dense = EXAMPLE_JOBS["Dense"]
    fields = dense | {"precision": "BF16", "gpu": "Catalina", "gpus": replicas * tp * pp}
    fields |= {"global_batch": math.ceil(dense["global_batch"] / replicas) * replicas}
    return read_run(**fields, tp=tp, pp=pp, vp=virtual_stages)


def moe() -> Values:
    """The shape and the parameter counts of the example mixture of experts."""
    return read_run(**EXAMPLE_JOBS["MoE"], gpu="GB200", gpus=1)


@dataclass(frozen=True)
class Traffic:
    """Bytes that one GPU in the middle of a dense job's pipeline sends."""

    activations: float  # of one micro-batch, between two layers
    all_reduce: float  # for one sum of those over a tensor group
    tensor: float  # this and the rest are for a whole step
    pipeline: float
    data: float


def traffic(run: Values) -> Traffic:
    """What each kind of parallelism sends, if every collective is one ring."""
    tp, pp, replicas = run["tp"], run["pp"], run["data_ranks"]
    activations = run["micro_tokens"] * run["hidden"] * ACTIVATION_BYTES
    all_reduce = 2 * (1 - 1 / tp) * activations
    exchanged = STATE_BYTES["gradient"] + STATE_BYTES["parameter"]
    return Traffic(
        activations=activations,
        all_reduce=all_reduce,
        tensor=ALL_REDUCES * run["stage_layers"] * run["micro_steps"] * all_reduce,
        pipeline=2 * run["vp"] * run["micro_steps"] * activations / tp if pp > 1 else 0,
        data=exchanged * (1 - 1 / replicas) * run["total_parameters"] / (tp * pp),
    )


def timeline(stages: int, virtual_stages: int, batches: int) -> list[Span]:
    """Every pass of a 1F1B step with free sends. A stage's work on one micro-batch takes 1."""
    work = [1 / virtual_stages] * (stages * virtual_stages)
    return simulate_pipeline(stages, virtual_stages, batches, work).spans


def simulated_idle(stages: int, virtual_stages: list[int], batches: list[int]) -> pd.DataFrame:
    """The share of a simulated step that is bubble, with a row for each count of micro-batches."""

    def idle(virtual: int, count: int) -> float:
        return 1 - count / max(span.end for span in timeline(stages, virtual, count))

    return pd.DataFrame({v: {count: idle(v, count) for count in batches} for v in virtual_stages})
