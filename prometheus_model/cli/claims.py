"""The `verify` command."""

import os
import sys
import textwrap
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .laws import read_assignments
from .options import HTML, output_option
from .output import (
    format_option,
    print_read,
    print_result,
    print_table,
    printable,
    sheet_option,
    terminal_width,
)

if TYPE_CHECKING:
    from ..audit.checks import Check

_FORM = "id=value; put quotes round a value that has spaces, and name any file of claims first"
_HEADER = ["Figure", "Published", "Allows", "Computed", "Inputs allow", "Verdict", "Test"]


def _cells(check: "Check") -> list[str]:
    """A row of the table. The intervals are in the unit of the value before them."""
    from ..audit.display import strength_label, verdict_word
    from ..audit.explaining import computed_text, interval_text

    printed, allowed, computed, reached = check.figure.printed, "", "", ""
    if worded := check.as_worded:
        computed = computed_text(worded, 4)
        unit = f" {printed.unit.text}"
        allowed = interval_text(worded, worded.target).removesuffix(unit) if check.test else ""
        if not worded.is_impossible:
            reached = interval_text(worded, worded.attainable.interval).removesuffix(unit)
    verdict = verdict_word(check) + ("" if check.was == check.verdict else f" (was {check.was})")
    return [
        check.figure.id,
        printed.text,
        allowed,
        computed,
        reached,
        verdict,
        strength_label(check),
    ]


def _print_rows(checks: "list[Check]") -> None:
    """Print the table of checks. On a narrow terminal, each interval goes under its value."""
    rows = [_HEADER, *map(_cells, checks)]
    if (width := terminal_width()) and width < 150:
        rows = [[row[0], *("\n".join(row[i : i + 2]).strip() for i in (1, 3, 5))] for row in rows]
    print_table(rows[0], rows[1:])


def _say(text: str, indent: str = "") -> None:
    """Print a sentence, wrapped to the terminal, with `indent` before each later line."""
    text, width = printable(text), terminal_width()
    click.echo(textwrap.fill(text, width, subsequent_indent=indent) if width else text)


def _print_ledger(checks: "Collection[Check]", is_changed: bool) -> None:
    """The table, the sentences and the totals. With changes, only the rows that they touch."""
    from ..audit import summary

    shown = summary.mismatches_first(summary.touched(checks) if is_changed else checks)
    if shown:
        _print_rows(shown)
        click.echo()
    if explained := [check for check in shown if check.attempts or check.figure.explanation]:
        for check in explained:
            standard = [check._opening, check.hint] if check.attempts else []
            _say(f"{check.figure.id}: {' '.join(filter(None, [*standard, check._notes]))}", "  ")
        click.echo()
    for group in summary.groups_of(shown):
        _say(f"Together: {', '.join(group.figures)}. {group.text}", "  ")
        click.echo()
    if counts := summary.tally(checks):
        print_table(counts[0], counts[1:])
        click.echo()
    _say(summary.totals(checks))
    for finding in summary.findings(checks):
        _say(f"  {finding[0].verdict}: {', '.join(check.figure.id for check in finding)}", "    ")
    for conflict in filter(None, (group.conflict for group in summary.groups_of(checks))):
        _say(f"  cannot all hold: {', '.join(conflict)}", "    ")
    if is_changed:
        _say(summary.moves(checks))


@click.command()
@click.argument("claims", required=False)
@click.argument("changes", nargs=-1, metavar="[ID=VALUE]...")
@click.option(
    "--strict",
    is_flag=True,
    help="Exit with status 1 if a figure is discrepant or unexplained, or some cannot all hold.",
)
@output_option("--report", HTML, "Also write one HTML page with the working, sources and a chart.")
@click.option("--title", help="The title of that page.")
@sheet_option
@format_option
def verify(
    claims: str | None,
    changes: tuple[str, ...],
    strict: bool,
    report: Path | None,
    title: str | None,
    sheet: str | None,
    style: str,
) -> None:
    """Give a verdict on each published figure.

    With no file, check the figures published on Prometheus. CLAIMS is a CSV, xlsx or TOML file
    with the columns id, published and formula. Each ID=VALUE replaces a figure for this run, as
    in host_power="700 to 900 W", and the verdicts that move are listed.
    """
    from ..audit import verify

    if title and not report:
        raise click.UsageError("--title names a report, so it needs --report")
    if claims and "=" in claims and not os.path.exists(claims):
        changes, claims = (claims, *changes), None
    values = read_assignments(changes, _FORM, "changed", may_be_empty=False)
    ledger = verify(claims, sheet=sheet, changes=values)
    checks = ledger.values()
    if report:
        from ..audit.plots import audit_report
        from ..tables.writing import write_whole

        subject = Path(claims).name if claims else "the figures published on Prometheus"
        html = audit_report(checks, title or f"Audit of {subject}").encode(errors="replace")
        write_whole(report, html)
    if style == "table":
        print_read(ledger._account)
        _print_ledger(checks, bool(changes))
    else:
        print_result([check.to_dict() for check in checks], style)
    if strict and (
        any(check.attempts and not check.reading for check in checks)
        or any(group.conflict for group in ledger.together())
    ):
        sys.exit(1)
