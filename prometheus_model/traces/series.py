"""Which of several named series are power, and which of those add up to the whole.

A series is a column of a wide table, or the rows of a long one that share a label.
"""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from ..core.errors import InputError, warn
from ..tables.files import NoTableError
from ..tables.headings import POWER_UNIT, key, split_unit
from ..tables.table import listed

DEVICE = (
    r"index|idx|uuid|serial|minor_number|(pci_)?bus_id|instance"
    r"|(gpu|device|host|node|server|machine|meter|pdu|rack)_?(index|idx|id|uuid|bus_id|name|number)?"
)
POWER_WORD = r"(.*_)?(power|pwr|draw|load|demand|consumption)\d*(_.*)?|(.*_)?gpu_?\d+|total"
DCGM_POWER = r"dcgm_fi_dev_(power_usage|board_power)"  # in watts
TOTAL = r"(.*[^a-z])?((sub)?total[es]?|sum(me)?|gesamt|(over)?all|aggregate|combined)([^a-z].*)?"
NOT_DRAWN = re.compile(
    r"(^|_)(limits?|cap|capacity|tdp|rated|rating|budget|setpoint|target|max|peak|factor"
    r"|(?<!\d_)min|pf|reactive|apparent|energy|util(i[sz]ation)?|temp(erature)?|clocks?|fan|mem|memory|state|pstate"
    r"|management|percent|pct|voltage|price|cost|violation|mgmt)(_|\d|$)"
)
_OTHER_UNIT = r"%|°?[CF]|(?i:[kmg]?(?:wh|j|va|varh?|vah|hz|i?b|v|a)|joules?|rpm)"
# nvidia-smi and DCGM can give one GPU's power in several ways. The first of each is not averaged.
_ONE_GPU = ["power_draw_instant", "power_draw", "power_draw_average", "powinst"]
_RIVAL = r"(.*_)?((power|pwr)(?!_(mode|id|supply|source)).*|gpu_?\d+)|value"
_OF_ONE_GPU = r"(module_)?power(_draw.*)?|powinst"
# Numbers that mark another statistic, window or occasion, and not another device.
_NOT_A_PART = (
    r"(?<![a-z])([pq]_?(0?5|\d\d+)|\d+_?(th|pct|percentile|ms|s|secs?|m|mins?|h|hrs?|hz)"
    r"|(percentile|quantile|run|trial|test|day|week|scenario|case|v|version|attempt|iteration"
    r"|option|plan|model|job|field|mig|gi|gpu_i)_?([\d_]+|[a-h]))(?![a-z\d])"
)


@lru_cache(2**17)
def metric_of(heading: str) -> str:
    """A heading without any labels from Prometheus, as in `power{gpu="0"}`."""
    if not (found := re.fullmatch(r"([^{]*)\{(.*=.*)\}\s*", heading)):
        return heading
    named = re.search(r'__name__="([^"]*)"', found[2])
    return found[1].strip() or (named[1] if named else "series")


def _device_of(heading: str) -> object:
    """What the labels in a heading say that the series measures, or None if it has none.

    Each MIG instance of a GPU, and each pod that has used it, has a series with its whole power.
    """
    labels = {
        key(name): x for name, x in re.findall(r'(\w+)="?([^",}]*)', heading.partition("{")[2])
    }
    if "uuid" in labels:
        return labels["uuid"]
    if "gpu" in labels:
        labels = {name: value for name, value in labels.items() if re.fullmatch(DEVICE, name)}
    return frozenset(labels.items()) or None


def other_unit(heading: str) -> str | None:
    """A unit that is not of power. A lone letter counts only in brackets, unlike in `Phase A`."""
    if split_unit(heading := metric_of(heading), POWER_UNIT)[1]:
        return None
    unit = split_unit(heading, _OTHER_UNIT)[1]
    return unit if unit and (len(unit) > 1 or re.search(r"%|[\])]", heading)) else None


def family_of(stem: str) -> str:
    """A name without the number or the letter that tells it from its like."""
    return re.sub(r"_?\d+|(?<![a-z])[a-h](?![a-z])", "#", stem)


def _candidates(
    headings: Mapping[str, str], examples: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The stems of the series with a unit of power, or else its name, or else just numbers.

    After them come any with a name of power that only their want of a unit has left out.
    """
    stated, likely, possible = {}, {}, {}
    for name, heading in headings.items():
        (stem, unit), cell = split_unit(metric_of(heading), POWER_UNIT), examples[name]
        if NOT_DRAWN.search(stem) or other_unit(heading):
            continue
        if unit or re.search(rf"\d\s*{POWER_UNIT}$", cell):
            stated[name] = stem
        elif re.search(rf"\d\s*({_OTHER_UNIT})$", cell):
            continue
        elif re.fullmatch(POWER_WORD, stem):
            likely[name] = stem
        elif re.fullmatch(r"[-+]?\d[\d.,eE+' -]*", cell) and key(heading):
            possible[name] = stem
    # A GPU whose heading lacks the unit that the others have is still one of them.
    kin = {re.sub(r"\d+", "#", stem) for stem in stated.values()}
    stated |= {n: s for n, s in (likely | possible).items() if re.sub(r"\d+", "#", s) in kin}
    is_long = "value" in possible  # and the other numbers are labels
    found = stated or likely or ({"value": "value"} if is_long else possible)
    rivals = {n: s for n, s in (likely | possible).items() if n not in found and examples[n]}
    return found, {name: stem for name, stem in rivals.items() if re.fullmatch(_RIVAL, stem)}


def _are_parts(stems: Mapping[str, str], headings: Mapping[str, str]) -> bool:
    """Whether series of one family measure different devices."""
    if all(_device_of(headings[name]) for name in stems):
        return not any(re.search(r"\b(quantile|le|stat\w*)=", headings[name]) for name in stems)
    names = list(stems.values())
    if len({*names}) < len(names):  # Grafana's legend may leave out the host
        if not all(re.fullmatch(r"(.*_)?(gpu\d*|dcgm)(_.*)?", name) for name in names):
            return False
        warn(
            "columns with the same heading were summed as different GPUs; if they are MIG "
            "instances of one, put the UUID in the legend or pick with `power_columns`"
        )
        return True
    if len({re.sub(r"(?<!\d)(19|20)\d\d(?!\d)", "", name) for name in names}) == 1:  # years
        return False
    return len({re.sub(_NOT_A_PART, "", name) for name in names}) == len(names) or "p1" in names


def undecided(
    names: Collection[str], headings: Mapping[str, str], option: str, why: str = ""
) -> InputError:
    """The question of which of some series is the power."""
    options = " or ".join(repr(headings[name][:80]) for name in list(names)[:8])
    return InputError(
        f"{why}the power could be {options}; pick one with {option}, or several to sum"
    )


def gpus_among(names: Collection[str], headings: Mapping[str, str]) -> list[str]:
    """The series that make the only family of GPUs, if there is one."""
    families = {n: family_of(split_unit(metric_of(headings[n]), POWER_UNIT)[0]) for n in names}
    gpus = [name for name in names if "gpu#" in families[name].replace("_", "")]
    return gpus if len({families[name] for name in gpus}) == 1 else []


def by_device(names: list[str], headings: Mapping[str, str]) -> list[list[str]]:
    """Some series, grouped by the device that they measure."""
    devices: dict[object, list[str]] = {}
    for name in names:
        device = _device_of(headings[name])
        devices.setdefault((metric_of(headings[name]), device) if device else name, []).append(name)
    return list(devices.values())


def power_series(
    headings: Mapping[str, str], examples: Mapping[str, str], option: str
) -> tuple[list[str], list[str]]:
    """The series to sum, given the heading and one number of each. `option` picks others.

    If one is called a total, it comes with those that it must be shown to add up to.
    """
    stems, rivals = _candidates(headings, examples)
    if not stems:
        among = listed(headings.values(), 20)
        raise NoTableError(
            f"found no power column{f' among {among}' * bool(among)}; name it with {option}"
        )
    every = stems | rivals
    if all(re.fullmatch(_OF_ONE_GPU, stem) for stem in every.values()):
        for way in _ONE_GPU:
            if len(found := [n for n in stems if stems[n] == way]) == 1 and examples[found[0]]:
                return found, []
    totals = [name for name, stem in every.items() if re.fullmatch(TOTAL, stem)]
    if len(every) == 1 or (len(totals) == 1 and examples[totals[0]]):
        return totals or [*every], [name for name in every if totals and name not in totals]
    is_one_family = len({*map(family_of, stems.values())}) == 1
    parts = [*stems] if is_one_family else gpus_among(stems, headings)
    is_gpus = bool(gpus_among(parts, headings))
    if (
        not parts
        or (rivals and not is_gpus)
        or not _are_parts({n: stems[n] for n in parts}, headings)
    ):
        raise undecided(every, headings, option)
    if others := [headings[name] for name in every.keys() - parts]:
        warn(f"the GPUs were summed without {listed(sorted(others))}; {option} says otherwise")
    return parts, []
