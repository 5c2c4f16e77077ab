"""What a power trace says about swing, ramps and spectrum, and what would meet a limit."""

import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import ValidityWarning, blame
from ..core.text.printing import show, show_scaled
from ..core.variable import NON_NEGATIVE, Range, Variable
from ..data import figures
from ..models import symbols
from ..tables.times import TimeOptions
from . import limits
from .polls import Trace
from .samples import Samples, complete_samples, thin
from .spectrum import spectrum_of
from .trace_files import TraceOptions, read_trace

BAND = figures.training_swing_band.printed
BAND_HZ = (BAND.interval.low, BAND.interval.high)
_SWING_LIMIT = Variable("swing_limit", "S", "MW", "Swing allowed, peak to peak", NON_NEGATIVE)
_INTERVAL = Variable("interval", "t", "s", "Time between samples", Range(1e-9, 1e9))


@dataclass(frozen=True)
class TraceReport:
    """A value is None where the trace cannot give it, or its limit was not given."""

    mean_w: float
    peak_w: float
    min_w: float
    swing_w: float
    swing_share: float | None
    energy_j: float
    ramp_up_w_per_s: float
    ramp_down_w_per_s: float
    dominant_hz: float | None
    band_share: float | None
    nyquist_hz: float
    samples: int
    devices: int
    power_columns: tuple[str, ...]
    interval_s: float
    duration_s: float
    gaps: int
    gap_s: float
    missing_readings: int
    incomplete_polls: int
    ramp_limit_w_per_s: float | None = None
    ramp_storage_j: float | None = None
    ramp_storage_w: float | None = None
    ramp_floor_waste_j: float | None = None
    ramp_floor_waste_share: float | None = None
    swing_limit_w: float | None = None
    swing_storage_j: float | None = None
    swing_storage_w: float | None = None
    swing_floor_w: float | None = None
    swing_floor_waste_j: float | None = None
    swing_floor_waste_share: float | None = None
    # For drawing: by name, points (s, W, stretch between gaps), or (Hz, W) for the spectrum.
    curves: dict[str, list[list[float]]] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "curves"}
        return values | {"power_columns": list(self.power_columns)}


def _waste(samples: Samples, floored: Any, limit: str) -> dict[str, Any]:
    wasted, used = samples.energy(floored - samples.watts), samples.energy(samples.watts)
    share = wasted / used if used > 0 else None
    return {f"{limit}_floor_waste_j": wasted, f"{limit}_floor_waste_share": share}


def _meet_ramp(samples: Samples, limit: float, curves: dict[str, Any]) -> dict[str, Any]:
    supply, energy, power = limits.ramp_storage(samples, limit)
    floored = limits.ramp_floor(samples, limit)
    curves |= {"ramp_storage": thin(samples, supply), "ramp_floor": thin(samples, floored)}
    found = {"ramp_limit_w_per_s": limit, "ramp_storage_j": energy, "ramp_storage_w": power}
    return found | _waste(samples, floored, "ramp")


def _meet_swing(samples: Samples, limit: float, curves: dict[str, Any]) -> dict[str, Any]:
    supply, energy, power = limits.swing_storage(samples, limit)
    floor = limits.swing_floor(samples, limit)
    floored = np.maximum(samples.watts, floor) if power else samples.watts
    curves |= {"swing_storage": thin(samples, supply), "swing_floor": thin(samples, floored)}
    found = {"swing_limit_w": limit, "swing_storage_j": energy, "swing_storage_w": power}
    return found | {"swing_floor_w": floor} | _waste(samples, floored, "swing")


def _summarise(
    trace: Trace, columns: list[str], ramp_limit: float | None, swing_limit: float | None
) -> TraceReport:
    samples = complete_samples(trace)
    watts, ramps, spectrum = samples.watts, samples.ramps(), spectrum_of(samples)
    peak, least, energy = float(watts.max()), float(watts.min()), samples.energy(watts)
    nyquist = 0.5 / samples.interval
    curves = {"load": thin(samples, watts), "spectrum": spectrum.thin() if spectrum else []}
    remedies: dict[str, Any] = {}
    if ramp_limit is not None:
        remedies |= _meet_ramp(samples, ramp_limit, curves)
    if swing_limit is not None:
        remedies |= _meet_swing(samples, swing_limit, curves)
    return TraceReport(
        mean_w=min(max(energy / float(samples.holds.sum()), least), peak),
        peak_w=peak,
        min_w=least,
        swing_w=peak - least,
        swing_share=(peak - least) / peak if peak > 0 else None,
        energy_j=energy,
        ramp_up_w_per_s=max(0.0, float(ramps.max())),
        ramp_down_w_per_s=max(0.0, float(-ramps.min())),
        dominant_hz=spectrum.dominant if spectrum else None,
        band_share=spectrum.share(*BAND_HZ) if spectrum and nyquist > BAND_HZ[0] else None,
        nyquist_hz=nyquist,
        samples=len(watts),
        devices=trace.devices,
        power_columns=tuple(columns),
        interval_s=samples.interval,
        duration_s=float(samples.times[-1] + samples.holds[-1]),
        gaps=int(samples.gaps.sum()),
        gap_s=float((np.diff(samples.times) - samples.holds[:-1])[samples.gaps].sum()),
        missing_readings=trace.missing_readings,
        incomplete_polls=len(trace.watts) - len(watts),
        curves=curves,
        **remedies,
    )


def _doubts(report: TraceReport) -> list[str]:
    doubts = []
    if report.incomplete_polls:
        doubts.append(
            f"missing readings: {report.missing_readings:,}; polls that have no total, and are "
            f"left out: {report.incomplete_polls:,}"
        )
    if report.gaps:
        doubts.append(
            f"gaps in the trace: {report.gaps:,}, of {show_scaled(report.gap_s, 's')} in all; "
            "they are left out of the mean, the energy and the ramps"
        )
    if report.nyquist_hz * 1.001 < BAND_HZ[1]:
        doubts.append(
            f"sampling every {show_scaled(report.interval_s, 's')} is too slow to show swings "
            f"above {show(report.nyquist_hz, 'Hz')}, and training swings at {BAND.text}; the "
            "swing and the ramps may be understated, and the frequency may be an alias"
        )
    return doubts


def analyse_trace(
    trace: pd.DataFrame | str | PathLike[str],
    *,
    ramp_limit: float | str | None = None,
    swing_limit: float | str | None = None,
    unit: str | None = None,
    interval: float | str | None = None,
    time_column: str | None = None,
    power_columns: str | Sequence[str] = (),
    gpu_column: str | None = None,
    time_unit: str | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
    sheet: str | None = None,
) -> TraceReport:
    """Analyse a power trace, given as a DataFrame or a path. Its GPUs are summed.

    `swing_limit` is peak to peak. `unit` is that of power, where the trace states none, and
    `interval` stands in for time stamps.

    >>> trace = pd.DataFrame({"Load (kW)": ([120] * 15 + [80] * 5) * 30})
    >>> analyse_trace(trace, interval="100 ms").swing_w
    40000.0
    """
    ramp, swing, step = (
        None if value is None else float(variable.read_exact(value))
        for variable, value in (
            (symbols.ramp_limit, ramp_limit),
            (_SWING_LIMIT, swing_limit),
            (_INTERVAL, interval),
        )
    )
    columns = [power_columns] if isinstance(power_columns, str) else power_columns
    times = TimeOptions(time_unit, date_order, timezone)
    options = TraceOptions(unit, step, time_column, columns, gpu_column, sheet, times)
    source = trace if isinstance(trace, pd.DataFrame) else Path(trace)
    with blame(str(trace)) if isinstance(source, Path) else nullcontext():
        report = _summarise(*read_trace(source, options), ramp, swing)
    for doubt in _doubts(report):
        warnings.warn(doubt, ValidityWarning, stacklevel=2)
    return report
