"""A transformer's shape, and the parameters and arithmetic that follow from it."""

from sympy import Expr, Min

from ..core.declaring import law
from ..core.latex import named
from ..core.variable import COUNT, COUNT_OR_NONE, NON_NEGATIVE, SWITCH, Constant, Variable

flop = Constant("flop", r"\mathrm{FLOP}", "1 FLOP", "One floating-point operation")
byte = Constant("byte", r"\mathrm{B}", "1 B", "One byte")

layers = Variable("layers", "L", "", "Layers", COUNT)
hidden = Variable("hidden", "h", "", "Numbers that stand for a token between layers", COUNT)
heads = Variable("heads", "a", "", "Attention heads", COUNT)
kv_heads = Variable("kv_heads", r"a_\mathrm{kv}", "", "Heads of keys and values", COUNT)
head_dim = Variable("head_dim", "d", "", "Width of a head", COUNT)
ffn = Variable("ffn", "f", "", "Width of a dense layer's MLP", COUNT_OR_NONE)
gated_mlp = Variable("gated_mlp", "g", "", "1 if an MLP has three matrices, 0 if two", SWITCH)
vocab = Variable("vocab", "V", "", "Tokens in the vocabulary", COUNT)
tied = Variable("tied", r"i_\mathrm{tie}", "", "1 if input and output share an embedding", SWITCH)
experts = Variable("experts", "E", "", "Routed experts in a layer", COUNT_OR_NONE)
top_k = Variable("top_k", "k", "", "Routed experts that a token visits", COUNT_OR_NONE)
expert_ffn = Variable("expert_ffn", "f_E", "", "Width of an expert", COUNT_OR_NONE)
shared_experts = Variable(
    "shared_experts", "E_0", "", "Experts that every token visits", COUNT_OR_NONE
)
dense_layers = Variable(
    "dense_layers", "L_0", "", "Layers of a mixture with no experts", COUNT_OR_NONE
)
q_lora_rank = Variable("q_lora_rank", "r_q", "", "Rank of compressed queries, or 0", COUNT_OR_NONE)
kv_lora_rank = Variable(
    "kv_lora_rank", r"r_\mathrm{kv}", "", "Rank of latent keys and values, or 0", COUNT_OR_NONE
)
qk_rope_dim = Variable(
    "qk_rope_dim", "d_r", "", "Extra width of a latent head's keys", COUNT_OR_NONE
)
qk_norm = Variable(
    "qk_norm", r"i_\mathrm{norm}", "", "1 if queries and keys are normalised", SWITCH
)
qkv_bias = Variable(
    "qkv_bias", r"i_\mathrm{qkv}", "", "1 if queries, keys and values have biases", SWITCH
)
router_bias = Variable("router_bias", r"i_\mathrm{route}", "", "1 if the router has biases", SWITCH)
seq = Variable("seq", "S", "", "Tokens in a sequence", COUNT)


@law(
    "L_E",
    "",
    COUNT_OR_NONE,
    requires=[(dense_layers <= layers, "there are more dense layers than layers")],
)
def expert_layers() -> Expr:
    """Layers that have experts.

    A model with no experts has none.
    """
    return Min(1, experts) * (layers - dense_layers)


@law(r"W_\mathrm{gqa}", "")
def grouped_attention_weights() -> Expr:
    """Matrix weights in one layer of ordinary or grouped-query attention.

    Queries and the output use every head. Keys and values use their own, smaller number.
    """
    return 2 * hidden * head_dim * (heads + kv_heads)


@law(r"W_\mathrm{mla}", "")
def latent_attention_weights() -> Expr:
    """Matrix weights in one layer of latent attention.

    Queries, keys and values pass through low ranks, and values are as wide as a head.
    """
    queries = named(
        r"\text{queries}", hidden * q_lora_rank + q_lora_rank * heads * (head_dim + qk_rope_dim)
    )
    keys_and_values = named(
        r"\text{keys and values}",
        hidden * (kv_lora_rank + qk_rope_dim) + 2 * kv_lora_rank * heads * head_dim,
    )
    return queries + keys_and_values + heads * head_dim * hidden


@law(r"W_\mathrm{att}", "")
def attention_weights() -> Expr:
    """Matrix weights in one layer's attention.

    It is latent if it has a rank for keys and values.
    """
    latent = Min(1, kv_lora_rank)
    return (
        latent * latent_attention_weights.output + (1 - latent) * grouped_attention_weights.output
    )


@law(
    "W_0",
    "",
    requires=[(expert_layers.output <= layers, "there are more expert layers than layers")],
)
def common_weights() -> Expr:
    """Matrix weights in the layers, leaving out the routed experts.

    Each layer has attention, and either a dense MLP or a router with its shared experts.
    """
    mixed = expert_layers.output
    widths = named(r"\text{widths}", (layers - mixed) * ffn + mixed * shared_experts * expert_ffn)
    return (
        layers * attention_weights.output
        + (2 + gated_mlp) * hidden * widths
        + mixed * hidden * experts
    )


@law("W_E", "", NON_NEGATIVE)
def routed_weights() -> Expr:
    """Matrix weights in all the routed experts.

    Each expert is one MLP.
    """
    return expert_layers.output * experts * (2 + gated_mlp) * hidden * expert_ffn


@law("W", "")
def active_weights() -> Expr:
    """Matrix weights in the layers that one token meets.

    It visits `top_k` routed experts in each layer that has them.
    """
    return (
        common_weights.output + expert_layers.output * top_k * (2 + gated_mlp) * hidden * expert_ffn
    )


@law(r"W_\mathrm{rest}", "")
def other_parameters() -> Expr:
    """Parameters outside the layers' matrices: embeddings, norms and biases.

    Norms have a scale and no shift, and positions are not learned.
    """
    vectors = named(
        r"\text{vectors}", 2 * hidden + 2 * qk_norm * head_dim + q_lora_rank + kv_lora_rank
    )
    biases = named(r"\text{biases}", qkv_bias * head_dim * (heads + 2 * kv_heads))
    routers = router_bias * expert_layers.output * experts
    return (2 - tied) * hidden * vocab + layers * (vectors + biases) + routers + hidden


@law("P", "")
def total_parameters() -> Expr:
    """Parameters of the whole model.

    Layers for predicting further tokens, which only training uses, are not counted.
    """
    return common_weights.output + routed_weights.output + other_parameters.output


@law(r"P_\mathrm{act}", "")
def active_parameters() -> Expr:
    """Parameters that one token meets, with the embeddings.

    It equals the total for a dense model.
    """
    return active_weights.output + other_parameters.output


@law("C", "GFLOP")
def token_flops() -> Expr:
    """Arithmetic to train on one token, forwards and backwards.

    A token attends to half the sequence on average. Recomputation is not counted.
    """
    attention = 3 * layers * seq * heads * (2 * head_dim + qk_rope_dim)
    return (6 * (active_weights.output + hidden * vocab) + attention) * flop


@law(
    r"\bar{f}",
    "",
    NON_NEGATIVE,
    requires=[(expert_layers.output <= layers, "there are more expert layers than layers")],
)
def mlp_width() -> Expr:
    """MLP width that a token meets, averaged over the layers.

    The experts that it visits are added together.
    """
    mixed = expert_layers.output
    return ((layers - mixed) * ffn + mixed * (top_k + shared_experts) * expert_ffn) / layers


@law(r"\bar{a}", "")
def attention_width() -> Expr:
    """Numbers in one token's queries, keys, values and attention output.

    Latent keys and values are counted after they are expanded.
    """
    return (heads + kv_heads) * (2 * head_dim + qk_rope_dim)
