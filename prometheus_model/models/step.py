"""The time of one training step, term by term. Layer terms are for one micro-batch."""

from sympy import Expr, Max, Min, evaluate, floor
from sympy.codegen.cfunctions import log2

from ..core.declaring import law
from ..core.latex import named
from ..core.variable import COUNT, COUNT_OR_NONE, NON_NEGATIVE, Variable
from . import layout
from . import transformer as model
from .compute import hbm_bandwidth, peak_flops
from .layout import cp, ep, flash_attention, fsdp, pp, redo_attention, redo_layer, tp, vp
from .power import gpu_power
from .racks import active_gpus, slice_gpus
from .transformer import byte, experts, flop, gated_mlp, head_dim, heads, hidden, layers, seq, vocab

wide_flops = Variable("wide_flops", "F_{16}", "PFLOPS", "Dense 16-bit peak of one GPU")
number_bits = Variable("number_bits", "q", "", "Bits in each number of a matrix product", COUNT)
exp_rate = Variable(
    "exp_rate", "X", "exponentials/ns", "Exponentials that one GPU evaluates in unit time"
)
inner_bandwidth = Variable(
    "inner_bandwidth", r"B_\mathrm{in}", "GB/s", "Rate achieved one way over NVLink"
)
outer_bandwidth = Variable(
    "outer_bandwidth", r"B_\mathrm{out}", "GB/s", "Rate achieved one way through the NIC"
)
hop_latency = Variable(
    "hop_latency", r"\ell", "us", "Delay of one hop across the fabric", NON_NEGATIVE
)
mtp_layers = Variable(
    "mtp_layers", r"L_\mathrm{mtp}", "", "Extra layers that predict further tokens", COUNT_OR_NONE
)
site_time = Variable(
    "site_time", r"T_\mathrm{site}", "ms", "Time to average gradients between sites", NON_NEGATIVE
)

# The fitted constants.
peak_share = Variable("peak_share", r"\eta", "", "Share of the peak that a large product reaches")
flop_energy = Variable("flop_energy", r"\varepsilon", "W/TFLOPS", "Energy of a 16-bit operation")
energy_exponent = Variable(
    "energy_exponent", r"\gamma", "", "Power of the bits with which that energy grows"
)
edge_width = Variable(
    "edge_width", "n_0", "", "Side of a matrix at which its product takes twice as long"
)
hbm_share = Variable(
    "hbm_share", r"\eta_\mathrm{hbm}", "", "Share of HBM bandwidth that small operations reach"
)
attention_share = Variable(
    "attention_share", r"\eta_\mathrm{att}", "", "Share of the matrix rate that attention reaches"
)
score_bytes = Variable(
    "score_bytes",
    r"b_\mathrm{score}",
    "B",
    "Traffic for each attention score kept in HBM, in a pass",
)
layer_overhead = Variable(
    "layer_overhead", "T_0", "ms", "Fixed time to start and drain a layer's operations"
)
tensor_exposure = Variable(
    "tensor_exposure", "x_T", "", "Cost of tensor, context and pipeline traffic over its wire time"
)
expert_exposure = Variable(
    "expert_exposure", "x_E", "", "Cost of expert traffic over its wire time"
)
gradient_exposure = Variable(
    "gradient_exposure", "x_D", "", "Least cost of gradient traffic over its wire time"
)
straggling = Variable("straggling", r"\sigma", "", "Slowdown for each doubling of the GPUs")

_tokens = layout.micro_tokens.output
with evaluate(False):
    _passes = 3 + redo_layer  # forwards, twice that backwards, and forwards again
    _key_and_value = 2 * head_dim + model.qk_rope_dim


@law("R", "PFLOPS")
def matrix_rate() -> Expr:
    """Rate of a large matrix product.

    The arithmetic units limit it, or else the power that the GPU may draw.
    """
    return Min(
        peak_share * peak_flops, gpu_power / (flop_energy * (number_bits / 16) ** energy_exponent)
    )


@law("R_{16}", "PFLOPS")
def wide_rate() -> Expr:
    """The same in 16 bits, which attention and the output layer use.

    It is `matrix_rate` with 16 bits.
    """
    return Min(peak_share * wide_flops, gpu_power / flop_energy)


@law(r"\kappa", "")
def size_penalty() -> Expr:
    """How much longer a layer's products take for being small.

    An expert's matrices are narrower than a dense layer's, and see only its share of the tokens.
    """
    mixture = Min(1, experts)
    width = named(r"\text{width}", (1 - mixture) * hidden + mixture * model.expert_ffn)
    rows = named(r"\text{rows}", _tokens * Max(1, model.top_k * ep) / Max(1, experts))
    return 1 + edge_width * (tp / width + 1 / rows)


@law(r"T_\mathrm{mat}", "ms")
def matrix_time() -> Expr:
    """Time in a layer's matrix products.

    Each pass does two operations a weight. Weights are read twice, and gradients read and written.
    """
    work = named(
        r"\text{work}", 2 * _passes * _tokens * model.active_weights.output / (layers * tp) * flop
    )
    held = named(
        r"\text{held}",
        (model.common_weights.output + model.routed_weights.output / ep) / (layers * tp),
    )
    return (
        size_penalty.output * work / matrix_rate.output
        + held * (8 + number_bits / 4) * byte / hbm_bandwidth
    )


@law(r"Q_\mathrm{tok}", "kB")
def token_traffic() -> Expr:
    """HBM traffic on one GPU for a token's norms, activations, routing and casts in a layer.

    It counts 2 bytes each time that an unfused operation reads or writes a number.
    """
    mlp, attention = model.mlp_width.output, model.attention_width.output
    routed = layout.routed_copies.output * hidden
    casts = named(
        r"\text{casts}",
        3
        * Min(1, Max(0, 16 - number_bits))
        * (4 * hidden + attention + (2 + gated_mlp) * mlp + 2 * routed),
    )
    split = named(r"\text{split}", (10 + 6 * gated_mlp) * mlp + 4 * attention + 16 * routed + casts)
    return (36 * hidden * layout.unsplit_share.output + split / tp) * byte


@law(r"T_\mathrm{mem}", "ms")
def memory_time() -> Expr:
    """Time in a layer's memory-bound operations.

    None of it overlaps the matrix products.
    """
    return _passes / 3 * _tokens * token_traffic.output / (hbm_share * hbm_bandwidth)


@law(r"T_\mathrm{score}", "ns")
def score_time() -> Expr:
    """Time to multiply out one attention score and apply it, in one pass.

    Attention runs in 16 bits.
    """
    return 2 * _key_and_value * flop / (attention_share * wide_rate.output)


@law(r"T_\mathrm{att}", "ms")
def attention_time() -> Expr:
    """Time in a layer's attention, with its softmax.

    On the chip, half the scores are skipped and the rest computed twice. In HBM, all are moved.
    """
    on_chip = named(
        r"\text{on chip}",
        ((7 + 2 * redo_attention) / 2 * score_time.output + (2 + redo_attention) / exp_rate) / 2,
    )
    in_memory = named(
        r"\text{in memory}",
        (3 + redo_attention) * (score_time.output + score_bytes / hbm_bandwidth),
    )
    return (
        _tokens * seq * heads / tp * (flash_attention * on_chip + (1 - flash_attention) * in_memory)
    )


def _byte_time(group: Expr, stride: Expr, mark: str = "") -> Expr:
    """Time for each byte that a group gathers: over NVLink, then a share through each NIC."""
    near = named(
        "j" + mark, Min(group, Max(1, floor(slice_gpus / stride) if stride != 1 else slice_gpus))
    )
    return named(
        r"\beta" + mark, (1 - 1 / near) / inner_bandwidth + (1 / near - 1 / group) / outer_bandwidth
    )


@law(r"T_\mathrm{tp}", "ms", NON_NEGATIVE)
def tensor_time() -> Expr:
    """Time that tensor parallelism adds to a layer.

    Activations are summed twice in each direction, and each sum is a scatter and a gather.
    """
    return tensor_exposure * 8 * (2 + redo_layer) * _tokens * hidden * byte * _byte_time(tp, 1)


@law(r"T_\mathrm{cp}", "ms", NON_NEGATIVE)
def context_time() -> Expr:
    """Time that context parallelism adds to a layer.

    Keys and values go round once forwards and once backwards, and then their gradients.
    """
    volume = named(r"\text{volume}", 6 * _tokens * cp * model.kv_heads * _key_and_value / tp * byte)
    return tensor_exposure * volume * _byte_time(cp, tp)


@law(r"T_\mathrm{ep}", "ms", NON_NEGATIVE)
def expert_time() -> Expr:
    """Time that expert parallelism adds to a layer.

    Tokens go out and back in each direction. A token crosses to another domain at most once.
    """
    near = named(r"\text{near}", Min(ep, Max(1, floor(slice_gpus / tp))))
    inside = named(r"\text{inside}", model.top_k * (1 - 1 / near) / inner_bandwidth)
    outside = named(
        r"\text{outside}", (ep / near - 1) * (1 - (1 - near / ep) ** model.top_k) / outer_bandwidth
    )
    volume = named(
        r"\text{volume}",
        4 * (2 + redo_layer) * _tokens * hidden / tp * model.expert_layers.output / layers * byte,
    )
    return expert_exposure * volume * (inside + outside)


@law(r"T_\mathrm{layer}", "ms")
def layer_time() -> Expr:
    """Time for one layer, forwards and backwards.

    The traffic terms are what is left after any overlap, so the terms add.
    """
    work = matrix_time.output + memory_time.output + attention_time.output
    traffic = tensor_time.output + context_time.output + expert_time.output
    return work + traffic + _passes / 3 * layer_overhead


@law(r"T_\mathrm{head}", "ms")
def head_time() -> Expr:
    """Time for the output layer and the loss.

    Each extra predicted token repeats them, and adds one more layer.
    """
    products = named(r"\text{products}", 6 * _tokens * hidden * flop / wide_rate.output)
    traffic = named(
        r"\text{traffic}", (16 * _tokens / hbm_share + 12 * hidden) * byte / hbm_bandwidth
    )
    return (1 + mtp_layers) * vocab / tp * (products + traffic) + mtp_layers * layer_time.output


@law(r"T_\mathrm{pp}", "ms", NON_NEGATIVE)
def handoff_time() -> Expr:
    """Time that a stage spends passing a micro-batch to its neighbours.

    Each chunk sends once in each direction, through the NIC unless the job fits in one domain.
    """
    spread = named(r"\text{spread}", Min(1, Max(0, active_gpus - slice_gpus)))
    volume = named(r"\text{volume}", 4 * _tokens * hidden / tp * byte)
    send = named(
        r"\text{send}",
        spread * (volume / outer_bandwidth + 2 * hop_latency)
        + (1 - spread) * volume / inner_bandwidth,
    )
    return tensor_exposure * Min(1, pp - 1) * vp * send


@law(r"T_\mathrm{stage}", "ms")
def stage_time() -> Expr:
    """Time of the slowest pipeline stage for one micro-batch.

    That is the fullest stage, or the last one with its output layer.
    """
    fullest = layout.stage_layers.output
    last = named(
        r"\text{last}", Max(0, layers - (pp - 1) * fullest) * layer_time.output + head_time.output
    )
    return Max(fullest * layer_time.output, last) + handoff_time.output


@law(r"T_\mathrm{bubble}", "ms", NON_NEGATIVE)
def bubble_time() -> Expr:
    """Time that the pipeline takes to fill and drain.

    It is one chunk's time for each other stage.
    """
    return (pp - 1) / vp * (layout.stage_layers.output * layer_time.output + handoff_time.output)


@law(
    r"T_\mathrm{wire}",
    "ms",
    NON_NEGATIVE,
    requires=[
        (layout.data_ranks.output >= 1, "there must be a replica"),
        (layout.expert_replicas.output >= 1, "there must be a copy of each expert"),
    ],
)
def gradient_wire_time() -> Expr:
    """Time on the wire to sum the gradients and hand out the new weights within a site.

    That moves 4 bytes and then 2 for each weight. The delay is that of a tree.
    """
    group = layout.data_ranks.output * cp
    common = layout.held_common.output * _byte_time(group, tp)
    routed = layout.held_routed.output * _byte_time(layout.expert_replicas.output, tp * ep, "_E")
    return 6 * (common + routed) * byte + 2 * log2(group) * hop_latency


@law(r"T_\mathrm{dp}", "ms", NON_NEGATIVE)
def gradient_time() -> Expr:
    """Time that data parallelism adds to a step.

    It hides in part behind the last micro-batches. Shared-out weights move for every one.
    """
    steps = layout.micro_steps.output
    wire = named(r"\text{wire}", (1 - fsdp + fsdp * steps) * gradient_wire_time.output)
    cover = named(r"\text{cover}", stage_time.output * ((1 - fsdp) * Min(steps, pp) + fsdp * steps))
    return Max(gradient_exposure * wire, wire + site_time - cover)


@law(r"T_\mathrm{opt}", "ms")
def optimiser_time() -> Expr:
    """Time to update the weights.

    Adam moves 30 bytes for each weight that a GPU owns. Clearing and checking gradients moves 8.
    """
    held = layout.held_common.output + layout.held_routed.output
    return (30 * layout.owned_weights.output + 8 * held) * byte / (hbm_share * hbm_bandwidth)


@law("T", "s")
def step_time() -> Expr:
    """Time of one training step.

    Every GPU waits for the slowest, and the slowest of more GPUs is slower.
    """
    pipeline = layout.micro_steps.output * stage_time.output + bubble_time.output
    return (pipeline + gradient_time.output + optimiser_time.output) * (
        1 + straggling * log2(active_gpus)
    )
