"""Users' fault logs."""

import doctest
import json
import warnings
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from prometheus_model import InputError, ValidityWarning, analyse_faults, data
from prometheus_model.faults import analysis, survival

GENERATED = files("prometheus_model.data") / "generated_faults.csv"
LOG = pd.read_csv(GENERATED, comment="#", parse_dates=["start", "end"])
FLEET = {"nodes": 128, "gpus_per_node": 8, "span": "120 d"}
WORDS = ["--nodes", "128", "--gpus-per-node", "8", "--span", "120 d"]
EXPECTED = analyse_faults(LOG, **FLEET).to_dict()
TIMES = ["start", "end"]
quiet = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


def spelled(spelling, zone=None):
    def spell(times):
        return (times.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else times).dt.strftime(
            spelling
        )

    return LOG.assign(**{name: spell(LOG[name]) for name in TIMES})


def offsets(unit, origin="2026-01-01"):
    return LOG.assign(
        **{name: (LOG[name] - pd.Timestamp(origin)) / pd.Timedelta(1, unit) for name in TIMES}
    )


def events(log, start="fault_start", end="fault_end"):
    rows = log.reset_index(names="ticket").melt(
        ["ticket", "node"], var_name="event", value_name="time"
    )
    return rows.dropna().replace({"event": {"start": start, "end": end}})


def same(found):
    return found.to_dict() | {"read": EXPECTED["read"]} == pytest.approx(EXPECTED)


def test_a_log_worked_by_hand():
    log = pd.DataFrame(
        [("a", 0, 4), ("a", 2, 3), ("b", 2, 10), ("c", 9, None)],
        columns=["node", "start_h", "end_h"],
    )
    report = analyse_faults(log, nodes=4, gpus_per_node=2, span="20 h")
    assert (report.faults, report.mtbi_gpu_hours, report.simultaneous_faults) == (4, 40, 1)
    assert (report.open_repairs, report.overlapping_faults, report.down_at_once_max) == (1, 1, 2)
    assert report.down_at_once_mean == pytest.approx((4 + 8 + 11) / 20)
    assert (report.repair_median_hours, report.repair_mean_hours) == pytest.approx((6, 24 / 3))
    assert report.weibull_shape is None


def test_an_open_repair_is_censored_and_not_dropped():
    rows = [("a", 0, None), ("b", 1, None), ("c", 2, 3), ("d", 3, 5), ("e", 4, 50)]
    report = analyse_faults(pd.DataFrame(rows, columns=["node", "start_h", "end_h"]), **FLEET)
    assert (report.faults, report.repair_median_hours, report.repair_p90_hours) == (5, 46, None)


def test_the_statistics_against_scipy():
    random = np.random.default_rng(0)
    times, finished = np.round(5 * random.weibull(0.7, 500), 1) + 0.1, random.random(500) < 0.8
    shape, _, scale = stats.weibull_min.fit(times, floc=0)
    likelihood = stats.weibull_min.logpdf(times, shape, 0, scale).sum()
    assert survival.fit_weibull(times) == pytest.approx((shape, scale, likelihood), rel=1e-4)
    at, going = survival.kaplan_meier(times, finished)
    assert going == pytest.approx(
        stats.ecdf(stats.CensoredData.right_censored(times, ~finished)).sf.evaluate(at)
    )
    assert survival.quantile(*survival.kaplan_meier(np.arange(4.0), np.ones(4, bool)), 0.5) == 1.5


def test_independent_faults_need_the_spares_that_independence_predicts():
    random = np.random.default_rng(0)
    starts = random.uniform(0, 5000, 50_000)
    log = pd.DataFrame(
        {
            "node": random.integers(2000, size=50_000),
            "start_d": starts,
            "end_d": starts + random.exponential(1, 50_000),
        }
    )
    report = analyse_faults(log, nodes=2000, gpus_per_node=8, span="5000 d")
    assert report.down_at_once_p99 == report.independent_p99 == 18
    assert report.weibull_shape == pytest.approx(1, abs=0.02)


def test_stepfuns_log_and_the_summary_that_the_book_ships():
    trace = Path(__file__).parents[3] / "shared/reference/infinitehbd/fault_trace.json"
    if not trace.exists():
        pytest.skip("StepFun's trace is not beside this checkout")
    with pytest.warns(ValidityWarning, match="read as days"):
        report = analyse_faults(trace, nodes=400, gpus_per_node=8, span="348 d")
    assert (report.faults, report.independent_p99, report.down_at_once_p99) == (584, 17, 31)
    assert (
        round(report.mtbi_gpu_hours),
        round(report.weibull_shape, 3),
        round(report.repair_median_hours, 1),
    ) == (45764, 0.624, 20.4)
    shipped = json.loads(data.read_text("stepfun_summary.json"))["report"]
    assert shipped.pop("curves") == asdict(report)["curves"]
    assert shipped | {"read": ""} == pytest.approx(report.to_dict() | {"read": ""})


@pytest.mark.parametrize(
    ("span", "start", "days_down"),
    [
        ("2026-03-01 to 2026-04-01", "2026-03-06", 26),
        ("2026-02-10 to 2026-03-13", "2026-03-06", 7),
        ("31 d", "2026-03-06", 26),
        ("31 d", "46087", 26),
        ("31 d", "5", 26),
        ("3 d", "2026-03-06", 3),
    ],
)
def test_an_open_repair_lasts_to_the_end_of_the_span(span, start, days_down):
    log = pd.DataFrame({"node": ["a"], "start (d)": [start], "end (d)": ["Unknown"]})
    with warnings.catch_warnings(record=True, action="always") as caught:
        report = analyse_faults(log, nodes=10, gpus_per_node=8, span=span)
    assert report.down_at_once_mean * report.span_days == pytest.approx(days_down)
    is_guess = " to " not in span and start != "5"
    assert ["give the dates" in str(warning.message) for warning in caught] == [True] * is_guess


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S",
        "%m/%d/%y %H:%M:%S",
        "%d %b %Y %H:%M:%S UTC",
        "%B %d, %Y at %I:%M:%S%p",
        "%a %b %d %H:%M:%S %Y",
        "%d/%b/%Y:%H:%M:%S +0000",
        "%Y%m%dT%H%M%S",
        "%Y%m%d%H%M%S",
        "%b %d, %Y @ %I:%M:%S\u202f%p",
        "[%Y-%m-%d %H:%M:%S +0000 UTC]",
        "%Y-%m-%d_%H:%M:%S.%f",
        "%d-%b-%y %H:%M:%S",
        "%Y-%m-%d %H:%M:%S,000",
    ],
)
def test_usual_spellings_of_a_date(write, spelling):
    assert same(analyse_faults(write(spelled(spelling).to_csv(index=False)), **FLEET))


@pytest.mark.parametrize(
    ("spelling", "options"),
    [
        ("%Y-%m-%d %H:%M:%S%z", {}),
        ("%a, %d %b %Y %H:%M:%S %Z", {}),
        ("%Y-%m-%d %H:%M:%S", {"timezone": "America/New_York"}),
    ],
)
def test_time_zones_across_a_change_of_the_clocks(spelling, options):
    assert same(analyse_faults(spelled(spelling, "America/New_York"), **FLEET, **options))


LAYOUTS = {
    "days": offsets("D"),
    "hours": offsets("h"),
    "unix seconds": offsets("s", "1970-01-01"),
    "unix milliseconds": offsets("ms", "1970-01-01"),
    "spreadsheet serials": offsets("D", "1899-12-30"),
    "unit in the header": offsets("min").set_axis(
        ["Host Name", "Start (min)", "End [min]"], axis=1
    ),
    "other names": LOG.set_axis(["SERVER", "failedAt", "Resolved-At"], axis=1),
    "shuffled": LOG.sample(frac=1, random_state=0),
    "events": events(LOG),
    "events as states": events(offsets("D"), "DOWN", "Up").rename(columns={"event": "state"}),
    "durations": LOG.assign(end=LOG["end"] - LOG["start"]).rename(columns={"end": "duration"}),
    "repair hours": LOG.assign(end=(LOG["end"] - LOG["start"]) / pd.Timedelta("1h")).rename(
        columns={"end": "repair_hours"}
    ),
    "date and time apart": spelled("%H:%M:%S")
    .add_suffix("_time")
    .rename(columns={"node_time": "node"})
    .join(spelled("%d/%m/%Y")[TIMES].add_suffix("_date")),
    "open spelled out": spelled("%Y-%m-%d %H:%M:%S").fillna("N/A"),
}


@quiet
@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_as_frames_and_as_files(write, name):
    assert same(analyse_faults(LAYOUTS[name], **FLEET))
    assert same(analyse_faults(write(LAYOUTS[name].to_csv(index=False)), **FLEET))


@quiet
def test_formats(write, tmp_path):
    LOG.to_excel(tmp_path / "log.xlsx", index=False, startrow=2, startcol=1)
    paths = [
        tmp_path / "log.xlsx",
        write(offsets("ms", "1970-01-01").to_json(orient="records"), "log.json"),
        write(LOG.to_json(orient="records", lines=True, date_format="iso"), "log.jsonl"),
        write(("Faults; 2026\n\n" + offsets("h").to_csv(sep=";", decimal=",")).encode("utf-16")),
    ]
    assert all(same(analyse_faults(path, **FLEET)) for path in paths)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (
            "node,start,end\na,01/02/2026,03/04/2026",
            "line 2, column 'start': '01/02/2026' could.*`date_order=\"dmy\"`",
            {"date_order": "dmy"},
        ),
        (
            "node,host,start,end\na,b,2026-01-01,2026-01-02",
            "'node' or 'host'; pick one with `columns={\"node\": ...}`",
            {"columns": {"node": "Host"}},
        ),
        (
            "box,start,end\na,2026-01-01,2026-01-02",
            'no node column.*`columns={"node": ...}`',
            {"columns": {"node": "box"}},
        ),
        ("node,start,end\na,1,2\nb,2,3", "no unit; give it with `time_unit`", {"time_unit": "h"}),
        (
            "node,start,end\na,2026-01-01 10:00Z,2026-01-02 10:00",
            "has no time zone.*`timezone`",
            {"timezone": "UTC"},
        ),
        (
            "node,time,type,x\na,2026-01-01,GPU,down",
            "line 2, column 'type': 'GPU' is neither.*`columns={\"event\": ...}`",
            {"columns": {"event": "x"}},
        ),
    ],
)
@quiet
def test_what_is_ambiguous_names_the_option_that_settles_it(write, content, message, options):
    with pytest.raises(InputError, match=message):
        analyse_faults(write(content), **FLEET)
    assert analyse_faults(write(content), **FLEET, **options).faults == content.count("\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,2026-01-05,2026-01-04", "line 3: the fault ends before it starts"),
        ("b,,2026-01-04", "line 3: the column 'start' is empty"),
        (",2026-01-03,2026-01-04", "line 3: the column 'node' is empty"),
        ("b,2026-02-30,", "line 3, column 'start': cannot read"),
        ("b,2026-13-01,", "line 3, column 'start': cannot read"),
        ("b,Jan 5 10:00,", "line 3, column 'start': cannot read 'Jan 5'"),
        ("b,2026-01-03,soon", "line 3, column 'end': cannot read 'soon'"),
        ("b,2026-01-03 25:00,", "no such time of day"),
        ("b,2026-01-03 10:00 IST,", "'IST' is unknown or ambiguous"),
        ("b,13/01/2026,01/14/2026", "puts the day first, but"),
        ("One fault in all", "line 3"),
        ("\n".join(f"n{i},2026-01-01," for i in range(128)), "names 129 nodes, but nodes is 128"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named(write, rows, message):
    with pytest.raises(InputError, match=message):
        analyse_faults(write(f"node,start,end\na,2026-01-01,2026-01-02\n{rows}"), **FLEET)


def test_an_end_event_with_no_start_is_named(write):
    with pytest.raises(InputError, match="line 3: this end comes before any start"):
        analyse_faults(write("node,time_h,event\na,5,start\na,2,end"), **FLEET)


@pytest.mark.parametrize(
    ("log", "span", "message"),
    [
        (LOG[["node", "start"]], "120 d", "found no end times"),
        (pd.concat([LOG, LOG[:1]]), "120 d", "same node and start as another: 1"),
        (LOG, "60 d", "all of them are counted"),
    ],
)
def test_what_looks_wrong_is_counted_with_a_warning(log, span, message):
    with pytest.warns(ValidityWarning, match=message):
        assert analyse_faults(log, **FLEET | {"span": span}).faults == len(log)


def test_the_command(run):
    found = run("failures", GENERATED, *WORDS, "--format", "json").json
    assert found == pytest.approx(EXPECTED | {"read": found["read"]})
    assert run("failures", GENERATED, *WORDS, "--format", "csv").out.startswith("faults,nodes,")
    assert (
        f"independent faults would need {EXPECTED['independent_p99']}"
        in run("failures", GENERATED, *WORDS).out
    )
    assert "span: '120' needs a unit" in run("failures", GENERATED, *WORDS, "--span", "120").err


def test_one_fault_gives_what_it_can(run, write):
    path = write("node,start,end\na,2026-01-01,")
    assert run("failures", path, *WORDS, "--format", "json").json["weibull_shape"] is None
    assert "this log cannot tell" in run("failures", path, *WORDS).out


def test_plots_are_written_and_never_over_the_log(run, write, tmp_path):
    assert run("failures", GENERATED, *WORDS, "--plot", tmp_path / "faults.svg").status == 0
    assert "If independent" in (tmp_path / "faults.svg").read_text("utf-8")
    log = write(GENERATED.read_bytes(), "log.html")
    assert "is an input" in run("failures", log, *WORDS, "--plot", log).err
    assert "cannot write" in run("failures", log, *WORDS, "--plot", tmp_path / "no" / "a.svg").err
    assert log.read_bytes() == GENERATED.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["faults.svg", "log.html"]


def test_times_of_day_are_not_taken_for_offsets(write):
    with pytest.raises(InputError, match="holds times of day"):
        analyse_faults(write("node,start,end\na,10:00:00,11:00:00"), **FLEET)


def test_three_decimals_after_a_comma_are_not_thousands(write):
    path = write("node;start_h;end_h\na;1,250;3,250\nb;10,125;12,125\nc;30,500;32,500\n")
    with pytest.warns(ValidityWarning, match="1,250 was read as 1.250"):
        report = analyse_faults(path, nodes=10, gpus_per_node=8, span="2 days")
    assert report.repair_median_hours == pytest.approx(2)


def test_the_reports_examples_run():
    result = doctest.testmod(analysis)
    assert result.attempted
    assert not result.failed
