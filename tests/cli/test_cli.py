import csv
import re
import subprocess
import sys

import pytest

from prometheus_model import laws, verify

MTBI = ["gpu_mtbi=47k GPU-hours", "active_gpus=32,768"]


@pytest.mark.parametrize(
    ("words", "value", "unit"),
    [
        (["provisioned_domains", "active_gpus=32768", "slice_gpus=64", "reserve=2%"], 523, ""),
        (["Job_MTBI", *MTBI, "--unit", "s"], 5163.574, "s"),
        (["ridge_point", "peak_flops=989 TFLOPS", "hbm_bandwidth=3.35 TB/s"], 295.2239, "FLOP/B"),
        (["ramp_storage", "power_step=50MW", "ramp_limit=10 MW/min"], 2.083333, "MWh"),
        (
            [
                "loss_limited_reach",
                "channel_loss=6.3dB",
                "connector_loss=2 dB",
                "attenuation=0.4 dB/km",
            ],
            10.75,
            "km",
        ),
        (
            ["round_trip_time", "distance=100km", "group_index=1.468", "--unit", "ms"],
            0.979344,
            "ms",
        ),
        (["slice_waste", "domain_gpus=72", "slice_gpus=64"], 1 / 9, ""),
    ],
)
def test_eval(run, words, value, unit):
    assert run("eval", *words, "--format", "json").json == {
        "value": pytest.approx(value),
        "unit": unit,
    }


def test_solve(run):
    words = ["solve", "job_mtbi=1h", "--for", "active_gpus", MTBI[0], "--format"]
    assert run(*words, "json").json == {"values": [47000], "unit": ""}
    assert run(*words, "csv").out == "value,unit\n47000,\n"


def test_solve_says_which_crossing_of_a_sawtooth_is_which(run):
    words = ["--for", "active_gpus", "slice_gpus=64", "domain_gpus=72", "reserve=2%"]
    result = run("solve", "overhead_on_active=15%", *words, "--format", "json")
    assert result.json == {"values": [2880, 54658], "unit": ""}
    assert "first at 2,880, and throughout from 54,658" in result.err


def test_an_unreachable_target_exits_with_1(run):
    result = run("solve", "job_mtbi=50000h", "--for", "active_gpus", MTBI[0])
    assert (result.status, result.out) == (1, "")
    assert "nearest that it comes is 47,000 h" in result.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["eval", "job_mtbf_"], "did you mean 'job_mtbi'"),
        (["eval", "job_mtbi"], "needs gpu_mtbi (in GPU-hours), active_gpus"),
        (["eval", "job_mtbi", "gpu_mtbi=47k", "GPU-hours"], "put quotes round"),
        (["eval", "job_mtbi", *MTBI, "active_gpus=1"], "given twice"),
        (["eval", "job_mtbi", *MTBI, "--unit", "km"], "--unit: 'km' is length"),
        (["eval", "job_mtbi", MTBI[0], "active_gpus=nan"], "active_gpus: 'nan' is not a number"),
        (["solve", "job_mtbi", "--for", "gpu_mtbi"], "job_mtbi=VALUE"),
        (["solve", "job_mtbi=1h", "--for", "gpu_mtbi", *MTBI], "cannot also be given"),
        (["solve", "job_mtbi=1", "--for", "gpu_mtbi", MTBI[1]], "job_mtbi: '1' needs a unit"),
        (["laws", "ridge"], "did you mean"),
        (["verify", "no-such-file.csv"], "no-such-file.csv: cannot read the file"),
        (["verify", "."], "cannot read the file"),
        (["verify", "--format", "xml"], "'xml' is not one of"),
    ],
)
def test_bad_input_exits_with_2(run, words, message):
    result = run(*words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_warning_goes_to_standard_error(run):
    result = run(
        "eval",
        "dispersion",
        "wavelength=850nm",
        "zero_wavelength=1310nm",
        "dispersion_slope=0.09 ps/nm^2/km",
        "--format",
        "json",
    )
    assert result.json["value"] < 0
    assert result.err.startswith("Warning: dispersion: the fit")


def test_verify_in_each_format(run):
    rows = run("verify", "--format", "json").json
    assert [row["id"] for row in rows] == list(verify())
    assert list(rows[0])[:6] == ["id", "statement", "published", "verdict", "computed", "unit"]
    as_csv = csv.DictReader(run("verify", "--format", "csv").out.splitlines())
    assert [row["explanation"] for row in as_csv] == [row["explanation"] for row in rows]
    table = run("verify").out
    assert all(id in table for id in verify())


def test_strict_fails_only_on_a_discrepant_figure(run, write):
    assert run("verify", "--strict").status == 1
    assert run("verify", write("id,published,formula\na,4,2*2"), "--strict").status == 0


def test_users_text_stays_text(run, write):
    path = write('id,published,statement\n[bold]a\x1b[2J,-5 dB,"=HYPERLINK(""x"")"')
    assert "[bold]a\\x1b[2J" in run("verify", path).out
    (row,) = csv.DictReader(run("verify", path, "--format", "csv").out.splitlines())
    assert (row["statement"], row["published"]) == ('\'=HYPERLINK("x")', "-5 dB")


def test_laws_in_each_format(run):
    assert [row["name"] for row in run("laws", "--format", "json").json] == list(laws)
    as_csv = csv.DictReader(run("laws", "--format", "csv").out.splitlines())
    assert [row["name"] for row in as_csv] == list(laws)
    assert all(name in run("laws").out for name in list(laws)[::9])
    assert "whole and at least 1" in run("laws", "job_mtbi").out


def test_the_list_leads_with_the_five_subjects_and_ends_with_the_step_model(run):
    headings = re.findall(r"^\S.*(?=\n  \S)", run("laws").out, re.M)
    assert [heading.split()[0] for heading in headings[:5]] == [
        "Rack",
        "MTBI",
        "FLOPS",
        "Power",
        "Optical",
    ]
    assert "step model" in headings[-1]


@pytest.mark.parametrize(
    ("words", "found", "left_out"),
    [
        ("MFU", "time_to_train", "job_mtbi"),
        ("6nd", "training_flop", "mfu"),
        ("days", "time_to_train", "mfu"),
        ("interval checkpoint", "young_interval", "checkpoint_goodput"),
        ("rental_cost", "rental_cost", "energy_cost"),
    ],
)
def test_a_search_finds_the_laws_that_have_every_word(run, words, found, left_out):
    names = [row["name"] for row in run("laws", "--search", words, "--format=json").json]
    assert found in names
    assert left_out not in names
    assert laws[found].output.meaning in run("laws", "--search", words).out


def test_a_search_that_finds_nothing_says_so(run):
    results = [run("laws", "--search", "(zebra", "--format", x) for x in ("table", "csv", "json")]
    assert [(result.status, "(zebra" in result.err) for result in results] == [(0, True)] * 3
    assert (results[1].out, results[2].json) == ("", [])


def test_a_word_that_names_no_law_leads_to_those_that_have_it(run):
    result = run("laws", "cost")
    assert (result.status, "rental_cost" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("words", "heavy"), [("--help", "sympy numpy"), ("verify", "pandas altair scipy.special")]
)
def test_a_command_does_not_import_what_it_does_not_need(words, heavy):
    command = [sys.executable, "-X", "importtime", "-m", "prometheus_model", words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    # SciPy loads a package in a way that logs only the modules inside it.
    assert not [name for name in imported if name.startswith(tuple(heavy.split()))]


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("plan --report", "scenario.toml"),
        ("verify --report", "claims.csv"),
        ("plan --sweep reserve=1,2% --output", "scenario.toml"),
        ("plan --sweep reserve=1,2% --output", "config.json"),
    ],
)
def test_an_output_whose_name_is_forgotten_does_not_take_that_of_an_input(run, write, words, name):
    path = write("mine", name)
    result = run(*words.split(), path)
    assert (result.status, path.read_text()) == (2, "mine")
    assert f"{path} must end in" in result.err
