"""The `verify` command."""

import shutil
import sys
import textwrap
from collections import Counter

import click

from .output import format_option, print_csv, print_json, printable, sheet_option


@click.command()
@click.argument("claims", required=False)
@click.option("--strict", is_flag=True, help="Exit with status 1 if a figure is discrepant.")
@sheet_option
@format_option
def verify(claims: str | None, strict: bool, sheet: str | None, style: str) -> None:
    """Give a verdict on each published figure.

    With no file, check the figures published on Prometheus. CLAIMS is a CSV, xlsx or TOML file
    with the columns id, published and formula.
    """
    from ..audit import verify
    from ..audit.checks import VERDICTS

    checks = verify(claims, sheet=sheet).values()
    counts = Counter(check.verdict for check in checks)
    if style == "table":
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
        for c in checks:
            words = c.explanation + f" {c.hint}" * (c.hint not in c.explanation)
            said = textwrap.fill(
                printable(words), width, initial_indent="  ", subsequent_indent="  "
            )
            click.echo(printable(f"{c.figure.id}: {c.figure.printed.text}, {c.verdict}\n") + said)
        summary = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
        click.echo(f"\n{len(checks)} figures: {summary}")
    else:
        (print_json if style == "json" else print_csv)([check.to_dict() for check in checks])
    if strict and counts["discrepant"]:
        sys.exit(1)
