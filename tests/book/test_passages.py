"""Cutting a page into passages."""

import re

from publishing.passages import with_anchors

PAGE = r"""<nav><p>Menu</p></nav>
<article><section id="top"><h1>Top<a class="headerlink">#</a></h1>
<div class="pm-code"><pre>hidden code</pre></div><svg viewBox="0 0 1 1"><text>7</text></svg>
<p>Let <span class="math">\(T_\mathrm{up}\)</span> be <span class="math">\(\frac{a}{b}\)</span>.</p>
<p id="term-rack"><strong>Rack (R)</strong>: A frame. <a>Tour</a></p>
<ul><li><strong>One</strong> &lt; 2</li></ul>
<table><thead><tr><th>Name</th></tr></thead><tr><td>72</td><td></td><td>192</td></tr>
<tr id="loss"><td>Loss. A guess.<small>loss</small></td><td>3 dB</td></tr></table>
<details id="law-x"><summary>x: Width</summary><div class="math">\[x = 1\]</div><p>Holds.</p>
<pre>example</pre></details></section></article>"""


def test_a_page_is_cut_into_what_a_reader_sees():
    assert with_anchors(PAGE)[1] == [
        ("top", "heading", ["Top"], "Top", ""),
        ("passage-1", "text", [], "Top", "Let T_up be …."),
        ("term-rack", "term", ["Rack", "R"], "Rack (R)", "A frame."),
        ("passage-3", "text", ["One"], "Top", "One < 2"),
        ("passage-4", "text", [], "Top", "72 · 192"),
        ("loss", "row", ["loss"], "Loss", "A guess. · loss · 3 dB"),
        ("law-x", "code", ["x"], "x: Width", "Holds."),
    ]


def test_a_page_gains_only_ids_and_a_second_build_changes_nothing():
    html, passages = with_anchors(PAGE)
    assert '<li id="passage-3"><strong>One' in html
    assert re.sub(r' id="passage-\d"', "", html) == PAGE
    assert with_anchors(html) == (html, passages)
