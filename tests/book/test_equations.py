"""Which law an equation states."""

import pytest

from prometheus_model import laws
from publishing.equations import law_of, symbols_in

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


@pytest.mark.parametrize(
    ("equation", "others", "names"),
    [
        (r"M = \frac{m}{N}", [], {"job_mtbi", "gpu_mtbi", "active_gpus"}),
        (r"M \approx \max N_\mathrm{m}", [], {"job_mtbi"}),
        (r"M = C", [laws.young_interval], {"job_mtbi", "save_time"}),
        (r"M = e^2 \Delta P \\[3pt]", [laws.improved_mtbi, laws.provisioned_gpus], {"job_mtbi"}),
        (r"\mu = M", [laws.young_interval, laws.peak_memory], {"job_mtbi", "job_mtbf"}),
    ],
)
def test_an_equation_is_explained_by_the_symbols_that_it_shows(equation, others, names):
    assert {v.name for v in symbols_in(equation, laws.job_mtbi, others)} == names
