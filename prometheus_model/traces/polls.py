"""Rows from several GPUs, stamped a little apart, gathered into polls and summed."""

from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError, warn
from ..core.intervals import Floats, Ints
from ..tables.cells import Place, groups

_MOST_UNNAMED = 16  # GPUs in a host
_QUERY_TIME = 0.05  # seconds: rows further apart than this are not from one poll
# Ways to cut rows into polls. A step that is over some share of the longest steps ends a poll, and
# the cut is believed if over some share of the polls then have one size.
_CLEAR_PAUSE = (1 / 3, 0.6)
_SLIGHT_PAUSES = ((0.7, 0.8), (0.85, 0.8))  # these are easier to mistake, so more polls must agree


@dataclass(frozen=True)
class Trace:
    """The total at each poll, in order of time. It is NaN where any reading is missing."""

    times: Floats
    watts: Floats
    devices: int
    missing_readings: int


@dataclass(frozen=True)
class Readings:
    """A trace's rows."""

    rows: Ints
    times: Floats
    watts: Floats  # the sum of its power columns
    absent: Ints  # how many of those have no reading

    def __getitem__(self, index: Ints) -> "Readings":
        return Readings(self.rows[index], self.times[index], self.watts[index], self.absent[index])

    def in_order(self) -> "Readings":
        """The rows that have a time, sorted by it."""
        if (self.times[1:] >= self.times[:-1]).all():
            return self
        return self[np.argsort(self.times, kind="stable")[: (~np.isnan(self.times)).sum()]]


def _clusters(times: Floats, of_gpus: bool = False) -> tuple[Ints, int] | None:
    """Where clusters of stamps start, and their usual size, if nearly all have that size.

    nvidia-smi may spend most of a poll on its queries, so between GPUs a short pause is enough.
    """
    early = np.diff(times[:10_001])
    if len(early) < 5 or (early.min() > _QUERY_TIME and not of_gpus):
        return None
    longest = np.quantile(early, 0.95, method="lower")  # and not the maximum, which may be a gap
    for share, regularity in (_CLEAR_PAUSE, *_SLIGHT_PAUSES) if of_gpus else (_CLEAR_PAUSE,):
        sizes = np.diff(np.flatnonzero(np.r_[True, early > share * longest, True]))
        size = int(np.median(sizes))
        if len(sizes) < 3 or not 1 < size <= _MOST_UNNAMED or np.mean(sizes == size) <= regularity:
            continue
        if of_gpus or np.median(early[early <= share * longest]) <= _QUERY_TIME:
            return np.flatnonzero(np.r_[True, np.diff(times) > share * longest]), size
    return None


def _period(values: Floats) -> int | None:
    """The number of rows after which values are far more alike than neighbours are, if any."""
    values = values[:10_000][~np.isnan(values[:10_000])]
    lags = range(1, min(9, len(values) // 4))
    changes = [np.median(np.abs(values[lag:] - values[:-lag])) for lag in lags]
    return next((lag for lag in lags if changes[lag - 1] < changes[0] / 4), None)


def _check_one_device(readings: Readings, of_gpus: bool) -> None:
    """Stop if rows that nothing tells apart take turns, in their readings and in their pauses.

    nvidia-smi may space its GPUs evenly, so for it the readings are enough.
    """
    steps = np.diff(readings.times[:10_000])
    is_uneven = len(steps) > 1 and np.median(np.abs(np.diff(steps))) > 0.3 * np.median(steps)
    pauses, size = _period(steps) if is_uneven else None, _period(readings.watts)
    advice = "log what tells them apart, or give `interval` if they are from one"
    if size and (of_gpus or size == pauses):
        raise InputError(
            f"the readings repeat every {size} rows, as if from {size} devices; {advice}"
        )
    if pauses:
        warn(f"the pauses repeat every {pauses} rows, as if from {pauses} devices; {advice}")


def _without_repeats(readings: Readings, place: Place) -> Readings:
    """One device's readings. A row that says the same as the one before is left out."""
    tied = np.flatnonzero(np.diff(readings.times) == 0)
    if not len(tied):
        return readings
    before, after = readings.watts[tied], readings.watts[tied + 1]
    clashes = tied[(before != after) & ~(np.isnan(before) & np.isnan(after))]
    if len(clashes):
        first, second = map(place, sorted(readings.rows[clashes[0] : clashes[0] + 2]))
        raise InputError(
            f"{first} and {second} have the same time and different readings; if they are from "
            "two devices, name the column that says so with `gpu_column`; if the stamps are "
            "too coarse, give `interval`; and if the clocks changed, give `timezone`"
        )
    warn(f"rows that repeat another's time and reading: {len(tied):,}; each is counted once")
    return readings[np.delete(np.arange(len(readings.times)), tied + 1)]


def sum_unnamed(readings: Readings, columns: int, of_gpus: bool, place: Place) -> Trace:
    """Sum rows that name no device. They are from several if their stamps come in clusters."""
    found = _clusters(readings.times, of_gpus) if columns == 1 else None
    # Equal stamps may just be coarse, unless the file is known to have a row a GPU.
    if not found or not (of_gpus or np.median(np.diff(readings.times)[found[0][:-1]])):
        readings = _without_repeats(readings, place)
        _check_one_device(readings, of_gpus)
        return Trace(readings.times, readings.watts, columns, int(readings.absent.sum()))
    starts, size = found
    warn(
        f"the time stamps come in clusters of {size}, which were summed as {size} GPUs; log the "
        "index too, or give `interval` if the rows are all from one device"
    )
    sizes = np.diff(starts, append=len(readings.times))
    totals = np.where(sizes == size, np.add.reduceat(readings.watts, starts), np.nan)
    absent = readings.absent.sum() + np.maximum(size - sizes, 0).sum()
    return Trace(readings.times[starts], totals, size, int(absent))


def _nearest(among: Floats, times: Floats) -> Ints:
    """The index of the nearest of `among` to each time."""
    # For times in order, `interp` searches from its last find, and so takes linear time.
    return np.ceil(np.interp(times, among, np.arange(len(among))) - 0.5).astype(int)


def _lags(devices: list[Readings], anchors: Floats, interval: float) -> Floats:
    """How long after the anchor each device is read. A poll starts after the longest pause."""
    phases = np.zeros(len(devices))
    for index, device in enumerate(devices):
        times = device.times[:: len(device.times) // 1000 + 1]
        turns = (times - anchors[_nearest(anchors, times)]) / interval
        near = turns[np.abs(turns) <= 1]
        # The mean on a circle, since just before one poll is also long after the last.
        phases[index] = np.angle(np.exp(2j * np.pi * near).sum()) / (2 * np.pi)
    order = np.argsort(phases, kind="stable")
    pauses = np.diff(phases[order], prepend=phases.max() - 1)
    # Where the pauses are alike, the device that was read first of all starts each poll.
    pauses[order == np.argmin([device.times[0] for device in devices])] *= 1.5
    start = phases[order[pauses.argmax()]]
    phases[phases < start] += 1
    return interval * (phases - (1 if start > 1e-9 else 0))


def sum_named(readings: Readings, codes: Ints, columns: int, place: Place) -> Trace:
    """Sum the devices. The one with most rows sets the polls, and others give their nearest."""
    devices = [readings[rows] for rows in groups(codes) if len(rows)]
    if silent := [device for device in devices if np.isnan(device.watts).all()]:
        devices = [device for device in devices if not np.isnan(device.watts).all()] or silent
        warn(
            f"devices that never give a reading: {len(silent):,}, as on {place(silent[0].rows[0])}"
            "; the total is of the others"
        )
    devices = [_without_repeats(device, place) for device in devices]
    anchors = max((device.times for device in devices), key=len)
    if len(anchors) < 2:
        raise InputError("a trace needs at least two polls, and this has one")
    if _clusters(anchors):
        raise InputError(
            "each GPU's time stamps come in clusters, as if from several hosts; "
            "name the column that tells them apart with `gpu_column`"
        )
    _check_one_device(devices[0], False)
    steps = np.diff(anchors)
    interval = float(np.median(steps))
    reach = 0.75 * np.minimum(np.minimum(np.r_[interval, steps], np.r_[steps, interval]), interval)
    totals, present, strays = np.zeros(len(anchors)), 0, []
    for device, lag in zip(devices, _lags(devices, anchors, interval), strict=True):
        times = device.times - lag
        index = _nearest(times, anchors)
        found = np.abs(times[index] - anchors) <= reach
        totals += np.where(found, device.watts[index], np.nan)
        stray = np.abs(anchors[_nearest(anchors, times)] - times) > 0.75 * interval
        strays.append(times[stray])
        present += (columns - device.absent[index[found]]).sum()
        present += (columns - device.absent[stray]).sum()
    if (~np.isnan(totals)).sum() < 2:
        fewest = min(devices, key=lambda device: (~np.isnan(device.watts)).sum())
        raise InputError(
            "a trace needs at least two polls with every reading, and the device on "
            f"{place(fewest.rows[0])} has too few; leave it out with `where`"
        )
    # Polls that the anchoring device missed have no total either.
    lost = np.sort(np.concatenate(strays))
    lost = lost[np.diff(lost, prepend=-np.inf) > interval / 2]
    where = np.searchsorted(anchors, lost)
    times, totals = np.insert(anchors, where, lost), np.insert(totals, where, np.nan)
    count = len(devices) * columns
    return Trace(times, totals, count, max(int(len(times) * count - present), len(lost)))
