"""From an MTBI to a goodput: the faults that it hides, the saves, and the wait for repairs."""

from sympy import Expr, Max, Min, floor

from ...core.declaring import law
from ...core.latex import named
from ...core.special import binomial_tail
from ...core.variable import COUNT, COUNT_OR_NONE, FRACTION, NON_NEGATIVE, Variable
from .. import symbols as v
from ..racks import SLICE_FITS
from .counts import count, share

tray_gpus = Variable("tray_gpus", "t", "", "GPUs that are down while one is repaired", COUNT)

_SIMULATED = "An event simulation of a job, its trays and its domains"


_recovery = v.wide_share * v.restart_time + (1 - v.wide_share) * v.stall_time


@law(
    "R'",
    "s",
    NON_NEGATIVE,
    valid=[
        (
            3 * _recovery <= v.job_mtbi,
            "so short an MTBI leaves too little time for recovery, and goodput is overstated",
        )
    ],
    kind="derived",
    evidence="A count of simulated faults that find the job running",
)
def blind_time() -> Expr:
    """Mean time after a fault in which another is not counted, up to a third of the MTBI.

    Faults are independent. The limit keeps `mtbf_from_wall_clock` clear of its floor.

    >>> show(blind_time(wide_share="25%", restart_time="10 min", stall_time="2 min",
    ...     job_mtbi="2 h"), "min")
    '4 min'
    """
    return Min(_recovery, v.job_mtbi / 3)


@law(r"\mu'", "h", kind="derived", evidence="A simulation of GPUs that fail independently")
def scaled_mtbf() -> Expr:
    """Mean time between the job's faults, from that of a job of another size.

    Faults grow in proportion to the GPUs, of which the other job has `count`.

    >>> show(scaled_mtbf(job_mtbf="6 h", count=2000, active_gpus=3000), "h")
    '4 h'
    """
    return v.job_mtbf * count / v.active_gpus


@law(
    r"\tau",
    "min",
    requires=[
        (
            v.optimal_checkpoint_interval + v.flight_time > 0,
            "saves cost nothing, so give checkpoint_interval",
        )
    ],
    kind="derived",
    evidence="A search of the intervals at which saves do not queue",
)
def chosen_interval() -> Expr:
    """Work between saves: the best, unless saves would then queue.

    A save must land before the next one takes off.

    >>> show(chosen_interval(optimal_checkpoint_interval="3 min", flight_time="10 min",
    ...     save_time="2 min"), "min")
    '8 min'
    """
    return Max(v.optimal_checkpoint_interval, v.flight_time - v.save_time)


@law("f", "", FRACTION, kind="definition")
def domain_fault_share() -> Expr:
    """Share of the faults that take out a whole domain, and not one tray.

    The domain's shared parts fail as often as the trays of `count` GPUs.

    >>> show(domain_fault_share(count=4, domain_gpus=36), "%")
    '10%'
    """
    return count / (count + v.domain_gpus)


@law("u", "", FRACTION, kind="derived", evidence=_SIMULATED)
def part_unavailability() -> Expr:
    """Share of time for which a tray or a domain is down.

    It has `count` GPUs, and a `share` of their faults put it down until it is repaired.

    >>> show(part_unavailability(share="50%", count=8, repair_time="25 h",
    ...     gpu_mtbi="900 GPU-hours"), "%")
    '10%'
    """
    down = named(r"\text{down}", share * count * v.repair_time)
    return down / (v.gpu_mtbi + down)


@law("k", "", COUNT_OR_NONE, requires=[SLICE_FITS], kind="definition")
def spare_trays() -> Expr:
    """Trays that a domain can lose and still give its slice.

    A tray is repaired whole, so spare GPUs that fill no tray are of no use.

    >>> show(spare_trays(domain_gpus=40, slice_gpus=30, tray_gpus=4))
    '2'
    """
    return floor((v.domain_gpus - v.slice_gpus) / tray_gpus)


@law(
    r"a_\mathrm{up}",
    "",
    FRACTION,
    requires=[(v.working_domains <= v.provisioned_domains, "the job needs more than there are")],
    kind="derived",
    evidence=_SIMULATED,
)
def supplied_share() -> Expr:
    """Share of time in which the job has all the domains that it needs.

    Domains fail independently, idle ones too, and any spare can stand in for any other.

    >>> show(supplied_share(provisioned_domains=3, working_domains=2,
    ...     domain_unavailability="10%"), "%")
    '97.2%'
    """
    return binomial_tail(v.provisioned_domains, v.working_domains - 1, 1 - v.domain_unavailability)


@law("g", "", FRACTION, kind="derived", evidence=_SIMULATED)
def planned_goodput() -> Expr:
    """Goodput after recoveries and the wait for repairs.

    The whole job waits while it is short of a domain. A repair is far longer than a recovery, so
    the two losses are nearly independent.

    >>> show(planned_goodput(recovery_goodput="90%", supplied_share="80%"), "%")
    '72%'
    """
    return v.recovery_goodput * supplied_share.output
