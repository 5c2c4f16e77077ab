"""Users' power traces."""

import csv
import doctest
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from prometheus_model import InputError, ValidityWarning, analyse_trace, laws, plot_trace
from prometheus_model.core.chunks import PIECE
from prometheus_model.tables.files import Limits
from prometheus_model.traces import analysis, trace_files
from prometheus_model.traces import limits as trace_limits
from prometheus_model.traces.columns import TraceOptions
from prometheus_model.traces.polls import Trace
from prometheus_model.traces.samples import complete_samples

# Four GPUs for 20 s at 10 Hz. Each is at 700.25 W for 1.4 s, and then at 200.75 W for 0.6 s.
POLLS, GPUS = 200, 4
SECONDS = np.arange(POLLS) / 10
EACH = np.where(np.arange(POLLS) % 20 < 14, 700.25, 200.75)
TOTAL = GPUS * EACH
STAMPS = pd.Timestamp("2026-01-13 23:59:50") + pd.to_timedelta(np.arange(POLLS) * 100, "ms")
EXPECTED = {"mean_w": 2201.6, "peak_w": 2801, "swing_w": 1998, "dominant_hz": 0.5}
EXPECTED |= {"duration_s": 20, "ramp_up_w_per_s": 19980, "samples": POLLS}
quiet = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


def smi(header="timestamp, index, power.draw [W]", row="{t}, {i}, {w} W", apart=2):
    lines = [header]
    for stamp, watts in zip(STAMPS, EACH, strict=True):
        for i in range(GPUS):
            t = (stamp + pd.Timedelta(apart * i, "ms")).strftime("%Y/%m/%d %H:%M:%S.%f")[:-3]
            lines.append(row.format(t=t, i=i, w=watts, host=i // 2, slot=i % 2))
    return lines


def text(lines):
    return "\n".join(lines) + "\n"


def table(columns, **options):
    return pd.DataFrame(columns).to_csv(index=False, **options)


def wide(name, scale=1):
    return {"time_s": SECONDS} | {name.format(i): EACH * scale for i in range(GPUS)}


def check(report, **changes):
    expected = EXPECTED | changes
    assert {name: getattr(report, name) for name in expected} == pytest.approx(expected, rel=1e-3)


def of(watts, step=0.1, times=None, **options):
    times = np.arange(len(watts)) * step if times is None else times
    return analyse_trace(pd.DataFrame({"time_s": times, "power_w": watts}), **options)


def samples_of(times, watts):
    return complete_samples(Trace(np.array(times, float), np.array(watts, float), 1, 0))


SMI = smi()
READABLE = {
    "nvidia-smi": text(SMI),
    "nounits": text(smi(row="{t}, {i}, {w}")),
    "slow queries": text(smi(apart=22)),
    "round robin": text(smi(apart=25)),
    "equal stamps": text(smi(apart=0)),
    "newest first": text(SMI[:1] + SMI[:0:-1]),
    "by GPU": text(SMI[:1] + sorted(SMI[1:], key=lambda line: line.split(",")[1])),
    "repeated header": text(SMI[:41] + SMI[:1] + SMI[41:]),
    "no last line end": "\r\n".join(SMI),
    "many fields": text(
        smi(
            "timestamp, name, pci.bus_id, utilization.gpu [%], temperature.gpu, "
            "power.draw.average [W], power.draw.instant [W], power.limit [W], fan.speed [%]",
            "{t}, NVIDIA H100, 00000000:1{i}:00.0, 99 %, 61, 550.00 W, {w} W, 700.00 W, [N/A]",
        )
    ),
    "two hosts": text(smi("time,host,gpu,W", "{t},{host},{slot},{w}")),
    "milliwatts": table(wide("gpu-{}[mW]", 1000)),
    "with a total": table(wide("GPU {} (W)") | {"Total (W)": TOTAL}),
    "with temperatures": table(wide("gpu{}_power_w") | wide("gpu{}_temp") | wide("GPU{} [%]")),
    "phases": table({"t (s)": SECONDS} | {f"Phase {p} kW": TOTAL / 3e3 for p in "ABC"}),
    "megawatts": table({"Time": STAMPS, "Load (MW)": TOTAL / 1e6}),
    "exponents": table({"time_s": SECONDS, "power_MW": TOTAL / 1e6}, float_format="%.6e"),
    "meter": "Power report\nStart time,2026-01-13\n\n"
    + table(
        {"Timestamp": STAMPS, "Energy (kWh)": 5, "kVA": 3, "Power Factor": 0.9, "kW": TOTAL / 1e3},
        quoting=csv.QUOTE_ALL,
    ),
    "decimal commas": table({"Zeit": STAMPS, "Power (kW)": TOTAL / 1e3}, sep=";", decimal=","),
    "thousands": table({"time": STAMPS, "Watts": [f"{w:,.0f}" for w in TOTAL]}),
    "mixed units": table({"time": STAMPS, "p": np.where(TOTAL > 1e3, "2.801 kW", "803 W")}),
    "spaced unit": table({"time": STAMPS, "Power (K W)": TOTAL / 1e3}),
    "long notes": table({"time": STAMPS, "W": TOTAL, "note": "é, " * 60 + "é", "": "x" * 200}),
    "unit column": table({"time": STAMPS, "value": TOTAL / 1e3, "unit": "kW"}),
    "unit row": "time,power\nms,W\n" + table({"t": SECONDS * 1e3, "p": TOTAL}, header=False),
    "date and time": table(
        {"Date": STAMPS.strftime("%d/%m/%Y"), "Time": STAMPS.strftime("%T.%f"), "W": TOTAL}
    ),
    "one ambiguous day": table(
        {"time": (STAMPS - pd.Timedelta(12, "h")).strftime("01/02/2026 %T.%f"), "W": TOTAL}
    ),
    "past midnight": table({"time": STAMPS.strftime("%T.%f"), "W": TOTAL}),
    "twelve hours": table({"time": STAMPS.strftime("%I:%M:%S.%f %p"), "W": TOTAL}),
    "zoned": table({"time": STAMPS.tz_localize("Asia/Kolkata"), "W": TOTAL}),
    "units in times": table({"time": [f"{100 * i} ms" for i in range(POLLS)], "W": TOTAL}),
    "Unix seconds": table({"timestamp": 1.8e9 + SECONDS, "W": TOTAL}),
    **{
        f"Unix 1e-{n}": table(
            {"ts": (18 * 10**9 + np.arange(POLLS)) * 10 ** (n - 1), "powerW": TOTAL}
        )
        for n in (3, 6, 9)
    },
}


@pytest.mark.parametrize("name", READABLE)
def test_every_layout_gives_the_same_trace(name, write):
    check(analyse_trace(write(READABLE[name])), gaps=0, missing_readings=0)


@pytest.mark.parametrize("row", ["{},{},{} W,ok", '"{}","{}","{} W","né, ici"'])
def test_a_trace_of_many_pieces_is_read_cell_for_cell(row, write):
    polls = PIECE + 3
    watts = np.random.default_rng(0).integers(0, np.linspace(9, 10**6, polls)[:, None], (polls, 2))
    stamps = np.datetime64("2026-01-13T23:00") + (np.arange(polls) * 100).astype("m8[ms]")
    rows = (
        row.format(stamp, gpu, power / 100)
        for stamp, both in zip(stamps.astype(str).tolist(), watts.tolist(), strict=True)
        for gpu, power in enumerate(both)
    )
    path = write("\n".join(["timestamp,index,power.draw,note", *rows]))
    trace, *_ = trace_files.read_trace(path, TraceOptions())
    np.testing.assert_allclose(trace.times, np.arange(polls) / 10, rtol=1e-12)
    np.testing.assert_allclose(trace.watts, watts.sum(axis=1) / 100, rtol=1e-12)


@pytest.mark.parametrize(("delimiter", "read"), [(";", "680.629"), ("\t", "680629")])
@pytest.mark.parametrize("note", ["quick", '"the ""careful"" path"'])
def test_three_digits_after_every_comma_are_never_read_in_silence(delimiter, read, note, write):
    rows = [("power_w", "note"), ("680,629", note), ("200,125", "")]
    with pytest.warns(ValidityWarning, match=f"680,629 was read as {read};"):
        report = analyse_trace(write(text(map(delimiter.join, rows))), interval=0.1)
    assert report.peak_w == float(read)


def test_nor_are_three_after_every_dot_between_semicolons(write):
    with pytest.warns(ValidityWarning, match="600.000 was read as decimal"):
        assert analyse_trace(write("W;note\n600.000;\n400.000;\n"), interval=0.1).peak_w == 600


@pytest.mark.parametrize("other", ["950", "12.5", "1,000,000"])
def test_another_number_can_show_that_commas_group_thousands(other, write):
    report = analyse_trace(write(f"power_w;note\n1,050;\n{other};\n"), interval=0.1)
    assert 1050 in (report.min_w, report.peak_w)


def test_workbooks_json_and_frames(tmp_path, write):
    frame = pd.DataFrame({"time": STAMPS, "power_mW": TOTAL * 1e3})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    lines = frame.to_json(orient="records", lines=True, date_format="iso")
    series = frame.set_index("time").rename_axis(None)
    frames = (frame, series, series.tz_localize("UTC"), frame.assign(time=STAMPS - STAMPS[0]))
    for source in (tmp_path / "a.xlsx", write(lines, "a.jsonl"), *frames):
        check(analyse_trace(source))


@pytest.mark.parametrize("row", [0, 1, 3, 41, 42, 44, 799, 800])
@pytest.mark.parametrize("reading", ["[N/A]", "[Not Supported]", "", None])
def test_a_missing_reading_is_never_zero(row, reading, write):
    lines, row = SMI.copy(), row or 2
    lines[row] = "" if reading is None else f"{lines[row].rpartition(',')[0]}, {reading}"
    with pytest.warns(ValidityWarning, match="missing readings: 1; polls .* left out: 1"):
        report = analyse_trace(write(text(lines)))
    assert (report.min_w, report.samples, report.devices) == (803, POLLS - 1, GPUS)
    assert report.mean_w == pytest.approx(np.delete(TOTAL, (row - 1) // GPUS).mean(), rel=1e-4)


def test_every_gpu_may_miss_a_poll(write):
    lines = [line for i, line in enumerate(SMI) if i not in (9, 22, 35, 48)]
    with pytest.warns(ValidityWarning, match="missing readings: 4"):
        report = analyse_trace(write(text(lines)))
    assert (report.incomplete_polls, report.samples, report.min_w) == (4, POLLS - 4, 803)


@quiet
@pytest.mark.parametrize("row", ["{t}, {i}, {w} W", "{t}, {i}, {w}"])
def test_a_line_cut_off_anywhere_changes_no_extreme(row, write):
    lines = smi(row=row)[:81]
    for length in range(1, len(lines[-1])):
        report = analyse_trace(write(text(lines[:-1]) + lines[-1][:length]))
        assert (report.min_w, report.peak_w, report.samples) == (803, 2801, 19), length


@quiet
def test_hosts_that_drift_apart_are_still_summed():
    times = np.arange(2000)[:, None] * [0.1, 0.1002, 0.0999] + [0, 0.04, 0.07]
    frame = pd.DataFrame({"time_s": times.ravel(), "host": [*"abc"] * 2000, "W": [1, 2, 4] * 2000})
    report = analyse_trace(frame)
    assert (report.mean_w, report.swing_w, report.devices) == (7, 0, 3)
    assert report.samples > 1990


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (text(smi("timestamp, power.draw [W]", "{t}, {w} W")), "clusters of 4"),
        (text(smi("timestamp, power.draw [W]", "{t}, {w} W", 0)), "clusters of 4"),
        (text([*SMI, SMI[5]]), "counted once"),
        (text([*SMI, SMI[5].replace(", 0, 700.25 W", ", 4, [N/A]")]), "never give a reading: 1"),
        (table(wide("gpu{}_w") | {"gpu4_w": None}), "no readings in 'gpu4_w'"),
        (table(wide("gpu{}_w") | {"cpu_w": 90}), "summed without 'cpu_w'"),
        (table({"time": SECONDS, "W": TOTAL}), "read as seconds, so that the trace lasts 19.9 s"),
    ],
    ids=range(7),
)
def test_what_is_inferred_is_said(content, warning, write):
    with pytest.warns(ValidityWarning, match=warning):
        check(analyse_trace(write(content)))


@pytest.mark.parametrize(
    ("content", "error", "options"),
    [
        (table({"time_s": SECONDS, "power": TOTAL / 1e3}), "no unit.*`unit=", {"unit": "kW"}),
        (table({"time_s": SECONDS, "power_mw": TOTAL * 1e3}), "mW or MW", {"unit": "mW"}),
        (table(wide("GPU-{}[MW]", 1000)), "mW or MW", {"unit": "mW"}),
        (table({"time": 46035 + SECONDS / 86400, "W": TOTAL}), "spreadsheet", {"time_unit": "d"}),
        (table({"power_w": TOTAL}), "no time column.*`interval=", {"interval": "100 ms"}),
        (text(smi("index, power.draw [W]", "{i}, {w} W")), "`interval=", {"interval": 0.1}),
        (table({"time_s": SECONDS // 1, "W": TOTAL}), "too coarse", {"interval": "0.1 s"}),
        (table({"clock_s": SECONDS, "W": TOTAL}), "`time_column`", {"time_column": "clock_s"}),
        (
            table({"time_s": SECONDS, "Hall (W)": EACH, "Annex (W)": 3 * EACH}),
            "could be 'Hall \\(W\\)' or 'Annex",
            {"power_columns": ["Hall (W)", "annex"]},
        ),
        (text(smi("time,slot,W", "{t},{i},{w}{i}e0", 0)), "`gpu_column", {"gpu_column": "slot"}),
    ],
    ids=range(10),
)
def test_what_is_unknown_is_asked_for(content, error, options, write):
    with pytest.raises(InputError, match=error):
        analyse_trace(write(content))
    check(analyse_trace(write(content), **options))


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        ("", [], "the file is empty"),
        ("time_s,W\n", [], "no rows"),
        ("time_s,W\n0,5\n", [], "at least two polls"),
        ("time_s,W\n0,N/A\n1,N/A\n", [], "no readings in 'W'"),
        ("time_s,W\n0,5\n1,five\n2,5\n", [], "line 3, column 'w': 'five' is not a number"),
        ("time_s,W\n0,5\n1,inf\n", [], "line 3"),
        ("time_s,W\n0,5\n1,1e99\n", [], "too large"),
        ("time_s,W\n0,5\n1,5 kWh\n", [], "line 3"),
        ("time_s,W\n0,5\n1,5%\n", [], "line 3"),
        ("time_s,W\n0,5\n,6\n2,5\n", [], "line 3: this reading has no time"),
        ("time_s,W\n0,5\n1," + "9" * 500, [], "line 3, column 'w': a value may have at most"),
        ("time,W\n2026-01-01 00:00:00,5\n2026-01-01 00:00:75,5\n", [], "line 3"),
        ("time,W\n01/02/2026 23:59,5\n02/02/2026 00:00,5\n", [], "--date-order"),
        ("time_s,Energy (kWh),kVA\n0,5,5\n1,6,5\n", [], "found no power column"),
        ("time_s,E (kWh)\n0,5\n1,6\n", ["--power-column", "E (kWh)"], "not a unit of power"),
        ("time_s,W\n0,5\n1,6\n", ["--power-column", "time_s"], "two roles"),
        ("time_s,W\n0,5\n1,6\n", ["--unit", "kWh"], "--unit: 'kWh' is not a unit of power"),
        ("time_s,W\n0,5\n1,6\n", ["--ramp-limit", "10"], "needs a unit"),
        ("time_s,W\n0,5\n1,6\n", ["--swing-limit", "-1 W"], "at least 0"),
        ("time_s,W\n0,5\n1,6\n", ["--plot", "a.pdf"], "must end in"),
        ("0,5\n1,6\n", [], "found no header"),
        (text(smi(row="{t}, {slot}, {w} W")), [], "several hosts"),
    ],
    ids=range(22),
)
def test_bad_input_names_its_cause(content, words, message, run, write):
    result = run("power-trace", write(content), *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("limits", [Limits(10, 10**6), Limits(799, 10**6), Limits(10**6, 100)])
def test_limits_on_size(limits, write, monkeypatch):
    monkeypatch.setattr(trace_files, "LIMITS", limits)
    with pytest.raises(InputError, match="the limit of"):
        analyse_trace(write(text(SMI)))


@quiet
def test_a_trace_with_a_gap_worked_by_hand():
    report = of([10, 20, 20, 100, 90, 90], times=[0, 1, 3, 50, 51, 52], ramp_limit=10)
    assert (report.energy_j, report.mean_w, report.swing_w) == (350, 50, 90)
    assert (report.gaps, report.gap_s, report.duration_s) == (1, 46, 53)
    assert (report.ramp_up_w_per_s, report.ramp_down_w_per_s) == (10, 10)
    assert (report.ramp_storage_j, report.ramp_floor_waste_j) == (0, 0)
    assert [stretch for *_, stretch in report.curves["load"]] == [0, 0, 0, 1, 1, 1]


def test_doubts_are_warned_of():
    with pytest.warns(ValidityWarning, match="every 3 s is too slow .* above 0.167 Hz"):
        assert of(TOTAL, step=3).band_share is None
    with pytest.warns(ValidityWarning, match="gaps in the trace: 1, of 60 s"):
        of(TOTAL, times=SECONDS + 60 * (SECONDS > 5))
    with pytest.warns(ValidityWarning, match="row 30.*0 is taken as a reading"):
        assert of([5] * 30 + [0, 5]).min_w == 0
    with pytest.warns(ValidityWarning, match="`unit` is not used"):
        assert of([5, 5], unit="kW").mean_w == 5


@quiet
@pytest.mark.parametrize("duty", [0.1, 0.5, 0.8])
@pytest.mark.parametrize("hertz", [0.213, 2.9])
@pytest.mark.parametrize("trouble", ["none", "jitter", "gaps", "start", "pulse", "drift"])
def test_the_fundamental_is_found(trouble, hertz, duty):
    random, times = np.random.default_rng(1), np.arange(6000) / 50
    if trouble == "jitter":
        times = np.cumsum(random.uniform(0.014, 0.026, 6000))
    if trouble == "gaps":
        times = times[(times % 47 < 33) & (random.random(6000) < 0.95)]
    watts = 500 + 100 * (times * hertz % 1 < duty) + random.normal(0, 5, len(times))
    watts *= np.where(times < 40, 0.1, 1) if trouble in ("start", "pulse") else 1
    watts *= np.where(times > 90, 0.1, 1) if trouble == "pulse" else 1
    watts += 10 * times * (trouble == "drift")
    assert of(watts, times=times).dominant_hz == pytest.approx(hertz, abs=0.002)


def test_a_trace_without_a_period_has_no_frequency():
    noise = np.random.default_rng(0).normal(100, 1, 1000)
    for watts in (noise, np.repeat([1, 9], 500), np.arange(1000), np.full(1000, 0.1)):
        assert of(watts).dominant_hz is None
    assert of(([9] * 5 + [1] * 5) * 2).dominant_hz == pytest.approx(1, rel=0.02)
    assert of([9, 1] * 10).dominant_hz == pytest.approx(5)


def test_the_band_holds_its_share_of_the_variance():
    turns = 2 * np.pi * np.arange(2000) / 20
    report = of(100 + 3 * np.sin(turns) + 4 * np.sin(5 * turns), step=0.05)
    assert (report.band_share, report.dominant_hz) == pytest.approx((9 / 25, 5))
    assert max(amplitude for _, amplitude in report.curves["spectrum"]) == pytest.approx(4)


@pytest.mark.parametrize("levels", [(10e6, 60e6), (50e6, 0)])
def test_a_step_needs_what_the_law_says(levels):
    report = of(np.repeat(levels, 10_000), ramp_limit="10 MW/min")
    law = laws.ramp_storage(power_step="50 MW", ramp_limit="10 MW/min")
    assert (report.ramp_storage_j, report.ramp_floor_waste_j) == pytest.approx((law, law), rel=1e-3)
    assert report.ramp_storage_w == pytest.approx(50e6, rel=1e-3)


@pytest.mark.parametrize("allowed", [0, 500])
def test_a_square_wave_needs_what_the_law_says(allowed):
    report = of(TOTAL, swing_limit=allowed, ramp_limit="1 W/min")
    excess = 1998 - allowed
    law = laws.swing_storage(power_step=excess, period=2, duty=0.7)
    assert (report.swing_storage_j, report.swing_storage_w) == pytest.approx((law, 0.7 * excess))
    assert report.ramp_storage_j == pytest.approx(law * 1998 / excess)
    assert report.swing_floor_w == 2801 - allowed
    assert report.swing_floor_waste_share == pytest.approx(0.3 * excess / 2201.6)


def test_a_limit_that_is_met_needs_nothing():
    found = of(TOTAL, swing_limit=1998, ramp_limit=19980).to_dict()
    assert {value for name, value in found.items() if "storage" in name or "floor" in name} == {0}


RANDOM_TRACES = st.lists(
    st.tuples(st.sampled_from([1, 1, 1, 0.8, 1.3, 30]), st.integers(0, 100)),
    min_size=3,
    max_size=90,
).map(lambda rows: samples_of(np.cumsum([step for step, _ in rows]), [w for _, w in rows]))


@settings(max_examples=60)
@given(RANDOM_TRACES, st.floats(0.1, 50))
def test_the_grid_obeys_a_ramp_limit(samples, limit):
    supply, energy, _ = trace_limits.ramp_storage(samples, limit)
    assert np.abs(replace(samples, watts=supply).ramps()).max() <= limit * (1 + 1e-6)
    assert supply.min() >= 0
    assert np.ptp([0, *np.cumsum((supply - samples.watts) * samples.holds)]) == energy
    clock = samples.times + 1e4 * np.r_[0, np.cumsum(samples.gaps)]
    envelope = (samples.watts - limit * np.abs(clock - clock[:, None])).max(axis=1)
    assert trace_limits.ramp_floor(samples, limit) == pytest.approx(envelope, abs=1e-6)


@settings(max_examples=40)
@given(RANDOM_TRACES, st.integers(0, 80))
def test_the_storage_for_a_swing_limit_is_the_least(samples, limit):
    supply, energy, _ = trace_limits.swing_storage(samples, limit)
    assert np.ptp(supply) <= limit + 1e-9
    # A linear programme in the charge at each instant, the band's bottom, and the capacity.
    n = len(supply)
    flow = np.c_[np.diff(np.eye(n + 1), axis=0) / samples.holds[:, None], -np.ones(n), np.zeros(n)]
    full = np.c_[np.eye(n + 1), np.zeros(n + 1), -np.ones(n + 1)]
    ceilings = np.r_[limit - samples.watts, samples.watts, np.zeros(n + 1)]
    least = linprog(np.eye(n + 3)[-1], np.r_[flow, -flow, full], ceilings).fun
    assert energy == pytest.approx(least, rel=2e-3, abs=1e-6)


def test_thinning_keeps_the_extremes():
    watts = np.full(100_000, 5.0)
    watts[[31_415, 92_653]] = 9, 1
    points = of(watts).curves["load"]
    assert len(points) < 1300
    assert [[round(t, 6), w] for t, w, _ in points if w != 5] == [[3141.5, 9], [9265.3, 1]]


def test_the_three_formats(run, write):
    words = ["power-trace", write(text(SMI)), "--swing-limit", "1 kW", "--ramp-limit", "2 MW/min"]
    found = run(*words, "--format", "json").json
    assert {name: found[name] for name in EXPECTED} == pytest.approx(EXPECTED, rel=1e-3)
    (row,) = csv.DictReader(io.StringIO(run(*words, "--format", "csv").out))
    assert (list(row), float(row["swing_w"])) == (list(found), 1998)
    shown = run(*words)
    assert shown.err == ""
    for phrase in ("over 4 devices", "0.5 Hz", "already met", "419 J and 699 W", "floor at 1.8 kW"):
        assert phrase in shown.out


def test_a_flat_trace_has_nulls(run, write):
    path = write("time_s,W\n0,0\n0.1,0\n")
    found = run("power-trace", path, "--swing-limit", "0 W", "--format", "json").json
    assert (found["swing_w"], found["dominant_hz"], found["swing_share"]) == (0, None, None)
    assert "no period" in run("power-trace", path).out
    assert len(plot_trace(analyse_trace(path)).vconcat) == 1


def test_plots_are_written_and_never_over_the_trace(run, write, tmp_path):
    path, limits = write(text(SMI), "a.html"), ["--swing-limit", "1 kW", "--ramp-limit", "1 W/s"]
    assert run("power-trace", path, *limits, "--plot", tmp_path / "a.svg").status == 0
    for label in ("Power (kW)", "Grid, with storage", "ramp of 60 W/min", "line at 0.5 Hz"):
        assert label in (tmp_path / "a.svg").read_text("utf-8")
    assert "is an input" in run("power-trace", path, "--plot", path).err
    assert path.read_text("utf-8") == text(SMI)


def test_the_reports_examples_run():
    result = doctest.testmod(analysis)
    assert result.attempted
    assert not result.failed
