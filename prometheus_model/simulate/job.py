"""An event simulation of a training job. It imports no law, so that it can test them.

Its cost grows with the number of faults and saves. The number of GPUs enters only through the
gap between faults. All times are in seconds.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

USES = ("training", "restarting", "undone", "saving", "stalled", "replica out", "short of racks")


@dataclass(frozen=True)
class Faults:
    """Bursts arrive with Weibull gaps. A shape of 1 and bursts of 1 are independent faults."""

    mean_gap: float
    shape: float = 1
    burst_size: float = 1  # the mean of a geometric number of faults that strike at once

    def times(self, span: float, random: np.random.Generator) -> NDArray[np.float64]:
        """The time of each fault in a span, in order."""
        between_bursts = self.mean_gap * self.burst_size
        scale = between_bursts / math.gamma(1 + 1 / self.shape)
        bursts = np.zeros(1)
        while bursts[-1] < span:
            gaps = scale * random.weibull(self.shape, int(span / between_bursts) + 10)
            bursts = np.concatenate([bursts, bursts[-1] + np.cumsum(gaps)])
        bursts = bursts[1 : np.searchsorted(bursts, span)]
        return np.repeat(bursts, random.geometric(1 / self.burst_size, len(bursts)))


@dataclass(frozen=True)
class Recovery:
    """How a job saves, and what a fault costs it."""

    interval: float  # of training between saves
    save_time: float  # for which a save stops training
    restart_time: float
    flight_time: float = 0  # from the end of a save until it is safe
    wide_share: float = 1  # of faults that roll the whole job back; the rest drop a replica
    stall_time: float = 0  # for which dropping a replica stops the whole job
    rejoin_time: float = 0  # from the end of the stall until the replica is back
    replicas: float = 1


@dataclass(frozen=True)
class Pool:
    """The racks and their trays, spares included. A fault takes out a tray or a whole rack."""

    racks: int
    spare_racks: int
    repair_time: float
    trays: int = 1
    spare_trays: int = 0
    tray_fault_share: float = 0
    active_share: float = 1  # of faults that strike the job, and not only an idle part


class Outcome(NamedTuple):
    """Where the time of one run went."""

    shares: dict[str, float]  # of the span, by use
    short_share: float  # of the span, whatever else the job was doing
    interruptions: int  # rollbacks of a job that was running
    events: int

    @property
    def goodput(self) -> float:
        return self.shares["training"]


class _Run:
    """A job in progress: its clock, its queue of timers, and the time spent on each use."""

    def __init__(self, recovery: Recovery, pool: Pool | None, random: np.random.Generator) -> None:
        self.recovery, self.pool, self.random = recovery, pool, random
        self.now, self.short_time = 0.0, 0.0
        self.queue: list[tuple[float, int, Callable[[Any], None], Any]] = []
        self.order = count()
        self.phase, self.epoch, self.interruptions = "training", 0, 0
        self.spent = dict.fromkeys(USES, 0.0)
        self.at_last_safe_save = self.spent.copy()
        self.restarting_time = self.undone_time = 0.0
        self.stalls = 0
        self.replica_faults: Counter[int] = Counter()
        self.broken: set[tuple[int, int | None]] = set()
        self.trays_down: Counter[int] = Counter()
        self.racks_out: set[int] = set()

    def after(self, delay: float, action: Callable[[Any], None], subject: Any = None) -> None:
        """Set a timer, which calls the action with the subject."""
        heapq.heappush(self.queue, (self.now + delay, next(self.order), action, subject))

    def advance(self, time: float) -> None:
        """Move the clock on, and charge the time to whatever the job was doing."""
        passed, self.now = time - self.now, time
        short = self.pool is not None and len(self.racks_out) > self.pool.spare_racks
        if short:
            self.short_time += passed
        if self.phase == "restarting":
            self.restarting_time += passed
        elif self.phase == "saving":
            self.spent["saving"] += passed
        elif short or self.stalls:
            self.spent["short of racks" if short else "stalled"] += passed
        else:
            out = passed * len(self.replica_faults) / self.recovery.replicas
            self.spent["replica out"] += out
            self.spent["training"] += passed - out

    # A rollback starts a new epoch, which cancels the timers of the old one.
    def train(self, epoch: int) -> None:
        if epoch == self.epoch:
            self.phase = "training"
            self.after(self.recovery.interval, self.begin_save, epoch)

    def begin_save(self, epoch: int) -> None:
        if epoch == self.epoch:
            self.phase = "saving"
            self.after(self.recovery.save_time, self.end_save, epoch)

    def end_save(self, epoch: int) -> None:
        if epoch == self.epoch:
            self.after(self.recovery.flight_time, self.land_save, (epoch, self.spent.copy()))
            self.train(epoch)

    def land_save(self, save: tuple[int, dict[str, float]]) -> None:
        if save[0] == self.epoch:
            self.at_last_safe_save = save[1]

    def fault(self, width: float, replica: float, *hardware: float) -> None:
        """Strike the job. Five uniform draws choose how widely, and which replica and part."""
        active_share = self.pool.active_share if self.pool else 1
        if width < active_share * self.recovery.wide_share:
            self.roll_back()
        elif width < active_share:
            self.drop_replica(int(replica * self.recovery.replicas))
        if self.pool:
            self.break_part(self.pool, *hardware)

    def roll_back(self) -> None:
        """Undo everything since the last safe save, and restart."""
        if self.phase != "restarting":
            self.interruptions += 1
        self.undone_time += sum(self.spent.values()) - sum(self.at_last_safe_save.values())
        self.spent = self.at_last_safe_save.copy()
        self.phase, self.epoch = "restarting", self.epoch + 1
        self.after(self.recovery.restart_time, self.train, self.epoch)

    def drop_replica(self, replica: int) -> None:
        self.stalls += 1
        self.replica_faults[replica] += 1
        self.after(self.recovery.stall_time, self.end_stall, replica)

    def end_stall(self, replica: int) -> None:
        self.stalls -= 1
        self.after(self.recovery.rejoin_time, self.rejoin, replica)

    def rejoin(self, replica: int) -> None:
        self.replica_faults[replica] -= 1
        if not self.replica_faults[replica]:
            del self.replica_faults[replica]

    def break_part(self, pool: Pool, level: float, rack: float, tray: float) -> None:
        """Break the tray or the rack that the draws choose, and time its repair."""
        is_tray = level < pool.tray_fault_share
        part = (int(rack * pool.racks), int(tray * pool.trays) if is_tray else None)
        if part not in self.broken:
            self.toggle(part)
            self.after(self.random.exponential(pool.repair_time), self.toggle, part)

    def toggle(self, part: tuple[int, int | None]) -> None:
        """Break a working part, or mend a broken one."""
        assert self.pool
        rack, tray = part
        self.broken ^= {part}
        if tray is not None:
            self.trays_down[rack] += 1 if part in self.broken else -1
        if (rack, None) in self.broken or self.trays_down[rack] > self.pool.spare_trays:
            self.racks_out.add(rack)
        else:
            self.racks_out.discard(rack)


def simulate(
    faults: Faults, recovery: Recovery, span: float, pool: Pool | None = None, seed: int = 0
) -> Outcome:
    """Run a job for a span of time. With no pool, a spare is always at hand."""
    random = np.random.default_rng(seed)
    run = _Run(recovery, pool, random)
    times = faults.times(span, random)
    run.train(0)
    stops = [*times.tolist(), span]
    for time, draws in zip(stops, random.random((len(stops), 5)), strict=True):
        while run.queue and run.queue[0][0] <= time:
            due, _, action, subject = heapq.heappop(run.queue)
            run.advance(due)
            action(subject)
        run.advance(time)
        if time < span:
            run.fault(*draws.tolist())
    spent = run.spent | {"restarting": run.restarting_time, "undone": run.undone_time}
    shares = {use: time / span for use, time in spent.items()}
    return Outcome(shares, run.short_time / span, run.interruptions, next(run.order) + len(times))


def confidence_interval(samples: Sequence[float], confidence: float) -> tuple[float, float]:
    """Student's interval for the mean of independent runs."""
    from scipy.special import stdtrit

    error = np.std(samples, ddof=1) / math.sqrt(len(samples))
    margin = stdtrit(len(samples) - 1, (1 + confidence) / 2) * error
    return float(np.mean(samples) - margin), float(np.mean(samples) + margin)
