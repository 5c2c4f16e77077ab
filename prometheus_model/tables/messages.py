"""How a reader tells its user of a doubt.

A message names a Python parameter in backticks, as `sheet`, `time_unit="d"` or
`columns={"node": ...}`, and quotes a user's text with `!r`. The command line then puts its own flag
in place of the parameter.
"""

import warnings

from ..core.errors import ValidityWarning


def warn(message: str, stacklevel: int = 2) -> None:
    """Give a `ValidityWarning`, as if the caller had called `warnings.warn` itself."""
    warnings.warn(message, ValidityWarning, stacklevel=stacklevel + 1)
