"""The `prometheus-model` command. Commands import the library late, to keep `--help` quick."""

import atexit
import gc
import sys
import warnings

import click

from .. import __version__
from ..core.errors import InputError, UnreachableError, ValidityWarning
from . import claims, failures, laws, links, plan, traces, training
from .options import with_flags
from .output import printable


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="prometheus-model")
def commands() -> None:
    """Closed forms for GPU clusters, and an audit of the figures published on Prometheus.

    Exit status: 0 for success, 1 for an unreachable target or a discrepant figure under
    `verify --strict`, 2 for bad input.
    """


for _command in (
    claims.verify,
    laws.list_laws,
    laws.evaluate,
    laws.solve,
    failures.failures,
    traces.power_trace,
    training.predict,
    training.layout,
    links.optics,
    plan.plan,
):
    commands.add_command(_command)


def _say(label: str, message: str, arguments: list[str]) -> None:
    """Print an error or a warning in the terms of the command that the arguments name."""
    command = commands.commands.get(arguments[0], commands)
    click.echo(f"{label}: {printable(with_flags(message, command))}", err=True)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, print its warnings and any error, and exit with its status."""
    if arguments is None:
        # Loading SymPy makes much that lives to the end, and searching it for garbage is slow.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ValidityWarning)
        try:
            commands(arguments, prog_name="prometheus-model")
        except (InputError, UnreachableError) as error:
            _say("Error", str(error), arguments or sys.argv[1:])
            sys.exit(2 if isinstance(error, InputError) else 1)
        finally:
            for message in dict.fromkeys(str(warning.message) for warning in caught):
                _say("Warning", message, arguments or sys.argv[1:])
