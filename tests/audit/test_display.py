"""An audit in the terminal, in a notebook and as a page."""

import pickle
import re
import sys

import pytest
from bs4 import BeautifulSoup

from prometheus_model import verify

MARKUP = "<script>alert(1)</script><img src=x>"
CLAIMS = f"""id,published,formula,statement,source,readings,basis
gpus,72,,,A keynote,,
each,192 GB,,{MARKUP},{MARKUP},,{MARKUP}
fine,13.8 TB,gpus * each,,,,
{MARKUP},13.4 TB,gpus * each,,,{MARKUP}: gpus * gb200_hbm,
wrong,20 TB,gpus * each,From $5 to $6,,,
"""


def test_the_table_has_both_intervals_and_mismatches_first(run, write):
    header, _, *rows = run("verify", write(CLAIMS)).out.split("\n\n")[1].splitlines()
    cells = [re.split(r"  +", row) for row in rows]
    assert [row[0] for row in cells] == ["wrong", MARKUP, "fine", "gpus", "each"]
    assert cells[0][1:6] == ["20 TB", "19.5 to 20.5", "13.82 TB", "13.79 to 13.86", "discrepant"]
    assert rows[0].index("discrepant") == rows[3].index("given") == header.index("Verdict")


def test_the_table_fits_a_narrow_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    out = run("verify").out
    assert max(map(len, out.splitlines())) <= 80
    assert "1,425 to 1,575" in out


def test_a_figures_own_sentence_follows_the_standard_one(run, write):
    path = write("id,published,formula,explanation\na,2.0\nb,4.0,2 * a,Mine.")
    assert verify(path).b.explanation == "Mine."
    assert re.search(r"b: The other .* agrees with .*\. Mine\.", run("verify", path).out)


def assert_only_text(html):
    page = BeautifulSoup(html, "html.parser")
    assert not page.select("script, img, link, iframe, [src]")
    assert MARKUP in page.get_text()
    return page


def test_a_report_has_verdicts_working_sources_and_a_chart(run, write, tmp_path):
    result = run("verify", write(CLAIMS), "--report", tmp_path / "a.html", "--format", "json")
    assert len(result.json) == 5
    page = assert_only_text((tmp_path / "a.html").read_text("utf-8"))
    assert page.select_one(".pm-verdict").text == "discrepant"
    assert "gpus * each gives 13.82 TB" in page.get_text()
    assert all(source in page.get_text() for source in ("A keynote", "dgxc-benchmarking"))
    assert "From $5 to $6 (20 TB)" in page.select_one("svg").get_text()
    marks = page.select("a.pm-mark")
    assert len(marks) == 5
    for mark in marks:
        row = page.select_one(mark["href"])
        assert f"pm-{row.select_one('.pm-verdict').text}" in mark["class"]


def test_a_report_takes_a_title_and_draws_what_is_implied(run, write, tmp_path):
    path = write("id,published,formula,kind\nu,1 to 9,,assumed\na,over 3,u\nb,under 5,u")
    run("verify", path, "--report", tmp_path / "a.html", "--title", MARKUP)
    page = assert_only_text((tmp_path / "a.html").read_text("utf-8"))
    assert page.h1.text == page.title.text == MARKUP
    assert "All at once: 3 to 5" in page.select_one("svg").get_text().replace("\xa0", " ")
    assert len(page.select("a.pm-mark")) == 2  # an assumption is no figure
    assert "needs --report" in run("verify", "--title", "x").err


def test_the_csv_names_each_figure_and_cites_its_source_in_full(run):
    header, first, *_ = run("verify", "--format", "csv").out.splitlines()
    assert header.startswith("id,statement,published,verdict")
    assert "Inside Prometheus" in first


@pytest.mark.parametrize("rows", ["a,1", "a,0,1 - 1", "a,-3 dBm,'1 mW'", "a,5,1/(b-2.01)\nb,2.0"])
def test_a_report_is_written_whatever_there_is_to_draw(run, write, tmp_path, rows):
    path = write("id,published,formula\n" + rows)
    assert run("verify", path, "--report", tmp_path / "a.html").status == 0
    assert "<h2>Verdicts" in (tmp_path / "a.html").read_text("utf-8")


def test_a_report_says_what_a_change_moved(run, tmp_path):
    run("verify", "host_power=800 W", "--report", tmp_path / "a.html")
    text = (tmp_path / "a.html").read_text("utf-8")
    assert all(words in text for words in ("moved 1 verdict", "changed from 467 to 517 W"))


def test_a_report_never_replaces_its_claims(run, write, tmp_path):
    path = write(CLAIMS, "claims.html")  # an ending that a report may have
    assert "is an input" in run("verify", path, "--report", path).err
    assert "cannot write" in run("verify", path, "--report", tmp_path / "no" / "a.html").err
    assert path.read_text() == CLAIMS


def test_a_ledger_and_a_check_are_tables_in_a_notebook(write):
    checks = verify(write(CLAIMS))
    assert len(assert_only_text(checks._repr_html_()).select(".pm-ledger tbody")) == 5
    page = BeautifulSoup(checks.wrong._repr_html_(), "html.parser")
    assert "From $5 to $6" in page.select_one("table.mathjax_ignore").get_text()
    assert "allow 19.5 to 20.5 TB" in page.get_text()


def test_a_ledger_and_its_checks_pickle(write):
    claims = write('id,published,formula\nEach,186 GB,\ntotal,13.4 TB,"domain_hbm(72, EACH)"\n')
    for ledger in (verify(), verify(changes={"rack_reserve": "5%"}), verify(claims)):
        copy = pickle.loads(pickle.dumps(ledger))
        assert [c.to_dict() for c in copy.values()] == [c.to_dict() for c in ledger.values()]
        assert copy._repr_html_() == ledger._repr_html_()
