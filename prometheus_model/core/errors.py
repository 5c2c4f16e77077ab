"""What the library raises, and how it suggests the name that was meant.

A message names a Python parameter in backticks, as `sheet`, `time_unit="d"` or
`columns={"node": ...}`, and quotes a user's text with `!r`. The command line then puts its own flag
in place of the parameter.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """An input cannot be used. The message names it and says why."""


class UnreachableError(ValueError):
    """No allowed input gives the target."""


class ValidityWarning(UserWarning):
    """A result was computed, but there is a stated reason to doubt it."""


def warn(message: str, stacklevel: int = 2) -> None:
    """Give a `ValidityWarning`, as if the caller had called `warnings.warn` itself."""
    warnings.warn(message, ValidityWarning, stacklevel=stacklevel + 1)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    by_lower_case = {option.lower(): option for option in known}
    message = f"unknown {kind} {name[:80]!r}"
    if near := get_close_matches(name[:80].lower(), by_lower_case, n=1):
        message += f"; did you mean {by_lower_case[near[0]]!r}?"
    elif 0 < len(by_lower_case) <= 12:
        message += f"; choose from {', '.join(by_lower_case.values())}"
    return InputError(message)


@contextmanager
def blame(subject: str) -> Iterator[None]:
    """Put the name of what was being read in front of any input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {str(error).removeprefix(subject + ': ')}") from None
