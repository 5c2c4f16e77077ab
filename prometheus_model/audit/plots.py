"""An audit for people to read: its charts, and a report in one HTML file."""

import textwrap
from collections.abc import Collection, Iterable, Iterator
from html import escape

import altair as alt
import numpy as np
import pandas as pd

from ..charts.numbers import number_axis
from ..charts.page import page, picture
from ..charts.style import BLUE, GREEN, INK, VERDICT_COLOURS, WIDTH
from ..core.figure import Figure
from ..core.text.markup import html_table, row
from ..data.citing import sources
from . import overview
from .checks import Check
from .display import citation, ledger_table, paragraph, summary_html
from .readings import is_estimate, span_of
from .summary import groups_of, mismatches_first
from .together import Group
from .wording import limit_text, limited, name_of, ruled_out

_NEARNESS = (
    "Each tested figure, computed as worded, against its published value. The grey bar is what "
    "the published words allow, and the thin line spans what the inputs allow. A hollow mark is a "
    "weak check. The scale is stretched near zero and cut off at 100%."
)
_TOGETHER = "Where each figure can hold by itself (blue), and where they can at once (green)."
_LETTERS = 46  # in a line of a label, so that it fits a phone
_MOST_BARS, _MOST_CHARTS = 12, 10
_MOST_DRAWN = 100
_MEANINGS = {
    "reproduced": "It follows from the other figures, within their printed precision.",
    "plausible": "It holds on assumed values, or with an open-ended input moved up to twofold.",
    "reinterpreted": "It fails as worded, and holds under another reading.",
    "discrepant": "It contradicts other figures or a specification, under every reading tried.",
    "unexplained": "A model or an outside estimate does not reach it, and may be at fault.",
    "derived": "Nothing was published, and a formula gives the value.",
    "given": "No formula tests it.",
    "weak": "It holds, but half or twice the figure would too.",
    "support": "The share of the assumed ranges over which it holds.",
}
_STYLE = """
.pm-scroll { overflow-x: auto; }
.pm-table :is(th, td) { overflow-wrap: break-word; }
.pm-ledger td { border: none; }
.pm-ledger tbody { border-bottom: 1px solid #ddd; }
.pm-ledger tr:first-child td:first-child { width: 55%; font-weight: 600; overflow-wrap: anywhere; }
.pm-ledger td[colspan] { overflow-wrap: anywhere; }
.pm-ledger code { display: inline; }
.pm-verdict { padding: 0 .3rem; border-left: 4px solid var(--pm-colour, #888); }
.pm-link { margin-left: .3rem; font-weight: normal; }
tbody:target { background: #f2f2f2; }
figure { margin: 1rem 0; }
small { color: #555; }
@media (max-width: 540px) { .pm-table { font-size: .75em; } th, td { padding-inline: .2rem; } }
"""


def _differences(checks: Iterable[Check]) -> Iterator[dict[str, object]]:
    """Each tested figure's intervals and value, in percent above its published value."""
    for check in mismatches_first(checks):
        printed, worded = check.figure.printed, check.as_worded
        if not worded or not check.test or worded.problem or not printed.face:
            continue
        values = np.array([*printed.interval, *worded.attainable.interval, worded.value])
        percents = np.clip(100 * (values - printed.face) / abs(printed.face), -100, 100).round(4)
        name = f"{textwrap.shorten(name_of(check.figure), 45, placeholder='…')} ({printed.text})"
        labels = {"name": name, "verdict": check.verdict, "weak": check.weak}
        yield dict(zip(("low", "high", "from", "to", "difference"), percents, strict=True)) | labels


def _plot_nearness(checks: Iterable[Check]) -> alt.LayerChart:
    """How near the first hundred tested figures come to their published values."""
    rows = pd.DataFrame(list(_differences(checks))[:_MOST_DRAWN])
    kinds = [verdict for verdict in VERDICT_COLOURS if verdict in set(rows["verdict"])]
    colours = alt.Scale(domain=kinds, range=[VERDICT_COLOURS[kind] for kind in kinds])
    base = alt.Chart(rows).encode(
        alt.Y("name:N", title=None, sort=None).axis(grid=True, labelLimit=380)
    )
    marks = base.mark_point(size=70, strokeWidth=2).encode(
        alt.X("difference:Q", title=["Computed less", "published (%)"])
        .scale(type="symlog", constant=3, domain=[-100, 100])
        .axis(values=[-50, -10, 0, 10, 50], orient="top", labelSeparation=0),
        alt.Color("verdict:N", scale=colours),
        alt.Stroke("verdict:N", scale=colours),
        alt.Shape("verdict:N").scale(domain=kinds),
        fillOpacity=alt.condition("datum.weak", alt.value(0), alt.value(1)),
    )
    allowed = base.mark_bar(color=INK, opacity=0.25, size=12).encode(x="low:Q", x2="high:Q")
    reached = base.mark_rule(size=1.5).encode(x="from:Q", x2="to:Q")
    chart: alt.LayerChart = allowed + reached + marks
    return chart.properties(height=18 * len(rows))


def telling_unknown(group: Group) -> Figure | None:
    """The unknown of which a group, or the figures that conflict in it, rule out most."""
    cases = [group.implied([id]) for id in group.conflict] or [group.implied()]
    return next((unknown for case in cases for unknown in limited(group.unknowns, case)), None)


def _bars(group: Group, unknown: Figure) -> Iterator[dict[str, object]]:
    """Where on an unknown each figure that limits it can hold, and then where the rest can."""
    cases = [
        (f"{name_of(figure)}, “{figure.printed.text}”", BLUE, group.implied([id]))
        for id, figure in group.figures.items()
        if id in group.conflict or group._depends(id, unknown.id)
    ]
    cases.sort(key=lambda case: np.ptp(case[2].get(unknown.id, (0, 0))))
    del cases[_MOST_BARS:]
    for id, implied in group._cases.items():
        name = f"All but “{group.figures[id].printed.text}”" if id else "All at once"
        cases.append((name, GREEN, implied))
    for place, (name, colour, implied) in enumerate(cases):
        if limit := implied.get(unknown.id):
            extent = limit_text(unknown, limit) if ruled_out(unknown, limit) else "any value"
            ends = unknown.printed.unit.from_base(np.array(limit))
            label = textwrap.wrap(f"{name}: {extent.replace(' ', chr(160))}", _LETTERS, max_lines=3)
            fields = place, "\n".join(label), len(label), colour, *ends
            yield dict(
                zip(("place", "label", "lines", "colour", "low", "high"), fields, strict=True)
            )


def plot_together(group: Group, unknown: Figure) -> alt.LayerChart:
    """Bars along an unknown: where each of a group's figures can hold, and where all can."""
    bars, unit = pd.DataFrame(_bars(group, unknown)), unknown.printed.unit
    bars["y"] = (15 * bars["lines"] + 26).cumsum() - 14  # in pixels, under the bar's label
    ends = unit.from_base(np.array(span_of(unknown))).tolist()
    title = textwrap.wrap(name_of(unknown) + (f" ({unit.text})" if unit.text else ""), _LETTERS)
    x = alt.X("low:Q", title=title, axis=number_axis()).scale(domain=ends, nice=False, zero=False)
    base = alt.Chart(bars).encode(alt.Y("y:Q", scale=None, axis=None))
    drawn = base.mark_rule(strokeWidth=12).encode(x, alt.Color("colour:N", scale=None), x2="high:Q")
    # A tick keeps a bar in sight where it has no width.
    ticks = base.mark_tick(size=12, thickness=2, opacity=1, orient="vertical")
    labels = base.mark_text(align="left", baseline="top", lineBreak="\n", lineHeight=15)
    layers = [
        drawn,
        ticks.encode(x, alt.Color("colour:N", scale=None)),
        labels.transform_calculate(y="datum.y - 9 - 15 * datum.lines").encode(
            x=alt.value(0), text="label:N"
        ),
    ]
    if is_estimate(unknown):
        estimate = alt.Chart(pd.DataFrame({"low": [unit.from_base(unknown.value)]})).encode(x)
        layers += [
            estimate.mark_rule(strokeDash=[4, 3], opacity=0.6),
            estimate.mark_text(baseline="bottom", dy=-3).encode(
                y=alt.value(0), text=alt.value("The estimate")
            ),
        ]
    return alt.LayerChart(layer=layers, height=int(bars["y"].max()) + 14)


def _together(checks: Collection[Check]) -> Iterator[str]:
    """What each group implies, with a chart for the first few."""
    for number, group in enumerate(groups_of(checks)):
        yield paragraph(group.text)
        if number < _MOST_CHARTS and (unknown := telling_unknown(group)):
            yield picture(plot_together(group, unknown).properties(width=WIDTH), _TOGETHER)


def _sources(checks: Collection[Check]) -> str:
    """Each source, with the figures that come from it."""
    inputs = (f for check in checks for tried in check.attempts for f in tried.formula.inputs)
    cited: dict[str, list[str]] = {}
    for figure in dict.fromkeys([*(check.figure for check in checks), *inputs]):
        if figure.kind == "derived":
            continue
        name = citation(figure) or ("Assumed" if figure.kind == "assumed" else "None stated")
        if figure.source in sources():
            name += f", {escape(sources()[figure.source]['title'])}"
        cited.setdefault(name, []).append(escape(figure.id))
    rows = (row([name, ", ".join(ids)]) for name, ids in cited.items())
    return html_table(["Source", "Figures"], rows)


def audit_report(checks: Collection[Check], title: str) -> str:
    """One HTML page with the verdicts, their working, the sources and a chart."""
    anchors = {check.figure.id: f"row-{number}" for number, check in enumerate(checks, 1)}
    parts = [summary_html(checks), overview.audit_map(checks, lambda c: f"#{anchors[c.figure.id]}")]
    parts.append("<h2>Verdicts</h2>")
    parts.append(ledger_table(mismatches_first(checks), anchor=lambda c: anchors[c.figure.id]))
    if together := list(_together(checks)):
        parts += ["<h2>Tested together</h2>", *together]
    if drawn := len(list(_differences(checks))):
        cut = f" Only the first {_MOST_DRAWN} are drawn." if drawn > _MOST_DRAWN else ""
        chart = _plot_nearness(checks).properties(width=WIDTH - 380)
        parts += ["<h2>How near each comes</h2>", picture(chart, _NEARNESS + cut)]
    parts += ["<h2>Sources</h2>", _sources(checks)]
    parts += ["<h2>Terms</h2>", html_table(["Term", "Meaning"], map(row, _MEANINGS.items()))]
    return page(title, "\n".join(parts), _STYLE + overview.STYLE)
