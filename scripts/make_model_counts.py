"""Have transformers count seeded random configs, for the tests to compare the config reader with.

    python scripts/make_model_counts.py [CONFIGS_A_TYPE [SEED]] > tests/training/model_counts.jsonl

Run it where torch==2.13.0 and transformers==5.27.1 are installed. It shares nothing with the
reader: the keys to vary come from each config class, and the counts from the model that is built.
"""

import dataclasses
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

Config = dict[str, Any]

TYPES = """deepseek_v2 deepseek_v3 gemma gemma2 gemma3_text glm glm4 glm4_moe glm4_moe_lite gpt_oss
    granite granitemoe kimi_k2 llama llama4_text minimax_m2 ministral ministral3 mistral mixtral
    olmo2 olmo3 olmoe phi3 qwen2 qwen2_moe qwen3 qwen3_moe seed_oss smollm3"""
WRAPPERS = {
    "gemma3": ["gemma3_text"],
    "kimi_k25": ["deepseek_v3", "kimi_k2"],
    "llama4": ["llama4_text"],
    "llava": ["llama", "mistral", "qwen2", "gemma"],
    "mistral3": ["mistral", "ministral3"],
    "qwen2_vl": ["qwen2_vl_text"],
    "qwen2_5_vl": ["qwen2_5_vl_text"],
    "qwen3_vl": ["qwen3_vl_text"],
    "qwen3_vl_moe": ["qwen3_vl_moe_text"],
}
TIE = "tie_word_embeddings"
SWITCHES = "attention_bias attention_out_bias mlp_bias qkv_bias use_qk_norm use_sliding_window"
COUNTS = {
    "hidden_size": [48, 96],
    "num_attention_heads": [4, 8],
    "num_key_value_heads": [1, 2, 4],
    "head_dim": [8, 16],
    "intermediate_size": [24, 40],
    "intermediate_size_mlp": [56, 72],
    "vocab_size": [90, 110],
    "num_experts": [4, 6],
    "num_local_experts": [8, 10],
    "n_routed_experts": [12, 14],
    "num_experts_per_tok": [1, 2, 3],
    "moe_intermediate_size": [16, 32],
    "shared_expert_intermediate_size": [1408, 2816],  # multiples of any expert's width
    "n_shared_experts": [0, 1, 3],
    "first_k_dense_replace": [0, 1, 2, 9],
    "decoder_sparse_step": [1, 2, 3],
    "interleave_moe_layer_step": [1, 2, 3],
    "q_lora_rank": [12, 20],
    "kv_lora_rank": [10, 14],
    "qk_nope_head_dim": [6, 12],
    "qk_rope_head_dim": [4, 8],
    "v_head_dim": [4, 12, 18],
    "sliding_window": [3, 7],
    "sliding_window_pattern": [2, 3],
    "max_window_layers": [0, 1, 3, 9],
    "attention_chunk_size": [4, 5],
    "no_rope_layer_interval": [2, 3],
}


def built_as(name: str) -> str:
    """Kimi K2's makers say to load it as DeepSeek-V3."""
    return "deepseek_v3" if name == "kimi_k2" else name


def draw_text(rng: random.Random, name: str, dropped: float) -> Config:
    """A language model's config, with some keys absent, some null and some of other types."""
    layers = rng.randint(2, 7)
    local = "chunked_attention" if name == "llama4_text" else "sliding_attention"
    values = {key: rng.choice(choices) for key, choices in COUNTS.items()}
    values |= {key: rng.random() < 0.6 for key in [*SWITCHES.split(), TIE]}
    lists = {
        "layer_types": rng.choices([local, "full_attention"], k=layers),
        "mlp_layer_types": rng.choices(["dense", "sparse"], k=layers),
        "no_rope_layers": rng.choices([0, 1], k=layers),
        "mlp_only_layers": rng.sample(range(8), rng.randint(0, 3)),
        "moe_layers": rng.sample(range(8), rng.randint(0, 4)),
    }
    values |= {key: value for key, value in lists.items() if rng.random() < 0.4}
    fields = dataclasses.fields(transformers.CONFIG_MAPPING[built_as(name)])
    own = {field.name: "None" in str(field.type) for field in fields}
    config = {"model_type": name}
    for key, value in ({"num_hidden_layers": layers} | values).items():
        if rng.random() < (1 - dropped if key in own else 0.2 * (0 < dropped < 1)):
            config[key] = None if dropped and own.get(key) and rng.random() < 0.2 else value
    return config


def draw(rng: random.Random, name: str, dropped: float) -> Config:
    if name not in WRAPPERS:
        return draw_text(rng, name, dropped)
    inner = rng.choice(WRAPPERS[name])
    text = draw_text(rng, inner, dropped)
    if name.startswith("qwen2") and rng.random() < 0.4:
        return text | {"model_type": name}
    if inner == WRAPPERS[name][0] and rng.random() < 0.5:
        del text["model_type"]
    outer = {TIE: rng.random() < 0.5} if rng.random() < 0.6 * (dropped < 1) else {}
    return {"model_type": name, "text_config": text} | outer


def build(config: Config, device: str, **changes: Any) -> Any:
    """The model. `changes` go to its language model's config."""
    name = built_as(config["model_type"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(config | {"model_type": name}))
        loaded = transformers.AutoConfig.from_pretrained(folder)
    text = loaded.get_text_config()
    text.update({"pad_token_id": None} | changes)  # a default may lie outside a small vocabulary
    if name in ("mistral3", "kimi_k25") and TIE not in config:
        loaded.tie_word_embeddings = text.tie_word_embeddings  # see docs/models.md
    auto = "AutoModelForImageTextToText" if name in WRAPPERS else "AutoModelForCausalLM"
    with torch.device(device):
        return getattr(transformers, auto).from_config(
            loaded, attn_implementation="eager", experts_implementation="eager"
        )


def decoder_of(model: Any) -> Any:
    return next(part for part in model.modules() if hasattr(part, "embed_tokens"))


def parameters(model: Any) -> dict[str, int]:
    """The language model's parameters with its routers' bias buffers, and those a token meets."""
    decoder = decoder_of(model)
    tensors = dict(decoder.named_parameters())
    tensors |= {name: x for name, x in decoder.named_buffers() if "e_score_correction" in name}
    if (head := model.get_output_embeddings().weight) is not decoder.embed_tokens.weight:
        tensors["head"] = head
    total = sum(x.numel() for x in tensors.values())
    routed = [x for name, x in tensors.items() if ".experts." in name]
    if any(decoder.config.num_experts_per_tok > len(x) for x in routed):
        raise ValueError("a token cannot visit more experts than there are")
    idle = sum(x[decoder.config.num_experts_per_tok :].numel() for x in routed)
    return {"total": total, "active": total - idle}


def scores(model: Any) -> dict[str, int]:
    """The open entries in the masks that the layers are given, on a sequence past any window."""
    decoder, found = decoder_of(model), []
    widths = (getattr(decoder.config, x, 0) for x in ("sliding_window", "attention_chunk_size"))
    seq = max(width or 0 for width in widths) + 16
    counted: dict[int, int] = {}

    def record(states: Any, *_: Any, attention_mask: Any, **__: Any) -> Any:
        if id(attention_mask) not in counted:
            counted[id(attention_mask)] = int(torch.count_nonzero(attention_mask == 0))
        found.append(counted[id(attention_mask)])
        return states

    for layer in decoder.layers:
        layer.forward = record
    decoder.norm.forward = decoder.rotary_emb.forward = lambda states, *_, **__: states
    decoder(inputs_embeds=torch.zeros(1, seq, 1, dtype=torch.bfloat16), use_cache=False)
    return {"seq": seq, "scores": sum(found)}


def flops(config: Config, seq: int = 8) -> dict[str, int]:
    """Operations for each token in matrix products, forwards and backwards, masked or not."""
    model = build(config, "cpu", n_group=1, topk_group=1)
    with FlopCounterMode(display=False) as counter:
        model(torch.arange(seq)[None], use_cache=False).logits.sum().backward()
    by_part = {name: sum(counts.values()) for name, counts in counter.get_flop_counts().items()}
    angles = sum(count for name, count in by_part.items() if name.endswith("rotary_emb"))
    return {"flops_seq": seq, "flops": (by_part["Global"] - angles) // seq}


def case(rng: random.Random, name: str, dropped: float) -> Config:
    """A config that transformers accepts, with its counts."""
    for _ in range(200):
        config = draw(rng, name, dropped)
        if name == "deepseek_v2" and dropped == 1:  # it has no default
            config["num_experts_per_tok"] = 2
        if name == "ministral" and dropped == 1:  # nor has this
            config["head_dim"] = 8
        if name == "llama4_text" and not dropped:  # transformers runs its idle experts too
            config["num_experts_per_tok"] = config["num_local_experts"]
        try:
            model = build(config, "meta")
            counts = parameters(model) | scores(model)
            return (
                counts
                | (flops(config) if not dropped and name not in WRAPPERS else {})
                | {"config": config}
            )
        except Exception as error:  # transformers refuses with errors of many classes
            last = error
    raise last


if __name__ == "__main__":
    each, seed = [*map(int, sys.argv[1:]), *(8, 0)[len(sys.argv) - 1 :]]
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    for name in [*TYPES.split(), *WRAPPERS]:
        rng = random.Random(f"{name} {seed}")
        for dropped in [0, 1, *(rng.uniform(0.1, 0.6) for _ in range(each - 2))]:
            print(json.dumps(case(rng, name, dropped), separators=(",", ":")), flush=True)
