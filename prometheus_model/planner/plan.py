"""A plan, and the questions that can be put to it."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, UnreachableError, ValidityWarning
from ..core.graph import Values
from ..core.intervals import Interval
from ..core.text.printing import show
from ..training.calibration import read_calibration
from ..training.gpus import known_gpus
from ..training.runs import Runs
from . import targets, uncertainty
from .cautions import cautions
from .explanations import Explanation, explain, shown_unit
from .names import INPUTS, RESULTS, result_named
from .scenario import Written, open_scenario, read_scenario
from .sweeps import pieces, read_axes, tabulate
from .wiring import wire

MAX_SOLVES = 200


class Plan(Mapping[str, Any]):
    """A cluster's results by field. It is made by `plan_cluster`."""

    def __init__(self, written: Written, solved: Mapping[str, Any] | None = None) -> None:
        self._written, self._solved = written, solved
        self._scenario = read_scenario(written)
        self._nodes = wire(self._scenario)
        self._face = Values(self._nodes)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {k: word or None for k, word in self._scenario.words.items()}
        for result in RESULTS:
            value = float(result.in_field(self._face[result.node]))
            is_count = not result.shown_in and not result.node.endswith("cost")
            fields[result.name] = (
                (round(value) if is_count else value) if math.isfinite(value) else None
            )
        return fields | {"solved": self._solved, "warnings": list(cautions(self._face))}

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Any:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"<plan {self['name']!r}: {self['active_gpus']:,} GPUs of {self['platform']}>"

    def to_dict(self) -> dict[str, Any]:
        return dict(self._fields)

    def changed(self, **inputs: Any) -> "Plan":
        """The same scenario with some inputs changed."""
        return _make(self._written.changed(inputs.items()))

    def explain(self, result: str) -> Explanation:
        """A result, or any quantity in its tree, down to the inputs."""
        return explain(self._face, result if result in self._nodes else result_named(result).node)

    def inputs(self) -> pd.DataFrame:
        """Every input that a scenario may set, with its value here and where that came from."""
        rows = []
        for name in INPUTS:
            for node in (n for n in self._nodes if n.rpartition(".")[2] == name):
                if node == name and any(n.endswith(f".{name}") for n in self._nodes):
                    continue  # in a mix, each platform has its own
                part, variable = explain(self._face, node), INPUTS[name].variable
                origin = "worked out" if part.kind == "computed" else part.origin
                rows.append((node, part.value, part.text, part.kind, origin, variable.meaning))
        return pd.DataFrame(rows, columns=["name", "value", "text", "kind", "origin", "meaning"])

    @property
    def files(self) -> list[Path]:
        """The files that it was read from."""
        written, calibration = self._written, self._written.calibration
        measured = calibration.path if calibration else None
        return list(filter(None, [written.path, written.gpu_file, self._scenario.config, measured]))

    def solve(self, name: str = "active_gpus", /, **target: Any) -> "Plan":
        """The plan in which one input is set so that a result just meets its target."""
        return _make(self._written.changed([("target", target), ("solve_for", name)]))

    def sweep(
        self, progress: Callable[[float], Any] | None = None, /, **lists: Iterable[Any]
    ) -> pd.DataFrame:
        """A row for each combination of the values. A target is solved afresh in each."""
        axes = read_axes(lists)
        rows = math.prod(map(len, axes.values()))
        solves = self._solved is not None and self._solved["input"] not in axes
        if solves and rows > MAX_SOLVES:
            raise InputError(f"a sweep with a target may have at most {MAX_SOLVES:,} rows")
        if "active_gpus" in axes and "step_time" in self._scenario.given:
            warnings.warn("the given step_time is used at every size", ValidityWarning, 2)
        frames = []
        for choice, arrays in pieces(axes, one_at_a_time=solves):
            # Giving each swept input once makes the wiring treat it as the user's.
            first = choice | {name: float(column[0]) for name, column in arrays.items()}
            written = self._written.changed(first.items())
            size = max(map(len, arrays.values()), default=1)
            columns = choice | arrays
            try:
                plan = _solved(written) if solves else Plan(written)
                if solves and plan._solved:
                    columns[plan._solved["input"]] = plan._solved["value"]
                columns |= tabulate(plan._nodes, arrays, size)
            except UnreachableError:
                columns |= {result.name: np.nan for result in RESULTS if result.name not in columns}
            frames.append(pd.DataFrame(columns, index=range(size)))
            if progress:
                progress(size / rows)
        swept = pd.concat(frames, ignore_index=True)
        expected = [result.name for result in RESULTS if self[result.name] is not None]
        if blank := int(swept[expected].isna().any(axis=1).sum()):
            causes = "inputs conflict, no layout suits the job, or the target cannot be met"
            warnings.warn(f"{blank:,} rows have blanks, where {causes}", ValidityWarning, 2)
        return swept

    def ranges(self, *, assumptions: bool = False) -> dict[str, Interval]:
        """The inputs that vary. `assumptions` adds the ranges that the library assumes."""
        return uncertainty.ranges(self._nodes, assumptions)

    def percentiles(
        self, *, assumptions: bool = False, samples: int = 4000, seed: int = 0
    ) -> pd.DataFrame:
        """Each result's spread, with every range drawn evenly and independently."""
        return uncertainty.percentiles(
            self._nodes, self.ranges(assumptions=assumptions), samples, seed
        )

    def tornado(self, result: str | None = None, *, assumptions: bool = False) -> pd.DataFrame:
        """A result at each end of each range that moves it, with the rest in the middle."""
        return uncertainty.tornado(self._nodes, self.ranges(assumptions=assumptions), result)


def _solved(written: Written) -> Plan:
    plan = Plan(written)
    if (table := written.entries.get("target")) is not None:
        name, (result, target) = written.solved_for, targets.read_target(plan._nodes, table)
        # Giving the input makes it one node, even in a mix or where it would be worked out.
        present = (plan._face[node] for node in plan._nodes if node.rpartition(".")[2] == name)
        if (start := next(filter(math.isfinite, present), None)) is not None:
            plan = Plan(written.changed([(name, float(start))]))
        value = targets.solve(plan._nodes, name, result, target)
        variable = INPUTS[name].variable
        solved = {"input": name, "value": round(value) if variable.range.whole else value}
        solved |= {"text": show(value, shown_unit(name, variable), 4), "result": result.name}
        found = {"value": value, "note": f"solved to meet the target for {result.node}"}
        solved["target"] = result.in_field(target)
        plan = Plan(replace(written, entries=written.entries | {name: found}), solved)
    elif "solve_for" in written.entries and not plan._scenario.given.get(written.solved_for):
        raise InputError("solve_for needs a target")
    return plan


def _make(written: Written) -> Plan:
    plan = _solved(written)
    for caution in plan["warnings"]:
        warnings.warn(caution, ValidityWarning, stacklevel=3)
    return plan


def plan_cluster(
    scenario: str | PathLike[str] | None = None,
    /,
    *,
    gpu_file: str | PathLike[str] | None = None,
    calibrate: Runs | None = None,
    **inputs: Any,
) -> Plan:
    """Plan a cluster from a file or a shipped scenario, with any inputs changed.

    `calibrate` corrects the step time, as in `predict`.

    >>> plan_cluster(platform="Clemente", active_gpus=2048, reserve="5%")["domains"]
    34
    """
    written = open_scenario(scenario, None if gpu_file is None else Path(gpu_file))
    if calibrate is not None:
        written = replace(written, calibration=read_calibration(calibrate, known_gpus(gpu_file)))
    return _make(written.changed(inputs.items()))


def compare_plans(first: Plan, second: Plan) -> pd.DataFrame:
    """Each result of two plans side by side, with the second over the first.

    >>> small = plan_cluster(active_gpus=1024)
    >>> float(compare_plans(small, small.changed(active_gpus=2048)).ratio["job_mtbi_s"])
    0.5
    """
    names = [result.name for result in RESULTS]
    frame = pd.DataFrame(
        {"first": [first[n] for n in names], "second": [second[n] for n in names]},
        names,
        dtype=float,
    )
    return frame.assign(ratio=frame["second"] / frame["first"].where(frame["first"] != 0))
