"""Every page of the site, in Chromium, with the network cut."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from sphinx_external_toc.parsing import parse_toc_yaml

import checks
from hosting import PHONE, ROOT, offline_page
from prometheus_model import verify

PAGES = [*parse_toc_yaml(ROOT / "_toc.yml"), "search"]


@pytest.fixture(scope="module")
def specs(html):
    """The charts of each page."""
    pages = ((html / f"{name}.html").read_text("utf-8") for name in PAGES)
    spec = '<script type="application/json">(.*?)</script>'
    return [list(map(json.loads, re.findall(spec, page))) for page in pages]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_sound(page, site, html, name):
    found = checks.visit(page, site, f"{name}.html")
    found += checks.charts_without_pictures((html / f"{name}.html").read_bytes())
    assert not found, "\n".join(found)


def test_no_page_is_left_out(html):
    built = {path.relative_to(html).with_suffix("").as_posix() for path in html.rglob("*.html")}
    assert {name for name in built if not name.startswith("_")} == {*PAGES, "index"}


def test_the_root_leads_to_the_first_page(page, site):
    page.goto(site)
    page.wait_for_url(f"{site}book/index.html")


def test_enough_charts_are_interactive(specs):
    assert sum('"tooltip":' in json.dumps(spec) for charts in specs for spec in charts) >= 25
    assert sum(any("sliders" in s.get("usermeta", {}) for s in charts) for charts in specs) >= 10


def test_no_axis_is_labelled_with_exponents(html):
    pages = (path.read_text("utf-8") for path in html.glob("book/*.html"))
    labels = [label for page in pages for label in re.findall(r"<text [^>]*>([^<]*)", page)]
    assert labels
    assert not [label for label in labels if re.search(r"\de[-+−]\d", label)]


def test_a_line_never_parts_a_unit_from_its_number_or_a_stop_from_its_formula(html):
    soup = BeautifulSoup((html / "book/racks.html").read_bytes(), "html.parser")
    assert r"\(r\)." in [span.text for span in soup.select(".pm-unbroken")]
    assert "over 100\u00a0km" in (html / "book/tour.html").read_text("utf-8")


def test_a_phones_first_screen_says_what_prometheus_is_and_what_does_not_hold(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}book/index.html")
    failing = [id for id, check in verify().items() if check.attempts and not check.as_worded.holds]
    named = (page.locator(f"article li a[href$='#{id}']") for id in failing)
    for part in (page.get_by_text("Prometheus is Meta"), *named, page.locator(".pm-map dl")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.locator(".pm-map a.pm-mark").count() == len(verify())


def test_no_picture_has_a_ground_of_its_own(page, site):
    for name in ("ledger", "index"):
        page.goto(f"{site}book/{name}.html")
        grounds = page.locator("article svg > rect:first-child[fill=white]")
        assert set(grounds.evaluate_all("all => all.map(e => getComputedStyle(e).fill)")) == {
            "none"
        }


def test_enough_chapters_have_a_diagram(html):
    assert sum('class="pm-diagram"' in p.read_text("utf-8") for p in html.glob("book/*.html")) >= 9


def test_a_page_follows_a_dark_system(browser, site):
    with offline_page(browser, site, color_scheme="dark") as page:
        page.goto(f"{site}docs/commands.html")
        assert page.locator("html").get_attribute("data-theme") == "dark"


def test_charts_show_without_javascript(browser, site):
    with offline_page(browser, site, java_script_enabled=False) as page:
        page.goto(f"{site}book/mtbi.html")
        pictures = page.locator(".pm-static svg").all()
        assert len(pictures) == page.locator(".pm-chart").count() > 0
        assert all(picture.bounding_box()["height"] > 100 for picture in pictures)
        label = page.locator(".pm-static text").first
        ink = label.evaluate(
            "e => [getComputedStyle(e).fill, getComputedStyle(document.body).color]"
        )
        assert ink[0] == ink[1]


def test_the_phone_menu_and_the_theme_switch_work(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}docs/commands.html")
    assert page.locator(".theme-switch:visible").count() == 1
    page.locator(".theme-switch-button").click()
    assert page.locator("html").get_attribute("data-theme") == "dark"
    page.locator(".primary-toggle").click()
    page.locator("#pst-primary-sidebar-modal a[href$='mtbi.html']").click()
    page.wait_for_url("**/book/mtbi.html")


@pytest.mark.parametrize(
    ("drawer", "link", "heading"),
    [("secondary", "a[href='#problems']", "#problems > h2"), ("primary", "a.current", "h1")],
)
def test_a_phones_drawer_closes_after_a_tap_on_a_link(browser, site, drawer, link, heading):
    with offline_page(browser, site, has_touch=True) as page:
        page.set_viewport_size(PHONE)
        page.goto(f"{site}book/mtbi.html#a-real-fault-log")
        page.locator(f".{drawer}-toggle").tap()
        page.locator(f"#pst-{drawer}-sidebar-modal {link}").tap()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator(f"article {heading}")).to_be_in_viewport()
