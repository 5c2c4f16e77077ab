"""BAG's hubs, with the regions that they join and the distances between them."""

import math

from ...charts.style import BLUE, GREEN, GREY, ORANGE
from ...core.figure import Figure
from ...core.text.printing import show
from ...data import figures
from ...models import laws
from ..canvas import WIDTH, Canvas

_HUB_X, _HUB_WIDTH, _HUB_HEIGHT, _REGION_HEIGHT = WIDTH / 2, 96, 28, 48


def _span(distance: Figure) -> str:
    """A link's length over its round-trip time."""
    index = figures.fibre_group_index.value
    delay = laws.round_trip_time(distance=distance.value, group_index=index)
    return f"{distance.printed.text}\n{show(delay, 'µs', 2)}"


def _regions(canvas: Canvas, count: int, top: float, edge: float, hub_edge: float) -> None:
    """A row of regions, each joined from the height `edge` to a hub at `hub_edge`."""
    blocks = int(figures.region_blocks.value)
    for region in range(count):
        width = WIDTH / count - 8
        left = region * WIDTH / count + 4
        centre = left + width / 2
        at_hub = _HUB_X + (centre - _HUB_X) * _HUB_WIDTH / WIDTH
        canvas.line((centre, edge), (at_hub, hub_edge), colour=GREEN, width=1.5)
        canvas.box(left, top, width, _REGION_HEIGHT, colour=GREY, tint=0)
        canvas.text(centre, top + 12, "Region", small=True)
        step = (width - 6) / blocks
        for block in range(blocks):
            canvas.box(left + 3 + (block + 0.1) * step, top + 24, 0.8 * step, 18, tint=0.3)


def hubs() -> Canvas:
    """Two hubs with half of the regions each, and the longest link leaving one of them."""
    canvas, regions = Canvas(392), int(figures.region_count.value)
    upper, lower, bottom = 106, 202, 288
    _regions(canvas, math.ceil(regions / 2), 2, 2 + _REGION_HEIGHT, upper)
    _regions(canvas, regions // 2, bottom, bottom, lower + _HUB_HEIGHT)
    for y in (upper, lower):
        canvas.box(_HUB_X - _HUB_WIDTH / 2, y, _HUB_WIDTH, _HUB_HEIGHT, "Hub", GREEN)
    canvas.line((_HUB_X, upper + _HUB_HEIGHT), (_HUB_X, lower), colour=GREEN, width=4)
    canvas.text(_HUB_X - 10, 168, _span(figures.hub_distance), "end")
    for y in (upper - 14, lower + _HUB_HEIGHT + 14):
        canvas.text(4, y, _span(figures.region_hub_distance), "start")
    middle = upper + _HUB_HEIGHT / 2
    far = (_HUB_X + _HUB_WIDTH / 2, middle), (WIDTH - 4, middle)
    canvas.line(*far, colour=ORANGE, width=2, dashed=True, arrow=True)
    canvas.text(WIDTH - 4, middle + 30, f"Longest link:\n{_span(figures.bag_max_distance)}", "end")
    canvas.key(4, 360, f"A block of {figures.block_gpus.printed.text} GPUs", BLUE, 0.3)
    canvas.text(4, 379, "Under each length is the round-trip time of light.", "start", small=True)
    return canvas
