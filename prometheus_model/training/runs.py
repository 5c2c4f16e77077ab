"""Descriptions of runs, read and checked, as the values of their steps."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pint

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.figure import Figure
from ..core.graph import Given, Graph, Values
from ..core.text.units import base_unit
from ..core.variable import Variable, renamed
from ..data.hardware import FOR_TIMING, PRECISIONS, Hardware, known_hardware, rating
from ..data.names import ALIASES, by_proper_name, unit_in_name
from ..models import symbols
from ..tables.files import Limits
from ..tables.frames import table_from
from ..tables.headings import key
from ..tables.reading import Sheet, read_table
from ..tables.table import Table
from .model_shapes import SHAPE, read_field, read_shape, require
from .rules import EVEN, POSSIBLE
from .step import STEP, defaults

Runs = pd.DataFrame | Mapping[str, Any] | str | PathLike[str]

_JOB = """active_gpus seq global_batch tp pp cp ep vp micro_batch fsdp sequence_parallel
    flash_attention sites distance site_bandwidth sync_rounds goodput gpu_power cuda_graphs"""
_HARDWARE = """peak_flops wide_flops exp_rate hbm_capacity hbm_bandwidth nvlink_bandwidth
    nic_bandwidth domain_gpus"""
_NUMBERS = {name: symbols[name] for name in f"{_JOB} {_HARDWARE}".split()}
_NUMBERS["tokens"] = renamed(symbols.training_tokens, "tokens")
FIELDS = dict.fromkeys(["model", "platform", "precision", "recompute", *SHAPE, *_NUMBERS])
RECOMPUTE = Catalogue("recompute", {"none": (0, 0), "selective": (0, 1), "full": (1, 1)})
_NOT_INPUTS = ("id", "step_s", "memory_gib", "source", "evidence", "family", "software")
_LIMITS = Limits(rows=20_000, bytes=2 * 10**7)


def read_recompute(word: str) -> dict[str, float]:
    """The two switches that `none`, `selective` or `full` stands for."""
    return dict(zip(("redo_layer", "redo_attention"), RECOMPUTE[word], strict=True))


def read_inputs(
    written: Mapping[str, Any],
    known: Catalogue[Hardware],
    read: Callable[[Variable, Any], float] = read_field,
) -> dict[str, float]:
    """The inputs of a step that one run gives, from text or from numbers in base units."""
    fields = by_proper_name(written.items(), FIELDS)
    inputs = {name: read(_NUMBERS[name], x) for name, x in fields.items() if name in _NUMBERS}
    usual_names = {"gpu": fields.get("platform"), "gpus": inputs.get("active_gpus")}
    require(inputs | usual_names, "gpu", "gpus", "seq", "global_batch")
    if inputs.get("sites", 1) > 1:
        require(dict.fromkeys(inputs, True), "distance", "site_bandwidth")  # a distance may be 0
    if "recompute" in fields:
        inputs |= read_recompute(str(fields["recompute"]))
    precision = str(fields.get("precision", "BF16"))
    hardware = known[key(str(fields["platform"]))]
    from_hardware = {name: given.value for name, given in hardware.inputs(precision).items()}
    if lacking := [name for name in FOR_TIMING if name not in from_hardware | inputs]:
        raise InputError(
            f"to time a step, {hardware.title} needs {' and '.join(lacking)}; a plan does not"
        )
    if "gpu_power" not in from_hardware:
        from_hardware["gpu_power"] = inputs.get("gpu_power") or rating(hardware.fields)
    from_hardware.setdefault("rated_power", from_hardware["gpu_power"])
    return from_hardware | {"number_bits": PRECISIONS[precision]} | read_shape(fields) | inputs


def step_graph(calibration: Graph | None = None) -> Graph:
    """The step with its defaults, and with any correction by measured runs."""
    return STEP.joined(defaults(), calibration or {})


def read_run(**fields: Any) -> Values:
    """The step of one run on the library's hardware."""
    return step_graph().at(read_inputs(fields, known_hardware()))


def places_in(table: Table) -> list[str]:
    """Each row's place in its table, with its id if it has one."""
    ids = [f" ({text})" for text in table["id"].texts()] if "id" in table else [""] * len(table)
    return [table.place(row) + text for row, text in enumerate(ids)]


def input_names(table: Table) -> set[str]:
    """The names that a table's columns may have to describe a run."""
    present = {*table}
    names = {"gpu", "gpus", "nic_gbps", *FIELDS}
    # Beside `gpu`, a column called `platform` holds notes.
    names -= {ALIASES[name] for name in present & {"gpu", "gpus"}}
    # Tables often list a GPU's ratings, so `peak_tflops` is not taken for a misspelling.
    return names - (set(_HARDWARE.split()) - present)


def _input_columns(table: Table) -> dict[str, list[str]]:
    """The columns that describe a run."""
    names = input_names(table)
    table.check_columns([*names, *_NOT_INPUTS])
    return {
        # "none" is a setting of recompute.
        name: (table[name] if name == "recompute" else table[name].without_missing()).texts()
        for name in table
        if name in names
    }


def read_runs(
    table: Table, known: Catalogue[Hardware] | None = None, calibration: Graph | None = None
) -> Values:
    """The steps of a table of runs, as arrays. A run that cannot exist is an error."""
    known, graph = known or known_hardware(), step_graph(calibration)
    columns, places, runs = _input_columns(table), places_in(table), []
    read = cache(read_field)  # a column has few values
    for row in range(len(table)):
        with blame(places[row]):
            runs.append(read_inputs({n: x[row] for n, x in columns.items() if x[row]}, known, read))
    usual = {name: node.value for name, node in graph.items() if isinstance(node, Given)}
    steps = graph.at({str(name): x for name, x in pd.DataFrame(runs).fillna(usual).items()})
    is_timed = steps.all_hold(EVEN) & ~np.isnan(steps["step_time"])
    if not is_timed.all():
        row = int(is_timed.argmin())
        step = graph.at(runs[row])
        with blame(places[row]):
            if reasons := [reason for _, reason in step.broken(EVEN | POSSIBLE)]:
                raise InputError(f"this layout cannot exist: {reasons[0]}")
            step.check(*STEP.upstream("step_time"))
    return steps


def _is_header(names: Collection[str]) -> bool:
    return all(name in names or ALIASES[name] in names for name in ("gpu", "gpus"))


def _with_units(runs: pd.DataFrame) -> pd.DataFrame:
    """Runs from Python, where a number is in base units, with each unit written as in a file."""

    def as_text(variable: Variable, value: object) -> Any:
        number = variable.read(value) if isinstance(value, Figure | pint.Quantity) else value
        if variable.unit.dimension and isinstance(number, Real) and not pd.isna(number):
            return f"{number} {base_unit(variable.unit.dimension)}"
        return number

    runs = runs.copy()
    for place, heading in enumerate(runs.columns):
        column, name = runs.iloc[:, place], key(str(heading))
        variable = _NUMBERS.get(name if unit_in_name(name) else ALIASES.get(name, name))
        if variable and (variable.unit.dimension or column.dtype == object):
            runs.isetitem(place, [as_text(variable, value) for value in column])
    return runs


@contextmanager
def opened(runs: Runs, sheet: Sheet = False) -> Iterator[Table]:
    """A table of runs. While it is open, an error names the file that it came from."""
    if isinstance(runs, pd.DataFrame | Mapping):
        frame = runs if isinstance(runs, pd.DataFrame) else pd.DataFrame([runs])
        yield table_from(_with_units(frame))
        return
    with blame(str(runs)):
        yield read_table(Path(runs), [_is_header], "the columns gpu and gpus", _LIMITS, sheet)
