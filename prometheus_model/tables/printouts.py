"""Tables as Slurm, NVIDIA's tools and promtool print them."""

import csv
import re
from collections.abc import Iterator, Sequence
from io import StringIO

from .files import Limits

Cells = Iterator[list[str]]  # of each line in turn

_SMI_POWER = "power.draw [W]"
_SMI_CELLS = {
    r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d{3}": "timestamp",
    r"\d+\.\d\d( W)?": _SMI_POWER,
    r"GPU-[\da-f-]+": "uuid",
    r"[\dA-F]{4,8}:[\dA-F]{2}:[\dA-F]{2}\.\d": "pci.bus_id",
}


def _cut(line: str, pattern: str) -> list[str]:
    """A line's cells, each of which starts where a word of the pattern does."""
    starts = [word.start() for word in re.finditer(r"\S+", pattern)]
    return [line[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _underlined(lines: list[str], dashes: str) -> Cells:
    """Slurm's aligned output, in which a cell may be empty or hold spaces."""
    return (_cut(line, dashes) if line.strip("- ") else [] for line in lines)


def _parsable(lines: list[str], header: str) -> Cells:
    """Slurm's parsable output, in which nothing marks a bar or a quote that is part of a reason."""
    names = header.split("|")
    for line in lines:
        cells = line.split("|", names.index("Reason"))
        yield cells[:-1] + cells[-1].rsplit("|", len(names) - names.index("Reason") - 1)


def _monitored(lines: list[str], header: str) -> Cells:
    """The output of `nvidia-smi dmon` or `dcgmi dmon`, which give power in watts."""
    names = [re.sub("(?i)^(pwr|power|powinst)$", r"\1 [W]", n) for n in re.findall(r"\w+", header)]
    for line in lines:
        if line.strip() == header.strip():
            yield names
        elif re.match(r"#|\s*I[Dd]\b", line):  # the units
            yield []
        elif re.search(r"[A-Za-z]{2} [a-z]{2}", line):  # a message
            yield [line]
        elif header.startswith("#Entity"):
            yield _cut(line, header)
        else:
            yield re.findall(r"[A-Z][A-Z-]+ \d+|[^\s,]+", line)  # dcgmi's "GPU 0" is one cell


def _queried(lines: list[str], first: str) -> Cells:
    """The output of `promtool query range`: each series' name, and then its samples."""
    series = first
    yield ["Series", "Timestamp", "Value"]
    for line in lines[1:]:
        series = line.removesuffix(" =>") if line.endswith(" =>") else series
        sample = re.fullmatch(r"(\S+) @\[([\d.]+)\]", line)
        yield [series, sample[2], sample[1]] if sample else [] if line.endswith(" =>") else [line]


_PRINTOUTS = {
    r"(?m)^[^\n,;\t|]+\n(-{2,}(?: +-{2,})+) *$": _underlined,
    r"(?m)^((?=.*TimeStart)(?:[\w ]+\|)+Reason(?:\|[\w ]*)*)$": _parsable,
    r"(?m)^(# *(?i:(?:date,? +)?(?:time,? +)?gpu(?=.*\bpwr\b)|entity),? +\w[\w, ]*)$": _monitored,
    r"\A([\w:]*\{.*\}|[\w:]+) =>\n": _queried,
}


def as_delimited(text: str, limits: Limits) -> str:
    """A program's printout with tabs between its cells, line for line. Other text is unchanged."""
    for signature, cells in _PRINTOUTS.items():
        if found := re.search(signature, text[:20_000]):
            limits.check(text.count("\n") // 2)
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
