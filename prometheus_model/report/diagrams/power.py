"""The way from the substation to a GPU, and the stores along it."""

from ...charts.style import GREEN, GREY, ORANGE
from ...core.text.printing import show
from ...data import figures
from ..canvas import Canvas

_LEFT, _WIDE, _HIGH = 8, 140, 38
_STORE_LEFT, _STORE_WIDE, _STORE_HIGH = 172, 160, 50


def chain() -> Canvas:
    """The power chain, with the time for which each store lasts and whose figure that is."""
    canvas = Canvas(486)
    links = {
        22: ("Grid or on-site plant", "high voltage, AC"),
        84: ("Substation", "down to medium voltage"),
        146: ("Transformers", "down to low voltage"),
        208: ("Switchboards, panels", "a breaker on each branch"),
        284: ("Power shelves", f"AC to DC, {figures.power_shelf_power.printed.text} each"),
        369: ("Busbar", f"{figures.busbar_volts.printed.text} V DC"),
        454: ("Trays", "down to the chips' voltage"),
    }
    canvas.box(1, 242, 338, 242, colour=GREY, tint=0, dashed=True)
    canvas.text(332, 472, "Inside the rack", "end", small=True)
    middle, above = _LEFT + _WIDE / 2, None
    for y, (name, task) in links.items():
        canvas.box(_LEFT, y - _HIGH / 2, _WIDE, _HIGH)
        canvas.text(middle, y - 7, name, bold=True)
        canvas.text(middle, y + 8, task, small=True)
        if above is not None:
            canvas.line((middle, above + _HIGH / 2), (middle, y - _HIGH / 2 - 1), arrow=True)
        above = y

    in_shelf = show(figures.gb300_stored_energy.value / figures.gb300_power.value, "ms", 2)
    stores = (
        (84, 84, "Site batteries (BESS)", figures.site_battery_time.printed.text, "our assumption"),
        (284, 284, "Shelf capacitors", in_shelf, "from NVIDIA, for GB300"),
        (341, 362, "Rack batteries (BBU)", figures.battery_shelf_time.printed.text, "Open Rack V3"),
        (398, 376, "Capacitor trays", figures.capacitor_shelf_time.printed.text, "a Delta product"),
    )
    centre, edge = _STORE_LEFT + _STORE_WIDE / 2, _LEFT + _WIDE
    bend = (edge + _STORE_LEFT) / 2
    for y, joins, name, lasts, whose in stores:
        colour = GREEN if name == "Shelf capacitors" else ORANGE
        canvas.box(_STORE_LEFT, y - _STORE_HIGH / 2, _STORE_WIDE, _STORE_HIGH, colour=colour)
        canvas.text(centre, y - 14, name, bold=True)
        canvas.text(centre, y + 1, f"empty in {lasts}")
        canvas.text(centre, y + 15, f"({whose})", small=True)
        wire = (edge, joins), (bend, joins), (bend, y), (_STORE_LEFT, y)
        canvas.line(*wire, colour=colour, width=2)
    canvas.key(_STORE_LEFT, 14, "A store that Meta names", ORANGE)
    canvas.key(_STORE_LEFT, 31, "One that NVIDIA describes", GREEN)
    return canvas
