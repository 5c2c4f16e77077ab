"""Where a plan's GPUs, its power and its time go, as further nodes of its graph."""

from prometheus_model.core.graph import Computed, Graph, by_law
from prometheus_model.models import laws
from prometheus_model.models.planning import counts

# The share of the time that is left by each loss, in the order that they are taken off.
_LEFT_BY = {
    "Waiting for repairs": "supplied_share",
    "Restarts": "running_share",
    "Dropped replicas": "undropped_share",
    "Work done again": "kept_share",
    "Saves": "working_share",
}


def _times(count: str, each: str) -> Computed:
    return by_law(counts.product, count=count, each=each)


def _less(count: str, part: str) -> Computed:
    return by_law(counts.remainder, count=count, part=part)


def _time_lost() -> Graph:
    """Each loss, as a share of all the time, under the name of its label."""
    graph, before = Graph(), "one"
    for label, share in _LEFT_BY.items():
        after = f"left by {label}"
        graph |= {after: by_law(counts.product, count=share, each=before)}
        graph[label], before = _less(before, after), after
    return graph


ON_EACH_PLATFORM = Graph(
    reserve_domains=_less("domains", "working_domains"),
    reserve_gpus=_times("reserve_domains", "domain_gpus"),
    gpus_rating=_times("provisioned_gpus", "gpu_power"),
    gpus_power=by_law(counts.fewer, count="gpus_rating", part="rack_power"),
)
SUMMED = ("reserve_gpus", "gpus_power")
ON_THE_SITE = Graph.of(laws.running_share, laws.unstalled_share, laws.present_share).joined(
    {
        law.name: by_law(law, interval="checkpoint_interval")
        for law in (laws.kept_share, laws.working_share)
    },
    _time_lost(),
    {
        "undropped_share": _times("unstalled_share", "present_share"),
        "idle_gpus": _less("spare_gpus", "reserve_gpus"),
        "rest_of_racks": _less("rack_power", "gpus_power"),
        "outside_racks": _less("site_power", "rack_power"),
        "site_overhead": _less("outside_racks", "network_power"),
    },
)
# Each bar's title, its unit, and the node of each part.
BARS = {
    "Where the GPUs go": (
        "",
        {
            "Active": "active_gpus",
            "Spare in working domains": "idle_gpus",
            "In reserve domains": "reserve_gpus",
        },
    ),
    "Where the power goes": (
        "MW",
        {
            "GPUs, at their rating": "gpus_power",
            "Rest of the racks": "rest_of_racks",
            "Network": "network_power",
            "Cooling and losses": "site_overhead",
        },
    ),
    "Where the time goes": ("%", {"Useful work": "goodput"} | {x: x for x in reversed(_LEFT_BY)}),
}
