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


@law(r"F_\mathrm{dom}", "PFLOPS")
def domain_flops() -> Expr:
    """Peak arithmetic rate of a domain.

    Every GPU is counted, spares too.
    """
    return domain_gpus * peak_flops


@law(r"H_\mathrm{dom}", "TB")
def domain_hbm() -> Expr:
    """HBM in a domain.

    Every GPU is counted, spares too.
    """
    return domain_gpus * hbm_capacity


@law(r"B_\mathrm{dom}", "TB/s")
def domain_hbm_bandwidth() -> Expr:
    """HBM bandwidth of a domain.

    Every GPU reads its own memory at once.
    """
    return domain_gpus * hbm_bandwidth


@law(r"n_\mathrm{pair}", "", COUNT)
def nvlink_pair_count() -> Expr:
    """Differential pairs between a domain's GPUs and its switches.

    A lane is one pair in one direction. Cables between switches are not counted.
    """
    return 2 * domain_gpus * nvlink_links * link_lanes


@law(r"B_\mathrm{nv}", "TB/s")
def nvlink_bandwidth() -> Expr:
    """NVLink bandwidth of one GPU, counting both directions.

    The lane rate is what remains after line coding and error correction.
    """
    return 2 * nvlink_links * link_lanes * lane_rate


@law(r"I_\mathrm{hbm}", "FLOP/B", source=_ROOFLINE)
def ridge_point() -> Expr:
    """Intensity above which arithmetic, not HBM, limits a GPU.

    Arithmetic and memory traffic overlap perfectly, and both reach their peak.
    """
    return peak_flops / hbm_bandwidth


@law(r"F_\mathrm{att}", "PFLOPS", source=_ROOFLINE, inputs=[peak_flops, hbm_bandwidth, intensity])
def attainable_flops() -> Expr:
    """Roofline: the highest arithmetic rate at a given intensity.

    It is an upper bound. Arithmetic and memory traffic overlap perfectly.
    """
    return Min(peak_flops, intensity * hbm_bandwidth)


@law(r"I_\mathrm{nv}", "FLOP/B")
def nvlink_ridge() -> Expr:
    """Arithmetic that a GPU can do while it sends one byte over NVLink.

    Sending uses one direction, which is half the quoted bandwidth.
    """
    return 2 * peak_flops / nvlink_bandwidth.output


@law(r"I_\mathrm{nic}", "FLOP/B")
def nic_ridge() -> Expr:
    """Arithmetic that a GPU can do while it sends one byte out of its domain.

    The network carries the NIC's full rate.
    """
    return peak_flops / nic_bandwidth


@law(r"\eta", "TFLOPS/W")
def flops_per_watt() -> Expr:
    """Peak arithmetic rate for each watt of a domain's rating.

    Both are nameplate figures. Cooling and the scale-out network are not counted.
    """
    return domain_gpus * peak_flops / domain_power
