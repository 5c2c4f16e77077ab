"""A file of claims: figures, and the formulas that should give them."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from ..core.errors import InputError, blame, unknown, warn
from ..core.figure import Evidence, Figure, Kind
from ..core.intervals import Interval
from ..core.text.hedges import StatedValue
from ..core.text.press import as_amount, read_claim
from ..core.text.quantities import DECIMAL_COMMA, DECIMAL_DOT
from ..tables.files import Limits, check_format_version, decode, parse_toml, read_bytes
from ..tables.headings import key
from ..tables.writing import from_cell

if TYPE_CHECKING:
    from ..tables.table import Table

FORMAT_VERSION = 1
CHANGED_FROM = "changed from "  # the source of a changed figure is this, and then its old words
LIMITS = Limits(rows=5000, bytes=10**7)
_SHARED_FIELDS = ("kind", "subject", "source", "evidence", "format_version")
_TEXT_FIELDS = ("statement", "subject", "basis", "source", "formula", "explanation", "implies")
_FIELDS = {"id", "published", "unit", "readings", *_SHARED_FIELDS, *_TEXT_FIELDS}
_RESULTS = {"verdict", "computed", "explanation", "gap", "reading", "reading_computed", "hint"}
_RESULTS |= {"published_low", "published_high", "computed_low", "computed_high", "inputs"}
_RESULTS |= {"supports", "test", "support", "weak", "was", "citation", "conflict", "together"}
_RESULTS |= {"changes"}

Record = tuple[str, Mapping[str, Any]]  # its place in the file, and its fields


class Claims(NamedTuple):
    """What a file holds."""

    figures: list[Figure]
    changes: Mapping[str, str] = {}  # in the results of a what-if
    account: tuple[str, ...] = ()  # of how a table was read


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name, "")
    if type(value) not in (str, int):
        raise InputError(f"{name} must be text")
    return str(value).strip()


def _choice(fields: Mapping[str, Any], name: str, choices: object, default: str = "") -> Any:
    """A field that must be one of the values of a `Literal`."""
    value = _text(fields, name).lower() or default
    if value not in get_args(choices):
        raise unknown(name, value, filter(None, get_args(choices)))
    return value


def _readings(fields: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """A figure's other readings, from a TOML table or `name: formula; name: formula`."""
    if isinstance(table := fields.get("readings"), dict):
        return tuple((name, _text(table, name)) for name in table)
    parts = [part.rpartition(":") for part in _text(fields, "readings").split(";") if part.strip()]
    if not all(name.strip() and formula.strip() for name, _, formula in parts):
        raise InputError("write each reading as `name: formula`, with `;` between readings")
    return tuple((name.strip(), formula.strip()) for name, _, formula in parts)


def _printed(published: str, unit: str, decimal_comma: bool) -> StatedValue:
    """A figure with the unit from its own column, unless its words have that unit already."""
    joined = f"{published} {unit}".strip()
    if not unit or re.match(r"/|per |an? ", unit) or not re.search(r"[^-+\d\s.,']", published):
        return read_claim(joined, decimal_comma)
    try:
        alone = read_claim(published, decimal_comma)
        column = read_claim(f"1 {unit}").unit
    except InputError:
        return read_claim(joined, decimal_comma)
    for printed in (alone, as_amount(alone)):
        if (printed.unit.scale, printed.unit.dimension) == (column.scale, column.dimension):
            return printed
    is_bare = not alone.unit.dimension and alone.unit.scale == 1
    if is_bare or re.search(r"\d ?[GTB]$", published):  # as in 800G, with b/s in the column
        return read_claim(joined, decimal_comma)
    raise InputError(f"{published!r} has a unit of its own, which is not {unit!r}")


def unstated(unit: str) -> StatedValue:
    """What stands for the words of a derived row. It allows any value."""
    return StatedValue("", Interval(-math.inf, math.inf), math.nan, read_claim(f"1 {unit}").unit)


def _figure(place: str, fields: Mapping[str, Any], decimal_comma: bool) -> Figure:
    """Check one record's fields, and make its figure."""
    with blame(place):
        name = _text(fields, "id")
        if not name:
            raise InputError("the id is empty")
    with blame(f"{place} ({name})"):
        for field in fields:
            if field not in _FIELDS:
                raise unknown("key", field, sorted(_FIELDS))
        check_format_version(_text(fields, "format_version"), FORMAT_VERSION)
        published = _text(fields, "published")
        texts = {field: _text(fields, field) for field in _TEXT_FIELDS}
        if not published and not texts["formula"]:
            raise InputError("the published value is empty, and no formula derives one")
        if re.fullmatch(r".*(?<![\d.])\d{1,3}\n\d{3}", f"{published}\n{texts['formula']}"):
            raise InputError(f"if the value is {published},{texts['formula']}, put quotes round it")
        readings = _readings(fields)
        if readings and not texts["formula"]:
            raise InputError("other readings need a formula for the figure as worded")
        kind = _choice(fields, "kind", Kind, "published")
        if not published:
            kind, printed = "derived", unstated(_text(fields, "unit"))
        elif kind == "derived":
            raise InputError("a derived row has a formula and no published value")
        else:
            printed = _printed(published, _text(fields, "unit"), decimal_comma)
        evidence = _choice(fields, "evidence", Evidence)
    return Figure(name, printed, kind, evidence=evidence, readings=readings, origin=place, **texts)


def figures_from(records: list[Record], may_use_decimal_commas: bool = True) -> list[Figure]:
    """A file's figures. They are read together, since one may show that commas are decimal."""
    values = "\n".join(str(fields.get("published")) for _, fields in records)
    shown = [bool(re.search(mark, values)) for mark in (DECIMAL_COMMA, DECIMAL_DOT)]
    decimal_comma = may_use_decimal_commas and shown == [True, False]
    return [_figure(place, fields, decimal_comma) for place, fields in records]


def toml_records(text: str) -> list[Record]:
    """The `[[figure]]` tables of some TOML. Keys above the first one apply to all of them."""
    shared = {key(name): value for name, value in parse_toml(text).items()}
    tables = shared.pop("figure", None)
    for name in shared:
        if name not in _SHARED_FIELDS:
            raise unknown("key", name, ("figure", *_SHARED_FIELDS))
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise InputError("found no [[figure]] tables")
    if len(tables) > LIMITS.rows:
        raise InputError(f"the file has more than the limit of {LIMITS.rows:,} figures")
    return [
        (f"figure {number}", shared | {key(name): value for name, value in table.items()})
        for number, table in enumerate(tables, 1)
    ]


def read_claims(path: Path, sheet: str | None = None) -> Claims:
    """The claims in a TOML file, or in a table of any format."""
    if path.suffix.lower() == ".toml":
        return Claims(figures_from(toml_records(decode(read_bytes(path, LIMITS.bytes)))))
    from ..tables.reading import read_table  # pyarrow is slow to load

    wanted = "the columns id and published"
    table = read_table(path, [{"id", "published"}.issubset], wanted, LIMITS, sheet)
    return claims_in(table)._replace(account=table.account(_FIELDS))


def _saved_changes(columns: Mapping[str, list[str]]) -> dict[str, str]:
    """The `id=value; id=value` with which some results were made."""
    if "changes" not in columns and columns.get("was", columns["verdict"]) != columns["verdict"]:
        warn("these are results of a what-if; repeat any change to a figure that has no row here")
    cells = set(filter(None, columns.get("changes", ())))
    if len(cells) > 1:
        raise InputError("the rows were made with different changes; keep one in that column")
    pairs = [part.partition("=") for cell in cells for part in cell.split(";")]
    if not all(value.strip() for _, _, value in pairs):
        raise InputError("write each of the changes as `id=value`, with `;` between them")
    return {id.strip(): value.strip() for id, _, value in pairs}


def _undo_changes(columns: dict[str, list[str]]) -> dict[str, str]:
    """Give each changed row of some results its old words again, and return its new ones by id."""
    changes = {}
    for row, source in enumerate(columns.get("source", ())):
        if not source.startswith(CHANGED_FROM):
            continue
        with suppress(InputError):  # then the words are the user's own
            old = read_claim(source.removeprefix(CHANGED_FROM))
            changes[columns["id"][row]] = columns["published"][row]
            columns["published"][row], columns["source"][row] = old.text, ""
            if "unit" in columns:
                columns["unit"][row] = ""
    return changes


def claims_in(table: "Table") -> Claims:
    """The figures in a table. If `verify` wrote it, its results are computed afresh."""
    LIMITS.check(len(table))
    columns = table.texts()
    has_results = columns.keys() >= {"verdict", "computed", "published_low"}
    table.check_columns(_FIELDS | _RESULTS & columns.keys() if has_results else _FIELDS)
    changes = _saved_changes(columns) if has_results else {}
    if has_results:
        if any(columns.get("reading", ())) and "readings" not in columns:
            warn("the table names other readings but lacks their formulas, so none is tried")
        columns = {n: list(map(from_cell, x)) for n, x in columns.items() if n not in _RESULTS}
        changes |= _undo_changes(columns)
    records: list[Record] = [
        (table.place(row), {name: cells[row] for name, cells in columns.items() if name in _FIELDS})
        for row in range(len(table))
    ]
    return Claims(figures_from(records, not table.numbers_are_typed), changes)
