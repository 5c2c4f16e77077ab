"""Bytes into text, and text into cells."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prometheus_model import InputError
from prometheus_model.tables import delimited
from prometheus_model.tables.files import Limits, decode, parse_toml
from prometheus_model.tables.reading import read_table

LIMITS = Limits(100, 10**6)
CELLS = [
    "",
    " ",
    "1.5",
    " 2 W",
    '"7"',
    '""',
    '"a,b"',
    ' "a;\nb" ',
    'a"b',
    '"x, ""y"""',
    "é",
    '"open',
]


def read(path, limits=LIMITS):
    return read_table(path, [lambda names: "p" in names], "p", limits)


def by_the_standard_library(text, mark):
    """The filled rows under a header of two names, each with its line, or None for a bad file."""
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in [*cells, "", ""]]))
            line = reader.line_num + 1
    except csv.Error:
        return None
    if any(any(cells[2:]) for _, cells in rows):
        return None
    return [(line, *cells[:2]) for line, cells in rows[1:] if any(cells)] or None


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(CELLS[:-1]) | st.just(""), max_size=3), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", "\n", f"\n{CELLS[-1]}"]),
    st.sampled_from([1, 2**21]),
)
def test_cells_and_lines_are_those_that_the_csv_module_finds(
    tmp_path_factory, rows, mark, end, piece
):
    text = "\n".join(map(mark.join, [["t", "p"], *rows])) + end
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_PIECE", piece)
        try:
            table = read(path)
            found = list(zip(table.numbers, *table.texts().values(), strict=True))
        except InputError:
            found = None
    assert found == by_the_standard_library(text.replace('b" ', 'b"'), mark)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(encoding):
    assert decode("id,µs\r\nné,€5\r".encode(encoding)) == "id,µs\nné,€5\n"


def test_a_million_blank_rows_from_a_spreadsheet_are_not_counted(write):
    assert len(read(write("t,p\n1,2\n" + ",\n" * 10**6), Limits(100, 10**7))) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('t,p\n1,2\n3,"4\n5,6\n', "line 3: a quote is unclosed"),
        ('t,p\n"1\n\n",2\n3,4,5\n', "line 5 has 3 cells under 2"),
        ("t,p\n1,2,\n3,4,5\n", "line 3 has 3 cells under 2"),
        ("t,p\n" + "a\n" * 300, "limit of 100 rows"),
        ("t,p" + ",x" * 1500 + "\n" * 1000 + "1\n", "limit of 1,000,000 cells"),
        (b"t,p\n\x00\x01\x02\xff", "not a text file"),
    ],
    ids=range(6),
)
def test_a_damaged_or_huge_file_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write(content))


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"a b" ', "'a'"])
def test_a_long_dotted_key_never_reaches_the_toml_parser(form, part, monkeypatch):
    assert parse_toml(form.format(".".join([part] * 4)))
    monkeypatch.setattr("tomllib.loads", pytest.fail)
    with pytest.raises(InputError, match="nested too deeply"):
        parse_toml(form.format(".".join([part] * 20_000)))
