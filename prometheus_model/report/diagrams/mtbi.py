"""How rare faults of single GPUs add up to frequent interruptions of a job."""

from ...charts.style import BLUE, GREY, ORANGE
from ..canvas import Canvas

_LEFT, _RIGHT, _ROW, _RECOVERY = 56, 332, 18, 9
# For each GPU, when it fails, as a share of the time drawn.
_FAULTS = [[0.36], [0.08, 0.88], [], [0.62], [0.17], [0.7]]


def _x(time: float) -> float:
    return _LEFT + time * (_RIGHT - _LEFT)


def timelines() -> Canvas:
    """A timeline for each of a few GPUs, above that of the job which they share."""
    job = 26 + _ROW * len(_FAULTS)
    canvas = Canvas(job + 82)
    canvas.text(_LEFT - 8, job + 10, "The job", "end", bold=True)
    for row, faults in enumerate(_FAULTS):
        y = 12 + _ROW * row
        canvas.text(_LEFT - 8, y, f"GPU {row + 1}", "end", small=True)
        canvas.line((_LEFT, y), (_RIGHT, y), colour=GREY)
        for time in faults:
            canvas.line((_x(time), y), (_x(time), job), colour=ORANGE, dashed=True)
            canvas.dot(_x(time), y, 4, ORANGE)
    stops = sorted(_x(time) for faults in _FAULTS for time in faults)
    starts = [_LEFT, *(stop + _RECOVERY for stop in stops)]
    for start, stop in zip(starts, [*stops, _RIGHT], strict=True):
        canvas.box(start, job, stop - start, 20, tint=0.3)
    for stop in stops:
        canvas.box(stop, job, _RECOVERY, 20, colour=ORANGE, tint=0.9)
    first, second = stops[2:4]
    canvas.line((first, job + 30), (second, job + 30), arrow=True)
    canvas.line((second, job + 30), (first, job + 30), arrow=True)
    canvas.text((first + second) / 2, job + 44, "One gap, on the wall clock", small=True)
    canvas.key(_LEFT, job + 70, "Training", BLUE, 0.3)
    canvas.key(_LEFT + 80, job + 70, "A fault, and the time that it costs", ORANGE, 0.9)
    return canvas
