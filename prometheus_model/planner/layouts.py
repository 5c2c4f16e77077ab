"""The parts of a layout that a scenario leaves open, as nodes that search for them."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..core.chunks import pieces
from ..core.graph import Computed, Graph, Values
from ..core.intervals import Floats
from ..models import planning, symbols
from ..training.runs import step_graph
from ..training.search import Search
from ..training.step import STEP

SEARCH = "fastest_layout"  # its value has one more axis, with an entry for each open part
# What the step takes from outside, and the one thing in it that a scenario may give.
JOB = [name for name in STEP.upstream("step_time", "fits") if name not in STEP]
JOB += ["slice_gpus"]
_JOBS_AT_ONCE = 64


def _needs(open_parts: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in JOB if name not in open_parts)


def _search(job: Mapping[str, ArrayLike], open_parts: Sequence[str]) -> Search:
    return Search(step_graph().at(job), open_parts, False, max(map(np.size, job.values())))


def search_behind(values: Values, prefix: str, open_parts: Sequence[str]) -> Search:
    """The search that a plan makes on the platform whose names start with `prefix`."""
    inputs = [values[name] for name in values.graph.feeding(prefix + SEARCH)]
    return _search(dict(zip(_needs(open_parts), inputs, strict=True)), open_parts)


def _fastest(open_parts: Sequence[str], *values: Floats) -> Floats:
    """The open parts of each job's fastest layout, or NaN where it has none."""
    inputs = dict(zip(_needs(open_parts), values, strict=True))
    varied = [name for name, value in inputs.items() if np.ndim(value)] or ["active_gpus"]
    # A row for each job. Many rows of a sweep differ only in inputs that the step does not take.
    jobs = np.stack(np.broadcast_arrays(*(inputs[name] for name in varied)), axis=-1)
    distinct, which = np.unique(jobs.reshape(-1, len(varied)), axis=0, return_inverse=True)
    found = np.full((len(distinct), len(open_parts)), np.nan)
    for rows in pieces(len(distinct), _JOBS_AT_ONCE):
        columns = {name: distinct[rows, [place]] for place, name in enumerate(varied)}
        layouts, times = _search(inputs | columns, open_parts).fastest(1)
        if times.size:
            parts = np.hstack([layouts[name] for name in open_parts])
            found[rows] = np.where(np.isfinite(times), parts, np.nan)
    return found[which.reshape(jobs.shape[:-1])]


def searched_layout(open_parts: Sequence[str]) -> Graph:
    """A node for each open part, and one for the search that they share."""
    search = Computed(planning.counts.count, _needs(open_parts), partial(_fastest, open_parts))
    graph = Graph({SEARCH: search})
    for place, name in enumerate(open_parts):
        pick = partial(np.take, indices=place, axis=-1)
        graph[name] = Computed(symbols[name], (SEARCH,), pick, "the fastest layout that fits")
    return graph
