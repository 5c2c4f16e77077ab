"""How long each page takes to be ready, as `ready.js` defines it, and the planner to redraw.

Usage: python benchmarks/pages.py _build/html [PAGE]...
"""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser
from sphinx_external_toc.parsing import parse_toc_yaml

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "scripts"))

import chromium  # noqa: E402

BASELINE = "book/method.html"
DESKTOP = {"width": 1280, "height": 900}
ROUNDS = 3
PLANS = {
    "A change in the planner": "?",
    "The same with a target and a pinned plan": "?target=site_power=1GW&against=scenario=million",
    "The same with a mix and a goodput to keep": "?scenario=colossus2&target=goodput=85%25",
    "The same with a mix and a deadline": "?scenario=colossus2&target=days=90",
}


def every_page() -> list[str]:
    """Each page, and the two arrivals that cost more than the top of a page."""
    names = parse_toc_yaml(ROOT / "_toc.yml")
    arrivals = ["book/laws.html#law-step_time", "search.html?q=GPU"]
    return [*(f"{name}.html" for name in names), *arrivals]


def seconds_to_ready(browser: Browser, address: str) -> float:
    """One visit, with nothing cached."""
    with browser.new_context(viewport=DESKTOP) as context:
        context.add_init_script(path=Path(__file__).with_name("ready.js"))
        page = context.new_page()
        page.goto(address, timeout=120_000)
        return page.evaluate("window.ready")


def seconds_to_redraw(browser: Browser, address: str) -> list[float]:
    """Each of forty changes of the tokens, with the headline results' formulas open."""
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        page.goto(address)
        for headline in page.locator(".pm-headlines button:visible").all():
            headline.click()
        script = Path(__file__).with_name("redraw.js").read_text("utf-8")
        return page.evaluate(script, ["tokens", [f"{count}T" for count in range(10, 50)]])


def rows(browser: Browser, site: str, pages: list[str]) -> Iterator[str]:
    """Each page's best time, slowest first, and then the planner's median and slowest change."""
    times: dict[str, list[float]] = {page: [] for page in (BASELINE, *pages)}
    for _ in range(ROUNDS):  # they take turns, as in `timing.seconds`
        for page, taken in times.items():
            taken.append(seconds_to_ready(browser, site + page))
    best = {page: min(taken) for page, taken in times.items()}
    for page in sorted(best, key=best.__getitem__, reverse=True):
        ratio = best[page] / best[BASELINE]
        yield f"| `{page}` is ready | {best[page]:.2g} | the method page | {ratio:.2g} | 3 |"
    for work, query in PLANS.items():
        taken = seconds_to_redraw(browser, f"{site}book/calculator.html{query}")
        median = statistics.median(taken)
        spread, ratio = f"{median:.2g} (slowest {max(taken):.2g})", median / best[BASELINE]
        yield f"| {work} | {spread} | the method page | {ratio:.2g} | 0.05 s |"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    html = Path(sys.argv[1]).resolve()
    if not (html / BASELINE).exists():
        sys.exit(f"{html} holds no built site: run make book")
    if not chromium.find():
        sys.exit(chromium.MISSING)
    with chromium.launch() as browser:
        print(*rows(browser, f"{html.as_uri()}/", sys.argv[2:] or every_page()), sep="\n")
