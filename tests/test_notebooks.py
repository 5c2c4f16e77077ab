"""nbval guards the book only if every output is one that it compares."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from prometheus_model import data
from prometheus_model.models import SUBJECTS

ROOT = Path(__file__).parent.parent
NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted((ROOT / "book").glob("*.ipynb"))}
REFERENCE_PAGES = {
    "index",
    "method",
    "ledger",
    "symbols",
    "tutorial",
    "laws",
    "assumptions",
    "calculator",
}


def silent_passes(notebook):
    """The reasons for which nbval would not notice a changed number."""
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        if cell.execution_count is None:
            yield "never run"
        if re.search(
            "nbval|raises-exception|skip-execution|pytest_validate",
            cell.source + str(cell.metadata),
            re.I,
        ):
            yield "exempted"
        for output in cell.outputs:
            shown = output.get("data", {})
            if output.output_type not in ("display_data", "execute_result"):
                yield "an error or printed text"
            if any(kind.startswith("image/") for kind in shown):
                yield "a bitmap"
            if 'class="dataframe"' in shown.get("text/html", "") or "..." in shown.get(
                "text/plain", ""
            ):
                yield "may be truncated"


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_no_cell_can_pass_silently(name):
    assert not list(silent_passes(NOTEBOOKS[name]))


@pytest.mark.parametrize(
    ("source", "count", "shown", "reason"),
    [
        ("1", None, {}, "never run"),
        ("# NBVAL_IGNORE_OUTPUT", 1, {}, "exempted"),
        ("plot", 1, {"image/png": ""}, "a bitmap"),
        ("frame", 1, {"text/html": '<table class="dataframe">'}, "may be truncated"),
    ],
)
def test_the_guard_catches_each_silent_pass(source, count, shown, reason):
    outputs = [nbformat.v4.new_output("display_data", shown)]
    cell = nbformat.v4.new_code_cell(source, execution_count=count, outputs=outputs)
    assert list(silent_passes(nbformat.v4.new_notebook(cells=[cell]))) == [reason]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_no_notebook_holds_a_local_path(name):
    assert not re.search(
        r"site-packages|/tmp/|/home/|/Users/|/root/", nbformat.writes(NOTEBOOKS[name])
    )


@pytest.mark.parametrize("name", sorted(NOTEBOOKS.keys() - REFERENCE_PAGES))
def test_a_chapter_has_its_parts(name):
    text = "\n".join(cell.source for cell in NOTEBOOKS[name].cells)
    for part in ("agrees(", "verdicts(", "calculator(", "Rule of thumb", "Where the model stops"):
        assert part in text
    assert text.count("{dropdown} Answer") == 2


@pytest.mark.parametrize("page", ["laws", "symbols"])
def test_the_reference_has_every_subject(page):
    text = "".join(cell.source for cell in NOTEBOOKS[page].cells)
    private = ["planner"] if page == "laws" else []
    assert sorted(re.findall(r'\("(\w+)"\)', text)) == sorted([*SUBJECTS, *private])


def test_every_source_is_used():
    text = "".join(map(nbformat.writes, NOTEBOOKS.values()))
    used = {figure.source for figure in data.figures.values()}
    assert [key for key in data.sources() if key not in used and key not in text] == []


def test_a_changed_law_fails_a_stored_table_formula_and_chart(tmp_path):
    shutil.copytree(ROOT / "prometheus_model", tmp_path / "prometheus_model")
    sources = [
        "import altair as alt, pandas as pd\n"
        "from prometheus_model import laws, report\n"
        "frame = pd.DataFrame({'x': laws.ramp_storage(power_step=range(100), ramp_limit=1)})",
        "report.table(frame)",
        "laws.ramp_storage",
        "report.figure(alt.Chart(frame).mark_tick().encode(x='x'), 'Caption', 'Alt text')",
    ]
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "page.ipynb")

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=environment, capture_output=True, text=True
        ).stdout

    nbval = ["-m", "pytest", "--nbval", "--nbval-current-env", "page.ipynb"]
    python(ROOT / "scripts" / "refresh_chapters.py", "page.ipynb")
    assert "4 passed" in python(*nbval)
    module = tmp_path / "prometheus_model" / "models" / "power.py"
    module.write_text(module.read_text().replace("(2 * ramp_limit)", "(3 * ramp_limit)"))
    assert "3 failed, 1 passed" in python(*nbval)
