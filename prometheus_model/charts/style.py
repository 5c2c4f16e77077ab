"""The book's one chart style: Okabe and Ito's colour-blind-safe palette, on any background."""

from typing import Any

WIDTH, HEIGHT = 680, 300
BLUE, ORANGE, GREEN, PINK, AMBER, SKY = PALETTE = [
    "#1f83c2",  # their blue, lightened to show on a dark page
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#d99400",
    "#56b4e9",
]
# Legible on white and on black. The book's style sheet swaps it for the theme's text colour.
INK = "#73777f"
GREY = "#8c8c8c"
VERDICT_COLOURS = {
    "reproduced": BLUE,
    "plausible": GREEN,
    "reinterpreted": AMBER,
    "discrepant": ORANGE,
    "unexplained": PINK,
    "given": GREY,
}

_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12}
CONFIG: dict[str, Any] = {
    "background": "transparent",
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "range": {"category": PALETTE},
    "axis": _TEXT
    | {"gridColor": "#888888", "gridOpacity": 0.2, "domainColor": INK, "tickColor": INK}
    | {"titleFontWeight": "normal", "labelLimit": 260},
    "axisX": {"labelSeparation": 6},
    "legend": _TEXT | {"orient": "top", "title": None, "labelLimit": 260, "symbolOpacity": 1},
    "title": {"color": INK, "anchor": "start", "fontSize": 14, "lineHeight": 19, "offset": 12},
    "mark": {"color": BLUE},
    "line": {"strokeWidth": 2.5},
    "point": {"filled": True, "size": 90, "opacity": 1},
    "rule": {"color": INK},
    "text": {"color": INK, "fontSize": 12},
}
