"""Work that nearly every chapter would repeat. Each is forked from a process that has done it."""

import gc
from importlib import import_module

from prometheus_model.audit import verify

for _name in (
    f"{__package__}.runner",
    "jupyter_book.cli.main",  # multiprocessing imports the main script again in each process
    "scipy.optimize",
    "scipy.stats",
    "sympy.combinatorics",
    "sympy.physics.units",
    "sympy.tensor.tensor",
):
    import_module(_name)
verify()
gc.freeze()
