"""The laws of memory against tensors counted one by one, and against measured runs."""

import itertools
import warnings

import pytest
from toy import DENSE, LAYOUTS, NARROW, by_law, pieces_on, place

from prometheus_model import ValidityWarning, laws, predict
from prometheus_model.simulate.pipeline import schedule
from prometheus_model.training.measured import measured_runs

# Bytes for a weight and its gradient, and then for Adam's master copy and two averages.
USUAL, LEAN = ([2, 4], [4, 4, 4]), ([2, 2], [4, 2, 2])
LATENT = NARROW | {"kv_heads": 8, "q_lora_rank": 6, "kv_lora_rank": 4, "qk_rope_dim": 2}
LATENT |= {"v_extra_dim": 3}


def state_bytes(pieces, fsdp, widths):
    working, adam = map(sum, widths)
    return sum(
        size * (working / (len(gpus) if fsdp else 1) + adam / len(gpus))
        for _, _, size, gpus in pieces
    )


@pytest.mark.evidence(
    "expert_fold", "expert_replicas", "held_common", "held_routed", "owned_weights", "state_memory"
)
@pytest.mark.parametrize(("model", "layout", "whole"), LAYOUTS)
def test_weights_placed_on_gpus_one_by_one(model, layout, whole):
    v = by_law(model, **layout)
    pieces = pieces_on(0, place(v, whole))
    common = [size for _, matrix, size, _ in pieces if matrix.expert is None]
    routed = [(size, len(gpus)) for _, matrix, size, gpus in pieces if matrix.expert is not None]
    assert v["held_common"] == pytest.approx(sum(common))
    assert v["held_routed"] == pytest.approx(sum(size for size, _ in routed))
    assert all(copies == v["expert_replicas"] for _, copies in routed)
    assert v["owned_weights"] == pytest.approx(sum(size / len(gpus) for *_, size, gpus in pieces))
    for fsdp in (0, 1):
        found = laws.state_memory.apply(v | {"fsdp": fsdp})
        assert found == pytest.approx(state_bytes(pieces, fsdp, USUAL))


def kept_bytes(v, lean=False):
    """Bytes of the tensors that one GPU keeps from a layer's forward pass. Experts stay whole."""
    tokens, h, tp = v["micro_batch"] * v["seq"] // v["cp"], v["hidden"], v["tp"]
    own = tokens // tp if v["sequence_parallel"] else tokens
    heads, kv_heads, d = v["heads"] // tp, v["kv_heads"] // tp, v["head_dim"]
    key, value = d + v["qk_rope_dim"], d + v["v_extra_dim"]
    mlp_bytes = 1 if lean and v["number_bits"] <= 8 else 2
    routed = tokens // tp * v["top_k"]
    mlp = routed * v["expert_ffn"] if v["experts"] else tokens * v["ffn"] // tp
    scores = 0 if v["flash_attention"] or v["redo_attention"] else heads * tokens * v["seq"]
    tensors = {
        "input": 2 * own * h,
        "normed input": 2 * own * h,
        "queries": 2 * tokens * heads * key,
        "keys": 2 * tokens * kv_heads * key,
        "values": 2 * tokens * kv_heads * value,
        "softmax": 2 * scores,
        "dropout mask": scores,
        "after dropout": 2 * scores,
        "attended": 2 * tokens * heads * value,
        "residual": 2 * own * h,
        "normed residual": 2 * own * h,
        "sent to experts": mlp_bytes * routed * h,
        "up": mlp_bytes * mlp,
        "gate": mlp_bytes * mlp * v["gated_mlp"],
        "activated": mlp_bytes * mlp,
        "back from experts": mlp_bytes * routed * h,
    }
    redone = ["normed input", "normed residual", "activated"]
    redone += ["queries", "keys", "values"] if v["kv_lora_rank"] else []
    return sum(size for name, size in tensors.items() if not (lean and name in redone))


@pytest.mark.evidence("layer_memory", "lean_layer_memory")
@pytest.mark.parametrize("model", [DENSE, DENSE | {"gated_mlp": 0}, NARROW, LATENT])
def test_the_tensors_that_a_layer_keeps(model):
    for change in [
        {},
        {"sequence_parallel": 0},
        {"flash_attention": 0},
        {"flash_attention": 0, "redo_attention": 1},
        {"number_bits": 8},
        {"number_bits": 4},
    ]:
        v = by_law(model, tp=2, cp=2, ep=4 if model["experts"] else 1, **change)
        assert v["layer_memory"] == pytest.approx(kept_bytes(v))
        assert v["lean_layer_memory"] == pytest.approx(kept_bytes(v, lean=True))


@pytest.mark.evidence("layer_memory")
def test_a_gpt_layer_against_korthikanti_et_al():
    """The counts of arXiv 2205.05198 have two dropout masks, of a byte a number, that ours lack."""
    s, b, h, a, t = 2048, 2, 12288, 96, 8
    gpt = DENSE | {"hidden": h, "heads": a, "kv_heads": a, "head_dim": h // a}
    gpt |= {"ffn": 4 * h, "gated_mlp": 0}
    for tp, shared, selective, published in [
        (1, 0, 0, 34 + 5 * a * s / h),
        (t, 0, 0, 10 + 24 / t + 5 * a * s / (h * t)),
        (t, 1, 0, 34 / t + 5 * a * s / (h * t)),
        (t, 0, 1, 10 + 24 / t),
        (t, 1, 1, 34 / t),
    ]:
        choices = {"sequence_parallel": shared, "redo_attention": selective, "flash_attention": 0}
        found = by_law(gpt, seq=s, micro_batch=b, tp=tp, **choices)["layer_memory"]
        masks = 2 / tp if shared else 2
        assert found / (s * b * h) + masks == pytest.approx(published)


def most_activations(v, lean=False):
    """The most that any stage holds, as its passes take and free memory."""
    tokens, layer = v["micro_batch"] * v["seq"] // v["cp"], kept_bytes(v, lean)
    kept = 2 * tokens // v["tp"] * v["hidden"] if v["redo_layer"] else layer
    chunk = v["layers"] // (v["pp"] * v["vp"]) * kept
    logits = (2 + 4) * tokens * v["vocab"] // v["tp"]  # as computed, and in 32 bits for the loss
    most = 0
    for stage in range(v["pp"]):
        held = 0
        for each in schedule(stage, v["pp"], v["vp"], int(v["micro_steps"])):
            if each.backwards:
                most = max(most, held + layer * v["redo_layer"])
                held -= chunk
            else:
                held += chunk
                at_end = (stage + 1, each.chunk + 1) == (v["pp"], v["vp"])
                most = max(most, held + logits * at_end)
    return most


@pytest.mark.evidence("activation_memory", "least_memory")
@pytest.mark.parametrize(
    ("vocab", "layout"),
    [
        (200, {}),
        (200, {"pp": 4}),
        (200, {"pp": 4, "global_batch": 24}),
        (200, {"pp": 2, "vp": 3, "fsdp": 1}),
        (40, {"pp": 4, "redo_layer": 1}),
        (20_000, {"pp": 4}),
    ],
)
def test_memory_taken_and_freed_pass_by_pass(vocab, layout):
    v = by_law(DENSE | {"vocab": vocab}, tp=2, **layout)
    assert v["activation_memory"] == pytest.approx(most_activations(v))
    state = state_bytes(pieces_on(0, place(v)), v["fsdp"], LEAN)
    assert v["least_memory"] == pytest.approx(state + most_activations(v, lean=True))


@pytest.mark.evidence("steady_share")
def test_the_micro_batches_that_start_after_the_first_has_come_back():
    for stages, batches in itertools.product([2, 3, 8], [1, 3, 8, 20]):
        passes = schedule(0, stages, 1, batches)
        later = itertools.dropwhile(lambda each: not each.backwards, passes)
        share = sum(not each.backwards for each in later) / batches
        assert laws.steady_share(pp=stages, micro_steps=batches) == pytest.approx(share)


@pytest.mark.evidence("peak_memory")
def test_memory_against_the_measured_rows():
    runs = measured_runs().dropna(subset="memory_gib").reset_index(drop=True)
    error = predict(runs)["memory_gib"] / runs["memory_gib"] - 1
    assert len(error) == 16
    assert error.abs().max() < 0.05


@pytest.mark.evidence("least_memory")
def test_every_run_that_really_ran_fits():
    with warnings.catch_warnings(action="ignore", category=ValidityWarning):
        assert predict(measured_runs())["fits"].all()
