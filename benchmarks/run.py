"""Each piece of work against a plain baseline, timed in the same run."""

import heapq
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import library
import numpy as np
import pandas as pd
from timing import Case, Work, row, seconds

from prometheus_model import analyse_faults, analyse_trace, best_layouts, figures, laws
from prometheus_model.data.example_jobs import EXAMPLE_JOBS
from prometheus_model.data.recovery import recovery_settings
from prometheus_model.simulate.job import Faults, Pool, Recovery, simulate
from prometheus_model.training.search import search_for

DAY = 86400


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

    yield Case(
        "Simulate 90 days of a million GPUs", run, "as many bare queue operations", bare_queue
    )
    yield Case(
        "The same faults on 100 times the racks", lambda: run(1593800), "a million GPUs", run
    )
    yield Case("Simulate 900 days", lambda: run(days=900), "90 days", run, True)


def spellings(log: pd.DataFrame) -> dict[str, tuple[pd.DataFrame, dict[str, str]]]:
    """A log with each slower form of date or duration, and the options that it needs."""

    def dated(form: str) -> pd.DataFrame:
        return log.assign(start=log["start"].dt.strftime(form), end=log["end"].dt.strftime(form))

    def lasting(form: str) -> pd.DataFrame:
        parts = (log["end"] - log["start"]).dt.components.to_numpy().tolist()
        return log.drop(columns="end").assign(duration=[form.format(*each) for each in parts])

    return {
        "`03/05/2026 02:30:00 PM`": (dated("%m/%d/%Y %I:%M:%S %p"), {}),
        "`Thu, 05 March 2026 14:30:00 GMT`": (dated("%a, %d %B %Y %H:%M:%S GMT"), {}),
        "`20260305T143000`": (dated("%Y%m%dT%H%M%S"), {}),
        "a time zone": (log, {"timezone": "Asia/Kolkata"}),
        "`1d 3h 20m 5s`": (lasting("{}d {}h {}m {}s"), {}),
        "`1-03:20:05`": (lasting("{}-{:02}:{:02}:{:02}"), {}),
    }


def fault_logs(folder: Path) -> Iterator[Case]:
    random, rows = np.random.default_rng(0), 10**6
    starts = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(rows) * 30, "s")
    ends = starts + pd.to_timedelta(random.integers(1, 10**5, rows), "s")
    log = pd.DataFrame({"node": random.integers(50_000, size=rows), "start": starts, "end": ends})
    iso, short = folder / "iso.csv", folder / "short.csv"
    log.to_csv(iso, index=False)
    log[: rows // 10].to_csv(short, index=False)

    def analyse(path: Path, **options: str) -> Work:
        return lambda: analyse_faults(path, nodes=50_000, gpus_per_node=8, span="348 d", **options)

    def read() -> object:
        return pd.read_csv(iso, parse_dates=["start", "end"])

    yield Case("Analyse a log of a million rows", analyse(iso), "`pandas.read_csv` of it", read)
    for form, (spelled, options) in spellings(log).items():
        spelled.to_csv(path := folder / "spelled.csv", index=False)
        yield Case(f"The same with {form}", analyse(path, **options), "ISO dates", analyse(iso))
    yield Case("A million rows", analyse(iso), "100,000 rows", analyse(short), True)


def write_trace(path: Path, rows: int, gpus: int) -> Path:
    """A noisy square wave at 10 Hz, as nvidia-smi writes it, or as a meter does if `gpus` is 0."""
    polls, index = np.divmod(np.arange(rows), gpus or 1)
    times = np.datetime64("2026-01-01") + (100 * polls + 2 * index).astype("m8[ms]")
    power = np.where(polls % 20 < 14, 680, 200) + np.random.default_rng(0).normal(0, 5, rows)
    cells = zip(times.astype("S23").tolist(), index.tolist(), power.tolist(), strict=True)
    if gpus:
        lines = b"".join(b"%s, %d, %.2f W\n" % cell for cell in cells)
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

    for source, path in (("nvidia-smi", smi), ("a meter", meter)):
        work = f"Analyse ten million rows from {source}"
        read = partial(pd.read_csv, path, parse_dates=[0])
        yield Case(work, analyse(path), "`pandas.read_csv` of it", read)
    limited = analyse(meter, ramp_limit="100 kW/min", swing_limit="100 kW")
    yield Case("The same with a ramp and a swing limit", limited, "no limits", analyse(meter))
    yield Case("Ten million rows", analyse(smi), "a million rows", analyse(short), True)


def wide_traces(folder: Path) -> Iterator[Case]:
    """Traces of 600 polls with a column for each GPU."""
    frames, paths = {}, {}
    for gpus in (1000, 10_000):
        watts = np.random.default_rng(0).normal(600, 50, (600, gpus)).round(2)
        times = pd.Index(np.arange(600) / 10, name="time_s")
        frames[gpus] = pd.DataFrame(watts, times, [f"GPU {i} (W)" for i in range(gpus)])
        frames[gpus].to_csv(paths.setdefault(gpus, folder / f"wide-{gpus}.csv"))
    read = partial(pd.read_csv, paths[10_000])
    work = partial(analyse_trace, paths[10_000])
    yield Case("Analyse 10,000 GPUs with a column each", work, "`pandas.read_csv` of it", read)
    for kind, of in (("a file", paths), ("a DataFrame", frames)):
        works = (partial(analyse_trace, of[gpus]) for gpus in (10_000, 1000))
        yield Case(f"10,000 columns in {kind}", next(works), "1,000 columns", next(works), True)


def against_mlsysim() -> None:
    """A search and a scalar call, beside mlsysim's in an environment of its own."""
    job = EXAMPLE_JOBS["MoE"] | {"gpu": "Catalina", "gpus": 4096}
    layouts = len(search_for(job).candidates()["tp"])
    layout = seconds(lambda: best_layouts(**job))[0] / layouts
    calls = timeit.repeat(lambda: laws.young_interval(save_time=20.0, job_mtbf=7200.0), number=1000)
    peer = [sys.argv[1], Path(__file__).with_name("mlsysim_rate.py")]
    theirs = map(float, subprocess.check_output(peer, text=True).split())
    ours = {
        f"One layout in a search of {layouts:,}": layout,
        "One call of `young_interval`": min(calls) / 1000,
    }
    for (name, taken), other in zip(ours.items(), theirs, strict=True):
        print(f"| {name} | {taken:.2g} | mlsysim 0.3.0 | {taken / other:.2g} | |")


def build_the_book(folder: str) -> None:
    build = [Path(sys.executable).with_name("jupyter-book"), "build", Path(__file__).parents[1]]
    taken = timeit.timeit(
        lambda: subprocess.run([*build, "--path-output", folder], check=True, capture_output=True),
        number=1,
    )
    print(f"| Build the book, running every chapter | {taken:.0f} | | | |", flush=True)


def open_the_pages(folder: str) -> None:
    html = Path(folder) / "_build" / "html"
    subprocess.run([sys.executable, Path(__file__).with_name("pages.py"), html], check=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the large jobs extrapolate
    print("| Work | Seconds | Baseline | Time ratio | Memory ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        groups = [library.sweeps(), library.searches(), library.commands(), library.plans()]
        groups += [
            simulation(),
            *(read(Path(folder)) for read in (fault_logs, traces, wide_traces)),
        ]
        for cases in groups:
            for case in cases:
                print(row(case), flush=True)
        build_the_book(folder)
        open_the_pages(folder)
    if len(sys.argv) > 1:
        against_mlsysim()
