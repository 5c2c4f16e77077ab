"""Read the planner's page, and say what the library gives for the same inputs."""

import math
import warnings
from unittest import mock
from urllib.parse import urlencode

import pytest

from prometheus_model import plan_cluster
from prometheus_model.planner import scenario as scenarios
from prometheus_model.planner.results import RESULTS
from prometheus_model.training.search import LAYOUT

PAGE = "book/calculator.html"
_SHOWN = [result for result in RESULTS if result.node not in LAYOUT]
# It is one less a share that is nearly one.
_ABSOLUTE = {"repair_wait": 1e-9}


def go(page, **settings):
    """Change the address without loading the page again."""
    script = "q => { history.replaceState(null, '', q); dispatchEvent(new Event('popstate')) }"
    page.evaluate(script, f"?{urlencode(settings)}")


def read_out(page):
    """The page's results as the fields of a plan."""
    script = "rows => Object.fromEntries(rows.map(row => [row.dataset.node, row.dataset.value]))"
    texts = page.locator(".pm-result").evaluate_all(script)
    values = {r.name: r.in_field(float(texts[r.node])) for r in _SHOWN}
    return {name: x if math.isfinite(x) else None for name, x in values.items()}


def limit(page):
    return page.locator(".pm-limit").get_attribute("data-limit")


def advice(page):
    """Each change that the page offers, in the words of the command."""
    return [f"{text}." for text in page.locator(".pm-changes button > span").all_text_contents()]


def warnings_in(page):
    texts = page.locator(".pm-advice .pm-warnings li").all_text_contents()
    return [text.removeprefix("Warning: ").removesuffix(".") for text in texts]


def quiet_plan(*scenario, **inputs):
    with warnings.catch_warnings(action="ignore"):
        return plan_cluster(*scenario, **inputs)


def _near(value, absolute):
    return None if value is None else pytest.approx(value, rel=1e-6, abs=absolute)


def fields_of(plan):
    """A plan's results, to one part in a million."""
    return {r.name: _near(plan[r.name], _ABSOLUTE.get(r.node, 0)) for r in _SHOWN}


def results_of(*scenario, **inputs):
    """The library's results with no search of the layouts, as on a platform that has none."""
    with mock.patch.object(scenarios, "FOR_TIMING", ["a field that no platform has"]):
        return fields_of(quiet_plan(*scenario, **inputs))
