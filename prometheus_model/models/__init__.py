"""The laws, one module a subject. They hold no number from Prometheus."""

from ..core.catalogue import Catalogue
from ..core.law import Law
from ..core.variable import Variable
from . import (
    backbone,
    capping,
    checkpoints,
    compute,
    cooling,
    fabric,
    layout,
    line,
    optics,
    power,
    racks,
    recovery,
    reliability,
    routing,
    scaling,
    spares,
    step,
    storage,
    transformer,
    upkeep,
)

SUBJECTS: dict[str, list[Law]] = {
    module.__name__.rpartition(".")[2]: [v for v in vars(module).values() if isinstance(v, Law)]
    for module in (
        racks,
        reliability,
        checkpoints,
        recovery,
        spares,
        upkeep,
        compute,
        transformer,
        layout,
        step,
        scaling,
        fabric,
        routing,
        backbone,
        optics,
        line,
        power,
        storage,
        capping,
        cooling,
    )
}


def variables_of(law: Law) -> list[Variable]:
    """A law's inputs, constants, steps and result."""
    used = {symbol for _, formula in law.steps for symbol in formula.free_symbols}
    return list(dict.fromkeys([*law.inputs, *sorted(used, key=str), law.output]))


laws = Catalogue("law", {law.name: law for group in SUBJECTS.values() for law in group})
symbols = Catalogue("symbol", {v.name: v for law in laws.values() for v in variables_of(law)})
