"""The glossary of symbols and the reference of laws, generated from the laws."""

import tomllib
from collections.abc import Mapping
from functools import cache
from textwrap import fill
from typing import Any

from ..core.law import Law
from ..core.printing import show
from ..core.reading import quantity
from ..core.variable import Constant, Variable
from ..data import read_text
from ..models import SUBJECTS, symbols, variables_of
from ..plan.search import tuned
from .prose import Output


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


@cache
def example_inputs() -> dict[str, Any]:
    """An illustrative value for every input, in base units."""
    run = tuned(
        model="DeepSeek-V3",
        gpu="GB200",
        precision="FP8",
        gpus=4096,
        seq=4096,
        global_batch=16384,
        tp=4,
        pp=4,
        cp=2,
        ep=32,
        vp=4,
        micro_batch=4,
        sites=4,
        distance="10 km",
        site_bandwidth="100 Tb/s",
    )
    written = tomllib.loads(read_text("example_inputs.toml"))
    return run | {name: quantity(text) for name, text in written.items()}


def example(law: Law) -> str:
    """A call as a reader would type it, and what that very call gives."""
    given: dict[str, Any] = {}
    for variable in (v for v in law.inputs if v.name not in law.defaults):
        value = float(example_inputs()[variable.name])
        bare = round(value) if value.is_integer() and value < 1e9 else float(f"{value:.4g}")
        given[variable.name] = variable.show(value, 4) if variable.unit.text else bare
    words = ", ".join(f"{name}={x!r}".replace(" ", "\0") for name, x in given.items())
    call = f">>> show(laws.{law.name}({words}),\0{law.output.unit.text!r})"
    wrapped = fill(
        call, 76, subsequent_indent="...     ", break_long_words=False, break_on_hyphens=False
    )
    return f"{wrapped.replace(chr(0), ' ')}\n{show(law(**given), law.output.unit.text)!r}"


def reference(subject: str) -> Output:
    entries = []
    for law in SUBJECTS[subject]:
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
            f"```pycon\n{example(law)}\n```",
        ]
    return Output({"text/markdown": "\n\n".join(entries), "text/plain": f"Laws: {subject}"})
