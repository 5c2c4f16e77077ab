"""A scenario: what a file and any further words say, read and checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from .. import data
from ..core.errors import InputError, blame, unknown
from ..core.graph import Given
from ..data.example_jobs import EXAMPLE_JOBS
from ..data.given import currencies, read_given
from ..models import symbols
from ..tables.files import decode, read_bytes
from ..tables.table import key
from ..training.calibration import Calibration
from ..training.fields import check_switch
from ..training.model_shapes import SHAPE, presets, read_shape
from ..training.runs import PEAKS, PRECISIONS, read_recompute
from .layouts import CHOICES
from .names import GROUPS, HARDWARE, INPUTS, TABLES, WORDS, input_name
from .platforms import Platform, known_platforms, read_mix
from .scenario_files import MAX_BYTES, read_entries

_CHANGED = ", changed"


@dataclass(frozen=True)
class Written:
    """A scenario before it is read, so that more can be added to it."""

    entries: dict[str, Any] = field(default_factory=dict)
    path: Path | None = None
    gpu_file: Path | None = None
    from_file: frozenset[str] = frozenset()
    calibration: Calibration | None = None

    def changed(self, changes: Iterable[tuple[str, Any]]) -> "Written":
        named: dict[str, Any] = {}
        for written, value in changes:
            name = key(written) if key(written) in TABLES else input_name(written)
            if name in named:
                raise InputError(f"{name} is given twice")
            named[name] = value
        entries = self.entries | named
        if self.entries and "name" not in named and not self.path and named.keys() - {"solve_for"}:
            entries["name"] = f"{str(entries['name']).removesuffix(_CHANGED)}{_CHANGED}"
        if "target" in self.entries and "target" not in named and self.solved_for in named:
            del entries["target"]  # the user has chosen what the scenario would have solved for
        return replace(self, entries=entries, from_file=self.from_file - named.keys())

    @property
    def solved_for(self) -> str:
        return input_name(str(self.entries.get("solve_for", "active_gpus")))


def shipped() -> list[str]:
    return sorted(item.name.removesuffix(".toml") for item in (files(data) / "scenarios").iterdir())


def open_scenario(source: str | PathLike[str] | None, gpu_file: Path | None = None) -> Written:
    """A file, or the name of a scenario that comes with the library."""
    name = "example" if source is None else str(source)
    path = (
        None
        if source is None or (name.lower() in shipped() and not Path(name).is_file())
        else Path(name)
    )
    if path and name.isidentifier() and not path.exists():
        error = unknown("scenario or file", name, shipped())
        raise InputError(f"{error} (a value with a space in it needs quotes)")
    with blame(name):
        text = (
            decode(read_bytes(path, MAX_BYTES))
            if path
            else data.read_text(f"scenarios/{name.lower()}.toml")
        )
        entries = Written().changed(read_entries(text, GROUPS)).entries
        if not entries:
            raise InputError("the scenario sets nothing")
    return Written(
        {"name": Path(name).stem} | entries, path, gpu_file, frozenset(entries if path else ())
    )


@dataclass(frozen=True)
class Scenario:
    words: dict[str, str]  # its name, platform, model, precision and currency
    given: dict[str, Given]
    platforms: list[Platform]
    config: Path | None  # the model's file, if it is no preset
    calibration: Calibration | None

    @property
    def searched(self) -> list[str]:
        return [name for name in CHOICES if name not in self.given]


def _model(model: str, is_default: bool) -> dict[str, Given]:
    is_preset = model in presets()
    with blame("model"):
        shape = read_shape({"model": model})
    kind = "outside" if is_preset else "user"
    note = f"the shape of {Path(model).name}" + ", an illustrative model" * is_default
    return {name: Given(symbols[name], float(shape[name]), kind, note) for name in SHAPE}


def _word(entries: Mapping[str, Any], name: str, default: str) -> str:
    if not isinstance(word := entries.get(name, default), str | PathLike):
        raise InputError(f"{name} must be text")
    return str(word).strip()


def _title(name: str) -> str:
    return " ".join(w.title() if w.isalpha() else w.upper() for w in name.split("_"))


def read_scenario(written: Written) -> Scenario:
    entries, given, example = written.entries, {}, EXAMPLE_JOBS["Dense"]
    for name, value in entries.items():
        if name not in (*WORDS, *TABLES):
            with blame(str(written.path) if name in written.from_file else name):
                given[name] = read_given(name, INPUTS[name].variable, value)
    used = {mark for name in GROUPS["prices"] for mark in currencies(entries.get(name))}
    if isinstance(target := entries.get("target"), Mapping):
        used = used.union(*map(currencies, target.values()))
    if len(used) > 1:
        raise InputError(f"the prices mix {' and '.join(sorted(used))}; give them in one currency")
    if written.calibration and "step_time" in given:
        raise InputError("step_time replaces the prediction, so there is nothing to calibrate")
    for entry in given.values():
        check_switch(entry.variable, entry.value)

    known = known_platforms(entries.get("platforms", {}), written.gpu_file)
    own = list(entries.get("platforms", ["Catalina"]))
    if len(own) != 1 and "platform" not in entries:
        raise InputError('say which of the platforms to use, as in platform = "Name"')
    mix = read_mix(entries.get("platform", own[0] if own else None), known)
    has_fp8 = all("fp8" in spec for _, spec in mix.values())
    precision = _word(entries, "precision", example["precision"] if has_fp8 else "BF16")
    bits, platforms = PRECISIONS[precision], []
    for name, (share, spec) in mix.items():
        if "bf16" in spec and PEAKS[bits] not in spec:
            raise InputError(f"{name} has no {precision}")
        if not (
            {"power", "domain_power"} & spec.keys() or {"gpu_power", "domain_power"} & given.keys()
        ):
            raise InputError(f"{name} has no power rating; give gpu_power or domain_power")
        names = [*HARDWARE.items(), (PEAKS[bits], "peak_flops")]
        platforms.append(Platform(name, share, {n: spec[f] for f, n in names if f in spec}))

    model = _word(entries, "model", example["model"])
    if written.path and "model" in written.from_file and model.lower().endswith(".json"):
        model = str(written.path.parent / model)
    given |= _model(model, "model" not in entries)
    kind = "user" if "precision" in entries else "assumed"
    given["number_bits"] = Given(symbols.number_bits, bits, kind, precision.upper())
    if "recompute" in entries:
        for name, flag in read_recompute(_word(entries, "recompute", "")).items():
            given[name] = Given(symbols[name], flag, "user", "recompute")

    titles = {p.name: _title(p.name) for p in platforms}
    shares = [f"{100 * p.share.value:g}% " * (len(mix) > 1) + titles[p.name] for p in platforms]
    words = {"name": _word(entries, "name", ""), "platform": " + ".join(shares)}
    words |= {"model": Path(model).name, "precision": precision.upper(), "currency": "".join(used)}
    return Scenario(
        words, given, platforms, None if model in presets() else Path(model), written.calibration
    )
