"""The verdicts on Prometheus, and proof that each could have gone the other way."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sentences import assert_true, recheck

from prometheus_model import InputError, figures, show, verify
from prometheus_model.audit import summary
from prometheus_model.audit.ledger import audit
from prometheus_model.data.citing import sources

PINNED = {
    ("discrepant", "arithmetic"): """san_miguel_hbm_bandwidth catalina_power bag_bandwidth
        prometheus_capacity prometheus_earlier_gpus""",
    ("reinterpreted", "arithmetic"): "example_overhead example_slice_overhead",
    ("reinterpreted", "specification"): "catalina_hbm_total",
    ("unexplained", "model"): "fibre_length",
    ("plausible", "model"): "clemente_power",
    ("weak", "model"): """power_swing power_step rack_reserve goodput_pretraining goodput_rl
        clemente_performance_gain switch_count optics_count""",
    ("weak", "arithmetic"): "scale_site_power example_slice_share",
    ("weak", "measurement"): "scale_current_gpus",
    ("reproduced", "arithmetic"): """blast_radius_gain spare_gpus example_racks
        example_provisioned_gpus mtbi_target catalina_gpus_per_rack catalina_io_per_gpu
        catalina_nvlink clemente_hbm_gain clemente_hbm_total clemente_nvlink san_miguel_nvlink
        block_gpus region_gpus""",
    ("reproduced", "specification"): """nvlink_pairs nvlink_pair_rate catalina_compute_trays
        h100_io_per_gpu stock_gb200_io_per_gpu catalina_hbm_per_gpu catalina_fp16 catalina_fp8
        catalina_fp4 catalina_hbm_bandwidth clemente_hbm_per_gpu clemente_fp4_gain
        clemente_softmax_gain clemente_io_per_gpu clemente_fp4 clemente_nvlink_per_gpu
        san_miguel_hbm_per_gpu san_miguel_hbm_bandwidth_per_gpu san_miguel_fp4 san_miguel_fp8
        san_miguel_nvlink_per_gpu zr_threshold switch_capacity fr4_lite_rate""",
}
CHECKED = [id for id, check in verify().items() if check.attempts]
HOLDING = [id for id in CHECKED if verify()[id].reading]


def verdict_if(id, **changes):
    return recheck(figures[id], changes).verdict


def test_the_verdicts():
    expected = {id: kind for kind, ids in PINNED.items() for id in ids.split()}
    found = {
        id: ("weak" if summary.is_weak_pass(check) else check.verdict, check.test)
        for id, check in verify().items()
        if check.attempts
    }
    assert found == expected


@pytest.mark.parametrize(
    ("id", "worded", "other"),
    [
        ("example_overhead", 100 * 4888 / 32768, 100 * 4888 / 37656),
        ("example_slice_overhead", 12.5, 100 / 9),
        ("catalina_hbm_total", 13.824, 13.392),
        ("san_miguel_hbm_bandwidth", 1382.4, None),
    ],
)
def test_the_findings(id, worded, other):
    row = verify()[id].to_dict()
    assert (row["computed"], row["reading_computed"]) == pytest.approx((worded, other))


def test_one_slip_is_one_finding():
    assert [[c.figure.id for c in rows] for rows in summary.findings(verify().values())] == [
        ["prometheus_capacity"],
        ["prometheus_earlier_gpus"],
        ["san_miguel_hbm_bandwidth"],
        ["bag_bandwidth"],
        ["catalina_power"],
        ["example_overhead", "example_slice_overhead"],
        ["catalina_hbm_total"],
        ["fibre_length"],
    ]


@pytest.mark.parametrize(
    ("id", "own", "other"),
    [
        ("catalina_fp8", "gb200_fp8_sparse", "5,000 TFLOPS"),
        ("catalina_fp4", "gb200_fp4_sparse", "10,000 TFLOPS"),
        ("san_miguel_fp4", "rubin_fp4", "50,000 TFLOPS"),
    ],
)
def test_the_platforms_flops_hold_on_different_bases(id, own, other):
    assert figures[id].basis == figures[own].basis == ("sparse" if "catalina" in id else "dense")
    assert verdict_if(id, **{own: other}) == "discrepant"


def test_the_fall_in_interruptions_is_no_mismatch():
    assert verify().interruptions_reduction.verdict == "given"
    assert "99.6%" in verify().interruptions_reduction.explanation


@pytest.mark.parametrize("id", CHECKED)
def test_a_row_is_true_as_it_stands_and_with_its_figure_moved_to_either_side(id):
    check, unit = verify()[id], figures[id].printed.unit.text
    assert_true(check)
    lowest = min(tried.interval.low for tried in check.attempts)
    highest = max(tried.interval.high for tried in check.attempts)
    for moved in (lowest / 1.5, highest * 1.5):
        failing = recheck(figures[id], {id: show(moved, unit, 5)})
        blames_nobody = check.test in ("model", "measurement")
        assert failing.was == check.verdict
        assert failing.verdict == ("unexplained" if blames_nobody else "discrepant")
        assert_true(failing)
    corrected = recheck(figures[id], {id: check.as_worded.value})
    assert corrected.verdict in ("reproduced", "plausible")
    assert_true(corrected)


@pytest.mark.parametrize("id", CHECKED)
def test_a_row_is_true_when_any_input_moves(id):
    for figure in verify()[id].as_worded.formula.inputs:
        for factor in (0.7, 1.3):
            changes = {figure.id: float(f"{figure.value * factor:.3g}")}
            assert_true(recheck(figures[id], changes), changes)


def test_a_row_opens_with_no_id_and_no_false_digit():
    for check in verify().values():
        assert "_" not in check.explanation + check.to_dict()["together"], check
        if check.test in ("model", "measurement"):
            ours = re.sub("“.*?”", "", check._opening)
            numbers = [x.replace(",", "").strip("0.") for x in re.findall(r"\d[\d,.]*", ours)]
            assert max(len(x.replace(".", "")) for x in numbers) <= 3, check


@pytest.mark.parametrize("id", ["mtbi_training", "zr_rate", "dsf_gpus", "firmware_fleet_time"])
def test_what_only_a_chosen_input_would_pass_is_given(id):
    assert verify()[id].verdict == "given"


def test_every_check_has_the_same_machine():
    """No check takes another figure for the GPUs in service, or for the power of Catalina's."""
    readings = [r for c in verify().values() for r in (*c.attempts, c._implied) if r]
    users = {id: set() for id in ("gb200_power", "gb200_provisioned_power", "scale_current_gpus")}
    for reading in readings:
        for figure in reading.formula.inputs:
            users.get(figure.id, set()).add(reading.figure.id)
    assert list(users.values()) == [set(), set(), {"prometheus_earlier_gpus"}]
    assert figures.catalina_gpu_power.value == figures.gb200_provisioned_power.value


def test_a_rows_own_words_hold_no_number_and_no_verdict():
    numbers = r"\b(?<!Llama )(?!20\d\d)\d|\b(two|four|eight|sixty|seventy|twice|million)"
    verdicts = r"\b(holds?|fails?(?! independently)|agrees?|exactly|also lists|fairly|only if)\b"
    for check in verify().values():
        words = re.sub(r"\{.*?\}", "", check.figure.explanation)
        assert not re.search(
            f"{numbers}|{verdicts}",
            re.sub("of two|8K|ConnectX-7|800ZR|the two racks", "", words),
            re.I,
        ), check
        assert ("{check}" in (check.figure.explanation or "{check}")) == bool(check.attempts)
        assert re.fullmatch(r"[A-Z][^{}]{25,700}\.", check.explanation), check


@pytest.mark.parametrize("id", [id for id in HOLDING if verify()[id].support is not None])
def test_support_is_the_share_of_assumed_values_at_which_a_run_holds(id):
    check, random = verify()[id], np.random.default_rng(1)
    assumed = check.reading.assumptions
    held = [
        check.reading.over(
            instead={f.id: (x, x) for f, x in zip(assumed, draw, strict=True)}
        ).meets(check.reading.target)
        for draw in random.uniform(
            *np.array([f.printed.interval for f in assumed]).T, (300, len(assumed))
        )
    ]
    assert check.support == pytest.approx(np.mean(held), abs=0.08)


def test_clementes_power_could_not_be_catalinas():
    assert verdict_if("clemente_power", clemente_power="about 120 kW") == "unexplained"


def test_catalinas_parts_give_one_of_metas_figures_capped_and_the_other_at_the_rating():
    for power, held in [("960 W", [True, False]), ("1,200 W", [False, True])]:
        checks = verify(changes={"catalina_gpu_power": power})
        ids = ("catalina_power", "catalina_earlier_power")
        assert [checks[id]._implied.holds for id in ids] == held


def test_the_assumed_ranges_end_where_their_sources_do():
    value = {id: figure.value for id, figure in figures.items()}
    rest = [
        value[rack] / value["domain_gpus"] - value["gb200_power"]
        for rack in ("stock_gb200_power", "stock_gb200_estimate")
    ]
    assert figures.host_power.printed.interval == pytest.approx(rest, abs=0.5)
    second = value["split_gb200_estimate"] - value["stock_gb200_estimate"]
    assert figures.second_rack_power.printed.interval.low == pytest.approx(second)
    assert figures.catalina_gpu_power.printed.interval.high == value["gb200_power"]
    assert figures.run_gpus.printed.interval == figures.job_gpus.printed.interval


def test_an_exact_count_is_not_excused_by_a_vague_input():
    assert verify().example_racks.as_worded.interval == (520, 525)
    assert verdict_if("example_racks", example_racks="524") == "discrepant"


def test_a_cycle_in_the_ledger_would_be_refused():
    circular = replace(figures.slice_gpus, formula="domain_gpus - spare_gpus")
    with pytest.raises(InputError, match="cycle"):
        audit((dict(figures) | {"slice_gpus": circular}).values())


def test_a_plausible_figure_says_where_it_stops_holding():
    narrower = recheck(figures.clemente_power, {"host_power": "200 to 800 W"})
    limit = narrower.as_worded.limit("host_power")
    assert limit == pytest.approx((128_250 / 72 - 1400.5, 141_750 / 72 - 1399.5), abs=0.1)


def test_every_value_has_its_source_and_evidence_mark():
    for figure in figures.values():
        assert figure.statement
        # A card shows it alone, so it cannot lean on the row above.
        assert not re.search(
            r"^The same|\b(in|of|on|at|for) (that|those|such) (?!of|on )", figure.statement
        )
        assert figure.evidence
        assert (figure.evidence == "assumed") == (figure.kind == "assumed")
        assert figure.source in sources() or figure.kind == "assumed"
