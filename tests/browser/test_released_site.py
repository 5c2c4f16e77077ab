"""The addresses that the released docs give still lead where they did."""

import csv
import json
import re

from surface import released

from hosting import ROOT
from planner_helpers import read_out, results_of

SITE = released("addresses")


def test_pages_and_downloads_keep_their_addresses(html):
    assert [name for name in SITE["files"] if not (html / name).is_file()] == []
    workflow = (ROOT / ".github/workflows/book.yml").read_text("utf-8")
    assert "_build/html/prometheus-derived.pdf" in workflow


def test_rows_and_laws_keep_their_anchors(html):
    for name in SITE.keys() - {"files"}:
        anchors = re.findall(r' id="([^"]+)"', (html / name).read_text("utf-8"))
        assert set(SITE[name]) - set(anchors) == set(), name


def test_the_ledgers_downloads_keep_their_fields(html):
    header = next(csv.reader((html / "_static/ledger.csv").read_text("utf-8-sig").splitlines()))
    first, *_ = json.loads((html / "_static/ledger.json").read_text("utf-8"))
    assert set(released("columns")["verify"]) <= set(header) & set(first)


def test_a_shared_address_sets_the_calculator_as_it_did(page, site):
    settings = "platform=Clemente&active_gpus=50000&gpu_mtbi=30000&restart_time=90&stall_time=20"
    page.goto(f"{site}book/calculator.html?{settings}")
    assert read_out(page) == results_of(
        platform="Clemente",
        active_gpus=50_000,
        gpu_mtbi="30k GPU-hours",
        restart_time="90 s",
        stall_time="20 s",
    )
