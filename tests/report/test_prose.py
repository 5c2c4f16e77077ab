"""Prose that is filled in from results, its guards and citations, and a reader's own inputs."""

import pytest
import sympy

from prometheus_model import InputError, figures, laws, plan_cluster, verify
from prometheus_model.data.citing import label, sources
from prometheus_model.report import captions as charts
from prometheus_model.report import figure, inputs, output, rounded
from prometheus_model.report.canvas import Canvas
from prometheus_model.report.prose import fill
from prometheus_model.report.quoting import MARK, unmarked


@pytest.fixture
def shown(monkeypatch, change):
    """The bundles that cells emit, each with its metadata. The figures are restored afterwards."""
    emitted = []
    for module in (output, charts):
        monkeypatch.setattr(module, "emit", lambda bundle, **meta: emitted.append((bundle, meta)))
    return emitted


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ n }} GPUs", "37,656 GPUs"),
        ("{{ -n / 1e5 }}", "−0.377"),
        ('{{ show(60, "minutes") }}, {{ show(66, "minutes") }}', "1 minute, 1.1 minutes"),
        ("{{ figures.example_overhead }}, {{ plain(figures.example_overhead) }}", "about 13%, 13%"),
        ("{{ verify().example_racks }}", "[reproduced](ledger.ipynb#example_racks)"),
        ("$${{ laws.job_mtbi }}$$", r"$$M = \frac{m}{N}$$"),
        ("${{ x / 2 }}$", r"$\frac{x}{2}$"),
        (r"$\frac{a}{\sqrt{b}}$ and {{c}}", r"$\frac{a}{\sqrt{b}}$ and {{c}}"),
        ("{{ sum(k * n for k in {1: 0}) }}", "37,656"),
        ("True.{{ assert n > 0 }} Next.", "True. Next."),
    ],
)
def test_a_placeholder_is_filled_in(template, text):
    markdown, notices = fill(template, {"n": 37656, "x": sympy.Symbol("x")})
    assert (unmarked(markdown), notices) == (text, [])


@pytest.mark.parametrize(
    ("template", "marks"),
    [
        ("{{ figures.domain_gpus }}", [("domain_gpus", "72")]),
        ('{{ show(figures.gb200_power, "kW") }}', [("gb200_power", "1.2 kW")]),
        ("{{ figures.gb200_fp8 / 1e15 }} PFLOPS", [("gb200_fp8", "5")]),
        ('{{ rules["size"] }}', [("domain_gpus", "72")]),
        ("{{ figures.domain_gpus / 2 }}, {{ figures.domain_gpus / 10 }}", []),
        ("{{ figures.slice_gpus + figures.spare_gpus }}, {{ 72.0 }}", []),
        ("${{ size }}$ `{{ size }}` [{{ size }} GPUs](x) $$\n{{ size }}\n$$", []),
        ("$a$ {{ size }} $b$ [@young1974first]", [("domain_gpus", "72")]),
    ],
)
def test_a_quoted_figure_is_marked_and_a_result_that_equals_it_is_not(template, marks):
    size = figures.domain_gpus.value
    assert MARK.findall(fill(template, {"size": size, "rules": {"size": size}})[0]) == marks


def test_no_two_figures_could_be_taken_for_each_other():
    assert len({id(figure.value) for figure in figures.values()}) == len(figures)


@pytest.mark.parametrize(
    ("before", "sentence"),
    [
        ("First. It is {{ 1.5 }} times as fast.", "It is 1.5 times as fast."),
        ("Why? It agrees [@young1974first].", "It agrees."),
        ("One.\n\n- **A [rack](racks.ipynb) is 0.5% down.**", "A rack is 0.5% down."),
        ("1. **Lead.** See @young1974first for it.", "See Young 1974 for it."),
        ("True.{{ assert True }} False.", "False."),
    ],
)
def test_a_failed_guard_names_its_sentence_and_the_text_goes_on(before, sentence):
    text, notices = fill(before + "{{ assert False }} Then {{ 2 }}.", {})
    assert notices == [f"No longer true with these inputs: “{sentence}”"]
    assert text.endswith(f"**⚠ {notices[0]}** Then 2.")


def test_a_value_that_cannot_be_reached_says_why():
    solve = "laws.slice_waste(domain_gpus=8, slice_gpus=9)"
    text, (notice,) = fill(f"It is {{{{ {solve} }}}}. On.", {})
    assert "a slice cannot be larger" in notice
    assert text.endswith(". On.")


def test_a_mistake_in_a_placeholder_is_an_error():
    with pytest.raises(NameError):
        fill("{{ nonesuch }}", {})
    with pytest.raises(InputError, match="did you mean 'young1974first'"):
        fill("[@young1974frist]", {})


def test_a_citation_links_to_its_source_or_else_to_the_bibliography():
    text, _ = fill("So [@llama2024herd; @hastcode2026prometheus]. me@example2024.org", {})
    assert text.startswith('So ([Llama Team 2024](https://arxiv.org/abs/2407.21783 "Llama Team. ')
    assert "; [HastCode's write-up](bibliography.ipynb#hastcode2026prometheus " in text
    assert text.endswith('")). me@example2024.org')


def test_no_two_sources_share_a_name():
    assert len(set(map(label, sources()))) == len(sources())


def test_rounding_takes_in_the_whole_part():
    assert rounded(84_612) == "85,000"
    assert rounded((3.61e9, 2.47e9), "GW") == "2.5 to 3.6 GW"
    assert rounded((84_612, 85_100)) == "85,000"


def test_a_caption_that_no_longer_holds_says_so(shown):
    figure(Canvas(10), "It <rises>.", "A line", holds=False)
    (drawing, _), (caption, metadata) = shown
    assert 'aria-label="A line"' in drawing[charts.SVG]
    assert "No longer true with these inputs: “It &lt;rises&gt;.”" in caption["text/html"]
    assert metadata[output.STALE]


def test_the_whole_library_follows_a_changed_input_until_it_is_taken_back(shown):
    def results():
        return (
            laws.job_mtbi(gpu_mtbi=figures.mtbi_after_fixes.value, active_gpus=32768),
            plan_cluster(step_time=1)["job_mtbi_s"],
            verify().example_overhead.verdict,
        )

    before = results()
    inputs(mtbi_after_fixes="27,000 GPU-hours", example_overhead="about 15%", slice_gpus=None)
    assert results() == (before[0] / 2, before[1] / 2, "reproduced")
    bundle, metadata = shown[-1]
    assert "about 15%, changed from about 13%" in bundle["text/markdown"]
    assert len(metadata[output.STALE]) == 2
    inputs(mtbi_after_fixes=None)
    assert (results(), shown[-1][1]) == (before, {})


@pytest.mark.parametrize(
    ("change", "message"),
    [({"mtbi": "1 h"}, "unknown figure"), ({"mtbi_training": "5 kW"}, "must be time")],
)
def test_a_bad_input_is_refused_and_changes_nothing(shown, change, message):
    with pytest.raises(InputError, match=message):
        inputs(slice_gpus=32, **change)
    assert figures.slice_gpus.value == 64
