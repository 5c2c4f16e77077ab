"""Each check can fail: a sound page is spoiled in one way, and the check must say so."""

import re

import pytest
from bs4 import BeautifulSoup

import checks
from hosting import serve

SCRIPT = "<script>{}</script>".format
GREY = '<p style="color: {}">Hard to read</p>'.format
FAULTS = {
    "script error: .*boom": SCRIPT("throw new Error('boom')"),
    "missing file: .*absent.png": '<img alt="" src="absent.png">',
}
# These leave the page working, so one load can carry them all.
QUIET_FAULTS = {
    r"raw TeX: \\frac": r"<p>\frac{a}{b}</p>",
    r"MathJax error: Missing argument": r'<div class="math">\[\frac{a}\]</div>',
    r"MathJax error: \\nonsense": r'<div class="math">\[\nonsense\]</div>',
    "broken link: .*absent.html": '<a href="absent.html">A page</a>',
    "broken link: .*leaves the site": '<a href="/book/index.html">From the root</a>',
    "broken anchor: .*#absent": '<a href="index.html#absent">A heading</a>',
    "needless script: .*design-tabs": '<script src="../_static/design-tabs.js"></script>',
    r"sideways scroll: .*\(dark, 375": '<p style="width: 500px">Too wide for a phone</p>',
    "clipped code": '<div class="cell_input"><pre style="width: 50px">a = long + line</pre></div>',
    "a diagram's label is cut": '<svg class="pm-diagram" viewBox="0 0 9 9"><text>Far</text></svg>',
    "axe button-name": "<button></button>",
    r"(?s)axe color-contrast: .*#222.*\(dark\)": GREY("#222"),
    r"axe color-contrast: .*#eee": GREY("#eee"),
    r"(?s)axe scrollable-region-focusable: .*375": (
        '<div style="overflow-x: auto"><p style="width: 500px; text-align: right">Far</p></div>'
    ),
    "dead slider": SCRIPT(
        "for (const e of ['input', 'change']) addEventListener(e, e => e.stopPropagation(), true)"
    ),
}
PAGE = "book/mtbi.html"


def spoil(page, site, html, markup="", change=lambda text: text):
    text = change((html / PAGE).read_text("utf-8")).replace("</article>", f"{markup}</article>")
    page.route(site + PAGE, lambda route: route.fulfill(body=text, content_type="text/html"))


def missed(expected, found):
    return [fault for fault in expected if not any(re.match(fault, text) for text in found)]


def test_faults_in_loading_are_found(page, site, html, tmp_path):
    with serve(tmp_path) as elsewhere:
        faults = FAULTS | {"outside request": f'<img alt="" src="{elsewhere}logo.png">'}
        spoil(page, site, html, "".join(faults.values()))
        assert not missed(faults, checks.visit(page, site, PAGE))


def test_faults_in_a_loaded_page_are_found(page, site, html):
    def nudge(text):
        """Move Python's answers by twice the tolerance."""
        return re.sub(
            r'("result_0": )([\d.e+-]+)', lambda m: f"{m[1]}{float(m[2]) * 1.000002}", text
        )

    spoil(page, site, html, "".join(QUIET_FAULTS.values()), nudge)
    found = checks.visit(page, site, PAGE)
    assert not missed([*QUIET_FAULTS, "wrong result: result_0"], found), "\n".join(found)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [(r'"checks": \[', '"unchecked": ['), (r'"result_0": [\d.e+-]+', '"result_0": null')],
)
def test_a_calculator_cannot_pass_unchecked(page, site, html, pattern, replacement):
    spoil(page, site, html, change=lambda text: re.sub(pattern, replacement, text))
    page.goto(site + PAGE)
    page.wait_for_function(checks.CHARTS_ARE_LIVE)
    assert list(checks.wrong_results(page))


def test_misplaced_text_is_found(page, site):
    page.goto(site + PAGE)
    assert checks.misplaced_text(page) == []
    page.evaluate("""() => {
        const svg = document.querySelector(".pm-chart svg");
        svg.querySelector(".role-axis-title text").textContent = "long ".repeat(200);
        const label = svg.querySelector(".role-axis-label text");
        label.after(label.cloneNode(true));
        svg.querySelector(".role-legend-label").remove();
        svg.style.maxWidth = "90%";
    }""")
    faults = ["cut text: long", "colliding text", "not in the legend", "shrunk chart"]
    assert not missed(faults, checks.misplaced_text(page))


def test_a_chart_with_no_picture_is_found(html):
    soup = BeautifulSoup((html / PAGE).read_bytes(), "html.parser")
    soup.select_one(".pm-static svg").clear()
    assert len(list(checks.charts_without_pictures(str(soup)))) == 1
