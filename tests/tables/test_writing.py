"""Results go where they were sent, whole, and as the text that they are."""

import csv
import io
import os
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
