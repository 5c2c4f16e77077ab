"""Correcting predictions by measured runs."""

import pandas as pd
import pytest

from prometheus_model import InputError, best_layouts, plan_cluster, predict
from prometheus_model.training.measured import calibrated_ratios, measured_runs

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
JOB = {"model": "Llama-3.1-8B", "precision": "BF16", "seq": 8192, "global_batch": 128}
RUN = JOB | {"gpu": "H100", "gpus": 16, "tp": 2}
HEADER = "model,gpu,gpus,seq,global_batch,tp,step_s\n"
ROW = "Llama-3.1-8B,H100,16,8192,128,2,"


def slower(factor, **changes):
    """A run, as if measured to take so many times its prediction."""
    return RUN | changes | {"step_s": factor * predict(RUN | changes)["step_s"][0]}


def gain(run, measured):
    return predict(run, calibrate=pd.DataFrame(measured))["step_s"][0] / predict(run)["step_s"][0]


def test_a_measured_run_predicts_itself_and_every_result_follows():
    run = RUN | {"tokens": "1T"}
    plain, found = predict(run).iloc[0], predict(run, calibrate=RUN | {"step_s": 9}).iloc[0]
    assert found["step_s"] == pytest.approx(9) == found["matrix_s":].sum()
    assert found["mfu"] * 9 == pytest.approx(plain["mfu"] * plain["step_s"])
    assert found["days"] / 9 == pytest.approx(plain["days"] / plain["step_s"])
    assert found["memory_gib"] == plain["memory_gib"]


def test_one_published_run_predicts_the_rest_of_its_series():
    runs = measured_runs().query("id.str.contains('405b-mlperf50-gb200')")
    found = predict(runs[:-1], calibrate=runs[-1:])["step_s"].to_numpy()
    assert found == pytest.approx(runs["step_s"][:-1].to_numpy(), rel=0.035)


def test_the_reported_error_is_that_of_calibrating():
    runs = measured_runs()
    pairs = calibrated_ratios(runs, predict(runs)["step_s"]).sample(5, random_state=0)
    by_id = runs.set_index("id")
    for pair in pairs.itertuples():
        found = predict(by_id.loc[[pair.id]], calibrate=by_id.loc[[pair.id_known]])["step_s"][0]
        assert found / by_id["step_s"][pair.id] == pytest.approx(pair.ratio)


def test_the_most_similar_measured_runs_are_used():
    measured = [slower(1.2), slower(1.2**3, gpus=8), slower(0.9, gpu="B200")]
    measured += [slower(2, model="Llama-2-7B", precision="FP8")]
    assert gain(RUN | {"gpus": 64}, measured) == pytest.approx(1.2**2)
    assert gain(RUN | {"gpu": "B200", "precision": "FP8"}, measured) == pytest.approx(0.9)
    assert gain(RUN | {"model": "Llama-2-7B"}, measured) == pytest.approx(2)


def test_the_band_narrows_only_for_the_job_that_was_measured():
    runs = pd.DataFrame([RUN | {"gpus": 64}, RUN | {"gpu": "B200"}])
    plain, found = (
        frame["step_high_s"] / frame["step_s"]
        for frame in (predict(runs), predict(runs, calibrate=slower(1.1)))
    )
    assert found[0] < plain[0]
    assert found[1] == pytest.approx(plain[1])


def test_no_calibration_beats_the_peak():
    launch_bound = slower(0.2, seq=128, tp=8)
    assert predict(RUN, calibrate=launch_bound)["mfu"][0] == pytest.approx(1)


def test_layout_and_plan_take_the_same_correction(run, write):
    measured = write(f"{HEADER}{ROW}9\n")
    words = [f"{name}={value}" for name, value in JOB.items()] + ["--format=json"]
    (best,) = run(
        "layout", *words, "gpu=H100", "gpus=64", "--count=1", "--calibrate", measured
    ).json
    plan = run("plan", *words, "platform=H100", "gpus=64", "--calibrate", measured).json
    factor = run("predict", measured, "--calibrate", measured, "--format=json").json[0]["step_s"]
    factor /= predict(RUN)["step_s"][0]
    plain = best_layouts(**JOB, gpu="H100", gpus=64)["step_s"][0]
    assert plan["step_s"] == pytest.approx(best["step_s"]) == factor * plain != plain
    kept = run("plan", "--calibrate", measured, "--sweep", "pue=1,2", "--output", measured)
    assert "will not be overwritten" in kept.err


def test_each_platform_of_a_plan_and_each_row_of_a_sweep_is_calibrated():
    measured = pd.DataFrame([slower(1.5), slower(0.9, gpu="B200")])
    plain, found = (plan_cluster(**JOB, gpus=64, calibrate=c) for c in (None, measured))
    platforms = {"platform": ["H100", "B200", "50% H100 + 50% B200"]}
    ratios = found.sweep(**platforms)["step_s"] / plain.sweep(**platforms)["step_s"]
    assert ratios.tolist() == pytest.approx([1.5, 0.9, 1.5])
    with pytest.raises(InputError, match="nothing to calibrate"):
        found.changed(step_time="2 s")


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}{ROW}7.125\n",
        f"{HEADER}{ROW}7125 ms\n",
        f"{HEADER}{ROW}\n{ROW}7.125\n{ROW}n/a\n",
        f"{HEADER}{ROW}".replace(",", ";") + "7,125\n",
    ],
)
def test_a_measured_step_as_people_write_it(write, text):
    assert predict(RUN, calibrate=write(text))["step_s"][0] == pytest.approx(7.125)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("", "needs its measured step_s"),
        ("0", "faster than this hardware allows"),
        ("0.7", "line 2: a step of 0.7 s is faster"),
        ("7125", "step_s is in seconds"),
        ("7 GB", "step_s"),
        ("soon", "step_s"),
    ],
)
def test_a_bad_measurement_names_its_cause(run, write, step, cause):
    measured = write(f"{HEADER}{ROW}{step}\n", "measured.csv")
    result = run("predict", write(f"{HEADER}{ROW}\n"), "--calibrate", measured)
    assert (result.status, result.out) == (2, "")
    assert "measured.csv" in result.err
    assert cause in result.err
