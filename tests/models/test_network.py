"""The fabric, its routing and the backbone, each against something independent."""

import itertools

import numpy as np
import pandas as pd
import pytest

from prometheus_model import (
    figures,
    laws,
    quantity,
)
from prometheus_model.data import values
from prometheus_model.simulate.flows import path_loads


@pytest.mark.evidence("clos_capacity", "clos_tiers", "clos_links", "clos_switches")
@pytest.mark.parametrize(
    ("tiers", "endpoints", "switches", "links"), [(2, 2048, 96, 2048), (3, 65536, 5120, 131072)]
)
def test_fat_trees_match_the_table_of_zhao_et_al(tiers, endpoints, switches, links):
    shape = {"tiers": tiers, "oversubscription": 1}
    assert laws.clos_capacity(radix=64, **shape) == endpoints
    assert laws.clos_switches(endpoints=endpoints, radix=64, **shape) == switches
    assert laws.clos_links(endpoints=endpoints, **shape) - endpoints == links
    needed = laws.clos_tiers(endpoints=[endpoints, endpoints + 1], radix=64, oversubscription=1)
    assert list(needed) == [tiers, tiers + 1]


@pytest.mark.evidence("clos_capacity", "clos_tiers", "clos_links", "clos_switches", "clos_optics")
@pytest.mark.parametrize(("radix", "up"), [(4, 2), (8, 4), (8, 2), (12, 3), (16, 2)])
def test_a_wired_up_clos_has_the_counts_that_the_laws_give(radix, up):
    half, links = radix // 2, []
    for pod, leaf, i in itertools.product(range(radix), range(radix - up), range(half)):
        links += [
            (("gpu", pod, leaf, i), ("leaf", pod, leaf)),
            (("leaf", pod, leaf), ("mid", pod, i)),
        ]
    for pod, i, j in itertools.product(range(radix), range(half), range(up)):
        links.append((("mid", pod, i), ("top", i, j)))
    ports = pd.Series([end for link in links for end in link]).value_counts()
    gpus, switches = (ports == 1).sum(), (ports == radix).sum()
    assert gpus + switches == len(ports)
    shape = {"tiers": 3, "oversubscription": (radix - up) / up}
    assert laws.clos_capacity(radix=radix, **shape) == pytest.approx(gpus)
    assert laws.clos_switches(endpoints=gpus, radix=radix, **shape) == switches
    assert laws.clos_links(endpoints=gpus, **shape) == pytest.approx(len(links))
    needed = laws.clos_tiers(
        endpoints=[gpus, gpus + 1], radix=radix, oversubscription=shape["oversubscription"]
    )
    assert list(needed) == [3, 4]
    between_switches = sum(link[0][0] != "gpu" for link in links)
    optics = laws.clos_optics(endpoints=gpus, copper_share=[0, 1], **shape)
    assert optics == pytest.approx([2 * len(links), 2 * between_switches])


def test_the_ports_of_dsfs_switches_give_its_published_counts():
    hosts, up, spine = (
        2 * figures[f"dsf_{kind}_ports"].value for kind in ("host", "uplink", "fabric")
    )
    racks = figures.dsf_rack_switches.value
    assert racks * hosts == figures.dsf_gpus.value == 18_432
    assert up == figures.dsf_zone_switches.value
    assert racks / figures.dsf_zones.value == spine / 2


@pytest.mark.evidence("used_path_share", "balanced_efficiency")
@pytest.mark.parametrize(("flows", "paths"), [(2, 5), (5, 3), (6, 3), (5, 4)])
def test_routing_matches_every_way_to_place_the_flows(flows, paths):
    ways = itertools.product(range(paths), repeat=flows)
    loads = np.array([np.bincount(way, minlength=paths) for way in ways])
    given = {"flows": flows, "paths": paths}
    assert laws.used_path_share(**given) == pytest.approx((loads > 0).mean())
    best = loads.mean() / loads.max(axis=1).min()
    assert laws.balanced_efficiency(**given) == pytest.approx(best)


@pytest.mark.evidence(
    "used_path_share", "crowding_probability", "busiest_path_bound", "hashed_efficiency"
)
@pytest.mark.parametrize(("flows", "paths"), [(8, 8), (32, 32), (512, 32), (100, 4), (20, 64)])
def test_hashing_matches_a_simulation(flows, paths):
    loads, given = path_loads(flows, paths), {"flows": flows, "paths": paths}
    busiest = loads.max(axis=1).mean()
    assert (loads > 0).mean() == pytest.approx(laws.used_path_share(**given), abs=0.01)
    estimate = laws.crowding_probability(**given, path_flows=np.arange(flows)).sum()
    assert 0.94 * busiest < estimate < 1.01 * busiest
    assert busiest < laws.busiest_path_bound(**given) < 1.6 * busiest
    assert laws.hashed_efficiency(**given) < flows / paths / busiest


@pytest.mark.evidence("busiest_path_bound", "hashed_efficiency")
def test_the_bounds_are_tight_for_many_flows():
    given = {"flows": 32_000, "paths": 32}
    loads = np.random.default_rng(0).multinomial(32_000, [1 / 32] * 32, 2000)
    busiest = loads.max(axis=1).mean()
    assert busiest < laws.busiest_path_bound(**given) < 1.03 * busiest
    assert 0.97 < laws.hashed_efficiency(**given) / (1000 / busiest) < 1


def test_the_mean_hashed_flow_is_twice_as_fast_as_the_slowest():
    loads = path_loads(32, 32)
    speeds = 1 / np.array([np.repeat(row, row) for row in loads])
    assert speeds.mean() == pytest.approx(laws.used_path_share(flows=32, paths=32), abs=0.005)
    assert speeds.mean() == pytest.approx(0.64, abs=0.01)
    assert speeds.min(axis=1).mean() == pytest.approx(0.29, abs=0.01)


def test_a_flow_that_sees_every_path_is_balanced():
    busiest = path_loads(21, 4, choices=100, trials=20).max()
    assert laws.balanced_efficiency(flows=21, paths=4) == 21 / 4 / busiest


@pytest.mark.evidence("lossless_headroom", "lossless_reach")
def test_headroom_is_what_a_pipe_of_packets_delivers_after_a_pause():
    rate, packet, delay = 1e11, 4096, 2000 * 1.468 / 299792458
    sent = np.arange(10**5) * packet / rate
    pause = 1e-3
    late = (sent + delay > pause) & (sent < pause + delay)
    link = {"port_rate": "800G", "group_index": 1.468}
    headroom = laws.lossless_headroom(distance="2 km", **link)
    assert late.sum() * packet == pytest.approx(headroom, abs=packet)
    reach = laws.lossless_reach(buffer_size=64 * late.sum() * packet, lossless_ports=64, **link)
    assert reach == pytest.approx(2000, rel=1 / late.sum())


def test_the_assumed_uplinks_are_short_enough_for_a_shallow_buffer():
    reach = laws.lossless_reach(
        **values(
            buffer_size="spectrum4_buffer",
            lossless_ports="nsf_switch_ports",
            port_rate="nsf_port_rate",
            group_index="fibre_group_index",
        )
    )
    assert figures.uplink_length.printed.interval.high <= reach


def test_a_fibre_pair_is_added_when_the_band_is_full():
    band = {"port_rate": "800G", "band_width": "4.8 THz", "channel_spacing": "150 GHz"}
    full = quantity("25.6 Tb/s")
    assert list(laws.fibre_pairs(region_pair_bandwidth=[full, full + 1e6], **band)) == [1, 2]
