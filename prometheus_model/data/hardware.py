"""The GPUs and platforms that the library knows, as the figures that specify them."""

from typing import TYPE_CHECKING

from ..core.figure import Figure
from . import figures

if TYPE_CHECKING:
    import pandas as pd

_PER_GPU = "bf16 fp8 fp4 hbm reported_hbm hbm_bandwidth nvlink nic exponentials power"
_IN_RACKS = ("gb200", "gb300", "rubin")
_OTHER_NAMES = {
    "a100": ["a100_sxm", "a100_sxm_80gb"],
    "h100": ["h100_sxm"],
    "h200": ["h200_sxm"],
    "b200": ["b200_hgx"],
    "b300": ["b300_hgx"],
    "gb200": ["gb200_nvl72"],
    "gb300": ["gb300_nvl72"],
    "rubin": ["rubin_nvl72", "vera_rubin"],
}
# Each of Meta's platforms: its GPU, and what Meta adds to it or changes.
_PLATFORMS = {
    "catalina": (
        "gb200",
        {
            "nic": "catalina_io_per_gpu",
            "domain_power": "catalina_power",
            "domain_racks": "catalina_racks",
        },
    ),
    "clemente": ("gb300", {"domain_power": "clemente_power", "domain_racks": "clemente_racks"}),
    "san_miguel": ("rubin", {"domain_power": "san_miguel_power"}),
}


def specifications() -> dict[str, dict[str, Figure]]:
    """By name, then by field. FLOPS are dense, NVLink is two-way and the NIC one-way."""
    known: dict[str, dict[str, Figure]] = {}
    for chip, names in _OTHER_NAMES.items():
        ids = {field: f"{chip}_{field}" for field in _PER_GPU.split()}
        ids["domain_gpus"] = "domain_gpus" if chip in _IN_RACKS else "previous_domain_gpus"
        gpu = {field: figures[id] for field, id in ids.items() if id in figures}
        known |= dict.fromkeys([chip, *names], gpu)
    for name, (chip, ids) in _PLATFORMS.items():
        known[name] = known[chip] | {field: figures[id] for field, id in ids.items()}
    return known


def platforms() -> "pd.DataFrame":
    """Meta's platforms and the one before them, side by side in base units."""
    import pandas as pd

    known = specifications()
    rows = {
        name.replace("_", " ").title(): {field: f.value for field, f in known[name].items()}
        for name in ("h100", *_PLATFORMS)
    }
    return pd.DataFrame(rows).T.fillna({"domain_racks": 1})
