"""Long arrays, which are computed a piece at a time."""

import numpy as np
import pytest

from prometheus_model import (
    InputError,
    laws,
)
from prometheus_model.core.chunks import PIECE


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_long_array_gives_what_its_parts_give_and_is_checked_to_its_end(order):
    slices = np.asarray(np.arange(5 * (PIECE + 1)).reshape(5, -1) % 72 + 1, order=order)
    assert (laws.rack_spares(domain_gpus=72, slice_gpus=slices) == 72 - slices).all()
    slices[-1, -1] = 73
    with pytest.raises(InputError, match="slice_gpus = 73"):
        laws.rack_spares(domain_gpus=72, slice_gpus=slices)


@pytest.mark.filterwarnings("error")
def test_an_overflow_reaches_its_limit_quietly_in_every_piece():
    times = {"interval": 1, "save_time": 1, "restart_time": 1000}
    assert not laws.checkpoint_goodput(job_mtbf=np.ones(5 * PIECE), **times).any()
