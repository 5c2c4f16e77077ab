"""A plan's advice gives what it promises, when it is typed back."""

import re

import pytest

from prometheus_model import plan_cluster
from prometheus_model.planner.advice import LEVERS

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")

_SIZED = {"parameters": "1T", "active_parameters": "100B"}
_SWAMPED = {"gpus": "1M", "mfu": "30%"}
PLANS = [
    {},
    {"gpus": 128, "hbm_capacity": "45 GB"},
    _SIZED | {"platform": "50% H100 + 50% Catalina", "gpus": "60k"},
    _SIZED | {"sites": 2, "site_bandwidth": "1 Tb/s"},
    _SIZED | {"reserve": 0, "checkpoint_interval": "3 h"},
    {"mfu": "30%", "platform": "H100", "gpus": 2048, "reserve": "2%", "repair_time": "7 days"},
    {"step_time": "2 s", "interruptions": "50/day", "platform": "H100"},
    {"mfu": "30%", "checkpoint_interval": "1 min", "save_time": "30 s"},
    _SWAMPED,
    _SWAMPED | {"gpus": "300k"},
    _SWAMPED | {"gpus": "4M"},
    _SWAMPED | {"wide_share": "10%", "stall_time": "20 min", "gpus": "200k"},
    _SWAMPED | {"wide_share": 0, "stall_time": "1 s", "replicas": 2, "gpus": "200k"},
    _SWAMPED | {"stall_time": "1 s", "rejoin_time": "1 s"},
]


def advice(plan):
    found = re.findall(r"saves ([\d.,]+) days? \((\w+) = (.*?)\)", plan["summary"])
    return [(float(days.replace(",", "")), name, text) for days, name, text in found]


def test_each_change_saves_what_it_says_and_the_best_comes_first():
    offered = set()
    for inputs in PLANS:
        plan = plan_cluster(**inputs)
        changes = advice(plan)
        assert len(changes) == 3, inputs
        gains = [saved for saved, name, _ in changes if name != "active_gpus"]
        assert gains == sorted(gains, reverse=True)
        for saved, name, text in changes:
            offered.add(name)
            real = plan["days"] - plan.changed(**{name: text})["days"]
            assert real == pytest.approx(saved, rel=5e-3), (inputs, name)
    assert offered == {lever.name for lever in LEVERS}


def test_no_change_is_offered_that_would_break_a_limit():
    free = plan_cluster("colossus1")
    assert "nic_bandwidth" in free["summary"]
    most = free["site_power_w"] + 1e5
    assert "nic_bandwidth" not in free.changed(power_limit=most)["summary"]
    assert "nic_bandwidth" not in free.solve(site_power=most)["summary"]


def test_a_run_that_is_impossible_or_not_timed_gets_none():
    assert advice(plan_cluster(parameters="10T", gpus=64)) == []
    assert advice(plan_cluster(gpus=8)) == []


def test_a_site_that_power_sizes_names_its_largest_loss():
    plan = plan_cluster("hyperion")
    assert plan["limit"] == "power"
    assert "The largest loss is to faults" in plan["summary"]


def test_a_job_that_is_past_its_fastest_size_is_told_so_first():
    assert advice(plan_cluster("million"))[0][1:] == ("active_gpus", "500,000")


def test_a_run_of_over_a_century_is_promised_no_days():
    plan = plan_cluster(mfu="30%", platform="H100", reserve="2%", repair_time="30 days")
    assert advice(plan) == []
    assert "raise reserve" in plan["warnings"][0]
