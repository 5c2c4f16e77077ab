"""A small drawing surface that gives every diagram one style."""

import math
from collections.abc import Sequence
from html import escape
from typing import Literal

from ..charts.style import BLUE, INK

# As wide as a phone, so that text drawn here is never scaled below its size.
WIDTH = 340
_LINE_HEIGHT = 1.25

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


def _written(value: object) -> str:
    """An attribute's value as SVG text, with a float rounded to one decimal place."""
    return f"{round(value, 1) + 0:g}" if isinstance(value, float) else escape(str(value))


def _path(points: Sequence[Point]) -> str:
    return " ".join(f"{_written(float(x))},{_written(float(y))}" for x, y in points)


class Canvas:
    """An SVG drawing, `WIDTH` wide, with y running down. Later shapes cover earlier ones."""

    def __init__(self, height: float) -> None:
        self.height = height
        self._elements: list[str] = []

    def _add(self, tag: str, content: str = "", **attributes: object) -> None:
        """Append an element. An `_` in an attribute's name becomes `-`, and None omits it."""
        given = ((name.replace("_", "-"), x) for name, x in attributes.items() if x is not None)
        listed = " ".join(f'{name}="{_written(value)}"' for name, value in given)
        self._elements.append(f"<{tag} {listed}>{content}</{tag}>")

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        label: str = "",
        colour: str = BLUE,
        *,
        tint: float = 0.18,
        dashed: bool = False,
        small: bool = False,
    ) -> None:
        """A rectangle from its top left corner. A `tint` of 0 leaves it empty and 1 fills it."""
        shape = {"x": x, "y": y, "width": width, "height": height}
        corner = min(3.0, width / 5, height / 5)
        paint = {"fill": colour, "fill_opacity": f"{tint:g}", "stroke": colour}
        dashes = "3 2" if dashed else None
        self._add("rect", "", **shape, rx=corner, **paint, stroke_dasharray=dashes)
        if label:
            self.text(x + width / 2, y + height / 2, label, small=small)

    def dot(self, x: float, y: float, radius: float = 3, colour: str = BLUE) -> None:
        """A filled circle."""
        self._add("circle", cx=x, cy=y, r=radius, fill=colour)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: Anchor = "middle",
        *,
        bold: bool = False,
        small: bool = False,
    ) -> None:
        """Lines of text, centred on `y`. A character is about 6 wide, or 5.3 if `small`."""
        size, lines = 10.5 if small else 12.0, text.split("\n")
        for number, line in enumerate(lines):
            baseline = y + size * (0.35 + _LINE_HEIGHT * (number - (len(lines) - 1) / 2))
            font = {"font_size": size, "font_weight": "bold" if bold else None}
            self._add("text", escape(line), x=x, y=baseline, text_anchor=anchor, fill=INK, **font)

    def line(
        self,
        *points: Point,
        colour: str = INK,
        width: float = 1,
        dashed: bool = False,
        arrow: bool = False,
    ) -> None:
        """A line through some points. An `arrow` points at the last."""
        dashes = "3 2" if dashed else None
        stroke = {"stroke": colour, "stroke_width": width, "stroke_dasharray": dashes}
        self._add("polyline", "", points=_path(points), fill="none", **stroke)
        if arrow:
            (from_x, from_y), (x, y) = points[-2:]
            angle, size = math.atan2(y - from_y, x - from_x), 5 + width
            barbs = [
                (x - size * math.cos(angle + turn), y - size * math.sin(angle + turn))
                for turn in (-0.45, 0.45)
            ]
            self._add("polygon", points=_path([(x, y), *barbs]), fill=colour, stroke=colour)

    def key(self, x: float, y: float, label: str, colour: str, tint: float = 0.18) -> None:
        """One entry of a legend: a swatch at `x`, and its label."""
        self.box(x, y - 5, 10, 10, colour=colour, tint=tint)
        self.text(x + 15, y, label, "start", small=True)

    def svg(self, description: str) -> str:
        """The drawing as SVG, with an element on each line."""
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="pm-diagram" role="img" '
            f'aria-label="{escape(description)}" viewBox="0 0 {WIDTH} {self.height:g}" '
            f'width="{1.4 * WIDTH:g}" font-family="Helvetica, Arial, sans-serif" '
            # Jupyter shows it as an image, which cannot follow a dark theme. The site clears this.
            'style="background: white">'
        )
        return "\n".join([opening, *self._elements, "</svg>"])
