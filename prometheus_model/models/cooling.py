"""Getting the heat out: flows of air and coolant, the power that moves them, water and energy."""

from sympy import Expr, Max, ceiling

from ..core.declaring import law
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, Range, Variable
from . import fabric, power
from .compute import domain_power

heat = Variable("heat", "Q", "kW", "Heat to remove", NON_NEGATIVE)
density = Variable("density", r"\rho", "kg/m^3", "Density of the fluid")
heat_capacity = Variable("heat_capacity", "c", "kJ/kg/K", "Specific heat of the fluid")
temperature_rise = Variable("temperature_rise", r"\Delta T", "K", "Warming of the fluid")
pressure_drop = Variable(
    "pressure_drop", r"\Delta p", "Pa", "Pressure lost on the way round", NON_NEGATIVE
)
mover_efficiency = Variable(
    "mover_efficiency", r"\eta", "", "Efficiency of a fan or pump", Range(0, 1, open_low=True)
)
air_share = Variable(
    "air_share", "a", "", "Share of the heat that leaves in the hall's air", FRACTION
)
air_overhead = Variable(
    "air_overhead", r"m_\mathrm{air}", "", "Power to remove a watt in the hall's air", NON_NEGATIVE
)
liquid_overhead = Variable(
    "liquid_overhead", r"m_\mathrm{liq}", "", "Power to remove a watt in liquid", NON_NEGATIVE
)
electrical_loss = Variable(
    "electrical_loss", r"\lambda", "", "Power lost in bringing a watt to a rack", NON_NEGATIVE
)
domain_racks = Variable("domain_racks", "r", "", "Racks that a domain's own trays fill", COUNT)
position_limit = Variable(
    "position_limit", r"Q_\mathrm{pos}", "kW", "Heat that the air can take from one rack position"
)
evaporated_share = Variable(
    "evaporated_share", "e", "", "Share of the heat that leaves by evaporation", FRACTION
)
latent_heat = Variable("latent_heat", "L", "MJ/L", "Heat that evaporates unit volume of water")
concentration = Variable(
    "concentration",
    "z",
    "",
    "Factor by which salts may build up in the water",
    Range(1, open_low=True),
)
pue = Variable("pue", r"\mathrm{PUE}", "", "Site power for each watt of equipment", Range(1))
load_factor = Variable("load_factor", "u", "", "Mean power, as a share of the rating", FRACTION)
duration = Variable("duration", "t", "days", "Time for which a site runs", NON_NEGATIVE)
capacity_factor = Variable(
    "capacity_factor", "k", "", "A generator's mean output over its rating", Range(0, 1, True)
)


@law("V", "L/min", NON_NEGATIVE)
def coolant_flow() -> Expr:
    """Flow of air or liquid that carries the heat away.

    The state is steady, and the fluid does not boil.
    """
    return heat / (density * heat_capacity * temperature_rise)


@law("m", "", NON_NEGATIVE)
def mover_overhead() -> Expr:
    """Power of the fans or pumps, for each watt of heat that they move.

    The pressure is small enough not to compress the fluid.
    """
    return pressure_drop / (mover_efficiency * density * heat_capacity * temperature_rise)


@law("n", "", COUNT, inputs=[domain_power, air_share, position_limit, domain_racks])
def rack_positions() -> Expr:
    """Rack positions that a domain takes in a hall.

    The air at each position takes the same heat, and cooling racks can spread it over them.
    """
    return Max(domain_racks, ceiling(air_share * domain_power / position_limit))


@law(r"\mathrm{PUE}_\mathrm{est}", "", Range(1))
def estimated_pue() -> Expr:
    """Power usage effectiveness: a site's power for each watt of its equipment.

    It is a mean over the year. The hottest hour is worse, and that sizes the supply.
    """
    return 1 + electrical_loss + air_share * air_overhead + (1 - air_share) * liquid_overhead


@law("W", "L/min", NON_NEGATIVE)
def water_use() -> Expr:
    """Water that evaporative cooling draws, with what is drained to carry off its salts.

    A closed loop with dry coolers draws none. Water used at power stations is not counted.
    """
    return evaporated_share * heat / (latent_heat * (1 - 1 / concentration))


@law(r"P_\mathrm{site}", "MW", valid=[(pue <= 3, "few sites have a PUE that high")])
def site_power() -> Expr:
    """Rated power of a site: its GPU racks and their network, with cooling and losses.

    Storage servers and the front-end network are not counted.
    """
    return (power.cluster_power.output + fabric.network_power.output) * pue


@law("E", "GWh", NON_NEGATIVE)
def site_energy() -> Expr:
    """Energy that a site uses.

    The load factor covers spares, pauses and GPUs that run below their rating.
    """
    return site_power.output * load_factor * duration


@law(r"P_\mathrm{gen}", "MW", NON_NEGATIVE)
def matching_generation() -> Expr:
    """Rating of the generators that make as much energy in a year as a site uses.

    They match it over the year, and not hour by hour.
    """
    return site_power.output * load_factor / capacity_factor
