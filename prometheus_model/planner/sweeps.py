"""Many scenarios at once, as arrays."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, blame
from ..core.graph import Node, Values
from ..data.given import read_number
from .names import INPUTS, RESULTS, WORDS, input_name

MAX_ROWS = 10**6
_PIECE = 25_000


def tabulate(nodes: Mapping[str, Node], changes: Mapping[str, Any], size: int) -> dict[str, Any]:
    """Every result's field, with some inputs set to arrays."""
    values = Values(nodes, changes)
    return {r.name: np.broadcast_to(r.in_field(values[r.node]), size) for r in RESULTS}


def read_axes(lists: Mapping[str, Any]) -> dict[str, Any]:
    axes: dict[str, Any] = {}
    for written, values in lists.items():
        with blame(name := input_name(written)):
            if name in axes or isinstance(values, str) or not isinstance(values, Iterable):
                raise InputError("a sweep needs one list of values for it")
            if name in WORDS:
                axes[name] = list(values)
            elif isinstance(values, np.ndarray | pd.Series) and values.dtype.kind in "iuf":
                axes[name] = INPUTS[name].variable.read(np.asarray(values)).ravel()
            else:
                axes[name] = np.array([read_number(INPUTS[name].variable, x) for x in values])
    if not 0 < (rows := math.prod(map(len, axes.values())) * bool(axes)) <= MAX_ROWS:
        raise InputError(f"a sweep must have from 1 to {MAX_ROWS:,} rows, not {rows:,}")
    return axes


def pieces(
    axes: Mapping[str, Any], one_at_a_time: bool
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each choice of the words, such as the platform, with arrays of the numbers."""
    words = {name: values for name, values in axes.items() if name in WORDS}
    numbers = {name: values for name, values in axes.items() if name not in WORDS}
    grid = dict(
        zip(numbers, map(np.ravel, np.meshgrid(*numbers.values(), indexing="ij")), strict=True)
    )
    size, step = math.prod(map(len, numbers.values())), 1 if one_at_a_time else _PIECE
    for choice in product(*words.values()):
        for start in range(0, size, step):
            arrays = {name: column[start : start + step] for name, column in grid.items()}
            yield dict(zip(words, choice, strict=True)), arrays
