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


@law("n", "", COUNT, kind="definition")
def working_domains() -> Expr:
    """Domains that the job occupies.

    Each domain gives the job one slice.

    >>> show(laws.working_domains(active_gpus=1000, slice_gpus=30))
    '34'
    """
    return ceiling(active_gpus / slice_gpus)


@law("D", "", COUNT, using=[working_domains], kind="definition")
def provisioned_domains() -> Expr:
    """Domains set aside for the job, reserve included.

    Whole slices come first, then the reserve, and each is rounded up.

    >>> show(laws.provisioned_domains(active_gpus=1000, slice_gpus=30, reserve="10%"))
    '38'
    """
    return ceiling(working_domains.output * (1 + reserve))


@law("P", "", COUNT, using=[provisioned_domains], requires=[SLICE_FITS], kind="definition")
def provisioned_gpus() -> Expr:
    """GPUs set aside for the job.

    A domain is bought whole, and its spare GPUs do no other work.

    >>> show(laws.provisioned_gpus(active_gpus=1000, slice_gpus=30, reserve="10%",
    ...     domain_gpus=40))
    '1,520'
    """
    return provisioned_domains.output * domain_gpus


@law("k", "", COUNT_OR_NONE, requires=[SLICE_FITS], kind="definition")
def rack_spares() -> Expr:
    """GPUs of a domain that stand by.

    Each domain holds one slice.

    >>> show(laws.rack_spares(domain_gpus=40, slice_gpus=30))
    '10'
    """
    return domain_gpus - slice_gpus


@law(r"o_\mathrm{act}", "", NON_NEGATIVE, using=[provisioned_gpus], kind="definition")
def overhead_on_active() -> Expr:
    """Idle GPUs for each active one.

    This is what "more GPUs than are active" measures.

    >>> show(laws.overhead_on_active(active_gpus=1000, slice_gpus=30, reserve="10%",
    ...     domain_gpus=40), "%")
    '52%'
    """
    return (provisioned_gpus.output - active_gpus) / active_gpus


@law(r"o_\mathrm{prov}", "", FRACTION, using=[provisioned_gpus], kind="definition")
def overhead_on_provisioned() -> Expr:
    """Share of the provisioned GPUs that is idle.

    This is what "share of the fleet" measures.

    >>> show(laws.overhead_on_provisioned(active_gpus=1000, slice_gpus=30,
    ...     reserve="10%", domain_gpus=40), "%")
    '34.2%'
    """
    return (provisioned_gpus.output - active_gpus) / provisioned_gpus.output


@law(
    "w",
    "",
    FRACTION,
    requires=[SLICE_FITS],
    kind="derived",
    evidence="Integer division, for every domain up to 5,000 GPUs",
)
def slice_waste() -> Expr:
    """Share of a domain left over when it is cut into equal slices.

    No slice crosses from one domain to another.

    >>> show(laws.slice_waste(domain_gpus=40, slice_gpus=12), "%")
    '10%'
    """
    return (domain_gpus - slice_gpus * floor(domain_gpus / slice_gpus)) / domain_gpus


@law(
    r"s_\mathrm{max}",
    "",
    COUNT,
    kind="derived",
    evidence="The highest bit of every size up to 5,000",
)
def largest_slice() -> Expr:
    """Largest power of two that fits in a domain.

    It matters where the parallel groups must be powers of two.

    >>> show(laws.largest_slice(domain_gpus=100))
    '64'
    """
    return 2 ** floor(log2(domain_gpus))


@law(
    "b",
    "",
    FRACTION,
    kind="derived",
    evidence="A simulation of failed GPUs, and a published figure",
)
def blast_share() -> Expr:
    """Share of slices that hold at least one failed GPU.

    GPUs fail independently, and no spare takes a failed one's place.

    >>> show(laws.blast_share(gpu_unavailability="10%", slice_gpus=4), "%")
    '34.4%'
    """
    return 1 - (1 - gpu_unavailability) ** slice_gpus
