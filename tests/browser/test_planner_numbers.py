"""The planner in the page gives the library's numbers, and refuses what the library refuses."""

import math
import random
import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from hosting import ROOT
from planner_helpers import advice, fields_of, go, limit, quiet_plan, read_out, warnings_in
from planner_page.bars import BARS
from prometheus_model import InputError, UnreachableError
from prometheus_model.core.special import fewest_spares
from prometheus_model.data.hardware import PRECISIONS, known_hardware
from prometheus_model.planner.inputs import GROUPS, INPUTS
from prometheus_model.planner.plan_warnings import REMARKS
from prometheus_model.planner.remarks import FIELD
from prometheus_model.planner.targets import show_input
from prometheus_model.training.model_shapes import presets
from prometheus_model.training.search import LAYOUT

CASES = 150
HARDWARE = known_hardware()
TYPICAL = dict(quiet_plan().inputs().dropna().set_index("name").value) | {
    "active_parameters": 4e10,
    "power_limit": 1e8,
    "interruptions": 1e-4,
    "gpu_price": 4e4,
    "switch_price": 3e4,
    "optic_price": 700,
    "storage_price": 1e-4,
    "energy_price": 2e-8,
    "rental_price": 1e-3,
}
PRESETS = sorted(path.stem for path in (ROOT / "prometheus_model/data/scenarios").iterdir())
BY_SIZE = [name for name in PRESETS if name != "example"]
TARGETS = {"site_power": "W", "rack_power": "W", "racks": "", "provisioned_gpus": ""}
TARGETS |= {"goodput": "", "training_time": "s"}


def random_value(name, rng):
    allowed = INPUTS[name].variable.range
    value = TYPICAL[name] * 10 ** rng.uniform(-1, 1)
    if name == "active_gpus":
        value = 10 ** rng.uniform(1, 7)
    if allowed.is_switch:
        value = rng.choice([0, 1])
    elif allowed.high == 1:
        value = rng.choice([0, 1]) if rng.random() < 0.1 else rng.random()
    return show_input(name, math.ceil(value) if allowed.whole else value)


def random_settings(rng):
    names = [name for name in INPUTS if name not in (*LAYOUT, "exp_rate", "nvlink_bandwidth")]
    chosen = {"active_gpus", *rng.sample(names, rng.randint(0, 8))}
    chosen |= set(rng.sample(list(GROUPS["prices"]), rng.choice([0, 2, 5])))
    if "step_time" not in chosen:  # a named model with neither would have its layouts searched
        chosen.add(rng.choice(["mfu", "parameters"]))
    settings = {name: random_value(name, rng) for name in sorted(chosen)}
    platforms = rng.sample(list(HARDWARE), 3)
    settings["platform"] = platforms[0]
    if rng.random() < 0.3 and len({id(HARDWARE[x].fields) for x in platforms}) == 3:
        settings["platform"] = " + ".join(map("{}% {}".format, (20, 30, 50), platforms))
    if rng.random() < 0.3:
        settings["precision"] = rng.choice(list(PRECISIONS))
    if rng.random() < 0.4 and chosen.isdisjoint(["parameters", "active_parameters"]):
        settings["model"] = rng.choice(list(presets()))
    return settings


def download(page, folder):
    page.wait_for_timeout(120)  # Chromium drops any more than ten downloads in a second
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download scenario").click()
    saving.value.save_as(path := folder / saving.value.suggested_filename)
    return path


def without_its_case(warning):
    """The command puts a law's name and its inputs around the law's own warning."""
    warning = re.sub(r"\w+ has no finite value.*", "no finite value", warning)
    return re.sub(r"^(\w+ is left out: )?(\w+: )?(.*) \(.* = .*\)$", r"\1\3", warning)


def says_the_same(page, plan):
    """Hold the page's numbers, its largest loss, its advice and its warnings against a plan's."""
    assert read_out(page) == fields_of(plan)
    assert limit(page) == (plan["limit"] or "")
    said = " ".join([page.locator(".pm-limit").text_content(), *advice(page)])
    assert plan["summary"].endswith(said)
    assert plan["summary"].count(" saves ") - said.count(" saves ") == 0
    assert set(map(without_its_case, warnings_in(page))) == set(
        map(without_its_case, plan["warnings"])
    )


def test_the_page_is_the_library_on_random_inputs(planner):
    rng, seen = random.Random(17), Counter()
    for _ in range(CASES):
        print(settings := random_settings(rng))
        go(planner, **settings)
        try:
            plan = quiet_plan(**settings)
        except InputError:
            seen["refused"] += 1
            assert set(read_out(planner).values()) == {None}
            assert planner.locator(".pm-field .pm-problem:visible").count()
            continue
        seen[plan["limit"]] += 1
        says_the_same(planner, plan)
    assert seen.keys() >= {"refused", "faults", "spares", "power", "memory", "network"}
    assert seen["refused"] < CASES / 2


def test_the_page_gives_each_of_the_commands_warnings(planner):
    mix = "50% H100 + 50% Trainium2"
    cases = [
        {"platform": "MI300X", "model": "Kimi-K2", "power_limit": "1 MW", "gpus": "200k"},
        {"platform": mix, "mfu": "30%", "gpu_power": "2 kW", "gpu_mtbi": "50 GPU-hours"},
        {"parameters": "1B", "domain_gpus": 3000, "gpus": 4096, "reserve": "0.1%"},
        {"parameters": "1T", "gpu_power": "20 W", "reserve": 0, "copper_share": "90%"},
        {"parameters": "70B", "global_batch": "16M"},
    ]
    said = ""
    for settings in cases:
        go(planner, **settings)
        says_the_same(planner, quiet_plan(**settings))
        said += " ".join(warnings_in(planner))
    for remark in REMARKS:
        assert max(FIELD.sub("{platform}", remark.text).split("{platform}"), key=len) in said


@pytest.mark.parametrize("name", BY_SIZE)
def test_a_preset_is_the_librarys_scenario(planner, name):
    go(planner, scenario=name)
    says_the_same(planner, quiet_plan(name))


def test_metas_example_opens_at_the_commands_days_and_changes(planner):
    """The fit is weighted to this job, so its days show only that the stored fit is current."""
    plan = quiet_plan()
    assert read_out(planner)["days"] == pytest.approx(plan["days"], abs=0.05)
    inputs = re.compile(r"\(\w+ = .*?\)").findall
    assert inputs(" ".join(advice(planner))) == inputs(plan["summary"])
    assert warnings_in(planner) == plan["warnings"]


def test_a_named_model_is_within_30_percent_of_the_commands_search(planner):
    rng, ratios = random.Random(8), {}
    for model in [*presets()] * 8:
        platform = rng.choice(["A100", "H200", "B300", "GB200", "Catalina", "Clemente", "Rubin"])
        settings = {
            "model": model,
            "platform": platform,
            "gpus": 8 * round(2 ** rng.uniform(4, 14)),
        }
        if rng.random() < 0.4:
            settings["global_batch"] = 2 ** rng.randint(10, 14)
        go(planner, **settings)
        plan = quiet_plan(**settings)
        if plan["used_gpus"] > 0.8 * plan["active_gpus"]:  # no closed form knows of idle GPUs
            ratios[str(settings)] = read_out(planner)["days"] / plan["days"]
        assert f"fitted to {model}" in planner.locator(".pm-basis").text_content()
    assert {case: x for case, x in ratios.items() if not 0.7 < x < 1.3} == {}
    assert len(ratios) > 85


def test_a_peer_has_its_reported_gpus(planner):
    reported = {"colossus1": 100e3, "colossus2": 220e3, "abilene": 400e3, "rainier": 500e3}
    for name, gpus in reported.items():
        go(planner, scenario=name)
        assert 0.998 * gpus < read_out(planner)["provisioned_gpus"] <= gpus


def test_a_downloaded_scenario_opens_to_the_same_numbers(planner, tmp_path):
    rng = random.Random(3)
    cases = [{"scenario": name} for name in BY_SIZE] + [random_settings(rng) for _ in range(12)]
    cases += [
        {"restart_time": "1 to 2 MIN", "replicas": "2-3", "gpu_price": "€30k", "MFU": "22,5 %"},
        {"platform": "catalina 33.3%; tpu-7x 66.7%", "target": "days=30", "model": "deepseek v3"},
    ]
    for settings in cases:
        go(planner, **settings)
        if limit(planner):
            plan = quiet_plan(download(planner, tmp_path))
            assert read_out(planner) == fields_of(plan), settings
        else:
            assert settings in cases[len(BY_SIZE) : -2]
            assert planner.get_by_role("button", name="Download scenario").is_disabled()


def random_target(rng):
    """Some settings, and a target near what they give at some size."""
    settings = {
        "platform": rng.choice(["Catalina", "H100", "Trainium2", "40% Clemente + 60% San Miguel"]),
        "repair_time": f"{10 ** rng.uniform(0.5, 2.5):.3g} h",
        **rng.choice([{"mfu": "30%"}, {"parameters": "70B"}, {"parameters": "2T"}]),
        **rng.choice([{}, {"reserve": f"{10 ** rng.uniform(-1, 1):.2g}%"}]),
    }
    node = rng.choice([*TARGETS, "goodput", "training_time"])
    near = quiet_plan(**settings, gpus=round(10 ** rng.uniform(3, 5.7))).explain(node).value
    value = min(near or 1e10, 1e10) * rng.uniform(0.7, 1.01)  # a run may never end
    return settings, node, f"{value:.{0 if value > 1 else 9}f} {TARGETS[node]}"


def test_it_works_backwards_as_the_library_does(planner):
    rng, seen = random.Random(4), Counter()
    teeth = ({"mfu": "30%", "repair_time": "7days", "reserve": "2%"}, "goodput", "90%")
    easy = ({"platform": "H100", "parameters": "70B", "tokens": "1B"}, "training_time", "30 days")
    too_high = ({"mfu": "30%", "repair_time": "7days"}, "goodput", "95%")
    for settings, node, value in [teeth, easy, too_high, *(random_target(rng) for _ in range(80))]:
        print(settings, node, value)
        go(planner, **settings, target=f"{node}={value}")
        try:
            says_the_same(planner, quiet_plan(**settings, target={node: value}))
            seen[node] += 1
        except (InputError, UnreachableError):
            assert "GPUs meet" in planner.locator(".pm-limit").text_content()
            seen["unmet"] += 1
    assert seen.keys() == {*TARGETS, "unmet"}
    assert seen["unmet"] < 25


def test_each_bar_adds_up_to_its_whole(planner):
    go(planner, platform="50% Catalina + 50% Clemente", active_gpus="300k", reserve="0.5%")
    fields = read_out(planner)
    wholes = [fields["provisioned_gpus"], fields["site_power_w"] / 1e6, 100]
    for title, whole in zip(BARS, wholes, strict=True):
        texts = planner.locator(".pm-bar", has_text=title).locator(".pm-value").all_inner_texts()
        parts = [float(text.strip("% MW").replace(",", "")) for text in texts]
        assert min(parts) > 0
        assert sum(parts) == pytest.approx(whole, rel=2e-3)


def test_the_pages_binomial_tail_is_scipys(page):
    rng = np.random.default_rng(5)
    n, p = np.round(10 ** rng.uniform(0, 8, 400)), 10 ** rng.uniform(-9, 0, 400)
    p = np.where(rng.random(400) < 0.5, p, 1 - p)
    k = np.clip(np.round(n * p + rng.normal(0, 10, 400) * (np.sqrt(n * p * (1 - p)) + 0.3)), 0, n)
    page.add_script_tag(path=ROOT / "book/_ext/static/planner/binomial.js")
    found = page.evaluate("x => x.map(a => binomial_tail(...a))", np.c_[n, k, p].tolist())
    assert found == pytest.approx(stats.binom.sf(k, n, p), rel=1e-7, abs=1e-280)


def test_the_pages_fewest_spares_is_the_librarys(page):
    rng = np.random.default_rng(6)
    n, p = np.round(10 ** rng.uniform(0, 7, 400)), 0.6 * 10 ** rng.uniform(-7, 0, 400)
    cases = np.c_[n, p * (rng.random(400) > 0.02), 0.1 / n]
    page.add_script_tag(path=ROOT / "book/_ext/static/planner/binomial.js")
    found = page.evaluate("x => x.map(a => fewest_spares(...a))", cases.tolist())
    assert found == fewest_spares.fast(*cases.T).tolist()
