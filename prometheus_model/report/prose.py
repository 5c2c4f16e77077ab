"""Numbers for a chapter's prose, and the check that closes a derivation."""

import re
from dataclasses import dataclass
from typing import Any

import sympy

from ..core.latex import equations
from ..core.law import Law
from ..core.printing import show_number
from ..models import SUBJECTS

_GLUE = "application/papermill.record/"


@dataclass(frozen=True)
class Output:
    """What a cell shows, by MIME type."""

    bundle: dict[str, Any]

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        return self.bundle

    def __repr__(self) -> str:
        return str(self.bundle["text/plain"])


def emit(bundle: dict[str, Any], **metadata: Any) -> None:
    from IPython.display import display

    display(bundle, raw=True, metadata=metadata)  # type: ignore[no-untyped-call]


def glue(**values: str | float) -> None:
    """Offer each value to the prose as {glue:text}`name`. A chapter needs no Sphinx to run this."""
    for name, value in values.items():
        text = value if isinstance(value, str) else show_number(value)
        text = re.sub(r"(?<!\S)-(?=\d)", "−", text)
        # The reader evaluates this as a literal, and a bare 37,656 would come back as a tuple.
        emit({f"{_GLUE}text/plain": repr(text)}, scrapbook={"name": name, "mime_prefix": _GLUE})


def formulas(*subjects: str) -> None:
    """Offer all the laws of each subject to the prose, as {glue:md}`subject`."""
    for subject in subjects:
        entries = (
            f"`{law.name}`: {law.output.meaning}. {law.holds}\n\n$${law.latex}$$"
            for law in SUBJECTS[subject]
        )
        emit(
            {f"{_GLUE}text/markdown": "\n\n".join(entries)},
            scrapbook={"name": subject, "mime_prefix": _GLUE},
        )


def agrees(derived: sympy.Expr, law: Law, brief: bool = False) -> None:
    """Show a law once SymPy has proved that `derived` equals it. `brief` omits its steps.

    The derivation may be in the law's inputs, or in the results of its steps.
    """
    in_steps = derived.has(*(output for output, _ in law.steps[:-1]))
    expected = law.steps[-1][1].doit() if in_steps else law.expression
    # Expanding turns expm1, log10 and their like into the functions that SymPy can simplify.
    difference = sympy.simplify(sympy.expand_func(derived - expected))
    if difference != 0:
        raise AssertionError(f"the derivation differs from {law.name} by {difference}")
    latex = equations([(law.output.tex, law.steps[-1][1])]) if brief else law.latex
    emit({"text/latex": f"$${latex}$$", "text/plain": law.text})
