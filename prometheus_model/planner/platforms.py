"""The platforms of a scenario: one or a mix, built in or the user's own."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame, unknown
from ..core.graph import Given
from ..data.given import read_given
from ..models import planning
from ..tables.table import key
from ..training.gpus import FIELDS, built_in, known_gpus
from .names import HARDWARE

MAX_MIX = 8
Specification = dict[str, Given]  # by the fields of a GPU file


@dataclass(frozen=True)
class Platform:
    name: str
    share: Given
    given: dict[str, Given]  # by the names of a scenario


def _define(table: Any, known: Mapping[str, Specification]) -> Specification:
    if not isinstance(table, Mapping):
        raise InputError("a platform is a table of fields")
    fields = {name: field for field, name in HARDWARE.items()} | {field: field for field in FIELDS}
    own: Specification = {}
    like: Specification = {}
    for name, written in table.items():
        if key(name) == "like":
            like = Catalogue("platform", known)[key(str(written))]
        elif (field := fields.get(key(name))) is None:
            raise unknown("key", name, ["like", *fields])
        elif field in own:
            raise InputError(f"{field} is given twice")
        else:
            own[field] = read_given(name, FIELDS[field], written)
    spec = like | own
    needed = [name for name in ("domain_gpus", "nic") if name not in spec]
    if needed := needed + ["power or domain_power"] * spec.keys().isdisjoint(
        {"power", "domain_power"}
    ):
        raise InputError(f'it needs {", ".join(needed)}, or like = "Clemente" to start from that')
    return spec


def known_platforms(own: Any, gpu_file: Path | None) -> Catalogue[Specification]:
    known = {
        name: {field: Given.of(FIELDS[field], figure) for field, figure in spec.items()}
        for name, spec in built_in().items()
    }
    for name, gpu in known_gpus(gpu_file).items():
        known.setdefault(name, {f: Given(FIELDS[f], x, "user", "GPU file") for f, x in gpu.items()})
    if not isinstance(own, Mapping):
        raise InputError("define a platform of your own as a table: [platforms.Name]")
    for name, table in own.items():
        with blame(f"platforms.{name}"):
            if not key(name) or key(name) in known:
                raise InputError("that name is empty or already taken")
            known[key(name)] = _define(table, known)
    return Catalogue("platform", known)


def _parts(written: Any) -> list[tuple[str, Any]]:
    """`Catalina`, `40% Catalina + 60% Clemente`, or a table of shares."""
    if isinstance(written, Mapping):
        return list(written.items())
    if not isinstance(written, str) or len(written) > 1000:
        raise InputError('give a name, or a mix such as "40% Catalina + 60% Clemente"')
    pieces, parts = re.split(r"\+|;|,(?!\d+ ?%)|(?<=[^\d]),| and ", written), []
    for piece in map(str.strip, pieces):
        if found := re.fullmatch(r"([\d.,]+ ?%) ?(.+)", piece):
            parts.append((found[2], found[1]))
        elif found := re.fullmatch(r"(.+?)[ :=]+([\d.,]+ ?%)", piece):
            parts.append((found[1], found[2]))
        elif len(pieces) > 1:
            raise InputError('give each a share, as in "40% Catalina + 60% Clemente"')
    return parts or [(written, 1)]


def read_mix(
    written: Any, known: Catalogue[Specification]
) -> dict[str, tuple[Given, Specification]]:
    mix: dict[str, tuple[Given, Specification]] = {}
    with blame("platform"):
        for name, written_share in _parts(written):
            share = read_given(name, planning.share, written_share)
            if share.span or key(name) in mix:
                raise InputError(f"{name} must have one share, which is not a range")
            mix[key(name)] = replace(share, note="its share of the GPUs"), known[key(name)]
        if not math.isclose(
            total := sum(share.value for share, _ in mix.values()), 1, rel_tol=1e-6
        ):
            raise InputError(f"the shares add up to {100 * total:g}%, not 100%")
        if len(mix) > MAX_MIX:
            raise InputError(f"a mix may have at most {MAX_MIX} platforms")
    return {name: part for name, part in mix.items() if part[0].value}
