"""The examples in docstrings give what they say, on classes and methods as well as functions."""

import doctest
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import prometheus_model

PACKAGE = Path(prometheus_model.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for pattern in ("core/**/*.py", "audit/*.py", "charts/*.py", "report/*.py")
    for path in sorted(PACKAGE.glob(pattern))
    if "Examples\n" in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_run_with_only_the_public_names(module):
    names = {"pd": pd} | {n: getattr(prometheus_model, n) for n in prometheus_model.__all__}
    result = doctest.testmod(import_module(module), globs=names)
    assert result.attempted > 0
    assert result.failed == 0
