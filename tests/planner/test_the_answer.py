"""How a plan presents itself: the summary, the limit, the costs, a notebook and a pickle."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from prometheus_model import compare_plans, plan_cluster
from prometheus_model.planner.results import RESULTS

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


def test_the_answer_comes_before_the_detail(run):
    title, answer, blank, *detail = run("plan").out.splitlines()
    assert (title, answer, blank) == ("Meta's example", plan_cluster()["summary"], "")
    for part in ("32,768", " days", "% MFU", "% goodput", "81.2 MW", "The largest loss is"):
        assert part in answer
    for label in ("Batch", "Layout", "MFU", "Dense peak", "HBM"):
        assert label in "".join(detail)


@pytest.mark.parametrize(
    ("inputs", "limit"),
    [
        ({"power_limit": "50 MW"}, "power"),
        ({"target": {"site_power": "1 GW"}}, "power"),
        ({"reserve": 0}, "spares"),
        ({"restart_time": "3 h", "wide_share": 1}, "faults"),
        ({"uplink_ratio": 5000}, "network"),
        ({"sites": 2, "site_bandwidth": "2 Tb/s"}, "network"),
        ({"active_gpus": 128, "hbm_capacity": "45 GB"}, "memory"),
        ({"active_gpus": "500k", "model": "DeepSeek-V3"}, "batch"),
        (
            {
                "active_gpus": "500k",
                "platform": "50% Catalina + 50% Clemente",
                "gpu_mtbi": "5M GPU-hours",
            },
            "batch",
        ),
        ({"active_gpus": 8}, None),
    ],
)
def test_the_limit_that_binds(inputs, limit):
    assert plan_cluster(**inputs)["limit"] == limit


def test_the_cost_of_the_batch_is_what_a_larger_one_recovers():
    plan = plan_cluster(active_gpus="500k", model="DeepSeek-V3")
    loss = 1 - plan.changed(global_batch=16 * 4096)["days"] / plan["days"]
    stated = float(plan["summary"].split("would gain ")[1].split("%")[0]) / 100
    assert stated == pytest.approx(loss, abs=0.03)
    assert "(global_batch = 8,192)" in plan["summary"]


def test_a_plan_is_titled_by_what_it_is(write):
    assert plan_cluster(platform="H100", gpus=4096)["name"] == "4,096 GPUs of H100"
    assert plan_cluster("million", gpus=4096, platform="H100")["name"] == "4,096 GPUs of H100"
    assert plan_cluster("hyperion")["name"] == "Hyperion, as a guess"
    assert plan_cluster(name="Ours").changed(gpus=4096)["name"] == "Ours"
    assert plan_cluster(write("reserve = 0.1", "next.toml"), gpus=4096)["name"] == "next"


def test_the_costs_of_a_run_add_up():
    prices = {"gpu_price": "$40k", "optic_price": "$500", "energy_price": "$0.1/kWh"}
    plan = plan_cluster(**prices, service_life="1000 days")
    written_off = plan["capital_cost"] * plan["days"] / 1000
    assert plan["run_cost"] == pytest.approx(written_off + plan["energy_cost"])
    rented = plan_cluster(rental_price=plan["gpu_hour_cost"] / 3600)
    for field in ("run_cost", "spare_cost", "lost_cost"):
        assert rented[field] == pytest.approx(plan[field])
    # What is left is the rent of the same job with no spares and no faults.
    faultless = {"gpu_mtbi": 1e30, "save_time": 0, "checkpoint_interval": 1e4, "reserve": 0}
    ideal = rented.changed(**faultless, domain_gpus=64, steady_loss=0, mfu=plan["mfu"])
    useful = plan["run_cost"] - plan["spare_cost"] - plan["lost_cost"]
    assert useful == pytest.approx(ideal["rental_cost"])
    assert plan_cluster(gpu_price="$40k")["run_cost"] < plan["run_cost"]
    assert plan_cluster()["run_cost"] is None


@pytest.mark.evidence("swing_storage_power")
@pytest.mark.parametrize("duty", [0.2, 0.7])
def test_storage_has_the_power_that_a_square_wave_asks_of_it(duty):
    plan = plan_cluster(duty=duty, step_time="2 s")
    load = plan["swing_w"] * (np.arange(1000) < 1000 * duty)
    assert plan["swing_storage_power_w"] == pytest.approx(abs(load - load.mean()).max())


def test_a_notebook_shows_a_plan_as_a_table_with_its_users_text_as_text():
    html = plan_cluster(name="<b>$1</b>")._repr_html_()
    assert "<b>" not in html
    assert "The largest loss" in html
    assert ">Provisioned GPUs</td><td" in html
    assert ">37,656<" in html


def test_a_comparison_holds_numbers_and_shows_them_with_units():
    compared = compare_plans(plan_cluster(), plan_cluster(active_gpus=65536))
    for text in (repr(compared), compared._repr_html_()):
        assert "32,768" in text
        assert "81.2 MW" in text
        assert "e+04" not in text
    assert compared["first"]["active_gpus"] == 32768
    assert pd.read_csv(io.StringIO(compared.to_csv()))["first"][0] == 32768
    assert type(compared.dropna()) is pd.DataFrame
    compared["gain"] = compared["ratio"] - 1
    assert "gain" in repr(compared)


def test_plans_and_comparisons_pickle_and_outlive_their_files(write):
    path = write('platform = "25% H100 + 75% B200"\nreserve = "1-3%"', "s.toml")
    measured = {"model": "Llama-3.1-8B", "gpu": "H100", "gpus": 8, "seq": 8192, "global_batch": 128}
    plan = plan_cluster(path, calibrate=measured | {"step_s": 15}).solve(rack_power="10 MW")
    path.unlink()
    copy = pickle.loads(pickle.dumps(plan))
    assert copy == plan
    assert copy.explain("days") == plan.explain("days")
    assert copy.changed(pue=1.4) == plan.changed(pue=1.4)
    compared = compare_plans(plan, copy)
    assert repr(pickle.loads(pickle.dumps(compared))) == repr(compared)


def test_costs_in_two_currencies_have_no_ratio():
    compared = compare_plans(plan_cluster(gpu_price="$5"), plan_cluster(gpu_price="€3"))
    assert np.isnan(compared.ratio["run_cost"])
    assert "112,968 EUR" in repr(compared)


def test_a_sweep_warns_of_its_rows_and_not_of_the_plan_that_it_starts_from(run):
    words = ["platform=Trainium2", "mfu=40%", "gpus=256", "--sweep", "platform=Catalina,Clemente"]
    said = run("plan", *words, "--sweep", "parameters=1T,10T").err
    assert "Trainium2" not in said
    assert said.count("need at least 120 TB") == 1
    assert "(as in row 2)" in said


def test_a_sweeps_table_shows_what_was_solved_for_and_the_cost(run):
    words = ["--sweep", "gpu_price=$30k,$50k", "--target", "goodput=90%", "--for", "reserve"]
    header, _, row, _ = run("plan", *words).out.splitlines()
    assert header.split()[:2] + header.split()[-1:] == ["gpu_price", "reserve", "run_cost"]
    assert plan_cluster(reserve=row.split()[1])["goodput"] >= 0.9


def test_every_result_is_a_node_of_its_own_that_goes_by_its_name_without_the_ending():
    assert len({result.node for result in RESULTS}) == len(RESULTS)
    plan = plan_cluster(step_time="2 s")
    assert plan.explain("ramp_storage_power").value == plan["power_step_w"]
