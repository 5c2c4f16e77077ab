"""Flows placed on paths one at a time. It shares no formula with the laws."""

import numpy as np
from numpy.typing import NDArray


def path_loads(
    flows: int, paths: int, choices: int = 1, trials: int = 2000, seed: int = 0
) -> NDArray[np.int_]:
    """Each path's flows, a row a trial. A flow takes the emptiest of `choices` random paths."""
    random, rows = np.random.default_rng(seed), np.arange(trials)
    loads = np.zeros((trials, paths), int)
    for _ in range(flows):
        offered = random.integers(paths, size=(trials, choices))
        emptiest = loads[rows[:, None], offered].argmin(axis=1)
        loads[rows, offered[rows, emptiest]] += 1
    return loads
