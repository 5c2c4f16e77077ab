"""Each flag that no other test gives on the command line has its effect there."""

import pandas as pd
import pytest
from surface import RELEASED

from prometheus_model import __version__

PLAN = ["plan", "active_gpus=1024", "step_time=1s", "--format", "json"]
RUN = ["model=Llama-3.1-8B", "gpus=8", "seq=2048", "global_batch=64"]
FLEET = ["--nodes", "2", "--gpus-per-node", "8", "--span", "100 d"]
GPU_FILE = ["--gpu-file", RELEASED / "gpus-1.csv"]


def test_version_and_help(run):
    assert run("--version").out.split()[-1] == __version__
    assert "Usage" in run("-h").out
    assert "--seed" in run("plan", "-h").out


def test_explain(run):
    tree = run(*PLAN, "gpu_mtbi=1024 GPU-hours", "--explain", "job_mtbi").json
    assert (tree["name"], tree["value"]) == ("job_mtbi", 3600)
    assert [part["name"] for part in tree["inputs"]] == ["gpu_mtbi", "active_gpus"]


def test_inputs(run):
    rows = {row["name"]: row for row in run(*PLAN, "reserve=7%", "--inputs").json}
    assert (rows["reserve"]["value"], rows["reserve"]["kind"]) == (0.07, "user")
    assert rows["domain_gpus"]["kind"] == "published"


def test_seed(run):
    unseeded, zero, one = (
        run(*PLAN, "pue=1.1-1.5", *seed).json["percentiles"]["site_power_w"]
        for seed in ([], ["--seed", 0], ["--seed", 1])
    )
    assert unseeded == zero != one


@pytest.mark.parametrize(("result", "mover"), [("site_power_w", "pue"), ("job_mtbi_s", "gpu_mtbi")])
def test_tornado(run, result, mover):
    tornado = run(*PLAN, "pue=1.1-1.5", "gpu_mtbi=40k-60k GPU-hours", "--tornado", result).json[
        "tornado"
    ]
    assert (tornado["result"], [row["input"] for row in tornado["inputs"]]) == (result, [mover])


def test_vary_assumed(run):
    assert run(*PLAN).json["percentiles"] is None
    power = run(*PLAN, "--vary-assumed").json["percentiles"]["site_power_w"]
    assert power["p5"] < power["p95"]


def test_gpu_file(run, write):
    runs = write("model,gpu,gpus,seq,global_batch\nLlama-3.1-8B,Twin,8,2048,64", "runs.csv")
    for words in (["predict", runs], ["layout", *RUN, "gpu=Twin"], [*PLAN, "platform=Twin"]):
        assert run(*words).status == 2
        assert run(*words, *GPU_FILE).status == 0


@pytest.mark.parametrize(
    ("log", "flags", "hours"),
    [
        ("p,q,r\na,1 h,4 h", "--node-column p --start-column q --end-column r", 3),
        ("node,start,p\na,1 h,4 h", "--duration-column p", 4),
        ("node,p,q\na,1 h,down\na,6 h,up", "--time-column p --event-column q", 5),
        ("node,start,end\na,1,3", "--time-unit d", 48),
        ("node,start,end\na,01/02/2026,01/03/2026", "--date-order dmy", 28 * 24),
        ("node,start,end\na,01/02/2026,01/03/2026", "--date-order mdy", 24),
        ("node,start,end\na,2026-01-01 10:00Z,2026-01-01 13:00", "--timezone Europe/Oslo", 2),
    ],
)
def test_how_a_fault_log_is_read(run, write, log, flags, hours):
    words = ["failures", write(log, "log.csv"), *FLEET, "--format", "json"]
    assert run(*words, *flags.split()).json["repair_mean_hours"] == hours
    unaided = run(*words)
    assert unaided.status == 2 or unaided.json["repair_mean_hours"] != hours


@pytest.mark.parametrize(
    ("trace", "flags", "interval"),
    [
        ("p,power_w\n0 s,5\n2 s,7\n4 s,9", "--time-column p", 2),
        ("time_s,p,q\n0,1,4\n2,3,4\n4,5,4", "--power-column p --power-column q --unit W", 2),
        ("time_s,p,power_w\n0,a,1\n0,b,4\n2,a,3\n2,b,4\n4,a,5\n4,b,4", "--gpu-column p", 2),
        ("time,power_w\n0,5\n2,7\n4,9", "--time-unit min", 120),
        ("time,power_w\n01/02/2026,5\n01/03/2026,7\n01/04/2026,9", "--date-order mdy", 86400),
        (
            "time,power_w\n2026-01-01 10:00Z,5\n2026-01-01 11:01,7\n2026-01-01 11:02,9",
            "--timezone Europe/Oslo",
            60,
        ),
    ],
)
def test_how_a_trace_is_read(run, write, trace, flags, interval):
    words = ["power-trace", write(trace, "trace.csv"), "--format", "json"]
    aided, unaided = run(*words, *flags.split()), run(*words)
    assert (aided.json["interval_s"], aided.json["peak_w"]) == (interval, 9)
    assert unaided != aided


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ("faults-1.csv", ["failures", "--nodes", "8", "--gpus-per-node", "8", "--span", "10 d"]),
        ("trace-1.csv", ["power-trace", "--interval", "0.1 s"]),
        ("runs-1.csv", ["predict"]),
    ],
)
def test_sheet(run, tmp_path, stored, words):
    table, path = pd.read_csv(RELEASED / stored, dtype=str), tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.concat([table, table.head(1)]).to_excel(book, sheet_name="Other", index=False)
        table.to_excel(book, sheet_name="Wanted", index=False)
    words = [*words, "--format", "json"]
    assert run(*words, path, "--sheet", "Wanted").json == run(*words, RELEASED / stored).json
