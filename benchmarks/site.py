"""How long each page takes to be ready, against the method page. `ready.js` says what ready means.

Usage: python benchmarks/site.py _build/html [PAGE]...

Run it as a script: `import site` gives the standard library's module of that name.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import yaml
from playwright.sync_api import Browser

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "scripts"))

import chromium  # noqa: E402

BASELINE = "book/method.html"
DESKTOP = {"width": 1280, "height": 900}
ROUNDS = 3


def every_page() -> list[str]:
    """Each page, and the two arrivals that cost more than the top of a page."""
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    names = [toc["root"], *(entry["file"] for part in toc["parts"] for entry in part["chapters"])]
    arrivals = ["book/laws.html#law-step_time", "search.html?q=GPU"]
    return [*(f"{name}.html" for name in names), *arrivals]


def seconds_to_ready(browser: Browser, address: str) -> float:
    """One visit, with nothing cached."""
    with browser.new_context(viewport=DESKTOP) as context:
        context.add_init_script(path=Path(__file__).with_name("ready.js"))
        page = context.new_page()
        page.goto(address, timeout=120_000)
        return page.evaluate("window.ready")


def page_rows(browser: Browser, site: str, pages: list[str]) -> Iterator[str]:
    """The best time of each page, slowest first. They take turns, as in `timing.seconds`."""
    times: dict[str, list[float]] = {page: [] for page in (BASELINE, *pages)}
    for _ in range(ROUNDS):
        for page, taken in times.items():
            taken.append(seconds_to_ready(browser, site + page))
    best = {page: min(taken) for page, taken in times.items()}
    for page in sorted(best, key=best.__getitem__, reverse=True):
        ratio = best[page] / best[BASELINE]
        yield f"| `{page}` is ready | {best[page]:.2g} | the method page | {ratio:.2g} | |"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    html = Path(sys.argv[1]).resolve()
    if not (html / BASELINE).exists():
        sys.exit(f"{html} holds no built site: run make book")
    if not chromium.find():
        sys.exit(chromium.MISSING)
    with chromium.launch() as browser:
        print(*page_rows(browser, f"{html.as_uri()}/", sys.argv[2:] or every_page()), sep="\n")
