"""Changing figures for one run, citing the library's, and opening results again as claims."""

import json
import re

import pandas as pd
import pytest

from prometheus_model import InputError, ValidityWarning, figures, verify

CLAIMS = "id,published,formula\ngpus,72,\neach,192 GB,\ntotal,13.4 TB,gpus * each\n"
VERDICT = ("id", "published", "verdict", "computed", "computed_low", "test", "support", "weak")


def moved(rows):
    return {r["id"]: (r["was"], r["verdict"]) for r in rows if r["was"] != r["verdict"]}


def verdicts(rows):
    return [[row[field] for field in VERDICT] for row in rows]


def test_a_change_moves_the_verdicts_that_rest_on_it_and_lasts_one_run(run):
    rows = run("verify", "host_power=700 to 900 W", "--format", "json").json
    expected = {"clemente_power": ("plausible", "unexplained")}
    assert moved(rows) == expected
    assert rows == [c.to_dict() for c in verify(changes={"HOST_POWER": "700 to 900 W"}).values()]
    assert moved(run("verify", "--format", "json").json) == {}
    assert figures.host_power.printed.text == "467 to 517 W"


def test_the_table_lists_what_moved(run):
    out = run("verify", "host_power=700 to 900 W").out
    assert "moved 1 verdict: clemente_power from plausible to unexplained" in out
    assert "nvlink_pairs" not in out
    assert "moved no verdicts" in run("verify", "host_power=480 W").out


def test_strict_judges_the_changed_verdicts(run, write):
    assert run("verify", write(CLAIMS), "--strict", "each=186 GB").status == 0
    missed = write("id,published,formula,kind\nu,1 to 2,,assumed\nx,9.0,u")
    assert (verify(missed).x.verdict, run("verify", missed, "--strict").status) == (
        "unexplained",
        1,
    )


def test_claims_may_be_changed_too(run, write):
    path = write(CLAIMS, "a=b.csv")
    assert moved(run("verify", path, "each=186 GB", "--format", "json").json) == {
        "total": ("discrepant", "reproduced")
    }


@pytest.mark.parametrize(
    ("value", "low", "high"), [(800, 158.4, 158.4), ((700, 900), 151.2, 165.6)]
)
def test_a_number_is_exact_and_in_base_units(value, low, high):
    row = verify(changes={"host_power": value}).clemente_power.to_dict()
    assert (row["computed_low"], row["computed_high"]) == pytest.approx((low, high), abs=0.04)


def test_a_change_that_makes_inputs_impossible_fails_only_their_checks():
    checks = verify(changes={"catalina_power": "12 kW", "slice_gpus": 128})
    assert (checks.spare_gpus.verdict, checks.power_swing.verdict) == ("discrepant", "unexplained")
    assert "impossible together" in checks.power_swing.explanation
    assert checks.nvlink_pairs.verdict == "reproduced"
    assert "nan" not in json.dumps([c.to_dict() for c in checks.values()], allow_nan=False).split()
    assert "nan" not in checks._repr_html_().replace("provenance", "")


def test_a_moved_verdict_drops_the_words_that_were_written_for_the_old_one():
    assert "likeliest reason" in verify().catalina_power.explanation
    check = verify(changes={"catalina_power": "about 140 kW"}).catalina_power
    assert (check.verdict, "likeliest reason" in check.explanation) == ("reproduced", False)


def test_a_changed_figure_no_longer_has_its_source():
    row = verify(changes={"catalina_power": "about 125 kW"}).catalina_power.to_dict()
    assert (row["source"], row["evidence"]) == ("changed from about 120 kW", "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["host_pwer=1 W"], "did you mean 'host_power'"),
        (["host_power=700"], "must be power"),
        (["host_power=5 km"], "must be power"),
        (["host_power=lots"], "host_power: 'lots' is not a number"),
        (["host_power=-5 W"], "below zero"),
        (["rack_reserve=5"], "write it with a % sign"),
        (["host_power="], "not id=value"),
        (["host_power=700", "to", "900", "W"], "put quotes round"),
        (["host_power=1 W", "host_power=2 W"], "changed twice"),
        (["host_power=1 W", "Host_Power=2 W"], "changed twice"),
    ],
)
def test_a_bad_change_is_refused(run, words, message):
    result = run("verify", *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("value", [None, float("nan"), True, (1, 2, 3), ("1 W", "2 W")])
def test_a_change_from_python_is_text_or_numbers(value):
    with pytest.raises(InputError, match="host_power: a change is"):
        verify(changes={"host_power": value})


def test_a_change_that_no_check_uses_is_reported():
    with pytest.warns(ValidityWarning, match="no check uses site_pue"):
        verify(changes={"site_pue": "1.5"})


def test_claims_may_cite_the_library_and_their_own_ids_come_first(write):
    rows = "id,published,formula\nsite,70 MW,100000 * h100_power\n"
    checks = verify(write(rows))
    assert (list(checks), checks.site.verdict) == (["site"], "reproduced")
    assert checks.site.test == "specification"
    assert verify(write(rows), changes={"h100_power": "350 W"}).site.verdict == "discrepant"
    assert verify(write(rows + "H100_Power,350 W")).site.computed == 35


@pytest.mark.parametrize("style", ["csv", "json"])
def test_the_ledger_opens_again_as_claims(run, write, style):
    path = write(run("verify", "--format", style).out, f"ledger.{style}")
    again = run("verify", path, "--format", "json")
    assert verdicts(again.json) == verdicts(check.to_dict() for check in verify().values())
    assert again.err == ""


@pytest.mark.parametrize("style", ["csv", "json"])
@pytest.mark.parametrize(
    "words",
    [["host_power=700 to 900 W"], ["fr4_port_wavelengths=8", "catalina_power=about 135 kW"]],
    ids=["assumed", "derived and published"],
)
def test_a_what_if_opens_again_with_its_changes(run, write, style, words):
    first = run("verify", *words, "--format", "json").json
    path = write(run("verify", *words, "--format", style).out, f"what-if.{style}")
    again = run("verify", path, "--format", "json")
    assert (verdicts(again.json), again.err) == (verdicts(first), "")
    assert again.json[0]["changes"] == words[0]
    assert moved(again.json) == moved(first)


@pytest.mark.parametrize("change", ["slice_gpus=128", "clemente_power=0.12 MW"])
def test_a_change_to_a_row_opens_again_with_the_verdicts_that_it_moved(run, write, change):
    written = run("verify", change, "--format", "csv").out
    again = run("verify", write(written), "--format", "json").json
    assert moved(again) == moved(run("verify", change, "--format", "json").json) != {}


def test_a_source_that_only_sounds_like_a_change_is_kept(run, write):
    written = run(
        "verify", write("id,published,source\na,2 kW,changed from a draft"), "--format=csv"
    )
    assert verify(write(written.out, "again.csv")).a.figure.source == "changed from a draft"


def test_a_saved_change_is_as_exact_as_it_was_and_can_be_changed_again():
    saved = verify(changes={"host_power": 800}).to_frame()
    assert (
        verdicts(c.to_dict() for c in verify(saved).values())[-5]
        == verdicts(c.to_dict() for c in verify(changes={"host_power": 800}).values())[-5]
    )
    assert verify(saved).clemente_power.to_dict()["computed_low"] == pytest.approx(158.364)
    assert verify(saved, changes={"HOST_POWER": "480 W"}).clemente_power.verdict == "plausible"


def test_a_what_if_that_was_saved_without_its_changes_says_so():
    saved = verify(changes={"host_power": 800}).to_frame().drop(columns="changes")
    with pytest.warns(ValidityWarning, match="results of a what-if"):
        verify(saved)


def test_a_frame_of_results_opens_again_as_claims():
    rows = [check.to_dict() for check in verify().values()]
    assert verdicts(c.to_dict() for c in verify(pd.DataFrame(rows)).values()) == verdicts(rows)


@pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
def test_users_results_open_again_whole(run, write):
    first = write(
        "id;published;unit;formula;statement;readings\n"
        "a;-3 to 3 dBm;;;=SUM(A1)\nb;13,4;TB\nc;-2;;=-2^2 + 2\nd;$40 billion\ne;500,000 chips\n"
        "f;3,8e25 FLOPs;;'1e25 FLOP' * 3.8\ng;5%\nh;6,7 TB;;b;;\"half: b / 2; twice: 2 * b\"\n"
    )
    written = run("verify", first, "--format", "csv").out
    assert run("verify", write(written, "again.csv"), "--format", "csv").out == written


def test_an_edited_result_gets_a_new_sentence(run, write):
    written = run("verify", write(CLAIMS), "--format", "csv").out
    check = verify(write(written.replace(",13.4 TB,", ",13.8 TB,"))).total
    assert check.verdict == "reproduced"
    assert "13.4" not in check.explanation


def test_results_without_their_readings_say_so(write):
    header = "id,published,formula,verdict,computed,published_low,reading\n"
    with pytest.warns(ValidityWarning, match="lacks their formulas"):
        verify(write(header + "a,2,1,reinterpreted,1,2,doubled"))


def test_inputs_that_are_impossible_only_at_face_value_can_still_give_the_figure():
    check = verify(changes={"hsdp_restart_time": "90 min"}).goodput_pretraining
    assert (check.verdict, check.computed) == ("plausible", None)
    assert 0 < check.support < 0.5
    assert "At face value the inputs are impossible" in check.explanation
    witness = check.as_worded.attainable.nearest(check.as_worded.target).point
    exact = {f.id: float(x) for f, x in zip(check.as_worded.formula.inputs, witness, strict=True)}
    assert verify(changes=exact).goodput_pretraining.computed >= 85


def test_both_sides_are_given_where_an_assumption_can_fail_on_both():
    assert re.search(r"only if .* is [\d.]+ to [\d.]+%", verify().rack_reserve.explanation)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_range_that_reaches_a_zero_divisor_is_searched_without_a_warning(write):
    check = verify(write("id,published,formula,kind\nu,0 to 50%,,assumed\nx,8,ceil(1 / u)")).x
    assert check.as_worded.interval.high == float("inf")
