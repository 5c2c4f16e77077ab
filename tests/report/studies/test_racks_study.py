import pytest
from scipy import stats

from prometheus_model import figures, laws
from prometheus_model.report.studies import racks


def test_the_count_meets_metas_own():
    count = racks.count()
    assert (count.racks, count.gpus) == (523, 37_656)
    assert (count.spare_gpus, count.reserve_gpus) == (4096, 792)


def test_a_part_filled_rack_counts_as_idle():
    count = racks.count(active_gpus=100, reserve=0)
    assert (count.gpus, count.idle_gpus) == (144, 44)


def test_spare_gpus_never_raise_the_reserve_and_cannot_mend_a_whole_rack():
    table = racks.reserve_by_spare_gpus()
    assert list(table.index) == [0, 2, 4, 6, 8]
    assert table["reserve"].is_monotonic_decreasing
    assert table["down"].min() == pytest.approx(24 / 10_024, rel=1e-5)


def test_at_the_most_down_share_the_reserve_just_gives_its_cover():
    short = stats.binom.sf(11, 523, racks.most_down_share())
    assert short == pytest.approx(figures.byterobust_risk.value)


def test_single_faults_follow_the_law_and_bursts_empty_the_pool():
    law = laws.shortage_probability(units=523, spares=11, unavailability=0.008)
    low, high = racks.simulated_shortage(0.008, burst=1)
    assert low < law < high < racks.simulated_shortage(0.008, burst=2)[0]


def test_the_designs_are_the_papers_blocks():
    assert list(racks.designs().values()) == [(72, 0), (36, 0), (72, 8)]


def test_every_split_uses_metas_racks_and_none_does_worse_than_its_rules():
    splits = racks.splits()
    assert (splits["active_gpus"] / splits["slice_gpus"] + splits["spare_domains"] == 523).all()
    assert (splits["gain"].drop("Meta") > 0).all()
    at_64 = splits.loc[64]
    assert racks.wait(at_64["spare_domains"], 1) == pytest.approx(at_64["repair_wait"])
    assert racks.splits(4).loc[64, "reserve"] > at_64["reserve"]
