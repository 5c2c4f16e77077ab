"""Predictions for a table of runs, each with its error band and its cautions."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.catalogue import Catalogue
from ..core.errors import InputError, ValidityWarning, blame
from ..core.printing import show_number
from ..io.columns import blank_missing
from ..io.frames import table_from
from ..io.tables import Limits, Table, check_columns, read_table
from ..models import laws
from .fields import Values
from .gpus import Gpu, known_gpus
from .runs import FIELDS, impossibilities, read_run
from .training import apply, breakdown, evaluate, stored_fit

LIMITS = Limits(rows=20_000, bytes=2 * 10**7)
_NEVER_READ = ("id", "step_s", "memory_gib", "source", "evidence", "family")
_GIB = 2**30


def read_runs(table: Table, gpus: Catalogue[Gpu]) -> Values:
    """A column of values for each input of the step laws."""
    check_columns(table, [*FIELDS, *_NEVER_READ])
    given = {
        name: cells if name == "recompute" else blank_missing(cells)
        for name, cells in table.columns.items()
        if name in FIELDS
    }
    runs = []
    for row in range(len(table)):
        with blame(
            table.place(row) + (f" ({table.columns['id'][row]})" if "id" in table.columns else "")
        ):
            run = read_run({name: cells[row] for name, cells in given.items() if cells[row]}, gpus)
            for broken, reason in impossibilities(run):
                if broken:
                    raise InputError(f"this layout cannot exist: {reason}")
            apply([laws.expert_layers], dict(run))  # so that its error names the row
        runs.append(run)
    return {str(name): column.to_numpy(float) for name, column in pd.DataFrame(runs).items()}


def _cautions(v: Values) -> Iterator[tuple[Any, str]]:
    """Where a run lies outside what the constants were fitted on."""
    fitted = stored_fit()["fitted_on"]
    for name, (low, high) in fitted["ranges"].items():
        span = f"{show_number(low)} to {show_number(high)}"
        yield (v[name] < low) | (v[name] > high), f"{name} is outside the fitted {span}"
    chips = [
        (v["peak_flops"] == peak) & (v["hbm_bandwidth"] == hbm) for peak, hbm in fitted["chips"]
    ]
    yield ~np.any(chips, axis=0), "no fitted run used this GPU at this precision"
    yield v["gpu_power"] > 1e6, "the GPU has no power rating, so none limits it"
    yield v["sites"] > 1, "no fitted run crossed between sites"


def results(run: Values) -> pd.DataFrame:
    """The fields that users see, for one run or for arrays of them."""
    v, bands = evaluate(run), stored_fit()["bands"]
    step, size = v["step_time"], np.shape(v["step_time"])
    band = 1 + np.where(v["experts"] > 0, bands["mixture"], bands["dense"])
    tokens_per_s = v["global_batch"] * v["seq"] / step
    cautions = [np.where(np.broadcast_to(flag, size), text, "") for flag, text in _cautions(v)]
    frame = pd.DataFrame(
        {
            "step_s": step,
            "memory_gib": v["peak_memory"] / _GIB,
            "fits": v["peak_memory"] <= v["hbm_capacity"],
            "step_low_s": step / band,
            "step_high_s": step * band,
            "tokens_per_s": tokens_per_s,
            "mfu": tokens_per_s * v["token_flops"] / (v["active_gpus"] * v["peak_flops"]),
            "parameters": v["total_parameters"],
            "days": np.nan,
            "warning": ["; ".join(filter(None, row)) for row in zip(*cautions, strict=True)],
        }
    )
    if (asked := ~np.isnan(tokens := np.broadcast_to(v.get("tokens", np.nan), size))).any():
        inputs = {
            name: np.broadcast_to(v[name], size)[asked]
            for name in ("global_batch", "seq", "step_time", "goodput")
        }
        frame.loc[asked, "days"] = (
            laws.training_time(training_tokens=tokens[asked], **inputs) / 86400
        )
    return frame.assign(**{f"{term}_s": seconds for term, seconds in breakdown(v).items()})


def warn_of_extrapolation(frame: pd.DataFrame) -> None:
    for text, count in frame["warning"].str.split("; ").explode().value_counts().items():
        if text:
            message = f"{count} of {len(frame)} predictions extrapolate: {text}"
            warnings.warn(message, ValidityWarning, stacklevel=3)


def predict(
    runs: pd.DataFrame | Mapping[str, Any] | str | PathLike[str],
    *,
    gpu_file: str | PathLike[str] | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Step time and memory for each run of a table, or for one run given as a mapping.

    >>> run = {"model": "Llama-3.1-8B", "gpu": "H100", "gpus": 8, "seq": 8192, "global_batch": 128}
    >>> predict(run | {"tp": 2})["fits"].tolist()
    [True]
    """
    gpus = known_gpus(gpu_file)
    if isinstance(runs, Mapping):
        runs = pd.DataFrame([runs])
    with nullcontext() if isinstance(runs, pd.DataFrame) else blame(str(runs)):
        if isinstance(runs, pd.DataFrame):
            table = table_from(runs)
        else:
            table = read_table(
                Path(runs),
                lambda names: {"gpu", "gpus"} <= {*names},
                "the columns gpu and gpus",
                LIMITS,
                sheet,
            )
        frame = results(read_runs(table, gpus))
    frame.insert(0, "id", table.columns.get("id", [str(number) for number in table.numbers]))
    warn_of_extrapolation(frame)
    return frame
