"""A scenario as it was written, in a file and in any further words."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from .. import data
from ..core.errors import InputError, blame, unknown
from ..core.figure import Figure
from ..core.graph import Graph
from ..data.names import by_proper_name
from ..tables.files import check_format_version, decode, parse_toml, read_bytes
from ..tables.headings import key
from .inputs import GROUPS, INPUTS, SIZES, TABLES, WORDS, input_name

FORMAT_VERSION = 1
MAX_BYTES = 10**6
# Two ways to say one thing, of which a later replaces an earlier.
RIVALS = [*(("model", size) for size in SIZES), ("step_time", "mfu")]
RIVALS += [("gpu_mtbi", "interruptions")]


@dataclass(frozen=True)
class RawScenario:
    """A scenario before it is read, so that more can be added to it."""

    entries: dict[str, Any] = field(default_factory=dict)
    path: Path | None = None
    from_file: frozenset[str] = frozenset()  # the entries that no later word has changed
    title: str = ""  # of a scenario that comes with the library, until it is changed
    gpu_file: Path | None = None
    calibration: Graph = field(default_factory=Graph)
    currencies: frozenset[str] = frozenset()  # of prices that are swept or solved for
    figure_changes: Mapping[str, Figure] = field(default_factory=data.changes_in_force)

    def changed(self, changes: Collection[tuple[str, Any]]) -> "RawScenario":
        """The scenario with some more names and values, which replace any that it has."""
        for written, _ in changes:
            if key(written) not in TABLES:
                input_name(written)  # so that a misspelt heading is recognised
        named = by_proper_name(changes, {*INPUTS, *WORDS, *TABLES})
        entries = self.entries | named
        for rivals in RIVALS:
            if named.keys() >= set(rivals):
                raise InputError(f"give {' or '.join(rivals)}, and not both")
            if not named.keys().isdisjoint(rivals):
                entries = {n: x for n, x in entries.items() if n in named or n not in rivals}
        if "target" in self.entries and "target" not in named and self.solved_for in named:
            del entries["target"]  # the user has chosen what the scenario would have solved for
        title = "" if named else self.title
        return replace(self, entries=entries, from_file=self.from_file - named.keys(), title=title)

    @property
    def solved_for(self) -> str:
        return input_name(str(self.entries.get("solve_for", "active_gpus")))


def _as_written(value: Any, depth: int = 0) -> Any:
    """Numbers become text, so that a bare one is refused where a unit is needed."""
    if depth > 4:
        raise InputError("the tables are nested more than 4 deep")
    if isinstance(value, dict):
        return {name: _as_written(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_as_written(item, depth + 1) for item in value]
    return str(int(value)) if isinstance(value, int) else str(value)


def _read_entries(text: str) -> list[tuple[str, Any]]:
    """The file's keys in order. Those under a heading count as if they stood at the top."""
    entries: list[tuple[str, Any]] = []
    for name, value in _as_written(parse_toml(text)).items():
        if key(name) == "format_version":
            check_format_version(str(value), FORMAT_VERSION)
        elif key(name) in GROUPS and isinstance(value, dict):
            entries += value.items()
        else:
            entries.append((name, value))
    return entries


def open_scenario(source: str | PathLike[str] | None) -> RawScenario:
    """A file, or a scenario that comes with the library. With no source, it is Meta's example."""
    name = "example" if source is None else str(source)
    shipped = sorted(f.name.removesuffix(".toml") for f in (files(data) / "scenarios").iterdir())
    is_shipped = source is None or (name.lower() in shipped and not Path(name).is_file())
    if not is_shipped and name.isidentifier() and not Path(name).exists():
        error = unknown("scenario or file", name, shipped)
        raise InputError(f"{error} (a value with a space in it needs quotes)")
    with blame(name):
        if is_shipped:
            text = data.read_text(f"scenarios/{name.lower()}.toml")
        else:
            text = decode(read_bytes(Path(name), MAX_BYTES))
        entries = RawScenario().changed(_read_entries(text)).entries
        if not entries:
            raise InputError("the scenario sets nothing")
    if is_shipped:
        title = entries.pop("name")
        return RawScenario(entries, title=title)
    return RawScenario({"name": Path(name).stem} | entries, Path(name), frozenset(entries))
