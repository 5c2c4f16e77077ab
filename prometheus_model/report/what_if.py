"""The cell at the top of a chapter, where a reader puts other values in place of its figures."""

from ..audit.changes import Change
from ..audit.ledger import use_changes
from ..data import figures
from .output import emit_with_notices


def inputs(**values: Change | None) -> None:
    """List a chapter's main figures in a notebook, and give any of them another value.

    The whole library sees the new values until this is called again, so every law, plan and
    verdict in the chapter follows.

    Parameters
    ----------
    **values : str, float, (low, high) or None
        By the figure's id: text with its unit, numbers in base units, or None for its own value.
    """
    use_changes({id: value for id, value in values.items() if value is not None})
    lines, notices = [], []
    for id, value in values.items():
        figure = figures[id]
        if value is None:
            lines.append(f"- `{id}`: {figure.printed.text} ({figure.kind})")
        else:
            notices.append(f"{id} is {figure.printed.text}, {figure.source}")
            lines.append(f"- `{id}`: **{figure.printed.text}, {figure.source}**")
    emit_with_notices({"text/markdown": "\n".join(lines)}, notices)
