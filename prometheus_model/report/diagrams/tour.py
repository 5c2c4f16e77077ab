"""Prometheus at each of its scales, from one GPU to the site."""

from itertools import product
from math import ceil

from ...charts.style import AMBER, BLUE, GREEN, GREY, ORANGE, PINK
from ...core.text.printing import show
from ...data import figures
from ..canvas import Canvas
from ..prose import plain

# Each picture fills a cell of this size. Its one part in orange is the picture before it.
_WIDE, _HIGH = 76, 56


def _part(canvas: Canvas, x: float, y: float, width: float, height: float, first: bool) -> None:
    """Draw one of the parts of a scale. The first stands for the picture before."""
    canvas.box(x, y, width, height, colour=ORANGE if first else BLUE, tint=0.9 if first else 0.3)


def _gpu(canvas: Canvas, x: float, y: float) -> None:
    canvas.box(x + 8, y + 4, 60, 48, colour=GREY, tint=0)
    canvas.box(x + 25, y + 10, 26, 36, tint=0.3)
    for left, row in product((12, 55), range(4)):
        canvas.box(x + left, y + 10 + 9.5 * row, 9, 7.5, colour=AMBER, tint=0.6)


def _tray(canvas: Canvas, x: float, y: float) -> None:
    gpus = int(_tray_gpus())
    canvas.box(x, y + 6, _WIDE, 44, colour=GREY, tint=0)
    step, each = (_WIDE - 4) / gpus, int(figures.clemente_gpus_per_cpu.value)
    for gpu in range(gpus):
        _part(canvas, x + 4 + gpu * step, y + 11, step - 4, 16, gpu == 0)
        if gpu % each == 0:
            canvas.box(x + 9 + gpu * step, y + 33, each * step - 14, 12, colour=PINK, tint=0.4)


def _rack(canvas: Canvas, x: float, y: float) -> None:
    trays = int(figures.catalina_compute_trays.value)
    rows = trays + int(figures.catalina_switch_trays.value)
    canvas.box(x + 22, y - 2, 32, _HIGH + 4, colour=GREY, tint=0)
    for row in range(rows):
        is_switch = trays // 2 <= row < rows - trays // 2
        colour = ORANGE if row == 0 else GREEN if is_switch else BLUE
        height = y + 1.5 + row * (_HIGH - 1) / rows
        canvas.line((x + 25, height), (x + 51, height), colour=colour, width=1.3)


def _building(canvas: Canvas, x: float, y: float) -> None:
    racks, across = round(figures.building_gpus.value / figures.domain_gpus.value), 24
    rows = ceil(racks / across)
    canvas.box(x, y + 2, _WIDE, 52, colour=GREY, tint=0)
    for row in range(rows):
        height = y + 6 + (row + 0.5) * 44 / rows
        canvas.line((x + 4, height), (x + _WIDE - 4, height), colour=BLUE, width=2, dashed=True)
    canvas.dot(x + 5.5, y + 6 + 22 / rows, 2.6, ORANGE)


def _region(canvas: Canvas, x: float, y: float) -> None:
    blocks = int(figures.region_blocks.value)
    high = 48 / ceil(blocks / 2)
    canvas.box(x, y + 2, _WIDE, 52, colour=GREY, tint=0, dashed=True)
    for block in range(blocks):
        _part(canvas, x + 5 + block % 2 * 35, y + 6 + block // 2 * high, 31, high - 4, block == 0)


def _site(canvas: Canvas, x: float, y: float) -> None:
    regions = int(figures.region_count.value)
    high = _HIGH / ceil(regions / 2)
    hubs = (x + 30, y + _HIGH / 2), (x + 46, y + _HIGH / 2)
    canvas.line(*hubs, colour=GREEN, width=2)
    for region in range(regions):
        side, top = region % 2, y + region // 2 * high
        canvas.line((x + 16 + 44 * side, top + high / 2), hubs[side], colour=GREEN)
        _part(canvas, x + 60 * side, top + 1.5, 16, high - 3, region == 0)
    for hub in hubs:
        canvas.dot(*hub, 3.5, GREEN)


def _tray_gpus() -> float:
    return figures.domain_gpus.value / figures.catalina_compute_trays.value


def _captions() -> dict[str, str]:
    """Two lines about each scale, from the smallest."""
    domain, building = figures.domain_gpus.value, figures.building_gpus.value
    cpus = _tray_gpus() / figures.clemente_gpus_per_cpu.value
    blocks = plain(figures.region_blocks)
    return {
        "GPU": "A processor between stacks of memory\n"
        f"{plain(figures.clemente_hbm_per_gpu)}, {plain(figures.gb300_power)}",
        "Tray": f"{show(_tray_gpus())} GPUs, {show(cpus)} CPUs and their network cards\n"
        "The part that is swapped in a repair",
        "Rack": f"{show(domain)} GPUs, {figures.clemente_power.printed.text}\n"
        "Joined by NVLink, over copper",
        "Building": f"Up to {show(building)} GPUs in {show(building / domain)} racks\n"
        "Joined by an Ethernet fabric",
        "Region": f"{blocks} blocks, {figures.region_gpus.printed.text} GPUs\n"
        f"{figures.region_hub_distance.printed.text.capitalize()} from its hub",
        "Site": f"{plain(figures.region_count)} regions, joined through hubs\n"
        f"Links of {plain(figures.bag_min_distance)} to {figures.bag_max_distance.printed.text}",
    }


def zoom() -> Canvas:
    """Each scale under the one before, with what it holds and what joins its parts."""
    pictures, step = (_gpu, _tray, _rack, _building, _region, _site), _HIGH + 18
    canvas = Canvas(step * len(pictures) - 10)
    for row, (name, about) in enumerate(_captions().items()):
        y = 4 + row * step
        pictures[row](canvas, 8, y)
        canvas.text(100, y + 11, name, "start", bold=True)
        canvas.text(100, y + 36, about, "start")
        if row:
            canvas.line((46, y - 15), (46, y - 5), arrow=True)
    return canvas


def strip() -> Canvas:
    """Four of the scales side by side, each with its count of GPUs."""
    canvas = Canvas(112)
    for x, draw, name, count in (
        (-4, _gpu, "GPU", ""),
        (70, _rack, "Rack", f"{plain(figures.domain_gpus)} GPUs"),
        (158, _building, "Building", f"up to {plain(figures.building_gpus)}"),
        (262, _site, "Site", f"{plain(figures.scale_target_gpus)}\nplanned"),
    ):
        draw(canvas, x, 4)
        canvas.text(x + _WIDE / 2, 73, name, bold=True)
        canvas.text(x + _WIDE / 2, 88 + 6.5 * count.count("\n"), count, small=True)
    for x in (78, 141, 248):
        canvas.line((x - 7, 32), (x + 7, 32), arrow=True)
    return canvas
