"""A law gives the same numbers in Python and in Vega."""

import math

import numpy as np
import pytest
import vega
from small_laws import declare, x
from sympy.codegen.cfunctions import expm1, log1p

from prometheus_model import (
    laws,
)


def test_a_ceiling_is_not_fooled_by_floats():
    assert math.ceil(100 * (1 + 0.1)) == 111
    racks, inputs = laws.provisioned_domains, {"active_gpus": 100, "slice_gpus": 1}
    assert racks(**inputs, reserve=0.1) == racks.exact(**inputs, reserve="10%") == 110
    assert racks(**inputs, reserve=np.array([0.1])) == [110]
    assert vega.evaluate([racks.vega(active_gpus="100", slice_gpus="1", reserve="0.1")]) == [110]
    assert racks(active_gpus=10**14, slice_gpus=1, reserve=0) == 10**14


def test_vega_keeps_its_precision_near_zero():
    small = [declare(lambda f=f: f(x)).vega(x="1e-12") for f in (expm1, log1p)]
    assert vega.evaluate(small) == pytest.approx([1e-12, 1e-12], rel=1e-9, abs=0)


def test_vega_gives_nan_for_what_python_refuses():
    assert math.isnan(vega.evaluate([laws.rack_spares.vega(domain_gpus="8", slice_gpus="64")])[0])
