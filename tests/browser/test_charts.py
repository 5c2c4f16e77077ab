"""Charts answer a pointer, a finger and the keyboard, and their text fits a phone."""

import re

import pytest
from playwright.sync_api import expect

import checks
from hosting import PHONE, ROOT, offline_page
from prometheus_model import Slider, calculator, laws, symbols

TURNED = {"width": PHONE["height"], "height": PHONE["width"]}
CHAPTERS = sorted(
    path.stem for path in ROOT.glob("book/*.ipynb") if '"sliders":' in path.read_text("utf-8")
)
_ALONG = """(path, share) => {
    const point = path.getPointAtLength(share * path.getTotalLength());
    const {x, y} = point.matrixTransform(path.getScreenCTM());
    return [x, y];
}"""


@pytest.fixture
def phone(browser, site):
    with offline_page(browser, site, has_touch=True, is_mobile=True) as page:
        page.set_viewport_size(PHONE)
        yield page


def chart_with(page, site, chapter, words):
    """Open a chapter at the first chart that holds some words, once it is live."""
    page.goto(f"{site}book/{chapter}.html")
    page.evaluate("window.MathJax?.startup?.promise")
    page.wait_for_function(checks.CHARTS_ARE_LIVE)
    chart = page.locator(".pm-chart", has=page.locator("svg", has_text=words)).first
    chart.evaluate("chart => chart.scrollIntoView({block: 'center', behavior: 'instant'})")
    return chart


def tooltip(page):
    return page.locator(".pm-tooltip")


def numbers_in(text):
    return [float(x.replace(",", "")) for x in re.findall(r": (?:≈ )?([\d,.]+)", text)]


def test_a_tap_opens_a_tooltip_and_a_tap_elsewhere_closes_it(phone, site):
    chart = chart_with(phone, site, "mtbi", "Share of interruptions")
    chart.locator(".mark-rect.role-mark path").nth(1).tap()
    expect(tooltip(phone)).to_have_text(re.compile(r"^HBM\s*Share of interruptions: 17\.\d+%$"))
    expect(tooltip(phone)).to_be_in_viewport(ratio=1)
    phone.touchscreen.tap(4, 400)
    expect(tooltip(phone)).to_be_empty()


def test_a_tooltip_stays_on_the_screen_at_either_end_of_a_line(phone, site):
    line = chart_with(phone, site, "compute", "Highest FP8 rate").locator(".mark-line path").first
    for share in (0.01, 0.99):
        phone.touchscreen.tap(*line.evaluate(_ALONG, share))
        expect(tooltip(phone)).to_contain_text("H100")
        expect(tooltip(phone)).to_be_in_viewport(ratio=1)


def test_a_pointer_anywhere_along_a_line_reads_its_series_and_values(page, site):
    """A roofline is drawn from a few points, and is straight between them."""
    line = chart_with(page, site, "compute", "Highest FP8 rate").locator(".mark-line path").nth(1)
    read = []
    for step in range(1, 40):
        page.mouse.move(*line.evaluate(_ALONG, step / 40))
        text = tooltip(page).inner_text()
        assert re.fullmatch(r"Catalina\n.*: .* FLOP/B\n.*: .* PFLOPS", text)
        read.append(numbers_in(text))
    assert len({intensity for intensity, _ in read}) > 30
    for intensity, rate in read:
        assert rate == pytest.approx(min(5, 0.008 * intensity), rel=0.02)  # 8 TB/s to 5 PFLOPS


def test_a_pointer_on_a_point_reads_its_values(page, site):
    page.goto(f"{site}book/mtbi.html")
    page.wait_for_function(checks.CHARTS_ARE_LIVE)
    point = page.locator(".pm-chart .mark-symbol.role-mark path:visible").first
    point.evaluate("point => point.scrollIntoView({block: 'center', behavior: 'instant'})")
    point.hover(force=True)
    expect(tooltip(page)).to_have_text(re.compile(r": \d"))


def test_a_calculators_tooltip_gives_the_series_and_the_units(page, site):
    line = chart_with(page, site, "optics", "Limited by loss").locator(".mark-line path").nth(1)
    page.mouse.move(*line.evaluate(_ALONG, 0.8))
    expected = r"Limited by loss\nSymbol rate: [\d.]+ GBd\nReach: [\d.]+ km"
    assert re.fullmatch(expected, tooltip(page).inner_text())


@pytest.mark.parametrize(
    "close",
    [
        lambda page: page.evaluate("scrollBy({top: 3, behavior: 'instant'})"),
        lambda page: page.keyboard.press("Escape"),
        lambda page: page.set_viewport_size(TURNED),
    ],
    ids=["scroll", "escape", "turn"],
)
def test_a_tooltip_closes(phone, site, close):
    chart_with(phone, site, "mtbi", "Share of interruptions").locator(".pm-drawing").tap()
    expect(tooltip(phone)).to_contain_text("%")
    close(phone)
    expect(tooltip(phone)).to_be_empty()


def test_the_keyboard_reads_along_a_line_and_across_series(page, site):
    chart = chart_with(page, site, "mtbi", "Each may cost")
    chart.locator("[type=range]").first.focus()
    page.keyboard.press("Shift+Tab")
    expect(tooltip(page)).to_contain_text("Time between interruptionsActive GPUs: 1,000Time: 2,820")
    page.keyboard.press("ArrowRight")
    assert 1000 < numbers_in(tooltip(page).inner_text())[0] < 1500
    page.keyboard.press("End")
    page.keyboard.press("ArrowDown")
    expect(tooltip(page)).to_contain_text("Each may costActive GPUs: 2,000,000")
    page.keyboard.press("Tab")
    expect(tooltip(page)).to_be_empty()
    assert page.url.endswith("mtbi.html")


def test_the_keyboard_reaches_every_row_of_a_chart_taller_than_the_screen(page, site):
    page.set_viewport_size(TURNED | {"height": 200})
    chart = chart_with(page, site, "mtbi", "Nebius")
    assert chart.bounding_box()["height"] > 200
    rows = chart.evaluate("chart => chart.view.scale('y').domain()")
    chart.locator(".pm-drawing").press("Home")
    for row in rows:
        expect(tooltip(page).locator("b")).to_contain_text(row)
        page.keyboard.press("ArrowDown")
    expect(page.locator(".pm-ring")).to_be_in_viewport()
    expect(tooltip(page)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_text_stays_inside_after_a_slider_moves_and_the_phone_turns(phone, site, chapter):
    events = checks.watch(phone, site)
    phone.set_viewport_size(TURNED)
    phone.goto(f"{site}book/{chapter}.html")
    found = checks.misplaced_text(phone)
    phone.set_viewport_size(PHONE)
    for key in ("End", "Home"):
        for slider in phone.locator(".pm-control [type=range]").all():
            slider.press(key)
            found += checks.misplaced_text(phone)
    results = phone.locator(".pm-readout").all_inner_texts()
    phone.set_viewport_size(TURNED)
    assert found + checks.misplaced_text(phone) + events == []
    assert phone.locator(".pm-readout").all_inner_texts() == results


def test_a_chart_is_drawn_when_it_comes_near_and_the_page_keeps_still(phone, site):
    phone.goto(f"{site}book/mtbi.html")
    chart = phone.locator(".pm-chart").last
    phone.locator(".pm-chart").first.scroll_into_view_if_needed()
    expect(phone.locator(".pm-chart").first.locator(".pm-static")).to_have_count(0)
    expect(chart.locator(".pm-static")).to_have_count(1)
    height = chart.bounding_box()["height"]
    chart.scroll_into_view_if_needed()
    expect(chart.locator(".pm-static")).to_have_count(0)
    assert chart.bounding_box()["height"] == pytest.approx(height, abs=5)


def enter(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Enter")
    return box


def results(page):
    return page.locator(".pm-readout")


def test_a_box_takes_exact_values_as_the_command_line_does(page, site):
    page.goto(f"{site}book/mtbi.html")
    enter(page, "Active GPUs", "12.5k")
    enter(page, "MTBI", "1000 Days")
    expect(results(page)).to_contain_text("Interruptions: 12.5/day")
    slider = page.get_by_role("slider", name="Active GPUs")
    assert 10 ** float(slider.input_value()) == pytest.approx(12_500, rel=0.02)


def test_a_typed_value_is_not_moved_across_a_rounding_step(page, site):
    page.goto(f"{site}book/racks.html")
    enter(page, "Active GPUs", "6400")
    expect(results(page)).to_contain_text("Racks: 102GPUs")
    enter(page, "Active GPUs", "6401")
    expect(results(page)).to_contain_text("Racks: 104GPUs")


@pytest.mark.parametrize(
    ("label", "text", "message"),
    [
        ("Active GPUs", "lots", "“lots” is not a number in digits. Still using 100,000."),
        ("Active GPUs", "", "A value is needed. Still using 100,000."),
        ("Active GPUs", "2.5", re.compile("must be whole")),
        ("MTBI", "5", re.compile("needs a unit.* Still using 47,000 GPU-hours.")),
        ("Goodput", "90", re.compile(r"did you mean 90%\? Still using 85%.")),
    ],
)
def test_a_value_that_cannot_be_used_stays_and_gets_a_message(page, site, label, text, message):
    chart_with(page, site, "mtbi", "Each may cost")
    before = results(page).text_content()
    box = enter(page, label, text)
    expect(box).to_have_accessible_description(message)
    expect(box).to_have_attribute("aria-invalid", "true")
    expect(box).to_have_value(text)
    expect(results(page)).to_have_text(before)
    page.get_by_role("slider", name=label).press("ArrowRight")
    expect(box).to_have_accessible_description("")
    expect(box).to_have_attribute("aria-invalid", "false")


def test_a_value_beyond_the_slider_is_used_and_says_so(page, site):
    page.goto(f"{site}book/mtbi.html")
    box = enter(page, "Active GPUs", "47")
    expect(results(page)).to_contain_text("Time between interruptions: 60,000 min")
    expect(box).to_have_accessible_description(re.compile("Using 47, beyond the slider"))


def test_a_logarithmic_slider_reaches_both_ends(page, site):
    page.goto(f"{site}book/optics.html")
    for key, end in (("End", "225 GBd"), ("Home", "25 GBd")):
        page.get_by_role("slider", name="Symbol rate").press(key)
        expect(page.get_by_role("textbox", name="Symbol rate")).to_have_value(end)


def test_an_impossible_setting_says_why_and_gives_no_count(phone, site):
    events = checks.watch(phone, site)
    phone.goto(f"{site}book/racks.html")
    enter(phone, "GPUs in its one slice", "80")
    expect(results(phone)).to_contain_text("a slice cannot be larger than its domain")
    assert not re.search(r"\d", results(phone).inner_text())
    assert checks.misplaced_text(phone) == []
    enter(phone, "GPUs in its one slice", "8")
    expect(results(phone)).to_contain_text("Idle in each working rack: 64")
    assert checks.misplaced_text(phone) + events == []


def test_the_optics_calculator_offers_fr4_lite(page, site):
    page.goto(f"{site}book/optics.html")
    page.get_by_label("Optic", exact=True).select_option("FR4 LITE: 3 dB, rated for 500 m")
    expect(results(page)).to_contain_text("Limited by loss: 2.13 km")


def test_inputs_and_results_agree_after_back(page, site):
    chart_with(page, site, "optics", "Limited by loss")
    inputs = "all => all.map(input => input.value)"
    start = page.eval_on_selector_all(".pm-control :is(input, select)", inputs)
    page.get_by_label("Optic", exact=True).select_option(index=1)
    page.get_by_role("slider", name="Symbol rate").press("End")
    page.goto(f"{site}docs/commands.html")
    page.go_back()
    page.wait_for_function(checks.CHARTS_ARE_LIVE)
    expect(results(page)).to_contain_text("Limited by loss: 9.15 km")
    assert page.eval_on_selector_all(".pm-control :is(input, select)", inputs) == start


@pytest.mark.parametrize("size", [PHONE, TURNED], ids=["upright", "turned"])
@pytest.mark.parametrize("chapter", ["million", "racks"])
def test_the_results_stay_in_view_of_every_input(browser, site, chapter, size):
    uncovered = """e => { const {x, y, width} = e.getBoundingClientRect();
        return e.contains(document.elementFromPoint(x + width / 2, y + 2)) }"""
    with offline_page(browser, site, reduced_motion="reduce") as page:
        page.set_viewport_size(size)
        page.goto(f"{site}book/{chapter}.html")
        page.wait_for_function(checks.CHARTS_ARE_LIVE)
        inputs = page.locator(".pm-control input")
        inputs.first.focus()
        for key in ["Tab"] * (inputs.count() - 1) + ["Shift+Tab"] * (inputs.count() - 1):
            page.keyboard.press(key)
            expect(results(page)).to_be_in_viewport(ratio=0.99)
            assert results(page).evaluate(uncovered)
            assert page.locator("input:focus").evaluate(uncovered)


def test_a_calculator_saved_by_a_user_works_alone_and_reaches_its_ends(browser, tmp_path):
    sliders = [Slider(symbols.active_gpus, "GPUs", 7, 47_000, 100)]
    gap = {"Gap": (laws.job_mtbi, "s")}
    chart = calculator(gap, sliders, fixed={"gpu_mtbi": "47k GPU-hours"})
    chart.save(tmp_path / "saved.html", inline=True, embed_options={"renderer": "svg"})
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "saved.html").as_uri())
        for key, text in (
            ("End", "3,600 sGPUs, as set: 47,000"),
            ("Home", "24,171,429 sGPUs, as set: 7"),
        ):
            page.get_by_role("slider").press(key)
            expect(page.locator(".role-title-text")).to_have_text(f"Gap: {text}")
            assert page.locator(".vega-bind").inner_text().strip() == "GPUs"
