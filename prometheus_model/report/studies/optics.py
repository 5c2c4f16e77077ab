"""How far each kind of optic reaches, and what stops it."""

import warnings
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...charts.controls import Choice
from ...core.errors import ValidityWarning
from ...core.solving import last_true
from ...data import figures, values
from ...data.lines import CONNECTORS, coherent_line, gnpy_lines, line_margin
from ...links import DIRECT, link_options
from ...models import laws, symbols

_SHORTEST, _LONGEST = 1.0, 1e6  # metres, between which a reach is searched for
line, margin = coherent_line, line_margin

# An uncertain input of an amplified line, and its figure.
_ASSUMED = {
    "attenuation": "zr_attenuation",
    "filter_loss": "zr_filter_loss",
    "mating_loss": "connector_pair_loss",
    "noise_figure": "zr_noise_figure",
    "tx_osnr": "zr_tx_osnr",
}


def edge_lane(edge: str = "shortest") -> dict[str, float]:
    """The "shortest" or "longest" wavelength of FR4, in the standard fibre that is worst for it."""
    far_zero = {"shortest": "g652_zero_longest", "longest": "g652_zero_shortest"}[edge]
    lane = values(wavelength=f"cwdm_{edge}", symbol_rate="pam4_symbol_rate")
    fibre = values(zero_wavelength=far_zero, dispersion_slope="g652_slope")
    return lane | {"dispersion": laws.dispersion.apply(lane | fibre)}


def optic_menu() -> Choice:
    """A calculator's menu of the optics on FR4's wavelengths, each of which sets the budget."""
    options = {}
    for optic in ("LR4", "FR4", "FR4 LITE"):
        budget, rating = (figures[id] for id in DIRECT[optic][:2])
        name = f"{optic}: {budget.printed.text}, rated for {rating.printed.text}"
        options[name] = {"channel_loss": budget.value}
    return Choice("optic", "Optic", options)


def noise_shares(given: Any) -> dict[str, Any]:
    """Each noise at the end of a line, as a share of the signal and to first order."""
    power, spans = given["launch_power"], given["spans"]
    inputs = dict(given)
    bandwidths = given["symbol_rate"] / float(symbols.osnr_bandwidth.value)
    return {
        "amplifier": spans * laws.amplifier_noise.apply(inputs) / power,
        "kerr": spans * laws.nonlinear_efficiency.apply(inputs) * power**2,
        "transmitter": bandwidths / 10 ** (given["tx_osnr"] / 10),
    }


def span_reach(**changes: Any) -> float:
    """The longest single span that noise allows, or zero if it allows none."""

    def closes(length: float) -> bool:
        return bool(margin(length, **changes) >= 0)

    return last_true(closes, _SHORTEST, _LONGEST, resolution=50) if closes(_SHORTEST) else 0.0


def span_reach_range(*names: str) -> tuple[float, float]:
    """The least and most `span_reach` over the assumed ranges of these inputs, or of all."""
    ends = {name: figures[_ASSUMED[name]].printed.interval for name in names or _ASSUMED}
    corners = (dict(zip(ends, corner, strict=True)) for corner in product(*ends.values()))
    reaches = [span_reach(**corner) for corner in corners]
    return min(reaches), max(reaches)


def weightiest_assumption() -> str:
    """The assumed input whose own range moves `span_reach` most."""
    return max(_ASSUMED, key=lambda name: float(np.ptp(span_reach_range(name))))


def gnpy_errors() -> pd.DataFrame:
    """For each line run through GNPy, the decibels by which our `law` and a `plain` sum miss it."""
    runs = gnpy_lines()
    lines = runs.drop(columns="gsnr")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*7 dB of loss in a span", ValidityWarning)
        law = laws.line_gsnr(**lines)
        plain = -10 * np.log10(sum(noise_shares(lines).values()))
    errors = {"law": law - runs["gsnr"], "plain": plain - runs["gsnr"]}
    return pd.DataFrame(errors).abs().assign(spans=runs["spans"])


def longest_links() -> pd.DataFrame:
    """For each optic of the `optics` command, its longest link and what it is `stopped_by`."""

    def option(optic: str, distance: float) -> Any:
        return link_options(distance=distance, connectors=CONNECTORS).set_index("optic").loc[optic]

    def closes(optic: str, distance: float) -> bool:
        return bool(option(optic, distance)["closes"])

    rows = {}
    for optic, km in link_options(distance=0)[["optic", "longest_km"]].to_numpy():
        limit = 1000 * km
        step = min(limit / 1e4, 10)
        length = last_true(partial(closes, optic), 0, limit + step, resolution=step)
        rows[optic] = length, option(optic, length + step)["stopped_by"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=["length", "stopped_by"])
