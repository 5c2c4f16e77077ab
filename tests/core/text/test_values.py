"""One reader of a typed value, whichever command it is typed into."""

import pytest

from prometheus_model import Figure, InputError, ValidityWarning, plan_cluster, symbols, verify
from prometheus_model.core.text.press import read_claim
from prometheus_model.core.variable import read_setting, read_span

WORDINGS = ["nearly 4,000", "over 4k", "four thousand GPUs", "~4 000", "4 x 10^3", "4,000+", "4e3"]


@pytest.mark.parametrize("text", WORDINGS)
def test_every_command_reads_a_wording_alike(run, text):
    mtbi = run("eval", "job_mtbi", "gpu_mtbi=4000 min", f"active_gpus={text}", "--unit=min")
    assert mtbi.out == "job_mtbi = 1 min\n"
    assert plan_cluster(active_gpus=text, step_time=1)["active_gpus"] == 4000
    assert verify(changes={"example_active_gpus": text}).example_active_gpus.figure.value == 4000


@pytest.mark.parametrize(("word", "value"), [("yes", 1), ("No", 0), ("TRUE", 1), (False, 0)])
def test_a_switch_takes_yes_and_no(word, value):
    assert symbols.fsdp.read(word) == read_setting(symbols.fsdp, word) == value
    with pytest.raises(InputError):
        symbols.reserve.read(word)


def test_a_switch_is_not_set_halfway_in_a_plan_or_a_sweep():
    with pytest.raises(InputError, match="must be 0 or 1"):
        plan_cluster(fsdp=0.5)
    with pytest.raises(InputError, match="must be 0 or 1"):
        plan_cluster(step_time=1).sweep(fsdp=[0, 0.5])


@pytest.mark.parametrize("text", ["2-10 MW", "between 2 and 10 MW", "6 ± 4 MW", "several MW"])
def test_a_range_in_any_wording_is_a_span_and_never_one_value(text):
    assert read_span(symbols.site_limit, text) == (2e6, 1e7)
    with pytest.raises(InputError, match="is a range, and one value is needed"):
        symbols.site_limit.read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("nearly 20.736", "ambiguous"), ("$500", "pure number"), ("over 5 to 9", "an open end")],
)
def test_a_hedge_excuses_no_mistake(text, cause):
    with pytest.raises(InputError, match=cause):
        read_span(symbols.active_gpus, text)


def test_things_other_than_gpus_are_not_counted_as_gpus_in_silence():
    with pytest.raises(InputError, match="it counts GPUs"):
        symbols.active_gpus.read("500 servers")
    with pytest.raises(InputError, match="racks are taken for GPUs"):
        symbols.active_gpus.read(Figure("count", read_claim("500 racks")))
    assert symbols.domain_gpus.read("8 GPUs per node") == 8
    with pytest.warns(ValidityWarning, match="'halls' is taken as a label"):
        assert symbols.active_gpus.read("500 halls") == 500


@pytest.mark.parametrize(
    ("variable", "text", "value"),
    [
        (symbols.active_gpus, "1m", 1e6),
        (symbols.total_parameters, "405b", 405e9),
        (symbols.total_parameters, "1.5t", 1.5e12),
        (symbols.distance, "1m", 1),
    ],
)
def test_a_small_letter_multiplies_only_a_count(variable, text, value):
    assert variable.read(text) == value


def test_a_range_may_be_in_capitals():
    assert read_span(symbols.active_gpus, "10K TO 20K") == read_span(
        symbols.active_gpus, "10k to 20k"
    )
