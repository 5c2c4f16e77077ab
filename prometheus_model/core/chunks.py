"""Long arrays a piece at a time, so that each intermediate stays in the processor's cache."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

PIECE = 2**17
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(4, _CORES or 1)

Evaluate = Callable[..., tuple[Any, ...]]  # each result is a number or an array, of any dtype


def pieces(length: int, size: int = PIECE) -> list[slice]:
    """Slices of at most `size` that together cover an array of this length."""
    return [slice(start, start + size) for start in range(0, length, size)]


def in_pieces(function: Evaluate) -> Evaluate:
    """Wrap an elementwise function so that threads share a long array, a piece at a time."""

    def evaluate(*values: Any) -> tuple[Any, ...]:
        shapes = {x.shape for x in values if isinstance(x, np.ndarray) and x.ndim}
        if len(shapes) != 1 or math.prod(*shapes) < 2 * PIECE:
            return function(*values)
        shape = shapes.pop()
        flat = [(x.ravel(), True) if np.ndim(x) else (x, False) for x in values]

        def at(where: slice) -> tuple[Any, ...]:
            return function(*(x[where] if varies else x for x, varies in flat))

        # A trial on two elements shows which results are arrays, and of what dtype.
        results = [np.empty(shape, x.dtype) if np.ndim(x) else x for x in at(slice(2))]
        filled = {i: x.ravel() for i, x in enumerate(results) if np.ndim(x)}

        def fill(thread: int) -> None:
            for where in pieces(math.prod(shape))[thread::THREADS]:
                parts = at(where)
                for i, result in filled.items():
                    result[where] = parts[i]

        # Threads help because NumPy releases the interpreter's lock.
        with ThreadPoolExecutor(THREADS) as pool:
            others = pool.map(fill, range(1, THREADS))
            fill(0)
            list(others)  # raises any error from the other threads
        return tuple(results)

    return evaluate
