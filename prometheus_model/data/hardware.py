"""The GPUs and platforms that a run or a plan may use: the library's, and a user's own."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.graph import Given
from ..core.variable import read_setting, renamed
from ..models import planning, symbols
from ..tables.files import Limits, check_format_version
from ..tables.headings import key
from . import figures, read_text
from .given import read_given
from .names import ALIASES, by_proper_name

FOR_TIMING = """wide_flops exp_rate hbm_capacity hbm_bandwidth nvlink_bandwidth nic_bandwidth
    domain_gpus""".split()  # noqa: SIM905
FIELDS = {
    **{name: symbols[name] for name in (*FOR_TIMING, "gpu_power", "domain_power")},
    "domain_racks": planning.supply.domain_racks,
    "tray_gpus": planning.faults.tray_gpus,
    **{name: renamed(symbols.peak_flops, name) for name in ("fp8_flops", "fp4_flops")},
}
PRECISIONS = Catalogue(
    "precision", {"BF16": 16, "FP16": 16, "FP8": 8, "MXFP8": 8, "FP4": 4, "NVFP4": 4, "MXFP4": 4}
)
_PEAKS = {16: "wide_flops", 8: "fp8_flops", 4: "fp4_flops"}
_FORMAT_VERSION = 1
_LIMITS = Limits(rows=1000, bytes=10**6)


@dataclass(frozen=True)
class Hardware:
    """One GPU or platform, as those of the `FIELDS` that are known for it, each with its source."""

    name: str
    fields: Mapping[str, Given]
    is_untested: bool = False  # it is the library's, and the step was fitted on no run of it
    spelling: str = ""

    @property
    def title(self) -> str:
        words = (word.title() if word.isalpha() else word.upper() for word in self.name.split("_"))
        return self.spelling or " ".join(words)

    def inputs(self, precision: str) -> dict[str, Given]:
        """Its fields, and what follows from them for a run in one precision."""
        inputs, peak = dict(self.fields), _PEAKS[PRECISIONS[precision]]
        if peak in inputs:
            inputs["peak_flops"] = inputs[peak]
        elif "wide_flops" in inputs:
            raise InputError(f"{self.title} has no {precision}")
        if rating := inputs.get("gpu_power"):
            idle = figures.idle_power_share.value * rating.value
            note = "idle_power_share of the rating"
            inputs["idle_power"] = Given.usual(symbols.idle_power, idle, note)
            inputs["rated_power"] = rating
        if self.is_untested:
            inputs["untested"] = Given.usual(planning.speed.untested, 1, "no fitted run used it")
        return inputs


@cache
def _stored() -> dict[str, dict[str, Any]]:
    return tomllib.loads(read_text("hardware.toml"))


def _built_in() -> dict[str, Hardware]:
    known: dict[str, Hardware] = {}
    for name, table in _stored().items():
        fields = dict(known[table["like"]].fields) if "like" in table else {}
        fields |= {f: Given.of(FIELDS[f], figures[id]) for f, id in table.items() if f in FIELDS}
        for alias in (name, *table.get("aliases", ())):
            known[alias] = Hardware(alias, fields, "untested" in table, table.get("title", ""))
    return known


def _read_row(cells: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, Given]:
    """The fields in one row of a GPU file, which must be enough to time a run."""
    fields = {}
    check_format_version(cells.get("format_version", ""), _FORMAT_VERSION)
    for field, column in columns.items():
        if cells.get(column):
            value = read_setting(renamed(FIELDS[field], column), cells[column])
            fields[field] = Given(FIELDS[field], value, "user", "GPU file")
        elif field in FOR_TIMING:
            raise InputError(f"{column if column in cells else field}: a value is needed")
    return fields


def _read_file(path: Path, known: dict[str, Hardware]) -> None:
    """Add the GPUs of a GPU file to those that are known."""
    from ..tables.reading import read_table  # pyarrow is slow to load

    wanted = "the column name"
    rows = read_table(path, [lambda names: "name" in names and len(names) > 1], wanted, _LIMITS)
    # A field's short name wins, since a file may have notes under its long one.
    short = {field: alias for alias, field in reversed(ALIASES.items())}
    columns = {field: short.get(field, field) for field in FIELDS}
    columns |= {f: f for f, name in columns.items() if f in rows and name not in rows}
    rows.check_columns([*columns.values(), "name", "source", "format_version"])
    texts = rows.texts()
    for row, name in enumerate(texts["name"]):
        with blame(rows.place(row)):
            _add(known, name, _read_row({n: cells[row] for n, cells in texts.items()}, columns))


def _read_table(table: object, known: Mapping[str, Hardware]) -> dict[str, Given]:
    """The fields in a scenario's table, which must be enough to size a cluster."""
    if not isinstance(table, Mapping):
        raise InputError("a platform is a table of fields")
    written, fields = by_proper_name(table.items(), ["like", *FIELDS]), {}
    if "like" in written:
        fields = dict(Catalogue("platform", known)[key(str(written.pop("like")))].fields)
    fields |= {field: read_given(field, FIELDS[field], value) for field, value in written.items()}
    needed = [field for field in ("domain_gpus", "nic_bandwidth") if field not in fields]
    if "gpu_power" not in fields and "domain_power" not in fields:
        needed.append("gpu_power or domain_power")
    if needed:
        raise InputError(f'it needs {", ".join(needed)}, or like = "Clemente" to start from that')
    return fields


def _add(known: dict[str, Hardware], name: str, fields: Mapping[str, Given]) -> None:
    # Users' stored files may describe the untested hardware, which the library once lacked.
    if not key(name) or (key(name) in known and not known[key(name)].is_untested):
        raise InputError(f"the name {key(name)!r} is empty or already taken")
    known[key(name)] = Hardware(key(name), fields)


def known_hardware(
    gpu_file: str | PathLike[str] | None = None, tables: Mapping[str, object] | None = None
) -> Catalogue[Hardware]:
    """The library's hardware, with any from a GPU file and from a scenario's `[platforms]`.

    It is found by its whole name only, so that GB200 can never match B200.
    """
    known = _built_in()
    if gpu_file is not None:
        with blame(str(gpu_file)):
            _read_file(Path(gpu_file), known)
    for name, table in (tables or {}).items():
        with blame(f"platforms.{name}"):
            _add(known, name, _read_table(table, known))
    return Catalogue("GPU", known)
