"""How a chapter reads: the switch for its code, its headings and sidebar, and on paper."""

from io import BytesIO

from playwright.sync_api import expect
from pypdf import PdfReader

from hosting import offline_page

_LABEL_COLOUR = "getComputedStyle(document.querySelector('.pm-diagram text')).fill"


def _middle_of_its_word(page):
    box = page.locator(".pm-switch").bounding_box()
    return box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2


def test_one_switch_shows_all_the_code_keeps_the_place_and_is_remembered(page, site):
    page.goto(f"{site}book/tour.html#farther-is-slower")
    code, heading = page.locator(".cell_input"), page.locator("#farther-is-slower > h2")
    page.add_style_tag(content="* { overflow-anchor: none }")  # as in a browser that has none
    assert code.locator("visible=true").count() == page.locator("details.hide").count() == 0
    page.keyboard.press("Shift")  # from here on, the page stops following its anchor
    top = heading.bounding_box()["y"]
    page.mouse.click(*_middle_of_its_word(page))
    assert code.locator("visible=true").count() == code.count() > 5
    page.wait_for_timeout(300)  # a scroll to the switch would be smooth
    assert abs(heading.bounding_box()["y"] - top) < 3

    page.goto(f"{site}book/method.html")
    expect(code.first).to_be_visible()
    page.get_by_role("switch", name="Code").press("Space")
    page.reload()
    expect(code.first).to_be_hidden()


def test_a_desktop_has_ranked_headings_a_wide_diagram_and_the_manual_folded(page, site):
    page.goto(f"{site}book/mtbi.html")
    title, section, part, text = (
        page.locator(f"article {tag}:visible").first.evaluate(
            "e => parseFloat(getComputedStyle(e).fontSize)"
        )
        for tag in ("h1", "h2", "h3", "p")
    )
    assert title > 1.4 * section > 1.4 * part > 1.4 * text
    widths = (page.locator(x).first.bounding_box()["width"] for x in (".pm-diagram", "article h1"))
    assert next(widths) > 0.95 * next(widths)
    entries = page.locator(".bd-docs-nav a:visible").all_inner_texts()
    assert entries[:3] == ["Prometheus, derived", "Cluster planner", "A tour of Prometheus"]
    assert "Benchmarks" not in entries


def test_a_chapter_prints_in_full_from_the_dark_theme_and_is_then_as_it_was(browser, site):
    with offline_page(browser, site, color_scheme="dark") as page:
        page.goto(f"{site}book/goodput.html")
        page.evaluate("MathJax.startup.promise")
        on_screen = page.evaluate(_LABEL_COLOUR)
        answers = page.locator("#problems details > p:first-of-type").all_text_contents()
        assert page.locator("#problems details .math").count() > 0
        page.evaluate(f"addEventListener('beforeprint', () => window.ink = {_LABEL_COLOUR})")
        printed = "".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf())).pages)

        assert max(map(int, page.evaluate("ink.match(/\\d+/g)"))) < 80
        assert printed.count("Answer") == len(answers) > 1
        text = "".join(printed.split())
        assert [a for a in answers if "".join(a.split("\\(")[0].split())[:20] not in text] == []
        assert [raw for raw in ("\\", "figure(", "Run this page") if raw in printed] == []
        assert page.evaluate(_LABEL_COLOUR) == on_screen != page.evaluate("ink")
        assert page.locator("article details[open]").count() == 0
