"""Checking a whole set of figures against one another."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import data
from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame, warn
from ..core.figure import Figure
from ..core.law import Law
from ..data.claims import Claims, claims_in, read_claims
from ..data.formulas import Formula, read_formula
from ..models import laws
from .amounts import with_amounts
from .changes import Changes, as_words, changed_figures
from .checks import Check
from .display import ledger_table, summary_html, together_html
from .explaining import opening, own_words
from .readings import compute_reading
from .slips import hint
from .summary import groups_of, mismatches_first
from .together import Group, groups

if TYPE_CHECKING:
    import pandas as pd

Reader = Callable[[str], Formula]


class LedgerRow(Check):
    """A check as a ledger holds it, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return ledger_table([self])


class Ledger(Catalogue[Check]):
    """The `Check` on each of some figures, as `verify` gives them. A notebook shows it as a table.

    It is a read-only mapping by id. Reach a check as `ledger.id` or `ledger["id"]`, in any letter
    case.

    Examples
    --------
    >>> ledger = verify()
    >>> ledger.example_overhead
    <example_overhead: about 13%, reinterpreted>
    """

    _account: tuple[str, ...] = ()  # of how its file was read

    def to_frame(self) -> "pd.DataFrame":
        """Give the ledger as a table, with a row for each check and the columns of `Check.to_dict`.

        Examples
        --------
        >>> verify().to_frame().set_index("id").verdict["example_overhead"]
        'reinterpreted'
        """
        import pandas as pd

        return pd.DataFrame(check.to_dict() for check in self.values())

    def together(self) -> list[Group]:
        """Test together the figures whose checks share an unknown.

        Returns
        -------
        list of Group
            Each says whether its figures can all hold at once, and what they then imply.

        Examples
        --------
        >>> [len(group.conflict) for group in verify().together()]
        [0, 0, 2]
        """
        return groups_of(self.values())

    def _repr_html_(self) -> str:
        checks = self.values()
        return summary_html(checks) + together_html(checks) + ledger_table(mismatches_first(checks))


def _place(figure: Figure) -> str:
    """Where a figure is in its file, for a message."""
    return f"{figure.origin} ({figure.id})"


def _readings(figure: Figure) -> list[tuple[str, str]]:
    """The name and formula of each reading, starting with the one as worded."""
    return [("as worded", figure.formula), *figure.readings] if figure.formula else []


def _index(figures: Iterable[Figure]) -> Catalogue[Figure]:
    """Figures by id. An id that is used twice, in any letter case, is an error."""
    seen: dict[str, Figure] = {}
    for figure in figures:
        if (first := seen.setdefault(figure.id.lower(), figure)) is not figure:
            raise InputError(f"{_place(figure)}: that id is already used at {first.origin}")
    return Catalogue("figure", {figure.id: figure for figure in seen.values()})


def _users(rows: Catalogue[Figure], read: Reader) -> dict[str, list[str]]:
    """For each figure, the checks that rest on it. None may rest on its own figure."""
    users: dict[str, list[str]] = {name: [] for name in rows}
    for figure in rows.values():
        with blame(_place(figure)):
            texts = [*(text for _, text in _readings(figure)), figure.implies]
            formulas = [read(text) for text in texts if text]
        for name in dict.fromkeys(f.id for formula in formulas for f in formula.inputs):
            users.setdefault(name, []).append(figure.id)
    try:
        TopologicalSorter(users).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"{_place(rows[cycle[0]])}: a figure cannot be an input to its own check, "
            f"and this is a cycle: {' -> '.join(cycle[:12])}"
        ) from None
    return users


def _check(figure: Figure, read: Reader, is_changed: bool = False) -> Check:
    """Compute each reading of a figure. The check has no explanation yet."""
    formulas = ((name, read(text)) for name, text in _readings(figure))
    attempts = tuple(compute_reading(figure, *named, is_changed) for named in formulas)
    is_solved = figure.implies and figure.kind != "derived"
    implied = compute_reading(figure, "", read(figure.implies), is_changed) if is_solved else None
    if implied and not (implied.unknowns or is_changed):
        raise InputError("what it implies has no unknown to solve for; give it as the formula")
    # The reading of a derived row has found its unit.
    return LedgerRow(attempts[0].figure if attempts else figure, attempts, _implied=implied)


def _explained(check: Check, read: Reader, is_changed: bool, is_ours: bool) -> dict[str, Any]:
    """The fields of a check that are words."""
    standard, own = opening(check), own_words(check, read, is_changed)
    if is_ours and check.verdict != check.was:
        own = ["", ""]  # the library's words were written for another verdict
    slip = hint(check.attempts[0]) if check.verdict in ("discrepant", "unexplained") else ""
    return {
        "explanation": f"{standard} {slip}".strip().join(own),
        "hint": slip,
        "_opening": standard,
        "_notes": " ".join(filter(None, map(str.strip, own))),
    }


def _usable(own_laws: Iterable[Law]) -> Catalogue[Law]:
    """The library's laws and a user's own, which replace any of the same name."""
    return Catalogue("law", {**laws, **{law.name.lower(): law for law in own_laws}})


def _following(changed: dict[str, Figure], known: Catalogue[Figure]) -> dict[str, Figure]:
    """The library's figures that some changes move. A user's row of the same id takes no part."""
    if not (ours := {id: figure for id, figure in changed.items() if data.is_ours(known[id])}):
        return {}
    moved = data.with_derived({**data.changes_in_force(), **ours})
    return {
        id: figure
        for id, figure in moved.items()
        if data.is_ours(known[id]) and figure != known[id]
    }


def audit(
    figures: Iterable[Figure], own_laws: Iterable[Law] = (), changes: Changes | None = None
) -> Ledger:
    """Check each figure. Formulas may cite the library's figures, where no row has the same id."""
    rows, usable = _index(figures), _usable(own_laws)
    library = {id: figure for id, figure in data.figures.items() if id not in rows}
    known = Catalogue("figure", {**library, **rows})
    asked = changed_figures(known, changes or {})
    changed = _following(asked, known) | asked
    read_before = cache(partial(read_formula, figures=known, laws=usable))
    current = Catalogue("figure", {**known, **changed})
    read = cache(partial(read_formula, figures=current, laws=usable)) if changed else read_before
    users = _users(rows, read)
    uncited = (id for id in asked if id not in users)  # each may still move a figure that is cited
    if unused := [id for id in uncited if not _following({id: asked[id]}, known).keys() & users]:
        warn(f"no check uses {', '.join(unused)}", stacklevel=3)
    touched = {*changed, *(user for id in changed for user in users.get(id, ()))}
    in_force = {**data.changes_in_force(), **asked}
    saved = as_words({id: figure for id, figure in in_force.items() if id not in rows})
    checks = {}
    for id, figure in rows.items():
        with blame(_place(figure)):
            check = _check(current[id], read, id in touched)
            vars(check)["_unchanged"] = _check(figure, read_before) if id in touched else None
            words = _explained(check, read, bool(changed), data.is_ours(figure))
        # Filled in place, so that what the check has already computed is kept.
        vars(check).update(words, supports=tuple(users[id]), _changes=saved)
        checks[id] = check
    for group in groups(r for c in checks.values() for r in (c._tested, c._implied) if r):
        for id in group.figures:
            vars(checks[id])["_groups"] = (*checks[id]._groups, group)
    return Ledger("figure", checks)


def _published() -> list[Figure]:
    return [figure for figure in data.figures.values() if figure.kind == "published"]


@cache
def _prometheus() -> Ledger:
    """The ledger of the figures published on Prometheus, kept until `use_changes` is called."""
    return audit(_published())


def use_changes(changes: Changes) -> None:
    """Give the library's figures other values in this process, in place of any earlier changes."""
    data.put_in_force(changed_figures(data.AS_STORED, changes))
    _prometheus.cache_clear()


def _audit_claims(claims: Claims, own_laws: list[Law], changes: Changes | None) -> Ledger:
    """Check a user's claims, once their formulas have settled what each `FLOPs` means."""
    figures = with_amounts(_index(claims.figures), _usable(own_laws))
    asked = {str(id).lower() for id in changes or ()}
    saved = {id: value for id, value in claims.changes.items() if id.lower() not in asked}
    ledger = audit(figures, own_laws, {**saved, **(changes or {})})
    ledger._account = claims.account
    return ledger


def verify(
    claims: "str | PathLike[str] | pd.DataFrame | None" = None,
    *,
    sheet: str | None = None,
    laws: Iterable[Law] = (),
    changes: Changes | None = None,
) -> Ledger:
    """Check each figure against what its formula gives from the others.

    Parameters
    ----------
    claims : path or DataFrame, optional
        A CSV, xlsx or TOML file, or a table, with the columns `id`, `published` and `formula`.
        Leave it out to check the figures published on Prometheus.
    sheet : str, optional
        The sheet to read, if a workbook has several that fit.
    laws : iterable of Law
        Laws of your own, which the formulas in `claims` may then use.
    changes : mapping, optional
        Other values for any figures in this run, by id: text with its unit, a number in base
        units, or a (low, high) pair of such numbers.

    Returns
    -------
    Ledger
        A `Check` for each figure, by id.

    Examples
    --------
    >>> verify()["example_overhead"].verdict
    'reinterpreted'
    >>> check = verify(changes={"host_power": "700 to 900 W"})["clemente_power"]
    >>> check.was, check.verdict
    ('plausible', 'unexplained')
    >>> rows = [("each", "186 GB", ""), ("total", "13.4 TB", "72 * each")]
    >>> verify(pd.DataFrame(rows, columns=["id", "published", "formula"])).total.verdict
    'reproduced'
    """
    if claims is None:
        return audit(_published(), changes=changes) if changes else _prometheus()
    if not isinstance(claims, str | PathLike):
        from ..tables.frames import table_from

        return _audit_claims(claims_in(table_from(claims)), list(laws), changes)
    with blame(str(claims)):
        return _audit_claims(read_claims(Path(claims), sheet), list(laws), changes)
