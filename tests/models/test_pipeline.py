"""The laws of a pipeline against an event simulation of its schedule."""

import itertools

import numpy as np
import pytest

from prometheus_model import laws, predict
from prometheus_model.core.graph import Graph
from prometheus_model.simulate.pipeline import schedule, simulate_pipeline

SHAPES = list(itertools.product([1, 2, 3, 4, 8], [1, 2, 3, 5], [1, 2, 3, 4, 6, 7, 8, 13, 16, 24]))
PIPELINE = Graph.of(
    laws.stage_layers,
    laws.steady_share,
    laws.handoff_cover,
    laws.handoff_time,
    laws.stage_time,
    laws.starved_time,
    laws.bubble_time,
    laws.step_time,
)
# A step with nothing in it but the pipeline, whose hand-offs are all delay.
BARE = {"gradient_time": 0, "optimiser_time": 1e-15, "straggling": 1e-15, "tensor_exposure": 0.5}
BARE |= {"active_gpus": 1000, "slice_gpus": 8, "micro_tokens": 1, "hidden": 1, "tp": 1}
BARE |= {"inner_bandwidth": 1e18, "outer_bandwidth": 1e18, "layer_time": 0.7}
BARE |= {"software_factor": 1, "shortest_step": 0}


def closed_form(stages, chunks, batches, layers, head=1e-15, send=0):
    given = {"pp": stages, "vp": chunks, "micro_steps": batches, "layers": layers}
    return PIPELINE.at(BARE | given | {"head_time": head, "hop_latency": send})["step_time"]


def test_a_schedule_runs_every_pass_once_and_forwards_first():
    for stages, chunks, batches in SHAPES:
        passes = schedule(0, stages, chunks, batches)
        assert len(passes) == len(set(passes)) == 2 * chunks * batches
        first_seen = {each[:2]: each.backwards for each in reversed(passes)}
        assert not any(first_seen.values())


@pytest.mark.evidence("bubble_time", "starved_time", "stage_time", "step_time")
def test_an_even_pipeline_takes_exactly_the_simulated_time():
    for stages, chunks, batches in SHAPES:
        simulated = simulate_pipeline(stages, chunks, batches, [2 * 0.7] * (stages * chunks))
        found = closed_form(stages, chunks, batches, layers=2 * stages * chunks)
        assert found == pytest.approx(simulated.duration), (stages, chunks, batches)


@pytest.mark.evidence("stage_time")
@pytest.mark.parametrize("head", [0.3, 5])
def test_a_heavy_last_stage_sets_the_pace(head):
    for stages, batches in itertools.product([2, 4, 8], [1, 3, 8, 20]):
        work = [3 * 0.7] * (stages - 1) + [3 * 0.7 + head]
        simulated = simulate_pipeline(stages, 1, batches, work).duration
        assert closed_form(stages, 1, batches, 3 * stages, head) == pytest.approx(simulated)


@pytest.mark.parametrize("send", [0.01, 0.2, 5])
def test_no_step_is_shorter_than_the_journey_of_a_micro_batch(send):
    for stages, chunks, batches in (shape for shape in SHAPES if shape[0] > 1):
        work = [0.7] * (stages * chunks)
        journey = simulate_pipeline(stages, chunks, 1, work, send).duration
        # The others follow the first through the last chunk that it meets.
        least = journey + (batches - 1) * 0.7
        assert closed_form(stages, chunks, batches, len(work), send=send) >= least - 1e-9


def test_short_hand_offs_cost_about_what_the_simulation_finds():
    for stages, chunks, batches in (shape for shape in SHAPES if shape[0] > 1):
        work = [0.7] * (stages * chunks)
        simulated = simulate_pipeline(stages, chunks, batches, work, 0.01).duration
        found = closed_form(stages, chunks, batches, len(work), send=0.01)
        assert simulated * 0.999 <= found <= simulated * 1.03


@pytest.mark.evidence("live_layers")
def test_the_first_stage_holds_what_the_schedule_leaves_with_it():
    for stages, chunks, batches in SHAPES:
        if batches < stages or batches % stages == 0:
            held = simulate_pipeline(stages, chunks, batches, [1] * (stages * chunks)).most_held
            given = {"pp": stages, "vp": chunks, "micro_steps": batches}
            assert laws.live_layers(**given, stage_layers=3 * chunks) == pytest.approx(3 * held)


@pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
def test_chunks_do_not_hasten_one_micro_batch():
    run = {"model": "Llama-3.1-70B", "gpu": "GB200", "gpus": 8192, "seq": 8192, "global_batch": 512}
    steps = [predict(run | {"tp": 4, "pp": 4, "vp": vp})["step_s"][0] for vp in (1, 2, 10)]
    assert (np.diff(steps) >= 0).all()
    assert steps[-1] < 1.1 * steps[0]
