"""A reader changes a figure at the top of a chapter, and runs it all."""

import re
from functools import partial

import nbformat
import pytest
from test_notebooks import CHAPTERS, NOTEBOOKS, code_of

from prometheus_model.report.quoting import unmarked
from publishing import runner


@pytest.fixture(scope="module")
def rerun(tmp_path_factory):
    with runner.workers() as pool:
        yield partial(run_changed, pool, tmp_path_factory.mktemp("changed") / "chapter.ipynb")


def run_changed(pool, path, name, **changes):
    """The chapter's text after its first cell, and its notices."""
    notebook = nbformat.from_dict(NOTEBOOKS[name])
    top = next(cell for cell in notebook.cells if cell.cell_type == "code")
    for id, value in changes.items():
        assert f"{id}=None" in top.source
        top.source = top.source.replace(f"{id}=None", f"{id}={value!r}")
    nbformat.write(notebook, path)
    notebook = nbformat.reads(pool.submit(runner.run, path).result(), 4)
    notebook.cells = [cell for cell in notebook.cells if cell.id != top.id]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in outputs} <= {"display_data", "execute_result"}
    shown = (o.data.get(kind, "") for o in outputs for kind in ("text/markdown", "text/html"))
    return unmarked("\n".join(shown)), list(runner.notices_in(notebook))


def test_another_overhead_rewrites_one_sentence_and_flags_another(rerun):
    text, notices = rerun("racks", example_overhead="about 15%")
    assert "Meta gives the margin as about 15% (your value), and that holds as worded." in text
    assert "about 13%" not in text
    sentence = "That names the first denominator and gives the second number."
    assert f"{sentence} **⚠ No longer true with these inputs: “{sentence}”**" in text
    assert len(notices) == 3


def test_a_rack_with_no_spare_gpus_flags_what_the_chapter_says_of_them(rerun):
    text, notices = rerun("racks", slice_gpus=72)
    assert "33,552" in text  # 456 working racks and 10 in reserve, of 72 GPUs each
    assert notices


@pytest.mark.parametrize(
    ("name", "follows"),
    [
        ("index", "would have 11 seconds"),  # 15% of 20,000 h over a million GPUs
        ("mtbi", "That is 5.5 minutes on"),  # 15% of 20,000 h over 32,768 GPUs
        ("goodput", "is about 230,000"),  # 20,000 h over 320 s
    ],
)
def test_another_mtbi_leaves_no_trace_of_the_published_one(rerun, name, follows):
    mtbi = "20,000 GPU-hours"
    text, notices = rerun(name, mtbi_training=mtbi, mtbi_after_fixes=mtbi)
    assert follows in text
    assert re.findall(r".{30}\b(?:47|54),000 GPU", text) == []
    assert notices


def suggestions(name):
    """The values that a chapter's first cell suggests."""
    return dict(re.findall(r'(\w+)=None,  # such as "(.*)"', code_of(name)[0].source))


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_runs_on_all_that_it_suggests_and_prints_no_impossible_number(rerun, name):
    assert suggestions(name)
    text, _ = rerun(name, **suggestions(name))
    prose = re.sub(r"(?s:<table.*?</table>)|\$+.*?\$+", "", text)
    negative = r"(?<=[a-z] )−\d(?![^,\n]*(?:dB|ps/))"  # only a level or a dispersion may be
    assert re.findall(rf".{{0,30}}(?:\bnan\b|∞|{negative}|No value with)", prose) == []


@pytest.mark.parametrize("changes", [{"slice_gpus": 60}, {"rack_reserve": "5%"}])
def test_other_rules_for_spares_take_metas_percentage_off_the_curve(rerun, changes):
    text, notices = rerun("racks", **changes)
    assert "and that follows on neither way of counting" in text
    assert any("lies on the lower curve" in notice for notice in notices)
    assert "These verdicts take your value of" in text
    assert not re.search(r"short −", text)


def test_a_sum_is_placed_by_its_own_value_and_not_by_its_verdict(rerun):
    text, _ = rerun("compute", san_miguel_hbm_bandwidth_per_gpu="22 TB/s")
    assert re.search(r"= 1,584 TB/s.\s.*1,425 to 1,575 TB/s, and the sum falls outside", text)


def test_inputs_that_the_ledger_cannot_take_leave_the_rest_of_a_chapter(rerun):
    text, _ = rerun("goodput", hsdp_restart_time="20 min", wide_fault_share="100%")
    assert "No verdicts with these inputs" in text
    assert "a fault costs a large job 20 minutes" in text


def test_a_job_too_large_for_the_island_is_flagged_and_leaves_the_rest_of_its_chapter(rerun):
    text, notices = rerun("power", example_active_gpus="1,000,000")
    assert "about 820 MW of load vanishes" in text
    assert any("on Socrates South" in notice for notice in notices)
