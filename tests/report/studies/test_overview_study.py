from prometheus_model import verify
from prometheus_model.report.studies import overview


def test_the_tally_accounts_for_every_figure_once():
    tally, checks = overview.tally(), verify().values()
    assert tally.tested + tally.given == len(checks)
    assert tally.holding == sum(bool(c.attempts) and c.as_worded.holds for c in checks)
    assert ["example_overhead", "example_slice_overhead"] in tally.findings


def test_what_a_figure_allows():
    assert overview.allowed_by("13.4 TB") == "13.35 to 13.45 TB"
