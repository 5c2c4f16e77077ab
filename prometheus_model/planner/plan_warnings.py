"""A plan's warnings, in the words of the laws and rules themselves."""

import math
import warnings
from collections.abc import Iterable, Iterator

from ..core.errors import InputError, ValidityWarning, warn
from ..core.graph import Given, Values
from ..core.text.printing import show
from ..training.rules import ACCEPTED, MEGATRON, UNPADDED
from ..training.search import LAYOUT, Search
from ..training.step import ON_THE_HARDWARE, stored_fit
from .inputs import PACES, SIZES
from .layouts import SEARCH, search_behind
from .limits import impossibilities
from .omissions import omissions
from .remarks import Remark
from .results import RESULTS, SECTIONS
from .scenario import Scenario

_MAY_BE_MISSING = {result.node for result in SECTIONS["Training"] + SECTIONS["Cost"]}
_MAY_BE_MISSING = _MAY_BE_MISSING - {"training_flop"} | {"floor_waste"}
ESSENTIAL = [result.node for result in RESULTS if result.node not in _MAY_BE_MISSING]
GUARD = "host_headroom"  # no result needs it, but its law may warn
_FEW_IDLE = 0.2
_MOST_FITTED = stored_fit()["fitted_on"]["ranges"]["active_gpus"][1]
REMARKS = (
    Remark(
        "recovery_goodput < 0.01",
        "the job would hardly advance; gpu_mtbi is the job's MTBI times its GPUs",
    ),
    Remark(
        "repair_wait > 0.05",
        "a shortage of spares stops the job {repair_wait:%} of the time; "
        "raise reserve or lower slice_gpus",
    ),
    Remark(
        "1000*global_batch*seq > tokens",
        "global_batch counts sequences of {seq:} tokens, so the run has under 1,000 steps",
        when=("global_batch",),
    ),
    Remark("power_excess > 0", "the site needs {power_excess:MW} more than power_limit"),
    Remark(
        "(power_excess > 0)*(sites > grid_connections)",
        "if each of the {sites:} sites has its own connection, give grid_connections",
    ),
    Remark(
        "step_time > 0",
        "the step follows from the model's size, since too little is known of the platform",
        when=("size",),
        unless=SIZES,
    ),
    Remark(
        "share < 1",
        "mfu is a share of the whole mix's peak, so no platform waits for a slower one",
        when=("mfu",),
        on_each_platform=True,
    ),
    Remark(
        f"(active_gpus > {_MOST_FITTED})*(step_time > 0)",
        f"the step time extrapolates from runs of at most {_MOST_FITTED:,.0f} GPUs",
        unless=PACES,
    ),
    Remark(
        "untested > 0",
        "{platform} is untested against runs: the step was fitted to benchmarks on other GPUs",
        on_each_platform=True,
    ),
    Remark(
        "gpu_power > rated_power",
        "gpu_power is above the rating of {rated_power:W}, and gains nothing",
        when=("gpu_power",),
        on_each_platform=True,
    ),
    Remark(
        "(domains - (1 + reserve)*working_domains)*domain_gpus > Max(1000, active_gpus/10)",
        "the reserve is rounded up to whole domains, of {domain_gpus:} GPUs each",
        on_each_platform=True,
    ),
    Remark(
        "(slice_gpus < domain_gpus)*(domain_gpus != meta_domain_gpus)",  # Meta's is no surprise
        "the job uses a slice of {slice_gpus:} in each domain of {domain_gpus:}, the largest "
        "power of two, and the rest are spares; give slice_gpus to change that",
        unless=("slice_gpus",),
        on_each_platform=True,
    ),
)


def _from_laws(values: Values, is_searched: bool) -> Iterator[str]:
    """The laws' warnings. An error is raised, unless its results may be missing."""
    graph, results = values.graph, [result.node for result in RESULTS]
    guards = [name for name in graph if name.endswith(GUARD)]
    needed = set(graph.upstream(*ESSENTIAL))
    with warnings.catch_warnings(record=True, action="always", category=ValidityWarning) as caught:
        for name in graph.upstream(*results, *guards):
            try:
                values.check(name)
            except InputError as error:
                if name in needed:
                    raise
                # A search says for itself why the run is not timed.
                if not is_searched or name.rpartition(".")[2] not in ON_THE_HARDWARE:
                    warn(f"{name} is left out: {str(error).removeprefix(f'{name}: ')}")
    yield from (str(warning.message) for warning in caught)


def _why_not_timed(search: Search) -> str:
    job = search.job
    given = [name for name in LAYOUT if name not in search.open_parts]
    inputs = (f"{name} = {show(job[name])}" for name in ("active_gpus", "global_batch", *given))
    return f"with {', '.join(inputs)}, {search.why_none()}"


def _from_rules(values: Values, prefix: str) -> Iterator[str]:
    """What the rules say of the layout on one platform, whose names start with `prefix`."""

    def reasons(rules: Iterable[str]) -> list[str]:
        return [reason for _, reason in values.broken(prefix + name for name in rules)]

    if math.isnan(values[prefix + "step_time"]):
        why = _why_not_timed(search_behind(values, prefix + SEARCH))
        yield f"the run is not timed: {why}; or give an mfu or a measured step_time"
        return
    yield from reasons(["fits"])
    yield from (f"{MEGATRON}: {reason}" for reason in reasons(ACCEPTED | UNPADDED))
    if (used := values[prefix + "used_gpus"]) < (1 - _FEW_IDLE) * values["active_gpus"]:
        yield f"the fastest layout uses {show(used)} of the GPUs, and the rest stand idle"


def _on_a_modelled_step(values: Values) -> Iterator[str]:
    for prefix in (name.removesuffix(SEARCH) for name in values.graph if name.endswith(SEARCH)):
        yield from _from_rules(values, prefix)


def _on_a_step_without_a_layout(values: Values, scenario: Scenario) -> Iterator[str]:
    """Where a step that is given, or follows from the model's size, is in doubt."""
    inputs = (n for n in values.graph.upstream("step_time") if isinstance(values.graph[n], Given))
    if lacking := [name for name in inputs if math.isnan(values[name])]:
        yield f"the run is not timed: the platform needs {', '.join(lacking)}"
    yield from impossibilities(values, scenario).values()
    unused = [name for name in LAYOUT if name in scenario.given]
    if unused and scenario.pace != "step_time":
        yield f"{scenario.pace} sets the step, so {' and '.join(unused)} can have no effect"


def plan_warnings(values: Values, scenario: Scenario) -> list[str]:
    """Each warning on a plan. Inputs that contradict one another are an error."""
    found = list(_from_laws(values, is_searched=not scenario.pace))
    found += (
        _on_a_step_without_a_layout(values, scenario)
        if scenario.pace
        else _on_a_modelled_step(values)
    )
    found += (text for remark in REMARKS for text in remark.on(values, scenario))
    found += omissions(scenario)
    return list(dict.fromkeys(found))
