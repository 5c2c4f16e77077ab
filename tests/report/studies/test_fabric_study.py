import itertools
from collections import Counter

import pytest

from prometheus_model import laws
from prometheus_model.report.diagrams import fabric as diagram
from prometheus_model.report.studies import fabric


def test_the_busiest_load_matches_a_count_of_every_placement():
    busiest = [max(Counter(ways).values()) for ways in itertools.product(range(4), repeat=6)]
    assert fabric.busiest_load(6, 4) == pytest.approx(sum(busiest) / len(busiest), rel=0.04)


def test_the_imbalance_is_that_of_metas_simulation():
    assert 1.2 < fabric.busiest_load(1000, 16) / (1000 / 16) < 1.3


def test_the_slowest_speed_matches_the_chances_of_crowding():
    crowding = laws.crowding_probability(flows=512, paths=32, path_flows=range(512))
    assert fabric.slowest_speed(16) == pytest.approx(16 / crowding.sum(), rel=0.03)


def test_more_pieces_and_more_choice_help_but_never_pass_full_speed():
    speeds = fabric.speeds_by_pieces(32)
    assert list(speeds.index) == [1, 2, 4, 8, 16, 32]
    assert all(speeds[way].is_monotonic_increasing for way in speeds)
    assert speeds.eval("bound < hashed < adaptive < 1").all()


@pytest.mark.parametrize("pieces", [1, 16])
def test_a_typical_trial_carries_all_the_traffic_and_is_about_as_slow_as_the_mean(pieces):
    loads = fabric.typical_loads(pieces)
    assert loads.sum() == len(loads) == fabric.leaf_uplinks() == 32
    assert 1 / loads.max() == pytest.approx(fabric.slowest_speed(pieces), rel=0.2)


def test_the_drawn_clos_uses_every_port_once():
    links = diagram._links()
    ports = Counter(end for link in links for end in link)
    assert len(set(links)) == len(links)
    assert Counter(ports.values()) == {1: 16, 4: 20}
