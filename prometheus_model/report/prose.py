"""The `%%prose` cell: Markdown whose numbers, equations and citations are filled in as it runs.

`{{ expression }}` is replaced by its value, `{{ assert condition }}` guards the sentence before it,
and `[@key]` cites a source. The result is Markdown that reads the same in any viewer.
"""

import re
from collections.abc import Callable, Mapping
from itertools import starmap
from typing import Any

import pandas as pd
import sympy

from ..audit import verify
from ..audit.changes import is_changed_figure
from ..audit.checks import Check
from ..core.errors import InputError, UnreachableError
from ..core.figure import Figure
from ..core.latex import equations
from ..core.law import Law
from ..core.text.printing import attach, show, show_number, unit_for
from ..core.text.units import read_unit
from ..data import figures
from ..models import laws, symbols
from .citations import with_links
from .output import emit_with_notices, no_longer_true
from .quoting import in_prose_only, marked, quoted_figure, unmarked

_PLACEHOLDER = re.compile(r"\{\{ (assert )?(.+?) \}\}", re.S)
_SENTENCE_BREAK = re.compile(r"(?<!\bal)[.?!][”\")]*\s+(?=[^a-z])")
_CITATIONS = re.compile(r" ?\[@[^\]]*\]")
# Emphasis, the mark of a list or a quotation, and all of a link but its text.
_MARKUP = re.compile(r'\*+|^[->] |\[(?=[^\]]*\]\()|\]\(\S+?( "[^"]*")?\)')


def rounded(value: float | tuple[float, float], unit: str = "", digits: int = 2) -> str:
    """Write a value or a range as text, rounding its whole part too.

    Parameters
    ----------
    value : float or (low, high)
        In base units.
    unit : str
        The unit to show it in.
    digits : int
        How many significant figures to give, at most.

    Returns
    -------
    str
        The number or the range, and the unit. Ends that round alike are given once.

    Examples
    --------
    >>> from prometheus_model.report import rounded
    >>> rounded((84_612, 158_200))
    '85,000 to 160,000'
    """
    ends = sorted(value) if isinstance(value, tuple) else [value]
    numbers = (float(f"{read_unit(unit).from_base(float(end)):.{digits}g}") for end in ends)
    return attach(" to ".join(dict.fromkeys(show_number(n, digits) for n in numbers)), unit)


def plain(figure: Figure) -> str:
    """Write a figure's face value in its own unit, without its "about" or "over".

    Parameters
    ----------
    figure : Figure
        Such as one of `figures`.

    Returns
    -------
    str
        The number and its unit.

    Examples
    --------
    >>> from prometheus_model.report import plain
    >>> plain(figures.example_overhead)
    '13%'
    """
    return show(figure.value, figure.printed.unit.text, 6)


def scientific(value: float, digits: int = 2) -> str:
    """A large number as text with a power of ten.

    >>> from prometheus_model.report.prose import scientific
    >>> scientific(3.799e25)
    '3.8 × 10²⁵'
    """
    mantissa, exponent = f"{float(value):.{digits - 1}e}".split("e")
    raised = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{show_number(float(mantissa), digits)} × 10{raised}"


def duration(seconds: float) -> str:
    """A time as text, to two digits, in a unit that suits it.

    >>> from prometheus_model.report.prose import duration
    >>> duration(5400)
    '90 minutes'
    """
    names = {"min": "minutes", "h": "hours", "d": "days"}
    return rounded(float(seconds), names.get(unit_for(float(seconds), "s"), "seconds"))


def rows(frame: pd.DataFrame, *formats: str | Callable[[Any], str]) -> str:
    """The body of a Markdown table: the index, and each column in a unit or through a function.

    Text is left as it is, and a missing value is a dash.

    >>> from prometheus_model.report.prose import rows
    >>> rows(pd.DataFrame({"down": [0.25], "gpus": [84_612]}, ["Ours"]), "%", "")
    '| Ours | 25% | 84,612 |'
    """

    def cell(value: Any, form: str | Callable[[Any], str]) -> str:
        if isinstance(value, str) or pd.isna(value):
            return value if isinstance(value, str) else "–"
        return as_text(form(value) if callable(form) else show(value, form))

    lines = (starmap(cell, zip(row, ("", *formats), strict=True)) for row in frame.itertuples())
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_text(value: Any) -> str:
    """How a value reads in a sentence. A law or a SymPy expression gives LaTeX, without dollars."""
    match value:
        case Law():  # its own equation, without those of the laws that it builds on
            return equations(value.steps[-1:])
        case sympy.Basic():
            return str(sympy.latex(value, ln_notation=True))
        case Check():
            return f"[{value.verdict}](ledger.ipynb#{value.figure.id})"
        case Figure():
            value = value.printed.text + " (your value)" * is_changed_figure(value)
    text = value if isinstance(value, str) else show_number(float(value))
    text = re.sub(r"^(1 (second|minute|hour|day|year))s$", r"\1", text)
    return re.sub(r"(?<!\S)-(?=\d)", "−", text)


# A sentence may use these although its chapter has not imported them.
_ALWAYS = {"figures": figures, "laws": laws, "symbols": symbols, "verify": verify}
_ALWAYS |= {"show": show, "rounded": rounded, "plain": plain}
_ALWAYS |= {"scientific": scientific, "duration": duration, "rows": rows}


def _last_sentence(text: str) -> str:
    """The last sentence of some Markdown, as plain text without its citations."""
    line = with_links(_CITATIONS.sub("", text.rstrip().rpartition("\n")[2]))
    return _SENTENCE_BREAK.split(_MARKUP.sub("", line))[-1].strip()


def fill(template: str, names: Mapping[str, object]) -> tuple[str, list[str]]:
    """A template as Markdown, and a notice for each sentence that its inputs no longer support."""
    scope = {**_ALWAYS, **names}
    notices: list[str] = []
    start, *rest = _PLACEHOLDER.split(template)
    markdown = sentences = start
    for is_guard, code, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        text, notice = "", ""
        try:
            value = eval(f"({code})", scope)
            if not is_guard:
                text = marked(as_text(value), quoted_figure(code, scope))
            elif not value:
                notice = no_longer_true(_last_sentence(unmarked(sentences)))
        except (InputError, UnreachableError) as error:
            notice = f"No value with these inputs: {error}"
        if notice and notice not in notices:
            notices.append(notice)
            markdown += f" **⚠ {notice}**"
        markdown += text + after
        sentences += text + after
    return with_links(in_prose_only(markdown.strip())), notices


def load_ipython_extension(shell: Any) -> None:
    """Give a notebook `%%prose`. IPython calls this on `%reload_ext prometheus_model.report`."""

    def prose(line: str, cell: str) -> None:
        markdown, notices = fill(cell, shell.user_ns)
        emit_with_notices({"text/markdown": markdown}, notices)

    shell.register_magic_function(prose, "cell")
