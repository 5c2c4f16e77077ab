"""What a power trace says about swing, ramps and spectrum, and what would meet a limit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import warn
from ..core.intervals import Floats
from ..core.text.printing import show, show_scaled
from ..core.variable import NON_NEGATIVE, Range, Variable, read_setting
from ..data import figures
from ..models import symbols
from ..tables.durations import TimeOptions
from ..tables.files import naming
from . import limits
from .columns import TraceOptions
from .polls import Trace
from .samples import Samples, complete_samples, thin
from .spectrum import spectrum_of
from .trace_files import read_trace

Curves = dict[str, list[list[float]]]

_FORMS = "the output of nvidia-smi (a query or dmon), dcgmi dmon, Prometheus or MLPerf's logger"
_SWING_LIMIT = Variable("swing_limit", "S", "MW", "Swing allowed, peak to peak", NON_NEGATIVE)
_INTERVAL = Variable("interval", "t", "s", "Time between samples", Range(1e-9, 1e9))


@dataclass(frozen=True)
class TraceReport:
    """What `analyse_trace` finds in a power trace.

    The end of a name gives its unit, and a share is a fraction of 1. A value is None where the
    trace cannot give it, or its limit was not given. A limit that is already met needs zero.

    Attributes
    ----------
    mean_w, energy_j : float
        The mean power and the energy. Each sample holds until the next poll.
    peak_w, min_w, swing_w : float
        The extremes, and their difference.
    swing_share : float or None
        The swing as a share of the peak.
    ramp_up_w_per_s, ramp_down_w_per_s : float
        The fastest changes from one sample to the next.
    dominant_hz : float or None
        The strongest line in the spectrum, if a period stands out.
    band_share : float or None
        The share of the variance that lies in the band in which training swings.
    nyquist_hz : float
        The highest frequency that the sampling shows.
    samples, devices : int
        The polls that have a total, and the devices that were summed.
    power_columns : tuple of str
        The headings of the columns that were summed.
    interval_s, duration_s : float
        The usual time between polls, and the length of the trace with its gaps.
    gaps : int
        The pauses of over 3.5 intervals, which the mean, the energy and the ramps leave out.
    gap_s : float
        Their length in all.
    missing_readings, incomplete_polls : int
        The readings that are missing, and the polls that were left out for lack of one.
    ramp_limit_w_per_s, swing_limit_w : float or None
        The limits that were given.
    ramp_storage_j, ramp_storage_w : float or None
        Storage that meets the ramp limit. It is enough, and not proven to be the least.
    ramp_floor_waste_j, ramp_floor_waste_share : float or None
        The least energy to burn in its place, and that as a share of the trace's energy.
    swing_storage_j, swing_storage_w : float or None
        The least storage that meets the swing limit, if the load to come is known.
    swing_floor_w, swing_floor_waste_j, swing_floor_waste_share : float or None
        The floor under the load that meets it instead, and what that wastes.
    read : tuple of str
        Sentences on how the file was read: its columns, their units, and the rows left out.

    Examples
    --------
    >>> trace = pd.DataFrame({"Load (kW)": ([120] * 15 + [80] * 5) * 30})
    >>> report = analyse_trace(trace, interval="100 ms")
    >>> report.peak_w, round(report.dominant_hz, 3)
    (120000.0, 0.5)
    """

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
    read: tuple[str, ...] = field(default=(), compare=False)
    # For drawing: by name, points (s, W, stretch between gaps), or (Hz, W) for the spectrum.
    curves: Curves = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Give the report as plain values, as the `power-trace` command prints them in JSON.

        Returns
        -------
        dict
            Each attribute by its name, with `power_columns` as a list and `read` as one text.

        Examples
        --------
        >>> trace = pd.DataFrame({"Load (kW)": ([120] * 15 + [80] * 5) * 30})
        >>> analyse_trace(trace, interval="100 ms").to_dict()["power_columns"]
        ['Load (kW)']
        """
        values = {name: value for name, value in vars(self).items() if name != "curves"}
        return values | {"power_columns": list(self.power_columns), "read": " ".join(self.read)}


def _remedies(
    kind: str, samples: Samples, storage: limits.Remedy, floored: Floats, curves: Curves
) -> dict[str, Any]:
    """The report's storage and floor for the "ramp" or the "swing" limit. It adds their curves."""
    curves[f"{kind}_storage"] = thin(samples, storage.supply)
    curves[f"{kind}_floor"] = thin(samples, floored)
    wasted, used = samples.energy(floored - samples.watts), samples.energy(samples.watts)
    return {
        f"{kind}_storage_j": storage.energy,
        f"{kind}_storage_w": storage.power,
        f"{kind}_floor_waste_j": wasted,
        f"{kind}_floor_waste_share": wasted / used if used > 0 else None,
    }


def _summarise(
    trace: Trace,
    columns: list[str],
    account: tuple[str, ...],
    ramp_limit: float | None,
    swing_limit: float | None,
) -> TraceReport:
    """The report on a trace that has been read. The limits are in W/s and W."""
    samples = complete_samples(trace)
    watts, ramps, spectrum = samples.watts, samples.ramps(), spectrum_of(samples)
    peak, least, energy = float(watts.max()), float(watts.min()), samples.energy(watts)
    nyquist, band = 0.5 / samples.interval, figures.training_swing_band.printed.interval
    curves = {"load": thin(samples, watts), "spectrum": spectrum.thin() if spectrum else []}
    remedies: dict[str, Any] = {}
    # A limit that is already met needs no storage, and so no floor.
    if ramp_limit is not None:
        storage = limits.ramp_storage(samples, ramp_limit)
        floored = limits.ramp_floor(samples, ramp_limit) if storage.power else watts
        remedies |= _remedies("ramp", samples, storage, floored, curves)
    if swing_limit is not None:
        storage = limits.swing_storage(samples, swing_limit)
        floor = peak - swing_limit if storage.power else 0.0
        floored = np.maximum(watts, floor) if storage.power else watts
        remedies |= {"swing_floor_w": floor} | _remedies("swing", samples, storage, floored, curves)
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
        band_share=spectrum.share(*band) if spectrum and nyquist > band.low else None,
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
        ramp_limit_w_per_s=ramp_limit,
        swing_limit_w=swing_limit,
        read=account,
        curves=curves,
        **remedies,
    )


def _warnings(report: TraceReport) -> Iterator[str]:
    """What a user should be warned of before trusting the report."""
    if report.incomplete_polls:
        yield (
            f"missing readings: {report.missing_readings:,}; polls that have no total, and are "
            f"left out: {report.incomplete_polls:,}"
        )
    if report.gaps:
        yield (
            f"gaps in the trace: {report.gaps:,}, of {show_scaled(report.gap_s, 's')} in all; "
            "they are left out of the mean, the energy and the ramps"
        )
    band = figures.training_swing_band.printed
    if report.nyquist_hz * 1.001 < band.interval.high:
        yield (
            f"sampling every {show_scaled(report.interval_s, 's')} is too slow to show swings "
            f"above {show(report.nyquist_hz, 'Hz')}, and training swings at {band.text}; the "
            "swing and the ramps may be understated, and the frequency may be an alias"
        )


def _optional(variable: Variable, value: float | str | None) -> float | None:
    """A value in base units, if one was given."""
    return None if value is None else read_setting(variable, value)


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
    where: str | Sequence[str] = (),
) -> TraceReport:
    """Find a power trace's swing, ramps and spectrum, and the storage or floor that meets a limit.

    Parameters
    ----------
    trace : DataFrame or path
        A row for each GPU at each time, a column for each GPU, or one column from a meter. GPUs are
        summed. A file may be CSV, JSON, JSON Lines or xlsx.
    ramp_limit : float or str, optional
        The fastest change allowed: W/s, or text such as `"10 MW/min"`.
    swing_limit : float or str, optional
        The swing allowed, peak to peak: watts, or text such as `"5 MW"`.
    unit : str, optional
        The unit of power, such as `"kW"`, if the trace states none.
    interval : float or str, optional
        The time between samples, in place of time stamps: seconds, or text such as `"100 ms"`.
    time_column : str, optional
        The column of times, if its name is unusual.
    power_columns : str or sequence of str, optional
        The column of power, or several to sum.
    gpu_column : str, optional
        The column that says which GPU a row is for.
    time_unit, date_order, timezone, sheet, where : optional
        Which rows to read, and how to read their times, as in `analyse_faults`.

    Returns
    -------
    TraceReport
        The power, its ramps and its spectrum, and what would meet each limit that was given.

    Examples
    --------
    >>> trace = pd.DataFrame({"Load (kW)": ([120] * 15 + [80] * 5) * 30})
    >>> report = analyse_trace(trace, interval="100 ms", swing_limit="20 kW")
    >>> report.swing_w, report.swing_floor_w
    (40000.0, 100000.0)
    """
    ramp, swing = _optional(symbols.ramp_limit, ramp_limit), _optional(_SWING_LIMIT, swing_limit)
    step = _optional(_INTERVAL, interval)
    columns = [power_columns] if isinstance(power_columns, str) else power_columns
    times = TimeOptions(time_unit, date_order, timezone)
    options = TraceOptions(unit, step, time_column, columns, gpu_column, sheet, times, where)
    with naming(trace, _FORMS, "power-traces"):
        report = _summarise(*read_trace(trace, options), ramp, swing)
    for warning in _warnings(report):
        warn(warning)
    return report
