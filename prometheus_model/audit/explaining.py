"""The sentence that goes with a verdict. Its numbers are computed, never typed."""

import re
from collections.abc import Callable

from ..core.errors import InputError
from ..core.figure import Figure
from ..core.printing import show, show_range
from ..core.units import describe, read_unit
from .checks import Attempt, Check
from .formulas import Formula

_PLACEHOLDER = re.compile(
    r"\{(?:(published|computed|reading|limits(?: \w+)?)|([^{}|]+)\|([^{}|]*))\}"
)
_SENTENCES = {
    "given": "No formula tests {published}, so it is taken as given.",
    "reproduced": "The inputs give {computed}, which agrees with {published}.",
    "plausible": "The inputs give {computed}, and {published} holds on assumed values",
    "reinterpreted": "As worded the inputs give {computed}, not {published}; "
    "it holds, at {reading}, under the reading",
    "discrepant": "The inputs give {computed}, which {published} does not allow.",
}


def _limit(attempt: Attempt, assumption: Figure) -> str:
    """Where the figure holds, to the two digits that an assumption deserves."""
    printed = assumption.printed
    if not (limit := attempt.limit(assumption.id)):
        return f"some of {printed.text}"
    low, high = (
        end
        if end in printed.interval
        else printed.unit.to_base(float(f"{printed.unit.from_base(end):.2g}"))
        for end in limit
    )
    return show_range(low, high, printed.unit.text, 3)


def explain(check: Check, read: Callable[[str], Formula]) -> str:
    """Fill in the figure's own sentence, or the standard one for its verdict."""
    printed, reading = check.figure.printed, check.reading

    def fill(found: re.Match[str]) -> str:
        if found[1] == "published":
            return printed.text
        if found[1] and found[1].startswith("limits"):
            assumed = reading.assumptions if reading else []
            wanted = [f for f in assumed if found[1].split()[1:] in ([], [f.id])]
            return " and ".join(_limit(reading, f) for f in wanted if reading) or "no assumed value"
        if found[1]:
            attempts = [reading] if found[1] == "reading" and reading else check.attempts
            shown = attempts[0 if found[1] == "computed" else -1] if attempts else None
            if not shown:
                raise InputError(f"the explanation uses {found[0]}, but there is no formula")
            # Enough digits that a near miss does not print as the figure that it misses.
            near_miss = not shown.holds and abs(shown.value - printed.face) < 0.002 * abs(
                printed.face
            )
            return show(shown.value, printed.unit.text, 7 if near_miss else 3)
        formula, unit = read(found[2]), read_unit(found[3])
        if formula.dimension != unit.dimension:
            raise InputError(f"{found[0]} is {describe(formula.dimension)}, not {unit.text}")
        return show(formula.at_face(), unit.text)

    sentence = _PLACEHOLDER.sub(fill, check.figure.explanation or _SENTENCES[check.verdict])
    if check.hint and not check.figure.explanation:
        return f"{sentence} {check.hint}"
    if check.figure.explanation or not reading or check.verdict == "reproduced":
        return sentence
    if check.verdict == "reinterpreted":
        return f'{sentence} "{reading.name}".'
    spans = (f"{figure.id} of {_limit(reading, figure)}" for figure in reading.assumptions)
    return f"{sentence}: {', '.join(spans)}."
