"""The split of a site's domains into slices and a reserve that gets the most work done."""

import math

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.graph import Values
from ..core.intervals import Floats

_MOST_DOMAINS = 10**6
_MOST_ROWS = 10  # beside those of the whole domain and of the plan's own slice
_SHOWN = ("spare_domains", "repair_wait", "goodput")


def _reserves(domains: int) -> tuple[Floats, Floats]:
    """Each number of working domains, and a reserve in few digits that makes up the rest."""
    working = np.arange(domains, math.ceil(domains / 2) - 1, -1.0)
    scale = 10 ** len(str(domains))
    return working, np.floor((domains - working) * scale / working) / scale


def _best_reserve(values: Values, slice_gpus: float) -> dict[str, float]:
    working, reserves = _reserves(int(values["domains"]))
    slices = np.full_like(working, slice_gpus)
    tried = {"slice_gpus": slices, "reserve": reserves, "active_gpus": working * slices}
    useful = tried["active_gpus"] * (values | tried)["goodput"]
    best = int(np.argmax(useful))
    return {name: float(x[best]) for name, x in (tried | {"useful_gpus": useful}).items()}


def best_spares(values: Values) -> pd.DataFrame:
    """For each slice, in whole trays, the best reserve. The best of all comes first."""
    if "trays" not in values:
        raise InputError("each platform has its own best spares, so plan one at a time")
    domains, whole, own = (values[name] for name in ("domains", "domain_gpus", "slice_gpus"))
    if domains > _MOST_DOMAINS:
        raise InputError(f"the best spares are found for at most {_MOST_DOMAINS:,} domains")
    rows: list[dict[str, float]] = []
    for size in np.union1d(np.arange(whole, 0, -values["tray_gpus"]), own)[::-1]:
        if size < own and size * domains < max(row["useful_gpus"] for row in rows):
            break  # even with no faults, no smaller slice could win
        rows.append(_best_reserve(values, size))
    splits = pd.DataFrame(rows).sort_values("useful_gpus", ascending=False, ignore_index=True)
    is_of_note = (splits.index < _MOST_ROWS) | splits["slice_gpus"].isin([whole, own])
    splits = splits[is_of_note].reset_index(drop=True)
    useful = splits.pop("useful_gpus")
    planned = values | {str(name): column for name, column in splits.items()}
    return splits.assign(**{name: planned[name] for name in _SHOWN}, useful_gpus=useful)
