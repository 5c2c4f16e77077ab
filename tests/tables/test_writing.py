"""Results go where they were sent, whole, and as the text that they are."""

import csv
import errno
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from prometheus_model import InputError
from prometheus_model.tables.writing import write_whole

FILES = Path(__file__).parents[1] / "files"
needs_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    (target := tmp_path / "private.csv").write_bytes(b"old")
    target.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(target)
    write_whole(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert target.stat().st_mode & 0o777 == 0o600
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "path", [".", "x" * 300, pytest.param("/dev/full", marks=needs_full_disk)], ids=range(3)
)
def test_a_place_that_cannot_be_written_is_named(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="cannot write"):
        write_whole(Path(path), b"new")
    assert not list(tmp_path.iterdir())


@needs_full_disk
def test_a_full_disk_under_standard_output():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "prometheus_model", "laws", "--format", "csv"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert result.stderr == "Error: cannot write the result: No space left on device\n"


def limited(limit, most, *words, **options):
    """The command's result under one of the system's limits."""
    resource = pytest.importorskip("resource")
    return subprocess.run(
        [sys.executable, "-u", "-m", "prometheus_model", *words],
        preexec_fn=lambda: resource.setrlimit(getattr(resource, limit), (most, most)),
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def test_a_short_write_is_an_error(tmp_path):
    with open(tmp_path / "laws.csv", "w") as file:
        result = limited("RLIMIT_FSIZE", 8192, "laws", "--format=csv", stdout=file)
    assert (result.returncode, result.stderr) == (
        2,
        "Error: cannot write the result: File too large\n",
    )


def test_a_report_is_written_even_if_nothing_reads_the_output(run, monkeypatch, tmp_path):
    def close(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("prometheus_model.cli.plan_views.print_results", close)
    monkeypatch.setattr("prometheus_model.planner.plots.plan_report", lambda *_, **__: "page")
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    assert run("plan", "--report", tmp_path / "a.html").status == 2
    sys.stdout.close()
    assert (tmp_path / "a.html").read_text() == "page"


def test_a_closed_standard_output(run, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    result = run("laws")
    sys.stdout.close()
    assert (result.status, "is closed" in result.err) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_chart_that_cannot_be_drawn_costs_no_other_result(tmp_path):
    words = ["plan", "reserve=1-3%", "--report", "a.html", "--plot", "a.svg"]
    result = limited("RLIMIT_AS", 6 * 10**9, *words, cwd=tmp_path, stdout=subprocess.PIPE)
    assert (result.returncode, "Goodput" in result.stdout) == (2, True)
    assert result.stderr.startswith("Error: cannot draw a chart")
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]
    assert "cannot draw a chart" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    "words",
    [
        "plan --sweep model=m/config.json,Llama-2-7B --output same.csv",
        "plan --sweep model=m,Llama-2-7B --output link.csv",
        "plan --compare model=m --report same.html",
        "plan --calibrate runs.csv model=Llama-2-7B --sweep reserve=1,2% --output same.csv",
        "plan reserve=1-3% --report new.html --plot m/../new.html",
        "verify --report new.csv",
    ],
)
def test_no_output_replaces_what_was_read_under_any_name(run, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shape = {"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32}
    shape |= {"model_type": "llama", "num_attention_heads": 32, "vocab_size": 32000}
    Path("m").mkdir()
    Path("m/config.json").write_text(json.dumps(shape))
    Path("runs.csv").write_text(
        "model,gpu,gpus,seq,global_batch,tp,step_s\nm,H100,64,4096,64,4,1\n"
    )
    Path("link.csv").symlink_to("m/config.json")
    for name in ("same.csv", "same.html"):
        Path(name).hardlink_to("m/config.json")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    result = run(*words.split())
    assert re.search("Error: .*(is an input|the same file|must end in)", result.err)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_csv_keeps_tabs_and_joiners_in_any_locale():
    command = [
        sys.executable,
        "-m",
        "prometheus_model",
        "verify",
        FILES / "xc2.csv",
        "--format=csv",
    ]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}).decode()
    written, read = (
        list(csv.DictReader(io.StringIO(text)))[1]["statement"]
        for text in (out, (FILES / "xc2.csv").read_text("utf-8"))
    )
    assert "\t" in read
    assert written == f"'{read}"
