"""What it takes to smooth a load: a store that is strong enough, or a floor that wastes energy."""

from sympy import Abs, Expr, Max, pi, sin

from ..core.declaring import law
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, Variable
from .power import duty, power_step, trough_share

needed_energy = Variable(
    "needed_energy", "E", "kWh", "Energy that a store must give or take", NON_NEGATIVE
)
needed_power = Variable(
    "needed_power", "P", "MW", "Power that a store must give or take", NON_NEGATIVE
)
discharge_time = Variable(
    "discharge_time", r"t_\mathrm{dis}", "s", "Time in which a store empties at its rated power"
)
floor_share = Variable(
    "floor_share",
    r"\varphi",
    "",
    "Least power at which a GPU is held, as a share of a computing one's",
    FRACTION,
)
harmonic = Variable("harmonic", "n", "", "Multiple of the swing's own frequency", COUNT)


@law(r"E_\mathrm{inst}", "kWh", NON_NEGATIVE)
def installed_storage() -> Expr:
    """Usable energy to install, so that a store has both the energy and the power.

    It is made of modules whose ratio of energy to power is fixed.
    """
    return Max(needed_energy, needed_power * discharge_time)


@law(
    "w",
    "",
    NON_NEGATIVE,
    inputs=[floor_share, trough_share, duty],
    requires=[(duty + trough_share > 0, "the GPU would use no energy")],
)
def floor_waste() -> Expr:
    """Energy that a power floor adds, as a share of what the GPU would use without it.

    The load is a square wave, and throwaway work fills its troughs up to the floor.
    """
    return (1 - duty) * Max(0, floor_share - trough_share) / (duty + (1 - duty) * trough_share)


@law("A_n", "MW", NON_NEGATIVE, inputs=[power_step, duty, harmonic])
def swing_harmonic() -> Expr:
    """Amplitude of one of the sine waves that make up a swing.

    The load is a square wave. Softer edges weaken the higher harmonics.
    """
    return 2 * power_step * Abs(sin(pi * harmonic * duty)) / (pi * harmonic)
