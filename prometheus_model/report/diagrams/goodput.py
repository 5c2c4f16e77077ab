"""What one fault costs a job under each way of recovering."""

from ...charts.style import AMBER, BLUE, GREEN, GREY, ORANGE, PINK
from ...data.recovery import recovery_settings
from ..canvas import Canvas

_LEFT, _RIGHT, _FAULT = 8.0, 332.0, 140.0
_REPLICAS, _ROW, _PANEL = 3, 13, 104
_PAINT = {
    "Training": (BLUE, 0.3),
    "Saving": (GREEN, 0.9),
    "Work undone": (AMBER, 0.35),
    "Restarting": (ORANGE, 0.7),
    "Stalled": (PINK, 0.7),
    "Replica out": (GREY, 0.1),
}

Phases = list[tuple[str, float]]  # each with the x at which it ends


def _panel(canvas: Canvas, place: int, title: str, sound: Phases, faulty: Phases) -> float:
    """Draw a row for each replica, with the fault in the last, and return the y below them."""
    top = place * _PANEL + 36
    canvas.text(_LEFT, top - 26, title, "start", bold=True)
    for row, phases in enumerate([sound] * (_REPLICAS - 1) + [faulty]):
        start = _LEFT
        for name, end in phases:
            colour, tint = _PAINT[name]
            canvas.box(start, top + row * _ROW, end - start, _ROW - 3, colour=colour, tint=tint)
            start = end
    bottom = top + _REPLICAS * _ROW
    canvas.text(_FAULT, top - 10, "fault", small=True)
    canvas.line((_FAULT, top - 4), (_FAULT, bottom), width=1.5)
    canvas.dot(_FAULT, bottom - 8, 4, ORANGE)
    return bottom


def _span(canvas: Canvas, y: float, start: float, end: float, label: str) -> None:
    canvas.line((start + 1, y), (start + 1, y + 4), (end - 1, y + 4), (end - 1, y))
    canvas.text((start + end) / 2, y + 13, label, small=True)


def timelines() -> Canvas:
    """Three replicas through one fault. The times after the fault are to one scale."""
    times = recovery_settings()
    restart, stall, rejoin = (times[f"{name}_time"] for name in ("restart", "stall", "rejoin"))
    scale = 150 / max(restart, stall + rejoin)
    restarted, resumed = _FAULT + scale * restart, _FAULT + scale * stall
    rejoined = resumed + scale * rejoin
    foot = 3 * _PANEL + 6
    canvas = Canvas(foot + 52)

    back = [("Work undone", _FAULT), ("Restarting", restarted), ("Training", _RIGHT)]
    blocking = [("Training", 24.0), ("Saving", 48.0), *back]
    y = _panel(canvas, 0, "Rollback, with blocking saves", blocking, blocking)
    _span(canvas, y, 24, 48, "save, C")
    _span(canvas, y, _FAULT, restarted, "restart, R")

    saves: Phases = []
    for start in (24, 62, 100):
        saves += [("Training", start), ("Saving", start + 3)]
    y = _panel(canvas, 1, "Rollback, with asynchronous saves", saves + back, saves + back)
    _span(canvas, y, 103, 124, "in flight, L")
    _span(canvas, y, _FAULT, restarted, "restart, R")

    stalled = [*saves, ("Training", _FAULT), ("Stalled", resumed)]
    sound, out = [("Training", _RIGHT)], [("Replica out", rejoined), ("Training", _RIGHT)]
    y = _panel(canvas, 2, "Dropping a replica", stalled + sound, stalled + out)
    _span(canvas, y, _FAULT, resumed, "stall")
    _span(canvas, y, resumed, rejoined, "rejoin")

    canvas.text(_LEFT, foot, "time", "start", small=True)
    canvas.line((_LEFT + 28, foot), (_RIGHT, foot), arrow=True)
    for place, (name, (colour, tint)) in enumerate(_PAINT.items()):
        row, column = divmod(place, 3)
        canvas.key(_LEFT + 112 * column, foot + 22 + 18 * row, name, colour, tint)
    return canvas
