"""The range of a law's results over ranges of its inputs."""

import math

import pytest

from prometheus_model import (
    laws,
)
from prometheus_model.core.intervals import Interval, bounds


def test_an_interval_finds_a_peak_between_the_corners():
    assert laws.swing_storage.interval(
        power_step=1, period=1, duty=(0.13, 0.71)
    ).high == pytest.approx(0.25, rel=1e-12)


def test_an_interval_may_be_open_ended_or_have_many_inputs():
    assert laws.job_mtbi.interval(gpu_mtbi="over 2 s", active_gpus=2) == (1, math.inf)
    assert bounds(lambda *terms: sum(terms), [Interval(1, 2)] * 40) == (40, 80)
