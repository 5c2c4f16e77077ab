"""The values of a sweep as people type them, and its progress."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..core.errors import InputError, blame
from ..core.text.press import read_claim
from ..core.text.values import convert, without_currency
from ..core.variable import Variable
from ..data.given import read_given
from ..data.names import unit_in_name, with_unit
from ..planner.inputs import INPUTS, WORDS, input_name
from ..planner.sweeps import MAX_ROWS

_SPACED = re.compile(r"(.+) in (\d{1,9})( log)?(?: steps)?", re.IGNORECASE)
_BARE = r"[-+\d.,' ]*\d(?:[eE][-+]?\d+)?"


def _listed(text: str, is_words: bool) -> list[str]:
    if separator := next((mark for mark in (";", ", ") if mark in text), None):
        return [piece.strip() for piece in text.split(separator)]
    if not is_words and re.search(r"(?<![\d.])\d{1,3},\d{3}(?!\d)", text):
        raise InputError(f"the commas in {text!r} could group thousands; put ; between the values")
    return [piece.strip() for piece in text.split(",")]


def _unit_of(text: str, variable: Variable) -> str:
    """The unit that a value is written in. One that cannot be read is refused later."""
    try:
        amount = without_currency(text) if variable.range.is_money else text
        return read_claim(amount, expected=variable.unit).unit.text
    except InputError:
        return ""


def read_values(written: str, text: str) -> Any:
    """Read `1, 2, 5 min`, `Catalina;Clemente`, `1 to 5 min in 9` or `8k to 1M in 20 log`."""
    name = input_name(written)
    with blame(f"--sweep {name}"):
        if name not in WORDS and (found := _SPACED.fullmatch(text)):
            variable, count, unit = INPUTS[name].variable, int(found[2]), unit_in_name(written)
            span = read_given(name, variable, with_unit(found[1], unit)).span
            if not span or not 2 <= count <= MAX_ROWS or (found[3] and span.low <= 0):
                raise InputError(f"give LOW to HIGH in 2 to {MAX_ROWS:,} steps, above zero if log")
            values = np.geomspace(*span, count) if found[3] else np.linspace(*span, count)
            return np.unique(values.round()) if variable.range.whole else convert(values, unit)
        pieces = _listed(text, name in WORDS)
        if len(pieces) < 2 or not all(pieces):
            raise InputError(
                'give a list such as "1, 2, 5 min", or steps such as "1 to 5 min in 9"'
            )
    if name in WORDS:
        return pieces
    # Bare numbers share the last value's unit, but not a multiplier: 512,1k is not 512k.
    unit = _unit_of(pieces[-1], INPUTS[name].variable)
    return [f"{piece} {unit}".strip() if re.fullmatch(_BARE, piece) else piece for piece in pieces]


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal. It is told each further share of the work that is done."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.advance(task, share)
