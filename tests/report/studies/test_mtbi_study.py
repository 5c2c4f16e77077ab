import numpy as np
import pytest
from scipy import stats

from prometheus_model import figures, quantity
from prometheus_model.report.studies import mtbi

HOUR = 3600


def test_the_target_is_the_one_that_meta_also_gives_in_gpu_hours():
    history = mtbi.history()
    low, high = figures.mtbi_target.printed.interval
    assert low < history["Target"] < high
    assert history.is_monotonic_increasing


def test_the_limits_are_where_the_count_becomes_unlikely():
    exposure = 2048 * quantity("30 days")
    found = mtbi.estimate(2048, quantity("30 days"), 12)
    assert stats.poisson.cdf(12, exposure / found["low"]) == pytest.approx(0.025)
    assert stats.poisson.sf(11, exposure / found["high"]) == pytest.approx(0.025)


def test_llama_3_stopped_about_every_three_hours():
    assert mtbi.llama3()["value"] / 16_384 == pytest.approx(3 * HOUR, rel=0.05)
    assert mtbi.llama3("llama3_all_interruptions")["value"] < mtbi.llama3()["value"]


def test_other_clusters_give_back_what_their_sources_say():
    hours = mtbi.other_clusters()["value"] / HOUR
    assert hours["Nebius"] / 3000 == pytest.approx(56.6)
    assert hours["CoreWeave"] / 1024 / 24 == pytest.approx(3.66)
    assert 1000 * 8 * 24 / hours["Meta RSC-1"] == pytest.approx(6.5)


def test_the_figures_for_stepfun_agree_with_the_summary_of_its_log():
    for part in ("report", "without_tests"):
        log = mtbi.fault_log(part)
        assert mtbi.stepfun(log.faults)["value"] / HOUR == pytest.approx(log.mtbi_gpu_hours)
    assert mtbi.stepfun() == mtbi.stepfun(mtbi.fault_log().faults)


def test_the_shares_of_causes_are_those_that_the_paper_prints():
    shares = mtbi.cause_shares()
    assert (shares["HBM"], shares["Software"]) == pytest.approx((0.172, 0.129), abs=5e-4)


def test_both_curves_have_one_mean_and_the_log_needs_more_spares():
    short = mtbi.shortages()
    assert list(short.sum()) == pytest.approx([mtbi.fault_log().down_at_once_mean] * 2, rel=1e-4)
    assert list((short <= 1 - mtbi.COVER).idxmax()) == [31, 17]


def test_long_repairs_alone_do_not_need_more_spares_than_the_binomial():
    """Faults at random times, with the log's median and mean repair times."""
    log, random, days = mtbi.fault_log(), np.random.default_rng(0), 200_000
    starts = random.uniform(0, days, round(days * log.faults / log.span_days))
    spread = np.sqrt(2 * np.log(log.repair_mean_hours / log.repair_median_hours))
    ends = starts + random.lognormal(np.log(log.repair_median_hours / 24), spread, len(starts))
    times = np.arange(days / 10, days)
    down = np.searchsorted(np.sort(starts), times) - np.searchsorted(np.sort(ends), times)
    assert np.quantile(down, mtbi.COVER) == pytest.approx(log.independent_p99, abs=1)
