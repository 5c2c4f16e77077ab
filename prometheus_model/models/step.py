"""The time of one training step, term by term. Layer terms are for one micro-batch."""

from sympy import Expr, Max, Min, evaluate, floor, sqrt
from sympy.codegen.cfunctions import log2

from ..core.declaring import defaults_last, law
from ..core.latex import named
from ..core.variable import COUNT_OR_NONE, FRACTION, NON_NEGATIVE, Variable
from . import layout, optics
from . import transformer as model
from .capping import CUBE_LAW, idle_power, speed_on
from .compute import hbm_bandwidth, peak_flops
from .layout import (
    LEFT_OUT,
    SCHEDULED,
    SLICED,
    cp,
    ep,
    flash_attention,
    fsdp,
    number_bits,
    pp,
    redo_attention,
    redo_layer,
    tp,
    vp,
)
from .power import gpu_power
from .racks import active_gpus, slice_gpus
from .transformer import byte, experts, flop, gated_mlp, head_dim, heads, hidden, layers, seq, vocab

wide_flops = Variable("wide_flops", "F_{16}", "PFLOPS", "Dense 16-bit peak of one GPU")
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
software_factor = Variable(
    "software_factor", "y", "", "Measured step of your own software over the predicted one"
)

# The fitted constants.
peak_share = Variable(
    "peak_share", r"\eta", "", "Share of the peak that a large product reaches at full clock"
)
flop_energy = Variable(
    "flop_energy", r"E_\mathrm{op}", "W/TFLOPS", "Energy of a 16-bit operation at full clock"
)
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
    "layer_overhead", "T_0", "ms", "Time that the host takes to launch a layer's operations"
)
expert_overhead = Variable(
    "expert_overhead",
    r"T_{0E}",
    "us",
    "Fixed time for each expert that a GPU holds in a layer",
    NON_NEGATIVE,
)
step_overhead = Variable(
    "step_overhead", r"T_{0S}", "ms", "Fixed time between one step and the next", NON_NEGATIVE
)
tensor_exposure = Variable(
    "tensor_exposure", "x_T", "", "Cost of tensor, context and pipeline traffic over its wire time"
)
expert_exposure = Variable(
    "expert_exposure", "x_E", "", "Cost of expert traffic in a full pipeline over its wire time"
)
gradient_exposure = Variable(
    "gradient_exposure", "x_D", "", "Least cost of gradient traffic over its wire time"
)
straggling = Variable("straggling", r"\sigma", "", "Slowdown for each doubling of the GPUs")

_tokens, _fold = layout.micro_tokens.output, layout.expert_fold.output
_RINGS = "Rings within and between domains, simulated hop by hop"
_POWER_LAW = {idle_power: 0} | CUBE_LAW
_ABOVE_IDLE = (idle_power < gpu_power, "a GPU must be allowed more than its idle power")
with evaluate(False):
    _passes = 3 + redo_layer  # forwards, twice that backwards, and forwards again
    _key_and_value = 2 * head_dim + model.qk_rope_dim


def _rate(peak: Expr, energy: Expr) -> Expr:
    """Rate of a large product, at the clock that the GPU's power allows."""
    full = named(r"\text{full}", peak_share * peak)
    return full * speed_on(gpu_power - idle_power, full * energy)


@defaults_last
@law("R", "PFLOPS", defaults=_POWER_LAW, requires=[_ABOVE_IDLE], kind="fitted", evidence=LEFT_OUT)
def matrix_rate() -> Expr:
    """Rate of a large matrix product.

    If the product would draw more than the GPU may, the clock falls as in `capped_speed`.

    >>> show(laws.matrix_rate(peak_share="80%", peak_flops="5 PFLOPS",
    ...     gpu_power="600 W", flop_energy="4 W/TFLOPS", number_bits=8,
    ...     energy_exponent=2, idle_power="100 W"), "PFLOPS")
    '2 PFLOPS'
    """
    return _rate(peak_flops, flop_energy * (number_bits / 16) ** energy_exponent)


@defaults_last
@law(
    "R_{16}",
    "PFLOPS",
    defaults=_POWER_LAW,
    requires=[_ABOVE_IDLE],
    kind="fitted",
    evidence=LEFT_OUT,
)
def wide_rate() -> Expr:
    """Rate of a large matrix product in 16 bits, which attention and the output layer use.

    It is `matrix_rate` with 16 bits.

    >>> show(laws.wide_rate(peak_share="80%", wide_flops="2 PFLOPS", gpu_power="600 W",
    ...     flop_energy="2.5 W/TFLOPS", idle_power="100 W"), "TFLOPS")
    '800 TFLOPS'
    """
    return _rate(wide_flops, flop_energy)


@law("w_k", "", FRACTION, kind="definition")
def routed_share() -> Expr:
    """Share of a layer's products that are in routed experts.

    A dense model has none.

    >>> show(laws.routed_share(common_weights="10G", active_weights="40G"), "%")
    '75%'
    """
    return Max(0, 1 - model.common_weights.output / model.active_weights.output)


@law(
    r"\kappa",
    "",
    inputs=[
        edge_width,
        tp,
        experts,
        hidden,
        model.expert_ffn,
        _tokens,
        model.top_k,
        ep,
        routed_share.output,
        _fold,
    ],
    defaults=SLICED | {routed_share.output: 1},
    kind="fitted",
    evidence=LEFT_OUT,
)
def size_penalty() -> Expr:
    """Factor by which a layer's products take longer for being small.

    An expert's matrices are narrower than the rest, and see only its share of the tokens.

    >>> show(laws.size_penalty(edge_width=200, tp=2, experts=40, hidden=4000,
    ...     expert_ffn=1000, micro_tokens=2000, top_k=2, ep=4, routed_share="75%",
    ...     expert_fold=2))
    '1.95'
    """
    routed = named(r"\text{routed}", Min(1, experts) * routed_share.output)
    common = named(r"\text{common}", tp / hidden + 1 / _tokens)
    width = Max(1, model.expert_ffn) * _fold
    rows = _tokens * Max(1, model.top_k * ep) / _fold
    expert = named(r"\text{expert}", tp / width + experts / rows)
    return 1 + edge_width * ((1 - routed) * common + routed * expert)


@defaults_last
@law(
    r"T_\mathrm{mat}",
    "ms",
    defaults=SLICED,
    kind="derived",
    evidence="A layer's products and their operands, counted one by one",
)
def matrix_time() -> Expr:
    """Time in a layer's matrix products.

    Each pass does two operations a weight. Meanwhile weights are read twice, and gradients read
    and written. The slower of the two sets the pace.

    >>> show(laws.matrix_time(size_penalty=1.25, redo_layer=0, micro_tokens=4000,
    ...     active_weights="8G", layers=20, tp=2, matrix_rate="2 PFLOPS",
    ...     common_weights="4G", routed_weights="32G", ep=8, number_bits=8,
    ...     hbm_bandwidth="4 TB/s"), "ms")
    '3 ms'
    """
    work = named(
        r"\text{work}", 2 * _passes * _tokens * model.active_weights.output / (layers * tp) * flop
    )
    held = named(
        r"\text{held}",
        (model.common_weights.output + model.routed_weights.output * _fold / ep) / (layers * tp),
    )
    return Max(
        size_penalty.output * work / matrix_rate.output,
        held * (8 + number_bits / 4) * byte / hbm_bandwidth,
    )


@law(r"Q_\mathrm{tok}", "kB", kind="fitted", evidence=LEFT_OUT)
def token_traffic() -> Expr:
    """HBM traffic on one GPU for a token's norms, activations, routing and casts in a layer.

    It allows 2 bytes for each read or write of a number. The counts of those are estimates, and
    `hbm_share` is fitted to go with them.

    >>> show(laws.token_traffic(hidden=4000, unsplit_share="25%", gated_mlp=1,
    ...     mlp_width=10_000, attention_width=10_000, routed_copies=2, number_bits=8,
    ...     tp=4), "kB")
    '172 kB'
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


@defaults_last
@law(
    r"T_\mathrm{mem}",
    "ms",
    defaults={layout.savings_used.output: 0},
    kind="fitted",
    evidence=LEFT_OUT,
)
def memory_time() -> Expr:
    """Time in a layer's memory-bound operations.

    None of it overlaps the matrix products. Saving all the memory that can be saved costs one more
    forward pass of it.

    >>> show(laws.memory_time(redo_layer=1, micro_tokens=4000, token_traffic="300 kB",
    ...     hbm_share="60%", hbm_bandwidth="4 TB/s", savings_used="50%"), "ms")
    '0.75 ms'
    """
    passes = _passes + layout.savings_used.output
    return passes / 3 * _tokens * token_traffic.output / (hbm_share * hbm_bandwidth)


@law(r"T_\mathrm{score}", "ns", kind="fitted", evidence=LEFT_OUT)
def score_time() -> Expr:
    """Time to multiply out one attention score and apply it, in one pass.

    Attention runs in 16 bits.

    >>> show(laws.score_time(head_dim=100, qk_rope_dim=50, attention_share="80%",
    ...     wide_rate="500 TFLOPS"), "ps")
    '1.25 ps'
    """
    return 2 * _key_and_value * flop / (attention_share * wide_rate.output)


@law(r"T_\mathrm{att}", "ms", kind="fitted", evidence=LEFT_OUT)
def attention_time() -> Expr:
    """Time in a layer's attention, with its softmax.

    On the chip, the causal mask skips half the scores, and the backward pass computes the rest
    again. In HBM, all are computed and moved.

    >>> show(laws.attention_time(micro_tokens=4000, seq=10_000, heads=40, tp=4,
    ...     flash_attention=1, redo_attention=0, score_time="2 ps",
    ...     exp_rate="4000 exponentials/ns", score_bytes="10 B",
    ...     hbm_bandwidth="4 TB/s"), "ms")
    '1.5 ms'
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


@law(r"T_\mathrm{tp}", "ms", NON_NEGATIVE, kind="fitted", evidence=LEFT_OUT)
def tensor_time() -> Expr:
    """Time that tensor parallelism adds to a layer.

    Activations are summed twice in each direction, and each sum is a scatter and a gather.

    >>> show(laws.tensor_time(tensor_exposure=0.5, redo_layer=0, micro_tokens=4000,
    ...     hidden=5000, tp=8, slice_gpus=4, inner_bandwidth="300 GB/s",
    ...     outer_bandwidth="50 GB/s"), "ms")
    '0.8 ms'
    """
    return tensor_exposure * 8 * (2 + redo_layer) * _tokens * hidden * byte * _byte_time(tp, 1)


@law(r"T_\mathrm{cp}", "ms", NON_NEGATIVE, kind="fitted", evidence=LEFT_OUT)
def context_time() -> Expr:
    """Time that context parallelism adds to a layer.

    Keys and values go round once forwards and once backwards, and then their gradients. The round
    that recomputing attention would add is left out.

    >>> show(laws.context_time(tensor_exposure=0.5, micro_tokens=4000, cp=8, kv_heads=8,
    ...     head_dim=100, qk_rope_dim=50, tp=2, slice_gpus=8,
    ...     inner_bandwidth="300 GB/s", outer_bandwidth="50 GB/s"), "ms")
    '0.48 ms'
    """
    volume = named(r"\text{volume}", 6 * _tokens * cp * model.kv_heads * _key_and_value / tp * byte)
    return tensor_exposure * volume * _byte_time(cp, tp)


def _expert_cost() -> Expr:
    """Cost of expert traffic over its wire time: it hides only behind another micro-batch."""
    steady = layout.steady_share.output
    return named(r"\text{cost}", expert_exposure * steady + (1 - steady))


@defaults_last
@law(
    r"T_\mathrm{ep}",
    "ms",
    NON_NEGATIVE,
    defaults=SLICED | {layout.steady_share.output: 1},
    kind="fitted",
    evidence=LEFT_OUT,
)
def expert_time() -> Expr:
    """Time that expert parallelism adds to a layer.

    Tokens go out and back in each direction. A token crosses to another domain at most once.
    In a full pipeline, part of that hides behind another micro-batch's work. A token's experts are
    drawn evenly and independently, which understates the crossings if there are few experts.

    >>> show(laws.expert_time(expert_exposure=0.5, redo_layer=0, micro_tokens=4000,
    ...     hidden=5000, tp=2, expert_layers=30, layers=40, top_k=2, ep=8, slice_gpus=8,
    ...     inner_bandwidth="300 GB/s", outer_bandwidth="50 GB/s",
    ...     steady_share="80%"), "ms")
    '0.72 ms'
    """
    near = named(r"\text{near}", Min(ep, Max(1, floor(slice_gpus * _fold / tp))))
    inside = named(r"\text{inside}", model.top_k * (1 - 1 / near) / inner_bandwidth)
    outside = named(
        r"\text{outside}", (ep / near - 1) * (1 - (1 - near / ep) ** model.top_k) / outer_bandwidth
    )
    volume = named(
        r"\text{volume}",
        4 * (2 + redo_layer) * _tokens * hidden / tp * model.expert_layers.output / layers * byte,
    )
    return _expert_cost() * volume * (inside + outside)


@law(r"T_\mathrm{link}", "ms", NON_NEGATIVE, kind="fitted", evidence=LEFT_OUT)
def layer_wire_time() -> Expr:
    """Time on the wire of all a layer's traffic, hidden or not.

    The three kinds take turns.

    >>> show(laws.layer_wire_time(tensor_time="3 ms", context_time="2 ms",
    ...     tensor_exposure=0.25, expert_time="6 ms", expert_exposure=0.5,
    ...     steady_share="80%"), "ms")
    '30 ms'
    """
    return (
        tensor_time.output + context_time.output
    ) / tensor_exposure + expert_time.output / _expert_cost()


@law(r"T_\mathrm{exp}", "ms", NON_NEGATIVE, kind="fitted", evidence=LEFT_OUT)
def expert_start_time() -> Expr:
    """Time to sort a layer's tokens and start a product for each expert that a GPU holds.

    It does not depend on the number of tokens.

    >>> show(laws.expert_start_time(expert_overhead="100 us", experts=64, ep=8,
    ...     expert_layers=30, layers=40), "ms")
    '0.6 ms'
    """
    return expert_overhead * experts / ep * model.expert_layers.output / layers


@defaults_last
@law(
    r"T_\mathrm{layer}",
    "ms",
    defaults={expert_start_time.output: 0, layer_wire_time.output: 0},
    kind="fitted",
    evidence=LEFT_OUT,
)
def layer_time() -> Expr:
    """Time for one layer, forwards and backwards.

    The traffic terms are what is left after any overlap, so they add to the work. The host launches
    operations ahead of the GPU, and so delays only the small ones. No overlap beats the wire.

    >>> show(laws.layer_time(matrix_time="15 ms", memory_time="5 ms",
    ...     attention_time="10 ms", tensor_time="4 ms", context_time="2 ms",
    ...     expert_time="4 ms", redo_layer=0, layer_overhead="9 ms",
    ...     expert_start_time="2 ms"), "ms")
    '43 ms'
    """
    work = matrix_time.output + memory_time.output + attention_time.output
    traffic = tensor_time.output + context_time.output + expert_time.output
    busy = named(r"\text{busy}", work + traffic)
    launched = named(r"\text{launched}", sqrt(busy**2 + (_passes / 3 * layer_overhead) ** 2))
    return Max(launched + _passes / 3 * expert_start_time.output, layer_wire_time.output)


@law(r"T_\mathrm{head}", "ms", kind="fitted", evidence=LEFT_OUT)
def head_time() -> Expr:
    """Time for the output layer and the loss.

    Each extra predicted token repeats them, and adds one more layer.

    >>> show(laws.head_time(mtp_layers=2, vocab=80_000, tp=4, micro_tokens=4000,
    ...     hidden=5000, wide_rate="600 TFLOPS", hbm_share="80%",
    ...     hbm_bandwidth="2 TB/s", layer_time="10 ms"), "ms")
    '36.2 ms'
    """
    products = named(r"\text{products}", 6 * _tokens * hidden * flop / wide_rate.output)
    traffic = named(
        r"\text{traffic}", (16 * _tokens / hbm_share + 12 * hidden) * byte / hbm_bandwidth
    )
    return (1 + mtp_layers) * vocab / tp * (products + traffic) + mtp_layers * layer_time.output


@law(r"T_\mathrm{cover}", "ms", NON_NEGATIVE, kind="fitted", evidence=LEFT_OUT)
def handoff_cover() -> Expr:
    """Work behind which a stage's hand-offs can hide.

    It is that of the stage's other chunks, once the pipeline is full.

    >>> show(laws.handoff_cover(steady_share="80%", vp=4, stage_layers=8,
    ...     layer_time="10 ms"), "ms")
    '48 ms'
    """
    work = layout.stage_layers.output * layer_time.output
    return layout.steady_share.output * (1 - 1 / vp) * work


@defaults_last
@law(
    r"T_\mathrm{pp}",
    "ms",
    NON_NEGATIVE,
    defaults={handoff_cover.output: "1 h"},
    kind="fitted",
    evidence=LEFT_OUT,
)
def handoff_time() -> Expr:
    """Time that a stage spends passing a micro-batch to its neighbours.

    Each chunk sends once in each direction, through the NIC unless the job fits in one domain.
    What outlasts the cover cannot hide.

    >>> show(laws.handoff_time(tensor_exposure=0.5, pp=4, vp=3, active_gpus=64,
    ...     slice_gpus=8, micro_tokens=4000, hidden=5000, tp=2,
    ...     inner_bandwidth="300 GB/s", outer_bandwidth="50 GB/s", hop_latency="100 us",
    ...     handoff_cover="2 ms"), "ms")
    '1.5 ms'
    """
    spread = named(r"\text{spread}", Min(1, Max(0, active_gpus - slice_gpus)))
    volume = named(r"\text{volume}", 4 * _tokens * hidden / tp * byte)
    send = named(
        r"\text{send}",
        spread * (volume / outer_bandwidth + 2 * hop_latency)
        + (1 - spread) * volume / inner_bandwidth,
    )
    wire = named(r"\text{wire}", Min(1, pp - 1) * vp * send)
    return Max(tensor_exposure * wire, wire - handoff_cover.output)


@law(r"T_\mathrm{stage}", "ms", kind="derived", evidence=SCHEDULED)
def stage_time() -> Expr:
    """Time of the slowest pipeline stage for one micro-batch.

    That is the fullest stage, or the last one with its output layer.

    >>> show(laws.stage_time(stage_layers=8, layer_time="10 ms", layers=30, pp=4,
    ...     head_time="30 ms", handoff_time="5 ms"), "ms")
    '95 ms'
    """
    fullest = layout.stage_layers.output
    last = named(
        r"\text{last}", Max(0, layers - (pp - 1) * fullest) * layer_time.output + head_time.output
    )
    return Max(fullest * layer_time.output, last) + handoff_time.output


@defaults_last
@law(
    r"T_\mathrm{bubble}",
    "ms",
    NON_NEGATIVE,
    defaults={layout.missing_batches.output: 0},
    kind="derived",
    evidence=SCHEDULED,
)
def bubble_time() -> Expr:
    """Time for which a stage of the pipeline is idle in a step.

    Filling and draining take one chunk's time for each other stage. With too few micro-batches, a
    stage also waits before each further chunk for the first of them to come round.

    >>> show(laws.bubble_time(pp=5, vp=4, stage_layers=8, layer_time="10 ms",
    ...     handoff_time="20 ms", missing_batches=2), "ms")
    '250 ms'
    """
    idle_chunks = named(r"\text{idle chunks}", pp - 1 + (vp - 1) * layout.missing_batches.output)
    return idle_chunks / vp * (layout.stage_layers.output * layer_time.output + handoff_time.output)


def _routed_byte_time() -> Expr:
    """Time to gather one byte for each weight of a GPU's routed experts."""
    replicas = layout.expert_replicas.output
    return layout.held_routed.output * _byte_time(replicas, tp * ep / _fold, "_E")


@defaults_last
@law(
    r"T_\mathrm{wire}",
    "ms",
    NON_NEGATIVE,
    defaults=SLICED,
    requires=[
        (layout.data_ranks.output >= 1, "there must be a replica"),
        (layout.expert_replicas.output >= 1, "there must be a copy of each expert"),
    ],
    kind="derived",
    evidence=_RINGS,
)
def gradient_wire_time() -> Expr:
    """Time on the wire to sum the gradients and hand out the new weights within a site.

    That moves 4 bytes and then 2 for each weight. The delay is that of a tree.

    >>> show(laws.gradient_wire_time(held_common="2G", data_ranks=4, cp=2, slice_gpus=8,
    ...     tp=2, inner_bandwidth="300 GB/s", outer_bandwidth="50 GB/s",
    ...     held_routed="500M", expert_replicas=2, ep=4, hop_latency="500 us"), "ms")
    '93 ms'
    """
    group = layout.data_ranks.output * cp
    common = layout.held_common.output * _byte_time(group, tp)
    return 6 * (common + _routed_byte_time()) * byte + 2 * log2(group) * hop_latency


@law(r"T_{\mathrm{wire},E}", "ms", NON_NEGATIVE, kind="derived", evidence=_RINGS)
def expert_gradient_time() -> Expr:
    """The routed experts' part of `gradient_wire_time`.

    It leaves out the delay.

    >>> show(laws.expert_gradient_time(held_routed="500M", expert_replicas=8,
    ...     slice_gpus=16, tp=2, ep=4, expert_fold=2, inner_bandwidth="300 GB/s",
    ...     outer_bandwidth="50 GB/s"), "ms")
    '15 ms'
    """
    return 6 * _routed_byte_time() * byte


@law(
    r"T_\mathrm{light}",
    "ms",
    NON_NEGATIVE,
    kind="derived",
    evidence="A ring of sites simulated hop by hop",
)
def site_delay() -> Expr:
    """Time for the last gradient to reach the farthest site, and for its new weight to come back.

    The sites form a ring, and one site updates each weight. Nothing can then hide this, since the
    next step starts with that weight.

    >>> show(laws.site_delay(sites=5, round_trip_time="3 ms"), "ms")
    '6 ms'
    """
    return floor(layout.sites / 2) * optics.round_trip_time.output


@defaults_last
@law(
    r"T_\mathrm{dp}",
    "ms",
    NON_NEGATIVE,
    defaults={flash_attention: 1, site_delay.output: 0, expert_gradient_time.output: 0},
    kind="fitted",
    evidence=LEFT_OUT,
)
def gradient_time() -> Expr:
    """Time that data parallelism adds to a step.

    It hides in part behind the last micro-batches, but the experts' part does not. Shared-out
    weights move for every micro-batch. Software that keeps attention scores in HBM is taken to be
    too old to hide any.

    >>> show(laws.gradient_time(gradient_exposure=0.25, fsdp=0, micro_steps=20,
    ...     gradient_wire_time="400 ms", site_time="50 ms", stage_time="300 ms", pp=2,
    ...     expert_gradient_time="80 ms", site_delay="10 ms"), "ms")
    '170 ms'
    """
    steps = layout.micro_steps.output
    wire = named(r"\text{wire}", (1 - fsdp + fsdp * steps) * gradient_wire_time.output)
    cover = named(r"\text{cover}", stage_time.output * ((1 - fsdp) * Min(steps, pp) + fsdp * steps))
    least = named(
        r"\text{least}",
        gradient_exposure * wire + (1 - gradient_exposure) * expert_gradient_time.output,
    )
    return Max(least + site_delay.output, wire + site_time - flash_attention * cover)


@defaults_last
@law(r"T_\mathrm{opt}", "ms", defaults={step_overhead: 0}, kind="fitted", evidence=LEFT_OUT)
def optimiser_time() -> Expr:
    """Time to update the weights and start the next step.

    Adam moves 30 bytes for each weight that a GPU owns. Clearing and checking gradients moves 8.

    >>> show(laws.optimiser_time(held_common="3G", held_routed="2G",
    ...     owned_weights="500M", hbm_share="50%", hbm_bandwidth="5 TB/s",
    ...     step_overhead="20 ms"), "ms")
    '42 ms'
    """
    held = layout.held_common.output + layout.held_routed.output
    moved = (30 * layout.owned_weights.output + 8 * held) * byte
    return moved / (hbm_share * hbm_bandwidth) + step_overhead


@law(
    r"T_\mathrm{min}",
    "s",
    NON_NEGATIVE,
    kind="derived",
    evidence="A count of a step's products, and the measured runs, of which none is faster",
)
def shortest_step() -> Expr:
    """Time that no software could beat, if it sends the same bytes in the same way.

    It is the longest of the arithmetic at the peak rate, and the gradients' two journeys.

    >>> show(laws.shortest_step(gradient_wire_time="0.5 s", site_time="0.2 s",
    ...     global_batch=1000, seq=4000, token_flops="500 GFLOP", active_gpus=500,
    ...     peak_flops="2 PFLOPS"), "s")
    '2 s'
    """
    arithmetic = layout.global_batch * seq * model.token_flops.output / (active_gpus * peak_flops)
    return Max(arithmetic, gradient_wire_time.output, site_time)


@defaults_last
@law(
    "T",
    "s",
    defaults={software_factor: 1, shortest_step.output: 0},
    kind="fitted",
    evidence=LEFT_OUT,
)
def step_time() -> Expr:
    """Time of one training step.

    Every GPU waits for the slowest, and the slowest of more GPUs is slower.

    >>> show(laws.step_time(micro_steps=20, stage_time="100 ms", bubble_time="300 ms",
    ...     gradient_time="150 ms", optimiser_time="50 ms", straggling="1%",
    ...     active_gpus=1024, software_factor=1.2), "s")
    '3.3 s'
    """
    pipeline = layout.micro_steps.output * stage_time.output + bubble_time.output
    alone = named(r"\text{alone}", pipeline + gradient_time.output + optimiser_time.output)
    waited = alone * (1 + straggling * log2(active_gpus))
    return Max(software_factor * waited, shortest_step.output)
