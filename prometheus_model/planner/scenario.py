"""A scenario, read and checked: its words, its platforms and the inputs that it gives."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.graph import Given, Graph
from ..core.text.printing import show_count
from ..core.text.values import currencies
from ..data.example_jobs import EXAMPLE_JOBS
from ..data.given import read_given
from ..data.hardware import FOR_TIMING, PRECISIONS, Hardware, known_hardware
from ..models import symbols
from ..training.model_shapes import SHAPE, presets, read_shape
from ..training.runs import read_recompute
from ..training.search import CHOICES
from .inputs import GROUPS, INPUTS, PACES, SIZES
from .platforms import Mix, Platform, describe_mix, read_mix
from .scenario_files import RawScenario

_EXAMPLE = EXAMPLE_JOBS["Dense"]


@dataclass(frozen=True)
class Scenario:
    words: dict[str, str]  # its name, platform, model, precision and currency
    given: dict[str, Given]
    platforms: list[Platform]
    calibration: Graph
    names_its_model: bool  # or else it is the illustrative one

    @property
    def pace(self) -> str:
        """What takes the place of the step model, if anything: an input, or the model's size."""
        can_be_timed = self.given.keys().isdisjoint(SIZES) and all(
            platform.inputs.keys() | self.given.keys() >= set(FOR_TIMING)
            for platform in self.platforms
        )
        return next((name for name in PACES if name in self.given), "" if can_be_timed else "size")

    @property
    def open_parts(self) -> list[str]:
        """The parts of the layout that are left to the search."""
        return [name for name in CHOICES if name not in self.given]


def _word(raw: RawScenario, name: str, default: str = "") -> str:
    word = raw.entries.get(name, default)
    if not isinstance(word, str | PathLike):
        raise InputError(f"{name} must be text")
    return str(word).strip()


def _numbers(raw: RawScenario) -> dict[str, Given]:
    given = {}
    for name, value in raw.entries.items():
        if name in INPUTS:
            with blame(str(raw.path)) if name in raw.from_file else nullcontext():
                given[name] = read_given(name, INPUTS[name].variable, value)
    if raw.calibration and (replacing := [n for n in (*PACES, *SIZES) if n in given]):
        raise InputError(
            f"{replacing[0]} replaces the prediction, so there is nothing to calibrate"
        )
    return given


def _currency(raw: RawScenario) -> str:
    """The one currency that the prices and any target name, if they name one."""
    amounts = [raw.entries.get(name) for name in GROUPS["prices"]]
    if isinstance(target := raw.entries.get("target"), Mapping):
        amounts += target.values()
    texts = [x.get("value") if isinstance(x, Mapping) else x for x in amounts]
    used = currencies(str(texts)) | raw.currencies
    if len(used) > 1:
        raise InputError(f"the prices mix {' and '.join(sorted(used))}; give them in one currency")
    return "".join(used)


def hardware_of(raw: RawScenario) -> Catalogue[Hardware]:
    """The library's hardware, and the user's own."""
    tables = raw.entries.get("platforms", {})
    if not isinstance(tables, Mapping):
        raise InputError("define a platform of your own as a table: [platforms.Name]")
    return known_hardware(raw.gpu_file, tables)


def _mix(raw: RawScenario) -> Mix:
    """The platforms that are named, or else the one that the scenario defines, or else Catalina."""
    known, tables = hardware_of(raw), raw.entries.get("platforms", {})
    if len(tables) > 1 and "platform" not in raw.entries:
        raise InputError('say which of the platforms to use, as in platform = "Name"')
    return read_mix(raw.entries.get("platform", next(iter(tables), "Catalina")), known)


def _model(raw: RawScenario) -> str:
    """A preset's name, or a config's path. A file gives that from its own folder."""
    model = _word(raw, "model", _EXAMPLE["model"])
    if (
        raw.path
        and "model" in raw.from_file
        and (
            model.lower().endswith(".json")
            or (model not in presets() and (raw.path.parent / model).is_dir())
        )
    ):
        return str(raw.path.parent / model)
    return model


def _shape(raw: RawScenario, model: str) -> dict[str, Given]:
    """The inputs that a model's name or its config stands for."""
    with blame("model"):
        shape = read_shape({"model": model})
    kind, note = "outside" if model in presets() else "user", f"the shape of {Path(model).name}"
    if "model" not in raw.entries:
        note += ", an illustrative model"
    return {name: Given(symbols[name], shape[name], kind, note) for name in SHAPE}


def _describe_size(given: Mapping[str, Given]) -> str:
    total, *active = (show_count(given[name].value) for name in SIZES if name in given)
    return f"{total} parameters ({active[0]} active)" if active else f"{total} parameters"


def _usual_precision(mix: Mix, has_mfu: bool) -> str:
    """That of most runs on the platforms. An MFU is of the FP8 peak wherever there is one."""
    usual = ("FP8" if has_mfu and "fp8_flops" in x.fields else x.usual_precision for _, x in mix)
    return "BF16" if "BF16" in usual else "FP8"


def _from_words(raw: RawScenario, precision: str) -> dict[str, Given]:
    """The inputs that the precision and any recomputation stand for."""
    kind = "user" if "precision" in raw.entries else "assumed"
    given = {"number_bits": Given(symbols.number_bits, PRECISIONS[precision], kind, precision)}
    if "recompute" in raw.entries:
        for name, switch in read_recompute(_word(raw, "recompute")).items():
            given[name] = Given(symbols[name], switch, "user", "recompute")
    return given


def read_scenario(raw: RawScenario) -> Scenario:
    """Read every entry of a scenario, and refuse those that contradict one another."""
    given, mix, model = _numbers(raw), _mix(raw), _model(raw)
    precision = _word(raw, "precision", _usual_precision(mix, "mfu" in given)).upper()
    platforms = [Platform(x.name, x.title, share, x.inputs(precision)) for share, x in mix]
    for platform in platforms:
        if {"gpu_power", "domain_power"}.isdisjoint([*platform.inputs, *given]):
            raise InputError(f"{platform.name} has no power rating; give gpu_power or domain_power")
    has_shape = given.keys().isdisjoint(SIZES)
    words = {
        "name": _word(raw, "name", raw.title),
        "platform": describe_mix(mix),
        "model": Path(model).name if has_shape else _describe_size(given),
        "precision": precision,
        "currency": _currency(raw),
    }
    given |= _from_words(raw, precision)
    if has_shape:
        given |= _shape(raw, model)
    is_named = "model" in raw.entries or not has_shape
    return Scenario(words, given, platforms, raw.calibration, is_named)
