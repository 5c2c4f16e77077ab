"""Predictions for a table of runs, each with its error band and its cautions."""

import warnings
from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import ValidityWarning
from ..core.text.printing import show_number
from ..models import laws
from .calibration import read_calibration
from .fields import Values
from .gpus import known_gpus
from .rules import REFUSED, refusals
from .runs import Runs, opened, read_runs
from .step import breakdown, evaluate, stored_fit

_GIB = 2**30
_DEEP_CAP = 2 / 3  # of the rating: the lowest cap at which a measurement bears out the law


def _cautions(v: Values) -> Iterator[tuple[Any, str]]:
    """Where a run would be refused, or lies outside what the constants were fitted on."""
    yield from ((broken, f"{REFUSED}: {reason}") for broken, reason in refusals(v))
    fitted = stored_fit()["fitted_on"]
    for name, (low, high) in fitted["ranges"].items():
        span = f"{show_number(low)} to {show_number(high)}"
        yield (v[name] < low) | (v[name] > high), f"{name} is outside the fitted {span}"
    chips = [
        (v["peak_flops"] == peak) & (v["hbm_bandwidth"] == hbm) for peak, hbm in fitted["chips"]
    ]
    yield ~np.any(chips, axis=0), "no fitted run used this GPU at this precision"
    yield v["gpu_power"] > 1e6, "the GPU has no power rating, so none limits it"
    yield (
        v["gpu_power"] < _DEEP_CAP * v["rated_power"],
        "so deep a cap costs more than is predicted",
    )
    yield v["sites"] > 1, "no fitted run crossed between sites"


def results(run: Values) -> pd.DataFrame:
    """The fields that users see, for one run or for arrays of them."""
    v, bands = evaluate(run), stored_fit()["bands"]
    step, size = v["step_time"], np.shape(v["step_time"])
    usual = np.where(v["experts"] > 0, bands["mixture"], bands["dense"])
    band = 1 + np.where(v.get("like_measured", False), bands["calibrated"], usual)
    tokens_per_s = v["global_batch"] * v["seq"] / step
    cautions = [np.where(np.broadcast_to(flag, size), text, "") for flag, text in _cautions(v)]
    frame = pd.DataFrame(
        {
            "step_s": step,
            "memory_gib": np.maximum(
                v["least_memory"], np.minimum(v["peak_memory"], v["hbm_capacity"])
            )
            / _GIB,
            "fits": v["least_memory"] <= v["hbm_capacity"],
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
    terms = {f"{term}_s": seconds for term, seconds in breakdown(v).items()}
    return frame.assign(saved_gib=v["saved_memory"] / _GIB, **terms)


def warn_of_cautions(frame: pd.DataFrame) -> None:
    """Raise each kind of caution in a table of results once, with the rows that it touches."""
    for text, count in frame["warning"].str.split("; ").explode().value_counts().items():
        if text:
            subject = "runs" if str(text).startswith(REFUSED) else "predictions extrapolate"
            message = f"{count} of {len(frame)} {subject}: {text}"
            warnings.warn(message, ValidityWarning, stacklevel=3)


def predict(
    runs: Runs,
    *,
    gpu_file: str | PathLike[str] | None = None,
    sheet: str | None = None,
    calibrate: Runs | None = None,
) -> pd.DataFrame:
    """Step time and memory for each run of a table, or for one run given as a mapping.

    `calibrate` gives runs with a measured `step_s`, by which the predictions are corrected.

    >>> run = {"model": "Llama-3.1-8B", "gpu": "H100", "gpus": 8, "seq": 8192, "global_batch": 128}
    >>> predict(run | {"tp": 2})["fits"].tolist()
    [True]
    """
    gpus = known_gpus(gpu_file)
    calibration = None if calibrate is None else read_calibration(calibrate, gpus)
    with opened(runs, sheet) as table:
        inputs = read_runs(table, gpus)
        frame = results(calibration.applied_to(inputs) if calibration else inputs)
    frame.insert(0, "id", table.columns.get("id", [str(number) for number in table.numbers]))
    warn_of_cautions(frame)
    return frame
