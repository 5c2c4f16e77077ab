"""Whatever costs something buys something, or else the plan says that it does not know."""

from collections import Counter

import pytest

from prometheus_model import ValidityWarning, best_layouts, plan_cluster
from prometheus_model.models.planning import speed
from prometheus_model.planner.inputs import GROUPS, INPUTS

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
START = {
    "active_gpus": 100_000,
    "reserve": "2%",
    "global_batch": 8192,
    "power_limit": "1 GW",
    "gpu_price": 4e4,
}

# For each input that money buys: a cheaper value, and a result that should then be worse.
HARMED = {
    "days": {
        "active_gpus": 50_000,
        "reserve": 0,
        "slice_gpus": 72,
        "wide_flops": "1 PFLOPS",
        "peak_flops": "2 PFLOPS",
        "exp_rate": "1T/s",
        "hbm_capacity": "10 GB",
        "hbm_bandwidth": "2 TB/s",
        "nvlink_bandwidth": "200 GB/s",
        "nic_bandwidth": "100G",
        "domain_gpus": 4,
        "gpu_power": "700 W",
        "tray_gpus": 18,
        "gpu_mtbi": "20k GPU-hours",
        "restart_time": "1 h",
        "stall_time": "10 min",
        "rejoin_time": "1 h",
        "replicas": 2,
        "save_time": "1 min",
        "flight_time": "10 min",
        "wide_share": 1,
        "steady_loss": 0.2,
        "interruptions": "200/day",
        "repair_time": "20 days",
        "domain_fault_share": 0.9,
        "oversubscription": 16,
        "uplink_ratio": 1000,
        "hub_ratio": 5000,
        "site_bandwidth": "1 Tb/s",
        "distance": "5000 km",
        "group_index": 3,
        "step_time": "9 s",
        "mfu": 0.1,
    },
    "site_time_s": {"sites": 6, "sync_rounds": 100},
    "site_power_w": {
        "radix": 16,
        "port_rate": "200G",
        "switch_power": "3 kW",
        "optic_power": "30 W",
        "pue": 1.5,
    },
    "ramp_storage_j": {"ramp_limit": "1 MW/min", "idle_share": 0},
    "floor_waste": {"swing_limit": "1 MW", "trough_share": 0.1},
    "rack_positions": {"air_share": 1, "position_limit": "2 kW"},
    "gpu_hour_cost": {"service_life": "2 years"},
}
UNMODELLED = {
    "copper_share": 1,
    "building_gpus": 200_000,
    "region_buildings": 20,
    "coolant_rise": "20 K",
    "domain_racks": 1,
    "domain_power": "100 kW",
    "host_power": "100 W",
    "load_factor": 0.5,
    "oversubscription": 3,
    "uplink_ratio": 6,
    "hub_ratio": 6,
}
SUPPLY = {"power_limit", "grid_connections"}
# These describe the job, its measurement or the market, and no spending changes them.
NOT_BOUGHT = {"cuda_graphs", "mtbi_gpus", "checkpoint_interval", "period", "duty"}
NOT_BOUGHT |= {*GROUPS["training"], *GROUPS["prices"]} - {"step_time", "mfu", "service_life"}


@pytest.fixture(scope="module")
def start():
    return plan_cluster(**START)


def test_every_input_is_accounted_for():
    harming = {name for inputs in HARMED.values() for name in inputs}
    assert harming | UNMODELLED.keys() | SUPPLY | NOT_BOUGHT == INPUTS.keys()


@pytest.mark.parametrize(
    ("result", "name"), [(result, name) for result, inputs in HARMED.items() for name in inputs]
)
def test_a_cheaper_input_harms_a_result(start, result, name):
    assert start.changed(**{name: HARMED[result][name]})[result] > start[result] * (1 + 1e-6)


@pytest.mark.parametrize("name", UNMODELLED)
def test_a_saving_with_no_modelled_drawback_is_said(start, name):
    assert "not modelled" not in str(start["warnings"])
    said = start.changed(**{name: UNMODELLED[name]})["warnings"]
    assert [text for text in said if text.startswith(name) and "not modelled" in text]
    assert "not modelled" in start.inputs().set_index("name").meaning[name]
    with pytest.warns(ValidityWarning) as caught:
        start.sweep(**{name: [UNMODELLED[name]]})
    assert f"{name} is" in str([each.message for each in caught])


@pytest.mark.parametrize("pace", [{"mfu": 0.3}, {"step_time": "2 s"}])
def test_a_given_step_says_which_savings_it_cannot_feel(pace):
    cheaper = {"nic_bandwidth": "100G", "hbm_bandwidth": "1 TB/s", "uplink_ratio": 100}
    said = plan_cluster(**pace, **cheaper)["warnings"]
    assert {text.split()[0] for text in said if "step_time or mfu sets" in text} == cheaper.keys()
    assert plan_cluster(**pace, nic_bandwidth="1600G", copper_share=0)["warnings"] == []


def test_each_grid_connection_has_its_own_limits_and_the_results_stay_totals():
    job = {"step_time": "2 s", "reserve": 0, "repair_time": 0, "power_limit": "500 MW"}
    job |= {"switch_power": 0, "optic_power": 0}
    one = plan_cluster(**job, active_gpus=160_000)
    three = plan_cluster(**job, active_gpus=480_000, sites=3, grid_connections=3)
    for field in ("site_power_w", "power_headroom_w", "ramp_storage_j", "ramp_storage_power_w"):
        assert three[field] == pytest.approx(3 * one[field])
    for field in ("ramp_time_s", "floor_waste"):
        assert three[field] == pytest.approx(one[field])
    shared = three.changed(grid_connections=1)
    assert (shared["limit"], three["limit"]) == ("power", "faults")
    assert "give grid_connections" in shared["warnings"][1]


@pytest.mark.parametrize("name", ["oversubscription", "uplink_ratio"])
def test_a_thinner_network_is_never_faster(name):
    steps = plan_cluster(active_gpus=60_000).sweep(**{name: [1, 2, 4, 8, 16, 100, 1000]})["step_s"]
    assert steps.is_monotonic_increasing
    assert steps.iloc[-1] > 1.2 * steps[0]


def test_a_plan_on_a_full_fabric_has_the_step_of_the_best_layout():
    job = {"model": "Llama-3.1-405B", "gpu": "Catalina", "gpus": 65536, "precision": "FP8"}
    job |= {"seq": 8192, "global_batch": 4096}
    plan = plan_cluster(**job, oversubscription=1, uplink_ratio=1, sites=1)
    assert plan["step_s"] == best_layouts(**job)["step_s"][0]


@pytest.mark.evidence("gradient_bandwidth")
@pytest.mark.parametrize("taper", [1, 2, 8, 32])
@pytest.mark.parametrize(("stages", "experts"), [(1, 1), (4, 1), (2, 16), (16, 1), (8, 32)])
@pytest.mark.parametrize("level", ["pod", "building"])
def test_the_gradients_rate_is_that_of_the_busiest_link(level, stages, experts, taper):
    """GPUs are placed in order, and a ring joins those that hold the same weights."""
    domain, inside, gpus, nic = 8, 64, 1024, 100.0
    stride = stages * max(domain, experts)  # a domain's GPUs each start a ring through their NIC
    leaving = Counter(
        g // inside for g in range(gpus) if (g + stride) % gpus // inside != g // inside
    )
    exit_rate = inside * nic / taper
    expected = min(nic, exit_rate / max(leaving.values()))
    full = {"pod_taper": 1, "pod_exit": 1, "building_taper": 1, "building_exit": 1}
    found = speed.gradient_bandwidth(
        **full | {f"{level}_taper": taper, f"{level}_exit": exit_rate},
        outer_bandwidth=nic,
        nic_bandwidth=nic,
        pp=stages,
        slice_gpus=domain,
        tp=1,
        ep=experts,
        expert_fold=1,
    )
    assert found == pytest.approx(expected)


def test_servers_share_a_rack_until_the_air_cannot_cool_it():
    job = {"platform": "H100", "reserve": 0, "step_time": "9 s"}
    assert plan_cluster(**job, active_gpus="100k")["racks"] == 1563  # Colossus
    assert plan_cluster(**job, active_gpus="100k", domain_racks=0.25)["racks"] == 3125
    in_air = plan_cluster(**job, active_gpus=24576, air_share=1)
    assert in_air["rack_positions"] == 1536  # Llama 3's cluster


def test_every_site_has_a_building():
    assert plan_cluster(active_gpus=4096, sites=3)["buildings"] == 3
