"""Peak arithmetic, and the memory and links that feed it."""

from sympy import Expr, Min

from ..core.declaring import law
from ..core.variable import COUNT, Variable
from .racks import domain_gpus

peak_flops = Variable("peak_flops", "F", "PFLOPS", "Dense peak arithmetic rate of one GPU")
hbm_capacity = Variable("hbm_capacity", "H", "GB", "HBM on one GPU")
hbm_bandwidth = Variable("hbm_bandwidth", r"B_\mathrm{hbm}", "TB/s", "HBM bandwidth of one GPU")
nic_bandwidth = Variable(
    "nic_bandwidth", r"B_\mathrm{nic}", "Gb/s", "Scale-out bandwidth of one GPU, one way"
)
nvlink_links = Variable("nvlink_links", "L", "", "NVLink links on one GPU", COUNT)
link_lanes = Variable("link_lanes", "l", "", "Lanes of a link in each direction", COUNT)
lane_rate = Variable("lane_rate", "R", "Gb/s", "Data rate of one lane, which is one pair of wires")
intensity = Variable("intensity", "I", "FLOP/B", "Arithmetic done for each byte of HBM traffic")
domain_power = Variable("domain_power", r"P_\mathrm{dom}", "kW", "Rated power of one domain")

_ROOFLINE = "Williams, Waterman and Patterson, CACM 52(4) (2009)"
_TILED = "A simulation of a kernel that loads tiles while it computes"


@law(r"F_\mathrm{dom}", "PFLOPS", kind="definition")
def domain_flops() -> Expr:
    """Peak arithmetic rate of a domain.

    Every GPU is counted, spares too.

    >>> show(laws.domain_flops(domain_gpus=8, peak_flops="2 PFLOPS"), "PFLOPS")
    '16 PFLOPS'
    """
    return domain_gpus * peak_flops


@law(r"H_\mathrm{dom}", "TB", kind="definition")
def domain_hbm() -> Expr:
    """HBM in a domain.

    Every GPU is counted, spares too.

    >>> show(laws.domain_hbm(domain_gpus=8, hbm_capacity="250 GB"), "TB")
    '2 TB'
    """
    return domain_gpus * hbm_capacity


@law(r"B_\mathrm{dom}", "TB/s", kind="definition")
def domain_hbm_bandwidth() -> Expr:
    """HBM bandwidth of a domain.

    Every GPU reads its own memory at once.

    >>> show(laws.domain_hbm_bandwidth(domain_gpus=8, hbm_bandwidth="4 TB/s"), "TB/s")
    '32 TB/s'
    """
    return domain_gpus * hbm_bandwidth


@law(r"n_\mathrm{pair}", "", COUNT, kind="definition")
def nvlink_pair_count() -> Expr:
    """Differential pairs between a domain's GPUs and its switches.

    A lane is one pair in one direction. Cables between switches are not counted.

    >>> show(laws.nvlink_pair_count(domain_gpus=8, nvlink_links=10, link_lanes=4))
    '640'
    """
    return 2 * domain_gpus * nvlink_links * link_lanes


@law(
    r"B_\mathrm{nv}",
    "TB/s",
    kind="derived",
    evidence="NVIDIA's figures for five generations of NVLink",
)
def nvlink_bandwidth() -> Expr:
    """NVLink bandwidth of one GPU, counting both directions.

    The lane rate is what remains after line coding and error correction.

    >>> show(laws.nvlink_bandwidth(nvlink_links=10, link_lanes=4,
    ...     lane_rate="50 Gb/s"), "GB/s")
    '500 GB/s'
    """
    return 2 * nvlink_links * link_lanes * lane_rate


@law(r"I_\mathrm{hbm}", "FLOP/B", source=_ROOFLINE, kind="derived", evidence=_TILED)
def ridge_point() -> Expr:
    """Intensity above which arithmetic, not HBM, limits a GPU.

    Arithmetic and memory traffic overlap perfectly, and both reach their peak.

    >>> show(laws.ridge_point(peak_flops="2 PFLOPS", hbm_bandwidth="4 TB/s"), "FLOP/B")
    '500 FLOP/B'
    """
    return peak_flops / hbm_bandwidth


@law(
    r"F_\mathrm{att}",
    "PFLOPS",
    source=_ROOFLINE,
    inputs=[peak_flops, hbm_bandwidth, intensity],
    kind="derived",
    evidence=_TILED,
)
def attainable_flops() -> Expr:
    """Roofline: the highest arithmetic rate at a given intensity.

    It is an upper bound. Arithmetic and memory traffic overlap perfectly.

    >>> show(laws.attainable_flops(peak_flops="2 PFLOPS", hbm_bandwidth="4 TB/s",
    ...     intensity="100 FLOP/B"), "TFLOPS")
    '400 TFLOPS'
    """
    return Min(peak_flops, intensity * hbm_bandwidth)


@law(r"I_\mathrm{nv}", "FLOP/B", kind="definition")
def nvlink_ridge() -> Expr:
    """Arithmetic that a GPU can do while it sends one byte over NVLink.

    Sending uses one direction, which is half the quoted bandwidth.

    >>> show(laws.nvlink_ridge(peak_flops="2 PFLOPS",
    ...     nvlink_bandwidth="500 GB/s"), "FLOP/B")
    '8,000 FLOP/B'
    """
    return 2 * peak_flops / nvlink_bandwidth.output


@law(r"I_\mathrm{nic}", "FLOP/B", kind="definition")
def nic_ridge() -> Expr:
    """Arithmetic that a GPU can do while it sends one byte out of its domain.

    The network carries the NIC's full rate.

    >>> show(laws.nic_ridge(peak_flops="2 PFLOPS", nic_bandwidth="400 Gb/s"), "FLOP/B")
    '40,000 FLOP/B'
    """
    return peak_flops / nic_bandwidth


@law(r"\eta", "TFLOPS/W", kind="definition")
def flops_per_watt() -> Expr:
    """Peak arithmetic rate for each watt of a domain's rating.

    Both are nameplate figures. Cooling and the scale-out network are not counted.

    >>> show(laws.flops_per_watt(domain_gpus=8, peak_flops="2 PFLOPS",
    ...     domain_power="10 kW"), "TFLOPS/W")
    '1.6 TFLOPS/W'
    """
    return domain_gpus * peak_flops / domain_power
