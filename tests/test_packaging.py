"""The package works the same wherever it is installed and however Python is started."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_wheel_works_from_another_directory(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    script = "import prometheus_model as p; print(p.__file__, p.verify().example_racks.computed)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.split() == [str(tmp_path / "prometheus_model" / "__init__.py"), "523.0"]


def test_no_law_depends_on_the_hash_seed():
    script = (
        "from prometheus_model import laws; print([(x, x.latex, x.text) for x in laws.values()])"
    )
    seeds = (os.environ | {"PYTHONHASHSEED": seed} for seed in "123")
    assert (
        len({subprocess.check_output([sys.executable, "-c", script], env=env) for env in seeds})
        == 1
    )
