"""Power: its level, its swings, and the storage that hides them from the grid."""

from sympy import Expr

from ..core.declaring import law
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, Variable
from .compute import domain_power
from .racks import SLICE_FITS, active_gpus, domain_gpus, slice_gpus

installed_gpus = Variable("installed_gpus", r"N_\mathrm{inst}", "", "GPUs installed", COUNT)
gpu_power = Variable("gpu_power", "p", "W", "Power of a GPU that is computing")
host_power = Variable(
    "host_power", r"p_\mathrm{host}", "W", "Rest of a domain's power, for each GPU", NON_NEGATIVE
)
trough_share = Variable(
    "trough_share",
    r"\theta",
    "",
    "Power of a waiting GPU, as a share of a computing one's",
    FRACTION,
)
power_step = Variable("power_step", r"\Delta P", "MW", "Change in load", NON_NEGATIVE)
ramp_limit = Variable("ramp_limit", r"\rho", "MW/min", "Fastest change that the grid allows")
period = Variable("period", "T", "s", "Period of a repeating swing")
duty = Variable("duty", "d", "", "Share of a period spent at the higher load", FRACTION)


@law(r"P_\mathrm{sum}", "kW")
def domain_power_budget() -> Expr:
    """Power of a domain, summed from its parts.

    Every part draws its rating at once.
    """
    return domain_gpus * (gpu_power + host_power)


@law(r"P_\mathrm{all}", "MW")
def cluster_power() -> Expr:
    """Rated power of a cluster's GPU racks.

    The network, storage, cooling and losses come on top.
    """
    return installed_gpus / domain_gpus * domain_power


@law(r"\Delta P_\mathrm{job}", "MW", NON_NEGATIVE)
def job_power_step() -> Expr:
    """Change in load when all of a job's GPUs go from computing to waiting.

    They move together, and the rest of the rack draws steady power.
    """
    return active_gpus * gpu_power * (1 - trough_share)


@law(
    r"\sigma",
    "",
    FRACTION,
    requires=[
        SLICE_FITS,
        (slice_gpus * gpu_power <= domain_power, "the GPUs cannot draw more than their domain"),
    ],
)
def swing_share() -> Expr:
    """Swing of a domain's load, as a share of its rating.

    Only the slice swings, all together. Nothing in the rack smooths it.
    """
    return slice_gpus * gpu_power * (1 - trough_share) / domain_power


@law(r"t_\mathrm{ramp}", "min", NON_NEGATIVE)
def ramp_time() -> Expr:
    """Time that the grid takes to follow a step.

    It ramps at its limit throughout.
    """
    return power_step / ramp_limit


@law(r"E_\mathrm{ramp}", "MWh", NON_NEGATIVE)
def ramp_storage() -> Expr:
    """Energy that storage must give or take while the grid follows one step.

    The step is instant and unannounced, and the storage is lossless.
    """
    return power_step**2 / (2 * ramp_limit)


@law(r"E_\mathrm{swing}", "kWh", NON_NEGATIVE)
def swing_storage() -> Expr:
    """Energy that storage must hold to flatten a repeating swing.

    The load is a square wave, the grid supplies its mean, and the storage is lossless.
    """
    return power_step * period * duty * (1 - duty)
