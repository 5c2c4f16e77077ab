"""The site's search: what it finds, how it shows it, and where a result lands."""

import json
import re
from collections import Counter
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import checks
from hosting import DESKTOP, PHONE
from prometheus_model import figures, laws, verify

BOX, RESULTS = ".bd-search-container input", "#search-results li"
_ASK = """queries => queries.map(query => {
    const box = document.querySelector(".bd-search-container input");
    box.value = query;
    box.form.requestSubmit();
    return [...document.querySelectorAll("#search-results a")].map(a => a.getAttribute("href"));
})"""


def search(page, site, query):
    page.goto(f"{site}search.html?q={quote(query)}")
    return page.locator(RESULTS)


def addresses_for(page, site, queries):
    """Where the results of each query lead, best first."""
    page.goto(f"{site}search.html")
    return dict(zip(queries, page.evaluate(_ASK, list(queries)), strict=True))


def test_a_published_number_leads_first_to_its_row_in_the_ledger(page, site):
    rows = {
        "13.4": "catalina_hbm_total",
        "13.4TB": "catalina_hbm_total",
        "1,500": "san_miguel_hbm_bandwidth",
        "1500": "san_miguel_hbm_bandwidth",
        "523": "example_racks",
        "85%": "goodput_pretraining",
        "85 percent": "goodput_pretraining",
        "32768": "example_active_gpus",
        "total fiber": "fibre_length",
    }
    first = {query: found[0] for query, found in addresses_for(page, site, rows).items()}
    assert first == {query: f"book/ledger.html#{id}" for query, id in rows.items()}


def test_a_number_is_not_found_inside_another(page, site):
    search(page, site, "72")
    marks = page.locator("mark").all_inner_texts()
    assert marks
    assert [text for text in marks if "72" not in re.findall(r"\d+(?:[.,]\d+)*", text)] == []


def test_every_law_assumption_and_figure_is_found_by_its_name(page, site):
    assumed = [id for id, figure in figures.items() if figure.kind == "assumed"]
    wanted = [(name, f"book/laws.html#law-{name}") for name in laws]
    wanted += [(id, f"book/assumptions.html#{id}") for id in assumed]
    wanted += [(id, f"book/ledger.html#{id}") for id in verify()]
    found = addresses_for(page, site, dict(wanted))
    # A law and a figure may share a name, and one that is a plain word comes after its terms.
    first = {name: results[: 3 if "_" in name else 15] for name, results in found.items()}
    assert [(name, address) for name, address in wanted if address not in first[name]] == []


def test_a_term_finds_its_definition_and_then_the_passage_that_explains_it(page, site):
    chapters = {"HBM": "tour", "MTBI": "mtbi", "800ZR": "optics", "goodput": "mtbi"}
    for term, found in addresses_for(page, site, chapters).items():
        assert found[0].startswith("book/glossary.html#term-"), term
        assert found[1].startswith(f"book/{chapters[term]}.html#passage-"), term
        assert not [x for x in found[:5] if "#law-" in x or "docs/api" in x], term


def test_a_row_far_down_a_table_is_shown_under_its_headings(page, site):
    search(page, site, "grid_ramp_limit").locator("a").first.click()
    headings = page.locator("tr:has(+ :target)")
    expect(headings).to_have_text("AssumptionRange")
    expect(headings).to_be_in_viewport(ratio=1)


def test_words_find_laws_assumptions_chapters_and_functions(page, site):
    wanted = {
        "first-order approximation optimal interval": "book/laws.html#law-young_interval",
        "Young interval": "book/laws.html#law-young_interval",
        "fastest change in load": "book/assumptions.html#grid_ramp_limit",
        "OPTICAL reach": "book/optics.html#optical-reach",
        "plan_cluster": "docs/api.html#prometheus_model.plan_cluster",
    }
    assert {q: found[0] for q, found in addresses_for(page, site, wanted).items()} == wanted


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("13.4", "HBM3e per domain"),
        ("line_gsnr", "line_gsnr"),
        ("grid_ramp_limit", "Fastest change in load"),
        ("equation of radioactive decay", "radioactive"),
        ("you cannot yet tell", "cannot yet tell"),  # in a folded answer, below every chart
    ],
)
def test_a_result_lands_on_its_passage(page, site, size, query, words):
    page.set_viewport_size(size)
    search(page, site, query).locator("a").first.click()
    page.wait_for_url("**/book/**")
    page.evaluate("window.MathJax?.startup.promise.then(() => document.fonts.ready).then(() => 0)")
    target = page.locator(":target")
    expect(target).to_contain_text(words, use_inner_text=True)
    expect(target).to_be_in_viewport()
    assert page.locator(".bd-header-article").bounding_box()["height"] <= target.bounding_box()["y"]


def test_every_passage_has_an_anchor_of_its_own_and_no_raw_tex(html):
    script = (html / "_static/search.js").read_text("utf-8")
    pages = json.loads(re.search(r"const PAGES = (.*);", script)[1])
    assert len(pages) > 30
    for page in pages:
        ids = Counter(re.findall(r'\sid="([^"]+)"', (html / page["address"]).read_text("utf-8")))
        for anchor, kind, _, title, text in page["passages"]:
            assert ids[anchor] == 1, (page["address"], anchor)
            if kind != "code" and page["address"].startswith("book/"):
                assert not re.search(r"\\|[_^]\{|\$\$", title + text), text


def test_an_excerpt_shows_the_words_that_were_found_and_simple_maths(page, site):
    first = search(page, site, "radioactive decay").first
    expect(first.locator("mark")).to_have_text(["radioactive", "decay."])
    expect(first).to_contain_text("Since S(0) = 1,")
    # The words come late in a long row.
    row = search(page, site, "gb200_hbm domain_hbm catalina_hbm_per_gpu").first
    expect(row.locator("p")).to_contain_text(re.compile("^… .*gb200_hbm"))


def test_a_query_that_is_partly_or_wholly_missing_says_so(page, site):
    expect(search(page, site, "radioactive zebra").first).to_contain_text("radioactive decay")
    expect(page.get_by_role("status")).to_contain_text("Nothing has every word")
    for query in ("zebra", "(*["):
        expect(search(page, site, query)).to_have_count(0)
        expect(page.get_by_role("status")).to_have_text(f"Nothing was found for “{query}”.")


def test_a_query_stays_text(page, site):
    search(page, site, "<b>goodput</b>")
    expect(page.get_by_role("status")).to_contain_text("“<b>goodput</b>”")
    assert page.locator(".bd-search-container b").count() == 0


def test_typing_answers_and_back_returns_to_the_results(page, site):
    search(page, site, "523")
    page.fill(BOX, "job_mtbi")
    page.wait_for_url("**?q=job_mtbi")
    page.locator(f"{RESULTS} a").first.click()
    page.wait_for_url("**#law-job_mtbi")
    page.go_back()
    expect(page.locator(BOX)).to_have_value("job_mtbi")
    expect(page.locator(RESULTS).first).to_contain_text("job_mtbi: Mean")


def test_any_page_leads_to_search_and_no_magnifier_covers_the_query(page, site):
    def gap_after_magnifier(form):
        return page.locator(f"{form} input").evaluate("""box => {
            const magnifier = box.form.querySelector(".fa-magnifying-glass");
            return box.getBoundingClientRect().left + parseFloat(getComputedStyle(box).paddingLeft)
                - magnifier.getBoundingClientRect().right;
        }""")

    events = checks.watch(page, site)
    page.goto(f"{site}docs/commands.html")
    page.locator(".search-button-field").click()
    page.locator("#pst-search-dialog input").fill("interruptions")
    assert gap_after_magnifier("#pst-search-dialog") > 0
    page.keyboard.press("Enter")
    page.locator(f"{RESULTS} a[href*='book/mtbi.html']").first.wait_for()
    assert gap_after_magnifier(".bd-search-container") > 0
    assert not events


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_results_fit_a_phone_and_can_be_read(page, site, theme):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=theme)
    expect(search(page, site, "https arxiv").first).to_be_visible()
    page.evaluate(checks.AXE_SCRIPT)
    assert [*checks.sideways_scroll(page), *checks.inaccessible(page)] == []


def test_search_works_from_disk(browser, html):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        search(page, f"{html.as_uri()}/", "523").locator("a").first.click()
        expect(page.locator("#example_racks")).to_be_in_viewport()
