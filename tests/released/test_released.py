"""What the released README and user docs show. It may grow, and none of it may vanish."""

import doctest
import re
import shlex
from contextlib import nullcontext

import pytest
import surface
from surface import RELEASED, released

from prometheus_model import InputError

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


def lost(before, now):
    """Each released name that is no longer under its heading."""
    return [
        f"{key}: {name}" for key in before for name in before[key] if name not in now.get(key, ())
    ]


def test_commands_keep_their_flags_choices_and_defaults():
    before, now = released("commands"), surface.commands()
    relaxed = {key: [*facts, "required"] for key, facts in now.items()}
    assert lost(before, relaxed) == []
    old_commands = {key.split()[0] for key in before}
    added = [key for key in now.keys() - before.keys() if key.split()[0] in old_commands]
    assert [key for key in added if "required" in now[key]] == []


def test_json_keeps_its_fields_and_their_types():
    assert lost(released("fields"), surface.fields()) == []


def test_tables_keep_their_columns():
    assert lost(released("columns"), surface.columns()) == []


def test_exports_members_symbols_and_figures_keep_their_names():
    assert lost(released("names"), surface.names()) == []


def test_the_released_examples_still_run(run):
    """Their results may have been corrected since, and `test_docs.py` holds today's."""
    text = (RELEASED / "examples.txt").read_text("utf-8")
    commands = re.findall(r"^\$ prometheus-model (.*)", text, re.M)
    examples, names = doctest.DocTestParser().get_examples(text), {}
    assert commands
    assert examples
    assert [words for words in commands if run(*shlex.split(words)).status != 0] == []
    for example in examples:
        with pytest.raises(InputError) if example.exc_msg else nullcontext():
            exec(example.source, names)


def calls(signature):
    """What a signature offers to a caller, and what it demands of one."""
    text, result = re.fullmatch(r"[\w.]+\((.*?)\)( -> .*)?", signature).groups()
    parameters = re.findall(r"(?=\S)(?:[^,('\"]|\(.*?\)|'.*?')+", text)
    names = [parameter.partition("=")[0] for parameter in parameters]
    offers, demands = {f"result{result}"}, []
    for place, (name, parameter) in enumerate(zip(names, parameters, strict=True)):
        if name[0] in "*/":
            if name.strip("*/"):
                offers.add("any keyword" if name.startswith("**") else "any number of arguments")
            continue
        ways = [] if "/" in names[place:] else [name]
        if not any(earlier.startswith("*") for earlier in names[:place]):
            ways.append(f"place {place + 1 - ('/' in names[:place])}")
        offers |= {*ways, " at ".join(ways)}
        if parameter == name:
            demands.append(set(ways))
        else:
            offers |= {way + parameter.removeprefix(name) for way in ways}
    return offers, demands


def keeps(before, now):
    """Whether every call that suited one signature means the same under another."""
    (offered, demanded), (offers, demands) = calls(before), calls(now)
    return offered <= offers and all(any(ways & old for old in demanded) for ways in demands)


@pytest.mark.parametrize("kind", ["signatures", "laws"])
def test_functions_and_laws_gain_only_optional_parameters(kind):
    now = {line.partition("(")[0]: line for line in getattr(surface, kind)()}
    lines = (RELEASED / f"{kind}.txt").read_text("utf-8").splitlines()
    pairs = [(line, now.get(line.partition("(")[0])) for line in lines]
    assert [
        (before, after) for before, after in pairs if not (after and keeps(before, after))
    ] == []


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        ("f(a, b=(1, 2), c=3, *, e=5, d=4, **rest) -> [s]", True),
        ("f(a=0, b=(1, 2), *, d=4, **others) -> [s]", True),
        ("f(a, b=(1, 2), c, *, d=4, **rest) -> [s]", False),
        ("f(a, c=3, b=(1, 2), *, d=4, **rest) -> [s]", False),
        ("f(b=(1, 2), a, *, d=4, **rest) -> [s]", False),
        ("f(z, b=(1, 2), *, d=4, **rest) -> [s]", False),
        ("f(a, /, b=(1, 2), *, d=4, **rest) -> [s]", False),
        ("f(a, *, b=(1, 2), d=4, **rest) -> [s]", False),
        ("f(a, b=(1, 3), *, d=4, **rest) -> [s]", False),
        ("f(a, b=(1, 2), *, d, **rest) -> [s]", False),
        ("f(a, b=(1, 2), **rest) -> [s]", False),
        ("f(a, b=(1, 2), *, d=4) -> [s]", False),
        ("f(a, b=(1, 2), *, d=4, **rest) -> [min]", False),
    ],
)
def test_the_rule_for_signatures(now, is_kept):
    assert keeps("f(a, b=(1, 2), *, d=4, **rest) -> [s]", now) == is_kept
