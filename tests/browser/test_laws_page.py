"""The page of laws, and the links to a law from a chapter's equations."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from hosting import DESKTOP, PHONE, ROOT
from prometheus_model import laws
from prometheus_model.models import planning

ANCHORS = sorted(f"law-{law.name}" for law in (*laws.values(), *planning.LAWS))


def test_a_law_is_typeset_only_when_it_is_opened(page, site):
    page.goto(f"{site}book/laws.html")
    page.evaluate("MathJax.startup.promise")
    assert page.eval_on_selector_all(".pm-law", "all => all.map(e => e.id).sort()") == ANCHORS
    assert page.locator(".pm-law mjx-container").count() == 0
    for _ in range(3):
        page.click("#law-job_mtbi summary")
    expect(page.locator("#law-job_mtbi mjx-container")).to_be_visible()
    assert page.locator(".pm-law mjx-container").count() == 1


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_an_address_opens_its_law(page, site, size):
    page.set_viewport_size(size)
    # The first arrives at the page, and the others move within it.
    for anchor in ("law-line_gsnr", "law-working_domains", "law-host_headroom"):
        page.goto(f"{site}book/laws.html#{anchor}")
        page.locator(f"#{anchor} mjx-container").wait_for()
        expect(page.locator(f"#{anchor} > summary")).to_be_in_viewport(ratio=1)
        expect(page.locator(f"#{anchor} mjx-container")).to_be_in_viewport()


def test_a_reload_stays_where_the_reader_had_scrolled_to(page, site):
    page.goto(f"{site}book/laws.html#law-job_mtbi")
    page.click("#law-water_use summary")
    page.reload()
    page.evaluate("MathJax.startup.promise")
    expect(page.locator("#law-water_use")).to_be_in_viewport()


def test_an_equation_leads_to_its_law_and_back_returns_to_it(page, site):
    page.goto(f"{site}book/goodput.html")
    page.evaluate("MathJax.startup.promise")
    link = page.locator("div.math + p").get_by_role("link", name="Law: fault_cost")
    link.click()
    page.get_by_role("dialog").get_by_role("link").click()
    page.locator("#law-fault_cost mjx-container").wait_for()
    expect(page.locator("#law-fault_cost mjx-container")).to_be_in_viewport()
    page.go_back()
    page.evaluate("MathJax.startup.promise")
    expect(link).to_be_in_viewport()


def test_a_chapter_links_to_every_law_that_it_displays_or_proves(html):
    unlinked, count = set(), 0
    for path in (ROOT / "book").glob("*.ipynb"):
        source = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
        stated = re.findall(r"\$\$\s*\{\{ laws\.(\w+)", source)
        stated += re.findall(r"laws\.(\w+),\s*quiet=True", source)
        built = (html / f"book/{path.stem}.html").read_text("utf-8")
        unlinked |= set(stated) - set(re.findall(r'href="laws.html#law-(\w+)"', built))
        count += len(stated)
    assert count > 40
    assert unlinked == set()


def test_a_law_gives_each_inputs_meaning_unit_and_range(page, site):
    page.goto(f"{site}book/laws.html#law-ramp_storage")
    row = page.locator("#law-ramp_storage li", has_text="power_step")
    expect(row).to_have_text("ΔP Change in load (MW) power_step: at least 0")
    listed = page.eval_on_selector_all(
        ".pm-law",
        "all => all.map(e => [e.id, [...e.querySelectorAll('li code')].map(c => c.textContent)])",
    )
    inputs = {f"law-{law.name}": {v.name for v in law.inputs} for law in laws.values()}
    assert [id for id, names in listed if id in inputs and set(names) != inputs[id]] == []
