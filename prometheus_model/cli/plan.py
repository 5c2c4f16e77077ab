"""The `plan` command."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from .laws import read_assignments
from .options import plot_option, save_plot
from .output import (
    format_option,
    print_csv,
    print_json,
    print_result,
    print_table,
    printable,
    records_of,
    terminal_width,
)
from .training import calibrate_option, gpu_file_option

if TYPE_CHECKING:
    import pandas as pd

    from ..planner.plan import Plan

_SWEEP_SHOWS = ("provisioned_gpus", "site_power_w", "job_mtbi_s", "goodput", "mfu", "days")


def _split(words: Sequence[str]) -> tuple[str | None, dict[str, Any]]:
    """A scenario, if the first word is one, and the changes to it."""
    if words and (not re.match(r"[\w -]+=", words[0]) or words[0].lower().endswith(".toml")):
        return words[0], dict(read_assignments(words[1:]))
    return None, dict(read_assignments(words))


def _print_sections(header: list[str], rows: Iterable[list[str]]) -> None:
    print_table(header, (row if len(row) == 1 else [f"  {row[0]}", *row[1:]] for row in rows))


def _print_summary(plan: "Plan", before: str = "") -> None:
    lines = textwrap.wrap(plan["summary"], terminal_width() or 10**6, break_on_hyphens=False)
    click.echo(printable("\n".join([f"{before}{plan['name']}", *lines, ""])))


def _print_plan(plan: "Plan", tornado: "pd.DataFrame", spread: "pd.DataFrame | None") -> None:
    from ..planner.display import result_rows, shown
    from ..planner.results import result_named

    _print_summary(plan)
    header = ["", "", ""] if spread is None else ["", "Middle", "5th to 95th percentile"]
    _print_sections(header, result_rows(plan, spread=spread))
    if not tornado.empty:
        result = result_named(tornado.attrs["result"])
        ends = tornado[["input", "range", "at_low", "at_high"]].itertuples(index=False)
        click.echo(f"\nWhat moves {result.name} most:")
        rows = ([name, span, *(shown(result, x) for x in xs)] for name, span, *xs in ends)
        print_table(["Input", "Range", "At its lowest", "At its highest"], rows)


def _print_results(
    plan: "Plan", tornado: "pd.DataFrame", vary: bool, seed: int, style: str
) -> None:
    """Print a plan, with its percentiles and its tornado if any input is a range."""
    spread, percentiles, record = None, {}, plan.to_dict()
    if plan.ranges(assumptions=vary):
        spread = plan.percentiles(assumptions=vary, seed=seed)
        percentiles = dict(zip(spread.index, records_of(spread), strict=True))
    if style == "table":
        _print_plan(plan, tornado, spread)
    elif style == "json":
        moves = {"result": tornado.attrs["result"], "inputs": records_of(tornado)}
        record |= {"percentiles": percentiles or None, "tornado": moves if percentiles else None}
        print_json(record)
    else:
        del record["solved"]
        record["warnings"] = "; ".join(record["warnings"])
        record |= {f"{name}_{p}": x for name, row in percentiles.items() for p, x in row.items()}
        print_csv([record])


def _print_explanation(plan: "Plan", result: str, style: str) -> None:
    tree = plan.explain(result)
    if style == "table":
        click.echo(printable(repr(tree)))
    elif style == "json":
        print_json(tree.to_dict())
    else:
        print_csv(list(tree.rows()))


def _print_comparison(first: "Plan", second: "Plan", style: str) -> None:
    from ..planner.comparison import compare_plans
    from ..planner.display import result_rows

    if style == "table":
        for place, plan in (("First", first), ("Second", second)):
            _print_summary(plan, f"{place}: ")
        _print_sections(["", "First", "Second"], result_rows(first, second))
    else:
        print_result(records_of(compare_plans(first, second).reset_index(names="result")), style)


def _print_best_spares(plan: "Plan", style: str) -> None:
    from ..core.text.printing import show

    splits = plan.best_spares()
    units = ["%" if name in ("reserve", "repair_wait", "goodput") else "" for name in splits]
    rows = (map(show, row, units, [4] * len(units)) for row in splits.round(7).to_numpy())
    if style == "table":
        click.echo(f"The best reserve for each slice, on the same {plan['domains']:,} domains:")
    print_result(records_of(splits), style, list(splits.columns), map(list, rows))


def _sweep(
    plan: "Plan", words: Sequence[str], output: Path | None, kept: list[Path], style: str
) -> None:
    from ..planner.display import shown
    from ..planner.inputs import INPUTS, input_name
    from ..planner.results import result_named
    from ..tables.writing import write_whole
    from .output import csv_chunks
    from .sweeps import progress, read_values

    lists = {name: read_values(name, text) for name, text in read_assignments(words).items()}
    with progress("Sweeping") as advance:
        frame = plan.sweep(advance, **lists)
    if output or style == "csv":
        with progress("Writing") as advance:
            text = "".join(csv_chunks(frame, advance))
        if output:
            write_whole(output, text.encode(), kept)
        else:
            click.echo(text, nl=False)
    elif style == "json":
        print_json(records_of(frame))
    elif len(frame) > 1000:
        raise InputError(
            f"{len(frame):,} rows are too many for a table; use --output or --format csv"
        )
    else:
        names, results = list(map(input_name, lists)), list(map(result_named, _SWEEP_SHOWS))
        rows = (
            [INPUTS[n].variable.show(row[n], 4) if n in INPUTS else row[n] for n in names]
            + [shown(result, row[result.name]) for result in results]
            for row in records_of(frame)
        )
        print_table([*names, *(result.node for result in results)], rows)


@click.command()
@click.argument("words", nargs=-1, metavar="[SCENARIO] [NAME=VALUE]...")
@click.option(
    "--target",
    multiple=True,
    metavar="RESULT=VALUE",
    help='Work backwards, as in "site_power=1 GW".',
)
@click.option(
    "--for", "free", metavar="NAME", help="The input to solve for.  [default: active_gpus]"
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
@click.option("--output", type=click.Path(path_type=Path), help="Write the sweep to a CSV file.")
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
@click.option(
    "--report", type=click.Path(path_type=Path), help="Write one self-contained HTML page."
)
@calibrate_option
@gpu_file_option
@format_option
def plan(words: tuple[str, ...], style: str, **options: Any) -> None:
    """Plan a cluster: racks, network, power, cooling, goodput and days to train.

    SCENARIO is a TOML file, or example (the default), million or hyperion. A value may be a range.

    \b
    prometheus-model plan platform=Clemente active_gpus=100k "gpu_mtbi=40k-60k GPU-hours"
    prometheus-model plan --target goodput=85% --for restart_time
    """
    _check_options(options)
    made = _planned(words, options)
    vary = options["vary_assumed"]
    tornado = made.tornado(options["tornado"], assumptions=vary)
    other, other_changes = _split(options["compare"])
    kept = [*made.files, Path(other)] if other else made.files
    if options["plot"] or options["report"]:
        _write_files(made, tornado, kept, options)
    if options["explain"]:
        _print_explanation(made, options["explain"], style)
    elif options["inputs"]:
        inputs = made.inputs()
        rows = inputs[["name", "text", "origin", "meaning"]].to_numpy()
        print_result(records_of(inputs), style, ["Input", "Value", "From", "Meaning"], rows)
    elif options["best_spares"]:
        _print_best_spares(made, style)
    elif options["sweep"]:
        _sweep(made, options["sweep"], options["output"], kept, style)
    elif options["compare"]:
        second = _planned(words, options, other) if other else made
        _print_comparison(made, second.changed(**other_changes) if other_changes else second, style)
    else:
        _print_results(made, tornado, vary, options["seed"], style)


def _check_options(options: dict[str, Any]) -> None:
    names = ("explain", "inputs", "best_spares", "sweep", "compare")
    views = [f"--{name.replace('_', '-')}" for name in names if options[name]]
    if len(views) > 1:
        raise InputError(f"give only one of {' and '.join(views)}")
    if options["free"] and not options["target"]:
        raise InputError("--for needs --target")
    if options["output"] and not options["sweep"]:
        raise InputError("--output needs --sweep")


def _planned(words: Sequence[str], options: dict[str, Any], other: str | None = None) -> "Plan":
    """The plan that the words and options describe, or the same changes to an `other` scenario."""
    from ..planner.plan import plan_cluster

    scenario, changes = _split(words)
    files = {name: options[name] for name in ("calibrate", "gpu_file")}
    if misplaced := changes.keys() & files.keys():
        raise InputError(f"give {min(misplaced)} as an option; see --help")
    if options["target"]:
        changes["target"] = read_assignments(options["target"])
        changes["solve_for"] = options["free"] or "active_gpus"
    return plan_cluster(other or scenario, **files, **changes)


def _write_files(
    made: "Plan", tornado: "pd.DataFrame", kept: list[Path], options: dict[str, Any]
) -> None:
    from ..charts.rendering import on_white
    from ..planner.plots import plan_report, plot_tornado
    from ..tables.writing import write_whole

    if options["plot"]:
        save_plot(on_white(plot_tornado(tornado)), options["plot"], *kept)
    if options["report"]:
        page = plan_report(made, assumptions=options["vary_assumed"], seed=options["seed"])
        write_whole(options["report"], page.encode(), kept)
