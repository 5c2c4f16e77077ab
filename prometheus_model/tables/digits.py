"""Reading millions of clocks or durations with a parser that is written for one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pyarrow as pa

from ..core.chunks import THREADS, pieces
from ..core.intervals import Floats
from .cells import Column, groups, refuse

_LONGEST = 100  # characters
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)


def read_by_shape(column: Column, parse: Callable[[str], Sequence[float]]) -> Floats:
    """What a parser gives for each cell, with a row for each of its results.

    Each result must be a constant plus a multiple of each digit, as the seconds in `1:30:00` are.
    A column has few shapes, such as `0:00:00`, and trying each digit of one finds its multiples.
    """

    @cache
    def multiples(shape: str) -> tuple[list[int], Floats, Floats]:
        text, constants = shape.encode(), np.array(parse(shape), float)
        places = [place for place, byte in enumerate(text) if byte == ord("0")]
        trials = [parse((text[:p] + b"1" + text[p + 1 :]).decode()) for p in places]
        return places, np.reshape(trials, (-1, len(constants))) - constants, constants

    def read(where: slice) -> Floats:
        cells = pa.concat_arrays(every[where].chunks)  # so that its buffers hold nothing else
        _, offsets, text = cells.buffers()
        zeroed = pa.py_buffer(text.to_pybytes().translate(_ZEROED))
        shapes = pa.StringArray.from_buffers(len(cells), offsets, zeroed).dictionary_encode()
        codes, starts = shapes.indices.to_numpy(), np.frombuffer(offsets, np.int32)
        found = np.empty((len(cells), len(parse(""))))
        for shape, rows in zip(shapes.dictionary.to_pylist(), groups(codes), strict=True):
            first = column.at([where.start + rows[0]])
            refuse(np.array([len(shape) > _LONGEST]), first.place, "this is too long for a time")
            first.each(parse)  # so that an error quotes a real cell
            places, each, constants = multiples(shape)
            digits = np.frombuffer(text, np.uint8)[starts[rows, None] + np.array(places, np.int32)]
            found[rows] = np.einsum("ij,kj->ik", digits - 48.0, each.T.copy()) + constants
        return found.T

    every = column.cells
    with ThreadPoolExecutor(THREADS) as pool:
        return np.hstack(list(pool.map(read, pieces(len(column)))))
