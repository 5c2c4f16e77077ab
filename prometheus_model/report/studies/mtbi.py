"""Meta's MTBI beside other clusters', the causes of interruptions, and StepFun's fault log."""

import json

import numpy as np
import pandas as pd

from ...core.text.values import quantity
from ...data import figures, read_text, values
from ...faults.analysis import FaultReport
from ...models import laws

CONFIDENCE = 0.95
COVER = 0.99  # the share of time for which a `FaultReport` sizes its pools of spares


def _from_daily(gpus: float, interruptions: float) -> float:
    rate = interruptions / quantity("1 day")
    return float(laws.mtbi_from_rate(active_gpus=gpus, interruption_rate=rate))


def history() -> "pd.Series[float]":
    """Meta's MTBI at each stage, whether it was published as one or as interruptions a day."""
    basis = figures.interruption_basis_gpus.value
    return pd.Series(
        {
            "At the worst": _from_daily(basis, figures.interruptions_peak.value),
            "In training": figures.mtbi_training.value,
            "After fixes": figures.mtbi_after_fixes.value,
            "Target": _from_daily(basis, figures.interruptions_target.value),
        }
    )


def estimate(gpus: float, span: float, count: float) -> dict[str, float]:
    """The MTBI that a count gives, as a `value` with `low` and `high` confidence limits."""
    watched = {"active_gpus": gpus, "span": span, "interruptions": count}
    return {
        "value": laws.observed_mtbi(**watched),
        "low": laws.mtbi_lower_bound(**watched, confidence=CONFIDENCE),
        "high": laws.mtbi_upper_bound(**watched, confidence=CONFIDENCE),
    }


def llama3(count: str = "llama3_interruptions") -> dict[str, float]:
    """The `estimate` for the Llama 3 run, from the figure that is named as its count."""
    return estimate(**values(gpus="llama3_gpus", span="llama3_span", count=count))


def stepfun(faults: float | None = None) -> dict[str, float]:
    """The `estimate` for StepFun's log, from all its entries or from another number of faults."""
    gpus = figures.stepfun_nodes.value * figures.stepfun_node_gpus.value
    return estimate(gpus, figures.stepfun_span.value, faults or figures.stepfun_faults.value)


def other_clusters() -> pd.DataFrame:
    """The MTBI of each other cluster, with confidence limits where its count was published."""
    rows = {"Llama 3": llama3(), "StepFun": stepfun()}
    thousand_nodes = 1000 * figures.rsc_node_gpus.value
    for n in (1, 2):
        daily = figures[f"rsc{n}_failures"].value
        rows[f"Meta RSC-{n}"] = {"value": _from_daily(thousand_nodes, daily)}
    for name in ("CoreWeave", "Nebius"):
        gpus, gap = (figures[f"{name.lower()}_{id}"].value for id in ("gpus", "job_mtbi"))
        rows[name] = {"value": laws.mtbi_from_rate(active_gpus=gpus, interruption_rate=1 / gap)}
    return pd.DataFrame(rows).T


def cause_shares() -> "pd.Series[float]":
    """Each cause's share of Llama 3's unexpected interruptions."""
    causes = (figure for id, figure in figures.items() if id.startswith("llama3_cause_"))
    counts = pd.Series({cause.statement: cause.value for cause in causes})
    return counts / counts.sum()


def fault_log(part: str = "report") -> FaultReport:
    """Our summary of StepFun's log: the whole "report", "without_tests" or "after_day_120"."""
    return FaultReport(**json.loads(read_text("stepfun_summary.json"))[part])


def shortages() -> pd.DataFrame:
    """By the number of spares, the share of time that StepFun's pool would have been short.

    One column is what happened. The other has independent servers with the same mean number down.
    """
    log = fault_log()
    spares, short = np.transpose(log.curves["down"])
    independent = laws.shortage_probability(
        units=log.nodes, spares=spares, unavailability=log.unavailability
    )
    return pd.DataFrame({"The log": short, "If independent": independent}, index=spares.astype(int))
