"""Correcting predictions by runs that were measured with the user's own software."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.text.printing import show
from ..core.text.units import read_unit
from ..tables.columns import blank_missing, has_decimal_commas, read_numbers
from ..tables.table import Table
from .fields import Values
from .gpus import Gpu
from .runs import Runs, opened, place_of, read_runs
from .step import evaluate

# What two runs may share, the most telling first.
_TRAITS = (
    ("layers", "hidden", "ffn", "experts"),
    ("wide_flops", "hbm_bandwidth", "exp_rate"),
    ("number_bits",),
)
COMPARED = tuple(name for trait in _TRAITS for name in trait)
_MOST_SLOWER = 10


@dataclass(frozen=True)
class Calibration:
    """Measured runs, and each one's measured step over its predicted step."""

    runs: Values
    factors: Any
    path: Path | None

    def factor_for(self, run: Mapping[str, float]) -> tuple[float, bool]:
        """The mean factor of the measured runs most like this one.

        The flag says whether they share its model, its GPU and its precision.
        """
        likeness = np.zeros(len(self.factors))
        for trait in _TRAITS:
            likeness = 2 * likeness + np.all([self.runs[n] == run[n] for n in trait], axis=0)
        factor = np.exp(np.log(self.factors[likeness == likeness.max()]).mean())
        return float(factor), bool(likeness.max() == 2 ** len(_TRAITS) - 1)

    def applied_to(self, runs: Values) -> Values:
        """One run or arrays of them, with `software_factor` and `like_measured` added."""
        traits = np.column_stack([runs[name] for name in COMPARED])
        distinct, which = np.unique(traits, axis=0, return_inverse=True)
        found = [self.factor_for(dict(zip(COMPARED, row, strict=True))) for row in distinct]
        factor, alike = np.array(found)[which.ravel()].T
        return runs | {"software_factor": factor, "like_measured": alike > 0}


def _measured_steps(table: Table) -> Any:
    """The column `step_s` in seconds, with NaN where a run was not measured."""
    cells = blank_missing(table.columns.get("step_s", []))
    if not any(cells):
        raise InputError("to calibrate, a run needs its measured step_s")
    decimal_commas = has_decimal_commas([cells], table.delimiter)
    return read_numbers(table, "step_s", cells, read_unit("s"), decimal_commas)[0]


def _check_step(measured: float, predicted: float, shortest: float) -> None:
    if measured < shortest:
        raise InputError(
            f"a step of {show(measured, 's')} is faster than this hardware allows, "
            f"which is {show(shortest, 's')}; check step_s, the batch and the precision"
        )
    if measured > _MOST_SLOWER * predicted:
        raise InputError(
            f"a step of {show(measured, 's')} is over {_MOST_SLOWER} times the predicted "
            f"{show(predicted, 's')}; step_s is in seconds, for one step"
        )


def read_calibration(measured: Runs, gpus: Catalogue[Gpu]) -> Calibration:
    """The runs of a table that have a `step_s`."""
    with opened(measured) as table:
        steps, runs = _measured_steps(table), evaluate(read_runs(table, gpus))
        rows = np.flatnonzero(~np.isnan(steps))
        for row in rows.tolist():
            with blame(place_of(table, row)):
                _check_step(steps[row], runs["step_time"][row], runs["shortest_step"][row])
    factors = steps[rows] / runs["step_time"][rows]
    path = Path(measured) if isinstance(measured, str | PathLike) else None
    return Calibration({name: runs[name][rows] for name in COMPARED}, factors, path)
