"""Correcting predictions by runs that were measured with the user's own software."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.graph import Computed, Graph
from ..core.intervals import Floats
from ..core.text.printing import show
from ..core.text.units import read_unit
from ..data.hardware import Hardware
from ..models import symbols
from ..tables.numbers import has_decimal_commas, read_numbers
from ..tables.table import Table
from .runs import Runs, opened, places_in, read_runs

# What two runs may share, the most telling first.
_TRAITS = (
    ("layers", "hidden", "ffn", "experts"),
    ("wide_flops", "hbm_bandwidth", "exp_rate"),
    ("number_bits",),
)
_COMPARED = tuple(name for trait in _TRAITS for name in trait)
_MOST_SLOWER = 10


@dataclass(frozen=True)
class _Measured:
    """Measured runs, as their `_COMPARED` inputs and their measured over their predicted steps."""

    runs: dict[str, Floats]
    factors: Floats

    def _likeness(self, run: tuple[float, ...]) -> Floats:
        """How like one run each of these is. A more telling trait outweighs all those after it."""
        inputs, likeness = dict(zip(_COMPARED, run, strict=True)), np.zeros(len(self.factors))
        for trait in _TRAITS:
            likeness = 2 * likeness + np.all([self.runs[n] == inputs[n] for n in trait], axis=0)
        return likeness

    def factor(self, *run: float) -> float:
        """The mean factor of the measured runs most like this one."""
        likeness = self._likeness(run)
        return float(np.exp(np.log(self.factors[likeness == likeness.max()]).mean()))

    def has_twin(self, *run: float) -> bool:
        """Whether a measured run shares this one's model, GPU and precision."""
        return bool(self._likeness(run).max() == 2 ** len(_TRAITS) - 1)


def _for_each_run(of_run: Callable[..., float], *inputs: Floats) -> Floats:
    return np.asarray(np.vectorize(cache(of_run))(*inputs))


def _measured_steps(table: Table) -> Floats:
    """The column `step_s` in seconds, with NaN where a run was not measured."""
    if "step_s" not in table or not table["step_s"].without_missing().find(".+"):
        raise InputError("to calibrate, a run needs its measured step_s")
    column = table["step_s"]
    return read_numbers(column, read_unit("s"), has_decimal_commas(table, [column]))[0]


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


def read_calibration(measured: Runs | None, known: Catalogue[Hardware]) -> Graph:
    """The nodes that correct a step by the runs of a table that have a `step_s`, if any."""
    if measured is None:
        return Graph()
    with opened(measured) as table:
        steps, runs = _measured_steps(table), read_runs(table, known)
        rows, places = np.flatnonzero(~np.isnan(steps)), places_in(table)
        for row in rows.tolist():
            with blame(places[row]):
                _check_step(steps[row], runs["step_time"][row], runs["shortest_step"][row])
    traits = {name: runs[name][rows] for name in _COMPARED}
    found = _Measured(traits, steps[rows] / runs["step_time"][rows])
    factor, has_twin = partial(_for_each_run, found.factor), partial(_for_each_run, found.has_twin)
    return Graph(
        software_factor=Computed(
            symbols.software_factor, _COMPARED, factor, "from the measured runs most like this"
        ),
        like_measured=Computed(symbols.software_factor, _COMPARED, has_twin),
    )
