"""The fastest layouts that fit in memory.

An outline is a layout without its virtual stages and its recomputation. Each outline is timed as
if those cost nothing, which is a lower bound, and only the few that could still win are timed in
full. Layouts lie along the last axis of each array, and several jobs along the one before.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError, UnreachableError
from ..core.graph import Values
from ..core.intervals import Bools, Floats, Ints
from ..core.text.printing import show
from ..data.hardware import known_hardware
from .calibration import read_calibration
from .prediction import results, warn_of_runs
from .rules import ACCEPTED, EVEN, POSSIBLE, UNPADDED
from .runs import RECOMPUTE, Runs, read_inputs, step_graph

Layouts = dict[str, Floats]  # a column for each choice that is open

_MOST = {"tp": 64, "pp": 128, "cp": 64, "ep": 512, "vp": 12, "micro_batch": 8}
LAYOUT = (*_MOST, "fsdp")
CHOICES = ("redo_layer", "redo_attention", *LAYOUT)  # in the order that breaks a tie
# Each of these choices must divide an input.
_SPLITS = {"tp": "heads", "pp": "active_gpus", "cp": "seq", "ep": "experts"}
_SPLITS["micro_batch"] = "global_batch"
# For the bound: activations take no room, sends take no time, and the most chunks break no rule.
_AT_BEST = {"live_layers": 1, "lean_layer_memory": 1, "savings_used": 0}
_AT_BEST |= dict.fromkeys(["handoff_time", "starved_time"], 0) | dict.fromkeys(POSSIBLE, 1)
_FIRST_TRIED = 32
_WORTH_BOUNDING = 2000  # fewer outlines than this, over all the jobs, are quicker to time
_ONE = {"tried": np.ones(1)}  # a column that makes a row of a layout with no open part


def _rows(layouts: Layouts, chosen: Bools | Ints) -> Layouts:
    return {name: column[chosen] for name, column in layouts.items()}


def _size(layouts: Layouts) -> int:
    return len(layouts["tried"])


def _is_power_of_two(numbers: ArrayLike) -> Bools:
    return np.asarray(np.frexp(numbers)[0] == 0.5)


@dataclass(frozen=True)
class Search:
    """The layouts of one job, or of a column of so many `jobs`. Each result has a row a job.

    If it need not be `even`, as in a plan, powers of two are tried whether or not they divide it.
    """

    job: Values
    open_parts: Collection[str]
    even: bool = True
    jobs: int = 1

    @property
    def rules(self) -> list[str]:
        return [*EVEN, *POSSIBLE, *ACCEPTED, *UNPADDED] if self.even else [*POSSIBLE, *ACCEPTED]

    def _options(self, name: str) -> Floats:
        if name not in _MOST:
            return np.array([0.0, 1.0])
        options = np.arange(1.0, _MOST[name] + 1)
        if name not in _SPLITS:
            return options
        wholes = np.maximum(1, np.unique(self.job[_SPLITS[name]]))
        suits = (wholes[:, None] % options == 0).any(axis=0)
        return np.extract(suits if self.even else suits | _is_power_of_two(options), options)

    def _combined(self, layouts: Layouts, *names: str) -> Layouts:
        """Each layout with each value of any of these choices that is open."""
        for name in names:
            if name in self.open_parts:
                options, size = self._options(name), _size(layouts)
                layouts = {other: np.repeat(x, len(options)) for other, x in layouts.items()}
                layouts[name] = np.tile(options, size)
        if "redo_layer" in layouts:
            layouts["redo_attention"] = layouts["redo_layer"]
        return layouts

    def _is_allowed(self, step: Values) -> Bools:
        """Where no rule is broken. Unless asked for, chunks are equal and FSDP has no pipeline."""
        allowed = step.all_hold(self.rules)
        if not self.even:
            splits = (step[name] for name in _SPLITS if name in self.open_parts)
            are_powers = _is_power_of_two(math.prod(splits))
            allowed = allowed & (are_powers | step.all_hold(EVEN | UNPADDED))
        if "vp" in self.open_parts:
            allowed = allowed & (step["stage_layers"] % step["vp"] == 0)
        if "fsdp" in self.open_parts:
            allowed = allowed & ((step["fsdp"] == 0) | (step["pp"] == 1))
        return allowed

    def _extended(self, layouts: Layouts, *names: str) -> Layouts:
        """Those of the `_combined` layouts that any job allows. Later choices stand at 1."""
        layouts = self._combined(layouts, *names)
        allowed = np.atleast_2d(self._is_allowed(self.job | layouts)).any(axis=0)
        return _rows(layouts, np.broadcast_to(allowed, _size(layouts)))

    def outlines(self) -> Layouts:
        """Every allowed layout, but for its virtual stages and its recomputation."""
        return self._extended(self._extended(_ONE, "tp", "pp", "cp", "fsdp"), "micro_batch", "ep")

    def candidates(self) -> Values:
        """The step in every allowed layout, whether or not it fits."""
        return self.job | self._extended(self.outlines(), "vp", "redo_layer")

    def _times(self, layouts: Layouts, changes: Mapping[str, float]) -> Floats:
        """Each layout's time after some `changes`, or infinity if it cannot be used."""
        step = self.job | layouts
        is_allowed, step = self._is_allowed(step), step | changes
        times = np.where(is_allowed & step["fits"], step["step_time"], np.inf)
        return np.atleast_2d(np.fmin(times, np.full(_size(layouts), np.inf)))  # NaN too

    def _timed(self, outlines: Layouts) -> tuple[Layouts, Floats]:
        """Some outlines, completed in every allowed way, and their times."""
        layouts = self._extended(outlines, "vp", "redo_layer")
        return layouts, self._times(layouts, {})

    def _timed_if_promising(self, outlines: Layouts, count: int) -> tuple[Layouts, Floats]:
        """As `_timed`, for only those that might lead to one of a job's `count` fastest."""
        most_chunks = {"vp": _MOST["vp"]} if "vp" in self.open_parts else {}
        bounds = self._times(outlines, _AT_BEST | most_chunks)

        def within(limits: Floats) -> Ints:
            is_within = (bounds <= limits * (1 + 1e-6)) & np.isfinite(bounds)
            return np.flatnonzero(is_within.any(axis=0))

        # The most promising give a time to beat, and few of the others could beat it.
        first = within(_nth_least(bounds, _FIRST_TRIED * count))
        layouts, times = self._timed(_rows(outlines, first))
        rivals = within(_nth_least(times, count))
        if np.isin(rivals, first).all():
            return layouts, times
        return self._timed(_rows(outlines, rivals))

    def fastest(self, count: int) -> tuple[Layouts, Floats]:
        """For each job, up to `count` layouts and their times, which are infinite if none fits."""
        outlines = self.outlines()
        if _size(outlines) * self.jobs > _WORTH_BOUNDING:
            layouts, times = self._timed_if_promising(outlines, count)
        else:
            layouts, times = self._timed(outlines)
        # Rounding lets equally fast layouts keep one order on every machine.
        order = np.lexsort([layouts[n] for n in (*_ONE, *reversed(CHOICES)) if n in layouts])
        best = order[np.argsort(np.log(times[:, order]).round(7), kind="stable")[:, :count]]
        return _rows(layouts, best), np.take_along_axis(times, best, axis=1)

    def why_none(self) -> InputError | UnreachableError:
        """The error for one job that has no layout."""
        splits, is_left = self.job | self._combined(_ONE, "tp", "pp", "cp"), np.array(True)
        for broken, reason in splits.broken(self.rules):
            is_left = is_left & ~broken
            if not is_left.any():
                return InputError(f"no layout can exist: {reason}")
        steps = self.candidates()
        try:
            steps.check(*steps.graph.upstream("step_time"))
        except InputError as error:
            return error
        return UnreachableError(
            f"no layout fits in {show(steps['hbm_capacity'], 'GiB')}; the least needs "
            f"{show(np.min(steps['least_memory']), 'GiB')}, so use more GPUs"
        )


def _nth_least(times: Floats, n: int) -> Floats:
    """A column of the nth shortest time in each row, or of infinity if there are fewer."""
    if times.shape[1] < n:
        return np.full((len(times), 1), np.inf)
    return np.partition(times, n - 1, axis=1)[:, n - 1 : n]


def search_for(
    fields: Mapping[str, Any],
    gpu_file: str | PathLike[str] | None = None,
    calibrate: Runs | None = None,
) -> Search:
    """The search through those parts of a run's layout that its fields leave open."""
    known = known_hardware(gpu_file)
    inputs = read_inputs(fields, known)
    job = step_graph(read_calibration(calibrate, known)).at(inputs)
    return Search(job, [name for name in CHOICES if name not in inputs])


def _best_steps(search: Search, count: int) -> Values:
    layouts, times = search.fastest(count)
    if not np.isfinite(times).any():
        raise search.why_none()
    return search.job | _rows(layouts, np.isfinite(times))


def tuned(**fields: Any) -> Values:
    """The step of a run at its fastest layout, for following it or changing one input."""
    search = search_for(fields)
    best = _best_steps(search, 1)
    return search.job | {name: best[name].item() for name in CHOICES}


def best_layouts(
    *,
    count: int = 5,
    gpu_file: str | PathLike[str] | None = None,
    calibrate: Runs | None = None,
    **fields: Any,
) -> pd.DataFrame:
    """Find the fastest layouts of a run that fit in memory and that Megatron accepts.

    Parameters
    ----------
    count : int
        The most layouts to give.
    gpu_file, calibrate
        As in `predict`.
    **fields
        The run: `model`, `gpu`, `gpus`, `seq`, `global_batch` and any other field of `predict`.
        Any part of the layout that is given stays fixed.

    Returns
    -------
    DataFrame
        A row a layout, the fastest first: its parts, and then the columns of `predict`.

    Examples
    --------
    >>> run = {"model": "Llama-3.1-8B", "gpu": "H100", "gpus": 8, "seq": 8192, "global_batch": 128}
    >>> len(best_layouts(**run, count=3))
    3
    """
    if count < 1:
        raise InputError("count must be at least 1")
    best = _best_steps(search_for(fields, gpu_file, calibrate), count)
    parts = {name: np.broadcast_to(best[name], len(best["tried"])).astype(int) for name in CHOICES}
    words = {switches: word for word, switches in RECOMPUTE.items()}
    switches = zip(parts.pop("redo_layer"), parts.pop("redo_attention"), strict=True)
    columns = {**parts, "recompute": [words[pair] for pair in switches], **results(best)}
    warn_of_runs(best)
    return pd.DataFrame(columns)
