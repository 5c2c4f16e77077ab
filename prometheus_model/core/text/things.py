"""What a figure counts. Counts have no dimension, so this is what keeps nodes apart from GPUs."""

import re
from functools import lru_cache
from typing import TypeAlias

from ..errors import InputError

GPU = "GPU"
GPU_WORDS = ("gpu", "chip", "accelerator", "tpu")
OTHERS = "node|server|host|machine|superchip|tray|rack|cabinet|pod|domain"  # each holds several
_NAMED = re.compile(
    rf"(?P<per>\bper\b|/|\beach\b|(?<=[a-z%] )an?\b(?! (?:\w+illion|thousand|hundred|dozen)))"
    rf"|\b(?:(?P<gpu>{'|'.join(GPU_WORDS)})|(?P<other>{OTHERS}))s?\b"
    rf"(?! (?:{OTHERS}))",  # a "GPU server" is a server
    re.IGNORECASE,
)

# The power of each thing, such as {"node": -1} for a rate per node. None if that is not known.
Things: TypeAlias = dict[str, float] | None


@lru_cache(maxsize=1024)
def things_in(text: str) -> dict[str, float]:
    """The power of each thing that some words name: `8 GPUs per node` has 1 GPU and -1 node."""
    powers: dict[str, float] = {}
    power = 1
    for found in _NAMED.finditer(text):
        if found["per"]:
            power = -1
        else:
            powers.setdefault(GPU if found["gpu"] else found["other"].lower(), power)
    return powers


def multiplied(first: Things, second: Things, power: float = 1) -> Things:
    """The things in one value times a power of another."""
    if first is None or second is None:
        return None
    powers = {name: first.get(name, 0) + power * second.get(name, 0) for name in first | second}
    return {name: net for name, net in powers.items() if net}


def refuse_miscount(found: Things, wanted: Things) -> None:
    """Raise if a value fits what is wanted only with some other thing taken for a GPU."""
    left = multiplied(found, wanted, -1) or {}
    for name, power in left.items():
        if power * left.get(GPU, 0) < 0:
            raise InputError(
                f"{name}s are taken for GPUs; multiply or divide by the GPUs in a {name}"
            )
