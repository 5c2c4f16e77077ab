"""The ledger's filter and downloads, and the whole-cluster calculator."""

import csv
import io
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from prometheus_model import plan_cluster, verify

ROWS = ".pm-ledger tbody[id]:visible"


def showing(page):
    return page.locator(ROWS).evaluate_all("rows => rows.map(row => row.id)")


def test_the_ledger_is_searched_and_filtered(page, site):
    page.goto(site + "book/ledger.html")
    assert showing(page) == list(verify())
    page.select_option("[name=subject]", "racks")
    page.select_option("[name=verdict]", "reinterpreted")
    assert showing(page) == ["example_overhead", "example_slice_overhead"]
    page.fill("[name=words]", "12.5% RUNNING")
    assert showing(page) == ["example_slice_overhead"]
    expect(page.locator(".pm-filter output")).to_have_text(f"1 of {len(verify())} figures")
    expect(page.locator("section#compute")).to_be_hidden()
    page.evaluate("location.hash = 'zr_threshold'")
    expect(page.locator("#zr_threshold")).to_be_in_viewport()
    page.click("#zr_threshold a.pm-link")
    assert page.url.endswith("ledger.html#zr_threshold")


def test_the_ledger_downloads(page, site):
    page.goto(site + "book/ledger.html")
    texts = {}
    for kind in ("CSV", "JSON"):
        with page.expect_download() as download:
            page.get_by_role("link", name=kind, exact=True).click()
        texts[kind] = Path(download.value.path()).read_text("utf-8-sig")
    expected = {id: check.verdict for id, check in verify().items()}
    for rows in (csv.DictReader(io.StringIO(texts["CSV"])), json.loads(texts["JSON"])):
        assert {row["id"]: row["verdict"] for row in rows} == expected


def read_out(page):
    page.wait_for_function("document.querySelector('.pm-chart').view")
    script = "i => document.querySelector('.pm-chart').view.signal(`result_${i}`)"
    return [page.evaluate(script, index) for index in range(7)]


def planned(**inputs):
    plan = plan_cluster(step_time="1 s", **inputs)
    fields = {"goodput": 0.01, "job_mtbi_s": 60, "interruptions_per_day": 1, "domains": 1}
    fields |= {"racks": 1, "rack_power_w": 1e6, "site_power_w": 1e6}
    return pytest.approx([plan[name] / unit for name, unit in fields.items()], rel=1e-6)


def test_the_cluster_calculator_is_the_planner_and_its_address_can_be_shared(page, site):
    page.goto(site + "book/calculator.html")
    assert read_out(page) == planned()
    page.select_option(".pm-chart select", "San Miguel")
    for label, value in (("Active GPUs", "250000"), ("Restart of the whole job", "90")):
        page.get_by_role("spinbutton", name=label).fill(value)
        page.keyboard.press("Tab")
    page.wait_for_url("**restart_time=90&**")
    expected = planned(platform="San Miguel", active_gpus=250_000, restart_time=90)
    assert read_out(page) == expected
    page.goto(page.url)
    assert read_out(page) == expected
    expect(page.locator(".pm-chart select")).to_have_value("San Miguel")


def test_a_damaged_address_gives_the_defaults_or_the_nearest_end(page, site):
    page.goto(site + "book/calculator.html?platform=x&gpu_mtbi=lots&stall_time=-1&active_gpus=1e99")
    assert read_out(page) == planned(active_gpus=2e6)
