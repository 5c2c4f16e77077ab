"""How a job is split among its GPUs, and the memory that each then needs."""

from sympy import Expr, Max, Min, ceiling

from ..core.declaring import law
from ..core.latex import named
from ..core.variable import COUNT, FRACTION, NON_NEGATIVE, SWITCH, Variable
from . import transformer as model
from .racks import active_gpus
from .transformer import byte, gated_mlp, heads, hidden, layers, seq, top_k, vocab

tp = Variable("tp", "n_T", "", "Tensor parallelism: GPUs that share each matrix", COUNT)
pp = Variable("pp", "n_P", "", "Pipeline parallelism: stages that share the layers", COUNT)
cp = Variable("cp", "n_C", "", "Context parallelism: GPUs that share a sequence", COUNT)
ep = Variable("ep", "n_E", "", "Expert parallelism: GPUs that share the experts", COUNT)
vp = Variable("vp", "v", "", "Separate chunks of layers in a stage", COUNT)
global_batch = Variable("global_batch", "B", "", "Sequences in a step", COUNT)
micro_batch = Variable("micro_batch", "b", "", "Sequences that a GPU works on at once", COUNT)
fsdp = Variable("fsdp", r"i_\mathrm{fsdp}", "", "1 if replicas share out the weights too", SWITCH)
sequence_parallel = Variable(
    "sequence_parallel",
    r"i_\mathrm{sp}",
    "",
    "1 if work between the matrices is shared too",
    SWITCH,
)
flash_attention = Variable(
    "flash_attention", r"i_\mathrm{flash}", "", "1 if attention scores stay on the chip", SWITCH
)
redo_layer = Variable(
    "redo_layer", r"i_\mathrm{full}", "", "1 if whole layers are recomputed", SWITCH
)
redo_attention = Variable(
    "redo_attention", r"i_\mathrm{sel}", "", "1 if attention is recomputed", SWITCH
)


@law("n_D", "")
def data_ranks() -> Expr:
    """Data parallelism: replicas that each take part of the batch.

    Expert parallelism is drawn from these ranks.
    """
    return active_gpus / (tp * pp * cp)


@law(r"n_{DE}", "")
def expert_replicas() -> Expr:
    """Copies of each routed expert.

    Experts are spread over the data and context ranks.
    """
    return Max(1, data_ranks.output * cp / ep)


@law("t", "")
def micro_tokens() -> Expr:
    """Tokens in one GPU's micro-batch.

    Context parallelism cuts each sequence evenly.
    """
    return micro_batch * seq / cp


@law("m", "")
def micro_steps() -> Expr:
    """Micro-batches that a replica works through in one step.

    The batch is shared evenly.
    """
    return global_batch / (data_ranks.output * micro_batch)


@law("L_P", "", COUNT)
def stage_layers() -> Expr:
    """Layers in the fullest pipeline stage.

    If they do not divide evenly, the last stage has the fewest.
    """
    return ceiling(layers / pp)


@law(r"w_0", "")
def held_common() -> Expr:
    """Weights on one GPU of an end stage, leaving out the routed experts.

    An end stage has one embedding. With no pipeline it has both.
    """
    embeddings = Max(1, 3 - pp) * hidden * vocab
    return (stage_layers.output / layers * model.common_weights.output + embeddings) / tp


@law(r"w_E", "", NON_NEGATIVE)
def held_routed() -> Expr:
    """Weights of routed experts on one GPU.

    Tensor parallelism splits each expert, as it does every other matrix.
    """
    return stage_layers.output / layers * model.routed_weights.output / (tp * ep)


@law(r"w_\mathrm{opt}", "")
def owned_weights() -> Expr:
    """Weights whose optimiser state one GPU keeps.

    The GPUs that hold the same weights share out that state.
    """
    return (
        held_common.output / (data_ranks.output * cp) + held_routed.output / expert_replicas.output
    )


@law(r"M_\mathrm{state}", "GiB")
def state_memory() -> Expr:
    """Memory on one GPU for weights, gradients and the optimiser.

    A weight takes 2 bytes, its gradient 4, and Adam's master copy and two averages 12.
    """
    held = (1 - fsdp) * (held_common.output + held_routed.output) + fsdp * owned_weights.output
    return (6 * held + 12 * owned_weights.output) * byte


@law(r"\chi", "", FRACTION)
def unsplit_share() -> Expr:
    """Share of the work between matrices that each GPU of a tensor group does.

    Without sequence parallelism, every one of them does it all.
    """
    return sequence_parallel / tp + (1 - sequence_parallel)


@law("k_L", "", NON_NEGATIVE)
def routed_copies() -> Expr:
    """Copies of a token that go to experts, averaged over the layers.

    Dense layers make none.
    """
    return top_k * model.expert_layers.output / layers


@law(r"M_\mathrm{layer}", "GiB")
def layer_memory() -> Expr:
    """Activations that one layer keeps for the backward pass of a micro-batch.

    Each takes 2 bytes. Attention scores take 5, unless they stay on the chip or are recomputed.
    """
    scores = named(r"\text{scores}", 5 * (1 - flash_attention) * (1 - redo_attention) * heads * seq)
    inner = model.attention_width.output + (2 + gated_mlp) * model.mlp_width.output
    split = named(r"\text{split}", 2 * inner + 4 * routed_copies.output * hidden + scores)
    return micro_tokens.output * (8 * hidden * unsplit_share.output + split / tp) * byte


@law(r"L_\mathrm{live}", "")
def live_layers() -> Expr:
    """Layers whose activations the first stage holds at once.

    It starts a micro-batch for every stage before the first comes back, and more with chunks.
    """
    extra = Min(1, vp - 1) * (pp - 1) / vp
    return stage_layers.output * Min(micro_steps.output, pp + extra)


@law(r"M_\mathrm{act}", "GiB")
def activation_memory() -> Expr:
    """Memory on the fullest GPU for activations.

    Recomputing a layer keeps only its input. The last stage also holds 6 bytes for each logit.
    """
    inputs = 2 * micro_tokens.output * hidden * unsplit_share.output * byte
    kept = named(r"\text{kept}", (1 - redo_layer) * layer_memory.output + redo_layer * inputs)
    logits = named(r"\text{logits}", 6 * micro_tokens.output * vocab / tp * byte)
    return (
        Max(live_layers.output * kept, stage_layers.output * kept + logits)
        + redo_layer * layer_memory.output
    )


@law("M", "GiB")
def peak_memory() -> Expr:
    """Peak memory on the fullest GPU.

    Workspaces, communication buffers and fragmentation are left out.
    """
    return state_memory.output + activation_memory.output
