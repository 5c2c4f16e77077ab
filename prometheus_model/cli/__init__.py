"""The `prometheus-model` command. Commands import the library late, to keep `--help` quick."""

import atexit
import gc
import io
import os
import sys
import warnings

import click

from .. import __version__
from ..core.errors import InputError, UnreachableError, ValidityWarning
from ..tables.writing import FILES_USED
from . import claims, failures, laws, links, plan, traces, training
from .options import with_flags
from .output import printable

_COMMANDS = [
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
]


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="prometheus-model")
def commands() -> None:
    """Closed forms for GPU clusters, and an audit of the figures published on Prometheus.

    Exit status: 0 for success, 1 for an unreachable target or a discrepant figure under
    `verify --strict`, 2 for bad input.
    """


def _buffer_output() -> None:
    """Give standard output a buffer, without which Python ignores a write that falls short."""
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        raise InputError("cannot write the result: standard output is closed")
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
        encoding, errors = sys.stdout.encoding, sys.stdout.errors
        sys.stdout = open(raw.fileno(), "w", -1, encoding, errors, closefd=False)  # noqa: SIM115


def main(arguments: list[str] | None = None) -> None:
    """Run a command, print its warnings and any error, and exit with its status."""
    if arguments is None:
        # Loading SymPy makes much that lives to the end, and searching it for garbage is slow.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    # The first word names the running command, whose flags a message should give.
    words = sys.argv[1:] if arguments is None else arguments

    def say(label: str, message: str) -> None:
        message = with_flags(message, commands.commands.get("".join(words[:1]), commands))
        click.echo(f"{label}: {printable(message)}", err=True)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ValidityWarning)
        try:
            FILES_USED.clear()
            _buffer_output()
            commands(arguments, prog_name="prometheus-model")
        except (InputError, UnreachableError) as error:
            say("Error", str(error))
            sys.exit(2 if isinstance(error, InputError) else 1)
        except OSError as error:  # files have their own messages, so this is standard output
            say("Error", f"cannot write the result: {error.strerror}")
            sys.stdout = open(os.devnull, "w")  # noqa: SIM115  (or Python tries again as it exits)
            sys.exit(2)
        finally:
            for message in dict.fromkeys(str(warning.message) for warning in caught):
                say("Warning", message)
