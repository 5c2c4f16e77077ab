"""Lists of nodes, as Slurm and shells write them."""

import re
from collections.abc import Iterator
from itertools import chain
from math import prod

from ..core.errors import InputError

MAX_HOSTS = 1_000_000  # in one list
_RANGES = r"\[(\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*)\]"


def _numbers(ranges: str) -> list[tuple[range, int]]:
    """Each range in the brackets of a host list, with the digits to pad its numbers to."""
    ends = [part.split("-") for part in ranges.split(",")]
    if any(int(end[0]) > int(end[-1]) for end in ends):
        raise InputError(f"the range in [{ranges[:60]}] runs backwards")
    return [(range(int(end[0]), int(end[-1]) + 1), len(end[0])) for end in ends]


def _expanded(pieces: list[str]) -> Iterator[str]:
    """The names made by some text, a set of ranges, more text, and so on."""
    if len(pieces) == 1:
        yield pieces[0]
        return
    for numbers, width in _numbers(pieces[1]):
        for number in numbers:
            yield from (f"{pieces[0]}{number:0{width}}{rest}" for rest in _expanded(pieces[2:]))


def hosts_in(text: str) -> tuple[int, Iterator[str]]:
    """How many nodes a list such as `gpu-[01-04,07],cpu1` has, and their names.

    Any other text is one node.
    """
    listing = re.sub(r"\{(\d+)\.\.(\d+)\}", r"[\1-\2]", text)  # as a shell has it
    if re.fullmatch(r"([^\W\d][\w.-]*?)\d+([; ]+\1\d+)+", text[:2000]):
        listing = re.sub("[; ]+", ",", text)
    items = [item.strip() for item in re.findall(r"(?:\[[^\][]*\]|[^,])+", listing)]
    pattern = rf"[^\W\d][\w.-]*(?:{_RANGES}[\w.-]*){{0,8}}"
    if not items or not all(re.fullmatch(pattern, item) for item in items):
        return 1, iter([text])
    lists = [re.split(_RANGES, item) for item in dict.fromkeys(items)]
    sizes = ([sum(len(r) for r, _ in _numbers(part)) for part in pieces[1::2]] for pieces in lists)
    if (count := sum(map(prod, sizes))) > MAX_HOSTS:
        raise InputError(f"a host list may name at most {MAX_HOSTS:,} nodes")
    return count, chain.from_iterable(map(_expanded, lists))
