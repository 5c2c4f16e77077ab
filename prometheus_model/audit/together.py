"""Figures tested together. Checks that share an unknown must hold at one value of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, combinations, islice

from ..core.errors import unknown
from ..core.figure import Figure
from ..core.intervals import Interval
from .conditions import Condition
from .readings import Reading, is_estimate, span_of
from .regions import Region, part_of
from .wording import together_text

MOST_FIGURES, MOST_UNKNOWNS = 100, 20
_MOST_SETS = 300  # that are tried in order of size, before one is whittled down instead

Implied = dict[str, Interval]  # by the id of each shared unknown


class Group:
    """Figures whose checks share unknowns, as `Ledger.together` gives them.

    Attributes
    ----------
    figures, unknowns : dict of Figure
        The figures that are tested, and the unknowns that they share, by id.

    Examples
    --------
    >>> next(group for group in verify().together() if group.conflict).conflict
    ('catalina_power', 'catalina_earlier_power')
    """

    def __init__(self, readings: Sequence[Reading], unknowns: Iterable[Figure]) -> None:
        self._readings = readings
        self.figures = {reading.figure.id: reading.figure for reading in readings}
        self.unknowns = {figure.id: figure for figure in unknowns}
        self._regions: dict[frozenset[str], Region] = {}
        self._implied: dict[frozenset[str], Implied] = {}

    @property
    def is_tested(self) -> bool:
        """Whether it is within the limits of 100 figures and 20 shared unknowns."""
        return len(self.figures) <= MOST_FIGURES and len(self.unknowns) <= MOST_UNKNOWNS

    @cached_property
    def _conditions(self) -> list[tuple[str, Condition]]:
        spans = {id: span_of(figure) for id, figure in self.unknowns.items()}
        return [(reading.figure.id, reading.condition(spans)) for reading in self._readings]

    def _region(self, ids: Iterable[str]) -> Region:
        """Where these figures all hold."""
        if (chosen := frozenset(ids)) not in self._regions:
            conditions = [condition for id, condition in self._conditions if id in chosen]
            self._regions[chosen] = Region(conditions, len(self.unknowns))
        return self._regions[chosen]

    def _can_hold(self, ids: Iterable[str]) -> bool:
        return len(self._region(ids).points) > 0

    @cached_property
    def conflict(self) -> tuple[str, ...]:
        """The ids of a smallest set of figures that cannot all hold, or none if all can."""
        ids = list(self.figures)
        if not self.is_tested or self._can_hold(ids):
            return ()
        sets = chain.from_iterable(combinations(ids, size) for size in range(1, len(ids) + 1))
        for chosen in islice(sets, len(ids) + _MOST_SETS):
            if not self._can_hold(chosen):
                return chosen
        for id in reversed(ids):
            if not self._can_hold(rest := [other for other in ids if other != id]):
                ids = rest
        return tuple(ids)

    def implied(self, ids: Iterable[str] | None = None) -> Implied:
        """Solve backwards for the unknowns.

        Parameters
        ----------
        ids : iterable of str, optional
            The figures that are to hold. The default is all of them.

        Returns
        -------
        dict of Interval
            By id, the least and greatest value of each unknown at which they do, in base units.
            It is empty if they cannot all hold.

        Examples
        --------
        >>> group = next(group for group in verify().together() if group.conflict)
        >>> watts = group.implied(["catalina_power"])["catalina_gpu_power"]
        >>> group.implied(), round(watts.low, -1), round(watts.high, -1)
        ({}, 740.0, 1000.0)
        """
        chosen = frozenset(self.figures if ids is None else ids)
        if missing := chosen - self.figures.keys():
            raise unknown("figure", min(missing), self.figures)
        if not chosen or not self.is_tested or not self._can_hold(chosen):
            return {}
        if chosen not in self._implied:
            extents = zip(self.unknowns.values(), self._region(chosen).extents(), strict=True)
            self._implied[chosen] = {f.id: part_of(span_of(f), shares) for f, shares in extents}
        return self._implied[chosen]

    def _depends(self, figure: str, unknown: str) -> bool:
        """Whether a figure's formulas cite an unknown, or it is that unknown."""
        cited = (f.id for r in self._readings if r.figure.id == figure for f in r.unknowns)
        return unknown == figure or unknown in cited

    @cached_property
    def _cases(self) -> dict[str, Implied]:
        """What all the figures imply, or in a conflict all but one, by the id of that one."""
        return {
            left_out: self.implied(id for id in self.figures if id != left_out)
            for left_out in self.conflict[:4] or [""]
        }

    @cached_property
    def text(self) -> str:
        """What was found, in a few sentences."""
        if not self.is_tested:
            return (
                f"{len(self.figures):,} figures share {len(self.unknowns):,} unknowns. They were "
                f"not tested together, since the limits are {MOST_FIGURES} and {MOST_UNKNOWNS}."
            )
        return together_text(self.figures, self.unknowns, self.conflict, self._cases)

    def __repr__(self) -> str:
        return f"<{', '.join(self.figures)}: together on {', '.join(self.unknowns)}>"


def _is_solved_backwards(reading: Reading) -> bool:
    return reading.formula.text == reading.figure.implies


def _takes_part(reading: Reading) -> bool:
    """Whether it is solved backwards, holds, or would if an estimate were out as far as it may."""
    if _is_solved_backwards(reading):
        return bool(reading.unknowns)
    spans = {f.id: span_of(f) for f in reading.unknowns if is_estimate(f)}
    return reading.holds or (bool(spans) and reading.over(instead=spans).meets(reading.target))


def groups(readings: Iterable[Reading]) -> Iterator[Group]:
    """Sort readings into groups that share no unknown with one another."""
    members = [reading for reading in readings if _takes_part(reading)]
    users: dict[str, list[int]] = {}
    for number, reading in enumerate(members):
        for figure in reading.unknowns:
            users.setdefault(figure.id, []).append(number)
    for number, reading in enumerate(members):
        if reading.figure.id in users:  # a vague figure is held to its own check too
            users[reading.figure.id].append(number)
    seen: set[int] = set()
    for first in range(len(members)):
        found, met = [] if first in seen else [first], set[str]()
        seen.add(first)
        for number in found:
            for id in {members[number].figure.id, *(f.id for f in members[number].unknowns)} - met:
                met.add(id)
                found += (new := [other for other in users.get(id, ()) if other not in seen])
                seen.update(new)
        if group := _group([members[number] for number in sorted(found)], users):
            yield group


def _group(readings: list[Reading], users: Mapping[str, list[int]]) -> Group | None:
    """The group of some linked readings. One alone makes a group only if it is solved backwards."""
    if len(readings) == 1 and _is_solved_backwards(readings[0]):
        return Group(readings, readings[0].unknowns)
    shared = [f for reading in readings for f in reading.unknowns if len(users[f.id]) > 1]
    return Group(readings, shared) if shared else None
