"""The combinations of a sweep, as arrays."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, blame
from ..core.intervals import Floats
from ..core.variable import read_setting, read_settings, renamed
from ..data.names import unit_in_name, with_unit
from .inputs import INPUTS, WORDS, input_name

MAX_ROWS = 10**6
ROWS_AT_ONCE = 25_000


def _read_numbers(name: str, values: Iterable[object]) -> Floats:
    variable = renamed(INPUTS[name].variable, name)
    if isinstance(values, np.ndarray | pd.Series) and values.dtype.kind in "iuf":
        return read_settings(variable, values).ravel()
    return np.array([read_setting(variable, value) for value in values])


def read_axes(lists: Mapping[str, Any]) -> dict[str, Any]:
    """A list of words, or an array in base units, for each input that is swept."""
    axes: dict[str, Any] = {}
    for written, values in lists.items():
        with blame(name := input_name(written)):
            if name in axes or isinstance(values, str) or not isinstance(values, Iterable):
                raise InputError("a sweep needs one list of values for it")
            values = with_unit(values, unit_in_name(written))
            axes[name] = list(values) if name in WORDS else _read_numbers(name, values)
    rows = math.prod(map(len, axes.values())) if axes else 0
    if not 0 < rows <= MAX_ROWS:
        raise InputError(f"a sweep must have from 1 to {MAX_ROWS:,} rows, not {rows:,}")
    return axes


def every_combination(lists: Mapping[str, Sequence[float]]) -> dict[str, Floats]:
    """Columns that hold every combination of some inputs' values."""
    grids = np.meshgrid(*lists.values(), indexing="ij")
    return {name: grid.ravel() for name, grid in zip(lists, grids, strict=True)}


def in_batches(
    axes: Mapping[str, Any], at_once: int
) -> Iterator[tuple[dict[str, Any], dict[str, Floats]]]:
    """Each choice of the words, such as the platform, with up to `at_once` rows of the numbers."""
    words = {name: values for name, values in axes.items() if name in WORDS}
    numbers = {name: values for name, values in axes.items() if name not in WORDS}
    columns = every_combination(numbers)
    for choice in product(*words.values()):
        for start in range(0, math.prod(map(len, numbers.values())), at_once):
            rows = {name: column[start : start + at_once] for name, column in columns.items()}
            yield dict(zip(words, choice, strict=True)), rows
