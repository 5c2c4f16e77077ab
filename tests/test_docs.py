"""The examples in the manual give what it says they give."""

import doctest
import re
import shlex
from pathlib import Path

import nbformat
import pytest

import prometheus_model
from prometheus_model import verify
from prometheus_model.models.contents import MAIN
from prometheus_model.report.quoting import unmarked
from stamp_version import QUOTING, stamped

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [
    found
    for page in PAGES
    for found in re.findall(
        r"^\$ prometheus-model (.*)\n((?:[^$`].*\n)*)", page.read_text("utf-8"), re.M
    )
]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pytest.mark.parametrize(("command", "output"), [found for found in COMMANDS if found[1]])
def test_command_examples(run, command, output):
    result = run(*shlex.split(command))
    assert result.status == 0
    assert result.out.split() == output.split()


@pytest.mark.parametrize("command", [command for command, output in COMMANDS if not output])
def test_a_command_that_is_shown_without_its_output_runs(run, command):
    assert run(*shlex.split(command)).status == 0


def test_claims_examples(write):
    blocks = dict(
        re.findall(r"```(text|toml)\n(.*?)```", (ROOT / "docs/claims.md").read_text("utf-8"), re.S)
    )
    assert verify(write(blocks["text"])).hbm_total.verdict == "discrepant"
    assert verify(write(blocks["toml"], "claims.toml")).hbm_total.verdict == "reinterpreted"


def test_the_readme_gives_the_findings_and_counts_of_the_front_page():
    cells = nbformat.read(ROOT / "book/index.ipynb", 4).cells
    outputs = (output.data for cell in cells for output in cell.get("outputs", ()))
    front = "\n".join(shown.get("text/markdown", "") for shown in outputs)
    readme = " ".join(PAGES[0].read_text("utf-8").split())
    findings = re.findall(
        r"^(\*\*[^\n]*\*\*)$.*?^\[[^\n]*\]\((\S+)\)\.$", unmarked(front), re.M | re.S
    )
    assert len(findings) == 6
    assert [f for f in findings if f[0] not in readme or f"(book/{f[1]})" not in readme] == []
    trust = unmarked(front).partition("[The scorecard]")[2].partition("Few of Meta")[0]
    limits = readme.partition("## Limits")[2].partition("## Doc")[0]
    assert set(re.findall(r"\d+[.,]\d+", trust)) == set(re.findall(r"\d+[.,]\d+", limits))

    tested = [check for check in verify().values() if check.attempts]
    holding = [check for check in tested if check.as_worded.holds]
    strong = [check.test for check in holding if not check.weak]
    consistent = strong.count("arithmetic") + strong.count("specification")
    counts = [len(verify()), len(tested), len(holding)]
    counts += [consistent, len(strong) - consistent, len(holding) - len(strong)]
    paragraph = re.search(r"Of \d+ figures.*?weak check", readme)[0]
    assert list(map(int, re.findall(r"\d+", paragraph))) == counts


@pytest.mark.parametrize("path", QUOTING, ids=lambda path: path.name)
def test_the_version_to_install_and_to_cite_is_the_packages(path):
    text = path.read_text("utf-8")
    assert stamped(text) == text, "run make refresh"
    assert prometheus_model.__version__ not in stamped(text, "99.0.0") != text


def test_the_changelog_starts_with_this_version():
    versions = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)
    assert versions[0] == prometheus_model.__version__


def test_the_manual_leads_with_the_main_laws():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    rows = re.findall(r"^\| (.*?) \| (`.*) \|$", page.partition("\n## ")[0], re.M)
    listed = {heading: re.findall(r"\w+", names) for heading, names in rows}
    assert listed == {heading: names.split() for heading, names in MAIN.items()}


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in prometheus_model.__all__ if f"`{name}`" not in page] == []
