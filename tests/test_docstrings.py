"""The examples in docstrings give what they say, on classes and methods as well as functions."""

import doctest
import inspect
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import prometheus_model

PACKAGE = Path(prometheus_model.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if "Examples\n" in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_run_with_only_the_public_names(module):
    names = {"pd": pd} | {n: getattr(prometheus_model, n) for n in prometheus_model.__all__}
    result = doctest.testmod(import_module(module), globs=names)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize(
    "name",
    [n for n in prometheus_model.__all__ if inspect.isfunction(getattr(prometheus_model, n))],
)
def test_a_public_function_gives_its_parameters_its_result_and_an_example(name):
    function = getattr(prometheus_model, name)
    parameters, _, rest = inspect.getdoc(function).partition("Returns\n---")
    listed = " ".join(line.partition(":")[0] for line in parameters.splitlines() if line[:1] != " ")
    listed = listed.partition("Parameters ---")[2].replace(",", " ").replace("*", "").split()
    assert [p for p in inspect.signature(function).parameters if p not in listed] == []
    assert "Examples\n---" in rest
