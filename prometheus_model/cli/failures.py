"""The `failures` command."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from .options import afterwards, plot_option, reading_options, save_plot
from .output import format_option, print_result, sheet_option

_ROWS = {
    "Faults": "{faults} on {nodes_with_faults} of {nodes} nodes in {span_days} days",
    "MTBI": "{mtbi_gpu_hours} GPU-hours "
    "(95% interval: {mtbi_low_gpu_hours} to {mtbi_high_gpu_hours})",
    "Rate": "{faults_per_1000_node_days} faults in 1,000 node-days",
    "Gaps": "Weibull shape {weibull_shape}; AIC {aic_weibull} against {aic_exponential} "
    "for an exponential, so the better fit is {better_fit}",
    "Simultaneous": "{simultaneous_faults} faults start at the same time as the one before",
    "Repairs": "median {repair_median_hours} h, mean {repair_mean_hours} h, "
    "90th percentile {repair_p90_hours} h; {open_repairs} still open",
    "Down at once": "mean {down_at_once_mean} nodes, most {down_at_once_max}",
    "Spares": "{down_at_once_p99} cover 99% of the time; "
    "independent faults would need {independent_p99}",
}


def _summary(values: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The table's rows. A value that the log cannot give is shown as a question mark."""
    from ..core.text.printing import show_number

    def shown(value: float | str | None) -> str:
        if value is None:
            return "?"
        return value if isinstance(value, str) else show_number(value)

    for label, template in _ROWS.items():
        cells = {name: shown(values[name]) for name in re.findall(r"{(\w+)}", template)}
        is_known = set(cells.values()) != {"?"}
        yield label, template.format(**cells) if is_known else "this log cannot tell"


def _column_options(command: Any) -> Any:
    """Add an option to name the column that plays each role."""
    for role in ("event", "time", "duration", "end", "start", "node"):
        text = f"The {role} column, if its name is unusual."
        command = click.option(f"--{role}-column", role, metavar="NAME", help=text)(command)
    return command


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@click.option(
    "--nodes", required=True, metavar="N", help="Nodes watched, with those that never failed."
)
@click.option("--gpus-per-node", required=True, metavar="G", help="GPUs in each node.")
@click.option(
    "--span",
    required=True,
    metavar="TIME",
    help='Time watched: "348 d", or "2026-03-01 to 2026-04-01".',
)
@plot_option
@reading_options
@_column_options
@sheet_option
@format_option
def failures(log: Path, plot: Path | None, style: str, **options: Any) -> None:
    """Find the MTBI, repair times and spares in a fault log.

    LOG is CSV, JSON, JSON Lines or xlsx. It has a row for each fault (node, start, end), or a row
    for each start and each end (node, time, event). It may be the output of sacctmgr or sacct.
    """
    from ..faults.analysis import analyse_faults
    from ..faults.roles import ROLES

    columns = {role: name for role in ROLES if (name := options.pop(role)) is not None}
    report = analyse_faults(log, columns=columns, **options)

    def draw() -> None:
        if plot:
            from ..faults.plots import plot_faults

            save_plot(plot_faults(report), plot)

    rows = [("Read", "\n".join(report.read)), *_summary(report.to_dict())]
    with afterwards(draw):
        print_result(report.to_dict(), style, ["", ""], rows)
