"""Flows spread over parallel paths, as balls thrown into bins."""

from sympy import Expr, ceiling, log, sqrt
from sympy.codegen.cfunctions import expm1, log1p

from ..core.declaring import law
from ..core.special import binomial_tail
from ..core.variable import COUNT, COUNT_OR_NONE, FRACTION, Range, Variable

flows = Variable("flows", "n", "", "Equal flows, or pieces of flows, that are each routed", COUNT)
paths = Variable("paths", "m", "", "Parallel paths", Range(2, whole=True))
path_flows = Variable("path_flows", "j", "", "Flows on one path", COUNT_OR_NONE)


@law(
    "U",
    "",
    FRACTION,
    inputs=[flows, paths],
    kind="derived",
    evidence="A count of every way to place a few flows",
)
def used_path_share() -> Expr:
    """Mean share of the paths that carry any flow.

    It is exact if each flow picks a path at random.

    >>> show(laws.used_path_share(flows=3, paths=4), "%")
    '57.8%'
    """
    return 1 - (1 - 1 / paths) ** flows


@law(
    "Q",
    "",
    FRACTION,
    inputs=[flows, paths, path_flows],
    kind="derived",
    evidence="A simulation of flows that pick paths at random",
)
def crowding_probability() -> Expr:
    """Chance that some path carries more than so many flows.

    Each flow picks at random. It treats the paths as independent, so it is a little low.

    >>> show(laws.crowding_probability(flows=3, paths=4, path_flows=2), "%")
    '6.11%'
    """
    return -expm1(paths * log1p(-binomial_tail(flows, path_flows, 1 / paths)))


@law(
    "J",
    "",
    inputs=[flows, paths],
    kind="derived",
    evidence="A simulation of flows that pick paths at random",
)
def busiest_path_bound() -> Expr:
    """Upper bound on the mean number of flows on the busiest path.

    Each flow picks at random. The bound tightens as the flows for each path grow.

    >>> show(laws.busiest_path_bound(flows=200, paths=4))
    '62.2'
    """
    return flows / paths + sqrt(2 * flows / paths * log(paths)) + log(paths) / 3


@law(
    r"\eta_\mathrm{hash}",
    "",
    FRACTION,
    using=[busiest_path_bound],
    kind="derived",
    evidence="A simulation of flows that pick paths at random",
)
def hashed_efficiency() -> Expr:
    """Lower bound on the share of the paths' capacity that hashed flows reach.

    The paths limit the flows, and the transfer ends when the busiest path has finished.

    >>> show(laws.hashed_efficiency(flows=200, paths=4), "%")
    '80.3%'
    """
    return flows / (paths * busiest_path_bound.output)


@law(
    r"\eta_\mathrm{even}",
    "",
    FRACTION,
    kind="derived",
    evidence="A count of every way to place a few flows",
)
def balanced_efficiency() -> Expr:
    """Share of the paths' capacity reached when each flow takes the emptiest path.

    The switch knows every path's load, as it does if it deals pieces out in turn.

    >>> show(laws.balanced_efficiency(flows=10, paths=4), "%")
    '83.3%'
    """
    return flows / (paths * ceiling(flows / paths))
