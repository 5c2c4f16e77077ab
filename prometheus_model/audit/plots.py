"""An audit for people to read: its chart, and a report in one HTML file."""

from collections.abc import Collection, Iterable, Iterator
from html import escape

import altair as alt
import numpy as np
import pandas as pd

from ..charts.numbers import vega_text
from ..charts.page import page, picture
from ..charts.style import INK, VERDICT_COLOURS, WIDTH
from ..core.text.markup import html_table, row
from ..core.text.printing import attach
from ..data.citing import sources
from .checks import Check
from .display import citation, ledger_table, summary_table
from .summary import mismatches_first

CAPTION = (
    "Each tested figure, computed as worded, against its published value. The grey bar is what "
    "the published words allow, and the thin line spans what the inputs allow. A hollow mark is a "
    "weak check. The scale is stretched near zero and cut off at 100%."
)
_MOST_DRAWN = 100
_LABELS = ("id", "verdict", "weak", "published", "computed")
_TOOLTIP = {"id": "Row", "published": "Published", "text": "Computed", "verdict": "Verdict"}
_MEANINGS = {
    "reproduced": "It follows from the other figures, within their printed precision.",
    "plausible": "It holds on assumed values, or with an open-ended input moved up to twofold.",
    "reinterpreted": "It fails as worded, and holds under another reading.",
    "discrepant": "It fails under every reading tried.",
    "given": "No formula tests it.",
    "weak": "It holds, but half or twice the figure would too.",
    "support": "The share of the assumed ranges over which it holds.",
}
_STYLE = """
.pm-scroll { overflow-x: auto; }
.pm-table :is(th, td) { overflow-wrap: break-word; }
.pm-ledger td { border: none; }
.pm-ledger tbody { border-bottom: 1px solid #ddd; }
.pm-ledger tr:first-child td:first-child { width: 32%; font-weight: 600; overflow-wrap: anywhere; }
.pm-ledger td[colspan] { overflow-wrap: anywhere; }
.pm-ledger code { display: inline; }
.pm-verdict { padding: 0 .3rem; border-left: 4px solid; }
figure { margin: 1rem 0; }
small { color: #555; }
@media (max-width: 540px) { .pm-table { font-size: .75em; } th, td { padding-inline: .2rem; } }
""" + "".join(f".pm-{name} {{ border-color: {c}; }}\n" for name, c in VERDICT_COLOURS.items())


def _differences(checks: Iterable[Check]) -> Iterator[dict[str, object]]:
    """Each tested figure's intervals and value, in percent above its published value."""
    for check in mismatches_first(checks):
        printed, worded = check.figure.printed, check.as_worded
        if not worded or worded.problem or not printed.face:
            continue
        values = np.array([*printed.interval, *worded.attainable.interval, worded.value])
        percents = np.clip(100 * (values - printed.face) / abs(printed.face), -100, 100).round(4)
        fields = check.to_dict()
        labels = {name: fields[name] for name in _LABELS} | {"unit": attach("", printed.unit.text)}
        yield dict(zip(("low", "high", "from", "to", "difference"), percents, strict=True)) | labels


def plot_checks(checks: Iterable[Check]) -> alt.LayerChart:
    """How near the first hundred tested figures come to their published values."""
    rows = pd.DataFrame(list(_differences(checks))[:_MOST_DRAWN])
    kinds = [verdict for verdict in VERDICT_COLOURS if verdict in set(rows["verdict"])]
    colours = alt.Scale(domain=kinds, range=[VERDICT_COLOURS[kind] for kind in kinds])
    base = alt.Chart(rows).encode(alt.Y("id:N", title=None, sort=None).axis(grid=True))
    marks = base.mark_point(size=70, strokeWidth=2).encode(
        alt.X("difference:Q", title=["Computed less", "published (%)"])
        .scale(type="symlog", constant=3, domain=[-100, 100])
        .axis(values=[-50, -10, 0, 10, 50], orient="top", labelSeparation=0),
        alt.Color("verdict:N", scale=colours),
        alt.Stroke("verdict:N", scale=colours),
        alt.Shape("verdict:N").scale(domain=kinds),
        fillOpacity=alt.condition("datum.weak", alt.value(0), alt.value(1)),
        tooltip=[alt.Tooltip(f"{field}:N", title=title) for field, title in _TOOLTIP.items()],
    )
    marks = marks.transform_calculate(text=f"{vega_text('datum.computed', digits=4)} + datum.unit")
    allowed = base.mark_bar(color=INK, opacity=0.25, size=12).encode(x="low:Q", x2="high:Q")
    reached = base.mark_rule(size=1.5).encode(x="from:Q", x2="to:Q")
    chart: alt.LayerChart = allowed + reached + marks
    return chart.properties(height=18 * len(rows))


def _sources(checks: Collection[Check]) -> str:
    """Each source, with the figures that come from it."""
    inputs = (f for check in checks for tried in check.attempts for f in tried.formula.inputs)
    cited: dict[str, list[str]] = {}
    for figure in dict.fromkeys([*(check.figure for check in checks), *inputs]):
        name = citation(figure) or ("Assumed" if figure.kind == "assumed" else "None stated")
        if figure.source in sources():
            name += f", {escape(sources()[figure.source]['title'])}"
        cited.setdefault(name, []).append(escape(figure.id))
    rows = (row([name, ", ".join(ids)]) for name, ids in cited.items())
    return html_table(["Source", "Figures"], rows)


def audit_report(checks: Collection[Check], title: str) -> str:
    """One HTML page with the verdicts, their working, the sources and a chart."""
    parts = [summary_table(checks)]
    if drawn := len(list(_differences(checks))):
        cut = f" Only the first {_MOST_DRAWN} are drawn." if drawn > _MOST_DRAWN else ""
        parts.append(picture(plot_checks(checks).properties(width=WIDTH - 220), CAPTION + cut))
    parts.append("<h2>Verdicts</h2><p>Open the last line of a row to see its working.</p>")
    parts.append(ledger_table(mismatches_first(checks)))
    parts += ["<h2>Sources</h2>", _sources(checks)]
    parts += ["<h2>Terms</h2>", html_table(["Term", "Meaning"], map(row, _MEANINGS.items()))]
    return page(title, "\n".join(parts), _STYLE)
