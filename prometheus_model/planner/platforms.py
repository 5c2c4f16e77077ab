"""The platforms of a scenario: one, or a mix of them with their shares of the GPUs."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.graph import Given
from ..data.given import read_given
from ..data.hardware import Hardware
from ..models.planning import counts
from ..tables.headings import key

MAX_MIX = 8
Mix = list[tuple[Given, Hardware]]


class Platform(NamedTuple):
    """One platform of a plan, with the inputs that it gives at the plan's precision."""

    name: str
    title: str
    share: Given
    inputs: dict[str, Given]


def _parts(written: object) -> list[tuple[str, object]]:
    """The names and shares in `Catalina`, `40% Catalina + 60% Clemente`, or a table of shares."""
    if isinstance(written, Mapping):
        return list(written.items())
    if not isinstance(written, str) or len(written) > 1000:
        raise InputError('give a name, or a mix such as "40% Catalina + 60% Clemente"')
    pieces = re.split(r"\+|;|,(?!\d+ ?%)|(?<=[^\d]),| and ", written)
    parts: list[tuple[str, object]] = []
    for piece in map(str.strip, pieces):
        if found := re.fullmatch(r"([\d.,]+ ?%) ?(.+)", piece):
            parts.append((found[2], found[1]))
        elif found := re.fullmatch(r"(.+?)[ :=]+([\d.,]+ ?%)", piece):
            parts.append((found[1], found[2]))
        elif len(pieces) > 1:
            raise InputError('give each a share, as in "40% Catalina + 60% Clemente"')
    return parts or [(written, 1)]


def read_mix(written: object, known: Catalogue[Hardware]) -> Mix:
    """Each platform that has a share of the GPUs, with that share."""
    mix: dict[str, tuple[Given, Hardware]] = {}
    with blame("platform"):
        for name, written_share in _parts(written):
            share = read_given("share", counts.share, written_share)
            if share.span or key(name) in mix:
                raise InputError(f"{name} must have one share, which is not a range")
            mix[key(name)] = replace(share, note="its share of the GPUs"), known[key(name)]
        total = sum(share.value for share, _ in mix.values())
        if not math.isclose(total, 1, rel_tol=1e-6):
            raise InputError(f"the shares add up to {100 * total:g}%, not 100%")
        if len(mix) > MAX_MIX:
            raise InputError(f"a mix may have at most {MAX_MIX} platforms")
    return [(share, hardware) for share, hardware in mix.values() if share.value]


def describe_mix(mix: Mix) -> str:
    """A mix as it could be written."""
    if len(mix) == 1:
        return mix[0][1].title
    return " + ".join(f"{100 * share.value:g}% {hardware.title}" for share, hardware in mix)
