"""The verdicts on Prometheus, and proof that each could have gone the other way."""

import csv
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

from prometheus_model import InputError, data, figures, verify
from prometheus_model.audit.checks import Check, attempt
from prometheus_model.audit.formulas import read_formula
from prometheus_model.audit.ledger import audit
from prometheus_model.core.intervals import Interval
from prometheus_model.core.wording import read_printed

PINNED = {
    "discrepant": "san_miguel_hbm_bandwidth",
    "reinterpreted": """example_overhead example_slice_overhead interruptions_reduction
        catalina_hbm_total catalina_fp8 catalina_fp4""",
    "plausible": """zr_threshold catalina_power clemente_power power_swing power_step
        rack_reserve goodput_pretraining goodput_rl firmware_fleet_time
        clemente_performance_gain
        bag_bandwidth fibre_length switch_count optics_count""",
    "reproduced": """scale_site_power blast_radius_gain spare_gpus example_racks
        example_provisioned_gpus example_slice_share mtbi_target nvlink_pairs nvlink_pair_rate
        catalina_gpus_per_rack catalina_io_per_gpu h100_io_per_gpu stock_gb200_io_per_gpu
        catalina_hbm_per_gpu catalina_nvlink catalina_hbm_bandwidth clemente_hbm_per_gpu
        clemente_hbm_gain clemente_fp4_gain clemente_softmax_gain clemente_io_per_gpu
        clemente_hbm_total clemente_fp4 clemente_nvlink_per_gpu clemente_nvlink
        san_miguel_hbm_per_gpu san_miguel_hbm_bandwidth_per_gpu san_miguel_fp4 san_miguel_fp8
        san_miguel_nvlink_per_gpu san_miguel_nvlink switch_capacity""",
}
CHECKED = [id for id, check in verify().items() if check.attempts]


def verdict_if(id, printed):
    figure = replace(figures[id], printed=printed)
    formulas = [("as worded", figure.formula), *figure.readings]
    return Check(
        figure, tuple(attempt(figure, name, read_formula(text, figures)) for name, text in formulas)
    ).verdict


def test_the_verdicts():
    expected = {id: verdict for verdict, ids in PINNED.items() for id in ids.split()}
    assert {id: verify()[id].verdict for id in CHECKED} == expected


@pytest.mark.parametrize(
    ("id", "worded", "other"),
    [
        ("example_overhead", 100 * 4888 / 32768, 100 * 4888 / 37656),
        ("example_slice_overhead", 12.5, 100 / 9),
        ("catalina_hbm_total", 13.824, 13.392),
        ("catalina_fp8", 360, 720),
        ("catalina_fp4", 720, 1440),
        ("interruptions_reduction", 100 - 8000 * 24 / 47000 / 10, 99),
        ("san_miguel_hbm_bandwidth", 1382.4, None),
    ],
)
def test_the_findings(id, worded, other):
    row = verify()[id].to_dict()
    assert (row["computed"], row["reading_computed"]) == pytest.approx((worded, other))


@pytest.mark.parametrize("id", [id for id in CHECKED if verify()[id].reading])
def test_a_figure_that_holds_fails_when_moved_to_the_wrong_side(id):
    printed, attempts = figures[id].printed, verify()[id].attempts
    highest = max(tried.interval.high for tried in attempts) * 1.001
    lowest = min(tried.interval.low for tried in attempts) * 0.999
    moves = [
        Interval(highest, highest + printed.interval.high - printed.interval.low)
    ] * math.isfinite(highest)
    moves += [Interval(0, lowest)] * (lowest > 0 and math.isfinite(printed.interval.high))
    assert moves
    for moved in moves:
        assert verdict_if(id, replace(printed, interval=moved, face=moved.low)) == "discrepant"


@pytest.mark.parametrize("id", [id for id in CHECKED if not verify()[id].as_worded.holds])
def test_a_figure_that_fails_holds_when_set_to_the_computed_value(id):
    corrected = read_printed(f"{verify()[id].computed:.6f} {figures[id].printed.unit.text}")
    assert verdict_if(id, corrected) == "reproduced"


def test_an_exact_count_is_not_excused_by_a_vague_input():
    assert verify().example_racks.as_worded.interval == (520, 525)
    assert verdict_if("example_racks", read_printed("524")) == "discrepant"


@pytest.mark.parametrize("id", CHECKED)
def test_no_check_depends_on_its_own_figure(id):
    def ancestors(name):
        formulas = " ".join([figures[name].formula, *dict(figures[name].readings).values()])
        parents = {word for word in re.findall(r"\b\w+\b(?![(=])", formulas) if word in figures}
        return parents.union(*map(ancestors, parents - {id}))

    assert ancestors(id)
    assert id not in ancestors(id)


def test_a_cycle_in_the_ledger_would_be_refused():
    circular = replace(figures.slice_gpus, formula="domain_gpus - spare_gpus")
    with pytest.raises(InputError, match="cycle"):
        audit((dict(figures) | {"slice_gpus": circular}).values())


def test_a_plausible_figure_says_where_it_stops_holding():
    low, high = verify().catalina_power.as_worded.limit("host_power")
    assert (low, high) == pytest.approx((114e3 / 72 - 1200.5, 126e3 / 72 - 1199.5), abs=0.1)


def test_every_row_has_one_finished_sentence():
    for check in verify().values():
        assert re.fullmatch(r"[A-Z0-9][^{}]{30,280}\.", check.explanation), check
        assert ". " not in check.explanation, check


def test_flops_rows_state_their_basis():
    for id in ("catalina_fp8", "catalina_fp4", "clemente_fp4", "san_miguel_fp8", "san_miguel_fp4"):
        assert figures[id].basis == ("sparse" if "catalina" in id else "dense")
        assert figures[id].basis in verify()[id].explanation


def test_every_value_has_its_source_and_evidence_mark():
    sources = data.sources()
    for figure in figures.values():
        assert figure.statement
        assert figure.evidence
        assert (figure.evidence == "assumed") == (figure.kind == "assumed")
        assert figure.source in sources or figure.kind == "assumed"


def test_the_ledger_matches_the_list_of_published_figures():
    listing = Path(__file__).parents[2] / "shared" / "published-figures.csv"
    if not listing.exists():
        pytest.skip("the list of published figures is not beside this checkout")
    listed = {
        row["id"]: row["published"] for row in csv.DictReader(listing.read_text().splitlines())
    }
    assert {id: verify()[id].figure.printed.text for id in listed} == listed
