"""The `plan` command."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError, warn
from .laws import read_assignments
from .options import CSV, HTML, afterwards, output_option, plot_option, save_plot
from .output import csv_chunks, format_option, print_data, print_json, records_of
from .training import calibrate_option, gpu_file_option

if TYPE_CHECKING:
    import pandas as pd

    from ..planner.plan import Plan


def _scenario_and_changes(words: Sequence[str]) -> tuple[str | None, dict[str, Any]]:
    """A scenario, if the first word is one, and the changes to it."""
    # A file's name may hold an = too.
    if words and (not re.match(r"[\w -]+=", words[0]) or words[0].lower().endswith(".toml")):
        return words[0], dict(read_assignments(words[1:]))
    return None, dict(read_assignments(words))


def _sweep(plan: "Plan", words: Sequence[str], output: Path | None, style: str) -> None:
    """Sweep a plan, and print the rows or write them to `output`."""
    from ..tables.writing import write_whole
    from . import plan_views as views
    from .sweeps import progress, read_values

    lists = {name: read_values(name, text) for name, text in read_assignments(words).items()}
    with progress("Sweeping") as advance:
        frame = plan.sweep(advance, **lists)
    if output or style == "csv":
        with progress("Writing") as advance:
            text = "".join(csv_chunks(frame, advance))
        if output:
            write_whole(output, text.encode())
        else:
            print_data(text)
    elif style == "json":
        print_json(records_of(frame))
    elif len(frame) > 1000:
        raise InputError(
            f"{len(frame):,} rows are too many for a table; use --output or --format csv"
        )
    else:
        views.print_sweep(plan, frame, list(lists))


@click.command()
@click.argument("words", nargs=-1, metavar="[SCENARIO] [NAME=VALUE]...")
@click.option(
    "--target",
    multiple=True,
    metavar="RESULT=VALUE",
    help='Work backwards, as in "site_power=1 GW".',
)
@click.option(
    "--for", "solve_for", metavar="NAME", help="The input to solve for.  [default: active_gpus]"
)
@click.option(
    "--best-spares", is_flag=True, help="Find the best slice and reserve for the same domains."
)
@click.option("--explain", metavar="RESULT", help="Show a result's formulas, down to the inputs.")
@click.option(
    "--inputs", is_flag=True, help="List every input, its value and where that came from."
)
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=VALUES",
    help='As in "reserve=1, 2, 5%". Repeat it for a grid.',
)
@output_option("--output", CSV, "Write the sweep to a CSV file.")
@click.option(
    "--compare",
    multiple=True,
    metavar="OTHER",
    help="A second scenario, or a NAME=VALUE to change. Repeat it for more.",
)
@click.option(
    "--tornado", metavar="RESULT", help="Rank the ranges by how far they move this result."
)
@plot_option
@click.option("--vary-assumed", is_flag=True, help="Also vary the library's assumed ranges.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For the percentiles."
)
@output_option("--report", HTML, "Write one self-contained HTML page.")
@calibrate_option
@gpu_file_option
@format_option
def plan(words: tuple[str, ...], style: str, **options: Any) -> None:
    """Plan a cluster: racks, network, power, cooling, goodput and days to train.

    SCENARIO is a TOML file, or a preset such as million or llama3. A value may be a range.

    \b
    prometheus-model plan platform=Clemente active_gpus=100k "gpu_mtbi=40k-60k GPU-hours"
    prometheus-model plan --target goodput=85% --for restart_time
    """
    from . import plan_views as views

    _check_options(options)
    chosen = _base_of_sweep(words, options) if options["sweep"] else _planned(words, options)
    tornado = chosen.tornado(options["tornado"], assumptions=options["vary_assumed"])
    if options["plot"] and tornado.empty and not options["report"]:
        _write_files(chosen, tornado, options)  # it says that there is nothing to draw
    with afterwards(lambda: _write_files(chosen, tornado, options)):
        if options["explain"]:
            views.print_explanation(chosen, options["explain"], style)
        elif options["inputs"]:
            views.print_inputs(chosen, style)
        elif options["best_spares"]:
            views.print_best_spares(chosen, style)
        elif options["sweep"]:
            _sweep(chosen, options["sweep"], options["output"], style)
        elif options["compare"]:
            views.print_comparison(chosen, _compared_with(chosen, words, options), style)
        else:
            views.print_results(chosen, tornado, options["vary_assumed"], options["seed"], style)


def _check_options(options: dict[str, Any]) -> None:
    """Refuse options that contradict one another, or that lack the one which they qualify."""
    names = ("explain", "inputs", "best_spares", "sweep", "compare")
    views = [f"--{name.replace('_', '-')}" for name in names if options[name]]
    if len(views) > 1:
        raise InputError(f"give only one of {' and '.join(views)}")
    if options["solve_for"] and not options["target"]:
        raise InputError("--for needs --target")
    if options["output"] and not options["sweep"]:
        raise InputError("--output needs --sweep")
    files = [os.path.realpath(options[n]) for n in ("output", "report", "plot") if options[n]]
    if len({*files}) < len(files):
        raise InputError("two outputs name the same file; give each a name of its own")


def _planned(words: Sequence[str], options: dict[str, Any], other: str | None = None) -> "Plan":
    """The plan that the words and options describe, or the same changes to an `other` scenario."""
    from ..planner.plan import plan_cluster

    scenario, changes = _scenario_and_changes(words)
    files = {name: options[name] for name in ("calibrate", "gpu_file")}
    if misplaced := changes.keys() & files.keys():
        raise InputError(f"give {min(misplaced)} as an option; see --help")
    if options["target"]:
        changes["target"] = read_assignments(options["target"])
        changes["solve_for"] = options["solve_for"] or "active_gpus"
    return plan_cluster(other or scenario, **files, **changes)


def _compared_with(first: "Plan", words: Sequence[str], options: dict[str, Any]) -> "Plan":
    """The second plan of `--compare`: another scenario or else the first, with any changes."""
    scenario, changes = _scenario_and_changes(options["compare"])
    second = _planned(words, options, scenario) if scenario else first
    return second.changed(**changes) if changes else second


def _base_of_sweep(words: Sequence[str], options: dict[str, Any]) -> "Plan":
    """The plan that a sweep starts from, without its own warnings, since the rows give theirs."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        plan = _planned(words, options)
    for text in (str(warning.message) for warning in caught):
        if text not in plan["warnings"]:  # such as one on how a value was read
            warn(text)
    return plan


def _write_files(plan: "Plan", tornado: "pd.DataFrame", options: dict[str, Any]) -> None:
    """Write the files of `--report` and `--plot`, once every input has been read."""
    if not (options["report"] or options["plot"]):
        return  # Altair is slow to load
    from ..charts.rendering import on_white
    from ..planner.plots import plan_report, plot_tornado
    from ..tables.writing import write_whole

    if options["report"]:
        page = plan_report(plan, assumptions=options["vary_assumed"], seed=options["seed"])
        write_whole(options["report"], page.encode())
    if options["plot"]:
        save_plot(on_white(plot_tornado(tornado)), options["plot"])
