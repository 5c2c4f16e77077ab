"""What is wrong with a plan, or doubtful, in the words of the laws themselves."""

import math
import warnings
from collections.abc import Iterator

from ...core.errors import InputError, ValidityWarning
from ..training import stored_fit
from .graph import Computed, Values, upstream
from .names import RESULTS

_MAY_BE_MISSING = (
    "step_time",
    "floor_waste",
    "training_time",
    "energy",
    "energy_cost",
    "rental_cost",
)


def cautions(face: Values) -> Iterator[str]:
    """Inputs that contradict one another are an error. A job that cannot be timed is a caution."""
    nodes = face.nodes
    guards = [name for name in nodes if name.endswith("host_headroom")]
    needed = set(upstream(nodes, *(r.node for r in RESULTS if r.node not in _MAY_BE_MISSING)))
    for name in upstream(nodes, *(result.node for result in RESULTS), *guards):
        node = nodes[name]
        if not isinstance(node, Computed) or not node.law:
            continue
        inputs = {
            v.name: float(face[need]) for v, need in zip(node.law.inputs, node.needs, strict=True)
        }
        if all(map(math.isfinite, inputs.values())):
            try:
                with warnings.catch_warnings(
                    record=True, action="always", category=ValidityWarning
                ) as caught:
                    node.law(**inputs)
                yield from (str(warning.message) for warning in caught)
            except InputError as error:
                if name in needed:
                    raise
                yield (f"{name} is left out: {error}")
    if face["power_headroom"] < 0:
        yield ("the site needs more than power_limit")
    if isinstance(nodes["step_time"], Computed):
        fitted = stored_fit()["fitted_on"]["ranges"]["active_gpus"][1]
        if math.isnan(face["step_time"]):
            yield (
                "the run is not timed: the platform lacks its speeds, or no layout of this model "
                "and global_batch suits these GPUs; give model, or a measured step_time"
            )
        elif face["active_gpus"] > fitted:
            yield (f"the step time extrapolates from runs of at most {fitted:,.0f} GPUs")
