"""Files and words that a release accepted are still accepted, and still read."""

import tomllib

import pandas as pd
import pytest
from surface import RELEASED, RUN, released

from prometheus_model import InputError, count_model, link_options, plan_cluster, predict, verify

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
WORDS = released("words")


@pytest.mark.parametrize("name", ["claims-1.csv", "claims-1.toml"])
def test_stored_claims_open_whole(name):
    row = verify(RELEASED / name).total.to_dict()
    expected = {
        "id": "total",
        "published": "13.4 TB",
        "verdict": "reinterpreted",
        "computed": 13.824,
        "unit": "TB",
        "explanation": "13.8 TB, or 13.4 TB at 186 GB",
        "published_low": 13.35,
        "published_high": 13.45,
        "computed_low": 13.788,
        "computed_high": 13.86,
        "gap": 0.338,
        "reading": "enabled",
        "reading_computed": 13.392,
        "formula": "domain_hbm(72, each)",
        "inputs": ["each", "usable"],
        "supports": [],
        "statement": "HBM in a rack",
        "subject": "memory",
        "basis": "decimal",
        "kind": "published",
        "source": "A post",
        "evidence": "read",
        "hint": None,
    }
    assert {field: row[field] for field in expected} == expected


@pytest.mark.parametrize("name", ["results-1.csv", "results-1.json"])
def test_stored_results_open_as_the_claims_that_gave_them(name):
    def rows(ledger):
        return [check.to_dict() | {"explanation": ""} for check in ledger.values()]

    assert rows(verify(RELEASED / name)) == rows(verify(RELEASED / "claims-1.csv"))


def test_the_released_ledger_opens_with_the_verdicts_that_it_had():
    stored = pd.read_csv(RELEASED / "ledger-1.csv").set_index("id").verdict
    assert verify(RELEASED / "ledger-1.csv").to_frame().set_index("id").verdict.equals(stored)


def test_a_stored_slip_keeps_its_hint():
    row = verify(RELEASED / "claims-1-slip.csv").slipped.to_dict()
    assert row["verdict"] == "discrepant"
    assert "bits for bytes (a factor of 8)" in row["hint"]


def test_a_scenario_may_set_every_input_under_its_heading():
    path = RELEASED / "scenario-1-every-input.toml"
    tables = tomllib.loads(path.read_text("utf-8"))
    del tables["platforms"]
    given = {name for table in tables.values() if isinstance(table, dict) for name in table}
    inputs = plan_cluster(path).inputs()
    assert given - set(inputs.name[inputs.kind == "user"]) == set()


def test_a_plan_takes_the_other_names_of_its_inputs():
    plan = plan_cluster(gpus=1024, interval="1 h", step_time="1 s")
    assert (plan["active_gpus"], plan["checkpoint_interval_s"]) == (1024, 3600)


def test_a_plan_explains_every_result_under_each_of_its_names():
    plan = plan_cluster(RELEASED / "scenario-1-every-input.toml")
    assert [name for name in WORDS["result"] if plan.explain(name).value is None] == []


@pytest.mark.parametrize("name", WORDS["scenario"])
def test_a_shipped_scenario_opens(name):
    assert plan_cluster(name, step_time="1 s")["racks"] > 0


def test_every_field_of_a_run_is_read():
    runs = pd.read_csv(RELEASED / "runs-1.csv", dtype=str)
    assert predict(runs)["id"].tolist() == ["every field"]
    for field in runs.columns.drop("id"):
        with pytest.raises(InputError):  # a column that is no longer known would be ignored
            predict(runs.assign(**{field: "nonsense"}))


@pytest.mark.parametrize("field", ["gpu", "precision", "recompute"])
def test_a_run_takes_every_word(field):
    runs = pd.DataFrame([RUN | {"gpu": "GB200", field: word} for word in WORDS[field]])
    assert (predict(runs)["step_s"] > 0).all()


def test_every_preset_is_counted():
    assert all(count_model(name)["total_parameters"] > 1e9 for name in WORDS["model"])


def test_every_gpu_is_a_platform():
    plan = plan_cluster(active_gpus=1024, gpu_power="1 kW", step_time="1 s")
    assert (plan.sweep(platform=WORDS["gpu"] + WORDS["platform"])["racks"] > 0).all()


def test_the_optics_command_takes_every_name(run):
    given = {"distance": "50 km", "connectors": 2, "mating_loss": "1 dB", "spans": 2}
    rows = run("optics", *(f"{name}={x}" for name, x in given.items()), "--format", "json").json
    assert [row["margin_db"] for row in rows] == link_options(**given)["margin_db"].tolist()
