"""What every notebook of the book must be, for nbval to guard it and for Jupyter to show it."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from prometheus_model import convert, data, show, verify
from prometheus_model.data.citing import sources
from prometheus_model.models import CONTENTS
from prometheus_model.report.quoting import unmarked
from publishing.runner import notices_in, run, workers
from refresh_chapters import as_stored

ROOT = Path(__file__).parents[2]
NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted((ROOT / "book").glob("*.ipynb"))}
REFERENCE_PAGES = {
    "index",
    "method",
    "ledger",
    "tutorial",
    "laws",
    "assumptions",
    "calculator",
    "bibliography",
}
CHAPTERS = sorted(NOTEBOOKS.keys() - REFERENCE_PAGES)


def code_of(name):
    """A notebook's cells of Python."""
    cells = (cell for cell in NOTEBOOKS[name].cells if cell.cell_type == "code")
    return [cell for cell in cells if not cell.source.startswith("%%prose")]


def text_of(name):
    """The Markdown that a notebook shows, whether it was typed or a cell wrote it."""
    shown = (
        [cell.source]
        if cell.cell_type == "markdown"
        else [output.data.get("text/markdown", "") for output in cell.outputs]
        for cell in NOTEBOOKS[name].cells
    )
    return unmarked("\n\n".join(part for parts in shown for part in parts))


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
            if any(kind in ("image/png", "image/jpeg") for kind in shown):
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


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_stored_as_refresh_leaves_it_and_no_sentence_is_stale(name):
    assert (ROOT / "book" / f"{name}.ipynb").read_text("utf-8") == as_stored(NOTEBOOKS[name])
    assert list(notices_in(NOTEBOOKS[name])) == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_text_has_no_markup_that_jupyter_shows_raw(name):
    raw = r"\{[\w:]+\}`|^(?::::|```\{|: )|\{\{ |@[a-z]+\d{4}"
    assert re.findall(raw, text_of(name), re.M) == []


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_code_is_never_hidden_and_imports_only_what_is_offered(name):
    allowed = {"prometheus_model", "prometheus_model.report", "prometheus_model.simulate"}
    allowed |= {"altair", "numpy", "pandas", "sympy", "importlib.resources", "warnings"}
    for cell in code_of(name):
        assert not {"remove-input", "remove-cell"} & set(cell.metadata.get("tags", ()))
        for node in ast.walk(ast.parse(re.sub(r"^%.*", "", cell.source, flags=re.M))):
            if isinstance(node, ast.Import):
                assert {alias.name for alias in node.names} <= allowed
            assert not isinstance(node, ast.ImportFrom) or node.module in allowed
            assert not isinstance(node, ast.Assert), "it would stop a reader who changes an input"


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_opens_with_its_inputs_and_ends_with_limits_and_problems(name):
    assert "\ninputs(" in code_of(name)[0].source
    assert re.findall(r"^## (.*)", text_of(name), re.M)[-2:] == [
        "Where the model stops holding",
        "Problems",
    ]
    assert text_of(name).count("<summary>Answer</summary>") >= 2


@pytest.mark.parametrize("name", CHAPTERS)
def test_an_argument_is_in_cells_that_jupyter_leaves_open(name):
    for cell in code_of(name)[1:]:
        assert bool(cell.outputs) == cell.metadata.get("jupyter", {}).get("source_hidden", False)
    between_braces = re.findall(
        r"\{\{ (.+?) \}\}", "".join(c.source for c in NOTEBOOKS[name].cells)
    )
    assert [code for code in between_braces if len(code) > 88] == []


def test_no_two_chapters_show_the_same_verdict():
    calls = re.findall(
        r"verdicts\(([^)]*)", "".join(c.source for n in CHAPTERS for c in code_of(n))
    )
    ids = re.findall(r'"(\w+)"', "".join(calls))
    assert ids
    assert sorted(ids) == sorted(set(ids))


def test_the_glossary_lists_each_term_under_a_chapter_that_explains_it():
    glossary = (ROOT / "book" / "glossary.md").read_text("utf-8")
    listed = re.findall(r"^\*\*(.+?)\*\*: .*\]\(([\w-]+)\.ipynb", glossary, re.M)
    bold = [
        (term, name)
        for name in CHAPTERS
        for term in re.findall(r"\*\*(.+?)\*\*", text_of(name))
        if term[-1] not in ".?:"  # those lead a paragraph
    ]
    assert sorted((t.lower(), n) for t, n in listed) == sorted((t.lower(), n) for t, n in bold)
    assert len({term.lower() for term, _ in listed}) == len(listed)


def test_the_parts_that_a_chapter_lists_add_up_to_the_ledgers_sum():
    total = show(verify().catalina_power._implied.value, "kW")
    assert f"| In all | | | {total} |" in text_of("power")
    miles = re.search(r"([\d.]+) million miles inside and ([\d.]+) million", text_of("backbone"))
    in_ledger = convert(verify().fibre_length.as_worded.value, "miles") / 1e6
    assert sum(map(float, miles.groups())) == pytest.approx(in_ledger, abs=0.01)


def test_the_laws_page_follows_the_contents():
    text = "\n".join(cell.source for cell in NOTEBOOKS["laws"].cells)
    headings = re.findall(r"^## (.*)", text, re.M)
    assert re.findall(r'reference\("(.*)"\)', text) == headings
    assert [heading for heading in headings if heading != "The planner's own"] == list(CONTENTS)


@pytest.mark.parametrize(
    ("chapter", "pattern"),
    [
        ("racks", r"[\d,]{5,}"),
        ("mtbi", r"\d+ seconds(?= to)"),
        ("compute", r"\d+ PFLOPS(?= would)"),
        ("power", r"\d+ MW(?=,)|0\.\d"),
        ("optics", r"[\d.]+ km"),
        ("million", r"[\d.]+ GW|\d+%|\d[\d,]{4,}"),
        ("peers", r"\d\.\d+"),
    ],
)
def test_the_front_page_gives_the_numbers_that_a_chapter_opens_with(chapter, pattern):
    sections = re.split("\n##+ ", text_of("index"))[1:-1]
    (section,) = (text for text in sections if f"]({chapter}.ipynb" in text)
    opening = text_of(chapter).partition("\n## ")[0]
    numbers = re.findall(pattern, re.sub(r"\]\(.*?\)", "", section))
    assert numbers
    assert [number for number in numbers if number not in opening] == []


def test_the_first_line_of_a_chapter_prints_nothing_on_a_second_run(tmp_path):
    lines = {
        line for n in NOTEBOOKS for c in code_of(n) for line in re.findall("%.*_ext.*", c.source)
    }
    cells = [nbformat.v4.new_code_cell(source) for source in (*lines, *lines, "%%prose\nText")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "page.ipynb")
    with workers() as pool:
        ran = nbformat.reads(pool.submit(run, tmp_path / "page.ipynb").result(), 4)
    assert [len(cell.outputs) for cell in ran.cells] == [0, 0, 1]


def test_a_sources_note_says_how_much_of_it_was_read():
    notes = [source["note"] for source in sources().values() if "note" in source]
    assert [note for note in notes if not re.search(r"\bread\b", note, re.I)] == []


def test_every_source_is_used():
    text = "".join(cell.source for notebook in NOTEBOOKS.values() for cell in notebook.cells)
    used = {figure.source for figure in data.figures.values()}
    assert [key for key in sources() if key not in used and key not in text] == []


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
