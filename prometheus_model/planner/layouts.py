"""The parts of a layout that a scenario leaves open, as nodes that search for them.

One node runs the search, and each open part picks its own entry from that node's value. So a
sweep, a draw or a target gets a fresh search for each of its rows, like any other quantity.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..core.chunks import pieces
from ..core.graph import NUMBER, Computed, Graph, Values
from ..core.intervals import Floats
from ..models import symbols
from ..training.runs import step_graph
from ..training.search import Search
from ..training.step import STEP

SEARCH = "fastest_layout"  # its value has one more axis, with an entry for each open part
# What the step takes from outside, and the one thing in it that a scenario may give.
JOB = [name for name in STEP.upstream("step_time", "fits") if name not in STEP]
JOB += ["slice_gpus"]
_JOBS_AT_ONCE = 64  # each has thousands of layouts, and all are in memory together


def _needs(open_parts: Sequence[str]) -> tuple[str, ...]:
    """The nodes that feed the search, in the order that it takes them."""
    return tuple(name for name in JOB if name not in open_parts)


def _search(job: Mapping[str, ArrayLike], open_parts: Sequence[str]) -> Search:
    """The search for some jobs. Each of their inputs is one number, or a column."""
    count = max(map(np.size, job.values()))
    return Search(step_graph().at(job), open_parts, even=False, jobs=count)


def search_behind(values: Values, prefix: str, open_parts: Sequence[str]) -> Search:
    """The search that a plan makes on the platform whose names start with `prefix`."""
    inputs = [values[name] for name in values.graph.feeding(prefix + SEARCH)]
    return _search(dict(zip(_needs(open_parts), inputs, strict=True)), open_parts)


def _fastest(open_parts: Sequence[str], *values: Floats) -> Floats:
    """The open parts of each job's fastest layout, or NaN where it has none."""
    inputs = dict(zip(_needs(open_parts), values, strict=True))
    # If nothing varies, any one input serves to make a table of one row.
    varied = [name for name, value in inputs.items() if np.ndim(value)] or ["active_gpus"]
    columns = np.broadcast_arrays(*(inputs[name] for name in varied))
    jobs = np.column_stack([column.ravel() for column in columns])
    # Many rows of a sweep differ only in inputs that the step does not take, and share a search.
    distinct, place_of_job = np.unique(jobs, axis=0, return_inverse=True)
    found = np.full((len(distinct), len(open_parts)), np.nan)
    for rows in pieces(len(distinct), _JOBS_AT_ONCE):
        batch = {name: distinct[rows, [place]] for place, name in enumerate(varied)}
        layouts, times = _search(inputs | batch, open_parts).fastest(1)
        if times.size:
            parts = np.hstack([layouts[name] for name in open_parts])
            found[rows] = np.where(np.isfinite(times), parts, np.nan)
    return found[place_of_job.reshape(columns[0].shape)]


def searched_layout(open_parts: Sequence[str]) -> Graph:
    """A node for each open part, and one for the search that they share."""
    search = Computed(NUMBER, _needs(open_parts), partial(_fastest, open_parts))
    graph = Graph({SEARCH: search})
    for place, name in enumerate(open_parts):
        pick = partial(np.take, indices=place, axis=-1)
        graph[name] = Computed(symbols[name], (SEARCH,), pick, "the fastest layout that fits")
    return graph
