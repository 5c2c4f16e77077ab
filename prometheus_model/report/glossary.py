"""The glossary of symbols and the reference of laws, generated from the laws."""

from collections.abc import Mapping

from ..core.variable import Constant, Variable
from ..models import SUBJECTS, planning, symbols, variables_of
from .output import Output


def symbols_of(subject: str) -> list[Variable]:
    used = {variable for law in SUBJECTS[subject] for variable in variables_of(law)}
    return sorted(used, key=lambda v: (v.tex.lstrip("\\").lower(), v.tex))


def glossary(subject: str) -> Output:
    lines = ["| Symbol | Name and meaning | Shown in | Allowed |", "|---|---|---|---|"]
    for v in symbols_of(subject):
        allowed = f"exactly {v.text}" if isinstance(v, Constant) else v.allowed
        lines.append(f"| ${v.tex}$ | `{v.name}`: {v.meaning} | {v.unit.text} | {allowed} |")
    return Output({"text/markdown": "\n".join(lines), "text/plain": f"Symbols: {subject}"})


def fitted(constants: Mapping[str, float]) -> Output:
    lines = ["| Symbol | Constant | Fitted |", "|---|---|--:|"]
    for name, value in constants.items():
        v = symbols[name]
        lines.append(f"| ${v.tex}$ | {v.meaning} | {v.show(value, 3)} |")
    return Output({"text/markdown": "\n".join(lines), "text/plain": "Fitted constants"})


def reference(subject: str) -> Output:
    """Every law of a subject, or with "planner" the private ones that join a plan."""
    entries = []
    for law in (SUBJECTS | {"planner": planning.LAWS})[subject]:
        inputs = ", ".join(
            f"${v.tex}$ `{v.name}`"
            + (f" ({v.show(law.defaults[v.name], 3)})" if v.name in law.defaults else "")
            for v in law.inputs
        )
        source = "" if law.source.startswith("Derived") else f" Source: {law.source}."
        anchor = f'<span class="pm-law" id="law-{law.name}"></span>'
        entries += [
            f"{anchor}**`{law.name}`**: {law.output.meaning}. {law.holds}{source}",
            f"$${law.latex}$$",
            f"Inputs: {inputs}.",
            f"Kind: {law.kind}. Evidence: {law.evidence}.",
            f"```pycon\n{law.example}\n```",
        ]
    return Output({"text/markdown": "\n\n".join(entries), "text/plain": f"Laws: {subject}"})
