"""Each piece of work against a plain baseline, timed in the same run."""

import heapq
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from prometheus_model import analyse_faults, analyse_trace, best_layouts, figures
from prometheus_model.data.example_jobs import EXAMPLE_JOBS
from prometheus_model.data.recovery import recovery_settings
from prometheus_model.measure.simulation import Faults, Pool, Recovery, simulate
from prometheus_model.plan.gpus import known_gpus
from prometheus_model.plan.runs import read_run
from prometheus_model.plan.search import candidates

DAY = 86400
Work = Callable[[], object]
Case = tuple[str, Work, str, Work]


def seconds(work: Work, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if sum(times) > 20:
            break
    return min(times)


def simulation() -> Iterator[Case]:
    faults, recovery = Faults(figures.mtbi_after_fixes.value / 1e6), Recovery(**recovery_settings())

    def run(racks: int = 15938, days: int = 90) -> int:
        return simulate(
            faults, recovery, days * DAY, Pool(racks, racks // 50, DAY, 36, 4, 0.9)
        ).events

    events = run()

    def bare_queue() -> None:
        queue = [(float(i), i) for i in range(500)]
        for i in range(events):
            heapq.heapreplace(queue, (queue[0][0] + 500, i))

    yield "Simulate 90 days of a million GPUs", run, "as many bare queue operations", bare_queue
    yield "The same faults on 100 times the racks", lambda: run(1593800), "a million GPUs", run
    yield "Simulate 900 days", lambda: run(days=900), "90 days", run


def fault_logs(folder: Path) -> Iterator[Case]:
    random, rows = np.random.default_rng(0), 10**6
    starts = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(rows) * 30, "s")
    ends = starts + pd.to_timedelta(random.integers(1, 10**5, rows), "s")
    log = pd.DataFrame({"node": random.integers(50_000, size=rows), "start": starts, "end": ends})
    iso, spelled, short = (folder / f"{name}.csv" for name in ("iso", "spelled", "short"))
    log.to_csv(iso, index=False)
    log.to_csv(spelled, index=False, date_format="%m/%d/%Y %I:%M:%S %p")
    log[: rows // 10].to_csv(short, index=False)

    def analyse(path: Path) -> Work:
        return lambda: analyse_faults(path, nodes=50_000, gpus_per_node=8, span="348 d")

    def read() -> object:
        return pd.read_csv(iso, parse_dates=["start", "end"])

    yield "Analyse a log of a million rows", analyse(iso), "`pandas.read_csv` of it", read
    yield "The same with US dates", analyse(spelled), "ISO dates", analyse(iso)
    yield "A million rows", analyse(iso), "100,000 rows", analyse(short)


def write_trace(path: Path, rows: int, gpus: int) -> Path:
    """A noisy square wave at 10 Hz, as nvidia-smi writes it, or as a meter does if `gpus` is 0."""
    polls, index = np.divmod(np.arange(rows), gpus or 1)
    times = np.datetime64("2026-01-01") + (100 * polls + 2 * index).astype("m8[ms]")
    power = np.where(polls % 20 < 14, 680, 200) + np.random.default_rng(0).normal(0, 5, rows)
    cells = zip(times.astype("S23").tolist(), index.tolist(), power.tolist(), strict=True)
    if gpus:
        lines = b"".join(b"%s, %d, %.2f W\n" % row for row in cells)
        lines = lines.replace(b"-", b"/").replace(b"T", b" ")
        path.write_bytes(b"timestamp, index, power.draw [W]\n" + lines)
    else:
        lines = b"".join(b"%s,%.3f\n" % (stamp, kilowatts) for stamp, _, kilowatts in cells)
        path.write_bytes(b"Timestamp,Power (kW)\n" + lines)
    return path


def traces(folder: Path) -> Iterator[Case]:
    smi, short, meter = (
        write_trace(folder / f"trace-{rows}-{gpus}.csv", rows, gpus)
        for rows, gpus in ((10**7, 8), (10**6, 8), (10**7, 0))
    )

    def analyse(path: Path, **limits: str) -> Work:
        return lambda: analyse_trace(path, **limits)

    def read(path: Path) -> tuple[str, Work]:
        return "`pandas.read_csv` of it", lambda: pd.read_csv(path)

    limited = analyse(meter, ramp_limit="100 kW/min", swing_limit="100 kW")
    yield "Analyse ten million rows from nvidia-smi", analyse(smi), *read(smi)
    yield "Ten million rows", analyse(smi), "a million rows", analyse(short)
    yield "Analyse ten million rows from a meter", analyse(meter), *read(meter)
    yield "The same with a ramp and a swing limit", limited, "no limits", analyse(meter)


def search() -> None:
    """Layouts timed in a second, beside mlsysim in an environment of its own if there is one."""
    job = EXAMPLE_JOBS["Mixture"] | {"gpu": "Catalina", "gpus": 4096}
    layouts = len(candidates(read_run(job, known_gpus()), set(job))["tp"])
    with warnings.catch_warnings(action="ignore"):
        rate = layouts / seconds(lambda: best_layouts(**job))
    print(f"\nA search of {layouts:,} layouts runs at {round(rate, -3):,.0f} a second.")
    if len(sys.argv) > 1:
        peer = Path(__file__).with_name("mlsysim_rate.py")
        theirs = float(subprocess.check_output([sys.argv[1], peer], text=True))
        print(f"mlsysim 0.3.0 does {theirs:.0f}, a ratio of {round(rate / theirs, -2):,.0f}.")


if __name__ == "__main__":
    print("| Work | Seconds | Baseline | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for cases in (simulation(), fault_logs(Path(folder)), traces(Path(folder))):
            for name, work, baseline, other in cases:
                taken = seconds(work)
                print(f"| {name} | {taken:.2g} | {baseline} | {taken / seconds(other):.2g} |")
    search()
