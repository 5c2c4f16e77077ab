"""A building's network as a folded Clos: its switches, links, optics and fibre."""

from sympy import Expr, Max, ceiling, log

from ..core.declaring import law
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, Range, Variable
from .compute import nic_bandwidth
from .power import installed_gpus

port_rate = Variable("port_rate", "R", "Gb/s", "Rate of one switch port, one way")
radix = Variable("radix", "k", "", "Ports on a switch", Range(4, whole=True))
tiers = Variable("tiers", "t", "", "Tiers of switches", Range(2, whole=True))
oversubscription = Variable(
    "oversubscription", "o", "", "Links down for each link up, just below the top tier", Range(1)
)
copper_share = Variable(
    "copper_share", "c", "", "Share of the GPUs' own links that are copper", FRACTION
)
link_length = Variable("link_length", r"\ell", "m", "Mean length of an optical link")
link_fibres = Variable("link_fibres", "f", "", "Fibres in one link", COUNT)
switch_power = Variable(
    "switch_power", r"p_\mathrm{sw}", "kW", "Power of a switch without its optics", NON_NEGATIVE
)
optic_power = Variable("optic_power", r"p_\mathrm{opt}", "W", "Power of one optic", NON_NEGATIVE)


@law("E", "", COUNT, kind="definition")
def endpoints() -> Expr:
    """Switch ports that the GPUs take.

    Slow network cards may share a port, and a fast one may take several.

    >>> show(laws.endpoints(installed_gpus=1000, nic_bandwidth="100 Gb/s",
    ...     port_rate="300 Gb/s"))
    '334'
    """
    return ceiling(installed_gpus * nic_bandwidth / port_rate)


_ports = endpoints.output


@law(
    r"E_\mathrm{max}",
    "",
    inputs=[radix, tiers, oversubscription],
    kind="derived",
    evidence="A network wired up link by link, and a published table",
)
def clos_capacity() -> Expr:
    """Most endpoints that a Clos network can join.

    All its switches are alike, and only the links to the top tier are thinned.

    >>> show(laws.clos_capacity(radix=8, tiers=4, oversubscription=3))
    '768'
    """
    return oversubscription * radix**2 / (1 + oversubscription) * (radix / 2) ** (tiers - 2)


@law(
    r"t_\mathrm{min}",
    "",
    Range(2, whole=True),
    inputs=[_ports, radix, oversubscription],
    kind="derived",
    evidence="A network wired up link by link, and a published table",
)
def clos_tiers() -> Expr:
    """Fewest tiers that join so many endpoints.

    It inverts `clos_capacity`, and is never less than two.

    >>> show(laws.clos_tiers(endpoints=1000, radix=8, oversubscription=3))
    '5'
    """
    beyond_two = _ports * (1 + oversubscription) / (oversubscription * radix**2)
    return 2 + Max(0, ceiling(log(beyond_two) / log(radix / 2)))


@law(
    "L",
    "",
    inputs=[_ports, tiers, oversubscription],
    kind="derived",
    evidence="A network wired up link by link, and a published table",
)
def clos_links() -> Expr:
    """Links in a Clos network, with those of the endpoints.

    Every tier carries all the endpoints' bandwidth, except the top one.

    >>> show(laws.clos_links(endpoints=600, tiers=3, oversubscription=3))
    '1,400'
    """
    return _ports * (tiers - 1 + 1 / oversubscription)


@law(
    "S",
    "",
    COUNT,
    using=[clos_links],
    inputs=[_ports, radix, tiers, oversubscription],
    kind="derived",
    evidence="A network wired up link by link, and a published table",
)
def clos_switches() -> Expr:
    """Switches in a Clos network.

    Every port is used, so a real network has at least this many.

    >>> show(laws.clos_switches(endpoints=600, tiers=3, oversubscription=3, radix=16))
    '138'
    """
    return ceiling((2 * clos_links.output - _ports) / radix)


@law("O", "", using=[clos_links], kind="derived", evidence="A network wired up link by link")
def clos_optics() -> Expr:
    """Optical transceivers in a Clos network.

    An optical link has one at each end, and every link between switches is optical.

    >>> show(laws.clos_optics(endpoints=600, tiers=3, oversubscription=3,
    ...     copper_share="50%"))
    '2,200'
    """
    return 2 * (clos_links.output - copper_share * _ports)


@law("F", "km", using=[clos_optics], kind="definition")
def clos_fibre() -> Expr:
    """Length of fibre in a Clos network, counting each strand.

    Spare strands are not counted.

    >>> show(laws.clos_fibre(endpoints=600, tiers=3, oversubscription=3,
    ...     copper_share="50%", link_fibres=8, link_length="50 m"), "km")
    '440 km'
    """
    return clos_optics.output / 2 * link_fibres * link_length


@law(r"P_\mathrm{net}", "MW", NON_NEGATIVE, kind="definition")
def network_power() -> Expr:
    """Power of a network's switches and optics.

    It does not vary with the traffic.

    >>> show(laws.network_power(clos_switches=200, switch_power="2 kW",
    ...     clos_optics=10000, optic_power="15 W"), "kW")
    '550 kW'
    """
    return clos_switches.output * switch_power + clos_optics.output * optic_power
