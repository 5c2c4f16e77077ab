import math

import pytest

from prometheus_model import figures, quantity, verify
from prometheus_model.report.studies import backbone


@pytest.fixture(scope="module")
def job():
    return backbone.example_job("Dense")


def test_the_far_link_is_metas_longest_at_its_thinnest():
    assert backbone.far_link() == {"distance": 100_000, "site_bandwidth": quantity("2 Pb/s")}


def test_sending_is_free_until_it_outlasts_the_slack(job):
    just_enough = job.one_site["gradient_size"] / job.slack
    assert 0 < job.slack < job.one_site["step_time"]
    assert job.slowdown(site_bandwidth=1.02 * just_enough) == pytest.approx(job.slowdown())
    assert job.slowdown(site_bandwidth=0.98 * just_enough) > 10 * job.slowdown()


def test_a_stream_pays_about_a_millisecond_a_step_for_100_km(job):
    assert job.slowdown() * job.one_site["step_time"] == pytest.approx(1e-3, rel=0.15)


@pytest.mark.parametrize("rounds", [1, 1000])
def test_the_reach_is_where_the_loss_is_passed(job, rounds):
    reach = job.reach(0.01, rounds)
    near, far = (job.slowdown(distance=x, sync_rounds=rounds) for x in (reach, 1.01 * reach))
    assert near < 0.01 < far


def test_half_the_slack_needs_nearly_twice_the_bandwidth(job):
    least = job.least_bandwidth(0.01)
    assert job.slowdown(site_bandwidth=least) < 0.01 < job.slowdown(site_bandwidth=0.99 * least)
    assert 1.9 < job.least_bandwidth(0.01, slack_share=0.5) / least < 2


def test_nothing_meets_a_loss_that_light_alone_exceeds(job):
    assert job.least_bandwidth(1e-6) == math.inf
    assert job.reach(1e-6, slack_share=0) == 0


def test_epoch_ais_ring_barely_depends_on_the_number_of_sites():
    for sites in (24, 100, 1000):
        assert backbone.epoch_ring_time(2, sites) == pytest.approx(0.22, rel=0.06)


def test_the_parts_of_the_fibre_add_up_to_the_ledgers():
    parts = backbone.lit_fibre(figures.uplink_length.value)
    assert sum(parts) == pytest.approx(verify().fibre_length.as_worded.value, rel=1e-4)
