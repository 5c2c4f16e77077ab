"""Checking a whole set of figures against one another."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .. import data
from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.figure import Figure
from ..core.law import Law
from ..io.claims import claims_in, read_claims
from ..models import laws
from .checks import Check, attempt
from .explaining import explain
from .formulas import Formula, read_formula
from .slips import hint

if TYPE_CHECKING:
    import pandas as pd


def _place(figure: Figure) -> str:
    return f"{figure.origin} ({figure.id})"


def _readings(figure: Figure) -> list[tuple[str, str]]:
    return [("as worded", figure.formula), *figure.readings] if figure.formula else []


def _index(figures: Iterable[Figure]) -> Catalogue[Figure]:
    seen: dict[str, Figure] = {}
    for figure in figures:
        if (first := seen.setdefault(figure.id.lower(), figure)) is not figure:
            raise InputError(f"{_place(figure)}: that id is already used at {first.origin}")
    return Catalogue("figure", {figure.id: figure for figure in seen.values()})


def _supports(figures: Catalogue[Figure], read: Callable[[str], Formula]) -> dict[str, list[str]]:
    """For each figure, the checks that rest on it. None may rest on its own figure."""
    users: dict[str, list[str]] = {name: [] for name in figures}
    for figure in figures.values():
        with blame(_place(figure)):
            formulas = [read(text) for _, text in _readings(figure)]
        for name in dict.fromkeys(f.id for formula in formulas for f in formula.inputs):
            users[name].append(figure.id)
    try:
        TopologicalSorter(users).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"{_place(figures[cycle[0]])}: a figure cannot be an input to its own check, "
            f"and this is a cycle: {' -> '.join(cycle[:12])}"
        ) from None
    return users


def audit(figures: Iterable[Figure], own_laws: Iterable[Law] = ()) -> Catalogue[Check]:
    known = _index(figures)
    usable = Catalogue("law", {**laws, **{law.name.lower(): law for law in own_laws}})
    read = cache(lambda text: read_formula(text, known, usable))
    supports, checks = _supports(known, read), {}
    for figure in known.values():
        with blame(_place(figure)):
            attempts = tuple(attempt(figure, name, read(text)) for name, text in _readings(figure))
            check = Check(figure, attempts, supports=tuple(supports[figure.id]))
            if check.verdict == "discrepant":
                check = replace(check, hint=hint(attempts[0]))
            checks[figure.id] = replace(check, explanation=explain(check, read))
    return Catalogue("figure", checks)


@cache
def _prometheus() -> Catalogue[Check]:
    checks = audit(data.figures.values())
    return Catalogue("figure", {k: c for k, c in checks.items() if c.figure.kind == "published"})


def verify(
    claims: "str | PathLike[str] | pd.DataFrame | None" = None,
    *,
    sheet: str | None = None,
    laws: Iterable[Law] = (),
) -> Catalogue[Check]:
    """Check a file or a DataFrame of claims, or with none the figures published on Prometheus.

    Its formulas may also use `laws` of your own.

    >>> verify()["example_overhead"].verdict
    'reinterpreted'
    """
    if claims is None:
        return _prometheus()
    if not isinstance(claims, str | PathLike):
        from ..io.frames import table_from

        return audit(claims_in(table_from(claims)), laws)
    with blame(str(claims)):
        return audit(read_claims(Path(claims), sheet), laws)
