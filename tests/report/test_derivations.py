"""The check that closes a derivation."""

import pytest

from prometheus_model import laws, symbols
from prometheus_model.report import (
    agrees,
)


def test_a_wrong_derivation_is_refused():
    with pytest.raises(AssertionError, match="differs from ramp_storage"):
        agrees(symbols.power_step**2 / symbols.ramp_limit, laws.ramp_storage)
