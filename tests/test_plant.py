"""The fabric, the long links, storage, capping and cooling, each against something independent."""

import itertools
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from prometheus_model import (
    InputError,
    ValidityWarning,
    Variable,
    convert,
    figures,
    law,
    laws,
    link_options,
    quantity,
    verify,
)
from prometheus_model.data.lines import gnpy_lines
from prometheus_model.measure.hashing import path_loads
from prometheus_model.measure.smoothing import Job, Store, pass_through, pass_through_all

LINE = {
    "spans": 10,
    "span_length": "100 km",
    "attenuation": "0.2 dB/km",
    "noise_figure": "5.5 dB",
    "symbol_rate": "118 GBd",
    "channel_spacing": "150 GHz",
    "channels": 31,
}


@pytest.mark.parametrize(
    ("tiers", "endpoints", "switches", "links"), [(2, 2048, 96, 2048), (3, 65536, 5120, 131072)]
)
def test_fat_trees_match_the_table_of_zhao_et_al(tiers, endpoints, switches, links):
    shape = {"tiers": tiers, "oversubscription": 1}
    assert laws.clos_capacity(radix=64, **shape) == endpoints
    assert laws.clos_switches(endpoints=endpoints, radix=64, **shape) == switches
    assert laws.clos_links(endpoints=endpoints, **shape) - endpoints == links
    needed = laws.clos_tiers(endpoints=[endpoints, endpoints + 1], radix=64, oversubscription=1)
    assert list(needed) == [tiers, tiers + 1]


@pytest.mark.parametrize(("radix", "up"), [(4, 2), (8, 4), (8, 2), (12, 3), (16, 2)])
def test_a_wired_up_clos_has_the_counts_that_the_laws_give(radix, up):
    half, links = radix // 2, []
    for pod, leaf, i in itertools.product(range(radix), range(radix - up), range(half)):
        links += [
            (("gpu", pod, leaf, i), ("leaf", pod, leaf)),
            (("leaf", pod, leaf), ("mid", pod, i)),
        ]
    for pod, i, j in itertools.product(range(radix), range(half), range(up)):
        links.append((("mid", pod, i), ("top", i, j)))
    ports = pd.Series([end for link in links for end in link]).value_counts()
    gpus, switches = (ports == 1).sum(), (ports == radix).sum()
    assert gpus + switches == len(ports)
    shape = {"tiers": 3, "oversubscription": (radix - up) / up}
    assert laws.clos_capacity(radix=radix, **shape) == pytest.approx(gpus)
    assert laws.clos_switches(endpoints=gpus, radix=radix, **shape) == switches
    between_switches = sum(link[0][0] != "gpu" for link in links)
    assert laws.clos_optics(endpoints=gpus, copper_share=1, **shape) == pytest.approx(
        2 * between_switches
    )


@pytest.mark.parametrize(("flows", "paths"), [(8, 8), (32, 32), (512, 32), (100, 4), (20, 64)])
def test_hashing_matches_a_simulation(flows, paths):
    loads, given = path_loads(flows, paths), {"flows": flows, "paths": paths}
    busiest = loads.max(axis=1).mean()
    assert (loads > 0).mean() == pytest.approx(laws.used_path_share(**given), abs=0.01)
    estimate = laws.crowding_probability(**given, path_flows=np.arange(flows)).sum()
    assert 0.94 * busiest < estimate < 1.01 * busiest
    assert busiest < laws.busiest_path_bound(**given) < 1.6 * busiest
    assert laws.hashed_efficiency(**given) < flows / paths / busiest


def test_a_flow_that_sees_every_path_is_balanced():
    busiest = path_loads(21, 4, choices=100, trials=20).max()
    assert laws.balanced_efficiency(flows=21, paths=4) == 21 / 4 / busiest


def test_headroom_is_what_a_pipe_of_packets_delivers_after_a_pause():
    rate, packet, delay = 1e11, 4096, 2000 * 1.468 / 299792458
    sent = np.arange(10**5) * packet / rate
    pause = 1e-3
    late = (sent + delay > pause) & (sent < pause + delay)
    link = {"port_rate": "800G", "group_index": 1.468}
    headroom = laws.lossless_headroom(distance="2 km", **link)
    assert late.sum() * packet == pytest.approx(headroom, abs=packet)
    reach = laws.lossless_reach(buffer_size=64 * headroom, lossless_ports=64, **link)
    assert reach == pytest.approx(2000)


def test_a_fibre_pair_is_added_when_the_band_is_full():
    band = {"port_rate": "800G", "band_width": "4.8 THz", "channel_spacing": "150 GHz"}
    full = quantity("25.6 Tb/s")
    assert list(laws.fibre_pairs(region_pair_bandwidth=[full, full + 1e6], **band)) == [1, 2]


@pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
def test_gsnr_matches_gnpy_on_random_lines():
    lines = gnpy_lines()
    assert len(lines) == 200
    assert (laws.line_gsnr.apply(lines) - lines.gsnr).abs().max() < 0.15


def test_gsnr_matches_the_reference_runs():
    path = Path(__file__).parents[2] / "shared" / "reference" / "gnpy-links.csv"
    if not path.exists():
        pytest.skip("the reference runs are not beside this checkout")
    names = {"launch_dbm_per_ch": "launch_dbm", "extra_loss_after_fibre_db": "extra_loss_db"}
    names |= {"tx_osnr_01nm_db": "tx_osnr_db", "out_gsnr_sigbw_db": "gsnr_db"}
    lines = gnpy_lines(pd.read_csv(path).rename(columns=names).fillna(200))
    with pytest.warns(ValidityWarning, match="7 dB"):
        assert (laws.line_gsnr.apply(lines) - lines.gsnr).abs().max() < 0.15


def test_osnr_matches_gnpy():
    found = laws.line_osnr.apply(LINE | {"launch_power": "4 dBm"})
    assert found == pytest.approx(26.4376, abs=0.03)


def test_the_best_power_and_the_reach_are_what_a_search_finds():
    span = {name: x for name, x in LINE.items() if name != "spans"}
    best = laws.optimal_launch_power(**span)
    powers = np.geomspace(best / 3, best * 3, 2001)
    found = powers[laws.line_gsnr(**span, spans=1, launch_power=powers).argmax()]
    assert found == pytest.approx(best, rel=0.005)
    margins = laws.line_margin(**span, spans=np.arange(1, 30), launch_power=best, required_osnr=27)
    assert laws.line_reach(**span, required_osnr=27) == (margins >= 0).sum() * 100e3 > 0


def test_a_default_serves_every_way_of_using_a_law(run, write):
    given = LINE | {"launch_power": "4 dBm"}
    value = laws.line_gsnr(**given)
    assert value == laws.line_gsnr(**given, extra_loss=0) > laws.line_gsnr(**given, EXTRA_LOSS=1)
    words = [f"{name}={x}" for name, x in given.items()]
    assert run("eval", "line_gsnr", *words, "--format=json").json["value"] == pytest.approx(value)
    assert len(laws.line_gsnr.solve(value - 1, "launch_power", **LINE)) == 2
    assert laws.line_gsnr.solve(value, "extra_loss", **given) == [0]
    assert "16.7 ps/nm/km" in run("laws", "line_gsnr").out
    claims = write("id,published,formula\nx,50%,\"capped_speed('300 W', '1000 W', '200 W')\"\n")
    assert verify(claims).x.verdict == "reproduced"


def test_a_default_must_belong_to_an_input():
    x, y = (Variable(name, name, "", "A number") for name in "xy")

    def z():
        return x

    with pytest.raises(InputError, match="y has a default but is not an input"):
        law("z", "", defaults={y: 1})(z)


@pytest.mark.parametrize(
    ("distance", "connectors", "closing"),
    [
        ("500 m", 4, ["FR4 LITE", "DR4", "FR4", "LR4-6", "800ZR", "800ZR amplified"]),
        ("2 km", 4, ["FR4", "LR4-6", "800ZR", "800ZR amplified"]),
        ("2 km", 8, ["LR4-6", "800ZR", "800ZR amplified"]),
        ("40 km", 4, ["800ZR", "800ZR amplified"]),
        ("100 km", 4, ["800ZR amplified"]),
        ("200 km", 4, []),
    ],
)
def test_which_optics_close_a_link(distance, connectors, closing):
    options = link_options(distance=distance, connectors=connectors)
    assert list(options.optic[options.closes]) == closing


def test_the_optics_command(run):
    rows = {r["optic"]: r for r in run("optics", "Distance=5km", "--format=json").json}
    assert rows["LR4-6"]["margin_db"] == pytest.approx(6.3 - 4 * 0.5 - 5 * 0.4)
    assert rows["FR4 LITE"]["stopped_by"] == "loss and rated reach"
    assert "no: dispersion" in run("optics", "distance=200km", "spans=3").out
    assert run("optics", "distance=0km").status == 0
    for words, cause in [
        ([], "needs distance"),
        (["distance=5"], "needs a unit"),
        (["conectors=2"], "'connectors'"),
    ]:
        result = run("optics", *words)
        assert (result.status, cause in result.err) == (2, True)


def test_the_best_cap_is_what_a_search_finds():
    gpu = {"gpu_power": 1200, "idle_power": 180, "fixed_power": 850}
    found = optimize.minimize_scalar(
        lambda cap: -laws.site_throughput(site_limit=1e8, power_cap=cap, **gpu), bounds=(200, 1500)
    )
    assert laws.best_power_cap(**gpu) == pytest.approx(found.x, rel=1e-4)


def test_dimming_matches_a_search_for_the_clock():
    clock = optimize.brentq(lambda f: 850 + 180 + 1020 * f**3 - 0.9 * 2050, 0, 1)
    event = {"gpu_power": 1200, "idle_power": 180, "fixed_power": 850, "shed_share": 0.1}
    assert laws.dimming_loss(**event, shed_time=600) == pytest.approx(600 * (1 - clock))
    stopped = next(n for n in range(10**4) if n * 1020 >= 0.1 * 2050 * 10**4) / 10**4
    assert laws.stopping_loss(**event, shed_time=600, restart_time=300) == pytest.approx(
        900 * stopped, rel=1e-3
    )


JOB = Job(60e6, 40e6, 25e6, period=2, duty=0.7, start=20, save=(300, 310), crash=500)
STEP = 0.02
TIMES = (np.arange(45_000) + 0.5) * STEP


@pytest.mark.parametrize("sign", [1, -1])
def test_a_simulated_step_takes_the_storage_of_the_closed_form(sign):
    ramp = quantity("10 MW/min")
    flow = pass_through(60e6 + sign * 30e6 * (TIMES > 1), STEP, Store(ramp_limit=ramp))
    expected = laws.ramp_storage(power_step=30e6, ramp_limit=ramp)
    assert np.abs(flow.level).max() == pytest.approx(expected, rel=1e-3)
    assert np.abs(np.diff(flow.supply)).max() <= ramp * STEP * (1 + 1e-6)
    assert abs(flow.level[-1]) < 1e-3 * expected


def test_a_simulated_swing_takes_the_storage_and_has_the_spectrum_of_the_closed_forms():
    load = JOB.load(TIMES[(TIMES > 20) & (TIMES < 220)])
    swing = {"power_step": 20e6, "duty": 0.7}
    flow = pass_through(load, STEP, Store(), start=load.mean())
    assert np.ptp(flow.level) == pytest.approx(laws.swing_storage(**swing, period=2))
    amplitudes = 2 * np.abs(np.fft.rfft(load))[100:600:100] / len(load)
    assert amplitudes == pytest.approx(laws.swing_harmonic(**swing, harmonic=range(1, 6)), rel=0.01)
    assert np.maximum(load, 0.9 * 60e6).mean() / load.mean() - 1 == pytest.approx(
        laws.floor_waste(floor_share=0.9, trough_share=2 / 3, duty=0.7)
    )


@pytest.mark.parametrize("efficiency", [1, 0.9])
def test_the_layers_conserve_energy_and_keep_their_limits(efficiency):
    stores = [
        Store(5e6, 15e6, time_scale=3, efficiency=efficiency),
        Store(2e8, 10e6, time_scale=20, efficiency=efficiency),
        Store(1e9, 20e6, ramp_limit=2e5, efficiency=efficiency),
    ]
    load = JOB.load(TIMES)
    flows = pass_through_all(load, STEP, stores)
    kept = sum(flow.level[-1] + flow.lost for flow in flows)
    assert flows[-1].supply.sum() * STEP == pytest.approx(load.sum() * STEP + kept, rel=1e-12)
    for store, flow, demand in zip(stores, flows, [load, *(f.supply for f in flows)], strict=False):
        assert np.abs(flow.level).max() == pytest.approx(store.energy / 2)
        assert np.abs(flow.supply - demand).max() <= store.power * (1 + 1e-12)
        assert (flow.lost > 0) == (efficiency < 1)


def test_storage_sized_by_the_law_is_enough_and_less_is_not():
    ramp, load = quantity("10 MW/min"), 30e6 * (TIMES > 1)
    needs = {"needed_energy": laws.ramp_storage(power_step=30e6, ramp_limit=ramp)}

    def obeys(energy, time):
        supply = pass_through(load, STEP, Store(2 * energy, energy / time, ramp)).supply
        return np.abs(np.diff(supply)).max() <= ramp * STEP * 1.001

    for time in (15, 3600):
        size = laws.installed_storage(**needs, needed_power=30e6, discharge_time=time)
        assert obeys(1.01 * size, time)
        assert not obeys(0.95 * size, time)


@pytest.mark.parametrize(("flow", "pascals", "celsius"), [(0.146, 101_325, 35), (0.18, 81_200, 30)])
def test_air_flows_match_the_limits_in_metas_switch_specification(flow, pascals, celsius):
    air = {"density": pascals / (287.05 * (273.15 + celsius)), "heat_capacity": "1.007 kJ/kg/K"}
    most = laws.coolant_flow(heat=1, temperature_rise=figures.air_least_rise.value, **air)
    assert convert(most, "CFM") == pytest.approx(flow, rel=0.03)


def test_water_follows_the_plumbers_rule_of_500():
    # BTU an hour are 500 times US gallons a minute times degrees Fahrenheit.
    flow = laws.coolant_flow(
        heat=500 * 18 * 0.293071,
        density="1 kg/L",
        heat_capacity="4.184 kJ/kg/K",
        temperature_rise="10 °C",
    )
    assert convert(flow, "LPM") == pytest.approx(3.78541, rel=0.002)


def test_a_fan_follows_the_rule_of_6356():
    # Horsepower is CFM times inches of water, over 6,356 and the efficiency.
    air = {"density": 1.2, "heat_capacity": 1005, "temperature_rise": "12 K"}
    cfm = convert(laws.coolant_flow(heat=1e5, **air), "CFM")
    share = laws.mover_overhead(pressure_drop=2 * 248.84, mover_efficiency=0.6, **air)
    assert share * 1e5 == pytest.approx(745.7 * cfm * 2 / (6356 * 0.6), rel=0.002)


def test_an_air_assisted_catalina_takes_the_positions_that_meta_described():
    hall = {"position_limit": figures.air_hall_limit.value, "domain_racks": 2}
    positions = laws.rack_positions(domain_power="120 kW", air_share=[1, 0.1], **hall)
    assert list(positions) == [figures.catalina_pod_racks.value, 2]


def test_water_use_is_the_steady_state_of_a_salt_balance():
    evaporated, drained, salt = 1e6 / 2.43e9, 1e-4, 1.0
    for _ in range(5000):
        salt += 1000 * (evaporated + drained - drained * salt)
    used = laws.water_use(
        evaporated_share=1, heat="1 MW", latent_heat="2.43 MJ/L", concentration=salt
    )
    assert used == pytest.approx(evaporated + drained)


def test_ten_kelvin_is_not_ten_thousand_but_a_bare_k_still_is():
    assert laws.coolant_flow.input("temperature_rise").read("10 K") == 10
    assert quantity("10 K") == 10_000
    assert math.isclose(quantity("1 psi"), 6894.757, rel_tol=1e-6)
