"""What removing a cause of interruptions buys, and what rolling out the fix costs."""

from sympy import Expr, ceiling

from ..core.declaring import law
from ..core.variable import COUNT, FRACTION, Variable
from .power import installed_gpus
from .reliability import gpu_mtbi

cause_share = Variable(
    "cause_share", "c", "", "Share of interruptions that one cause makes", FRACTION
)
removed_share = Variable(
    "removed_share", "e", "", "Share of that cause which a fix removes", FRACTION
)
parts_per_gpu = Variable("parts_per_gpu", "q", "", "Parts of one kind for each GPU")
pod_gpus = Variable("pod_gpus", r"N_\mathrm{pod}", "", "GPUs that are updated as one pod", COUNT)
parallel_pods = Variable("parallel_pods", "p", "", "Pods that are updated at once", COUNT)
pod_time = Variable("pod_time", r"T_\mathrm{pod}", "h", "Time to update one pod")


@law(
    r"m_\mathrm{new}",
    "GPU-hours",
    kind="derived",
    evidence="A simulation that removes some faults of one cause",
)
def improved_mtbi() -> Expr:
    """MTBI after a fix removes part of one cause.

    Causes are independent, so their rates add, and the fix brings no new faults.

    >>> show(laws.improved_mtbi(gpu_mtbi="30,000 GPU-hours", cause_share="50%",
    ...     removed_share="80%"), "GPU-hours")
    '50,000 GPU-hours'
    """
    return gpu_mtbi / (1 - cause_share * removed_share)


@law(
    r"m_\mathrm{part}",
    "years",
    kind="derived",
    evidence="A simulation of parts that fail independently",
)
def required_part_mtbf() -> Expr:
    """Mean time between faults that each part needs, to stay within its share of an MTBI.

    Every fault of such a part interrupts the job.

    >>> show(laws.required_part_mtbf(parts_per_gpu=4, gpu_mtbi="20,000 GPU-hours",
    ...     cause_share="10%"), "h")
    '800,000 h'
    """
    return parts_per_gpu * gpu_mtbi / cause_share


@law(
    r"T_\mathrm{all}",
    "h",
    kind="derived",
    evidence="A schedule that gives each pod to the first free crew",
)
def rollout_time() -> Expr:
    """Time to update a whole fleet.

    Pods go in waves, and every wave takes the same time.

    >>> show(laws.rollout_time(installed_gpus=1000, pod_gpus=30, parallel_pods=4,
    ...     pod_time="2 h"), "h")
    '18 h'
    """
    return ceiling(ceiling(installed_gpus / pod_gpus) / parallel_pods) * pod_time


@law("Q", "GPU-hours", kind="definition")
def rollout_cost() -> Expr:
    """GPU time lost to one rollout.

    A pod is idle only during its own update.

    >>> show(laws.rollout_cost(installed_gpus=1000, pod_time="2 h"), "GPU-hours")
    '2,000 GPU-hours'
    """
    return installed_gpus * pod_time
