"""The network between buildings: its bandwidth, its fibre and its buffers."""

from sympy import Expr, ceiling, floor

from ..core.declaring import law
from ..core.variable import COUNT, COUNT_OR_NONE, NON_NEGATIVE, Range, Variable
from . import fabric, optics
from .fabric import port_rate
from .optics import distance, group_index, light_speed

uplink_ratio = Variable(
    "uplink_ratio", "o", "", "Endpoints of a building for each link to its hub", Range(1)
)
buildings = Variable("buildings", "b", "", "Buildings on one hub", COUNT)
hub_ratio = Variable(
    "hub_ratio", "q", "", "Bandwidth into a hub, over that to one other hub", Range(1)
)
band_width = Variable("band_width", "W", "THz", "Band of light that the amplifiers cover")
channel_spacing = Variable("channel_spacing", r"\Delta f", "GHz", "Spacing of the wavelengths")
planes = Variable("planes", "p", "", "Separate, equal copies of the network", COUNT)
lost_planes = Variable("lost_planes", "x", "", "Planes that are down", COUNT_OR_NONE)
buffer_size = Variable("buffer_size", "M", "MB", "Buffer that a switch can give to headroom")
lossless_ports = Variable("lossless_ports", "k", "", "Ports that share that buffer", COUNT)


@law("U", "", COUNT, kind="definition")
def building_uplinks() -> Expr:
    """Links from a building to its hub.

    They run at the same rate as the endpoints.

    >>> show(laws.building_uplinks(endpoints=1000, uplink_ratio=3))
    '334'
    """
    return ceiling(fabric.endpoints.output / uplink_ratio)


@law("B", "Pb/s", using=[building_uplinks], kind="definition")
def region_pair_bandwidth() -> Expr:
    """Bandwidth between the hubs of two regions, one way.

    The buildings are alike.

    >>> show(laws.region_pair_bandwidth(buildings=3, endpoints=10000, uplink_ratio=4,
    ...     port_rate="400 Gb/s", hub_ratio=2), "Pb/s")
    '1.5 Pb/s'
    """
    return buildings * building_uplinks.output * port_rate / hub_ratio


@law("w", "", COUNT, kind="definition")
def wavelengths() -> Expr:
    """Wavelengths that carry a bandwidth in one direction.

    Each carries one port's traffic.

    >>> show(laws.wavelengths(region_pair_bandwidth="9 Tb/s", port_rate="400 Gb/s"))
    '23'
    """
    return ceiling(region_pair_bandwidth.output / port_rate)


@law(
    "F",
    "",
    COUNT,
    using=[wavelengths],
    requires=[(channel_spacing <= band_width, "the band cannot hold one channel")],
    kind="definition",
)
def fibre_pairs() -> Expr:
    """Pairs of fibres that carry those wavelengths.

    The band is full, and no pair is spare.

    >>> show(laws.fibre_pairs(region_pair_bandwidth="1 Pb/s", port_rate="400 Gb/s",
    ...     band_width="4 THz", channel_spacing="75 GHz"))
    '48'
    """
    return ceiling(wavelengths.output / floor(band_width / channel_spacing))


@law(
    r"B_\mathrm{left}",
    "Pb/s",
    NON_NEGATIVE,
    requires=[(lost_planes <= planes, "more planes are lost than exist")],
    kind="definition",
)
def surviving_bandwidth() -> Expr:
    """Bandwidth that is left when some planes are down.

    Routing spreads the traffic evenly over the rest.

    >>> show(laws.surviving_bandwidth(region_pair_bandwidth="10 Pb/s", planes=5,
    ...     lost_planes=2), "Pb/s")
    '6 Pb/s'
    """
    return region_pair_bandwidth.output * (planes - lost_planes) / planes


@law(
    "H",
    "MB",
    NON_NEGATIVE,
    using=[optics.round_trip_time],
    inputs=[distance, group_index, port_rate],
    kind="derived",
    evidence="A simulation of the packets in a fibre after a pause",
)
def lossless_headroom() -> Expr:
    """Buffer that a port must keep free, to hold what arrives after it asks the sender to pause.

    Only the fibre's delay is counted. The sender's reaction and part-filled cells add to it.

    >>> show(laws.lossless_headroom(distance="3 km", group_index=1.5,
    ...     port_rate="400 Gb/s"), "MB")
    '1.5 MB'
    """
    return port_rate * optics.round_trip_time.output


@law(
    r"L_\mathrm{max}",
    "km",
    inputs=[buffer_size, lossless_ports, port_rate, group_index],
    kind="derived",
    evidence="A simulation of the packets in a fibre after a pause",
)
def lossless_reach() -> Expr:
    """Longest links that a switch can keep lossless.

    All of the buffer is headroom, and every port may pause at once. It is an upper bound.

    >>> show(laws.lossless_reach(buffer_size="100 MB", lossless_ports=10,
    ...     port_rate="400 Gb/s", group_index=1.5), "km")
    '20 km'
    """
    return buffer_size * light_speed / (2 * group_index * lossless_ports * port_rate)
