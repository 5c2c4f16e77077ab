"""Tables as Slurm, NVIDIA's tools and promtool print them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from io import StringIO
from operator import itemgetter

from .files import Limits, NoTableError

Cells = Iterator[Sequence[str]]  # of each line in turn

# In sacct and sacctmgr, the fields that a person fills in, and the forms of those that count.
_FREE_TEXT = r"Reason|JobName|Constraints|\w*Comment|Extra|SubmitLine|Licenses|WorkDir|Std\w+|WCKey"
_FORMS = [
    ("(Time)?(Start|End)|Elapsed(Raw)?|Duration", r"\d[\d:T .+-]*|Unknown|None"),
    ("State", r"([A-Z][A-Z_*~#!%$@^+-]*( by \d+)?)?"),
    ("NodeList|NodeName|FailedNode|JobID(Raw)?", r"[\w.,%+\[\]-]*|None assigned"),
]
_SMI_POWER = "power.draw [W]"
_SMI_CELLS = {
    r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d{3}": "timestamp",
    r"\d+\.\d\d( W)?": _SMI_POWER,
    r"GPU-[\da-f-]+": "uuid",
    r"[\dA-F]{4,8}:[\dA-F]{2}:[\dA-F]{2}\.\d": "pci.bus_id",
}


def _cutter(pattern: str) -> Callable[[str], Sequence[str]]:
    """What cuts a line into cells, each of which starts where a word of the pattern does."""
    starts = [word.start() for word in re.finditer(r"\S+", pattern)]
    return itemgetter(*map(slice, starts, [*starts[1:], None]))


def _underlined(lines: list[str], dashes: str) -> Cells:
    """Slurm's aligned output, in which a cell may be empty or hold spaces."""
    cut = _cutter(dashes)
    return (cut(line) if line.strip("- ") else [] for line in lines)


def _parsable(lines: list[str], header: str) -> Cells:
    """Slurm's parsable output, in which nothing marks a bar or a quote that is part of a field."""
    names = header.split("|")
    free = [i for i, name in enumerate(names) if re.fullmatch(_FREE_TEXT, name)]
    forms = {i: form for i, n in enumerate(names) for f, form in _FORMS if re.fullmatch(f, n)}
    fits = re.compile("\n".join(f"(?:{form})" for form in forms.values())).fullmatch
    for cells in (line.split("|") for line in lines):
        if (more := len(cells) - len(names) + 1) > 1:
            ways = ([*cells[:i], "|".join(cells[i : i + more]), *cells[i + more :]] for i in free)
            found = {"\n".join(way[i] for i in forms): way for way in ways}
            # If several fit and differ in a field that counts, the row stays too wide.
            cells = found[fit[0]] if len(fit := [*filter(fits, found)]) == 1 else cells
        yield cells


def _monitored(lines: list[str], header: str) -> Cells:
    """The output of `nvidia-smi dmon` or `dcgmi dmon`, which give power in watts.

    A program such as `ts` may have put the time in front of each line.
    """
    stamp, header = re.split("(?=#)", header, maxsplit=1)
    stamped = re.compile(rf"\[?((?: *[^\s\],]+,?){{{len(stamp.split())}}})(?<!,)\]?,? ?(.*)")
    names = [re.sub("(?i)^(pwr|power|powinst)$", r"\1 [W]", n) for n in re.findall(r"\w+", header)]
    cells = re.compile(r"[A-Z][A-Z-]+ \d+|[^\s,]+").findall  # dcgmi's "GPU 0" is one
    cut = _cutter(header) if header.startswith("#Entity  ") else cells
    is_heading = re.compile(r"\s*(#|I[Dd]\b|$)").match
    is_message = re.compile("[A-Za-z]{2} [a-z]{2}").search
    for line in lines:
        *time, line = found.groups() if stamp and (found := stamped.match(line)) else [line]
        if is_heading(line):  # or the units
            yield ["timestamp"] * len(time) + names if line.strip() == header.strip() else []
        else:
            yield [line] if is_message(line) else [*time, *cut(line)]


def _spaced(lines: list[str], header: str) -> Cells:
    """Numbers with spaces between them, under a header that may be a comment."""
    width = len(header.lstrip("#").split())
    for line in lines:
        cells = [line] if line[:1] == "#" and line != header else line.lstrip("#").split()
        if len(cells) not in (0, 1, width) and line != lines[-1]:  # which may be cut off
            raise NoTableError(f"the row {line[:40]!r} does not have one value for each heading")
        yield cells


def _queried(lines: list[str], first: str) -> Cells:
    """The output of `promtool query range`: each series' name, and then its samples."""
    series = first
    yield ["Series", "Timestamp", "Value"]
    for line in lines[1:]:
        series = line.removesuffix(" =>") if line.endswith(" =>") else series
        sample = re.fullmatch(r"(\S+) @\[([\d.]+)\]", line)
        yield [series, sample[2], sample[1]] if sample else [] if line.endswith(" =>") else [line]


_DMON = r"# *(?i:(?:date,? +)?(?:time,? +)?gpu(?=.*\bpwr\b)|entity),? +\w[\w, ]*"
# Two or more, but 1 234 under "Power (W)" is one.
_NUMBERS = r"(?![1-9]\d{0,2}( \d{3})+[.\d]*\n)( *-?\d[\d.:_/TZeE+-]*+){2,}+ *"
_PRINTOUTS = {
    r"(?m)^[^\n,;\t|]+\n(-{2,}(?: +-{2,})+) *$": _underlined,
    r"(?m)^((?=.*\b(?:NodeList|FailedNode|TimeStart)\b)(?:[\w ]+\|)+[\w ]*)$": _parsable,
    rf"(?m)^((?:[^#\n]{{0,25}}(?:\d\d:\d\d|\d{{10}})[^#\n]{{0,25}} )?{_DMON})$": _monitored,
    r"\A([\w:]*\{.*\}|[\w:]+) =>\n": _queried,
    rf"\A(?:#.*\n)*(#? *[A-Za-z][^\n,;\t|]*)\n{_NUMBERS}(\n#.*|\n[^\n,;\t|]*)*+\Z": _spaced,
}


def as_delimited(text: str, limits: Limits) -> str:
    """A program's printout with tabs between its cells, line for line. Other text is unchanged."""
    top = "\n".join(text[:2_000_000].split("\n", 60)[:60])
    for signature, cells in _PRINTOUTS.items():
        if found := re.search(signature, top):
            limits.check(text.count("\n") // 2)
            bars = text.count("\n") * found[1].count("|")
            if cells is _parsable and '"' not in text and text.count("|") == bars:
                return text
            out = StringIO()
            rows = cells(text.removesuffix("\n").split("\n"), found[1])
            csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)
            return out.getvalue() if text.endswith("\n") else out.getvalue()[:-1]
    return text


def nvidia_smi_headings(top: Sequence[tuple[int, list[str]]]) -> list[str]:
    """Headings for what nvidia-smi writes with `noheader`, by the form of each cell in a row."""
    for _, cells in top:
        names = [
            next((name for form, name in _SMI_CELLS.items() if re.fullmatch(form, cell)), "")
            for cell in cells
        ]
        if _SMI_POWER in names and ("timestamp" in names or any(" W" in cell for cell in cells)):
            if names.count(_SMI_POWER) > 1:  # some may be limits
                names = [n.replace("power.draw", f"field {i}") for i, n in enumerate(names, 1)]
            pairs = list(zip(cells, next((r for _, r in top[1:2]), []), strict=False))
            if ("0", "1") in pairs:
                names[pairs.index(("0", "1"))] = "index"
            return [name or f"column {i}" for i, name in enumerate(names, 1)]
    return []
