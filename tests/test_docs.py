"""The examples in the manual give what it says they give."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import prometheus_model
from prometheus_model import show, verify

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


def test_the_readme_gives_every_mismatch_as_computed():
    computed_column = " ".join(
        re.findall(r"^\|.*?\|(.*?)\|.*\|$", PAGES[0].read_text("utf-8"), re.M)
    )
    for check in verify().values():
        if check.verdict in ("reinterpreted", "discrepant"):
            assert show(check.computed) in computed_column


def test_the_readme_counts_the_checks_as_the_ledger_does():
    checks = verify().values()
    tested = [check for check in checks if check.attempts]
    holding = [check for check in tested if check.as_worded.holds]
    strong = [check.test in ("arithmetic", "specification") for check in holding if not check.weak]
    counts = [len(checks), len(tested), len(holding), sum(strong), strong.count(False)]
    paragraph = re.search(r"Of \d+ figures.*?weak check", PAGES[0].read_text("utf-8"), re.S)[0]
    assert list(map(int, re.findall(r"\d+", paragraph))) == [*counts, len(holding) - len(strong)]


def test_the_readme_gives_the_limits_at_scale_as_the_front_page_computes_them():
    front, readme = (ROOT / "book/index.ipynb").read_text("utf-8"), PAGES[0].read_text("utf-8")
    found = re.search(r"up to about (\S+) GPUs, and a million\s.* rated at (.+ GW)", readme)
    assert all(f"'{number}'" in front for number in found.groups())


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in prometheus_model.__all__ if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    "name",
    [n for n in prometheus_model.__all__ if inspect.isfunction(getattr(prometheus_model, n))],
)
def test_a_public_function_has_an_example_that_runs(name):
    names = {"pd": pd} | {n: getattr(prometheus_model, n) for n in prometheus_model.__all__}
    assert passes(names[name].__doc__, names)


def passes(text, names):
    test = doctest.DocTestParser().get_doctest(text, dict(names), "example", None, 0)
    result = doctest.DocTestRunner().run(test)
    return result.attempted > 0 and result.failed == 0
