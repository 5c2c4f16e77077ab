"""Values for MyST's glue roles, which only a Sphinx build fills in. Chapters use `%%prose`."""

from ..models import SUBJECTS
from .output import emit
from .prose import as_text

_GLUE = "application/papermill.record/"


def _offer(name: str, mime_type: str, content: str) -> None:
    """Emit a hidden output that MyST's glue roles can find by name."""
    emit({_GLUE + mime_type: content}, scrapbook={"name": name, "mime_prefix": _GLUE})


def glue(**values: str | float) -> None:
    """Offer values to a page's prose, where MyST's `glue:text` role pastes each by its name.

    Parameters
    ----------
    **values : str or float
        Text, or numbers, which are given three significant figures.
    """
    for name, value in values.items():
        # The reader evaluates this as a literal, and a bare 37,656 would come back as a tuple.
        _offer(name, "text/plain", repr(as_text(value)))


def formulas(*subjects: str) -> None:
    """Offer all the laws of some subjects to a page's prose, for MyST's `glue:md` role.

    Parameters
    ----------
    *subjects : str
        Such as `"racks"`. Each is pasted by that name, with its laws' meanings and equations.
    """
    for subject in subjects:
        entries = (
            f"`{law.name}`: {law.output.meaning}. {law.holds}\n\n$${law.latex}$$"
            for law in SUBJECTS[subject]
        )
        _offer(subject, "text/markdown", "\n\n".join(entries))
