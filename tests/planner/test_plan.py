"""The planner, as its users would use it."""

import csv
import io
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from prometheus_model import (
    InputError,
    UnreachableError,
    best_layouts,
    compare_plans,
    laws,
    plan_cluster,
    plan_report,
    quantity,
)
from prometheus_model.data.hardware import known_hardware
from prometheus_model.planner.inputs import INPUTS, WORDS
from prometheus_model.planner.results import RESULTS
from prometheus_model.simulate.job import Faults, Recovery, simulate

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
ROOT = Path(__file__).parents[2]


def plan(**inputs):
    """A measured step spares each test the search for a layout."""
    return plan_cluster(**{"step_time": "2 s"} | inputs)


def test_the_default_is_metas_example(run):
    found = run("plan", "--format=json").json
    assert (found["domains"], found["provisioned_gpus"]) == (523, 37656)
    assert found["rack_power_w"] == 523 * 120e3
    assert found["job_mtbi_s"] == pytest.approx(54_000 * 3600 / 32768)
    assert found["capital_cost"] is None
    job = {"model": "Llama-3.1-405B", "precision": "FP8", "seq": 8192, "global_batch": 8192}
    assert found["step_s"] == pytest.approx(  # the plan's job spans two buildings
        best_layouts(**job, gpu="Catalina", gpus=32768).step_s[0], rel=0.01
    )
    assert found["days"] * 86400 * found["goodput"] == pytest.approx(
        15e12 / 2**26 * found["mean_step_s"]
    )


def test_a_small_cluster_worked_by_hand():
    found = plan(
        platform="Clemente",
        active_gpus=640,
        reserve="10%",
        oversubscription=1,
        copper_share="100%",
        switch_power="1 kW",
        optic_power="10 W",
        pue=1.5,
        load_factor="100%",
        idle_share=0,
        ramp_limit="1 kW/s",
        air_share="100%",
        gpu_price="$1k",
        optic_price="100 USD",
        energy_price="$100/MWh",
        rental_price="$2 per GPU-hour",
    )
    site, hours = (11 * 135e3 + 38 * 1e3 + 1584 * 10) * 1.5, found["days"] * 24
    expected = {"domains": 11, "spare_gpus": 152, "tiers": 2, "switches": 38, "optics": 1584}
    expected |= {"site_power_w": site, "rack_positions": 77, "ramp_time_s": 896}
    expected |= {"ramp_storage_j": 896e3 * 896 / 2, "capital_cost": 792e3 + 158_400}
    busy = 640 / 792 * (1 - found["repair_wait"])
    expected |= {"energy_cost": site * busy * hours / 1e4, "rental_cost": 792 * 2 * hours}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["currency"] == "USD"


def test_goodput_and_the_wall_clock_mtbi_match_a_simulation():
    times = {"restart_time": 900, "save_time": 20, "flight_time": 30, "wide_share": 1}
    found = plan(active_gpus=8000, gpu_mtbi="8000 GPU-hours", repair_time=0, steady_loss=0, **times)
    gap = next(row["value"] for row in found.explain("goodput").rows() if row["name"] == "job_mtbf")
    recovery = Recovery(interval=found["checkpoint_interval_s"], **times)
    outcome = simulate(Faults(gap), recovery, 2000 * 86400)
    assert gap < 0.75 * found["job_mtbi_s"]
    assert outcome.goodput == pytest.approx(found["goodput"], rel=0.01)
    assert 2000 * 86400 / outcome.interruptions == pytest.approx(found["job_mtbi_s"], rel=0.02)
    larger = found.changed(active_gpus=16_000)
    recovery = Recovery(interval=larger["checkpoint_interval_s"], **times)
    counted = 500 * 86400 / simulate(Faults(gap / 2), recovery, 500 * 86400).interruptions
    assert larger["wall_clock_mtbi_s"] == pytest.approx(counted, rel=0.02)
    assert larger["job_mtbi_s"] < 0.75 * counted


def test_a_mix_adds_up_and_runs_at_the_pace_of_the_slowest():
    mix = plan_cluster(platform="25% catalina + 75% Clemente", active_gpus=4096)
    parts = [
        plan(platform="Catalina", active_gpus=1024),
        plan(platform="clemente", active_gpus=3072),
    ]
    for field in ("domains", "racks", "rack_power_w", "swing_w"):
        assert mix[field] == pytest.approx(sum(part[field] for part in parts))
    assert mix["step_s"] == plan_cluster(active_gpus=4096)["step_s"]


@pytest.mark.parametrize(
    ("name", "target", "field", "limit", "past"),
    [
        ("active_gpus", {"site_power": "1 GW"}, "site_power_w", 1e9, lambda x: x + 1),
        ("active_gpus", {"rack_power_w": "1e9"}, "rack_power_w", 1e9, lambda x: x + 1),
        ("active_gpus", {"goodput": "85%"}, "goodput", 0.85, lambda x: x + 1),
        ("gpu_mtbi", {"goodput": 0.85}, "goodput", 0.85, lambda x: x * 0.9999),
        ("restart_time", {"goodput": "85%"}, "goodput", 0.85, lambda x: x * 1.0001),
        ("checkpoint_interval", {"goodput": "85%"}, "goodput", 0.85, lambda x: x * 0.9999),
    ],
)
def test_a_solved_plan_just_meets_its_target(name, target, field, limit, past):
    solved = plan().solve(name, **target)
    beyond = plan(**{name: past(solved["solved"]["value"])})
    sign = 1 if field == "goodput" else -1
    assert sign * solved[field] >= sign * limit > sign * beyond[field]


def test_the_gpus_needed_to_finish_in_time(run):
    found = run("plan", "--target", "days=90", "--format=json").json
    assert found["days"] <= 90 < plan_cluster(active_gpus=found["active_gpus"] - 1)["days"]


def test_an_unreachable_target_gives_the_best_and_what_limits_it(run):
    result = run("plan", "step_time=2s", "--target", "goodput=99%", "--for", "restart_time")
    best = plan(restart_time=0)["goodput"]
    assert result.status == 1
    assert f"The best is {100 * best:.1f}%, at restart_time = 0 s" in result.err
    assert "lowering steady_loss" in result.err
    with pytest.raises(UnreachableError):
        plan().solve(site_power="1 kW")


def test_the_shipped_scenarios_label_their_guesses():
    hyperion = plan_cluster("hyperion")
    assert 4.99e9 < hyperion["site_power_w"] <= 5e9
    assert "user" not in set(plan_cluster("Million").inputs().query("name != 'platform'")["kind"])
    assert plan_cluster("hyperion", active_gpus=64, step_time="1 s")["solved"] is None


@pytest.mark.parametrize("platform", ["San Miguel", "H100", "50% Catalina + 50% A100"])
def test_every_result_explains_itself_down_to_marked_inputs(platform):
    found = plan_cluster(platform=platform, active_gpus=1024, model="Llama-3.1-8B")
    for result in RESULTS:
        rows = list(found.explain(result.name).rows())
        assert result.in_field(rows[0]["value"] or 0) == pytest.approx(found[result.name] or 0)
        with_inputs = {row["feeds"] for row in rows}
        leaves = {row["kind"] for row in rows if row["name"] not in with_inputs}
        assert leaves <= {"published", "outside", "assumed", "user", "missing"}
    assert found["days"] > 0


def test_percentiles_are_seeded_and_right():
    ranged = plan(gpu_mtbi="40k-60k GPU-hours", active_gpus=3600)
    assert ranged["job_mtbi_s"] == 50_000
    spread = ranged.percentiles()
    assert list(spread.loc["job_mtbi_s"][:3]) == pytest.approx([41e3, 50e3, 59e3], rel=0.01)
    assert spread.equals(ranged.percentiles())
    assert not spread.equals(ranged.percentiles(seed=1))
    assert spread.p5["site_power_w"] == spread.p95["site_power_w"]
    assumed = ranged.percentiles(assumptions=True)
    assert assumed.p5["site_power_w"] < assumed.p95["site_power_w"]


def test_a_tornado_ranks_the_ranges(run, tmp_path):
    words = ["step_time=2s", "save_time=1-2 s", "restart_time=1 to 30 min", "pue=1.1-1.2"]
    found = run("plan", *words, "--format=json", "--plot", tmp_path / "t.svg").json["tornado"]
    assert [bar["input"] for bar in found["inputs"]] == ["restart_time", "save_time"]
    worst = plan(save_time="1.5 s", restart_time="30 min")["goodput"]
    assert found["inputs"][0]["at_high"] == pytest.approx(worst)
    assert "60 to 1,800 s" in (tmp_path / "t.svg").read_text()


def test_each_row_of_a_sweep_is_that_plan():
    lists = {
        "platform": ["Catalina", "H100"],
        "active_gpus": [1000, "4k"],
        "slice_gpus": np.array([4, 8]),
    }
    swept = plan_cluster().sweep(**lists)
    assert len(swept) == 8
    for row in swept.to_dict("records")[::3]:
        alone = plan_cluster(**{name: row[name] for name in lists})
        for result in RESULTS:
            expected = np.nan if alone[result.name] is None else alone[result.name]
            assert row[result.name] == pytest.approx(expected, nan_ok=True)


def test_a_sweep_with_a_target_solves_each_row():
    swept = plan().solve(rack_power="1 GW").sweep(domain_power=["100 kW", "200 kW", "2 GW"])
    assert list(swept["domains"][:2]) == [10_000, 5000]
    assert np.isnan(swept["domains"][2])


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("restart_time=1,2,5 min", [60, 120, 300]),
        ("restart_time=1,5 min; 30 s", [90, 30]),
        ("active_gpus=512,1k", [512, 1000]),
        ("active_gpus=8,192, 16,384", [8192, 16384]),
        ("reserve=0 to 4% in 3", [0, 0.02, 0.04]),
        ("active_gpus=1k to 100k in 3 log", [1e3, 1e4, 1e5]),
        ("active_gpus=80 to 8M in 6 log", [80, 800, 8e3, 8e4, 8e5, 8e6]),
    ],
)
def test_a_sweep_as_people_type_it(run, word, values):
    rows = csv.DictReader(
        io.StringIO(run("plan", "step_time=2s", "--sweep", word, "--format=csv").out)
    )
    assert [float(row[word.partition("=")[0]]) for row in rows] == pytest.approx(values)


def test_two_plans_side_by_side(run):
    rows = run("plan", "step_time=2s", "--compare", "platform=Clemente", "--format=json").json
    assert {row["result"]: row["ratio"] for row in rows}["rack_power_w"] == 135 / 120
    assert compare_plans(plan(), plan(active_gpus=65536)).ratio["job_mtbi_s"] == 0.5


@pytest.mark.parametrize("text", ["32 768", "32,768", "3.2768e4", "32.768k", "~32768", "32768.0"])
def test_a_count_as_people_type_it(text):
    assert plan(Active_GPUs=text)["domains"] == 523


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["active_gpus=20.736"], "20736 or 20.736"),
        (["actve_gpus=8"], "did you mean 'active_gpus'"),
        (["gpus=8", "active_gpus=8"], "given twice"),
        (["gpu_mtbi=47000"], "needs a unit, such as GPU-hours"),
        (["reserve=2"], "did you mean 2%"),
        (["reserve=5-1%"], "high to low"),
        (["checkpoint_interval=5"], "checkpoint_interval: '5' needs a unit"),
        (["platform=Clement"], "did you mean 'clemente'"),
        (["platform=40% Catalina + 40% Clemente"], "add up to 80%"),
        (["platform=Catalina + Clemente"], "give each a share"),
        (["platform=A100", "precision=FP8"], "has no FP8"),
        (["gpu_mtbi=9k GPU-hours", "interruptions_per_day=3"], "and not both"),
        (["slice_gpus=128"], "cannot be larger than its domain"),
        (["gpu_price=$1", "optic_price=€1"], "mix EUR and USD"),
        (["milion"], "did you mean 'million'"),
        (["nowhere.toml"], "cannot read the file"),
        (["--for", "reserve"], "--for needs --target"),
        (["--target", "goodput=85%", "--for", "pue"], "does not depend on pue"),
        (["--target", "goodpt=85%"], "did you mean 'goodput'"),
        (["--target", "site_power=1"], "needs a unit"),
        (["--sweep", "active_gpus=100,200"], "could group thousands"),
        (["--sweep", "pue=1 to 2 in 2000", "--sweep", "reserve=0 to 1 in 2000"], "not 4,000,000"),
        (["--plot", "t.svg"], "no range"),
        (["gpu_price=€45.000"], "45000 or 45"),
        (["gpu_price=$1", "--target", "capital_cost=€1B"], "mix EUR and USD"),
        (["model=DeepSeek-V3", "parameters=1T"], "model or parameters, and not both"),
        (["mfu=40%"], "step_time or mfu, and not both"),
        (["parameters=1B", "active_parameters=2B"], "more parameters are active than there are"),
        (["grid_connections=0"], "grid_connections must be whole and at least 1"),
        (["platform=50% H100 + 50% H200", "--best-spares"], "plan one at a time"),
        (["--target", "days=30", "--for", "model"], "model is not a number"),
        (["--target", "days=30"], "holds for one size of job"),
        (["--target", "days=30", "--target", "goodput=85%"], "one result"),
    ],
)
def test_bad_input_names_its_cause(run, words, cause):
    result = run("plan", *words, "step_time=2s")
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "sets nothing"),
        ("format_version = 2", "format_version 1, not 2"),
        ("active_gpus = 20.736", "ambiguous"),
        ("restart_time = 600", "needs a unit"),
        ("reserve = 0.1\n[size]\nreserve = 0.2", "given twice"),
        ("[recovry]\nreplicas = 2", "did you mean"),
        ("reserve = [1, 2, 3]", "a range is a pair"),
        ("reserve = " + "[" * 50 + "]" * 50, "nested"),
        ("reserve = { figure = 'catalina_power' }", "catalina_power is power"),
        (
            "platform = 'x'\n[platforms.x]\nnic = '800G'",
            "it needs domain_gpus, gpu_power or domain_power",
        ),
        ("[platforms.Catalina]\nlike = 'h100'", "already taken"),
    ],
)
def test_a_bad_file_names_its_cause(write, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        plan_cluster(write(text, "s.toml"))


def test_a_job_that_cannot_be_timed_still_gets_its_racks(run):
    result = run("plan", "active_gpus=8", "--format=json")
    assert (result.json["domains"], result.json["days"]) == (1, None)
    assert "not timed" in result.err
    assert "tp = 3" in plan_cluster(tp=3)["warnings"][0]
    assert "PUE" in plan(pue="1,125")["warnings"][0]
    assert "GPUs alone" in plan(domain_gpus=144, domain_power="120 kW")["warnings"][0]


def test_a_file_from_windows_and_a_platform_from_a_gpu_file(write):
    gpus = "name,bf16,hbm,hbm_bandwidth,nvlink,nic,domain_gpus,exponentials,power,domain_power\n"
    gpus += "X1,1 PFLOPS,96 GB,4 TB/s,900 GB/s,400G,8,4T exponentials/s,700 W,10 kW\n"
    scenario = write('Platform = "x1"\r\nRESERVE = "0,0 %"\r\n'.encode("utf-16"), "s.toml")
    found = plan_cluster(scenario, gpu_file=write(gpus), active_gpus=1024)
    assert (found["rack_power_w"], found["precision"]) == (1.28e6, "BF16")


def test_a_stored_scenario_opens_whole():
    # Its target is above what slow steps leave, so it asks for a plan without them.
    with pytest.raises(UnreachableError, match="lowering steady_loss"):
        plan_cluster(ROOT / "tests/released/scenario-1.toml")
    found = plan_cluster(ROOT / "tests/released/scenario-1.toml", steady_loss=0)
    assert found["platform"] == "25% Catalina + 75% Ours"
    assert found["rack_power_w"] == 33 * 120e3 + 49 * 280e3
    assert (found["capital_cost"], found["currency"]) == ((33 * 72 + 49 * 144) * 40e3, "EUR")
    assert found["job_mtbi_s"] == laws.job_mtbi(gpu_mtbi=quantity("47k h"), active_gpus=8192)
    assert (found["solved"]["input"], found["goodput"]) == ("restart_time", pytest.approx(0.97))
    assert found.ranges() == {"reserve": (0.01, 0.03)}


def test_users_text_stays_text(run, write):
    name = "=<script>alert(1)</script>\\u001b[31m"
    path = write(
        f'name = "{name}"\nstep_time = "2 s"\npue = {{value = "1-2", note = "<img>"}}', "s.toml"
    )
    assert "\x1b" not in run("plan", path).out
    assert "'=<script>" in run("plan", path, "--format=csv").out
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(plan_report(plan_cluster(path)))
    assert [tag for tag, _ in tags].count("svg") == 3
    assert not [t for t, a in tags if t in ("script", "img", "link") or {"src", "href"} & a.keys()]


@pytest.mark.parametrize(
    ("words", "name"), [(["--report"], "s.html"), (["--sweep", "pue=1,2", "--output"], "s.csv")]
)
def test_an_input_is_never_overwritten_even_under_a_fitting_name(run, write, words, name):
    path = write('step_time = "2 s"', name)
    assert "will not be overwritten" in run("plan", path, *words, path).err
    assert path.read_text() == 'step_time = "2 s"'


def test_the_manual_names_everything_and_its_scenarios_run(write):
    page = (ROOT / "docs/planning.md").read_text("utf-8")
    assert [n for n in (*INPUTS, *WORDS, *(r.name for r in RESULTS)) if f"`{n}`" not in page] == []
    mixed, own = (
        plan_cluster(write(text, "s.toml")) for text in re.findall("```toml\n(.*?)```", page, re.S)
    )
    assert (mixed["sites"], own["domains"]) == (2, 262)
    assert " ".join(re.findall(r"(?m)^> (.*)", page)) == plan_cluster()["summary"]


@pytest.mark.parametrize("platform", known_hardware())
def test_every_known_gpu_is_a_platform(platform):
    rated = {"domain_power": "200 kW"} if "rubin" in platform else {}
    assert plan(platform=platform, **rated)["site_power_w"] > 0


def test_hardware_can_be_solved_for_in_a_mix():
    mix = plan(platform="50% Catalina + 50% Clemente", reserve=0)
    found = mix.solve("domain_power", rack_power="512 MW")["solved"]["value"]
    assert found == pytest.approx(1e6)


@pytest.mark.parametrize(
    "inputs",
    [
        {"global_batch": "16M tokens"},
        {"gpus": "500 racks"},
        {"gpus": "about 500 H100 servers"},
        {"gpus": "400 to 500 nodes"},
        {"gpu_mtbi": "6,000 node-hours"},
        {"gpu_mtbi": "6,000 server hours"},
        {"rental_price": "$30 per node-hour"},
        {"gpu_power": "10 kW a server"},
    ],
    ids=str,
)
def test_a_count_of_other_things_is_refused(inputs):
    with pytest.raises(InputError, match="it counts"):
        plan_cluster(**inputs)


def test_a_price_may_be_in_cents():
    costs = (plan_cluster(energy_price=x)["energy_cost"] for x in ("8 cents/kWh", "$0.08/kWh"))
    assert next(costs) == pytest.approx(next(costs))
