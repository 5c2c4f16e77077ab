"""What a page needs to read and show a value as the command line does. See the site's `values`."""

import math
from typing import Any

from ..core.text.units import Unit, describe, read_unit
from ..core.variable import Variable


def page_unit(unit: Unit) -> dict[str, Any]:
    """A unit as JSON. Its size is a fraction, so that 2% is exactly the 0.02 of Python."""
    size = [float(unit.scale.numerator), float(unit.scale.denominator)]
    powers = {name.strip("[]"): int(power.real) for name, power in sorted(unit.dimension.items())}
    return {"text": unit.text, "size": size, "powers": powers, "logarithmic": unit.logarithmic}


def page_field(variable: Variable, shown_in: str | None = None) -> dict[str, Any]:
    """A variable as JSON, with the unit to show it in if that is not its own."""
    unit = variable.unit if shown_in is None else read_unit(shown_in)
    allowed = variable.range
    return {
        "unit": page_unit(unit),
        "dimension": describe(unit.dimension),
        "allowed": variable.allowed,
        "miscount": variable.miscount,
        "range": {
            name: value
            for name, value in vars(allowed).items()
            if value is not False and math.isfinite(value)
        },
    }
