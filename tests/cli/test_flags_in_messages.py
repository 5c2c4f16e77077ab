"""The library names its Python parameters, and the command line turns them into flags."""

import ast
import re
import warnings
from pathlib import Path

import pandas as pd
import pytest

import prometheus_model
from prometheus_model import InputError, analyse_faults, analyse_trace, predict, verify
from prometheus_model.cli import commands
from prometheus_model.cli.options import with_flags

PACKAGE = Path(prometheus_model.__file__).parent
FLEET = {"nodes": 2, "gpus_per_node": 8, "span": "2 d"}
FUNCTIONS = {
    "failures": lambda path: analyse_faults(path, **FLEET),
    "power-trace": analyse_trace,
    "predict": predict,
    "verify": verify,
}
WORDS = {"failures": ["--nodes", "2", "--gpus-per-node", "8", "--span", "2 d"]}


def said_in_python(command, path):
    """Every warning and any error from the function behind a command."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            FUNCTIONS[command](path)
            said = []
        except InputError as error:
            said = [str(error)]
    return "\n".join(said + [str(warning.message) for warning in caught])


def library_strings():
    """Each string outside `cli/` that is not a docstring, with its file."""
    for path in sorted(set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("cli/**/*.py"))):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if is_text and node not in docstrings:
                yield path, node.value


@pytest.mark.parametrize(
    ("command", "content", "in_python", "as_flags"),
    [
        (
            "failures",
            "node,start,end\na,01/02/2026,01/03/2026",
            'give `date_order="dmy"` or `date_order="mdy"`',
            "give --date-order dmy or --date-order mdy",
        ),
        (
            "failures",
            "node,host,start_h\na,b,1",
            'pick one with `columns={"node": ...}`',
            "pick one with --node-column",
        ),
        (
            "failures",
            "node,time,timestamp\na,1 h,1 h",
            'pick one with `columns={"time": ...}`',
            "pick one with --time-column",
        ),
        (
            "failures",
            "node,start_h\na,1",
            '`columns={"duration": ...}` or `columns={"event": ...}`',
            "name them with --end-column, --duration-column or --event-column",
        ),
        (
            "failures",
            "node,start,end\na,1,40",
            "`time_unit` says otherwise",
            "--time-unit says otherwise",
        ),
        (
            "power-trace",
            "time,timestamp,W\n0,0,5\n1,1,5",
            "pick one with `time_column`",
            "pick one with --time-column",
        ),
        (
            "power-trace",
            "power_w\n5\n6",
            'such as `interval="100 ms"`',
            'such as --interval "100 ms"',
        ),
        (
            "power-trace",
            "time,W\n46035.00001,5\n46035.00002,6",
            'a spreadsheet\'s days; give `time_unit="d"`, or `time_unit="s"` if',
            "a spreadsheet's days; give --time-unit d, or --time-unit s if",
        ),
        (
            "power-trace",
            "time_s,gpu0_w,gpu1_w,hall_w\n0,1,1,1\n0.1,2,2,2",
            "without 'hall_w'; `power_columns` says otherwise",
            "without 'hall_w'; --power-column says otherwise",
        ),
    ],
)
def test_errors_and_warnings_in_both_wordings(run, write, command, content, in_python, as_flags):
    path = write(content)
    assert in_python in said_in_python(command, path)
    said = run(command, path, *WORDS.get(command, [])).err
    assert as_flags in said
    assert "`" not in said


@pytest.mark.parametrize("command", FUNCTIONS)
def test_each_command_that_reads_a_workbook_names_its_sheet(run, tmp_path, command):
    names = ["id", "published", "gpu", "gpus", "node", "time", "power_w"]
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for sheet in ("`sheet`", "it's `sheet`"):
            pd.DataFrame(1, [0], names).to_excel(book, sheet_name=sheet, index=False)
    fit = "'`sheet`', \"it's `sheet`\" all fit; pick one with "
    assert fit + "`sheet`" in said_in_python(command, path)
    assert fit + "--sheet" in run(command, path, *WORDS.get(command, [])).err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time_s,W\n0,5\n1,`unit`", "'`unit`'"),
        ("time_s,load `sheet`\n0,5\n1,6", "in 'load `sheet`' has no unit; give it, as in --unit W"),
        ("time_s,`unit`,sheet\n0,a,b", "among '`unit`', 'sheet'; name it with --power-col"),
    ],
)
def test_a_users_own_text_is_not_rewritten(run, write, content, message):
    assert message in run("power-trace", write(content)).err


def test_only_the_running_commands_flags_are_used():
    message = "give `sheet`, `claims` or `time_unit`"
    assert with_flags(message, commands.commands["verify"]) == message.replace("`sheet`", "--sheet")


def test_each_parameter_that_a_reader_names_is_an_option():
    readers = ("tables", "faults", "traces")
    texts = (text for path, text in library_strings() if path.parent.name in readers)
    named = {name for text in texts for name in re.findall(r'`(\w+)(?:`|=")', text)}
    assert "time_unit" in named
    options = [*commands.commands["power-trace"].params, *commands.commands["failures"].params]
    assert named <= {option.name for option in options}


def test_only_the_command_line_names_a_flag():
    # A string that ends in the two dashes is the start of an f-string's flag.
    flag = re.compile(r"(?<![\w!-])--(?!pm-|pst-)([a-z]|$)")
    assert [(path.name, text) for path, text in library_strings() if flag.search(text)] == []
