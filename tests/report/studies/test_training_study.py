from itertools import pairwise

import pytest

from prometheus_model import figures
from prometheus_model.report.diagrams import training as diagrams
from prometheus_model.report.studies import training

SCHEDULES = [(4, 1, 8), (4, 2, 8), (4, 4, 2), (3, 2, 7), (1, 1, 3), (16, 4, 16)]


def test_the_example_has_llama_3s_replica_and_arithmetic():
    job = training.job()
    assert job["active_gpus"] / job["data_ranks"] == 8192 / 64  # the paper's Table 4
    work = 6 * job["total_parameters"] * figures.llama3_tokens.value
    assert training.scientific(work) == "3.8 × 10²⁵"


def test_the_moe_has_deepseeks_published_size():
    moe = training.moe()
    assert moe["total_parameters"] == pytest.approx(671e9, rel=0.002)
    assert moe["active_parameters"] == pytest.approx(37e9, rel=0.02)


def test_the_bytes_of_state_are_those_of_the_memory_law():
    job, kept = training.job(), training.STATE_BYTES
    each = kept["parameter"] + kept["gradient"] + kept["optimiser"] / job["data_ranks"]
    assert job["state_memory"] == pytest.approx(each * job["held_common"])


def test_traffic_takes_the_time_that_the_step_model_gives_it():
    job = training.job(virtual_stages=4)
    sent, turns = training.traffic(job), job["micro_steps"]
    on_nvlink = turns * job["stage_layers"] * job["tensor_time"] / job["tensor_exposure"]
    assert sent.tensor / job["inner_bandwidth"] == pytest.approx(on_nvlink)
    # With as few micro-batches as stages no send hides, and the model adds each hop's delay.
    through_nic = turns * (job["handoff_time"] - 2 * job["vp"] * job["hop_latency"])
    assert sent.pipeline / job["outer_bandwidth"] == pytest.approx(through_nic)
    # The model's GPU is the fullest, and ours the average one.
    assert 0.85 < sent.data / (6 * job["held_common"]) < 1


@pytest.mark.parametrize(("stages", "virtual", "batches"), SCHEDULES)
def test_passes_never_overlap_and_go_through_the_model_and_back(stages, virtual, batches):
    spans = sorted(training.timeline(stages, virtual, batches), key=lambda span: span.start)
    places = list(range(stages * virtual))
    for stage in range(stages):
        own = [span for span in spans if span.stage == stage]
        assert all(a.end <= b.start for a, b in pairwise(own))
    for batch in range(batches):
        own = [span for span in spans if span.batch == batch]
        assert all(a.end <= b.start for a, b in pairwise(own))
        assert [s.virtual_stage * stages + s.stage for s in own] == places + places[::-1]
        assert [s.backwards for s in own] == [False] * len(places) + [True] * len(places)


def test_the_bubble_is_that_of_the_llama_3_paper():
    idle = training.simulated_idle(16, [8], [32]).loc[32, 8]
    assert idle / (1 - idle) == pytest.approx((16 - 1) / (8 * 32))


def test_the_diagram_draws_every_pass():
    drawn = diagrams.pipeline(stages=4, batches=8, virtual_stages=2).svg("")
    updates, keys = 2, 3
    assert drawn.count("<rect") == 2 * 4 * 8 * (1 + 2) + updates + keys
    assert "11 turns" in drawn
    assert "9.5 turns" in drawn
