"""Small pieces of arithmetic that join the library's laws into a plan. They are not public."""

from sympy import Expr, Max, Min, ceiling

from ..core.declaring import law
from ..core.law import Law
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, REAL, Variable
from ..models import symbols as v

share = Variable("share", "s", "", "A share", FRACTION)
count = Variable("count", "n", "", "A number of things", NON_NEGATIVE)
each = Variable("each", "k", "", "A number for each")
part = Variable("part", "m", "", "Some of those things", NON_NEGATIVE)
swing_limit = Variable("swing_limit", r"\Delta P_0", "MW", "Largest swing that the grid allows")
gpu_price, switch_price, optic_price = (
    Variable(f"{thing}_price", "c", "", f"Price of one {name}", NON_NEGATIVE)
    for thing, name in (("gpu", "GPU with its share of a rack"), ("switch",) * 2, ("optic",) * 2)
)
storage_price = Variable("storage_price", "c", "/kWh", "Price of storage", NON_NEGATIVE)
energy_price = Variable("energy_price", "c", "/kWh", "Price of energy", NON_NEGATIVE)
rental_price = Variable("rental_price", "c", "/GPU-hour", "Rent of a GPU", NON_NEGATIVE)


@law("n", "", COUNT)
def portion() -> Expr:
    """A share of some things, rounded up."""
    return ceiling(share * count)


@law("n", "", COUNT)
def groups() -> Expr:
    """Groups that hold some things."""
    return ceiling(count / each)


@law("n", "", NON_NEGATIVE)
def product() -> Expr:
    """So many for each."""
    return count * each


@law("n", "", NON_NEGATIVE)
def remainder() -> Expr:
    """What is left."""
    return count - part


@law("n", "", NON_NEGATIVE)
def fewer() -> Expr:
    """The smaller of two numbers."""
    return Min(count, part)


@law("B", "GB/s")
def inner_bandwidth() -> Expr:
    """Rate that a collective reaches one way over NVLink."""
    return share * v.nvlink_bandwidth / 2


@law("B", "GB/s")
def outer_bandwidth() -> Expr:
    """Rate that a collective reaches through the NIC."""
    return share * v.nic_bandwidth


@law("Q", "TB")
def gradient_size() -> Expr:
    """Size of the gradients, at 4 bytes each."""
    return 4 * v.total_parameters * v.byte


@law(
    "T",
    "s",
    requires=[(v.micro_steps >= 1, "the batch is too small to give every replica a micro-batch")],
    valid=[(v.peak_memory <= v.hbm_capacity, "the layout seems not to fit in memory")],
)
def usable_step() -> Expr:
    """Time of a step, if the layout can be used."""
    return v.step_time


@law("p", "W", requires=[(v.host_power * v.domain_gpus < v.domain_power, "the hosts take it all")])
def power_left_for_gpu() -> Expr:
    """Power of a GPU that has no rating: its share of the domain's, less the host's."""
    return v.domain_power / v.domain_gpus - v.host_power


@law(
    "P",
    "kW",
    REAL,
    valid=[
        (
            v.domain_gpus * v.gpu_power <= v.domain_power,
            "the GPUs alone draw more than their domain's rating",
        )
    ],
)
def host_headroom() -> Expr:
    """What a domain's rating leaves for everything but its GPUs."""
    return v.domain_power - v.domain_gpus * v.gpu_power


@law("R", "s", NON_NEGATIVE)
def blind_time() -> Expr:
    """Mean time after a fault in which another is not counted, up to a third of the MTBI."""
    return Min(v.wide_share * v.restart_time + (1 - v.wide_share) * v.stall_time, v.job_mtbi / 3)


@law(r"\mu", "h")
def scaled_mtbf() -> Expr:
    """Mean time between the job's faults, from that of a job of another size."""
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
)
def chosen_interval() -> Expr:
    """Work between saves: the best, unless saves would then queue."""
    return Max(v.optimal_checkpoint_interval, v.flight_time)


@law("Q", "MW", NON_NEGATIVE)
def air_heat() -> Expr:
    """Heat of the racks that leaves in the air."""
    return v.air_share * v.cluster_power


@law("P", "MW", REAL)
def headroom() -> Expr:
    """Power that the site has to spare."""
    return v.site_limit - v.site_power


@law(r"\varphi", "", FRACTION, requires=[(v.power_step > 0, "there is no swing")])
def needed_floor() -> Expr:
    """Power floor that brings the swing within the grid's limit."""
    return 1 - (1 - v.trough_share) * Min(1, swing_limit / v.power_step)


@law(
    "C",
    "",
    NON_NEGATIVE,
    defaults={switch_price: 0, optic_price: 0, storage_price: 0},
)
def capital_cost() -> Expr:
    """Cost of the GPUs, and of any switches, optics and storage that have a price."""
    network = v.clos_switches * switch_price + v.clos_optics * optic_price
    return v.provisioned_gpus * gpu_price + network + v.ramp_storage * storage_price


@law("C", "", NON_NEGATIVE)
def energy_cost() -> Expr:
    """Cost of the run's energy."""
    return v.site_energy * energy_price


@law("C", "", NON_NEGATIVE)
def rental_cost() -> Expr:
    """Rent of all the provisioned GPUs for the run."""
    return v.provisioned_gpus * v.training_time * rental_price


LAWS = [value for value in list(globals().values()) if isinstance(value, Law)]
