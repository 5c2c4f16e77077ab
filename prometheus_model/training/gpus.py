"""The GPUs that a run may use: the library's, and any in a user's own file."""

from os import PathLike
from pathlib import Path

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.figure import Figure
from ..data.hardware import specifications
from ..models import symbols
from ..tables.files import check_format_version
from ..tables.table import Limits, check_columns, key, read_table

Gpu = dict[str, float]

FIELDS = {
    "bf16": symbols.peak_flops,
    "fp8": symbols.peak_flops,
    "fp4": symbols.peak_flops,
    "hbm": symbols.hbm_capacity,
    "hbm_bandwidth": symbols.hbm_bandwidth,
    "nvlink": symbols.nvlink_bandwidth,
    "nic": symbols.nic_bandwidth,
    "domain_gpus": symbols.domain_gpus,
    "exponentials": symbols.exp_rate,
    "power": symbols.gpu_power,
    "domain_power": symbols.domain_power,
    "domain_racks": symbols.domain_racks,
}
_FORMAT_VERSION = 1
_OPTIONAL = ("fp8", "fp4", "power", "domain_power", "domain_racks")
_OTHER_COLUMNS = ("name", "source", "format_version")
_LIMITS = Limits(rows=1000, bytes=10**6)


def built_in() -> dict[str, dict[str, Figure]]:
    """A run can use only the memory that the GPU reports, so that figure comes first."""
    return {
        name: {field: spec[field] for field in FIELDS if field in spec}
        | {"hbm": spec.get("reported_hbm", spec["hbm"])}
        for name, spec in specifications().items()
    }


def _read_gpu(cells: dict[str, str]) -> Gpu:
    check_format_version(cells.get("format_version", ""), _FORMAT_VERSION)
    gpu = {}
    for field, variable in FIELDS.items():
        with blame(field):
            if cells.get(field):
                gpu[field] = variable.read(cells[field])
            elif field not in _OPTIONAL:
                raise InputError("a value is needed")
    return gpu


def known_gpus(path: str | PathLike[str] | None = None) -> Catalogue[Gpu]:
    """By whole name only, so that GB200 can never match B200."""
    known = {name: {field: f.value for field, f in gpu.items()} for name, gpu in built_in().items()}
    if path is not None:
        with blame(str(path)):
            table = read_table(
                Path(path),
                lambda names: "name" in names and len(names) > 1,
                "the column name",
                _LIMITS,
            )
            check_columns(table, [*FIELDS, *_OTHER_COLUMNS])
            for row, name in enumerate(map(key, table.columns["name"])):
                with blame(table.place(row)):
                    if not name or name in known:
                        raise InputError(f"the name {name!r} is empty or already taken")
                    known[name] = _read_gpu(
                        {column: cells[row] for column, cells in table.columns.items()}
                    )
    return Catalogue("GPU", known)
