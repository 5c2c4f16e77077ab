"""The GPU platforms side by side, on one basis."""

import pandas as pd

from . import figures

# Platform: its GPU, then the figures for its domain size, scale-out bandwidth and domain power.
_PLATFORMS = {
    "H100": ("h100", "previous_domain_gpus", "h100_nic", None),
    "Catalina": ("gb200", "domain_gpus", "catalina_io_per_gpu", "catalina_power"),
    "Clemente": ("gb300", "domain_gpus", "clemente_io_per_gpu", "clemente_power"),
    "San Miguel": ("rubin", "domain_gpus", "rubin_nic", "san_miguel_power"),
}
_PER_GPU = ("bf16", "fp8", "fp4", "hbm", "hbm_bandwidth", "nvlink", "power")


def platforms() -> pd.DataFrame:
    """A row a platform, in base units: dense FLOPS, enabled HBM, two-way NVLink, one-way NIC."""
    ids = {
        name: {column: f"{gpu}_{column}" for column in _PER_GPU}
        | {"domain_gpus": domain, "nic": nic, "domain_power": power}
        for name, (gpu, domain, nic, power) in _PLATFORMS.items()
    }
    rows = {
        name: {column: figures[id].value for column, id in row.items() if id and id in figures}
        for name, row in ids.items()
    }
    frame = pd.DataFrame(rows).T.assign(domain_racks=1.0)
    frame.loc["Catalina", "domain_racks"] = (
        figures.domain_gpus.value / figures.catalina_gpus_per_rack.value
    )
    return frame
