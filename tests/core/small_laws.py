"""Variables, and a way to declare a law in a line, for the tests of `core`."""

from prometheus_model import (
    Range,
    Variable,
    law,
)

x = Variable("x", "x", "", "A number", Range())
y = Variable("y", "y", "", "Another", Range())
time = Variable("time", "t", "s", "A time")
length = Variable("length", "L", "m", "A length")
MTBI = {"gpu_mtbi": "47k GPU-hours", "active_gpus": 32768}


def declare(formula, unit="", **options):
    def z():
        return formula()

    return law("z", unit, Range(), **options)(z)
