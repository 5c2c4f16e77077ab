"""What can be wrong with a page. Each check yields its findings, and none if all is well."""

import json
import math
import re
from functools import cache
from itertools import product
from urllib.error import HTTPError
from urllib.parse import unquote, urldefrag
from urllib.request import ProxyHandler, build_opener

from axe_playwright_python.base import AXE_SCRIPT
from bs4 import BeautifulSoup, SoupStrainer

from hosting import DESKTOP, PHONE
from make_pdf import CHARTS_ARE_LIVE

CONTENT = "article.bd-article, .bd-search-container, .bd-footer-content"
# A script, and what a page must hold to need it.
OPTIONAL_SCRIPTS = {
    "charts.js": ".pm-chart",
    "mathjax": ".math",
    "copybutton|clipboard": "div.highlight",
    "togglebutton": ".toggle, .admonition.dropdown",
    "design-tabs": ".sd-tab-set",
    "ledger.js": ".pm-filter",
    "planner.js": ".pm-planner",
    "search.js|searchtools|searchindex|language_data": "#search-results",
}
THEME_SCRIPTS = "documentation_options|doctools|sphinx_highlight|bootstrap|-theme.js"
_SETTLE = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# The theme makes what scrolls focusable, 300 ms after the page last changed.
_THEME_MARKS_SCROLLERS = """new Promise(done => {
    let timer = setTimeout(done, 350);
    new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(done, 350); })
        .observe(document.querySelector("main"), { subtree: true, childList: true });
})"""
# Most elements are glyphs, marks and tokens of code, and one of each kind tells as much as all.
_DROP_REPEATS = """() => {
    const seen = new Set();
    for (const e of document.querySelectorAll("pre span, .role-mark > *, mjx-math")) {
        const kind = [e.localName, e.getAttribute("class"), e.role, e.ariaLabel === null].join();
        if (!seen.has(kind)) seen.add(kind);
        else if (e.localName === "span") e.replaceWith(e.textContent);
        else e.remove();
    }
    // So does one entry of a reference page, of those that are made of the same kinds of element.
    const kindOf = e => [e.parentNode.localName, e.localName, e.className, e.role].join();
    for (const entry of document.querySelectorAll(".pm-law, tbody[id], tr[id], dl.py")) {
        const kinds = [...entry.querySelectorAll(":not(svg, svg *)")].map(kindOf);
        if (kinds.every(kind => seen.has(kind))) entry.remove();
        kinds.forEach(kind => seen.add(kind));
    }
    document.querySelectorAll("pre").forEach(e => { e.normalize(); e.tabIndex = 0; });
}"""
_MISPLACED_TEXT = """chart => {
    const svg = chart.querySelector("svg"), frame = svg.getBoundingClientRect(), found = [];
    const texts = [...svg.querySelectorAll("text")]
        .filter(text => text.textContent && text.getAttribute("opacity") !== "0")
        .map(text => [text.textContent, text.getBoundingClientRect()]);
    if (svg.width.baseVal.value > frame.width + 1) found.push("shrunk chart: too wide");
    texts.forEach(([words, box], index) => {
        const beyond = Math.max(frame.left - box.left, box.right - frame.right,
            frame.top - box.top, box.bottom - frame.bottom);
        if (beyond > 1 || words.endsWith("…")) found.push(`cut text: ${words}`);
        for (const [others, other] of texts.slice(0, index)) {
            const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
            const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
            if (across > 0 && down > 2) found.push(`colliding text: ${others} and ${words}`);
        }
    });
    const named = [...svg.querySelectorAll(".role-legend-label")].map(label => label.textContent);
    const series = named.length ? chart.view.scale("color").domain() : [];
    found.push(...series.filter(s => !named.includes(s)).map(s => `not in the legend: ${s}`));
    return found.map(finding => `${finding}, in “${chart.ariaLabel.slice(0, 40)}”`);
}"""
_UNFIT_LABELS = """texts => texts.filter(text => {
    const box = text.getBBox(), view = text.ownerSVGElement.viewBox.baseVal;
    return box.x < -1 || box.x + box.width > view.width + 1 || box.y + box.height > view.height + 1
        || getComputedStyle(text).fill !== getComputedStyle(document.body).color;
}).map(text => `a diagram's label is cut, or not in the theme's colour: ${text.textContent}`)"""
_COLOUR_RULES = ["color-contrast", "link-in-text-block"]


def visit(page, site, path):
    """Load a page once, and check it in both themes at both widths."""
    events = watch(page, site)
    page.goto(site + path)
    page.evaluate("window.MathJax?.startup?.promise")
    if events:
        return events
    page.wait_for_function(CHARTS_ARE_LIVE)
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    page.evaluate("document.querySelectorAll('#pm-show-code').forEach(box => box.checked = true)")
    page.add_style_tag(content="* { transition: none !important; animation: none !important }")
    found = [*raw_tex(page), *broken_links(page, site), *needless_scripts(page)]
    found += [*wrong_results(page), *dead_sliders(page)]
    page.evaluate(AXE_SCRIPT)
    for size, theme in product((DESKTOP, PHONE), ("light", "dark")):
        _show(page, size, theme)
        seen = [*sideways_scroll(page), *(clipped_code(page) if size is DESKTOP else [])]
        seen += page.eval_on_selector_all(".pm-diagram text", _UNFIT_LABELS)
        if theme == "light":
            seen += misplaced_text(page)
            page.evaluate(_THEME_MARKS_SCROLLERS)
            seen += inaccessible(page, ["scrollable-region-focusable"])
        found += [f"{finding} ({theme}, {size['width']} px)" for finding in seen]
    # axe is slow. Width decides only what scrolls, and the theme decides only colours.
    page.evaluate(_DROP_REPEATS)
    found += [f"{finding} (dark)" for finding in inaccessible(page, _COLOUR_RULES)]
    _show(page, DESKTOP, "light")
    found += inaccessible(page)
    return found + events


def _show(page, size, theme):
    page.set_viewport_size(size)
    page.evaluate(f"document.documentElement.dataset.theme = '{theme}'; {_SETTLE}")


def watch(page, site):
    """A list that fills with script errors, outside requests and missing files."""
    events = []

    def requested(request):
        if not request.url.startswith((site, "data:", "blob:")):
            events.append(f"outside request: {request.url}")

    def logged(message):
        if message.type == "error":
            events.append(f"script error: {message.text}")

    page.on("request", requested)
    page.on("console", logged)
    page.on("pageerror", lambda error: events.append(f"script error: {error}"))
    page.on("response", lambda r: r.status >= 400 and events.append(f"missing file: {r.url}"))
    return events


def raw_tex(page):
    # MathJax shows an unknown command in red rather than as an error.
    errors = page.locator("mjx-merror, mjx-assistive-mml [mathcolor=red]").all_text_contents()
    yield from (f"MathJax error: {text}" for text in errors)
    text = page.evaluate("""() => {
        const copy = document.querySelector("main").cloneNode(true);
        copy.querySelectorAll("pre, code, script, style, mjx-container").forEach(e => e.remove());
        return copy.textContent;
    }""")
    for tex in re.findall(r"\\[a-zA-Z]{2,}|\\[(\[]|\$\$|\$[a-zA-Z][^$\s]*\$|[_^]\{", text):
        yield f"raw TeX: {tex}"


@cache
def _anchors(address):
    """The ids in a file of the site, or None if there is no such file."""
    try:
        with build_opener(ProxyHandler({})).open(address) as response:
            return set(re.findall(r'\sid="([^"]+)"', response.read().decode(errors="replace")))
    except HTTPError:
        return None


def broken_links(page, site):
    links = page.evaluate("""[document, document.getElementById("pm-cards")?.content]
        .flatMap(root => [...(root?.querySelectorAll("a[href]") ?? [])])
        .map(link => new URL(link.getAttribute("href"), location).href)""")
    for link in sorted(set(links)):
        address, anchor = urldefrag(link)
        if address.startswith(site):
            anchors = _anchors(address)
            if anchors is None:
                yield f"broken link: {link}"
            elif anchor and unquote(anchor) not in anchors:
                yield f"broken anchor: {link}"
        elif address.startswith(("http://127.0.0.1", "file:")):
            yield f"broken link: {link} leaves the site's folder"


def needless_scripts(page):
    needed = [name for name, markup in OPTIONAL_SCRIPTS.items() if page.locator(markup).count()]
    for source in page.eval_on_selector_all("script[src]", "all => all.map(s => s.src)"):
        if not re.search("|".join([THEME_SCRIPTS, *needed]), source):
            yield f"needless script: {source}"


def sideways_scroll(page):
    """The theme makes the article scroll, or cuts it off, rather than widen the page."""
    boxes = page.eval_on_selector_all(
        "html, .bd-article-container, article",
        "all => all.map(e => [e.localName, e.scrollWidth - e.clientWidth])",
    )
    yield from (f"sideways scroll: {name} by {excess} px" for name, excess in boxes if excess > 1)


def clipped_code(page):
    clipped = page.eval_on_selector_all(
        ".cell_input pre",
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)",
    )
    yield from (f"clipped code: {code[:40]!r}" for code in clipped)


def inaccessible(page, rules=None):
    options = {"resultTypes": ["violations"], "preload": False} | (
        {"runOnly": rules} if rules else {}
    )
    violations = page.evaluate(
        "async ([content, options]) => (await axe.run(content, options)).violations",
        [CONTENT, options],
    )
    for rule in violations:
        if rule["impact"] in ("serious", "critical"):
            first = rule["nodes"][0]
            where = f"{len(rule['nodes'])} like {first['html'][:120]}"
            yield f"axe {rule['id']}: {where} {first['failureSummary']}"


def calculators(page):
    for chart in page.locator(".pm-chart").all():
        spec = json.loads(chart.locator("script").text_content())
        if "sliders" in spec.get("usermeta", {}):
            yield chart, spec["usermeta"]


def wrong_results(page):
    for chart, meta in calculators(page):
        if not meta.get("checks"):
            yield "wrong result: a calculator has no checks"
        for check in meta.get("checks", []):
            computed = chart.evaluate(
                """async ({view}, {signals, results}) => {
                    const start = Object.keys(signals).map(name => [name, view.signal(name)]);
                    for (const name in signals) view.signal(name, signals[name]);
                    await view.runAsync();
                    const computed = Object.keys(results).map(name => view.signal(name));
                    for (const [name, value] of start) view.signal(name, value);
                    await view.runAsync();
                    return computed;
                }""",
                check,
            )
            for (name, expected), value in zip(check["results"].items(), computed, strict=True):
                if expected is None:
                    agrees = not math.isfinite(value)
                else:
                    agrees = math.isclose(value, expected, rel_tol=1e-6)
                if not agrees:
                    yield f"wrong result: {name} is {value}, not {expected}, at {check['signals']}"


def dead_sliders(page):
    """Press a key on a real slider, and read the result that is drawn."""
    for chart, meta in calculators(page):
        for slider in chart.locator("input[type=range]").all()[:1]:
            shown = set()
            for key in ("Home", "End"):
                slider.press(key)
                page.evaluate(_SETTLE)
                shown.add(chart.locator(".pm-readout").text_content())
            if len(shown) == 1:
                yield f"dead slider: {meta['sliders'][0]['label']} leaves {shown}"


def misplaced_text(page):
    """Text of a chart that is cut, shrunk or overprinted, and series that a legend lacks."""
    page.wait_for_function(CHARTS_ARE_LIVE)
    return page.eval_on_selector_all(".pm-chart", f"charts => charts.flatMap({_MISPLACED_TEXT})")


def charts_without_pictures(markup):
    """Charts that a reader with no JavaScript would not see."""
    charts = BeautifulSoup(markup, "html.parser", parse_only=SoupStrainer(class_="pm-chart"))
    for chart in charts.select(".pm-chart"):
        if not chart.select(".pm-static svg .role-mark > *"):
            yield f"no picture: {chart['aria-label']}"
