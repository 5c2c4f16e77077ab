"""The `failures` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import plot_option, save_plot, time_options
from .output import format_option, print_csv, print_json, print_table, sheet_option

if TYPE_CHECKING:
    from ..faults.analysis import FaultReport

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


def _print_summary(report: "FaultReport") -> None:
    from string import Formatter

    from ..core.text.printing import show_number

    values = report.to_dict()
    shown = {
        k: "?" if v is None else v if isinstance(v, str) else show_number(v)
        for k, v in values.items()
    }

    def line(template: str) -> str:
        known = any(
            values[name] is not None for _, name, _, _ in Formatter().parse(template) if name
        )
        return template.format(**shown) if known else "this log cannot tell"

    print_table(["", ""], ([label, line(template)] for label, template in _ROWS.items()))


def _column_options(command: Any) -> Any:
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
@click.option("--span", required=True, metavar="TIME", help='Time watched, such as "348 d".')
@plot_option
@time_options
@_column_options
@sheet_option
@format_option
def failures(log: Path, plot: Path | None, style: str, **options: Any) -> None:
    """Find the MTBI, repair times and spares in a fault log.

    LOG is CSV, JSON, JSON Lines or xlsx. It has a row for each fault (node, start, end), or a row
    for each start and each end (node, time, event).
    """
    from ..faults.analysis import analyse_faults
    from ..faults.logs import ROLES

    columns = {role: name for role in ROLES if (name := options.pop(role)) is not None}
    report = analyse_faults(log, columns=columns, **options)
    if plot:
        from ..faults.plots import plot_faults

        save_plot(plot_faults(report), plot, log)
    if style == "json":
        print_json(report.to_dict())
    elif style == "csv":
        print_csv([report.to_dict()])
    else:
        _print_summary(report)
