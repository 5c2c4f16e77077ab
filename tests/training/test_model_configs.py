"""Presets, the config reader and the laws of a transformer's shape."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

from prometheus_model import InputError, count_model, laws
from prometheus_model.core.graph import Graph
from prometheus_model.models import SUBJECTS
from prometheus_model.training.model_shapes import presets, read_shape
from prometheus_model.training.model_types import TYPES, WRAPPERS

ROOT = Path(__file__).parents[2]
# From scripts/make_model_counts.py.
COUNTED = [
    json.loads(x) for x in (ROOT / "tests/training/model_counts.jsonl").read_text().splitlines()
]


def config(kind, layers, hidden, heads, ffn, vocab, **keys):
    return {
        "model_type": kind,
        "num_hidden_layers": layers,
        "hidden_size": hidden,
        "num_attention_heads": heads,
        "intermediate_size": ffn,
        "vocab_size": vocab,
    } | keys


LLAMA = config("llama", 16, 2048, 32, 8192, 128256, num_key_value_heads=8, tie_word_embeddings=True)
MISTRAL = config("mistral", 4, 2048, 32, 5632, 32000)
LATENT = config("deepseek_v3", 4, 2048, 32, 5632, 32000, q_lora_rank=768, first_k_dense_replace=1)
LATENT |= {"n_routed_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 768}
GLM = {"head_dim": 128, "attention_bias": True, "num_nextn_predict_layers": 1}
# Whatever these leave out is the default of the type.
CONFIGS = {
    "Llama-3.2-1B": LLAMA,
    "Qwen3-30B-A3B": config("qwen3_moe", 48, 2048, 32, 6144, 151936, head_dim=128),
    "DeepSeek-V3": {"model_type": "deepseek_v3", "head_dim": 64, "num_nextn_predict_layers": 1},
    "Kimi-K2": config("kimi_k2", 61, 7168, 64, 18432, 163840, n_routed_experts=384)
    | {"first_k_dense_replace": 1, "moe_layer_freq": 1},
    "gpt-oss-20b": {"model_type": "gpt_oss", "num_hidden_layers": 24, "num_local_experts": 32},
    "gpt-oss-120b": {"model_type": "gpt_oss"},
    "Llama-4-Scout": {"model_type": "llama4", "text_config": {"no_rope_layers": []}},
    "Llama-4-Maverick": {
        "model_type": "llama4",
        "text_config": {"num_local_experts": 128, "interleave_moe_layer_step": 2},
    },
    "GLM-4.5": config("glm4_moe", 92, 5120, 96, 12288, 151552, use_qk_norm=True, **GLM)
    | {"n_routed_experts": 160, "moe_intermediate_size": 1536, "first_k_dense_replace": 3},
    "GLM-4.5-Air": {"model_type": "glm4_moe", **GLM},
}


@pytest.fixture
def saved(write):
    return lambda config: write(json.dumps(config), "config.json")


def evaluated(path, seq, **changes):
    graph = Graph.of(*SUBJECTS["transformer"])
    values = graph.at(read_shape({"model": path} | changes) | {"seq": seq})
    values.check(*graph)
    return values


@pytest.mark.evidence(
    "grouped_attention_weights",
    "latent_attention_weights",
    "common_weights",
    "routed_weights",
    "active_weights",
    "other_parameters",
    "attended_share",
)
@pytest.mark.parametrize("kind", dict.fromkeys(case["config"]["model_type"] for case in COUNTED))
def test_parameters_and_masks_against_transformers(saved, kind):
    for case in (case for case in COUNTED if case["config"]["model_type"] == kind):
        found = evaluated(saved(case["config"]), seq := case["seq"])
        scores = found["attended_share"] * found["layers"] * seq * (seq + 1) / 2
        counts = found["total_parameters"], found["active_parameters"], scores
        assert [*map(round, counts)] == [case["total"], case["active"], case["scores"]], case


@pytest.mark.evidence("token_flops")
def test_flops_against_pytorchs_counter(saved):
    cases = [case for case in COUNTED if "flops" in case]
    assert len(cases) >= 30
    for case in cases:
        # PyTorch computes masked scores too: as many for a token as a causal run twice as long.
        found = evaluated(saved(case["config"]), 2 * case["flops_seq"], attention_window=0)
        # The law leaves out the vector that gates Qwen2's shared expert.
        gates = found["expert_layers"] * found["hidden"]
        left_out = 6 * gates if case["config"]["model_type"] == "qwen2_moe" else 0
        assert found["token_flops"] + left_out == case["flops"], case


def test_every_type_is_held_against_transformers_and_documented():
    inner = {wrapper.text_type for wrapper in WRAPPERS.values()}
    kinds = {case["config"]["model_type"] for case in COUNTED}
    assert kinds | inner == {*TYPES, *WRAPPERS}
    page = (ROOT / "docs/models.md").read_text("utf-8")
    names = [*kinds, *presets(), *read_shape({"model": "Kimi-K2"})]
    assert [name for name in names if f"`{name}`" not in page] == []


@pytest.mark.evidence("attended_share")
@pytest.mark.parametrize("chunked", [0, 1])
def test_the_attended_share_against_counting_a_mask(chunked):
    for seq, window in itertools.product([1, 2, 7, 12, 49, 50], [1, 2, 5, 7, 12, 60]):
        query, key = np.indices((seq, seq))
        causal = key <= query
        near = query // window == key // window if chunked else query - key < window
        masks = np.array([causal & near] * 3 + [causal])
        found = laws.attended_share(
            seq=seq, attention_window=window, windowed_share=0.75, chunked=chunked
        )
        assert found == pytest.approx(masks.sum() / (4 * causal.sum()), rel=1e-12)
        assert laws.attended_share(seq=seq, attention_window=0, chunked=chunked) == 1


def test_a_sliding_window_saves_arithmetic_only_past_its_width(saved):
    mistral = config("mistral", 32, 4096, 32, 14336, 32000, sliding_window=4096)
    windowed, full = (
        [count_model(saved(each), seq)["token_flops"] for seq in (4096, 131072)]
        for each in (mistral, mistral | {"sliding_window": None})
    )
    assert windowed[0] == full[0]
    assert (round(windowed[1] / 1e9), round(full[1] / 1e9)) == (49, 146)


def test_flops_against_the_usual_formula():
    weights = 32 * (4 * 4096**2 + 3 * 4096 * 11008) + 4096 * 32000
    assert count_model("Llama-2-7B", seq=2048)["token_flops"] == 6 * weights + 6 * 32 * 4096 * 2048


@pytest.mark.parametrize(
    ("model", "total", "active"),
    [
        ("Llama-2-7B", 6738415616, 6738415616),
        ("Llama-3.2-1B", 1235814400, 1235814400),
        ("Llama-3.1-8B", 8030261248, 8030261248),
        ("Llama-3.1-70B", 70553706496, 70553706496),
        ("Llama-3.1-405B", 405853388800, 405853388800),
        ("Qwen3-30B-A3B", 30532122624, 3353032704),
        ("Qwen3-235B-A22B", 235093634560, 22190763520),
        ("DeepSeek-V3", 671026419200, 37552297472),
        ("Kimi-K2", 1026408232448, 32861500928),
        ("gpt-oss-20b", 20914757184, 4187440704),
        ("gpt-oss-120b", 116829156672, 5711982912),
        ("Llama-4-Scout", 107769861120, 17172894720),
        ("Llama-4-Maverick", 400711848960, 17184691200),
        ("GLM-4.5", 352797829024, 33632266144),
        ("GLM-4.5-Air", 106852251264, 13424129664),
    ],
)
def test_parameters_against_the_released_models(model, total, active):
    counts = count_model(model)
    assert (counts["total_parameters"], counts["active_parameters"]) == (total, active)


@pytest.mark.parametrize(
    ("model", "published"),
    [
        ("Kimi-K2", 1e12),
        ("Llama-4-Scout", 109e9),
        ("Llama-4-Maverick", 400e9),
        ("GLM-4.5", 355e9),
        ("GLM-4.5-Air", 106e9),
    ],
)
def test_a_preset_is_near_the_round_size_that_its_maker_gives(model, published):
    assert count_model(model)["total_parameters"] == pytest.approx(published, rel=0.03)


@pytest.mark.parametrize("preset", CONFIGS)
def test_a_config_counts_as_its_preset(saved, preset):
    path = saved(CONFIGS[preset])
    assert count_model(path, 10**5) == count_model(path.parent, 10**5) == count_model(preset, 10**5)
    assert read_shape({"model": path})["mtp_layers"] == read_shape({"model": preset})["mtp_layers"]


@pytest.mark.parametrize(
    ("given", "total"),
    [
        (
            config("qwen3", 36, 2560, 32, 9728, 151936, num_key_value_heads=8)
            | {"tie_word_embeddings": True},
            4022468096,
        ),
        (MISTRAL, 311445504),
        (MISTRAL | {"hidden_size": "2048", "vocab_size": 32000.0}, 311445504),
        ({"model_type": "mistral3", "text_config": MISTRAL}, 311445504),
        (LATENT | {"qk_nope_head_dim": 64}, 476175408),
        (LATENT | {"q_lora_rank": None}, 511823920),
        (LATENT | {"model_type": "kimi_k2"}, 486661168),
        (  # here head_dim is an alias of qk_rope_head_dim
            config("glm4_moe_lite", 5, 48, 4, 24, 90, head_dim=16, qk_nope_head_dim=12)
            | {"moe_intermediate_size": 32, "q_lora_rank": 12, "kv_lora_rank": 14}
            | {"attention_bias": True, "tie_word_embeddings": True},
            1557108,
        ),
    ],
)
def test_absent_null_and_nested_keys(saved, given, total):
    assert count_model(saved(given))["total_parameters"] == total


def test_fields_beside_a_preset_count_as_the_changed_config(saved):
    changed = saved({"model_type": "gpt_oss", "num_hidden_layers": 8, "num_local_experts": 16})
    found, expected = evaluated("gpt-oss-20b", 999, layers=8, experts=16), evaluated(changed, 999)
    for name in ("total_parameters", "active_parameters", "token_flops"):
        assert found[name] == expected[name]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "mamba"}, "cannot count the architecture 'mamba'"),
        ({"model_type": "llava", "text_config": {"model_type": "jamba"}}, "architecture 'jamba'"),
        ({"model_type": "kimi_k25"}, "needs a text_config"),
        ({"hidden_size": None}, "needs a count for hidden_size, not null"),
        ({"hidden_size": 20.5}, "needs a count for hidden_size"),
        ({"hidden_size": float("inf")}, "needs a count for hidden_size"),
        ({"vocab_size": True}, "needs a count for vocab_size"),
        ({"num_attention_heads": 0}, "from 1 to .* for num_attention_heads"),
        ({"num_hidden_layers": 10**9}, "to 10,000 for num_hidden_layers"),
        ({"mlp_bias": "false"}, "true or false for mlp_bias"),
        ({"per_layer_config": {"0": {"intermediate_size": 8}}}, "layers differ in shape"),
        ({"model_type": "gemma", "use_bidirectional_attention": True}, "not causal"),
        ({"model_type": "kimi_k2", "moe_layer_freq": 2}, "moe_layer_freq = 2"),
        ({"model_type": "mixtral", "num_experts_per_tok": 9}, "to 8 for num_experts_per_tok"),
        ({"model_type": "qwen2_moe", "moe_intermediate_size": 1000}, "no multiple"),
        ({"model_type": "qwen3_moe", "mlp_only_layers": "0"}, "numbers for mlp_only_layers"),
        ({"model_type": "qwen3", "layer_types": ["linear_attention"] * 16}, "'linear_attention'"),
        ({"model_type": "qwen3", "layer_types": ["full_attention"]}, "list of its 16 layers"),
        ({"model_type": "qwen3", "layer_types": ["sliding_attention"] * 16}, "use_sliding_window"),
        ({"model_type": "gemma2", "sliding_window": None}, "a count for sliding_window"),
    ],
)
def test_a_config_that_cannot_be_counted_is_refused(saved, change, message):
    with pytest.raises(InputError, match=message):
        count_model(saved(LLAMA | change))


@pytest.mark.parametrize(
    ("text", "message"), [("{", "not valid JSON"), ("[]", "JSON object"), ("{}", "no model_type")]
)
def test_a_file_that_is_no_config_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        count_model(write(text, "config.json"))


@pytest.mark.parametrize(
    ("model", "message"), [("Llama-2-7B", "is for latent attention"), ("Kimi-K2", "no width")]
)
def test_values_that_cannot_exist_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        evaluated(model, 4096, v_extra_dim="-128")
