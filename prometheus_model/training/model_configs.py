"""A model's shape from a Hugging Face `config.json`, as transformers would build the model."""

import json
from pathlib import Path
from reprlib import repr as brief
from typing import Any

from ..core.errors import InputError
from ..tables.files import decode, read_bytes
from .model_types import SIZES, TYPES, WRAPPERS

Shape = dict[str, float]

_MAX_BYTES = 10**6
_MAX_LAYERS = 10**4
_TIE = "tie_word_embeddings"
_COMMON_KEYS = {_TIE: False, "num_nextn_predict_layers": None, "num_mtp_layers": None}
# Keys that cannot be counted: the one value that each may have besides null, and the reason.
_REFUSED: dict[str, tuple[object, str]] = {
    "moe_layer_freq": (1, "transformers ignores it, and DeepSeek's own code does not"),
    "per_layer_config": ({}, "its layers differ in shape"),
    "use_bidirectional_attention": (False, "its attention is not causal"),
    "is_causal": (True, "its attention is not causal"),
}


class _Settings:
    """The keys that a type reads, each with its default if absent. Any other reads as null."""

    def __init__(self, name: str, config: dict[str, Any]) -> None:
        if name not in TYPES:
            known = ", ".join(sorted(TYPES | WRAPPERS))
            raise InputError(f"cannot count the architecture {brief(name)}; only {known}")
        for key, (allowed, reason) in _REFUSED.items():
            value = config.get(key)
            if value not in (None, allowed):
                raise InputError(f"cannot count a model with {key} = {brief(value)}: {reason}")
        self.name, self.type = name, TYPES[name]
        config = config | {key: config[x] for x, key in self.type.aliases.items() if x in config}
        sizes = dict(zip(SIZES, self.type.sizes, strict=True))
        defaults = sizes | _COMMON_KEYS | self.type.keys
        self.experts_key = next((key for key in self.type.experts if key in config), "")
        defaults[self.experts_key] = defaults.pop("experts", None)
        self.values = {key: config.get(key, x) for key, x in defaults.items()} | self.type.fixed
        self.layers = self.count("num_hidden_layers", most=_MAX_LAYERS)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def _refuse(self, key: str, wanted: str) -> InputError:
        """The error for a key whose value is not what is `wanted`."""
        found = "null" if self.values[key] is None else brief(self.values[key])
        return InputError(f"a {self.name} config needs {wanted} for {key}, not {found}")

    def count(self, key: str, least: int = 1, most: int = 10**9) -> int:
        """A whole number within bounds, which may be written as text."""
        value: Any = self.values[key]
        if isinstance(value, str) and value.isdecimal() and len(value) < 12:
            value = int(value)
        if type(value) not in (int, float) or value % 1:
            raise self._refuse(key, "a count")
        if not least <= value <= most:
            raise self._refuse(key, f"a count from {least} to {most:,}")
        return int(value)

    def count_or_zero(self, key: str, least: int = 1) -> int:
        """A count, or 0 for null."""
        return 0 if self.values.get(key) is None else self.count(key, least)

    def switch(self, key: str) -> bool:
        """True or false, with null as false."""
        if self.values.get(key) not in (None, True, False):
            raise self._refuse(key, "true or false")
        return bool(self.values.get(key))

    def numbers(self, key: str) -> list[int] | None:
        """A list of whole numbers, or None for null."""
        value = self.values.get(key)
        if value is None or (isinstance(value, list) and all(isinstance(x, int) for x in value)):
            return value
        raise self._refuse(key, "a list of whole numbers")

    def layers_of(self, key: str, kind: str | int, other: str | int) -> int:
        """How many layers a list with one entry for each gives as `kind`."""
        value = self.values[key]
        if not isinstance(value, list) or len(value) != self.layers:
            raise self._refuse(key, f"a list of its {self.layers} layers")
        if unknown := [x for x in value if x not in (kind, other)]:
            raise InputError(f"cannot count a {self.name} model with {brief(unknown[0])} in {key}")
        return value.count(kind)


def _language_model(config: dict[str, Any]) -> _Settings:
    """The settings of a language model, or of the one inside a multimodal model."""
    if "model_type" not in config:
        raise InputError("the config has no model_type")
    name = str(config["model_type"])
    if name == "mistral" and "layer_types" in config:  # AutoConfig does the same
        name = "ministral"
    if name not in WRAPPERS:
        return _Settings(name, config)
    wrapper, text = WRAPPERS[name], config.get("text_config")
    if text is None and wrapper.flat:
        text = config
    if not isinstance(text, dict):
        raise InputError(f"a {name} config needs a text_config that describes its language model")
    inner = text.get("model_type", wrapper.text_type) if wrapper.any_text else wrapper.text_type
    settings = _Settings(str(inner), text)
    # Each wrapper has its rule for when the outer config decides whether embeddings are tied.
    outer_decides = {"outer": True, "outer_if_given": _TIE in config, "either": config.get(_TIE)}
    if outer_decides.get(wrapper.tie):
        settings.values[_TIE] = config.get(_TIE, wrapper.tied)
    return settings


def _grouped_attention(s: _Settings) -> tuple[Shape, int]:
    """Attention's part of the shape, and the vector parameters in a layer that it leaves out."""
    hidden, heads = s.count("hidden_size"), s.count("num_attention_heads")
    kv_heads, head_dim = s.count_or_zero("num_key_value_heads"), s.count_or_zero("head_dim")
    shape: Shape = {
        "qkv_bias": s.switch("attention_bias") or s.switch("qkv_bias"),
        "qk_norm": s.type.qk_norm == "head" or s.switch("use_qk_norm"),
    }
    # What follows from other sizes is left out, so that it follows them if a user changes those.
    if kv_heads:
        shape["kv_heads"] = kv_heads
    if head_dim or hidden % heads:
        shape["head_dim"] = head_dim or hidden // heads
    kv_heads, head_dim = kv_heads or heads, head_dim or hidden // heads
    vectors = heads if s.type.sinks else 0
    if s.switch("attention_bias" if s.type.output_bias else "attention_out_bias"):
        vectors += hidden
    if s.type.qk_norm == "all_heads":
        vectors += (heads + kv_heads) * head_dim
    if s.type.qk_norm == "hidden":
        vectors += hidden + kv_heads * (hidden // heads)
    return shape, vectors


def _latent_attention(s: _Settings) -> tuple[Shape, int]:
    """As `_grouped_attention`, for attention through low ranks."""
    q_rank, kv_rank = s.count_or_zero("q_lora_rank"), s.count("kv_lora_rank")
    head_dim, rope_dim = s.count("qk_nope_head_dim"), s.count("qk_rope_head_dim", least=0)
    shape: Shape = {
        "q_lora_rank": q_rank,
        "kv_lora_rank": kv_rank,
        "head_dim": head_dim,
        "qk_rope_dim": rope_dim,
        "v_extra_dim": s.count("v_head_dim") - head_dim,
    }
    biases = q_rank + kv_rank + rope_dim + s.count("hidden_size")
    return shape, biases if s.switch("attention_bias") else 0


def _expert_layers(s: _Settings) -> int:
    """How many layers have experts. Each family of models says so by keys of its own."""
    layers = range(s.layers)
    if s.values.get("mlp_layer_types") is not None:
        return s.layers_of("mlp_layer_types", "sparse", "dense")
    if "first_k_dense_replace" in s:
        return len(layers[s.count("first_k_dense_replace", least=0) :])
    if "decoder_sparse_step" in s:
        step = s.count("decoder_sparse_step")
        return len(set(layers[step - 1 :: step]) - set(s.numbers("mlp_only_layers") or []))
    if (listed := s.numbers("moe_layers")) is not None:
        return len(set(layers) & set(listed))
    if "interleave_moe_layer_step" in s:
        return s.layers // s.count("interleave_moe_layer_step")
    return s.layers if s.type.experts else 0


def _mlps(s: _Settings) -> tuple[Shape, float]:
    """The MLPs' part of the shape, and the vector parameters in a mean layer that it leaves out."""
    hidden, mixed = s.count("hidden_size"), _expert_layers(s)
    ffn = s.count("intermediate_size_mlp" if "intermediate_size_mlp" in s else "intermediate_size")
    shape: Shape = {"ffn": ffn}
    widths, gates = (s.layers - mixed) * ffn, 0
    if mixed:
        key = "moe_intermediate_size" if "moe_intermediate_size" in s else "intermediate_size"
        width = s.count(key)
        shared = s.count("n_shared_experts", least=0) if "n_shared_experts" in s else 0
        shared_key = "shared_expert_intermediate_size"
        if shared_key in s:
            shared, rest = divmod(s.count(shared_key, least=0), width)
            if rest:
                raise InputError(f"cannot count a model whose {shared_key} is no multiple of {key}")
            gates = mixed * hidden
        widths += mixed * shared * width
        experts = s.count(s.experts_key)
        shape |= {
            "experts": experts,
            "top_k": s.count("num_experts_per_tok", most=experts),
            "expert_ffn": width,
            "shared_experts": shared,
            "dense_layers": s.layers - mixed,
            "router_bias": s.type.router_bias,
            "expert_biases": 2 * width + hidden if s.type.expert_bias else 0,
        }
    biases = 2 * widths + s.layers * hidden if s.switch("mlp_bias") else 0
    return shape, (gates + biases) / s.layers


def _rope_layers(s: _Settings) -> int:
    """How many layers have rotary positions."""
    if s.numbers("no_rope_layers"):  # despite its name, 1 marks a layer that has rotary positions
        return s.layers_of("no_rope_layers", 1, 0)
    return s.layers - s.layers // s.count("no_rope_layer_interval")


def _windowed_layers(s: _Settings, has_window: bool) -> int:
    """How many layers have a window if the config does not list them."""
    if "sliding_window_pattern" in s:
        return s.layers - s.layers // s.count("sliding_window_pattern")
    if not has_window:
        return 0
    match s.type.windows:
        case "late":
            return max(0, s.layers - s.count("max_window_layers", least=0))
        case "early":
            return len(range(s.layers)[: s.count("max_window_layers", least=0) : 2])
        case "rope":
            return _rope_layers(s)
        case "no_rope":
            return s.layers - _rope_layers(s)
    return s.layers


def _windows(s: _Settings) -> Shape:
    """The window's part of the shape, which is empty if every layer sees the whole sequence."""
    chunked = "attention_chunk_size" in s
    key = "attention_chunk_size" if chunked else "sliding_window"
    in_use = "use_sliding_window" not in s or s.switch("use_sliding_window")
    if s.values.get("layer_types") is None:
        windowed = _windowed_layers(s, in_use and s.values.get(key) is not None)
    else:
        kind = "chunked_attention" if chunked else "sliding_attention"
        windowed = s.layers_of("layer_types", kind, "full_attention")
    if not windowed:
        return {}
    if not in_use:
        raise InputError("layer_types has sliding layers, but use_sliding_window is false")
    share = windowed / s.layers
    return {"attention_window": s.count(key), "windowed_share": share, "chunked": chunked}


def read_model_config(path: Path) -> Shape:
    """The shape of the language model in a config's file, or in the `config.json` of a folder."""
    text = decode(read_bytes(path / "config.json" if path.is_dir() else path, _MAX_BYTES))
    try:
        config = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    if not isinstance(config, dict):
        raise InputError("a config must be a JSON object")
    s = _language_model(config)
    attention, vectors = _latent_attention(s) if "kv_lora_rank" in s else _grouped_attention(s)
    mlps, mlp_vectors = _mlps(s)
    hidden = s.count("hidden_size")
    shape: Shape = {
        "layers": s.layers,
        "hidden": hidden,
        "heads": s.count("num_attention_heads"),
        "vocab": s.count("vocab_size"),
        "tied": s.switch(_TIE),
        "mtp_layers": s.count_or_zero("num_nextn_predict_layers", least=0)
        or s.count_or_zero("num_mtp_layers", least=0),
        "layer_vectors": vectors + mlp_vectors + (s.type.norms - 2) * hidden,
    }
    return {name: float(x) for name, x in (shape | attention | mlps | _windows(s)).items()}
