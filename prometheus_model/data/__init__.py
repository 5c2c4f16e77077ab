"""Every number that the book starts from, each with its source and its evidence mark."""

import csv
from importlib.resources import files

from ..core.catalogue import Catalogue
from ..core.figure import Figure
from .claims import Record, figures_from, toml_records

SUBJECTS = ("scale", "racks", "reliability", "compute", "network", "power")


def read_text(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _records() -> list[Record]:
    records = [
        r for subject in SUBJECTS for r in toml_records(read_text(f"published/{subject}.toml"))
    ]
    for kind in ("outside", "assumed"):
        rows = csv.DictReader(read_text(f"{kind}.csv").splitlines())
        records += [(f"{kind}.csv", row | {"kind": kind}) for row in rows]
    return records


AS_STORED: Catalogue[Figure] = Catalogue("figure", {f.id: f for f in figures_from(_records())})
figures: Catalogue[Figure] = Catalogue("figure", AS_STORED)  # with a notebook's changes, if any


def values(**ids: str) -> dict[str, float]:
    """Inputs for a law, each at the face value of the figure that is named for it."""
    return {name: figures[id].value for name, id in ids.items()}
