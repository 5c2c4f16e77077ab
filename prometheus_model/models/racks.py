"""Rack overhead: how many GPUs stand behind each one that trains."""

from sympy import Expr, ceiling, floor
from sympy.codegen.cfunctions import log2

from ..core.declaring import law
from ..core.variable import COUNT, COUNT_OR_NONE, FRACTION, NON_NEGATIVE, Variable

active_gpus = Variable("active_gpus", "N", "", "GPUs that take part in the job", COUNT)
domain_gpus = Variable("domain_gpus", "G", "", "GPUs in one NVLink domain", COUNT)
slice_gpus = Variable("slice_gpus", "s", "", "GPUs of a domain that train", COUNT)
reserve = Variable("reserve", "r", "", "Spare domains for each working domain", FRACTION)
gpu_unavailability = Variable(
    "gpu_unavailability", "u", "", "Share of GPUs that are down", FRACTION
)

SLICE_FITS = (slice_gpus <= domain_gpus, "a slice cannot be larger than its domain")


@law("n", "", COUNT)
def working_domains() -> Expr:
    """Domains that the job occupies.

    Each domain gives the job one slice.
    """
    return ceiling(active_gpus / slice_gpus)


@law("D", "", COUNT, using=[working_domains])
def provisioned_domains() -> Expr:
    """Domains set aside for the job, reserve included.

    Whole slices come first, then the reserve, and each is rounded up.
    """
    return ceiling(working_domains.output * (1 + reserve))


@law("P", "", COUNT, using=[provisioned_domains], requires=[SLICE_FITS])
def provisioned_gpus() -> Expr:
    """GPUs set aside for the job.

    A domain is bought whole, and its spare GPUs do no other work.
    """
    return provisioned_domains.output * domain_gpus


@law("k", "", COUNT_OR_NONE, requires=[SLICE_FITS])
def rack_spares() -> Expr:
    """GPUs of a domain that stand by.

    Each domain holds one slice.
    """
    return domain_gpus - slice_gpus


@law(r"o_\mathrm{act}", "", NON_NEGATIVE, using=[provisioned_gpus])
def overhead_on_active() -> Expr:
    """Idle GPUs for each active one.

    This is what "more GPUs than are active" measures.
    """
    return (provisioned_gpus.output - active_gpus) / active_gpus


@law(r"o_\mathrm{prov}", "", FRACTION, using=[provisioned_gpus])
def overhead_on_provisioned() -> Expr:
    """Share of the provisioned GPUs that is idle.

    This is what "share of the fleet" measures.
    """
    return (provisioned_gpus.output - active_gpus) / provisioned_gpus.output


@law("w", "", FRACTION, requires=[SLICE_FITS])
def slice_waste() -> Expr:
    """Share of a domain left over when it is cut into equal slices.

    No slice crosses from one domain to another.
    """
    return (domain_gpus - slice_gpus * floor(domain_gpus / slice_gpus)) / domain_gpus


@law(r"s_\mathrm{max}", "", COUNT)
def largest_slice() -> Expr:
    """Largest power of two that fits in a domain.

    It matters where the parallel groups must be powers of two.
    """
    return 2 ** floor(log2(domain_gpus))


@law("b", "", FRACTION)
def blast_share() -> Expr:
    """Share of slices that hold at least one failed GPU.

    GPUs fail independently, and no spare takes a failed one's place.
    """
    return 1 - (1 - gpu_unavailability) ** slice_gpus
