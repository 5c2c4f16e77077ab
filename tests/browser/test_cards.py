"""Sources, terms, figures and equations open in place, by tap, pointer and keyboard."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import checks
from hosting import PHONE, offline_page
from prometheus_model.data.citing import sources

CARD = ".pm-card"
# In one chapter: each kind of link, and what its card must say.
MENTIONS = {
    "source-meta2026prometheus": "Not read directly",
    "source-salpekar2026hsdp": "Open it at arxiv.org",
    "term-pre-training": "The long first phase of training",
    "figure-goodput_pretraining": r"Published by Meta.*plausible.*Second-hand.*Its row",
    "figure-gpu_hour_price": "Our assumption",
    "figure-llama3_interruptions": "From another source.*Llama Team 2024",
    "law-job_mtbi": r"m GPU time between interruptions \(GPU-hours\)",
}


def mention(page, name):
    return page.locator(f"a[data-card='{name}']").first


def chapter(page, site, name="mtbi"):
    page.goto(f"{site}book/{name}.html")
    page.add_style_tag(content="html { scroll-behavior: auto !important }")
    page.evaluate("window.MathJax?.startup.promise.then(() => document.fonts.ready).then(() => 0)")


@pytest.fixture
def phone(browser, site):
    with offline_page(browser, site, has_touch=True, color_scheme="dark") as page:
        page.set_viewport_size(PHONE)
        yield page


def test_a_tap_opens_each_kind_beside_its_words_and_another_closes_it(phone, site):
    events, card = checks.watch(phone, site), phone.locator(CARD)
    chapter(phone, site)
    phone.wait_for_function(checks.CHARTS_ARE_LIVE)
    phone.evaluate(checks.AXE_SCRIPT)
    closers = [phone.get_by_label("Close", exact=True).tap, lambda: phone.touchscreen.tap(4, 400)]
    for number, (name, words) in enumerate(MENTIONS.items()):
        link = mention(phone, name)
        link.evaluate("(e, block) => e.scrollIntoView({block})", ("center", "end")[number % 2])
        place = link.bounding_box()
        link.tap()
        expect(card).to_contain_text(re.compile(words))
        expect(card).to_be_in_viewport(ratio=1)
        box = card.bounding_box()
        assert box["y"] >= place["y"] + place["height"] or box["y"] + box["height"] <= place["y"]
        violations = phone.evaluate(f"axe.run('{CARD}', {{preload: false}})")["violations"]
        assert [rule["id"] for rule in violations] == [], name
        [*closers, link.tap][number % 3]()
        expect(card).to_have_count(0)
        assert link.bounding_box() == place
    phone.locator("div.math").first.tap()
    expect(card).to_contain_text("Law: job_mtbi")
    # This equation shows two symbols that are not its law's.
    mention(phone, "law-interruption_allowance").tap()
    expect(card).to_contain_text("N GPUs that take part")
    assert (phone.url, events) == (f"{site}book/mtbi.html", [])


def test_the_keyboard_opens_a_card_passes_through_it_and_returns(page, site):
    chapter(page, site)
    link, card = mention(page, "figure-mtbi_training"), page.locator(CARD)
    link.press("Enter")
    expect(page.get_by_role("dialog", name="Published by Meta")).to_be_focused()
    expect(link).to_have_attribute("aria-expanded", "true")
    page.keyboard.press("Tab")
    expect(card.get_by_role("link").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(link).to_be_focused()
    expect(link).to_have_attribute("aria-expanded", "false")

    page.keyboard.press("Enter")
    for _ in range(card.locator("a, button").count() + 1):
        page.keyboard.press("Tab")
    expect(card).to_have_count(0)
    page.keyboard.press("Shift+Tab")
    expect(link).to_be_focused()


def test_a_resting_pointer_opens_a_card_and_a_click_keeps_it(page, site):
    chapter(page, site, "tour")
    link, card = mention(page, "term-nvlink"), page.locator(CARD)
    link.hover()
    card.hover()
    expect(card).to_contain_text("NVIDIA's fast")
    page.mouse.move(5, 5)
    expect(card).to_have_count(0)
    link.click()
    page.mouse.move(5, 5)
    page.wait_for_timeout(500)
    expect(card).to_have_count(1)


def test_back_from_a_cards_row_returns_to_the_sentence_and_then_leaves_the_page(phone, site):
    phone.goto(f"{site}docs/index.html")
    chapter(phone, site)
    answer = phone.locator("#problems details:has([data-card^=figure-])").first
    answer.locator("summary").tap()
    link = answer.locator("[data-card^=figure-]").first
    link.tap()
    top = link.bounding_box()["y"]
    phone.get_by_role("link", name="Its row in the ledger").tap()
    expect(phone.locator("tbody:target")).to_be_in_viewport()
    phone.go_back()
    phone.wait_for_function(
        "([a, y]) => Math.abs(a.getBoundingClientRect().y - y) < 60",
        arg=[link.element_handle(), top],
    )
    expect(link).to_be_visible()
    expect(phone.locator(CARD)).to_have_count(0)
    phone.go_back()
    assert phone.url == f"{site}docs/index.html"


def test_without_javascript_a_citation_leads_to_what_was_read_of_it(browser, site):
    with offline_page(browser, site, java_script_enabled=False) as page:
        page.goto(f"{site}book/tour.html")
        mention(page, "source-meta2026prometheus").click()
        expect(page.locator("p:has(> :target)")).to_contain_text("Not read directly")


def test_in_every_chapter_no_citation_leaves_the_site_and_no_term_is_marked_twice(html):
    addresses = {source.get("url") for source in sources().values()}
    marked = {}
    for path in html.glob("book/*.html"):
        text, _, cards = path.read_text("utf-8").partition('<template id="pm-cards">')
        names = re.findall('data-card="([^"]+)"', text)
        assert set(names) == set(re.findall('data-for="([^"]+)"', cards)), path.name
        assert "data-figure" not in text, path.name
        if path.stem != "bibliography":
            assert not addresses & set(re.findall('href="([^"]+)"', text)), path.name
        marked[path.stem] = terms = [name for name in names if name.startswith("term-")]
        assert len(terms) == len(set(terms)), path.name
    assert {"term-high-bandwidth-memory", "term-model-flops-utilisation"} <= set(marked["compute"])
    # These chapters use the words, but for heat and for a margin of light.
    assert "term-flow" in set(marked["fabric"]) - set(marked["cooling"])
    assert "term-reserve" in set(marked["racks"]) - set(marked["optics"])


def test_a_term_is_marked_at_its_first_use(html):
    article = BeautifulSoup((html / "book/cooling.html").read_bytes(), "html.parser").article
    first = next(p for p in article.select("p:not(.pm-code p)") if "chiller" in p.text)
    assert first.select_one("[data-card=term-chiller]")
