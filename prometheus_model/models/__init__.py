"""The laws, one module a subject. They hold no number from Prometheus."""

from importlib import import_module

import sympy

from ..core.catalogue import Catalogue
from ..core.law import Law
from ..core.variable import Variable

_SUBJECTS = """racks reliability checkpoints recovery spares upkeep compute transformer layout step
scaling fabric routing backbone optics line power storage capping cooling"""

# SymPy would otherwise try to decide every condition as it is declared, which is slow.
with sympy.evaluate(False):
    _modules = {name: import_module(f".{name}", __name__) for name in _SUBJECTS.split()}

SUBJECTS: dict[str, list[Law]] = {
    name: [value for value in vars(module).values() if isinstance(value, Law)]
    for name, module in _modules.items()
}


def variables_of(law: Law) -> list[Variable]:
    """A law's inputs, constants, steps and result."""
    used = {symbol for _, formula in law.steps for symbol in formula.free_symbols}
    return list(dict.fromkeys([*law.inputs, *sorted(used, key=str), law.output]))


laws = Catalogue("law", {law.name: law for group in SUBJECTS.values() for law in group})
symbols = Catalogue("symbol", {v.name: v for law in laws.values() for v in variables_of(law)})
