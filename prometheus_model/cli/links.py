"""The `optics` command."""

import click

from ..core.errors import InputError
from .laws import read_assignments
from .output import format_option, print_result, records_of

_NAMES = ("distance", "connectors", "mating_loss", "spans")


@click.command()
@click.argument("fields", nargs=-1, metavar="distance=LENGTH [NAME=VALUE]...")
@format_option
def optics(fields: tuple[str, ...], style: str) -> None:
    """Say which optics close a link, and with what margin.

    The other names are connectors (4 mated pairs), mating_loss (0.5 dB) and spans (1).

    \b
    prometheus-model optics distance=5km connectors=6
    """
    from ..data.names import by_proper_name
    from ..links import link_options

    given = by_proper_name(read_assignments(fields).items(), _NAMES)
    if "distance" not in given:
        raise InputError("optics needs distance, such as distance=5km")
    records = records_of(link_options(**given))
    rows = []
    for record in records:
        closes = "yes" if record["closes"] else f"no: {record['stopped_by']}"
        rows.append([record["optic"], f"{record['margin_db']:+.1f} dB", closes])
    print_result(records, style, ["Optic", "Margin", "Closes"], rows)
