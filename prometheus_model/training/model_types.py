"""What transformers builds for each `model_type`: the keys that it reads, and their defaults."""

from typing import Any, Literal, NamedTuple

Keys = dict[str, Any]  # of a config, each with its value

SIZES = (
    "num_hidden_layers",
    "hidden_size",
    "num_attention_heads",
    "num_key_value_heads",
    "head_dim",
    "intermediate_size",
    "vocab_size",
)


class ModelType(NamedTuple):
    """A language model. A key that is not listed here is ignored, as transformers ignores it."""

    sizes: tuple[int | None, ...]  # the defaults of SIZES
    keys: Keys = {}  # its other keys, with their defaults
    fixed: Keys = {}  # settings that no config can change
    experts: tuple[str, ...] = ()  # the names of its count of experts; the first one given wins
    aliases: dict[str, str] = {}  # keys that stand for others, and win
    # Which layers have a window, in a type that has no `sliding_window_pattern`.
    windows: Literal["all", "late", "early", "rope", "no_rope"] = "all"
    norms: int = 2  # in a layer
    qk_norm: Literal["", "head", "all_heads", "hidden"] = ""  # what a norm of queries or keys spans
    output_bias: bool = True  # whether `attention_bias` reaches attention's output
    router_bias: bool = False
    expert_bias: bool = False
    sinks: bool = False  # a learned score for each head


class Wrapper(NamedTuple):
    """A multimodal model, whose language model is in `text_config`."""

    text_type: str
    tie: Literal["inner", "outer", "either", "outer_if_given"]  # whose `tie_word_embeddings` counts
    tied: bool = False  # the outer one's default
    any_text: bool = False  # whether `text_config` may name another type
    flat: bool = False  # whether the text's keys may stand at the top instead


def _window(width: int | None, **keys: object) -> Keys:
    """The keys of a type that may mix windowed and full layers."""
    return {"sliding_window": width, "layer_types": None, **keys}


def _mixture(experts: int, top_k: int | None, width: int = 0, **keys: object) -> Keys:
    """The keys of a mixture. With no `width`, an expert's is `intermediate_size`."""
    own_width = {"moe_intermediate_size": width} if width else {}
    return {"experts": experts, "num_experts_per_tok": top_k, **own_width, **keys}


def _latent(q_rank: int, key_width: int, value_width: int) -> Keys:
    """The keys of attention through low ranks."""
    return {
        "q_lora_rank": q_rank,
        "kv_lora_rank": 512,
        "qk_nope_head_dim": key_width,
        "qk_rope_head_dim": 64,
        "v_head_dim": value_width,
        "attention_bias": False,
    }


_TIED = {"tie_word_embeddings": True}
_BIAS = {"attention_bias": False}
_BIASES = {"attention_bias": False, "mlp_bias": False}
# Two names for the count of experts, in the order in which they win.
_LOCAL = ("num_experts", "num_local_experts")
_LOCAL_FIRST = ("num_local_experts", "num_experts")
_ROUTED = ("num_local_experts", "n_routed_experts")
_ROPE = {"no_rope_layers": None, "no_rope_layer_interval": 4}
_QWEN_WINDOW = _window(4096, use_sliding_window=False, max_window_layers=28)
_QWEN_LAYERS = {"decoder_sparse_step": 1, "mlp_only_layers": None}

_LLAMA = ModelType((32, 4096, 32, None, None, 11008, 32000), _BIASES)
_MISTRAL = ModelType((32, 4096, 32, 8, None, 14336, 32000), {"sliding_window": 4096})
_GLM = ModelType((40, 4096, 32, 2, 128, 13696, 151552), {"attention_bias": True}, output_bias=False)
_OLMO = ModelType((32, 4096, 32, None, None, 11008, 50304), _BIAS, qk_norm="all_heads")
_DEEPSEEK = ModelType(
    (61, 7168, 128, None, None, 18432, 129280),
    _latent(1536, 128, 128) | _mixture(256, 8, 2048, n_shared_experts=1, first_k_dense_replace=3),
    experts=_ROUTED,
    router_bias=True,
)

TYPES = {
    "deepseek_v2": ModelType(
        (32, 4096, 32, None, None, 11008, 102400),
        _latent(1536, 128, 128)
        | _mixture(64, None, 1407, n_shared_experts=2, first_k_dense_replace=0, mlp_bias=False),
        experts=("num_experts", "n_routed_experts"),
    ),
    "deepseek_v3": _DEEPSEEK,
    "gemma": ModelType((28, 3072, 16, 16, 256, 24576, 256000), _TIED | _BIAS),
    "gemma2": ModelType(
        (26, 2304, 8, 4, 256, 9216, 256000),
        _TIED | _BIAS | _window(4096),
        {"sliding_window_pattern": 2},
        norms=4,
    ),
    "gemma3_text": ModelType(
        (26, 2304, 8, 4, 256, 9216, 262208),
        _TIED | _BIAS | _window(4096, sliding_window_pattern=6),
        norms=4,
        qk_norm="head",
    ),
    "glm": _GLM,
    "glm4": _GLM._replace(norms=4),
    "glm4_moe": ModelType(
        (46, 4096, 96, 8, None, 10944, 151552),
        _BIAS
        | _mixture(128, 8, 1408, n_shared_experts=1, first_k_dense_replace=1, use_qk_norm=False),
        experts=_ROUTED,
        output_bias=False,
        router_bias=True,
    ),
    "glm4_moe_lite": ModelType(
        (47, 2048, 20, None, None, 10240, 154880),
        _latent(768, 192, 256) | _mixture(64, 4, 1536, n_shared_experts=1, mlp_layer_types=None),
        {"first_k_dense_replace": 1},
        experts=_ROUTED,
        aliases={"head_dim": "qk_rope_head_dim"},
        router_bias=True,
    ),
    "gpt_oss": ModelType(
        (36, 2880, 64, 8, 64, 2880, 201088),
        _mixture(128, 4, attention_bias=True) | _window(128),
        {"sliding_window_pattern": 2},
        experts=_LOCAL,
        router_bias=True,
        expert_bias=True,
        sinks=True,
    ),
    "granite": _LLAMA,
    "granitemoe": _LLAMA._replace(keys=_BIAS | _mixture(8, 2), experts=("num_local_experts",)),
    "kimi_k2": _DEEPSEEK,
    "llama": _LLAMA,
    "llama4_text": ModelType(
        (48, 5120, 40, 8, 128, 8192, 202048),
        _mixture(16, 1, intermediate_size_mlp=16384, interleave_moe_layer_step=1, moe_layers=None)
        | {"attention_chunk_size": 8192, "layer_types": None, **_ROPE, **_BIAS},
        {"n_shared_experts": 1},
        experts=("num_local_experts",),
        windows="rope",
    ),
    "minimax_m2": ModelType(
        (62, 3072, 48, 8, 128, 1536, 200064),
        _mixture(256, 8),
        experts=_LOCAL,
        qk_norm="all_heads",
        router_bias=True,
    ),
    "ministral": _MISTRAL._replace(keys=_window(4096)),
    "ministral3": ModelType((34, 4096, 32, 8, 128, 14336, 131072), {"sliding_window": None}),
    "mistral": _MISTRAL,
    "mixtral": _MISTRAL._replace(keys=_mixture(8, 2, sliding_window=None), experts=_LOCAL),
    "olmo2": _OLMO,
    "olmo3": _OLMO._replace(keys=_BIAS | _window(4096), fixed={"sliding_window_pattern": 4}),
    "olmoe": ModelType(
        (16, 2048, 16, None, None, 2048, 50304),
        _BIAS | _mixture(64, 8),
        experts=_LOCAL_FIRST,
        qk_norm="hidden",
    ),
    "phi3": ModelType((32, 3072, 32, None, None, 8192, 32064), {"sliding_window": None}),
    "qwen2": ModelType(
        (32, 4096, 32, 32, None, 22016, 151936), _QWEN_WINDOW, {"qkv_bias": True}, windows="late"
    ),
    "qwen2_moe": ModelType(
        (24, 2048, 16, 16, None, 5632, 151936),
        _mixture(60, 4, 1408, shared_expert_intermediate_size=5632, qkv_bias=True)
        | _QWEN_LAYERS
        | _QWEN_WINDOW,
        experts=("num_experts",),
        windows="early",
    ),
    "qwen2_vl_text": ModelType(
        (80, 8192, 64, 8, None, 29568, 152064),
        _QWEN_WINDOW | {"max_window_layers": 80},
        {"qkv_bias": True, "head_dim": None},
        windows="late",
    ),
    "qwen3": ModelType(
        (32, 4096, 32, 32, 128, 22016, 151936), _BIAS | _QWEN_WINDOW, windows="late", qk_norm="head"
    ),
    "qwen3_moe": ModelType(
        (24, 2048, 32, 4, None, 6144, 151936),
        _mixture(128, 8, 768, sliding_window=4096, use_sliding_window=False) | _QWEN_LAYERS | _BIAS,
        experts=_LOCAL_FIRST,
        qk_norm="head",
    ),
    "qwen3_vl_moe_text": ModelType(
        (24, 2048, 16, 16, None, 5632, 151936),
        _mixture(60, 4, 1408) | _QWEN_LAYERS | _BIAS | _TIED,
        experts=_LOCAL_FIRST,
        qk_norm="head",
    ),
    "qwen3_vl_text": ModelType((32, 4096, 32, 32, 128, 22016, 151936), _BIAS, qk_norm="head"),
    "seed_oss": ModelType(
        (64, 4096, 80, 8, 128, 27648, 155136),
        {"attention_bias": True, "attention_out_bias": False, "mlp_bias": False},
        output_bias=False,
    ),
    "smollm3": ModelType(
        (36, 2048, 16, 4, None, 11008, 128256),
        _TIED | _BIASES | _ROPE | _window(None, use_sliding_window=False),
        windows="no_rope",
    ),
}

WRAPPERS = {
    "gemma3": Wrapper("gemma3_text", "outer", tied=True),
    "llama4": Wrapper("llama4_text", "inner"),
    "llava": Wrapper("llama", "either", any_text=True),
    "qwen2_vl": Wrapper("qwen2_vl_text", "either", flat=True),
    "qwen2_5_vl": Wrapper("qwen2_vl_text", "either", flat=True),
    "qwen3_vl": Wrapper("qwen3_vl_text", "outer"),
    "qwen3_vl_moe": Wrapper("qwen3_vl_moe_text", "outer"),
    # These two classes tie by default, even a language model that has its own output layer.
    # With no outer key, the language model decides on tying. Transformers would tie these two.
    "kimi_k25": Wrapper("deepseek_v3", "outer_if_given", any_text=True),
    "mistral3": Wrapper("mistral", "outer_if_given", any_text=True),
}
