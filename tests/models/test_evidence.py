"""Every law has the evidence that its kind needs. scripts/spoil_laws.py proves that it bites."""

import doctest
import re
from pathlib import Path

import pytest

from prometheus_model import laws, show
from prometheus_model.core.declaring import KINDS
from prometheus_model.models import planning, variables_of

EVERY_LAW = [*laws.values(), *planning.LAWS]
TESTED = {
    name
    for path in Path(__file__).parents[1].rglob("test_*.py")
    for names in re.findall(r"mark\.evidence\((.*?)\)", path.read_text("utf-8"), re.S)
    for name in re.findall(r'"(\w+)"', names)
}


def is_derived(law):
    return law.kind == "derived"


@pytest.mark.parametrize(
    "law",
    [
        # A worked number follows the formula, so it is no evidence that a derivation is right.
        pytest.param(
            law, id=law.name, marks=[] if is_derived(law) else pytest.mark.evidence(law.name)
        )
        for law in EVERY_LAW
    ],
)
def test_the_worked_number(law):
    assert f"{law.name}(" in law.example
    names = {"laws": laws, "show": show, law.name: law}
    test = doctest.DocTestParser().get_doctest(law.example, names, law.name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("law", EVERY_LAW, ids=lambda law: law.name)
def test_a_law_has_a_kind_and_the_test_that_it_needs(law):
    assert law.kind in KINDS
    assert law.evidence
    assert law.kind == "definition" or law.name in TESTED


def test_evidence_is_claimed_only_for_laws_that_exist():
    assert {law.name for law in EVERY_LAW} >= TESTED


def test_the_command_shows_the_kind_and_the_evidence(run):
    law = laws.bubble_time
    (record,) = run("laws", law.name, "--format=json").json
    assert (record["kind"], record["evidence"]) == ("derived", law.evidence)
    assert f"Kind derived Evidence {law.evidence}" in " ".join(run("laws", law.name).out.split())


@pytest.mark.parametrize("law", planning.LAWS, ids=lambda law: law.name)
def test_a_private_law_prints_with_a_letter_for_each_variable(law):
    letters = [variable.tex for variable in variables_of(law)]
    assert len(letters) == len(set(letters))
