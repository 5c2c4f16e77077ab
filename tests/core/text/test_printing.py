"""Numbers for people to read."""

import pytest

from prometheus_model import show


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0.14917, "%"), "14.9%"),
        ((1382.4e12, "TB/s"), "1,382 TB/s"),
        ((9.999,), "10"),
        ((-0.0,), "0"),
        ((3.8e25,), "3.8e+25"),
    ],
)
def test_printing(arguments, text):
    assert show(*arguments) == text
