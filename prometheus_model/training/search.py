"""The fastest layouts that fit in memory, by trying them all at once."""

from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, UnreachableError
from ..core.text.printing import show
from .calibration import read_calibration
from .fields import Values
from .gpus import known_gpus
from .prediction import results, warn_of_cautions
from .rules import impossibilities, refusals
from .runs import RECOMPUTE, Runs, read_run
from .step import evaluate

_MOST = {"tp": 64, "pp": 128, "cp": 64, "ep": 512, "vp": 12, "micro_batch": 8}


def candidates(run: Values, fixed: set[str]) -> Values:
    """Every layout that breaks no rule, keeping the choices named in `fixed` as `run` has them."""
    gpus = run["active_gpus"]
    must_divide = {
        "tp": run["heads"],
        "pp": gpus,
        "cp": np.gcd(int(gpus), int(run["seq"])),
        "ep": max(run["experts"], 1),
        "vp": 0,
        "micro_batch": run["global_batch"],
    }
    choices = {
        name: [n for n in range(1, most + 1) if must_divide[name] % n == 0]
        for name, most in _MOST.items()
    }
    choices["fsdp"] = [0, 1]
    grid: dict[str, Any] = {
        "redo_layer": np.array([run["redo_layer"]] if "recompute" in fixed else [0.0, 1.0])
    }
    for name, options in choices.items():
        values = np.array([run[name]] if name in fixed else options, float)
        size = len(grid["redo_layer"])
        grid = {other: np.repeat(column, len(values)) for other, column in grid.items()} | {
            name: np.tile(values, size)
        }
        if name == "cp":  # pruning here keeps the grid small
            grid = _keep(grid, gpus % (grid["tp"] * grid["pp"] * grid["cp"]) == 0)
    possible = np.ones(len(grid["tp"]), bool)
    for broken, reason in chain(impossibilities(run | grid), refusals(run | grid)):
        possible &= np.logical_not(broken)
        if not possible.any():
            raise InputError(f"no layout can exist: {reason}")
    # Unless asked for, chunks are equal and shared-out weights are not used with a pipeline.
    usual = (np.ceil(run["layers"] / grid["pp"]) % grid["vp"] == 0) | ("vp" in fixed)
    usual &= (grid["fsdp"] == 0) | (grid["pp"] == 1) | ("fsdp" in fixed)
    grid = _keep(grid, possible & usual)
    return grid | {"redo_attention": np.maximum(grid["redo_layer"], run["redo_attention"])}


def _keep(grid: Values, rows: Any) -> Values:
    return {name: column[rows] for name, column in grid.items()}


def fastest(run: Values, fixed: set[str], count: int, fewest_gpus: float | None = None) -> Values:
    """The fastest layouts that fit, as arrays. With `fewest_gpus`, they fit on that many too."""
    grid = candidates(run, fixed)
    if fewest_gpus:
        needed = grid["pp"] * np.maximum(grid["tp"] * grid["cp"], grid["ep"])
        if not (needed <= fewest_gpus).any():
            raise UnreachableError(f"no layout can exist on {show(fewest_gpus)} GPUs")
        grid = _keep(grid, needed <= fewest_gpus)
    found = tightest = evaluate(run | grid)
    if fewest_gpus and fewest_gpus < run["active_gpus"]:
        tightest = evaluate(run | grid | {"active_gpus": fewest_gpus})
    fitting = np.flatnonzero(tightest["least_memory"] <= run["hbm_capacity"])
    if not len(fitting):
        raise UnreachableError(
            f"no layout fits in {show(run['hbm_capacity'], 'GiB')}; the least needs "
            f"{show(tightest['least_memory'].min(), 'GiB')}, so use more GPUs"
        )
    # Rounding lets equally fast layouts keep one order on every machine.
    return _keep(
        grid,
        fitting[np.argsort(found["step_time"][fitting].astype("float32"), kind="stable")[:count]],
    )


def tuned(**fields: Any) -> Values:
    """Every term of a step at the fastest layout, for following it or changing one input."""
    run = read_run(fields, known_gpus())
    return evaluate(run | {name: float(x[0]) for name, x in fastest(run, set(fields), 1).items()})


def best_layouts(
    *,
    count: int = 5,
    gpu_file: str | PathLike[str] | None = None,
    calibrate: Runs | None = None,
    **fields: Any,
) -> pd.DataFrame:
    """The fastest layouts of a run that fit. Any part of the layout that is given stays fixed.

    `calibrate` is as in `predict`.

    >>> run = {"model": "Llama-3.1-8B", "gpu": "H100", "gpus": 8, "seq": 8192, "global_batch": 128}
    >>> len(best_layouts(**run, count=3))
    3
    """
    if count < 1:
        raise InputError("count must be at least 1")
    gpus = known_gpus(gpu_file)
    run = read_run(fields, gpus)
    if calibrate is not None:
        run = read_calibration(calibrate, gpus).applied_to(run)
    best = fastest(run, set(fields), count)
    names = {flags: name for name, flags in RECOMPUTE.items()}
    layouts = pd.DataFrame({name: best[name].astype(int) for name in (*_MOST, "fsdp")})
    layouts["recompute"] = [
        names[flags] for flags in zip(best["redo_layer"], best["redo_attention"], strict=True)
    ]
    frame = layouts.join(results(run | best))
    warn_of_cautions(frame)
    return frame
