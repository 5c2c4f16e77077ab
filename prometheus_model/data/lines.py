"""Amplified lines: the one that the book takes for Prometheus, and those run through GNPy."""

from io import StringIO
from typing import Any

import pandas as pd

from ..core.text.values import quantity
from ..models import laws
from . import figures, read_text, values

# A column of gnpy_links.csv, then the input of `line_gsnr` that it holds, and its unit.
_GNPY_COLUMNS = {
    "spans": ("spans", ""),
    "span_km": ("span_length", "km"),
    "loss_db_per_km": ("attenuation", "dB/km"),
    "extra_loss_db": ("extra_loss", "dB"),
    "nf_db": ("noise_figure", "dB"),
    "launch_dbm": ("launch_power", "dBm"),
    "baud_gbd": ("symbol_rate", "GBd"),
    "spacing_ghz": ("channel_spacing", "GHz"),
    "channels": ("channels", ""),
    "tx_osnr_db": ("tx_osnr", "dB"),
    "gsnr_db": ("gsnr", "dB"),
}


def coherent_line(**given: Any) -> dict[str, Any]:
    """The laws' inputs for a full band of 800ZR, at the best launch power unless one is given."""
    line = values(
        attenuation="zr_attenuation",
        noise_figure="zr_noise_figure",
        symbol_rate="zr_symbol_rate",
        channel_spacing="zr_spacing",
        tx_osnr="zr_tx_osnr",
        extra_loss="zr_filter_loss",
    )
    line |= {"channels": round(figures.c_band_width.value / line["channel_spacing"])} | given
    return {"launch_power": laws.optimal_launch_power.apply(line)} | line


def gnpy_lines(runs: pd.DataFrame | None = None) -> pd.DataFrame:
    """The output of `scripts/make_gnpy_links.py`, in base units."""
    if runs is None:
        runs = pd.read_csv(StringIO(read_text("gnpy_links.csv")))
    return pd.DataFrame(
        {name: quantity(runs[column], unit) for column, (name, unit) in _GNPY_COLUMNS.items()}
    )
