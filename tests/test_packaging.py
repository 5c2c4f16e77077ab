"""The package works the same wherever it is installed and however Python is started."""

import os
import re
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest

import prometheus_model

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """A folder that holds the wheel's contents."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


def test_a_wheel_has_none_of_the_sites_machinery_and_plugs_into_no_other_program(unpacked):
    (wheel,) = distributions(path=[str(unpacked)])
    assert wheel.version == prometheus_model.__version__
    assert wheel.entry_points.groups == {"console_scripts"}
    assert [file for file in wheel.files if file.suffix in (".js", ".css", ".html", ".pth")] == []
    builders = re.compile(r"^ *(from|import) (sphinx|docutils|myst_nb)", re.M)
    assert [f for f in wheel.files if f.suffix == ".py" and builders.search(f.read_text())] == []


def test_a_wheel_works_from_another_directory(unpacked):
    script = "import prometheus_model as p; print(p.__file__, p.verify().example_racks.computed)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=unpacked, text=True)
    assert output.split() == [str(unpacked / "prometheus_model" / "__init__.py"), "523.0"]


def test_no_law_depends_on_the_hash_seed():
    script = (
        "from prometheus_model import laws; print([(x, x.latex, x.text) for x in laws.values()])"
    )
    seeds = (os.environ | {"PYTHONHASHSEED": seed} for seed in "123")
    assert (
        len({subprocess.check_output([sys.executable, "-c", script], env=env) for env in seeds})
        == 1
    )
