"""The ways in which the `plan` command prints a plan."""

import textwrap
from collections.abc import Iterable
from typing import Any

import click
import pandas as pd

from ..core.text.printing import show
from ..planner.comparison import compare_plans
from ..planner.display import result_rows, shown
from ..planner.explanations import shown_unit
from ..planner.inputs import INPUTS, input_name
from ..planner.plan import Plan
from ..planner.results import result_named
from ..planner.targets import show_input
from .output import (
    print_csv,
    print_json,
    print_result,
    print_table,
    printable,
    records_of,
    terminal_width,
)

_SWEEP_SHOWS = ("provisioned_gpus", "site_power_w", "job_mtbi_s", "goodput", "mfu", "days")


def _print_sections(header: list[str], rows: Iterable[list[str]]) -> None:
    print_table(header, (row if len(row) == 1 else [f"  {row[0]}", *row[1:]] for row in rows))


def _print_summary(plan: Plan, before: str = "") -> None:
    lines = textwrap.wrap(plan["summary"], terminal_width() or 10**6, break_on_hyphens=False)
    click.echo(printable("\n".join([f"{before}{plan['name']}", *lines, ""])))


def _print_plan(plan: Plan, tornado: pd.DataFrame, spread: pd.DataFrame | None) -> None:
    _print_summary(plan)
    header = ["", "", ""] if spread is None else ["", "Middle", "5th to 95th percentile"]
    _print_sections(header, result_rows(plan, spread=spread))
    if not tornado.empty:
        result = result_named(tornado.attrs["result"])
        ends = tornado[["input", "range", "at_low", "at_high"]].itertuples(index=False)
        click.echo(f"\nWhat moves {result.name} most:")
        rows = ([name, span, *(shown(result, x) for x in xs)] for name, span, *xs in ends)
        print_table(["Input", "Range", "At its lowest", "At its highest"], rows)


def print_results(plan: Plan, tornado: pd.DataFrame, vary: bool, seed: int, style: str) -> None:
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


def print_explanation(plan: Plan, result: str, style: str) -> None:
    tree = plan.explain(result)
    if style == "table":
        click.echo(printable(repr(tree)))
    elif style == "json":
        print_json(tree.to_dict())
    else:
        print_csv(list(tree.rows()))


def print_inputs(plan: Plan, style: str) -> None:
    inputs = plan.inputs()
    rows = inputs[["name", "text", "origin", "meaning"]].to_numpy()
    print_result(records_of(inputs), style, ["Input", "Value", "From", "Meaning"], rows)


def print_comparison(first: Plan, second: Plan, style: str) -> None:
    if style == "table":
        for place, plan in (("First", first), ("Second", second)):
            _print_summary(plan, f"{place}: ")
        _print_sections(["", "First", "Second"], result_rows(first, second))
    else:
        print_result(records_of(compare_plans(first, second).reset_index(names="result")), style)


def print_best_spares(plan: Plan, style: str) -> None:
    splits = plan.best_spares()
    units = ["%" if name in ("reserve", "repair_wait", "goodput") else "" for name in splits]
    rows = (map(show, row, units, [4] * len(units)) for row in splits.round(7).to_numpy())
    if style == "table":
        click.echo(f"The best reserve for each slice, on the same {plan['domains']:,} domains:")
    print_result(records_of(splits), style, list(splits.columns), map(list, rows))


def print_sweep(plan: Plan, frame: pd.DataFrame, swept: list[str]) -> None:
    def cell(name: str, value: Any) -> str:
        if name not in INPUTS or value is None:
            return str(value or "none")
        if name not in swept_names:
            return show_input(name, value)  # any more rounding could miss the target
        return show(value, shown_unit(name, INPUTS[name].variable), 4)

    swept_names = list(map(input_name, swept))
    names = list(dict.fromkeys(swept_names + ([plan["solved"]["input"]] if plan["solved"] else [])))
    fields = [*_SWEEP_SHOWS, "run_cost"] if frame["run_cost"].notna().any() else _SWEEP_SHOWS
    results = [result_named(field) for field in fields if field not in names]
    rows = (
        [cell(name, row[name]) for name in names]
        + [shown(result, row[result.name]) for result in results]
        for row in records_of(frame)
    )
    print_table([*names, *(result.node for result in results)], rows)
