"""The laws of a step against runs left out of the fit, and the counts that lie under them."""

import numpy as np
import pytest
from toy import DENSE, LAYOUTS, NARROW, WIDE, by_law, matrices, pieces_on, place

from prometheus_model import laws
from prometheus_model.models import SUBJECTS
from prometheus_model.training.measured import held_out_steps, mean_errors, measured_runs, steps_of
from prometheus_model.training.step import stored_fit

NETWORK = {"inner_bandwidth": 900.0, "outer_bandwidth": 70.0, "hop_latency": 3.0}
EXPOSED = {"tensor_exposure": 1, "expert_exposure": 1}


@pytest.mark.evidence(
    "expert_fold",
    "matrix_rate",
    "wide_rate",
    "size_penalty",
    "token_traffic",
    "memory_time",
    "score_time",
    "attention_time",
    "tensor_time",
    "context_time",
    "expert_time",
    "layer_wire_time",
    "expert_start_time",
    "layer_time",
    "head_time",
    "handoff_cover",
    "handoff_time",
    "gradient_time",
    "optimiser_time",
    "step_time",
)
def test_the_error_on_families_left_out_of_the_fit():
    runs = measured_runs()
    errors = mean_errors(runs, held_out_steps(runs, stored_fit()["without"]))
    assert errors["Dense"] < 0.09
    assert errors["Mixtures"] < 0.20
    assert errors["4,096 GPUs and up"] < 0.10


def test_a_law_with_a_fitted_constant_says_that_it_is_fitted():
    constants = stored_fit()["constants"].keys()
    fitted = [law for law in SUBJECTS["step"] if constants & {v.name for v in law.inputs}]
    assert {law.kind for law in fitted} == {"fitted"}


def product_flops(tokens, rows, columns, redo=0):
    """Operations of a product, of those for its two gradients, and of any repeat."""
    forwards = (tokens, rows, columns)
    shapes = [forwards, (tokens, columns, rows), (rows, tokens, columns), *[forwards] * redo]
    return sum(2 * m * k * n for m, k, n in shapes)


def layer_flops(v, tokens):
    """Operations in one layer's matrices, with the tokens dealt evenly to the experts."""
    dealt = tokens * v["top_k"] / max(1, v["experts"])
    return sum(
        product_flops(tokens if m.expert is None else dealt, m.rows, m.columns, v["redo_layer"])
        for m in matrices(v)
    )


@pytest.mark.evidence("matrix_time")
@pytest.mark.parametrize(("model", "layout", "whole"), LAYOUTS)
def test_a_layers_products_and_their_operands(model, layout, whole):
    v = by_law(model, **layout) | {"size_penalty": 1.5}
    for redo in (0, 1):
        run = v | {"redo_layer": redo, "matrix_rate": 7, "hbm_bandwidth": 1e9}
        flops = layer_flops(run, v["micro_batch"] * v["seq"] / v["cp"]) / v["tp"]
        assert laws.matrix_time.apply(run) == pytest.approx(1.5 * flops / 7)
    weights = sum(size for layer, _, size, _ in pieces_on(0, place(v, whole)) if layer == 0)
    for bits in (4, 16):
        moved = {"forwards": bits / 8, "backwards": bits / 8, "old gradient": 4, "new gradient": 4}
        run = v | {"number_bits": bits, "matrix_rate": 1e9, "hbm_bandwidth": 7}
        assert laws.matrix_time.apply(run) == pytest.approx(weights * sum(moved.values()) / 7)


@pytest.mark.evidence("score_time", "attention_time")
@pytest.mark.parametrize("flash", [0, 1])
@pytest.mark.parametrize("redo", [0, 1])
@pytest.mark.parametrize("window", [1000, 100])
def test_attentions_products_and_exponentials(flash, redo, window):
    model = DENSE | {"attention_window": window, "windowed_share": 1}
    v = by_law(model, seq=1000, tp=2, cp=2, flash_attention=flash, redo_attention=redo)
    mask = np.tri(1000) - np.tri(1000, k=-window) if flash else np.ones((1000, 1000))
    scores = mask.sum() * v["micro_batch"] * v["heads"] / (v["tp"] * v["cp"])
    products = ["QK", "PV"] * (1 + redo) + ["QK"] * flash + ["dV", "dP", "dQ", "dK"]
    seconds = scores * len(products) * 2 * v["head_dim"] / 50
    seconds += scores * products.count("QK") / 3 * flash  # in HBM, the traffic hides these
    v |= {"attention_share": 1, "wide_rate": 50, "exp_rate": 3}
    v |= {"score_time": laws.score_time.apply(v), "score_bytes": 1, "hbm_bandwidth": 1e9}
    assert laws.attention_time.apply(v) == pytest.approx(seconds, rel=2e-3)


@pytest.mark.evidence("head_time")
def test_the_output_layers_products():
    v = by_law(DENSE, tp=2) | {"wide_rate": 7, "hbm_share": 1, "hbm_bandwidth": 1e9}
    flops = product_flops(v["micro_batch"] * v["seq"], v["hidden"], v["vocab"] / 2)
    assert laws.head_time.apply(v | {"mtp_layers": 0, "layer_time": 5}) == pytest.approx(flops / 7)


@pytest.mark.evidence("shortest_step")
@pytest.mark.parametrize("model", [DENSE, NARROW])
def test_the_shortest_step_against_a_count_of_its_products(model):
    v = by_law(model, seq=1000)
    attention = v["heads"] * 2 * product_flops(np.tri(1000).sum(), v["head_dim"], 1)
    sequence = v["layers"] * (layer_flops(v, 1000) + attention)
    sequence += product_flops(1000, v["hidden"], v["vocab"])
    seconds = v["global_batch"] / v["active_gpus"] * sequence / 1e9
    v |= {"peak_flops": 1e9, "gradient_wire_time": 0, "site_time": 0}
    assert laws.shortest_step.apply(v) == pytest.approx(seconds, rel=2e-3)
    for journey in ("gradient_wire_time", "site_time"):
        assert laws.shortest_step.apply(v | {journey: 2 * seconds}) == pytest.approx(2 * seconds)


@pytest.mark.evidence("shortest_step", "step_time")
def test_no_measured_run_and_no_software_beats_the_shortest_step():
    runs = measured_runs()
    found = steps_of(runs)
    assert (found["shortest_step"] < runs["step_s"]).all()
    perfect = laws.step_time.apply(found | {"software_factor": 0.01})
    assert perfect == pytest.approx(found["shortest_step"])


def gather(gpus, size, domain):
    """Time for every GPU to get each one's part of so many bytes. A scatter retraces its hops.

    Rings run first between the domains, and then within them.
    """
    rows = np.array([[g for g in gpus if g // domain == d] for d in {g // domain for g in gpus}])
    has, seconds = {gpu: {gpu} for gpu in gpus}, 0
    for rings, link in ((rows.T, "outer_bandwidth"), (rows, "inner_bandwidth")):
        onward = {a: b for ring in rings for a, b in zip(ring, np.roll(ring, 1), strict=True)}
        newest = {gpu: set(parts) for gpu, parts in has.items()}
        while any((newest := {b: newest[a] - has[b] for a, b in onward.items()}).values()):
            seconds += max(map(len, newest.values())) * size / len(gpus) / NETWORK[link]
            for gpu, parts in newest.items():
                has[gpu] |= parts
    assert all(parts == set(gpus) for parts in has.values())
    return seconds


@pytest.mark.evidence("tensor_time", "context_time", "layer_wire_time")
@pytest.mark.parametrize("domain", [1, 2, 8, 64])
@pytest.mark.parametrize(("tp", "cp", "redo"), [(1, 8, 0), (4, 4, 0), (4, 1, 1)])
def test_a_layers_collectives_hop_by_hop(domain, tp, cp, redo):
    v = by_law(DENSE, tp=tp, cp=cp, redo_layer=redo) | NETWORK | {"slice_gpus": domain}
    activations = 2 * v["micro_batch"] * v["seq"] / cp * v["hidden"]
    passes = ["forwards", "backwards"] + ["again"] * redo
    collectives = ["gather", "scatter"] * len(["attention", "MLP"]) * len(passes)
    tensor = len(collectives) * gather(range(tp), activations, domain)
    keys = 2 * v["micro_batch"] * v["seq"] * v["kv_heads"] // tp * v["head_dim"]
    rounds = ["keys", "values"] * len(["forwards", "backwards", "gradients"])
    context = len(rounds) * gather(range(0, tp * cp, tp), keys, domain)
    assert laws.tensor_time.apply(v | EXPOSED) == pytest.approx(tensor)
    assert laws.context_time.apply(v | EXPOSED) == pytest.approx(context)
    wire = laws.layer_wire_time.using(laws.tensor_time, laws.context_time)
    hidden = {"tensor_exposure": 0.3, "expert_exposure": 0.4, "expert_time": 0}
    assert wire.apply(v | hidden) == pytest.approx(tensor + context)


@pytest.mark.evidence("gradient_wire_time", "expert_gradient_time")
@pytest.mark.parametrize(("model", "layout", "whole"), LAYOUTS)
def test_gradients_and_new_weights_hop_by_hop(model, layout, whole):
    v = by_law(model, **layout) | NETWORK
    weights = {}
    for _, matrix, size, gpus in pieces_on(0, place(v, whole)):
        group = (matrix.expert is not None, tuple(gpus))
        weights[group] = weights.get(group, 0) + size
    (replicas,) = (gpus for routed, gpus in weights if not routed)
    levels = 0
    while len(replicas := replicas[::2]) > 1:
        levels += 1
    tree = 2 * (levels + 1) * NETWORK["hop_latency"]
    for domain in (1, 8, 64):
        seconds = {False: 0, True: 0}
        for (routed, gpus), size in weights.items():
            seconds[routed] += gather(gpus, 4 * size, domain) + gather(gpus, 2 * size, domain)
        v["slice_gpus"] = domain
        assert laws.expert_gradient_time.apply(v) == pytest.approx(seconds[True])
        assert laws.gradient_wire_time.apply(v) == pytest.approx(sum(seconds.values()) + tree)


def routed_at_random(v, stride):
    """Time on the wire for the tokens of GPU 0, each of which picks different experts at random.

    A token goes once to the GPU in its own position in a domain, and from there to each expert.
    """
    draws = np.random.default_rng(0).random((10_000, int(v["experts"])))
    chosen = draws.argsort()[:, : int(v["top_k"])]
    domains, positions = np.divmod(chosen % v["ep"] * stride, v["slice_gpus"])
    crossings = np.mean([len(set(row) - {0}) for row in domains.tolist()])
    forwarded = (positions != 0).sum(axis=1).mean()
    each_byte = crossings / v["outer_bandwidth"] + forwarded / v["inner_bandwidth"]
    journeys = ["out", "back"] * (2 + v["redo_layer"])
    return len(journeys) * v["micro_batch"] * v["seq"] / v["tp"] * 2 * v["hidden"] * each_byte


@pytest.mark.evidence("expert_time")
@pytest.mark.parametrize(("domain", "redo"), [(2, 0), (8, 1), (64, 0)])
@pytest.mark.parametrize(("model", "stride"), [(NARROW, 1), (WIDE, 2)])
def test_tokens_routed_to_random_experts(model, stride, domain, redo):
    v = by_law(model | {"experts": 128, "top_k": 4}, tp=2, ep=16, redo_layer=redo)
    v |= NETWORK | EXPOSED | {"slice_gpus": domain}
    assert laws.expert_time.apply(v) == pytest.approx(routed_at_random(v, stride), rel=0.02)


def test_tokens_cross_more_often_than_the_law_says_if_experts_are_few():
    v = by_law(WIDE | {"experts": 8}, ep=8) | NETWORK | EXPOSED | {"slice_gpus": 1}
    assert 1.05 < routed_at_random(v, 1) / laws.expert_time.apply(v) < 1.08
