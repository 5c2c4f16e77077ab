"""Traces as the field's programs write them, in which not every row or column is a device."""

from pathlib import Path

import pytest

from prometheus_model import InputError, ValidityWarning, analyse_trace

FILES = Path(__file__).parents[1] / "files"
ONE_GPU = (21 * 600 + 20 * 200) / 41  # the mean of the square wave in most of the files
WATTS, EACH_SECOND = {"unit": "W"}, {"interval": 1}
pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


def long(header, *rows):
    """Twenty polls, in each of which the rows come 0.3 s apart."""
    lines = (f"{t + 0.3 * i:.1f},{row}" for t in range(20) for i, row in enumerate(rows))
    return "\n".join([f"time (s),{header}", *lines, ""])


@pytest.mark.parametrize(
    ("name", "options", "mean", "devices"),
    [
        ("t_total_gpu.csv", {}, 200, 2),
        ("t_total_interval.csv", {"interval": 0.1}, 87.5, 1),
        ("smi_no_index.csv", {}, 1606, 4),
        ("prom_instance.csv", {}, 1600, 4),
        ("grafana_series.csv", WATTS, 2 * ONE_GPU, 2),
        ("grafana_mig.csv", {}, ONE_GPU, 1),
        ("grafana_labels.csv", {}, 2 * ONE_GPU, 2),
        ("grafana_two_hosts.csv", {}, 4 * ONE_GPU, 4),
        ("rails_gpu_flicker.csv", {}, 400.5, 1),
        ("rails_gpu_square.csv", {"power_columns": "Total"}, 500, 1),
        ("x_scaled.xlsx", {}, 1e3 * ONE_GPU, 1),
        ("x_escaped.xlsx", {}, 1e3 * ONE_GPU, 1),
        ("meter_15min.csv", {}, 1e3 * ONE_GPU, 1),
        ("t_x1000b.csv", {}, 87_500, 1),
        ("t_two_units.csv", {}, 60e6, 1),
        ("t_dst_tz.csv", {"timezone": "Europe/Oslo"}, 107_500, 1),
        ("smi_noheader.csv", {}, 2 * ONE_GPU, 2),
        ("smi_dmon.txt", {}, 2 * ONE_GPU, 2),
        ("smi_stdout_error.csv", {}, 2 * ONE_GPU, 2),
        ("dcgmi_stamped.txt", {}, 1000, 2),
        ("nlr_shape.txt", {}, 1000, 2),
        ("nlr_shape.csv", {}, 1000, 2),
        ("mlperf_power.txt", {}, 5000, 1),
        ("mlperf_eff.jsonl", WATTS, 5000, 1),
        ("nul_run.csv", {}, 500, 1),
        ("dcgmi_dmon.txt", EACH_SECOND, 2 * ONE_GPU, 2),
    ],
)
def test_files_as_their_programs_write_them(name, options, mean, devices):
    report = analyse_trace(FILES / name, **options)
    assert (report.mean_w, report.devices) == pytest.approx((mean, devices))


@pytest.mark.parametrize(
    ("name", "options", "least", "peak"),
    [
        ("dcgmi_dmon_a.txt", EACH_SECOND, 700, 736),
        ("dcgmi_dmon_b_mig.txt", EACH_SECOND, 300, 302.25),
        ("dcgmi_dmon_c.txt", EACH_SECOND, 714, 750),
        ("smi_dmon_old_t.txt", {}, 700, 710),
        ("smi_query_noheader_nounits.csv", {}, 700, 702.5),
        ("prometheus_query_range.json", {}, 700, 801.25),
        ("minus1.csv", {}, 690, 700),
        ("promtool_range.txt", {}, 700, 801.25),
        ("grafana_excel_utf16.csv", {}, 1260, 1411),
        ("grafana_joined_raw.csv", WATTS, 1260, 1411.25),
    ],
)
def test_other_versions_with_missing_readings(name, options, least, peak):
    report = analyse_trace(FILES / name, **options)
    assert (report.min_w, report.peak_w) == pytest.approx((least, peak))


def test_minutes_and_seconds(write):
    past_the_hour = write("time,W\n59:59.8,1\n59:59.9,2\n00:00.0,3\n00:00.1,4\n")
    assert analyse_trace(past_the_hour).duration_s == pytest.approx(0.4)
    assert analyse_trace(FILES / "t_mmss_hdr.csv").duration_s == 20


@pytest.mark.parametrize("name", ["smi_avg.csv", "meter_15min.csv"])
def test_an_average_is_remarked_on(name):
    with pytest.warns(ValidityWarning, match="is an average"):
        analyse_trace(FILES / name)


@pytest.mark.parametrize(
    "content",
    [
        long("sensor,W", "psu1,100", "psu2,200"),
        long("metric,value,unit", "power,300,W", "temperature,60,C"),
        long("series,W", "GPU 0,100", "GPU 1,200", "Total,300"),
        long("gpu,W", "0,100", "1,200", "mean,150"),
        long("gpu0 (W),gpu1 (W)", "100,", ",200"),
        long("W", "300") + "20,65535\n21,300\n",
        long("W", "300") + "20,30",
        long("W,temp", "300,60") + "20,3\n21,300,\n22,300,60\n",
        long("host,W", "peak_1,100", "base_1,200"),
        long("W,temp", "300,60") + "20,3\n",
        long("gpu0 (W),gpu1 (W),total (W)", "100,200,300") + "20,100,,100\n21,100,200,\n",
        "".join(
            f"[2026-03-02 10:00:0{i}] {'GPU 0 300' if i else '#Entity POWER'}\n" for i in range(9)
        ),
        long("gpu0 (W),gpu1 (W),cpu (W),sum (kW)", "100,150,50,0.3"),
        long("gpu0 (W),gpu1 (W),cpu (W),gpu total (W)", "100,200,50,300"),
        long("gpu0 (W),gpu1 (W),gpu2 (W)", "100,200,140737488355328"),
        "step_time_ms,date,W\n" + "".join(f"{i % 3},2026-03-02 10:00:0{i},300\n" for i in range(9)),
        long("W,phase", "300,compute") + "20,300,save\n",
        long("W,phase", "300,forward", "300,backward"),
        long("power,unit", "0.3,kW", "300,W"),
        "time_s,gpu,GPU_I_ID,W\n"
        + "".join(f"{i // 4},{i % 2},{i // 2 % 2},150\n" for i in range(40)),
    ],
    ids=range(20),
)
def test_what_is_plain_is_used(write, content):
    report = analyse_trace(write(content))
    assert (report.min_w, report.peak_w) == (300, 300)


SMI_LIMIT = "".join(f"2026/03/02 10:00:0{i}.000, 600.00 W, 700.00 W\n" for i in range(9))
SMI_TURNS = "timestamp, power.draw [W]\n" + "".join(
    f"2026/03/02 10:00:00.{25 * i:03}, {(100, 200)[i % 2]}.00 W\n" for i in range(40)
)


@pytest.mark.parametrize(
    ("content", "message", "options", "peak"),
    [
        (
            long("kind,W", "drawn,1", "allowed,2"),
            "'kind' tells rows apart",
            {"where": "kind=drawn"},
            1,
        ),
        (long("hall,W", "east,1", "west,2"), "`gpu_column=", {"gpu_column": "hall"}, 3),
        (long("p50 (W),p99 (W)", "1,2"), "`power_columns`", {"power_columns": "p99"}, 2),
        (long("run 1 (W),run 2 (W)", "1,2"), "`power_columns`", {"power_columns": "run*"}, 3),
        (long("power (W x 10)", "50"), "scale .* unclear.*`unit=", {"unit": "0.1 W"}, 5),
        (long("W,multiplier", "5,40"), "'multiplier' may scale", {"unit": "40 W"}, 200),
        (
            "All figures in thousands\n" + long("W", "5"),
            "title gives a scale",
            {"unit": "kW"},
            5000,
        ),
        (long("W", "5") + "20,12345\n", "line 22.*100 times", {"where": "W!=12345"}, 5),
        (long("W", "5") + ",100\n", "sum of the readings", {"where": "W!=100"}, 5),
        (long("W,quality", "5,good") + "20,9,bad\n", "bad reading", {"where": "quality=good"}, 5),
        (long("meter,W", "a1,1", "a2,2", "Main,3"), "may be a total", {"where": "meter=a*"}, 3),
        (long("meter,W", "a,1", "CPU total,5"), "not the sum", {"where": "meter=*"}, 6),
        (
            long("series,W", "GPU 0,1", "cpu_total_power,5"),
            "not the sum",
            {"where": "series=G*"},
            1,
        ),
        ((FILES / "cpu_total.csv").read_text(), "not the sum", {"power_columns": "gpu*"}, 1200),
        (
            long("cpu0_w,cpu1_w,cpu_sum_w,gpu0_w", "1,2,3,9"),
            "not the sum",
            {"power_columns": "g*"},
            9,
        ),
        (long("fan_out (W),cpu (W),gpu0_power", "1,2,9"), "could be", {"power_columns": "cpu"}, 2),
        (long("power.draw [W],node (W)", "1,2"), "could be", {"power_columns": "node"}, 2),
        (long("what,value (W)", "in,5") + "20,loss,1\n", "'what' tells", {"where": "what=in"}, 5),
        (long("W", "5") + "20,-3\n", "line 22.*below zero", {"where": "W=*"}, 5),
        (long("W", "5") + "20,1e4\n21,2e4\n", "100 times", {"where": "W!=*e4"}, 5),
        (
            long("a (W),b (W),sum (W),c (kW)", "1,2,3,4"),
            "not the sum",
            {"power_columns": "*(W)"},
            3,
        ),
        (long("gpu,total (W)", "0,5", "1,5"), "repeats another's", {"where": "gpu=0"}, 5),
        (SMI_LIMIT, "'field 2 .W.' or 'field 3", {"power_columns": "field 2"}, 600),
        (long("gpu,W", "0,1", "0,2"), "repeat every 2 rows", {"interval": 1}, 2),
        (long("gpu,W", "0,1") + "3,O,1\n", "device on line 22 has too few", {"where": "gpu=0"}, 1),
        (SMI_TURNS, "repeat every 2 rows.*`interval`", {"interval": 0.025}, 200),
        ((FILES / "t_dst_tz.csv").read_text(), "`timezone`", {"timezone": "Europe/Oslo"}, 115e3),
        (
            long("W,time (s) 2,W 2", "5,7,6"),
            "second table",
            {"time_column": "time (s)", "power_columns": "W"},
            5,
        ),
    ],
    ids=range(28),
)
def test_what_is_not_plain_is_asked_about(write, content, message, options, peak):
    with pytest.raises(InputError, match=message):
        analyse_trace(write(content))
    assert analyse_trace(write(content), **options).peak_w == pytest.approx(peak)


@pytest.mark.parametrize("cell", ["-1", "-9999", "#DIV/0!", "#REF!", "Err:502", "6553.5", "3\0\0"])
def test_what_cannot_be_a_reading_is_left_out_and_named(write, cell):
    path = write(long("W", "300") + f"20,{cell}\n21,300\n")
    with pytest.warns(ValidityWarning, match="left out: 1, .*line 22"):
        report = analyse_trace(path)
    assert (report.min_w, report.peak_w, report.samples) == (300, 300, 21)


def test_rows_of_nvidia_smi_are_one_gpus_only_if_something_says_so(write):
    stamps = (f"2026/03/02 10:00:0{i // 2}.00{i % 2}, 5.00 W\n" for i in range(20))
    for path in (
        FILES / "smi_power_only.csv",
        write("timestamp, power.draw [W]\n" + "".join(stamps)),
    ):
        with pytest.raises(InputError, match="a row for each GPU"):
            analyse_trace(path, interval=1)
        assert analyse_trace(path, interval=1, where="power.draw [W]=*").devices == 1


@pytest.mark.parametrize("name", ["amd_monitor.txt", "ipmi_dcmi.txt", "sacct_sjson.json"])
def test_what_is_no_table_is_told_what_can_be_read(name):
    with pytest.raises(InputError, match="What can be read.*nvidia-smi.*docs/power-traces.md"):
        analyse_trace(FILES / name, interval=1)


def test_a_column_for_each_of_thousands_of_gpus(write):
    def trace(gpus):
        rows = (f"{t}," + ",".join([str(t + 1)] * gpus) for t in range(3))
        return write("\n".join(["time_s," + ",".join(f"g{i}_w" for i in range(gpus)), *rows]))

    report = analyse_trace(trace(2500))
    assert (report.devices, report.peak_w) == (2500, 7500)
    with pytest.raises(InputError, match="limit of 50,000 columns"):
        analyse_trace(trace(50_000))


def test_the_report_begins_with_how_the_file_was_read(run):
    read = run("power-trace", FILES / "t_total_gpu.csv").out.partition("Samples")[0]
    assert read.startswith("Read")
    for phrase in ("'power (W)', in W", "2 devices, told apart by 'gpu'", "totals (20 rows"):
        assert phrase in read
