"""Every number that the book starts from, each with its source and its evidence mark."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files

from ..core.catalogue import Catalogue
from ..core.figure import Figure
from .claims import Record, figures_from, toml_records
from .derived import worked_out

SUBJECTS = ("scale", "racks", "reliability", "compute", "network", "power")


def read_text(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(read_text(name).splitlines()))


def _records() -> list[Record]:
    records = [
        r for subject in SUBJECTS for r in toml_records(read_text(f"published/{subject}.toml"))
    ]
    for kind in ("outside", "assumed"):
        records += [(f"{kind}.csv", row | {"kind": kind}) for row in _rows(f"{kind}.csv")]
    return records


_STORED = {figure.id: figure for figure in figures_from(_records())}
_DERIVED = _rows("derived.csv")


def with_derived(changes: Mapping[str, Figure]) -> dict[str, Figure]:
    """The library's figures with some in place of their own, which the derived ones follow."""
    parents = {**_STORED, **changes}
    return {**parents, **worked_out(_DERIVED, parents), **changes}


AS_STORED: Catalogue[Figure] = Catalogue("figure", with_derived({}))
figures: Catalogue[Figure] = Catalogue("figure", AS_STORED)  # with a notebook's changes, if any
_in_force: Mapping[str, Figure] = {}


def is_ours(figure: Figure) -> bool:
    """Whether it is the library's own figure, and not a user's row of the same id."""
    return figure.id in figures and figure is figures[figure.id]


def changes_in_force() -> Mapping[str, Figure]:
    """The figures that stand in place of the library's own, by id."""
    return _in_force


def put_in_force(changes: Mapping[str, Figure]) -> None:
    """Give `figures` these changes, and no others."""
    global _in_force
    if changes != _in_force:
        figures._refill(with_derived(changes))
        _in_force = changes


@contextmanager
def as_they_were(changes: Mapping[str, Figure]) -> Iterator[None]:
    """For a while, give `figures` the changes that were once in force."""
    now = _in_force
    put_in_force(changes)
    try:
        yield
    finally:
        put_in_force(now)


def values(**ids: str) -> dict[str, float]:
    """Inputs for a law, each at the face value of the figure that is named for it."""
    return {name: figures[id].value for name, id in ids.items()}
