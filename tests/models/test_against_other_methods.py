"""Each subject's laws against something that shares no formula with them."""

from fractions import Fraction
from itertools import count, product

import numpy as np
import pytest
from scipy import constants, stats

from prometheus_model import convert, figures, laws, quantity
from prometheus_model.models import planning


@pytest.mark.evidence("provisioned_domains", "overhead_on_active")
def test_racks_against_buying_them_one_at_a_time():
    for active, size, percent in product([1, 63, 64, 65, 6400, 32768], [8, 64, 70], range(0, 15)):
        working = next(n for n in count(1) if n * size >= active)
        spare = next(n for n in count() if 100 * n >= percent * working)
        inputs = {"active_gpus": active, "slice_gpus": size, "reserve": percent / 100}
        assert laws.provisioned_domains(**inputs) == working + spare
        idle = 72 * (working + spare) - active
        assert laws.overhead_on_active.exact(**inputs, domain_gpus=72) == Fraction(idle, active)


@pytest.mark.evidence("largest_slice", "slice_waste")
def test_slices_against_integer_arithmetic():
    sizes = np.arange(1, 5000)
    assert list(laws.largest_slice(domain_gpus=sizes)) == [
        1 << int(n).bit_length() - 1 for n in sizes
    ]
    assert laws.slice_waste(domain_gpus=sizes[63:], slice_gpus=64) == pytest.approx(
        sizes[63:] % 64 / sizes[63:]
    )


@pytest.mark.evidence("blast_share")
def test_blast_radius_against_a_simulation_and_a_published_figure():
    broken = (np.random.default_rng(1).random((400_000, 64)) < 0.001).any(axis=1)
    predicted = laws.blast_share(gpu_unavailability="0.1%", slice_gpus=64)
    assert stats.binomtest(int(broken.sum()), len(broken), predicted).pvalue > 0.01
    assert round(100 * (1 - predicted)) == 94  # arXiv 2504.06095


def faults_of(parts, mtbf, span, seed):
    """The times, in order, at which any of some parts fails and is replaced at once."""
    lives = np.random.default_rng(seed).exponential(mtbf, (parts, int(2 * span / mtbf)))
    times = lives.cumsum(axis=1)
    assert times[:, -1].min() > span
    return np.sort(times[times < span])


@pytest.mark.evidence("interruption_rate", "mtbi_from_rate", "observed_mtbi", "scaled_mtbf")
def test_rates_against_counting_the_faults_of_simulated_gpus():
    span = 1e6
    few, many = (len(faults_of(gpus, 1000, span, seed=gpus)) for gpus in (50, 200))
    job = {"active_gpus": 200}
    assert laws.interruption_rate(**job, gpu_mtbi=1000) == pytest.approx(many / span, rel=0.01)
    assert laws.mtbi_from_rate(**job, interruption_rate=many / span) == pytest.approx(
        1000, rel=0.01
    )
    assert laws.observed_mtbi(**job, span=span, interruptions=many) == pytest.approx(1000, rel=0.01)
    scaled = planning.faults.scaled_mtbf(**job, job_mtbf=span / few, count=50)
    assert scaled == pytest.approx(span / many, rel=0.02)


@pytest.mark.evidence("required_part_mtbf")
def test_parts_that_are_just_good_enough_cause_their_share_of_the_faults():
    gpus, span = 50, 1e6
    needed = laws.required_part_mtbf(parts_per_gpu=4, gpu_mtbi=1000, cause_share="20%")
    all_causes = len(faults_of(gpus, 1000, span, seed=0))
    assert len(faults_of(4 * gpus, needed, span, seed=1)) / all_causes == pytest.approx(
        0.2, rel=0.04
    )


@pytest.mark.evidence("job_mtbi", "uninterrupted_probability")
def test_a_jobs_first_interruption_against_simulated_gpus():
    first = np.random.default_rng(2).exponential(1000, (20_000, 50)).min(axis=1)
    job = {"gpu_mtbi": 1000, "active_gpus": 50}
    assert laws.job_mtbi(**job) == pytest.approx(first.mean(), abs=3 * stats.sem(first))
    assert (
        stats.kstest(first, lambda t: 1 - laws.uninterrupted_probability(stretch=t, **job)).pvalue
        > 0.01
    )


def test_job_mtbi_against_epoch_ais_figures():
    minutes = convert(laws.job_mtbi(gpu_mtbi="50,000 h", active_gpus=[1e5, 1e6]), "min")
    assert list(minutes) == [30, 3]


@pytest.mark.evidence("mtbi_lower_bound", "mtbi_upper_bound")
@pytest.mark.parametrize(
    ("events", "low", "high"), [(1, 0.0253, 5.572), (10, 4.795, 18.39), (100, 81.36, 121.63)]
)
def test_confidence_limits_against_the_table_of_poisson_limits(events, low, high):
    inputs = {"active_gpus": 1, "span": 1, "interruptions": events, "confidence": "95%"}
    assert 1 / laws.mtbi_upper_bound(**inputs) == pytest.approx(low, rel=1e-3)
    assert 1 / laws.mtbi_lower_bound(**inputs) == pytest.approx(high, rel=1e-3)


@pytest.mark.evidence("mtbi_lower_bound", "mtbi_upper_bound")
def test_the_confidence_interval_covers_the_truth_as_often_as_it_claims():
    inputs = {"active_gpus": 100, "span": 400, "confidence": 0.9}
    inputs["interruptions"] = np.random.default_rng(3).poisson(40, 20_000)
    covered = (laws.mtbi_lower_bound(**inputs) < 1000) & (laws.mtbi_upper_bound(**inputs) > 1000)
    assert 0.9 <= covered.mean() < 0.93


@pytest.mark.evidence("nvlink_bandwidth")
@pytest.mark.parametrize(
    ("links", "lanes", "rate", "listed"),
    [
        (4, 8, "20G", 160),
        (6, 8, "25G", 300),
        (12, 4, "50G", 600),
        (18, 2, "100G", 900),
        (18, 2, "200G", 1800),
    ],
)
def test_nvlink_against_five_generations_of_specifications(links, lanes, rate, listed):
    assert (
        convert(laws.nvlink_bandwidth(nvlink_links=links, link_lanes=lanes, lane_rate=rate), "GB/s")
        == listed
    )


def rate_of_tiles(flops, bandwidth, intensity, tiles=2000):
    """Memory loads tiles of a byte in turn. Each is worked on once it and the cores are ready."""
    loaded = done = 0
    for _ in range(tiles):
        loaded += 1 / bandwidth
        done = max(done, loaded) + intensity / flops
    return tiles * intensity / done


@pytest.mark.evidence("ridge_point", "attainable_flops")
def test_the_roofline_against_a_kernel_that_loads_while_it_computes():
    gpu, intensities = {"peak_flops": 6000, "hbm_bandwidth": 20}, np.arange(10, 600, 10)
    rates = np.array([rate_of_tiles(6000, 20, intensity) for intensity in intensities])
    assert laws.attainable_flops(**gpu, intensity=intensities) == pytest.approx(rates, rel=1e-3)
    assert laws.ridge_point(**gpu) == intensities[rates > 0.999 * rates.max()][0]


@pytest.mark.evidence("needed_floor")
@pytest.mark.parametrize(("limit", "swing"), [(100, 100), (450, 450), (900, 600)])
def test_the_floor_against_holding_up_a_square_wave(limit, swing):
    load = np.tile([1000, 400], 5)
    floor = planning.supply.needed_floor(
        trough_share=0.4, swing_limit=limit, power_step=np.ptp(load)
    )
    assert np.ptp(np.maximum(load, 1000 * floor)) == pytest.approx(swing)


def test_the_roofline_bends_at_the_ridge():
    gpu = {"peak_flops": "989 TFLOPS", "hbm_bandwidth": "3.35 TB/s"}
    ridge = laws.ridge_point(**gpu)
    assert round(ridge) == 295  # the usual figure for H100 in BF16
    rates = laws.attainable_flops(**gpu, intensity=ridge * np.array([0.5, 1, 2]))
    assert convert(rates, "TFLOPS") == pytest.approx([494.5, 989, 989])


@pytest.mark.evidence("ramp_storage")
def test_ramp_storage_against_stepping_a_rate_limited_grid():
    supply, energy, tick = 0.0, 0.0, 0.01
    while supply < 50e6:
        energy += (50e6 - supply) * tick
        supply += 10e6 / 60 * tick
    assert laws.ramp_storage(power_step="50 MW", ramp_limit="10 MW/min") == pytest.approx(
        energy, rel=1e-4
    )


@pytest.mark.evidence("swing_storage")
@pytest.mark.parametrize("duty", [0.1, 0.5, 0.8])
def test_swing_storage_against_summing_a_square_wave(duty):
    load = 700 + 420 * (np.arange(30_000) % 10_000 < duty * 10_000)
    charge = np.cumsum(load.mean() - load) * 2 / 10_000
    assert laws.swing_storage(power_step=420, period=2, duty=duty) == pytest.approx(np.ptp(charge))


@pytest.mark.evidence("loss_limited_reach")
def test_loss_against_tias_reach_table():
    reach = laws.loss_limited_reach(
        channel_loss="6.3 dB",
        connector_loss="2 dB",
        attenuation=quantity(np.array([1.0, 0.5, 0.4]), "dB/km"),
    )
    assert list(reach // 1000) == [4, 8, 10]


@pytest.mark.evidence("dispersion")
@pytest.mark.parametrize(
    ("lane", "zero", "listed"), [("1264.5 nm", "1324 nm", "low"), ("1337.5 nm", "1300 nm", "high")]
)
def test_dispersion_against_the_limits_for_ten_kilometres(lane, zero, listed):
    found = laws.dispersion(
        wavelength=lane, zero_wavelength=zero, dispersion_slope="0.092 ps/nm^2/km"
    )
    assert round(convert(found * 10_000, "ps/nm")) == round(
        convert(figures[f"lr4_10_dispersion_{listed}"].value, "ps/nm")
    )


@pytest.mark.evidence("fade_limited_reach")
@pytest.mark.parametrize("fade", [1, 3, 10])
def test_fading_against_sending_a_tone_down_a_simulated_fibre(fade):
    wavelength, dispersion, rate = 1264.5e-9, -5.87e-6, 53.125e9
    length = laws.fade_limited_reach(
        allowed_fade=fade, wavelength=wavelength, dispersion=dispersion, symbol_rate=rate
    )
    sent = 1 + 1e-3 * np.cos(2 * np.pi * np.arange(64) / 64)
    omega = 2 * np.pi * np.fft.fftfreq(64, 2 / rate / 64)
    beta2 = -dispersion * wavelength**2 / (2 * np.pi * constants.c)
    field = np.fft.ifft(np.fft.fft(np.sqrt(sent)) * np.exp(0.5j * beta2 * omega**2 * length))
    ratio = np.fft.fft(np.abs(field) ** 2)[1] / np.fft.fft(sent)[1]
    assert -20 * np.log10(abs(ratio)) == pytest.approx(fade, abs=1e-4)


@pytest.mark.evidence("lossless_osnr", "noise_limited_reach", "round_trip_time")
@pytest.mark.parametrize(
    ("km", "dbm", "osnr", "delay"),
    [(80, 0, 36.453, 391.738), (120, 0, 28.453, 587.607), (80, 3, 39.4517, 391.738)],
)
def test_noise_and_delay_against_gnpy(km, dbm, osnr, delay):
    reach = laws.noise_limited_reach(
        launch_power=f"{dbm} dBm",
        wavelength="1550 nm",
        noise_figure=5.5,
        required_osnr=osnr,
        connector_loss=0,
        attenuation="0.2 dB/km",
    )
    assert reach / 1000 == pytest.approx(km, abs=0.02)
    there_and_back = laws.round_trip_time(distance=f"{km} km", group_index=1.468)
    assert convert(there_and_back / 2, "us") == pytest.approx(delay, abs=1e-3)
