"""Timing a piece of work and its baseline side by side."""

import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

import pyarrow

Work = Callable[[], object]
_POOLS = []  # a pool must outlive all that was taken from it


class Case(NamedTuple):
    name: str
    work: Work
    baseline: str
    other: Work
    is_tenfold: bool = False  # the work is the baseline at ten times the size


def seconds(*works: Work) -> list[float]:
    """The best time of each. They take turns, so that a busy spell slows them alike."""
    times: list[list[float]] = [[] for _ in works]
    while (spent := sum(map(sum, times))) < 30:
        if len(times[0]) >= 5 and spent > 3:
            break
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def peak_bytes(work: Work) -> int:
    """The most that Python and NumPy hold, plus the most that pyarrow does."""
    usual = pyarrow.default_memory_pool()
    _POOLS.append(pyarrow.proxy_memory_pool(usual))
    pyarrow.set_memory_pool(_POOLS[-1])
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pyarrow.set_memory_pool(usual)
    return peak + _POOLS[-1].max_memory()


def row(case: Case) -> str:
    # A short run can slip between busy spells and a long one cannot, so both are made as long.
    repeats = 10 if case.is_tenfold else 1

    def baseline() -> None:
        for _ in range(repeats):
            case.other()

    taken, other = seconds(case.work, baseline)
    ratio = repeats * taken / other
    memory = f"{peak_bytes(case.work) / peak_bytes(case.other):.2g}" if case.is_tenfold else ""
    return f"| {case.name} | {taken:.2g} | {case.baseline} | {ratio:.3g} | {memory} |"
