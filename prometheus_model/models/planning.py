"""The laws that join the others into a step and a plan. They are not in `laws`, and may change."""

from sympy import Expr, Max, Min, ceiling

from ..core.declaring import law
from ..core.law import Law
from ..core.variable import COUNT, FRACTION, MONEY, NON_NEGATIVE, REAL, Variable
from . import symbols as v

share = Variable("share", "s", "", "A share", FRACTION)
count = Variable("count", "n", "", "A number of things", NON_NEGATIVE)
each = Variable("each", "k", "", "A number for each")
part = Variable("part", "m", "", "Some of those things", NON_NEGATIVE)
swing_limit = Variable("swing_limit", r"\Delta P_0", "MW", "Largest swing that the grid allows")
gpu_price = Variable(
    "gpu_price", r"c_\mathrm{gpu}", "", "Price of one GPU with its share of a rack", MONEY
)
switch_price = Variable("switch_price", r"c_\mathrm{switch}", "", "Price of one switch", MONEY)
optic_price = Variable("optic_price", r"c_\mathrm{optic}", "", "Price of one optic", MONEY)
storage_price = Variable("storage_price", r"c_\mathrm{store}", "/kWh", "Price of storage", MONEY)
energy_price = Variable("energy_price", "c", "/kWh", "Price of energy", MONEY)
rental_price = Variable("rental_price", "c", "/GPU-hour", "Rent of a GPU", MONEY)


@law("n'", "", COUNT, kind="definition")
def portion() -> Expr:
    """A share of some things, rounded up.

    Any remainder counts as one more.

    >>> show(portion(share="25%", count=90))
    '23'
    """
    return ceiling(share * count)


@law("n'", "", COUNT, kind="definition")
def groups() -> Expr:
    """Groups that hold some things.

    The last group may be part full.

    >>> show(groups(count=100, each=8))
    '13'
    """
    return ceiling(count / each)


@law("n'", "", NON_NEGATIVE, kind="definition")
def product() -> Expr:
    """Things in some groups.

    Each group has the same number.

    >>> show(product(count=20, each=3))
    '60'
    """
    return count * each


@law("n'", "", NON_NEGATIVE, kind="definition")
def remainder() -> Expr:
    """Things that are left when some are taken away.

    The part is no larger than the whole.

    >>> show(remainder(count=50, part=20))
    '30'
    """
    return count - part


@law("n'", "", NON_NEGATIVE, kind="definition")
def fewer() -> Expr:
    """The smaller of two numbers.

    Both count the same kind of thing.

    >>> show(fewer(count=20, part=50))
    '20'
    """
    return Min(count, part)


@law("B", "GB/s", kind="definition")
def inner_bandwidth() -> Expr:
    """Rate that a collective reaches one way over NVLink.

    The quoted bandwidth counts both directions.

    >>> show(inner_bandwidth(share="80%", nvlink_bandwidth="500 GB/s"), "GB/s")
    '200 GB/s'
    """
    return share * v.nvlink_bandwidth / 2


@law("B", "GB/s", kind="definition")
def outer_bandwidth() -> Expr:
    """Rate that a collective reaches through the NIC.

    The quoted bandwidth counts one direction.

    >>> show(outer_bandwidth(share="80%", nic_bandwidth="400 Gb/s"), "GB/s")
    '40 GB/s'
    """
    return share * v.nic_bandwidth


@law("Q", "TB", kind="definition")
def gradient_size() -> Expr:
    """Size of the gradients, at 4 bytes each.

    Every parameter has one, and none is compressed.

    >>> show(gradient_size(total_parameters="500G"), "TB")
    '2 TB'
    """
    return 4 * v.total_parameters * v.byte


@law(
    "p",
    "W",
    requires=[(v.host_power * v.domain_gpus < v.domain_power, "the hosts take it all")],
    kind="definition",
)
def power_left_for_gpu() -> Expr:
    """Power of a GPU that has no rating: its share of the domain's, less the host's.

    The domain's rating has no margin in it.

    >>> show(power_left_for_gpu(domain_power="10 kW", domain_gpus=8,
    ...     host_power="250 W"), "W")
    '1,000 W'
    """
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
    kind="definition",
)
def host_headroom() -> Expr:
    """What a domain's rating leaves for everything but its GPUs.

    Every GPU draws its rating at once.

    >>> show(host_headroom(domain_power="10 kW", domain_gpus=8,
    ...     gpu_power="500 W"), "kW")
    '6 kW'
    """
    return v.domain_power - v.domain_gpus * v.gpu_power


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


@law("Q", "MW", NON_NEGATIVE, kind="definition")
def air_heat() -> Expr:
    """Heat of the racks that leaves in the air.

    The racks draw their rating, and all of it becomes heat.

    >>> show(air_heat(air_share="20%", cluster_power="50 MW"), "MW")
    '10 MW'
    """
    return v.air_share * v.cluster_power


@law("P", "MW", REAL, kind="definition")
def headroom() -> Expr:
    """Power that the site has to spare.

    It is negative if the site needs more than its limit.

    >>> show(headroom(site_limit="100 MW", site_power="80 MW"), "MW")
    '20 MW'
    """
    return v.site_limit - v.site_power


@law(
    r"\varphi",
    "",
    FRACTION,
    requires=[(v.power_step > 0, "there is no swing")],
    kind="derived",
    evidence="A square wave of load, held up to the floor",
)
def needed_floor() -> Expr:
    """Power floor that brings the swing within the grid's limit.

    The floor is a share of a computing GPU's power. It is the trough if the swing is allowed.

    >>> show(needed_floor(trough_share="40%", swing_limit="10 MW",
    ...     power_step="30 MW"), "%")
    '80%'
    """
    return v.trough_share + (1 - v.trough_share) * Max(0, 1 - swing_limit / v.power_step)


@law(
    "C", "", MONEY, defaults={switch_price: 0, optic_price: 0, storage_price: 0}, kind="definition"
)
def capital_cost() -> Expr:
    """Cost of the GPUs, and of any switches, optics and storage that have a price.

    Buildings, land and the power supply are not counted.

    >>> show(capital_cost(provisioned_gpus=100, gpu_price=2000, clos_switches=10,
    ...     switch_price=5000, clos_optics=400, optic_price=50, ramp_storage="20 kWh",
    ...     storage_price="300/kWh"))
    '276,000'
    """
    network = v.clos_switches * switch_price + v.clos_optics * optic_price
    return v.provisioned_gpus * gpu_price + network + v.ramp_storage * storage_price


@law("C", "", MONEY, kind="definition")
def energy_cost() -> Expr:
    """Cost of the run's energy.

    The price is the same at all hours.

    >>> show(energy_cost(site_energy="2 GWh", energy_price="0.05/kWh"))
    '100,000'
    """
    return v.site_energy * energy_price


@law("C", "", MONEY, kind="definition")
def rental_cost() -> Expr:
    """Rent of all the provisioned GPUs for the run.

    Spares are paid for, and so is time lost to faults.

    >>> show(rental_cost(provisioned_gpus=100, training_time="10 days",
    ...     rental_price="2/GPU-hour"))
    '48,000'
    """
    return v.provisioned_gpus * v.training_time * rental_price


LAWS = [value for value in list(globals().values()) if isinstance(value, Law)]
