"""What it costs a job to be split between two sites, and the fibre that joins them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.graph import Values
from ...data import figures, values
from ...data.example_jobs import EXAMPLE_JOBS
from ...models import laws
from ...training.search import tuned

_SCAN = 4000  # points in a search, which are under 1% apart


def far_link() -> dict[str, float]:
    """BAG's longest link, with the least bandwidth that Meta's words allow."""
    least = figures.bag_bandwidth.printed.interval.low
    return values(distance="bag_max_distance") | {"site_bandwidth": least}


@dataclass(frozen=True)
class SplitJob:
    """A job that keeps its best layout for one site when it is split between two."""

    one_site: Values

    @property
    def slack(self) -> float:
        """The longest exchange between sites that can hide behind the job's own work."""
        endless = 100 * self.one_site["step_time"]
        exposed = (self.one_site | {"site_time": endless})["gradient_time"]
        return float(endless - (exposed - self.one_site["gradient_time"]))

    def slowdown(self, slack_share: float = 1, **changes: Any) -> Any:
        """The share by which a step grows over `far_link`, if only some of the slack is usable."""
        split = self.one_site | {"sites": 2} | far_link() | changes
        split |= {"site_time": split["site_time"] + (1 - slack_share) * self.slack}
        return split["step_time"] / self.one_site["step_time"] - 1

    def reach(self, loss: float, rounds: float = 1, slack_share: float = 1) -> float:
        """The greatest distance at which a step grows by less than `loss`, or 0 if none is."""
        distances = np.geomspace(1, 1e9, _SCAN)
        slower = self.slowdown(slack_share, distance=distances, sync_rounds=rounds)
        return float(distances[slower < loss].max(initial=0))

    def least_bandwidth(self, loss: float, slack_share: float = 1) -> float:
        """The least bandwidth at which a step grows by less than `loss`, or infinity if none is."""
        rates = np.geomspace(1e8, 1e18, _SCAN)
        slower = self.slowdown(slack_share, site_bandwidth=rates)
        return float(rates[slower < loss].min(initial=np.inf))


def example_job(name: str) -> SplitJob:
    """The "Dense" or the "MoE" example, on as many Catalina GPUs as Meta's example job."""
    gpus = figures.example_active_gpus.value
    return SplitJob(tuned(**EXAMPLE_JOBS[name], gpu="Catalina", gpus=gpus))


def epoch_ring_time(gradient_bytes: float, sites: int = 100) -> float:
    """The law's time for Epoch AI's ring, taking its bandwidth to be that of each direction."""
    hop = figures.epoch_ring_length.value / sites
    return float(
        laws.site_sync_time(
            sites=sites,
            gradient_size=gradient_bytes * figures.epoch_ring_parameters.value,
            site_bandwidth=2 * figures.epoch_ring_bandwidth.value,
            sync_rounds=1,
            round_trip_time=laws.round_trip_time(
                distance=hop, group_index=figures.fibre_group_index
            ),
        )
    )


def lit_fibre(uplink_length: float) -> tuple[float, float]:
    """The fleet's lit strands inside its buildings, and on the way from them to their hubs."""
    gpus, strands = round(figures.gpus_in_service.value), figures.fr4_link_fibres.value
    links = values(
        oversubscription="fabric_taper",
        copper_share="fabric_copper_share",
        link_length="fabric_link_length",
    )
    inside = laws.clos_fibre(endpoints=gpus, tiers=3, link_fibres=strands, **links)
    uplinks = laws.building_uplinks(endpoints=gpus, uplink_ratio=figures.bag_nsf_ratio)
    return float(inside), float(uplinks * strands * uplink_length)
