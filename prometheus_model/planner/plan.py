"""A plan, and the questions that can be put to it."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.catalogue import Catalogue
from ..core.errors import InputError, UnreachableError, warn
from ..core.graph import Computed, Graph, Values
from ..core.intervals import Floats, Interval
from ..core.text.markup import NOT_MATHS, text_table
from ..core.text.values import currencies
from ..data import as_they_were
from ..training.calibration import read_calibration
from ..training.runs import Runs
from ..training.search import LAYOUT
from . import spares, sweeps, targets, uncertainty
from .advice import advise
from .display import html_summary, result_rows, summary
from .explanations import Explanation, explain
from .inputs import GROUPS, INPUTS, OF_ONE_SIZE, input_name, nodes_for
from .layouts import SEARCH
from .limits import POWERS, binding_limit
from .omissions import OMITTED
from .plan_warnings import plan_warnings
from .results import RESULTS, result_named, tabulate
from .scenario import hardware_of, read_scenario
from .scenario_files import RawScenario, open_scenario
from .wiring import wire

MAX_SOLVES = 200
_ROWS_CHECKED = 10


class Plan(Mapping[str, Any]):
    """A cluster's results, as `plan_cluster` gives them. A missing result is None.

    Reach a field as `plan.goodput` or `plan["goodput"]`. A plan keeps the figures that it was made
    with, and so does any that is made from it.
    """

    def __init__(self, raw: RawScenario, solved: Mapping[str, Any] | None = None) -> None:
        self._raw, self._solved = raw, solved
        with as_they_were(raw.figure_changes):
            self._scenario = read_scenario(raw)

    def __getstate__(self) -> dict[str, Any]:
        # The graph holds functions that cannot be pickled, and is quick to wire again.
        return {name: x for name, x in vars(self).items() if name not in ("_graph", "_values")}

    @cached_property
    def _graph(self) -> Graph:
        with as_they_were(self._raw.figure_changes):
            return wire(self._scenario)

    @cached_property
    def _values(self) -> Values:
        return uncertainty.widened(self._graph.at())

    @cached_property
    def _results(self) -> dict[str, Any]:
        """Every field but those that take more plans to find."""
        fields: dict[str, Any] = {k: word or None for k, word in self._scenario.words.items()}
        for result in RESULTS:
            value = float(result.in_field(self._values[result.node]))
            if not math.isfinite(value):
                fields[result.name] = None
            else:
                fields[result.name] = value if result.shown_in or result.is_cost else round(value)
        with as_they_were(self._raw.figure_changes):
            warnings = plan_warnings(self._values, self._scenario)
        gpus = f"{fields['active_gpus']:,} GPU{'s' * (fields['active_gpus'] > 1)}"
        fields["name"] = fields["name"] or f"{gpus} of {fields['platform']}"
        return fields | {"solved": self._solved, "warnings": warnings}

    @cached_property
    def _fields(self) -> dict[str, Any]:
        written = self._raw.entries.get("target")
        with as_they_were(self._raw.figure_changes):
            target = targets.read_target(self._graph, written) if self._solved else None
        sized_by = target.result.node if target and self._raw.solved_for == "active_gpus" else None
        limit = binding_limit(self._values, self._scenario, sized_by in POWERS)
        advice = advise(self._values, self._scenario, target)
        return self._results | {
            "limit": limit.name,
            "summary": summary(self._results, limit, advice),
        }

    def __getitem__(self, name: str) -> Any:
        return self._results[name] if name in self._results else self._fields[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(Plan, name):  # a property's own error must not hide
            raise AttributeError(name)
        return Catalogue("field", self._results if name in self._results else self._fields)[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"<plan {self['name']!r}: {self['summary']}>"

    def _repr_html_(self) -> str:
        title = f"<p><strong>{escape(self['name'])}</strong></p>"
        table = text_table(["Result", "Value"], result_rows(self))
        return f'<div class="{NOT_MATHS}">{title}{html_summary(self)}{table}</div>'

    @property
    def working(self) -> Values:
        """Every quantity behind the results, in base units, by its name in `explain`.

        It is a read-only mapping, and `plan.working | {name: value}` is one with a number changed.

        Examples
        --------
        >>> float(plan_cluster(active_gpus=2048).working["working_domains"])
        32.0
        """
        return self._values

    def to_dict(self) -> dict[str, Any]:
        """Its fields, as in the JSON of the `plan` command."""
        return dict(self._fields)

    def changed(self, **inputs: Any) -> "Plan":
        """Plan the same scenario with some inputs changed, written as for `plan_cluster`.

        Examples
        --------
        >>> plan_cluster(active_gpus=2048).changed(reserve="25%")["spare_domains"]
        8
        """
        return _make(self._raw.changed(inputs.items()))

    def explain(self, result: str) -> Explanation:
        """Show a result as a tree of formulas, down to the inputs and where each came from.

        Parameters
        ----------
        result : str
            A field, or any quantity in a field's tree.

        Examples
        --------
        >>> plan_cluster(active_gpus=2048).explain("job_mtbi").formula
        'gpu_mtbi/active_gpus'
        """
        own = nodes_for(self._graph, result)
        is_whole = result in LAYOUT or isinstance(self._graph.get(result), Computed)
        if own != [result] and not is_whole:
            raise InputError(f"each platform has its own {result}; ask for {' or '.join(own)}")
        is_node = result in self._graph and not result.endswith(SEARCH)
        return explain(self._values, result if is_node else result_named(result).node)

    def inputs(self) -> pd.DataFrame:
        """List every input that a scenario may set, with its value in base units and its origin.

        Examples
        --------
        >>> plan_cluster(active_gpus=2048).inputs().set_index("name").kind["gpu_mtbi"]
        'published'
        """
        rows = []
        for name, (variable, _) in INPUTS.items():
            meaning = variable.meaning
            if name in OMITTED:
                meaning += f". Its effect {OMITTED[name][1]} is not modelled"
            for node in nodes_for(self._graph, name):
                part = explain(self._values, node, seen={node})
                origin = "worked out" if part.kind == "computed" else part.origin
                rows.append((node, part.value, part.text, part.kind, origin, meaning))
        return pd.DataFrame(rows, columns=["name", "value", "text", "kind", "origin", "meaning"])

    def solve(self, name: str = "active_gpus", /, **target: Any) -> "Plan":
        """Find the plan in which one input is set so that a result just meets its target.

        Parameters
        ----------
        name : str
            The input to set.
        **target
            One result and its value, as in `site_power="1 GW"`. A bare number is in the unit of
            the field that is named, as in `days=90`.

        Examples
        --------
        >>> plan_cluster(active_gpus=2048).solve(rack_power="1.08 MW")["active_gpus"]
        512
        """
        return _make(self._raw.changed([("target", target), ("solve_for", name)]))

    def best_spares(self) -> pd.DataFrame:
        """Find the slice and the reserve that get the most work out of this plan's domains.

        Returns
        -------
        DataFrame
            A row for each `slice_gpus`, with its best `reserve` and the `active_gpus` that are
            then left. The first row has the most `useful_gpus`, which are those times goodput.

        Examples
        --------
        >>> int(plan_cluster(active_gpus=2048).best_spares().slice_gpus[0])
        70
        """
        return spares.best_spares(self._values)

    def sweep(
        self, progress: Callable[[float], Any] | None = None, /, **lists: Iterable[Any]
    ) -> pd.DataFrame:
        """Plan every combination of some inputs' values. A target is solved afresh for each.

        Parameters
        ----------
        progress : function, optional
            It is told each further share of the rows that is done.
        **lists
            For each input that is swept, its values: text with units, or numbers in base units.

        Returns
        -------
        DataFrame
            A row for each combination: its inputs in base units, and the fields of its plan.

        Examples
        --------
        >>> plan_cluster(active_gpus=6400).sweep(reserve=["1%", "4%"])["domains"].tolist()
        [101.0, 104.0]
        """
        axes = sweeps.read_axes(lists)
        rows = math.prod(map(len, axes.values()))
        solves = self._solved is not None and self._solved["input"] not in axes
        if solves and rows > MAX_SOLVES:
            raise InputError(f"a sweep with a target may have at most {MAX_SOLVES:,} rows")
        for name in OF_ONE_SIZE:
            if "active_gpus" in axes and name in self._scenario.given:
                warn(f"the given {name} is used at every size")
        prices = [lists[name] for name in lists if input_name(name) in GROUPS["prices"]]
        raw, frames = replace(self._raw, currencies=frozenset(currencies(str(prices)))), []
        for words, numbers in sweeps.in_batches(axes, 1 if solves else sweeps.ROWS_AT_ONCE):
            frames.append(_swept(raw, words, numbers))
            if progress:
                progress(len(frames[-1]) / rows)
        swept = pd.concat(frames, ignore_index=True)
        solved_for = [self._solved["input"]] if self._solved and solves else []
        for text in _warnings_of_rows(raw, swept[[*axes, *solved_for]]):
            warn(text)
        expected = [result.name for result in RESULTS if self[result.name] is not None]
        expected = [name for name in expected if name not in LAYOUT]  # a given step has none
        if blank := int(swept[expected].isna().any(axis=1).sum()):
            causes = "inputs conflict, no layout suits the job, or the target cannot be met"
            warn(f"{blank:,} rows have blanks, where {causes}")
        return swept

    def ranges(self, *, assumptions: bool = False) -> dict[str, Interval]:
        """Give the ends, in base units, of each input that is a range.

        Parameters
        ----------
        assumptions : bool
            Whether to add the ranges that the library assumes.

        Examples
        --------
        >>> plan_cluster(active_gpus=2048, restart_time="1 to 2 min").ranges()
        {'restart_time': Interval(low=60.0, high=120.0)}
        """
        return uncertainty.ranges(self._graph, assumptions)

    def percentiles(
        self, *, assumptions: bool = False, samples: int = 4000, seed: int = 0
    ) -> pd.DataFrame:
        """Find each result's spread, with every range drawn evenly and independently.

        Parameters
        ----------
        assumptions : bool
            Whether to draw the ranges that the library assumes too.
        samples, seed : int
            The number of draws, and their seed.

        Returns
        -------
        DataFrame
            By field: `p5`, `p50`, `p95`, and the share of draws in which it is `missing`.

        Examples
        --------
        >>> float(plan_cluster(active_gpus=6400, reserve="0 to 4%").percentiles().p95["domains"])
        104.0
        """
        varied = self.ranges(assumptions=assumptions)
        return uncertainty.percentiles(self._values, varied, samples, seed)

    def tornado(self, result: str | None = None, *, assumptions: bool = False) -> pd.DataFrame:
        """Find one result at each end of each range that moves it, with the rest in the middle.

        Parameters
        ----------
        result : str, optional
            By default, whichever of goodput, site power and days the most ranges move.
        assumptions : bool
            Whether to add the ranges that the library assumes.

        Returns
        -------
        DataFrame
            A row a range, the widest first, in the unit of the result's field.

        Examples
        --------
        >>> plan_cluster(active_gpus=2048, pue="1.1 to 1.3").tornado()["input"].tolist()
        ['pue']
        """
        return uncertainty.tornado(self._values, self.ranges(assumptions=assumptions), result)


def _swept(raw: RawScenario, words: dict[str, Any], numbers: dict[str, Floats]) -> pd.DataFrame:
    """Some rows of a sweep that share their words. With a target, there is one."""
    # Giving each swept input once makes the wiring treat it as the user's.
    first = words | {name: float(column[0]) for name, column in numbers.items()}
    size, columns = max(map(len, numbers.values()), default=1), words | numbers
    try:
        plan = _solved(raw.changed(first.items()))
        if plan._solved:
            columns[plan._solved["input"]] = plan._solved["value"]
        columns |= tabulate(uncertainty.widened(plan._graph.at(numbers)), size)
    except UnreachableError:
        columns |= {result.name: np.nan for result in RESULTS if result.name not in columns}
    return pd.DataFrame(columns, index=range(size))


def _warnings_of_rows(raw: RawScenario, inputs: pd.DataFrame) -> Iterator[str]:
    """Each kind of warning once, from a few rows that are spread from the first to the last."""
    said = set()
    places = np.unique(np.linspace(0, len(inputs) - 1, _ROWS_CHECKED).round()).astype(int)
    rows: list[Any] = inputs.take(places).to_dict("records")
    for place, row in zip(places, rows, strict=True):
        with suppress(InputError):  # the row is then blank, which is reported apart
            for text in Plan(raw.changed(row.items()))["warnings"]:
                # Two warnings are of one kind if they differ only in their numbers.
                if (kind := re.sub(r"[\d.,]+", "", text)) not in said:
                    said.add(kind)
                    yield f"{text} (as in row {place + 1:,})"


def _solved(raw: RawScenario) -> Plan:
    """The plan of a scenario, with its input set to meet its target if it has one."""
    plan, name = Plan(raw), raw.solved_for
    if "target" not in raw.entries:
        if "solve_for" in raw.entries and name not in plan._scenario.given:
            raise InputError("solve_for needs a target")
        return plan
    target = targets.read_target(plan._graph, raw.entries["target"])
    raw = replace(raw, currencies=frozenset(currencies(plan._scenario.words["currency"])))
    if name not in INPUTS:
        raise InputError(f"{name} is not a number, so it cannot be solved for")
    variable = INPUTS[name].variable
    present = [float(plan._values[node]) for node in nodes_for(plan._graph, name)]
    starts = [value for value in present if variable.range.spans(value)]
    # Giving the input makes it one node, even in a mix or where it would be worked out.
    start = raw.changed([(name, starts[0] if starts else 1.0)])
    values = Plan(start)._values
    value = targets.solve(values, name, target, is_blind=not starts)
    solved = {
        "input": name,
        "value": round(value) if variable.range.whole else value,
        "text": targets.show_safely(values, name, value, target),
        "result": target.result.name,
        "target": target.result.in_field(target.value),
    }
    found = {"value": value, "note": f"solved to meet the target for {target.result.node}"}
    entries = start.entries | {name: found, "target": raw.entries["target"]}
    return Plan(replace(raw, entries=entries), solved)


def _make(raw: RawScenario) -> Plan:
    plan = _solved(raw)
    for warning in plan["warnings"]:
        warn(warning, stacklevel=3)
    return plan


def plan_cluster(
    scenario: str | PathLike[str] | None = None,
    /,
    *,
    gpu_file: str | PathLike[str] | None = None,
    calibrate: Runs | None = None,
    **inputs: Any,
) -> Plan:
    """Plan a whole cluster: its racks, network, power, cooling, goodput and days to train.

    Parameters
    ----------
    scenario : str or path, optional
        A TOML file, or a preset such as `"million"`. By default it is Meta's example.
    gpu_file, calibrate
        As in `predict`.
    **inputs
        Changes to the scenario. Each is text with its unit, a number in base units, a `Figure`, or
        a range as text or a pair. `Plan.inputs` lists them.

    Returns
    -------
    Plan
        The results by field. A field's ending gives its unit, as in `site_power_w`.

    Examples
    --------
    >>> plan_cluster(platform="Clemente", active_gpus=2048, reserve="5%")["domains"]
    34
    """
    raw = replace(
        open_scenario(scenario),
        gpu_file=None if gpu_file is None else Path(gpu_file),
    ).changed(inputs.items())
    if calibrate is not None:
        raw = replace(raw, calibration=read_calibration(calibrate, hardware_of(raw)))
    return _make(raw)
