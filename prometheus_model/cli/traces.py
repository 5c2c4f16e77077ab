"""The `power-trace` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import afterwards, plot_option, reading_options, save_plot
from .output import format_option, print_result, sheet_option

if TYPE_CHECKING:
    from ..traces.analysis import TraceReport


def _summary(r: "TraceReport") -> Iterator[tuple[str, str]]:
    """The table's rows: what was read, what it shows, and what would meet each limit."""
    from ..core.text.printing import show, show_scaled
    from ..data import figures

    def power(watts: float) -> str:
        return show_scaled(watts, "W")

    def energy(joules: float) -> str:
        return show_scaled(joules, "J" if abs(joules) < 3.6e6 else "Wh")

    def remedies(kind: str, label: str, floor: str) -> list[tuple[str, str]]:
        names = ("storage_j", "storage_w", "floor_waste_j", "floor_waste_share")
        joules, watts, wasted, share = (getattr(r, f"{kind}_{name}") for name in names)
        if not watts:
            return [(label, "already met")]
        storage = f"storage of {energy(joules)} and {power(watts)} is enough"
        more = f", or {show(share, '%')} more" if share else ""
        return [(label, storage), ("", f"or {floor} wastes {energy(wasted)}{more}")]

    yield "Read", "\n".join(r.read)
    duration = show_scaled(r.duration_s, "s")
    yield "Samples", f"{r.samples:,} in {duration}, {show_scaled(r.interval_s, 's')} apart"
    yield "Gaps", f"{r.gaps:,}, of {show_scaled(r.gap_s, 's')} in all" if r.gaps else "none"
    missing = f"readings: {r.missing_readings:,}; polls left out: {r.incomplete_polls:,}"
    yield "Missing", missing if r.incomplete_polls else "none"
    yield "Power", f"mean {power(r.mean_w)}, peak {power(r.peak_w)}, least {power(r.min_w)}"
    yield "Energy", energy(r.energy_j)
    share = f", or {show(r.swing_share, '%')} of the peak" if r.swing_share else ""
    yield "Swing", power(r.swing_w) + share
    yield "Ramps", f"at most {power(r.ramp_up_w_per_s)}/s up, {power(r.ramp_down_w_per_s)}/s down"
    line = "no period stands out"
    if r.dominant_hz:
        line = f"strongest line at {show(r.dominant_hz, 'Hz')}"
    if r.band_share is not None:
        band = figures.training_swing_band.printed
        line += f"; {show(round(r.band_share, 4), '%')} of the swing's energy is at {band.text}"
    yield "Spectrum", line
    if r.ramp_limit_w_per_s is not None:
        label = f"Within {power(r.ramp_limit_w_per_s * 60)}/min"
        yield from remedies("ramp", label, "a moving floor")
    if r.swing_limit_w is not None:
        label = f"Within {power(r.swing_limit_w)}"
        yield from remedies("swing", label, f"a floor at {power(r.swing_floor_w or 0)}")


@click.command("power-trace")
@click.argument("trace", type=click.Path(path_type=Path))
@click.option("--ramp-limit", metavar="RATE", help='The fastest change allowed, as in "10 MW/min".')
@click.option("--swing-limit", metavar="POWER", help='The swing allowed, peak to peak: "5 MW".')
@plot_option
@click.option("--unit", metavar="UNIT", help="The unit of power, if the file states none.")
@click.option("--interval", metavar="TIME", help="The time between samples, in place of stamps.")
@reading_options
@click.option("--time-column", metavar="NAME", help="The time column, if its name is unusual.")
@click.option(
    "--power-column",
    "power_columns",
    metavar="NAME",
    multiple=True,
    help="A power column. Repeat it, or use *, to sum several.",
)
@click.option("--gpu-column", metavar="NAME", help="The column that says which GPU a row is for.")
@sheet_option
@format_option
def power_trace(trace: Path, plot: Path | None, style: str, **options: Any) -> None:
    """Find a power trace's swing, ramps and spectrum, and what would meet a limit.

    TRACE is CSV, JSON, JSON Lines or xlsx. It has a row for each GPU at each time, as nvidia-smi
    and dcgmi write, or a column for each GPU, as Grafana does, or one column from a meter. It may
    be Prometheus's answer to a range query. GPUs are summed.
    """
    from ..traces.analysis import analyse_trace

    report = analyse_trace(trace, **options)

    def draw() -> None:
        if plot:
            from ..traces.plots import plot_trace

            save_plot(plot_trace(report), plot)

    with afterwards(draw):
        print_result(report.to_dict(), style, ["", ""], _summary(report))
