"""The reference of laws and their symbols, generated from the laws."""

from collections.abc import Iterable, Mapping
from html import escape

from ..core.declaring import OWN_DERIVATION
from ..core.law import Law
from ..core.text.markup import as_target
from ..core.text.units import base_unit
from ..core.variable import Constant, Variable
from ..models import CONTENTS, planning, symbols, variables_of
from .lettering import as_html
from .output import Output


def symbols_of(law: Law) -> list[Variable]:
    """A law's result, the symbols of its last line, and then those of the lines before."""
    last = law.steps[-1][1].atoms(Variable)
    return sorted(variables_of(law), key=lambda v: (v != law.output, v not in last))


def _in_python(law: Law | None, variable: Variable) -> str:
    """An input's keyword, what it allows and its default."""
    if law is None or variable not in law.inputs:
        return ""
    default = law.defaults.get(variable.name)
    usual = "" if default is None else f", by default {variable.show(default, 3)}"
    return f" <small><code>{variable.name}</code>: {escape(variable.allowed + usual)}</small>"


def symbol_list(variables: Iterable[Variable], inputs_of: Law | None = None) -> str:
    """The meaning and the unit of each symbol as HTML, with the keywords of a law's inputs."""
    items = []
    for v in variables:
        unit = v.text if isinstance(v, Constant) else v.unit.text
        if v.unit.logarithmic:  # a formula takes the power itself
            unit = f"{base_unit(v.unit.dimension)}, quoted in {unit}"
        meaning = escape(f"{v.meaning} ({unit})" if unit else v.meaning)
        # The reference holds over a thousand symbols, too many to typeset.
        letter = f'<span class="pm-letter">{as_html(v.tex) or escape(v.tex)}</span>'
        items.append(f"<li>{letter} {meaning}{_in_python(inputs_of, v)}</li>")
    return f'<ul class="pm-symbols">{"".join(items)}</ul>'


def fitted(constants: Mapping[str, float]) -> Output:
    lines = ["| Symbol | Constant | Fitted |", "|---|---|--:|"]
    for name, value in constants.items():
        v = symbols[name]
        lines.append(f"| ${v.tex}$ | {v.meaning} | {v.show(value, 3)} |")
    return Output({"text/markdown": "\n".join(lines), "text/plain": "Fitted constants"})


def _entry(law: Law) -> str:
    """A law as Markdown, folded under its name and meaning."""
    source = "" if law.source == OWN_DERIVATION else f" Source: {law.source}."
    summary = f"<summary><code>{law.name}</code>: {escape(law.output.meaning)}</summary>"
    link = f'<a class="pm-link" href="#law-{law.name}">Link to this law</a>'
    parts = [
        f'<details class="pm-law" {as_target(f"law-{law.name}")}>{summary}',
        f"$${law.latex}$$",
        f"{law.holds}{source}",
        symbol_list(symbols_of(law), inputs_of=law),
        f"Kind: {law.kind}. Evidence: {law.evidence}. {link}",
        f"```pycon\n{law.example}\n```",
        "</details>",
    ]
    return "\n\n".join(parts)


def reference(heading: str) -> Output:
    """Every law under a heading of the contents, or the private ones that join a plan."""
    entries = map(_entry, (CONTENTS | {"The planner's own": planning.LAWS})[heading])
    return Output({"text/markdown": "\n\n".join(entries), "text/plain": f"Laws: {heading}"})
