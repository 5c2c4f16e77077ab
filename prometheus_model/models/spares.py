"""Spares as k-of-n availability: trays within a rack, and racks within a pool."""

from sympy import Expr, sqrt

from ..core.declaring import law
from ..core.special import binomial_tail, fewest_spares
from ..core.variable import COUNT, COUNT_OR_NONE, FRACTION, NON_NEGATIVE, Range, Variable

unit_mtbf = Variable(
    "unit_mtbf", r"T_\mathrm{up}", "h", "Mean time for which a unit runs before a fault"
)
repair_time = Variable(
    "repair_time", r"T_\mathrm{fix}", "h", "Mean time to repair a unit", NON_NEGATIVE
)
units = Variable("units", "n", "", "Units in a pool, spares included", COUNT)
spares = Variable("spares", "k", "", "Units of a pool that are spare", COUNT_OR_NONE)
needed_units = Variable("needed_units", r"n_0", "", "Units that must be up", COUNT)
risk = Variable(
    "risk",
    r"\varepsilon",
    "",
    "Share of time for which a shortage is accepted",
    Range(0, 1, True, True),
)
sigmas = Variable("sigmas", "z", "", "Standard deviations of margin", NON_NEGATIVE)
zones = Variable("zones", "Z", "", "Separate pools, all of which the job needs", COUNT)
rack_unavailability = Variable(
    "rack_unavailability",
    r"u_\mathrm{rack}",
    "",
    "Share of time that whole-rack faults take",
    FRACTION,
)

_SPARES_FIT = (spares <= units, "there cannot be more spares than units")
_SUMMED = "A sum over every state of a small pool, and a simulation of repairs"
_QUANTILES = "SciPy's quantiles of the negative binomial"


@law(
    "u",
    "",
    FRACTION,
    inputs=[unit_mtbf, repair_time],
    kind="derived",
    evidence="A simulation of a unit that fails and is repaired",
)
def unavailability() -> Expr:
    """Share of time for which a unit is down.

    It holds in the long run, whatever the distributions of the two times.

    >>> show(laws.unavailability(unit_mtbf="90 h", repair_time="10 h"), "%")
    '10%'
    """
    return repair_time / (unit_mtbf + repair_time)


_ALWAYS_DOWN = (unavailability.output < 1, "no number of spares helps if units are always down")


@law(r"P_\mathrm{short}", "", FRACTION, requires=[_SPARES_FIT], kind="derived", evidence=_SUMMED)
def shortage_probability() -> Expr:
    """Chance that more units are down than there are spares.

    Units fail and are repaired independently, spares too. Bursts make shortages far likelier.

    >>> show(laws.shortage_probability(units=4, spares=2, unavailability="10%"), "%")
    '0.37%'
    """
    return binomial_tail(units, spares, unavailability.output)


@law(
    r"u_\mathrm{dom}",
    "",
    FRACTION,
    using=[shortage_probability],
    inputs=[units, spares, unavailability.output, rack_unavailability],
    kind="derived",
    evidence=_SUMMED,
)
def domain_unavailability() -> Expr:
    """Share of time for which a rack cannot give its slice.

    The units are its trays, and they fail independently of the rack as a whole.

    >>> show(laws.domain_unavailability(units=4, spares=2, unavailability="10%",
    ...     rack_unavailability="2%"), "%")
    '2.36%'
    """
    return rack_unavailability + (1 - rack_unavailability) * shortage_probability.output


@law(
    r"k_\mathrm{min}",
    "",
    COUNT_OR_NONE,
    requires=[_ALWAYS_DOWN],
    kind="derived",
    evidence=_QUANTILES,
)
def spares_needed() -> Expr:
    """Fewest spares that keep the chance of a shortage within a risk.

    Units fail and are repaired independently, spares too.

    >>> show(laws.spares_needed(needed_units=2, unavailability="10%", risk="1%"))
    '2'
    """
    return fewest_spares(needed_units, unavailability.output, risk)


@law(r"\hat{k}", "", Range(), requires=[_ALWAYS_DOWN], kind="derived", evidence=_QUANTILES)
def spares_estimate() -> Expr:
    """Approximation to the spares needed: the mean, a margin and a correction for skew.

    Units are independent and seldom down. A margin of 2.33 stands for a risk of 1%.

    >>> show(laws.spares_estimate(needed_units=2450, unavailability="2%", sigmas=2))
    '64.6'
    """
    mean = needed_units * unavailability.output / (1 - unavailability.output)
    return mean + sigmas * sqrt(mean) + (sigmas**2 - 1) / 6


@law(
    "Y",
    "",
    FRACTION,
    using=[shortage_probability],
    inputs=[units, spares, unavailability.output, zones],
    kind="derived",
    evidence="A sum over every state of a small pool",
)
def reserve_yield() -> Expr:
    """Share of a pool's capacity that trains, after spares and shortages.

    The whole job waits while any zone is short, and spares do no other work.

    >>> show(laws.reserve_yield(units=4, spares=2, unavailability="10%", zones=3), "%")
    '49.4%'
    """
    return (1 - spares / units) * (1 - shortage_probability.output) ** zones
