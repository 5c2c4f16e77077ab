"""Where a link's light goes, and which wavelengths it uses."""

import numpy as np

from ...charts.style import BLUE, GREEN, GREY, ORANGE
from ...core.text.printing import show
from ...data import figures
from ...models import laws, symbols
from ..canvas import Canvas

_CWDM_LANES = 4


def loss_budget(
    *, channel_loss: float, connectors: int, mating_loss: float, attenuation: float, distance: float
) -> Canvas:
    """A link, above the level of its light as that falls towards the end of the budget."""
    fibre_loss = attenuation * distance
    loss = connectors * mating_loss + fibre_loss
    top, depth, left, right, pitch = 84, 130, 66, 274, 26
    scale = depth / max(loss, channel_loss)
    canvas = Canvas(top + depth + 62)

    near = (connectors + 1) // 2
    plugs = [left + pitch * (n + 0.6) for n in range(near)]
    plugs += [right - pitch * (n + 0.6) for n in reversed(range(connectors - near))]
    canvas.line((left, 36), (right, 36), colour=BLUE, width=2)
    canvas.box(2, 20, left - 2, 32, "Transmitter", GREY, small=True)
    canvas.box(right, 20, left - 2, 32, "Receiver", GREY, small=True)
    canvas.text(170, 24, f"{show(distance, 'km')} of fibre", small=True)

    x, y = float(left), float(top)
    for number, plug in enumerate(plugs):
        fall = fibre_loss * scale if number == near else 0
        canvas.box(plug - 4, 29, 8, 14, colour=ORANGE, tint=0.9)
        canvas.line((x, y), (plug, y + fall), colour=BLUE, width=2)
        x, y = plug, y + fall + mating_loss * scale
        canvas.line((x, y - mating_loss * scale), (x, y), colour=ORANGE, width=3)
    canvas.line((x, y), (right + 8, y), colour=BLUE, width=2)

    floor = top + channel_loss * scale
    canvas.text(2, top - 16, "Level of the light", "start", bold=True)
    canvas.text(left - 6, top, "0 dB", "end", small=True)
    canvas.text(left - 6, floor, f"−{show(channel_loss, 'dB')}", "end", small=True)
    canvas.line((left, floor), (right + 8, floor), dashed=True)
    canvas.text(left, floor + 11, "End of the loss budget", "start", small=True)
    canvas.box(right, min(y, floor), 8, abs(floor - y), colour=GREEN, tint=0.5)
    outcome = "Margin" if loss <= channel_loss else "Short by"
    spare = show(abs(channel_loss - loss), "dB")
    canvas.text(right + 14, (y + floor) / 2, f"{outcome}\n{spare}", "start", small=True)

    keys = top + depth + 34
    plugged = f"{connectors} × {show(mating_loss, 'dB')} = {show(connectors * mating_loss, 'dB')}"
    run = f"{show(distance, 'km')} × {show(attenuation, 'dB/km')} = {show(fibre_loss, 'dB')}"
    canvas.key(left, keys, f"Connectors: {plugged}", ORANGE, 0.9)
    canvas.key(left, keys + 18, f"Fibre: {run}", BLUE, 0.9)
    return canvas


def wavelength_plan() -> Canvas:
    """The bands of the two kinds of optic, under the dispersion of standard fibre."""
    shortest, longest = figures.cwdm_shortest.value, figures.cwdm_longest.value
    centre, band = figures.zr_wavelength.value, figures.c_band_width.value
    half_band = centre**2 * band / float(symbols.light_speed.value) / 2
    waves = np.linspace(shortest - 15e-9, centre + half_band + 15e-9, 24)
    slope = figures.g652_slope.value
    zeros = [[figures.g652_zero_shortest.value], [figures.g652_zero_longest.value]]
    curves = laws.dispersion(wavelength=waves, zero_wavelength=zeros, dispersion_slope=slope)
    top, bottom, left, right = 30, 166, 34, 330

    def across(wave: float) -> float:
        return float(np.interp(wave, waves[[0, -1]], (left, right)))

    def up(dispersion: float) -> float:
        return float(np.interp(dispersion, (curves.min(), curves.max()), (bottom - 6, top)))

    canvas = Canvas(bottom + 70)
    canvas.text(2, 10, "Dispersion (ps/nm/km)", "start", bold=True)
    pitch = (across(longest) - across(shortest)) / (_CWDM_LANES - 1 / 3)
    for lane in range(_CWDM_LANES):
        canvas.box(across(shortest) + lane * pitch, top, pitch * 2 / 3, bottom - top)
    start, end = across(centre - half_band), across(centre + half_band)
    canvas.box(start, top, end - start, bottom - top, colour=ORANGE)
    for tick in np.arange(np.ceil(curves.min() / 5e-6), curves.max() / 5e-6):
        label = f"{5 * int(tick)}".replace("-", "−")
        canvas.text(left - 6, up(tick * 5e-6), label, "end", small=True)
    canvas.line((left, up(0)), (right, up(0)), dashed=True)
    for curve in curves:
        points = zip(map(across, waves), map(up, curve), strict=True)
        canvas.line(*points, colour=GREEN, width=2)

    canvas.line((left, bottom), (right, bottom))
    for hundreds in np.arange(np.ceil(waves[0] / 1e-7), waves[-1] / 1e-7):
        x = across(hundreds * 1e-7)
        canvas.line((x, bottom), (x, bottom + 4))
        canvas.text(x, bottom + 13, show(hundreds * 1e-7, "nm"), small=True)
    channels = round(band / figures.zr_spacing.value)
    canvas.key(left, bottom + 38, f"FR4, LR4: {_CWDM_LANES} lanes", BLUE)
    canvas.key(190, bottom + 38, f"800ZR: {channels} channels", ORANGE)
    canvas.key(left, bottom + 56, "Standard fibre, with its lowest and highest zero", GREEN, 0.9)
    return canvas
