"""Users' own claims, in files as people save them."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from prometheus_model import InputError, ValidityWarning, Variable, law, verify

CLEAN = "id,published,formula\ngpus,72,\nper_gpu,192 GB,\ntotal,13.4 TB,gpus * per_gpu\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def outcome(path, **options):
    return {id: (check.verdict, check.computed) for id, check in verify(path, **options).items()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("a.csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("a.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.txt", CLEAN.encode("utf-16-le")),
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv", ("Chiffres publiés, 2026\n\n" + CLEAN).encode("cp1252")),
        ("a.csv", CLEAN.replace("\n", "\n,,\n\n# a comment\n")),
        ("a.csv", CLEAN.replace("id,published,formula", " ID , Published , FORMULA ,")),
        ("a.csv", CLEAN.replace("gpus * per_gpu", "=GPUs × Per_GPU")),
        ("a.csv", CLEAN + "id,published,formula\n"),
        ("a.csv", "id,published,unit,formula\ngpus,72\nper_gpu,192,GB\ntotal,13.4,TB,gpus*per_gpu"),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"title": "x", "rows": RECORDS})),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        (
            "a.toml",
            "".join(
                "[[figure]]\n" + "".join(f'{k} = "{v}"\n' for k, v in r.items()) for r in RECORDS
            ),
        ),
    ],
)
def test_files_as_people_save_them(write, name, content):
    assert outcome(write(content, name)) == {
        "gpus": ("given", None),
        "per_gpu": ("given", None),
        "total": ("discrepant", 13.824),
    }


def test_a_file_with_decimal_commas_is_read_that_way_throughout(write):
    checks = verify(write("id;published\na;13,4 TB\nb;1,468\nc;32.768\n"))
    assert [check.figure.value for check in checks.values()] == [13.4e12, 1.468, 32768]


def test_a_workbook_keeps_the_precision_that_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    for row in [ROWS[0], ["share", 0.13, "0.1304"], ["ratio", 1.5, "1.52"]]:
        book.active.append(row)
    book.active["B2"].number_format, book.active["B3"].number_format = "0%", "0.00"
    book.save(path := tmp_path / "claims.xlsx")
    assert outcome(path) == {"share": ("reproduced", 13.04), "ratio": ("discrepant", 1.52)}
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(InputError, match="pick one with `sheet`"):
        verify(path)
    assert len(verify(path, sheet="Sheet")) == 2


def test_kinds_and_readings_decide_the_verdict(write):
    checks = verify(
        write(
            "id,published,formula,kind,readings\n"
            "guess,1 to 3 kW,,assumed\n"
            "spec,2.0 kW,,outside\n"
            "a,2e1 kW,10 * guess\nb,20 kW,10 * spec\nc,40 kW,10 * guess\n"
            "d,40 kW,10 * spec,,too few: spec; both racks: 20 * spec\n"
        )
    )
    assert [checks[id].verdict for id in "abcd"] == [
        "plausible",
        "reproduced",
        "unexplained",
        "reinterpreted",
    ]
    assert "only if “guess” is 1.5 to 2.5 kW" in checks.a.explanation
    assert "another reading: both racks" in checks.d.explanation


@pytest.mark.parametrize(
    ("formula", "published"),
    [
        ("job_mtbi(lambda, n)", "2 h"),
        ("Job_MTBI(active_gpus=n, gpu_mtbi=lambda)", "2 h"),
        ("lambda / '1 day'", "0.667"),
        ("ceil(n * (1 + 2%))", "9"),
        ("-2^2 + n", "4"),
        ("sqrt(lambda^2)", "16 h"),
        ("max(n, 3, 20) - ln(1)", "20"),
        ("light_speed * '1 ms'", "300 km"),
        ("1e3 * n", "8,000"),
    ],
)
def test_formulas(write, formula, published):
    path = write(f'id,published,formula\nn,8\nlambda,16.000 h\nz,"{published}","{formula}"')
    assert verify(path).z.verdict == "reproduced"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("z,1,gpu * 2", "unknown id 'gpu'; did you mean 'gpus'"),
        ("z,1,z", "cycle"),
        ("z,1,y\ny,1,z", "cycle"),
        ("z,1,gpus + per_gpu", "mixes a pure number with data"),
        ("z,1 s,per_gpu", "gives data, but '1 s' is time"),
        ("z,1,9^9^9^9", "power may be at most"),
        ("z,1,gpus^gpus^gpus", "no finite value"),
        ("z,1,1 / (gpus - 72)", "no finite value"),
        ("z,1," + "-" * 500 + "1", "nested more than"),
        ("z,1," + "(" * 400 + "1" + ")" * 400, "cannot read"),
        ("z,1," + "1+" * 600 + "1", "at most 1,000 characters"),
        ("z,1,__import__('os')", "not a number"),
        ("z,1,gpus.real", "may hold only"),
        ("z,1,[1]", "may hold only"),
        ("z,1,open(1)", "unknown law or function"),
        ("z,1,24 h", "put quotes round"),
        ('z,1 h,"job_mtbi(gpus, gpus)"', "job_mtbi: gpu_mtbi must be time"),
        ('z,1,"rack_spares(8, gpus)"', "larger than its domain"),
        ("GPUS,1,", "already used at line 2"),
        ("z,,", "published value is empty"),
        ("z,,y\ny,,z", "cycle"),
        ("z,1 FLOP,6 * gpus", "as in '6 FLOP'"),
        ("z,1 h,'4 PFLOP' / (6 * gpus)", "as in '6 FLOP'"),
        (",1,", "id is empty"),
        ("z,lots,", "not a number"),
        ("z,32,768", "put quotes round it"),
        ("z,1,000,000", "4 cells under 3"),
        ('z,"1,', "quote is unclosed"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(write, row, message):
    with pytest.raises(InputError, match=f"claims.csv: line [56].*{message}"):
        verify(write(CLEAN + row))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "a,b\n1,2", "no header with the columns id and published"),
        ("a.csv", "id,published\n", "no rows"),
        ("a.csv", b"\x89PNG\0\0\x81", "not a text file"),
        ("a.csv", "id,published,formual\na,1,2", "did you mean 'formula'"),
        ("a.csv", "id,published,ID\na,1,b", "twice"),
        ("a.csv", "id,published\n" + "a,1\n" * 5001, "limit of 5,000 rows"),
        ("a.csv", " " * (10**7 + 1), "limit of 10 MB"),
        ("a.xlsx", b"PK\x03\x04 broken", "cannot read this as an .xlsx"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.toml", "x = " + "[" * 5000, "nested too deeply"),
        ("a.toml", "[[figure]\n", "not valid TOML"),
        (
            "a.toml",
            'format_version = 2\n[[figure]]\nid = "a"\npublished = "1"',
            "reads format_version 1, not 2",
        ),
        ("a.toml", '[[figure]]\nid = "a"\npublised = "1"', "did you mean 'published'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused(write, name, content, message):
    with pytest.raises(InputError, match=message):
        verify(write(content, name))


def test_an_unused_column_is_reported(write):
    with pytest.warns(ValidityWarning, match="'checked_by' is not used"):
        verify(write("id,published,Checked by\na,1,me"))


@pytest.mark.parametrize(
    ("each", "total", "formula", "slip"),
    [
        ("800 Gb/s", "57.6 TB/s", "72 * each", "bits for bytes"),
        ("192 GB", "206 GB", "each", "GB for GiB"),
        ("5 PFLOPS", "720 PFLOPS", "72 * each", "sparse FLOPS for dense"),
        ("900 GB/s", "130 TB/s", "72 * each", "one direction for two"),
        ("37656", "13%", "each / 32768 - 1", "a share of the new total"),
        ("37656", "14.9%", "1 - 32768 / each", "a share of what is left"),
        ("100000", "1563", "each / 64", "rounding to a whole number"),
        ("1200 W", "173 kW", "72 * each", None),
        ("192 GB", "20 TB", "72 * each", None),
    ],
)
def test_a_mismatch_names_the_slip_that_would_explain_it(write, each, total, formula, slip):
    check = verify(write(f"id,published,formula\neach,{each},\ntotal,{total},{formula}\n")).total
    hint = check.to_dict()["hint"]
    assert check.verdict == "discrepant"
    assert hint is None if slip is None else slip in hint and hint in check.explanation
    assert "; or" not in (hint or "")


def test_a_frame_of_claims_may_use_a_law_of_ones_own():
    side = Variable("side", "a", "m", "Side of a square")

    @law("A", "m^2")
    def area():
        return side**2

    claims = pd.DataFrame(
        {"id": ["a", "b"], "published": ["3 m", "9 m^2"], "formula": [None, "area(a)"]}
    )
    assert verify(claims, laws=[area]).b.verdict == "reproduced"
    with pytest.raises(InputError, match="unknown law or function 'area'"):
        verify(claims)


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("between 13 and 14 TB", 13, 14),
        ("13.8 ± 0.1 TB", 13.7, 13.9),
        ("13+ TB", 13, None),
        ("approx. 20 TB", 19, 21),
        ("0.36 exaflops", 0.355, 0.365),
    ],
)
def test_the_words_of_a_press_release(write, text, low, high):
    row = verify(write(f"id,published\nx,{text}\n")).x.to_dict()
    assert (row["published_low"], row["published_high"]) == (low, high)


def test_a_thousands_comma_never_splits_a_number_in_silence(write):
    with pytest.raises(InputError, match="no commas"):
        verify(write('id,published,formula\nx,72,"min(1,000, 72)"\n'))
    with pytest.warns(ValidityWarning, match="read as two numbers"):
        verify(write('id,published,formula\nx,72,"min(1,500, 72)"\n'))


def test_a_spreadsheet_formula_with_no_value_is_not_lost_in_silence(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "published", "formula"], ["a", "2"], ["b", "4", "=a*2"]):
        book.active.append(row)
    book.save(tmp_path / "claims.xlsx")
    with pytest.warns(ValidityWarning, match="no saved value"):
        verify(tmp_path / "claims.xlsx")


@pytest.mark.parametrize("value", ["1 to 3 W", "nearly 3 W", "1 to 3 dBm", "nearly 3 dBm"])
def test_a_range_in_a_formula_is_refused_in_any_unit(write, value):
    with pytest.raises(InputError, match="give it a row of its own"):
        verify(write(f"id,published,formula\nx,2 W,'{value}'\n"))


def test_a_number_format_that_scales_makes_no_discrepancy():
    assert verify(Path(__file__).parents[1] / "files/x_claims.xlsx").total.verdict == "reproduced"


@pytest.mark.parametrize(
    ("formula", "total"), [("+a" * 399, 400), ("*a/a-a" * 160, -159)], ids=["sum", "mixed"]
)
def test_a_long_flat_formula_is_not_nested(write, formula, total):
    assert verify(write(f"id,published,formula\na,1,\nb,{total},a{formula}")).b.computed == total


def test_the_table_begins_with_how_the_file_was_read(run, write):
    out = run("verify", write("id,published\n# a note\na,1\n")).out
    assert out.startswith("Rows used: 1. Columns: 'id', 'published'. Left out: comments (line 2).")


def test_a_derived_row_has_a_value_and_passes_its_inputs_on(run, write):
    rows = "id,published,unit,formula,kind\nshare,1 to 3%,,,assumed\npart,100 ms\n"
    rows += "step,,,part / share\nsteps,,,'1 h' / step\nsame,,ms,step * share\nx,about 5 s,,step\n"
    path = write(rows)
    checks = verify(path)
    assert [(checks[id].verdict, checks[id].computed) for id in ("step", "steps", "same", "x")] == [
        ("derived", 5),
        ("derived", 720),
        ("derived", 100),
        ("plausible", 5),
    ]
    assert checks.same.as_worded.interval == pytest.approx((0.0995, 0.1005))  # the share cancels
    out = run("verify", path).out
    assert "Of 2 figures, 1 holds" in out
    assert "1 assumption and 3 derived values" in out
    written = run("verify", path, "--format", "csv").out
    assert run("verify", write(written, "again.csv"), "--format", "csv").out == written
    assert "is derived" in run("verify", path, "step=3 s").err


def test_derived_rows_cannot_double_without_end(write):
    rows = "".join(f"d{i + 1},,d{i} + d{i}\n" for i in range(60))
    with pytest.raises(InputError, match="over 2,000 terms"):
        verify(write(f"id,published,formula\nd0,1\n{rows}"))


THINGS = """id,published,formula
nodes,512 nodes
gpus,"4,096 GPUs"
each,8 GPUs per node
life,"6,000 node-hours"
used,5M H100 server-hours
rate,6.5 failures per thousand node-days
"""


@pytest.mark.parametrize(
    ("published", "formula"),
    [
        ("12 h", "job_mtbi('48,000 GPU-hours', nodes)"),
        ("12 h", "job_mtbi(life, gpus)"),
        ("12 h", "job_mtbi(1 / rate, gpus)"),
        ("12 h", "job_mtbi('48,000 GPU-hours', '512 racks')"),
        ("512 GPUs", "nodes"),
        ("5M GPU-hours", "used"),
        ("12k GPU-hours", "nodes * '1 day'"),
        ("27", "rate * gpus * '1 day'"),
        ("4,608", "nodes + gpus"),
        ("12 h", "'48,000 GPU-hours' / nodes"),
        ("7.2 h", "1 / (rate * gpus)"),
        ("2.9 MW", "nodes * h100_power"),
        ("$1,024 per hour", "nodes * '$2 per GPU-hour'"),
    ],
)
def test_other_things_are_never_taken_for_gpus(write, published, formula):
    with pytest.raises(InputError, match="s are taken for GPUs; multiply or divide by"):
        verify(write(f'{THINGS}z,"{published}","{formula}"'))


@pytest.mark.parametrize(
    ("published", "formula"),
    [
        ("12 h", "job_mtbi(life * each, gpus)"),
        ("12 h", "job_mtbi(life * 8, nodes * 8)"),
        ("12 h", "life / nodes"),
        ("12 h", "job_mtbi(life, nodes)"),
        ("2.9 MW", "nodes * each * h100_power"),
        ("4,096 GPUs", "nodes * each"),
        ("512 nodes", "gpus / '8 GPUs'"),
        ("8", "gpus / nodes"),
        ("3.3", "rate * gpus / each * '1 day'"),
        ("410 nodes", "ceil(gpus * '1 kW' / '10 kW')"),
    ],
)
def test_things_may_be_converted(write, published, formula):
    assert verify(write(f'{THINGS}z,"{published}","{formula}"')).z.verdict == "reproduced"


def test_the_example_audits_mai_base_2_with_the_librarys_laws(run):
    path = Path(__file__).parents[2] / "docs/mai-base-2.csv"
    checks = verify(path)
    assert (checks.days.verdict, run("verify", path).err) == ("reproduced", "")
    assert checks.step.computed == pytest.approx(0.165 / 0.021)
    low, high = checks.batch.as_worded.interval
    assert low < 2**27 < high
