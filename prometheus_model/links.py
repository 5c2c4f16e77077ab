"""Which optics close a link, and with what margin."""

import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd

from .core.errors import ValidityWarning
from .data import figures
from .data.lines import coherent_line
from .models import laws, symbols

# An optic, then the figures for its channel loss and its rated reach.
_DIRECT = {
    "FR4 LITE": ("fr4_lite_channel_loss", "fr4_lite_reach"),
    "DR4": ("dr4_channel_loss", "dr4_reach"),
    "FR4": ("fr4_channel_loss", "fr4_reach"),
    "LR4-6": ("lr4_channel_loss", "lr4_reach"),
}
_SHORTEST_SPAN = 1.0  # metres; an amplified span cannot have no length

Option = tuple[
    str, float, str, float, str
]  # name, margin and its cause, longest link and its cause


def _options(
    distance: float, connectors: float, mating_loss: float, spans: float
) -> Iterator[Option]:
    def unamplified(budget: str, attenuation: str) -> float:
        return float(
            laws.link_margin(
                channel_loss=figures[budget].value,
                connectors=connectors,
                mating_loss=mating_loss,
                attenuation=figures[attenuation].value,
                distance=distance,
            )
        )

    for name, (budget, reach) in _DIRECT.items():
        margin = unamplified(budget, "g652_attenuation_1310")
        yield name, margin, "loss", figures[reach].value, "rated reach"
    longest = laws.dispersion_limited_reach(
        dispersion_tolerance=figures.zr_dispersion_tolerance.value,
        dispersion=figures.fibre_dispersion_1550.value,
    )
    yield (
        "800ZR",
        unamplified("zr_unamplified_loss", "zr_attenuation"),
        "loss",
        longest,
        "dispersion",
    )
    # The nonlinear noise of a short span is not well modelled, but is too small to matter.
    with warnings.catch_warnings(action="ignore", category=ValidityWarning):
        line = coherent_line(
            spans=spans,
            span_length=max(distance / spans, _SHORTEST_SPAN),
            extra_loss=figures.zr_filter_loss.value + connectors * mating_loss / spans,
        )
        margin = laws.line_margin(required_osnr=figures.zr_required_osnr.value, **line)
    yield "800ZR amplified", margin, "noise", longest, "dispersion"


def link_options(
    *, distance: Any, connectors: Any = 4, mating_loss: Any = None, spans: Any = 1
) -> pd.DataFrame:
    """For each optic, whether it closes a link of this length, its margin, and what stops it.

    >>> link_options(distance="5 km").query("closes")["optic"].tolist()
    ['LR4-6', '800ZR', '800ZR amplified']
    """
    if mating_loss is None:
        mating_loss = figures.connector_pair_loss.value
    given = {"distance": distance, "connectors": connectors, "mating_loss": mating_loss}
    link = {n: float(symbols[n].read_exact(x)) for n, x in (given | {"spans": spans}).items()}
    rows = []
    for name, exact, short_of, longest, too_long in _options(**link):
        margin = round(exact, 9) + 0.0  # so that a budget that is just met is met
        stops = [short_of] * (margin < 0) + [too_long] * (link["distance"] > longest)
        rows.append((name, not stops, margin, longest / 1000, " and ".join(stops)))
    return pd.DataFrame(rows, columns=["optic", "closes", "margin_db", "longest_km", "stopped_by"])
