"""The laws held against other clusters, with the assumptions that the book uses for Prometheus."""

from collections.abc import Mapping
from typing import Any, Literal

import pandas as pd
from numpy.typing import ArrayLike

from ...core.graph import Graph, by_law
from ...core.intervals import Floats
from ...data import figures, values
from ...data.recovery import RECOVERY
from ...models import laws
from ...planner.sweeps import every_combination

Boundary = Literal["GPU", "rack", "IT", "site"]

_SITES = {
    "Colossus 2": "colossus2",
    "Rainier": "rainier",
    "Fairwater Atlanta": "fairwater",
    "Prometheus": "epoch",
    "Abilene": "abilene",
}
_FABRIC = {
    "radix": "nsf_switch_ports",
    "port_rate": "nsf_port_rate",
    "oversubscription": "fabric_taper",
    "copper_share": "fabric_copper_share",
    "switch_power": "switch_base_power",
    "optic_power": "pluggable_power",
}
_POWER = Graph.of(
    laws.endpoints,
    laws.clos_switches,
    laws.clos_optics,
    laws.cluster_power,
    laws.network_power,
    laws.site_power,
).joined({"domain_power": by_law(laws.domain_power_budget), "tiers": by_law(laws.clos_tiers)})


def _corners(ids: Mapping[str, str]) -> dict[str, Floats]:
    """Inputs as columns, with each assumed figure at either end of its range."""
    named = {name: figures[id] for name, id in ids.items()}
    return every_combination(
        {n: f.printed.interval if f.kind == "assumed" else [f.value] for n, f in named.items()}
    )


def sites() -> pd.DataFrame:
    """Epoch AI's estimates of each site's `IT` and `site` power on one day, the largest first."""
    rows = {
        name: values(IT=f"{id}_it_power", site=f"{id}_site_power") for name, id in _SITES.items()
    }
    return pd.DataFrame(rows).T.sort_values("IT", ascending=False)


def _power_figures(chip: str) -> dict[str, str]:
    return _FABRIC | {
        "installed_gpus": "building_gpus",
        "domain_gpus": "previous_domain_gpus" if chip == "h100" else "domain_gpus",
        "gpu_power": f"{chip}_power",
        "host_power": "any_host_power" if chip == "h100" else "host_power",
        "nic_bandwidth": f"{chip}_nic",
        "pue": "site_pue",
    }


def _power(inputs: Mapping[str, ArrayLike]) -> dict[Boundary, Any]:
    known = _POWER.at(inputs)
    known.check(*_POWER)
    gpus = known["installed_gpus"]
    return {
        "GPU": known["gpu_power"],
        "rack": known["cluster_power"] / gpus,
        "IT": (known["cluster_power"] + known["network_power"]) / gpus,
        "site": known["site_power"] / gpus,
    }


def power(chip: str) -> dict[Boundary, float]:
    """Rated power for each installed GPU within each boundary, with assumptions at their middles.

    The racks are NVIDIA's stock ones, and the fabric is that of one of Prometheus's buildings.
    """
    return _power(values(**_power_figures(chip)))


def power_range(chip: str, boundary: Boundary) -> tuple[float, float]:
    """The least and greatest `power` that the assumed ranges allow."""
    powers = _power(_corners(_power_figures(chip)))[boundary]
    return powers.min(), powers.max()


def power_tests() -> pd.DataFrame:
    """Each peer's power for a GPU (`value`), and the laws' `low` and `high` at its `boundary`.

    `miss` is the share by which the peer's figure lies above (+) or below (-) that range.
    """

    def each(power: str, gpus: str) -> float:
        return figures[power].value / figures[gpus].value

    campus = each("abilene_supply", "abilene_building_gpus") / figures.abilene_buildings.value
    cases: list[tuple[str, str, Boundary, float]] = [
        ("Colossus 1 racks", "h100", "rack", each("colossus1_power", "colossus1_gpus")),
        ("Colossus 1 site", "h100", "site", each("colossus1_supply", "colossus1_gpus")),
        (
            "Colossus 2 GB200",
            "gb200",
            "rack",
            each("colossus2_gb200_power", "colossus2_gb200_gpus"),
        ),
        (
            "Colossus 2 GB300",
            "gb300",
            "rack",
            each("colossus2_gb300_power", "colossus2_gb300_gpus"),
        ),
        ("Fairwater rack", "gb300", "rack", each("fairwater_rack_power", "domain_gpus")),
        (
            "Abilene building",
            "gb200",
            "IT",
            each("abilene_building_power", "abilene_building_gpus"),
        ),
        ("Abilene site", "gb200", "site", campus),
    ]
    rows = {}
    for name, chip, boundary, value in cases:
        low, high = power_range(chip, boundary)
        miss = value / min(max(value, low), high) - 1
        rows[name] = (chip, boundary, value, low, high, miss)
    columns = ["chip", "boundary", "value", "low", "high", "miss"]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)


def _run_figures() -> dict[str, str]:
    return RECOVERY | {"gpu_mtbi": "mtbi_training", "active_gpus": "microsoft_gpus"}


def _run(inputs: Mapping[str, Any], drops_replicas: bool) -> dict[str, Any]:
    """The inputs of the laws of recovery, as the ledger sets them up for Meta's goodput."""
    wide = inputs["wide_share"] if drops_replicas else 1
    stop = wide * inputs["restart_time"] + (1 - wide) * inputs["stall_time"]
    mtbf = laws.mtbf_from_wall_clock(job_mtbi=laws.job_mtbi.apply(inputs), restart_time=stop)
    return {**inputs, "wide_share": wide, "job_mtbf": mtbf}


def goodput(drops_replicas: bool = False) -> float:
    """Goodput of a job of Microsoft's size at Meta's MTBI. By default every fault rolls it back."""
    return float(laws.recovery_goodput.apply(_run(values(**_run_figures()), drops_replicas)))


def goodput_range() -> tuple[float, float]:
    """The least and greatest `goodput` that the assumed ranges allow."""
    goodputs = laws.recovery_goodput.apply(_run(_corners(_run_figures()), drops_replicas=False))
    return goodputs.min(), goodputs.max()


def run_length() -> float:
    """The wall-clock time of Microsoft's run, from the time that it lost and its goodput."""
    return figures.microsoft_lost_time.value / (1 - figures.microsoft_goodput.value)


def lost_time() -> pd.DataFrame:
    """The time lost in Microsoft's run by kind, as it measured and as the laws give.

    Microsoft counts the pauses for checkpoints among its slow steps, so the laws' are put there.
    """
    run = _run(values(**_run_figures()), drops_replicas=False)
    running, working, kept = (
        law.apply(run) for law in (laws.running_share, laws.working_share, laws.kept_share)
    )
    shares = [1 - running, running * working * (1 - kept), running * (1 - working), 0]
    named = [figures[f"microsoft_{kind}_time"].value for kind in ("stopped", "redone", "slow")]
    return pd.DataFrame(
        {
            "Microsoft": [*named, figures.microsoft_lost_time.value - sum(named)],
            "Our laws": [share * run_length() for share in shares],
        },
        index=["Stopped", "Redoing work", "Slow steps", "Not itemised"],
    )
