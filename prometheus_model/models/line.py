"""An amplified coherent line, by the Gaussian-noise model."""

from sympy import Abs, Expr, Rational, asinh, floor, log, pi
from sympy.codegen.cfunctions import expm1, log10

from ..core.declaring import law
from ..core.latex import named
from ..core.variable import COUNT, NON_NEGATIVE, REAL, Variable
from . import optics
from .backbone import channel_spacing
from .optics import (
    attenuation,
    decibel,
    launch_power,
    light_speed,
    noise_figure,
    osnr_bandwidth,
    planck,
    required_osnr,
    symbol_rate,
    wavelength,
)

spans = Variable("spans", "N", "", "Equal spans of fibre, each followed by an amplifier", COUNT)
span_length = Variable("span_length", "L", "km", "Length of one span")
channels = Variable("channels", "M", "", "Wavelengths in the fibre", COUNT)
extra_loss = Variable(
    "extra_loss", r"A_\mathrm{x}", "dB", "Loss between each span and its amplifier", NON_NEGATIVE
)
tx_osnr = Variable(
    "tx_osnr", r"O_\mathrm{tx}", "dB", "OSNR that leaves the transmitter, in 0.1 nm", REAL
)
nonlinearity = Variable(
    "nonlinearity", r"\gamma", "/W/km", "Phase that unit power gains in unit length of fibre"
)

_POGGIOLINI = "Poggiolini, arXiv 1209.0394"
_dispersion = optics.dispersion.output
_STANDARD_FIBRE = {wavelength: "1550 nm", _dispersion: "16.7 ps/nm/km", nonlinearity: "1.27 /W/km"}
_LINE = [spans, span_length, attenuation, noise_figure, launch_power, symbol_rate, channel_spacing]
_LINE += [channels, tx_osnr, extra_loss, *_STANDARD_FIBRE]
_PLAIN = {wavelength: _STANDARD_FIBRE[wavelength], extra_loss: "0 dB"}
_NOISELESS = {tx_osnr: "200 dB"}


def _ratio(level: Expr) -> Expr:
    return 10 ** (level / (10 * decibel))


def _level(ratio: Expr) -> Expr:
    return 10 * decibel * log10(ratio)


@law(r"P_\mathrm{ase}", "dBm", defaults=_PLAIN, kind="derived", evidence="Lines run through GNPy")
def amplifier_noise() -> Expr:
    """Noise that one amplifier adds within a channel's bandwidth.

    Its gain equals the loss before it.

    >>> show(laws.amplifier_noise(span_length="100 km", attenuation="0.2 dB/km",
    ...     noise_figure="5 dB", symbol_rate="50 GBd"), "mW")
    '0.00203 mW'
    """
    level = noise_figure + attenuation * span_length + extra_loss
    return planck * light_speed / wavelength * symbol_rate * _ratio(level)


@law(
    r"\eta",
    "/W^2",
    source=_POGGIOLINI,
    defaults=_STANDARD_FIBRE,
    requires=[
        (symbol_rate <= channel_spacing, "the channels would overlap"),
        (Abs(_dispersion) > 0, "the model needs some dispersion"),
    ],
    valid=[(attenuation * span_length >= 7 * decibel, "the model needs 7 dB of loss in a span")],
    kind="derived",
    evidence="Lines run through GNPy",
)
def nonlinear_efficiency() -> Expr:
    """Noise that one span makes in the middle channel, over the cube of a channel's power.

    The channels are alike, and nothing on the line undoes dispersion.

    >>> show(laws.nonlinear_efficiency(span_length="100 km", attenuation="0.2 dB/km",
    ...     symbol_rate="50 GBd", channel_spacing="100 GHz", channels=10), "/W^2")
    '288/W^2'
    """
    loss = named("a", attenuation * log(10) / (10 * decibel))
    active = named(r"L_\mathrm{eff}", -expm1(-loss * span_length) / loss)
    spread = named(
        r"\phi", Abs(_dispersion) * wavelength**2 * symbol_rate**2 / (2 * light_speed * loss)
    )
    crowd = channels ** (2 * symbol_rate / channel_spacing)
    return 8 * (nonlinearity * active) ** 2 / (27 * spread) * asinh(pi / 2 * spread * crowd)


_ase, _eta = amplifier_noise.output, nonlinear_efficiency.output


@law(
    r"O_\mathrm{ase}",
    "dB",
    REAL,
    using=[optics.lossless_osnr],
    defaults=_PLAIN | _NOISELESS,
    kind="derived",
    evidence="Lines run through GNPy",
)
def line_osnr() -> Expr:
    """OSNR at the end of a line, in 0.1 nm, from the amplifiers and the transmitter alone.

    This is what a spectrum analyser shows. It misses the nonlinear noise.

    >>> show(laws.line_osnr(spans=4, span_length="100 km", attenuation="0.2 dB/km",
    ...     noise_figure="5 dB", launch_power="3 dBm"), "dB")
    '29.9 dB'
    """
    one_span = optics.lossless_osnr.output - attenuation * span_length - extra_loss
    return -_level(spans / _ratio(one_span) + 1 / _ratio(tx_osnr))


@law(
    r"\mathrm{GSNR}",
    "dB",
    REAL,
    source=_POGGIOLINI,
    using=[amplifier_noise, nonlinear_efficiency],
    inputs=_LINE,
    defaults=_NOISELESS,
    kind="derived",
    evidence="Lines run through GNPy",
)
def line_gsnr() -> Expr:
    """Signal over all noise at the end of a line, in the middle channel's own bandwidth.

    Noise is taken to second order, which is enough down to about 5 dB. The fibre is standard
    unless it is given.

    >>> show(laws.line_gsnr(spans=4, span_length="100 km", attenuation="0.2 dB/km",
    ...     noise_figure="5 dB", symbol_rate="50 GBd", channel_spacing="100 GHz",
    ...     channels=10, launch_power="2 mW"), "dB")
    '20.6 dB'
    """
    linear = named(r"x_\mathrm{ase}", spans * _ase / launch_power)
    kerr = named(r"x_\mathrm{nl}", spans * _eta * launch_power**2)
    sender = named(r"x_\mathrm{tx}", symbol_rate / (osnr_bandwidth * _ratio(tx_osnr)))
    return -_level(linear + kerr * (1 + 2 * linear + kerr / 2) + sender)


@law(
    r"P^*",
    "dBm",
    source=_POGGIOLINI,
    using=[amplifier_noise, nonlinear_efficiency],
    kind="derived",
    evidence="A search over the power",
)
def optimal_launch_power() -> Expr:
    """Power of a channel that gives the best GSNR.

    It is exact to first order in the noise, and then does not depend on the number of spans.

    >>> show(laws.optimal_launch_power(span_length="100 km", attenuation="0.2 dB/km",
    ...     noise_figure="5 dB", symbol_rate="50 GBd", channel_spacing="100 GHz",
    ...     channels=10), "mW")
    '1.52 mW'
    """
    return (_ase / (2 * _eta)) ** Rational(1, 3)


@law(
    "m",
    "dB",
    REAL,
    using=[line_gsnr],
    inputs=[required_osnr, *_LINE],
    kind="derived",
    evidence="Lines run through GNPy",
)
def line_margin() -> Expr:
    """How far a line's GSNR lies above what the receiver needs.

    Both are taken in 0.1 nm. Filters, ageing and repairs must come out of it.

    >>> show(laws.line_margin(required_osnr="20 dB", spans=4, span_length="100 km",
    ...     attenuation="0.2 dB/km", noise_figure="5 dB", symbol_rate="50 GBd",
    ...     channel_spacing="100 GHz", channels=10, launch_power="2 mW"), "dB")
    '6.62 dB'
    """
    return line_gsnr.output + _level(symbol_rate / osnr_bandwidth) - required_osnr


@law(
    r"L_\mathrm{line}",
    "km",
    NON_NEGATIVE,
    using=[optimal_launch_power],
    kind="derived",
    evidence="A search over the spans and the power",
)
def line_reach() -> Expr:
    """Length of the most whole spans that noise allows, at the best power and with no margin.

    It is first order in the noise, with a perfect transmitter. Dispersion may end a line sooner.

    >>> show(laws.line_reach(required_osnr="22 dB", span_length="100 km",
    ...     attenuation="0.2 dB/km", noise_figure="5 dB", symbol_rate="50 GBd",
    ...     channel_spacing="100 GHz", channels=10), "km")
    '1,200 km'
    """
    allowed = named("x", symbol_rate / (osnr_bandwidth * _ratio(required_osnr)))
    return span_length * floor(2 * allowed * optimal_launch_power.output / (3 * _ase))
