"""The ledger's filter, address, workings and downloads, and its tables on a phone."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hosting import DESKTOP, PHONE, ROOT
from prometheus_model import figures, verify

LEDGER = "book/ledger.html"
ROWS = ".pm-ledger tbody[id]:visible"


def showing(page):
    return page.locator(ROWS).evaluate_all("rows => rows.map(row => row.id)")


def test_the_ledger_is_searched_and_filtered(page, site):
    page.goto(site + LEDGER)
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


def test_each_count_in_the_key_shows_that_many_rows_and_each_mark_its_own(page, site):
    page.set_viewport_size(PHONE)
    page.goto(site + LEDGER)
    expect(page.locator(".pm-failing a")).to_be_in_viewport()
    for link in page.locator(".pm-map a[href^='?']").all():
        link.click()
        assert len(showing(page)) == int(re.search(r"\d+", link.text_content())[0])
        expect(page.locator(ROWS).first).to_be_in_viewport()
    marks = page.locator("a.pm-mark").evaluate_all("all => all.map(mark => mark.hash.slice(1))")
    assert sorted(marks) == sorted(verify())
    page.click("a.pm-mark[href='#catalina_power']")  # which the last filter hid
    expect(page.locator("#catalina_power")).to_be_in_viewport()
    page.goto(site + LEDGER + "?verdict=failing")
    expect(page.locator(ROWS).first).to_be_in_viewport()
    assert showing(page) == [
        id for id, c in verify().items() if c.attempts and not c.as_worded.holds
    ]


def test_the_ledger_downloads(page, site):
    page.goto(site + LEDGER)
    texts = {}
    for kind in ("CSV", "JSON"):
        with page.expect_download() as download:
            page.get_by_role("link", name=kind, exact=True).click()
        texts[kind] = Path(download.value.path()).read_text("utf-8-sig")
    expected = {id: check.verdict for id, check in verify().items()}
    for rows in (csv.DictReader(io.StringIO(texts["CSV"])), json.loads(texts["JSON"])):
        assert {row["id"]: row["verdict"] for row in rows} == expected


@pytest.mark.parametrize(
    ("words", "id"),
    [
        ("1500", "san_miguel_hbm_bandwidth"),
        ("32768", "example_active_gpus"),
        ("13.4TB", "catalina_hbm_total"),
        ("fiber", "fibre_length"),
        ("host_power", "clemente_power"),
    ],
)
def test_a_figure_is_found_however_it_is_typed(page, site, words, id):
    page.goto(site + LEDGER)
    page.fill("[name=words]", words)
    assert id in showing(page)
    assert len(showing(page)) < 10


def assert_filtered(page, **filters):
    """The address, the form and the rows all have these filters and no others."""
    query = "&".join(f"{name}={value}" for name, value in filters.items())
    page.wait_for_function("query => location.search.slice(1) === query", arg=query)
    for name in ("words", "subject", "verdict", "test"):
        expect(page.locator(f".pm-filter [name={name}]")).to_have_value(filters.get(name, ""))
    assert showing(page) == [
        id
        for id, check in verify().items()
        if filters.get("subject") in (None, check.figure.subject)
        and filters.get("verdict") in (None, check.verdict)
        and filters.get("words", "") in id
    ]


@pytest.mark.parametrize("is_served", [True, False])
def test_back_and_forward_keep_the_address_the_form_and_the_rows_together(
    browser, site, html, is_served
):
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto((site if is_served else html.as_uri() + "/") + LEDGER)
        page.select_option("[name=subject]", "power")
        page.select_option("[name=verdict]", "plausible")
        page.locator("[name=words]").press_sequentially("clemente")
        chosen = {"subject": "power", "verdict": "plausible"}
        assert_filtered(page, words="clemente", **chosen)
        page.click("#clemente_power summary")
        page.locator("#clemente_power details").get_by_role("link", name="assumed").click()
        page.get_by_role("dialog").get_by_role("link").click()
        expect(page.locator("tr#host_power")).to_be_in_viewport()
        for filters in ({"words": "clemente"} | chosen, chosen, {"subject": "power"}, {}):
            page.go_back()
            assert_filtered(page, **filters)
        page.go_forward()
        assert_filtered(page, subject="power")


def test_an_address_shares_its_filters_and_reset_clears_them(page, site):
    page.goto(site + LEDGER + "?words=clemente&subject=power")
    assert_filtered(page, words="clemente", subject="power")
    page.get_by_role("button", name="Reset").click()
    assert_filtered(page)
    page.go_back()
    assert_filtered(page, words="clemente", subject="power")


def test_a_value_in_the_address_that_cannot_be_used_is_named(page, site):
    page.goto(site + LEDGER + "?verdict=<b>true</b>&subject=Power&subject=racks")
    said = page.locator(".pm-filter output")
    expect(said).to_contain_text("no verdict “<b>true</b>”")
    expect(said).to_contain_text("“racks” is not used")
    assert showing(page) == [id for id, c in verify().items() if c.figure.subject == "power"]
    page.select_option("[name=verdict]", "given")
    assert_filtered(page, subject="power", verdict="given")
    expect(said).not_to_contain_text("not used")


def test_a_link_to_a_hidden_row_lands_on_it_with_its_source_open(page, site):
    page.goto(site + LEDGER + "?verdict=given#zr_threshold")
    expect(page.locator("#zr_threshold").get_by_text("Meta's post")).to_be_in_viewport()
    assert_filtered(page)


def assert_landed(row):
    """The row is marked, and its top is on the screen and clear of the theme's header."""
    expect(row).to_be_in_viewport()
    expect(row).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    row.page.wait_for_function(
        """row => {
            const { x, y } = row.getBoundingClientRect();
            return y < innerHeight / 2 && row.contains(document.elementFromPoint(x + 9, y + 3));
        }""",
        arg=row.element_handle(),
    )


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize(
    "link",
    [
        "ledger.html#clemente_power",
        "ledger.html?verdict=plausible#clemente_power",
        "ledger.html?words=nothing+has+this#clemente_power",
        "assumptions.html#hub_taper",
        "assumptions.html#recovery_time_factor",
    ],
)
def test_a_link_lands_on_its_row(page, site, link, screen):
    page.set_viewport_size(screen)
    page.goto(f"{site}book/{link}")
    assert_landed(page.locator(link[link.index("#") :]))
    assert ("?" in page.url) == ("plausible" in link)  # only a filter that hides it is cleared


def test_every_assumption_has_a_row_to_link_to(page, site):
    page.goto(site + "book/assumptions.html")
    ids = page.locator("article tr[id]").evaluate_all("rows => rows.map(row => row.id)")
    assert sorted(ids) == sorted(id for id, figure in figures.items() if figure.kind == "assumed")


def test_back_from_a_hidden_section_restores_the_filters(page, site):
    page.goto(site + LEDGER + "?subject=racks")
    page.click(".page-toc a[href='#power']")
    expect(page.locator("#catalina_power")).to_be_in_viewport()
    assert_filtered(page)
    page.go_back()
    assert_filtered(page, subject="racks")


@pytest.mark.parametrize("id", ["catalina_hbm_total", "san_miguel_hbm_bandwidth"])
def test_a_phones_first_screen_leads_to_a_failing_figure_with_its_source(page, site, id):
    page.set_viewport_size(PHONE)
    page.goto(site + "book/index.html")
    number = figures[id].printed.text.split()[-2]
    link = page.get_by_role("link", name=number).first
    expect(link).to_be_in_viewport()
    link.click()
    card = page.get_by_role("dialog")
    expect(card).to_contain_text(verify()[id].verdict)
    expect(card.get_by_role("link", name="Meta's post")).to_be_in_viewport()


def test_a_plots_text_stays_inside_it_and_follows_the_theme(page, site):
    page.goto(site + LEDGER)
    labels = page.locator(".pm-plot text")
    is_cut = """text => {
        const [inner, outer] = [text, text.ownerSVGElement].map(e => e.getBoundingClientRect());
        return inner.left < outer.left - 1 || inner.right > outer.right + 1;
    }"""
    assert labels.evaluate_all(f"all => all.filter({is_cut}).map(e => e.textContent)") == []
    for theme in ("light", "dark"):
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        colour = page.evaluate("getComputedStyle(document.body).color")
        expect(labels.first).to_have_css("fill", colour)


def test_no_table_of_verdicts_or_assumptions_is_wider_than_a_phone(page, site):
    page.set_viewport_size(PHONE)
    books = (ROOT / "book").glob("*.ipynb")
    names = [
        "assumptions",
        *(path.stem for path in books if "pm-ledger" in path.read_text("utf-8")),
    ]
    page.route("**/{charts,tex-*}.js*", lambda route: route.abort())  # slow, and in no such table
    for name in names:
        page.goto(f"{site}book/{name}.html")
        page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
        is_reference = name in ("ledger", "assumptions", "method")
        boxes = page.locator(".pm-scroll" if is_reference else ".pm-scroll:has(.pm-ledger)")
        excess = boxes.evaluate_all("all => all.map(box => box.scrollWidth - box.clientWidth)")
        cells = boxes.locator("td").evaluate_all(
            "all => all.map(e => e.scrollWidth - e.clientWidth)"
        )
        assert max(excess + cells) <= 1, name
