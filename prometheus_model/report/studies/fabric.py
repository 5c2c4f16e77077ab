"""How evenly flows spread over the uplinks of a leaf switch."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data import figures
from ...models import laws
from ...simulate.flows import path_loads

_TRIALS = 300


def leaf_uplinks() -> int:
    """The uplinks of an NSF leaf that points half of its ports up. It has as many GPUs."""
    return int(figures.nsf_switch_ports.value // 2)


def busiest_load(flows: int, paths: int, choices: int = 1) -> float:
    """Simulated mean flows on the busiest path, if each takes the emptiest of `choices` paths."""
    return float(path_loads(flows, paths, choices, _TRIALS).max(axis=1).mean())


def slowest_speed(pieces: int, choices: int = 1) -> float:
    """The share of full speed at which a leaf's transfer ends, with each GPU's flow in `pieces`."""
    paths = leaf_uplinks()
    return pieces / busiest_load(pieces * paths, paths, choices)


def typical_loads(pieces: int) -> NDArray[np.float64]:
    """Each uplink's load over its capacity, in the trial whose busiest uplink is the median."""
    paths = leaf_uplinks()
    trials = path_loads(pieces * paths, paths, trials=_TRIALS)
    median = np.argsort(trials.max(axis=1), kind="stable")[_TRIALS // 2]
    return np.asarray(trials[median] / pieces, dtype=float)


def speeds_by_pieces(most: int = 256) -> pd.DataFrame:
    """`slowest_speed` if `hashed` and if `adaptive`, and the law's `bound`, by powers of two."""
    paths, pieces = leaf_uplinks(), [2**power for power in range(most.bit_length())]
    return pd.DataFrame(
        {
            "adaptive": [slowest_speed(count, choices=2) for count in pieces],
            "hashed": [slowest_speed(count) for count in pieces],
            "bound": laws.hashed_efficiency(flows=np.multiply(pieces, paths), paths=paths),
        },
        index=pieces,
    )
