"""Mean time between interruptions (MTBI), always on the wall clock."""

from sympy import Expr, exp

from ..core.declaring import law
from ..core.special import gamma_quantile
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, Range, Variable
from .racks import active_gpus

gpu_mtbi = Variable("gpu_mtbi", "m", "GPU-hours", "GPU time between interruptions")
stretch = Variable("stretch", "t", "h", "Length of a stretch of training", NON_NEGATIVE)
span = Variable("span", "T", "d", "Time for which a cluster was watched")
interruptions = Variable("interruptions", "k", "", "Interruptions counted", COUNT)
confidence = Variable("confidence", "c", "", "Two-sided confidence level", Range(0, 1, True, True))
goodput = Variable("goodput", "g", "", "Share of wall-clock time that advances the job", FRACTION)

_POISSON = "Garwood, Biometrika 28 (1936)"


@law("M", "h")
def job_mtbi() -> Expr:
    """Mean wall-clock time between a job's interruptions.

    Interruptions grow in proportion to the GPUs, and any one of them interrupts the whole job.
    """
    return gpu_mtbi / active_gpus


@law(r"\lambda", "/day")
def interruption_rate() -> Expr:
    """Interruptions of a job in unit time.

    Interruptions grow in proportion to the GPUs.
    """
    return active_gpus / gpu_mtbi


@law(r"m_\lambda", "GPU-hours")
def mtbi_from_rate() -> Expr:
    """GPU time between interruptions, from their rate on a known number of GPUs.

    All of those GPUs are in service throughout.
    """
    return active_gpus / interruption_rate.output


@law("S", "", FRACTION, using=[job_mtbi], inputs=[stretch, gpu_mtbi, active_gpus])
def uninterrupted_probability() -> Expr:
    """Chance that a stretch of training passes without an interruption.

    Interruptions are independent and come at a constant rate, and recovery is brief.
    """
    return exp(-stretch / job_mtbi.output)


@law(r"\hat{m}", "GPU-hours")
def observed_mtbi() -> Expr:
    """GPU time between interruptions, estimated from a count.

    All the GPUs were in service for the whole span.
    """
    return active_gpus * span / interruptions


@law(r"m_\mathrm{low}", "GPU-hours", source=_POISSON)
def mtbi_lower_bound() -> Expr:
    """Lower confidence limit of an MTBI estimated from a count.

    The count is Poisson and the span was fixed in advance. Bursts make the true interval wider.
    """
    return active_gpus * span / gamma_quantile(interruptions + 1, (1 + confidence) / 2)


@law(r"m_\mathrm{high}", "GPU-hours", source=_POISSON)
def mtbi_upper_bound() -> Expr:
    """Upper confidence limit of an MTBI estimated from a count.

    The count is Poisson and the span was fixed in advance. Bursts make the true interval wider.
    """
    return active_gpus * span / gamma_quantile(interruptions, (1 - confidence) / 2)


@law(r"\ell", "s", NON_NEGATIVE, using=[job_mtbi])
def interruption_budget() -> Expr:
    """Most time that an interruption may cost, on average, at a given goodput.

    Interruptions are the only loss. Time spent on checkpoints comes out of the same budget.
    """
    return (1 - goodput) * job_mtbi.output
