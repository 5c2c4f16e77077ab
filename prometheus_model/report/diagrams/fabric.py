"""A Clos fabric, and the loads on the uplinks of one of its leaves."""

import itertools
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ...charts.style import BLUE, GREEN, GREY, ORANGE
from ...core.text.printing import show
from ...data import figures
from ..canvas import WIDTH, Canvas, Point

_LEFT, _HALF = 72, 2  # where the drawing starts, and half the ports of a switch that it draws
_RADIX = 2 * _HALF
_ROWS = {"Spine": 42, "Middle": 118, "Leaf": 176, "GPUs": 222}
_COUNTS = {"Spine": _HALF**2, "Middle": _RADIX * _HALF, "Leaf": _RADIX * _HALF}
_COUNTS["GPUs"] = _COUNTS["Leaf"] * _HALF

_Node = tuple[str, int]


def _place(node: _Node) -> Point:
    row, number = node
    return _LEFT + (number + 0.5) * (WIDTH - 2 - _LEFT) / _COUNTS[row], _ROWS[row]


def _links() -> list[tuple[_Node, _Node]]:
    """Every link of the small Clos, lower end first."""
    links = [(("GPUs", gpu), ("Leaf", gpu // _HALF)) for gpu in range(_COUNTS["GPUs"])]
    for pod, switch, port in itertools.product(range(_RADIX), range(_HALF), range(_HALF)):
        links.append((("Leaf", pod * _HALF + switch), ("Middle", pod * _HALF + port)))
        links.append((("Middle", pod * _HALF + switch), ("Spine", switch * _HALF + port)))
    return links


def clos() -> Canvas:
    """Three tiers of small switches, labelled with the counts that a building would need."""
    canvas, links = Canvas(292), _links()
    gpus, radix = figures.building_gpus.value, figures.nsf_switch_ports.value
    real = {"Spine": gpus / radix, "Middle": 2 * gpus / radix, "Leaf": 2 * gpus / radix}
    canvas.text(0, 8, "In a building", "start", small=True)
    for row, count in (real | {"GPUs": gpus}).items():
        canvas.text(0, _ROWS[row] - 7, row, "start", bold=True)
        canvas.text(0, _ROWS[row] + 8, show(np.ceil(count)), "start", small=True)
    pod_width = (WIDTH - 2 - _LEFT) / _RADIX
    for pod in range(_RADIX):
        x = _LEFT + pod * pod_width
        canvas.box(x + 1, 102, pod_width - 2, 150, colour=GREY, tint=0, dashed=True)
        canvas.text(x + pod_width / 2, 241, "Pod", small=True)
    ends = {("GPUs", 0), ("GPUs", _COUNTS["GPUs"] - 1)}
    reached = set(ends)
    for _ in range(len(_ROWS) - 1):
        reached |= {upper for lower, upper in links if lower in reached}
    for lower, upper in sorted(links, key=lambda link: link[0] in reached):
        (x, y), (to_x, to_y) = _place(lower), _place(upper)
        colour, width = (ORANGE, 1.8) if lower in reached else (GREY, 0.6)
        canvas.line((x, y - 7), (to_x, to_y + 7), colour=colour, width=width)
    for row, count in _COUNTS.items():
        for number in range(count):
            x, y = _place((row, number))
            if row == "GPUs":
                colour, tint = (ORANGE, 0.9) if (row, number) in ends else (BLUE, 0.3)
                canvas.box(x - 5, y - 7, 10, 12, colour=colour, tint=tint)
            else:
                canvas.box(x - 12, y - 7, 24, 14, colour=GREEN, tint=0.3)
    canvas.key(_LEFT, 274, "Switch", GREEN, 0.3)
    canvas.key(_LEFT + 70, 274, f"The {_HALF**2} paths between two GPUs", ORANGE, 0.9)
    return canvas


def uplink_loads(cases: Mapping[str, ArrayLike]) -> Canvas:
    """For each way of routing, a bar for each uplink's load as a multiple of its capacity."""
    unit, title, right = 24, 34, WIDTH - 52
    loads = {name: np.asarray(case, dtype=float) for name, case in cases.items()}
    canvas, base = Canvas(sum(title + unit * bars.max() for bars in loads.values()) + 30), 0.0
    for name, bars in loads.items():
        busiest, step = bars.max(), right / len(bars)
        canvas.text(0, base + 20, name, "start", bold=True)
        canvas.text(WIDTH, base + 20, f"Busiest: {show(busiest, '%')}", "end", small=True)
        base += title + unit * busiest
        for place, load in enumerate(bars):
            if load:
                x, height = 1 + step * place, unit * load
                colour = ORANGE if load > 1 else BLUE
                canvas.box(x, base - height, 0.75 * step, height, colour=colour, tint=0.5)
        canvas.line((0, base), (right, base), colour=GREY)
        canvas.line((0, base - unit), (right, base - unit), dashed=True)
        if busiest > 1:
            canvas.text(WIDTH, base - unit, "Capacity", "end", small=True)
    canvas.key(1, base + 20, "Uplink that keeps up", BLUE, 0.5)
    canvas.key(140, base + 20, "Overloaded uplink", ORANGE, 0.5)
    return canvas
