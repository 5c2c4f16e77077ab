"""Which law an equation states."""

import pytest

from prometheus_model import laws
from publishing.equations import law_of

NAMED = [laws.job_mtbi, laws.peak_memory, laws.young_interval, laws.provisioned_gpus]


@pytest.mark.parametrize(
    ("equation", "law"),
    [
        (r"M = \frac{m}{N}", laws.job_mtbi),
        (laws.peak_memory.latex, laws.peak_memory),
        (laws.provisioned_gpus.latex, laws.provisioned_gpus),
        (r"P = 2 x", laws.provisioned_gpus),
        (r"\tau \approx \sqrt{2 C \mu}", laws.young_interval),
        (r"M = 2 x", None),  # two of these laws have that symbol
        (r"\frac{P}{N} \approx 1", None),
    ],
)
def test_an_equation_is_known_by_its_symbol_or_its_formula(equation, law):
    assert law_of(equation, NAMED) is law
