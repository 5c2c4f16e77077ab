"""The examples in the manual give what it says they give."""

import doctest
import re
import shlex
from pathlib import Path

import nbformat
import pytest

import prometheus_model
from prometheus_model import verify
from prometheus_model.report import studies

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


@pytest.mark.parametrize(("command", "output"), COMMANDS)
def test_command_examples(run, command, output):
    result = run(*shlex.split(command))
    assert result.status == 0
    assert result.out.split() == output.split() or not output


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
    findings = re.findall(r"^\d\. (\*\*.*?\*\*).*\]\((\S+)\)$", front, re.M)
    assert len(findings) == 6
    assert [f for f in findings if f[0] not in readme or f"(book/{f[1]})" not in readme] == []
    assert re.search(r"What moves it most is [^.]*", front)[0] in readme

    tally = studies.overview.tally()
    counts = [len(verify()), tally.tested, tally.holding]
    counts += [tally.consistent, tally.independent, tally.weak]
    paragraph = re.search(r"Of \d+ figures.*?weak check", readme)[0]
    assert list(map(int, re.findall(r"\d+", paragraph))) == counts


def test_the_version_to_install_and_to_cite_is_the_packages():
    for name in ("docs/installing.md", "CITATION.cff"):
        text = (ROOT / name).read_text("utf-8")
        versions = re.findall(r"(?:(?<!cff-)[Vv]ersion:? |model-)(\d[\d.]*\d)", text)
        assert set(versions) == {prometheus_model.__version__}


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in prometheus_model.__all__ if f"`{name}`" not in page] == []
