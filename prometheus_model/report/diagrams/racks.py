"""A domain's GPUs, and what each of them is for."""

import math

from ...charts.style import BLUE, GREEN, GREY, ORANGE
from ...data import figures
from ..canvas import Canvas

_TOP, _RACK_WIDTH, _ROW = 44, 78, 10


def _rack(canvas: Canvas, x: float, trays: int, tray_gpus: int, spares: int) -> float:
    """Draw a rack with its switches in the middle, and return the y of their centre."""
    switches, upper = int(figures.catalina_switch_trays.value), math.ceil(trays / 2)
    canvas.box(x, _TOP, _RACK_WIDTH, (trays + switches) * _ROW + 6, tint=0, colour=GREY)
    step = (_RACK_WIDTH - 6) / tray_gpus
    for gpu in range(trays * tray_gpus):
        tray, place = divmod(gpu, tray_gpus)
        y = _TOP + 4 + (tray + (switches if tray >= upper else 0)) * _ROW
        is_spare = gpu >= trays * tray_gpus - spares
        colour, tint = (ORANGE, 0.9) if is_spare else (BLUE, 0.3)
        canvas.box(x + 4 + place * step, y, step - 2, _ROW - 2, colour=colour, tint=tint)
    for switch in range(switches):
        canvas.box(x + 4, _TOP + 6 + (upper + switch) * _ROW, _RACK_WIDTH - 8, 4, colour=GREEN)
    return _TOP + 3 + (upper + switches / 2) * _ROW


def domains() -> Canvas:
    """Catalina's two racks beside Clemente's one, with the slice and the spares marked."""
    gpus, training = int(figures.domain_gpus.value), int(figures.slice_gpus.value)
    trays, spares = int(figures.catalina_compute_trays.value), gpus - training
    bottom = _TOP + (trays + figures.catalina_switch_trays.value) * _ROW + 6
    canvas = Canvas(bottom + 44)
    for name, left, centre in (("catalina", 14, 102), ("clemente", 238, 277)):
        racks = int(figures[f"{name}_racks"].value)
        canvas.text(centre, 10, name.title(), bold=True)
        canvas.text(centre, 28, f"{racks} × {gpus // racks} GPUs", small=True)
        for rack in range(racks):
            x = left + rack * (_RACK_WIDTH + 20)
            y = _rack(canvas, x, trays, gpus // racks // trays, spares if rack == racks - 1 else 0)
            if rack:
                for offset in (-_ROW, 0, _ROW):
                    canvas.line((x - 24, y + offset), (x + 4, y + offset), colour=GREEN, width=2)
    canvas.key(14, bottom + 16, f"The slice: {training} GPUs that train", BLUE, 0.3)
    canvas.key(238, bottom + 16, f"{spares} spare GPUs", ORANGE, 0.9)
    canvas.key(14, bottom + 34, "NVLink switch trays and cables", GREEN)
    return canvas
