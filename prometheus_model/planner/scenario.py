"""A scenario, read and checked: its words, its platforms and the inputs that it gives."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ..core.errors import InputError, blame
from ..core.graph import Given, Graph
from ..core.text.values import currencies
from ..data.example_jobs import EXAMPLE_JOBS
from ..data.given import read_given
from ..data.hardware import PRECISIONS, known_hardware
from ..models import symbols
from ..training.model_shapes import SHAPE, presets, read_shape
from ..training.runs import read_recompute
from ..training.search import CHOICES
from .inputs import GROUPS, INPUTS
from .platforms import Mix, Platform, describe_mix, read_mix
from .scenario_files import Written

_EXAMPLE = EXAMPLE_JOBS["Dense"]
_RATINGS = {"gpu_power", "domain_power"}


@dataclass(frozen=True)
class Scenario:
    words: dict[str, str]  # its name, platform, model, precision and currency
    given: dict[str, Given]
    platforms: list[Platform]
    config: Path | None  # the model's file, if it is no preset
    calibration: Graph

    @property
    def open_parts(self) -> list[str]:
        """The parts of the layout that are left to the search."""
        return [name for name in CHOICES if name not in self.given]


def _word(written: Written, name: str, default: str = "") -> str:
    word = written.entries.get(name, default)
    if not isinstance(word, str | PathLike):
        raise InputError(f"{name} must be text")
    return str(word).strip()


def _numbers(written: Written) -> dict[str, Given]:
    given = {}
    for name, value in written.entries.items():
        if name in INPUTS:
            with blame(str(written.path)) if name in written.from_file else nullcontext():
                given[name] = read_given(name, INPUTS[name].variable, value)
    if written.calibration and "step_time" in given:
        raise InputError("step_time replaces the prediction, so there is nothing to calibrate")
    return given


def _currency(written: Written) -> str:
    """The one currency that the prices and any target name, if they name one."""
    amounts = [written.entries.get(name) for name in GROUPS["prices"]]
    if isinstance(target := written.entries.get("target"), Mapping):
        amounts += target.values()
    texts = [x.get("value") if isinstance(x, Mapping) else x for x in amounts]
    used = currencies(str(texts)) | written.currencies
    if len(used) > 1:
        raise InputError(f"the prices mix {' and '.join(sorted(used))}; give them in one currency")
    return "".join(used)


def _mix(written: Written) -> Mix:
    """The platforms that are named, or else the one that the scenario defines, or else Catalina."""
    tables = written.entries.get("platforms", {})
    if not isinstance(tables, Mapping):
        raise InputError("define a platform of your own as a table: [platforms.Name]")
    known = known_hardware(written.gpu_file, tables)
    if len(tables) > 1 and "platform" not in written.entries:
        raise InputError('say which of the platforms to use, as in platform = "Name"')
    return read_mix(written.entries.get("platform", next(iter(tables), "Catalina")), known)


def _model(written: Written) -> str:
    """A preset's name, or a config's path. A file gives that from its own folder."""
    model = _word(written, "model", _EXAMPLE["model"])
    if written.path and "model" in written.from_file and model.lower().endswith(".json"):
        return str(written.path.parent / model)
    return model


def _from_words(written: Written, model: str, precision: str) -> dict[str, Given]:
    """The inputs that the model, the precision and any recomputation stand for."""
    with blame("model"):
        shape = read_shape({"model": model})
    kind, note = "outside" if model in presets() else "user", f"the shape of {Path(model).name}"
    if "model" not in written.entries:
        note += ", an illustrative model"
    given = {name: Given(symbols[name], shape[name], kind, note) for name in SHAPE}
    kind = "user" if "precision" in written.entries else "assumed"
    given["number_bits"] = Given(symbols.number_bits, PRECISIONS[precision], kind, precision)
    if "recompute" in written.entries:
        for name, switch in read_recompute(_word(written, "recompute")).items():
            given[name] = Given(symbols[name], switch, "user", "recompute")
    return given


def read_scenario(written: Written) -> Scenario:
    """Read every entry of a scenario, and refuse those that contradict one another."""
    given, mix, model = _numbers(written), _mix(written), _model(written)
    has_fp8 = all("fp8_flops" in hardware.fields for _, hardware in mix)
    precision = _word(written, "precision", _EXAMPLE["precision"] if has_fp8 else "BF16").upper()
    platforms = [Platform(kind.name, share, kind.inputs(precision)) for share, kind in mix]
    for platform in platforms:
        if _RATINGS.isdisjoint([*platform.inputs, *given]):
            raise InputError(f"{platform.name} has no power rating; give gpu_power or domain_power")
    words = {
        "name": _word(written, "name"),
        "platform": describe_mix(mix),
        "model": Path(model).name,
        "precision": precision,
        "currency": _currency(written),
    }
    given |= _from_words(written, model, precision)
    config = None if model in presets() else Path(model)
    return Scenario(words, given, platforms, config, written.calibration)
