"""The planner's page, used as a reader would use it."""

import re
from itertools import product

import pytest
from playwright.sync_api import expect

import checks
from hosting import PHONE, ROOT
from planner_helpers import PAGE, advice, go, limit, quiet_plan, read_out, results_of
from prometheus_model.core.text.printing import show, show_count


def box(page, name):
    """The control of an input, with its fold opened."""
    found = page.locator(f".pm-planner [name={name}]")
    found.evaluate("control => control.closest('details')?.setAttribute('open', '')")
    return found


def beside(page, name):
    return page.locator(".pm-field", has=page.locator(f"[name={name}]"))


def retype(page, name, text):
    box(page, name).select_text()
    page.keyboard.type(text)
    page.keyboard.press("Tab")


def test_boxes_take_values_as_the_command_does_and_the_address_keeps_them(planner):
    settings = {"active_gpus": "100k", "gpu_mtbi": "47K gpu-hours", "restart_time": "5 MIN"}
    settings |= {"mfu": "40%"}
    for name, text in settings.items():
        retype(planner, name, text)
    box(planner, "platform").select_option("San Miguel")
    expected = results_of(platform="San Miguel", **settings)
    assert read_out(planner) == expected
    planner.reload()
    assert read_out(planner) == expected
    expect(box(planner, "restart_time")).to_have_value("5 MIN")


def test_an_address_may_be_typed_by_hand(planner, site):
    planner.goto(f"{site}{PAGE}?GPUs=1M&Platform=40%25 catalina + 60%25 SAN MIGUEL&MFU=30%&utm=x")
    mix = "40% Catalina + 60% San Miguel"
    assert read_out(planner) == results_of(platform=mix, active_gpus=1e6, mfu=0.3)
    expect(planner.locator(".pm-address")).to_contain_text("“utm”, which is not an input")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("active_gpus", "<b>lots</b>", "“<b>lots</b>” is not a number"),
        ("restart_time", "90 kW", "must be time"),
        ("mfu", "140%", "not 140%"),
        ("slice_gpus", "80", "slice"),
        ("mix", "40% Catalina + 50% Clemente", "add up to 90%"),
    ],
)
def test_a_value_that_cannot_be_used_stays_and_gets_a_message(planner, name, text, message):
    box(planner, name).fill(text)
    planner.keyboard.press("Tab")
    expect(box(planner, name)).to_have_value(text)
    expect(box(planner, name)).to_have_attribute("aria-invalid", "true")
    expect(beside(planner, name)).to_contain_text(message)
    assert read_out(planner) == results_of()
    expect(planner.locator(".pm-stale .pm-limit")).to_contain_text("out of date")
    expect(planner.locator(".pm-changes button").first).to_be_disabled()
    planner.locator(".pm-limit button").click()
    expect(box(planner, name)).to_be_focused()
    beside(planner, name).get_by_role("button").click()
    expect(planner.locator(".pm-stale")).to_have_count(0)


def test_a_bare_number_takes_the_unit_that_its_box_showed(planner):
    typed = [
        ("gpu_mtbi", "47000", "47000 GPU-hours"),
        ("gpu_mtbi", "40k to 60k", "40k to 60k GPU-hours"),
        ("reserve", "1", "1%"),
        ("restart_time", "5 min", "5 min"),
        ("restart_time", "2.5", "2.5 min"),
        ("tokens", "30", "30T"),
        ("tokens", "2000000", "2000000"),
        ("active_gpus", "100k GPUs", "100k GPUs"),
        ("active_gpus", "1m", "1m"),
        ("rental_price", "$2.5", "$2.5/GPU-hour"),
        ("energy_price", "8 cents", "8 cents/kWh"),
        ("energy_price", "6", "6 cents/kWh"),
        ("energy_price", "$0.10", "$0.10/kWh"),
    ]
    for name, text, read in typed:
        retype(planner, name, text)
        expect(box(planner, name)).to_have_value(read)
    planner.reload()
    assert read_out(planner) == results_of(**{name: read for name, _, read in typed})


@pytest.mark.parametrize("size", [None, PHONE])
def test_each_presets_advice_gives_what_it_promises(planner, size):
    if size:
        planner.set_viewport_size(size)
    presets = box(planner, "scenario").locator("option").evaluate_all("x => x.map(o => o.value)")
    assert len(presets) == len(list((ROOT / "prometheus_model/data/scenarios").iterdir()))
    for preset, place in product(presets, range(3)):
        go(planner, scenario=preset)
        before = read_out(planner)
        saved, name = re.search(r"saves ([\d.]+) days? \((\w+)", advice(planner)[place]).groups()
        planner.locator(".pm-changes button").nth(place).click()
        after = read_out(planner)
        assert before["days"] - after["days"] == pytest.approx(float(saved), rel=5e-3)
        assert (after["active_gpus"] == before["active_gpus"]) == (name != "active_gpus")
        expect(box(planner, name)).to_be_focused()
        expect(box(planner, name)).to_be_in_viewport(ratio=0.9)
        bar, field = planner.locator(".pm-headlines").bounding_box(), box(planner, name)
        assert field.bounding_box()["y"] > bar["y"] + bar["height"]
        planner.get_by_role("button", name="More advice").click()
        expect(planner.locator(".pm-changes button").first).to_be_in_viewport()


def test_a_real_run_shows_its_outcome_until_it_is_changed(planner):
    box(planner, "scenario").select_option("mai-base-2")
    expect(planner.locator(".pm-real:visible")).to_have_text(["really 89%", "really 38 days"])
    expect(planner.locator(".pm-outcome")).to_contain_text("that the planner was fitted to")
    retype(planner, "tokens", "10T")
    expect(planner.locator(".pm-real:visible")).to_have_count(0)


def test_the_headlines_have_their_ranges_and_a_cost_once_there_is_a_price(planner):
    figures = planner.locator(".pm-headlines > button:visible")
    plan = quiet_plan("million", rental_price="$3/h")
    go(planner, scenario="million")
    expect(figures).to_have_count(4)
    for place, name, unit in ((2, "goodput", "%"), (3, "days", "")):
        low, high = (show(plan[f"{name}_{end}"], unit) for end in ("low", "high"))
        expect(figures.nth(place)).to_contain_text(f"{low.strip('%')} to {high}")
    retype(planner, "rental_price", "$3")
    expect(figures.nth(4)).to_contain_text(f"{show_count(plan['run_cost'])} USD")


def test_typed_inputs_are_offered_back_after_a_change_of_preset(planner):
    retype(planner, "gpu_mtbi", "20k")
    for preset in ("rainier", "million"):
        box(planner, "scenario").select_option(preset)
        assert read_out(planner) == results_of(preset)
    planner.get_by_role("button", name="Put them back").click()
    assert read_out(planner) == results_of("million", gpu_mtbi="20k GPU-hours")


def test_no_edit_changes_the_speed_in_silence(planner):
    go(planner, scenario="hyperion")
    for model in ("Kimi-K2", "Known by its size"):
        box(planner, "model").select_option(model)
    assert read_out(planner) == results_of("hyperion")
    go(planner, scenario="colossus1")
    before = read_out(planner)
    retype(planner, "mfu", f"{100 * before['mfu']:.6f}")
    assert read_out(planner)["days"] == pytest.approx(before["days"])
    go(planner, model="DeepSeek-V3")
    retype(planner, "parameters", "900")
    assert read_out(planner) == results_of(parameters="900B", active_parameters="37.55B")


def test_a_damaged_address_is_shown_as_it_is(planner):
    damaged = {"platform": "x", "gpu_mtbi": "lots", "stall_time": "-1 s", "model": "constructor"}
    damaged |= {"scenario": "__proto__", "precision": "FP3", "target": "fame=1", "tokens": ""}
    go(planner, **damaged, against="active_gpus=0")
    for name, text in damaged.items():
        expect(beside(planner, name).locator(".pm-problem")).to_be_visible()
        expect(box(planner, name)).to_have_value("" if name == "target" else text)


def test_back_undoes_one_edit(planner):
    retype(planner, "active_gpus", "250k")
    box(planner, "tokens").select_text()
    planner.keyboard.type("30T")
    planner.go_back()
    expect(box(planner, "tokens")).to_have_value("15T")
    assert read_out(planner)["active_gpus"] == 250_000
    planner.go_back()
    expect(box(planner, "active_gpus")).to_have_value("32,768")
    planner.go_forward()
    expect(box(planner, "active_gpus")).to_have_value("250k")


def test_the_most_gpus_in_a_gigawatt(planner):
    retype(planner, "mfu", "30%")
    box(planner, "sizing").select_option("site_power")
    expected = results_of(mfu=0.3, target={"site_power": "1 GW"})
    assert (read_out(planner), limit(planner)) == (expected, "power")
    box(planner, "sizing").select_option("")
    assert (read_out(planner), limit(planner)) == (expected, "faults")
    box(planner, "sizing").select_option("site_power")
    retype(planner, "target", "1 kW")
    expect(beside(planner, "target")).to_contain_text("No number of GPUs meets this")


def test_two_plans_stand_side_by_side(planner):
    planner.get_by_role("button", name="Pin to compare").click()
    retype(planner, "active_gpus", "64k")
    planner.reload()
    domains = planner.locator("[data-node=domains] .pm-value")
    expect(domains).to_have_text(["1,020", "523"])
    expect(planner.locator(".pm-differences .pm-row").last).to_have_text("active_gpus64,00032,768")
    planner.get_by_role("button", name="Swap").click()
    expect(domains).to_have_text(["523", "1,020"])
    planner.get_by_role("button", name="Unpin").click()
    expect(domains).to_have_text(["523"])


def test_a_result_opens_its_formula_and_follows_a_change(planner):
    row = planner.locator("[data-node=spare_gpus]")
    row.locator("summary").click()
    row.locator("summary", has_text="provisioned_gpus").click()
    expect(row).to_contain_text("spare_gpus = provisioned_gpus \u2212 active_gpus")
    expect(row.locator("div.math mjx-container")).to_be_visible()
    retype(planner, "active_gpus", "6400")
    expect(row).to_contain_text("provisioned_gpus = 7,344")
    row.get_by_role("link", name="provisioned_gpus").click()
    planner.wait_for_url("**/laws.html*")
    planner.go_back()
    expect(row.locator("div.math mjx-container")).to_be_visible()
    expect(row).to_contain_text("active_gpus = 6,400")


def test_every_link_of_every_formula_and_mark_lands(planner, site):
    open_all = """async () => {
        const seen = new Set();
        for (let size = -1; seen.size > size; await new Promise(done => setTimeout(done, 50))) {
            size = seen.size;
            for (const summary of document.querySelectorAll(".pm-planner summary")) {
                if (!seen.has(summary.textContent)) summary.parentElement.open = true;
                seen.add(summary.textContent);
            }
        }
    }"""
    go(planner, scenario="colossus2", gpu_price="$30k", energy_price="$0.1/kWh")
    planner.evaluate(open_all)
    links = planner.locator(".pm-planner a").evaluate_all("links => links.map(a => a.href)")
    pages = {re.search(r"(\w+)\.html", link)[1] for link in links}
    assert pages >= {"laws", "ledger", "assumptions", "bibliography", "racks", "planning"}
    expect(planner.locator(".pm-planner .math:not(:has(mjx-container))")).to_have_count(0)
    assert planner.locator("mjx-merror").count() == 0
    assert list(checks.broken_links(planner, site)) == []


@pytest.mark.parametrize("size", [None, PHONE])
def test_the_headlines_stay_in_view_at_the_last_input(planner, size):
    if size:
        planner.set_viewport_size(size)
    box(planner, "service_life").focus()
    planner.keyboard.press("Shift+Tab")
    expect(planner.locator(":focus")).to_be_in_viewport()
    expect(planner.locator(".pm-headlines")).to_be_in_viewport(ratio=1)


def test_it_works_from_a_folder(browser, html):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((html / PAGE).as_uri())
        retype(page, "active_gpus", "6400")
        assert (read_out(page)["domains"], page.url[-17:]) == (102, "?active_gpus=6400")
