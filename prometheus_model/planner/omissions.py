"""The savings whose drawback a plan does not model, so that none passes for free."""

from collections.abc import Iterator

from ..data import figures
from .inputs import INPUTS
from .scenario import Scenario

_OTHER_TRAFFIC = "on any traffic but the gradients of a large job that is ideally placed"
_ONLY_A_CAP = "on the GPUs' speed, which follows gpu_power,"
# For each input: 1 if more of it is cheaper and -1 if less is, and the effect that is left out.
OMITTED = {
    "oversubscription": (1, _OTHER_TRAFFIC),
    "uplink_ratio": (1, _OTHER_TRAFFIC),
    "hub_ratio": (1, "on any traffic but the gradients between sites"),
    "copper_share": (1, "on the length that a link may have"),
    "building_gpus": (1, "on the length that a link may have"),
    "region_buildings": (1, "on the land and the supply that a site needs"),
    "coolant_rise": (1, "on the GPUs' temperature"),
    "domain_racks": (-1, "on the room for trays"),
    "domain_power": (-1, _ONLY_A_CAP),
    "host_power": (-1, _ONLY_A_CAP),
    "load_factor": (-1, _ONLY_A_CAP),
}
_SPEEDS = """peak_flops wide_flops exp_rate hbm_capacity hbm_bandwidth nvlink_bandwidth
    nic_bandwidth gpu_power domain_gpus"""
_TAPERS = ("oversubscription", "uplink_ratio")
_ON_A_GIVEN_STEP = "on a step that step_time or mfu sets"
_WITH_A_GIVEN_STEP = dict.fromkeys(_SPEEDS.split(), (-1, _ON_A_GIVEN_STEP)) | dict.fromkeys(
    [*_TAPERS, "hub_ratio"], (1, _ON_A_GIVEN_STEP)
)
_ON_A_SIZED_STEP = "on a step that follows from the model's size"
_WITH_A_SIZED_STEP = dict.fromkeys(_TAPERS, (1, _ON_A_SIZED_STEP)) | dict.fromkeys(
    ["exp_rate", "hbm_capacity", "nvlink_bandwidth"], (-1, _ON_A_SIZED_STEP)
)


def _defaults(scenario: Scenario, name: str) -> list[float]:
    own = [p.inputs[name].value for p in scenario.platforms if name in p.inputs]
    figure = INPUTS[name].figure
    return own or ([figures[figure].value] if figure else [])


def omitted_effects(pace: str) -> dict[str, tuple[int, str]]:
    """Each input's cheaper way and its warning, where the step is set by a scenario's `pace`."""
    omitted = OMITTED | {"": {}, "size": _WITH_A_SIZED_STEP}.get(pace, _WITH_A_GIVEN_STEP)
    text = "{} is {} its default, and its effect {} is not modelled"
    return {
        name: (way, text.format(name, "above" if way > 0 else "below", effect))
        for name, (way, effect) in omitted.items()
        if (name, pace) != ("peak_flops", "mfu")
    }


def omissions(scenario: Scenario) -> Iterator[str]:
    """What is left out, for each input that is given cheaper than its default."""
    omitted = omitted_effects(scenario.pace)
    for name, given in scenario.given.items():
        if name not in omitted:
            continue
        way, warning = omitted[name]
        cheapest = max(way * end for end in given.span or [given.value])
        if any(cheapest > way * x + 1e-9 * x for x in _defaults(scenario, name)):
            yield warning
