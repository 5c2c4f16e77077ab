"""Which optics close a link, and with what margin."""

from collections.abc import Iterator

import pandas as pd

from .core.variable import read_setting
from .data import figures, values
from .data.lines import line_margin
from .models import laws, symbols

# An optic, then the figures for its channel loss, its rated reach and its worst lane's fibre.
DIRECT = {
    "FR4 LITE": ("fr4_lite_channel_loss", "fr4_lite_reach", "g652_attenuation_1260"),
    "DR4": ("dr4_channel_loss", "dr4_reach", "g652_attenuation_1310"),
    "FR4": ("fr4_channel_loss", "meta_fr4_reach", "g652_attenuation_1260"),
    "LR4-6": ("lr4_channel_loss", "lr4_reach", "g652_attenuation_1260"),
    "LR4": ("lr4_10_channel_loss", "meta_lr4_reach", "g652_attenuation_1260"),
}
_COHERENT = {"800ZR": "zr", "800ZR+": "zr_plus"}  # and how the ids of each mode's figures begin
_SHORTEST_SPAN = 1.0  # metres; an amplified span cannot have no length

Value = float | str  # a number in base units, or text with its unit
Link = dict[str, float]  # distance, connectors, mating_loss and spans, in base units


def _unamplified_margin(link: Link, channel_loss: str, attenuation: str) -> float:
    """The margin in dB of an optic, given the ids of its loss budget and its fibre's loss."""
    optic = values(channel_loss=channel_loss, attenuation=attenuation)
    return float(laws.link_margin.apply(link | optic))


def _options(link: Link) -> Iterator[tuple[str, float, str, float, str]]:
    """Each optic, its margin and what uses that up, and its longest link and what sets that."""
    for name, (budget, reach, fibre) in DIRECT.items():
        margin = _unamplified_margin(link, budget, fibre)
        yield name, margin, "loss", figures[reach].value, "rated reach"
    amplified = link | {"distance": max(link["distance"], link["spans"] * _SHORTEST_SPAN)}
    for name, mode in _COHERENT.items():
        longest = laws.dispersion_limited_reach(
            dispersion_tolerance=figures[f"{mode}_dispersion_tolerance"],
            dispersion=figures.fibre_dispersion_1550,
        )
        margin = _unamplified_margin(link, f"{mode}_unamplified_loss", "zr_attenuation")
        yield name, margin, "loss", longest, "dispersion"
        margin = float(line_margin(mode=mode, **amplified))
        yield f"{name} amplified", margin, "noise", longest, "dispersion"


def link_options(
    *, distance: Value, connectors: Value = 4, mating_loss: Value | None = None, spans: Value = 1
) -> pd.DataFrame:
    """Find which optics close a link, with what margin, and what stops the others.

    Parameters
    ----------
    distance : float or str
        The length of the fibre: metres, or text such as `"5 km"`.
    connectors : int or str, optional
        The mated pairs of connectors on the link.
    mating_loss : float or str, optional
        The loss of each pair: dB, or text such as `"0.3 dB"`. The default is the figure
        `connector_pair_loss`.
    spans : int or str, optional
        The equal spans of an amplified link, each followed by an amplifier.

    Returns
    -------
    DataFrame
        A row for each `optic`, with whether it `closes` the link, its `margin_db`, the `longest_km`
        that its rating or dispersion allows, and what it is `stopped_by`, if anything.

    Examples
    --------
    >>> link_options(distance="8 km").query("closes")["optic"].tolist()
    ['LR4', '800ZR', '800ZR amplified', '800ZR+', '800ZR+ amplified']
    """
    if mating_loss is None:
        mating_loss = figures.connector_pair_loss.value
    given = {"distance": distance, "connectors": connectors, "mating_loss": mating_loss}
    link = {n: read_setting(symbols[n], x) for n, x in (given | {"spans": spans}).items()}
    rows = []
    for name, exact, short_of, longest, too_long in _options(link):
        margin = round(exact, 9) + 0.0  # so that a budget that is just met is met
        stops = [short_of] if margin < 0 else []
        if link["distance"] > longest:
            stops.append(too_long)
        rows.append((name, not stops, margin, longest / 1000, " and ".join(stops)))
    return pd.DataFrame(rows, columns=["optic", "closes", "margin_db", "longest_km", "stopped_by"])
