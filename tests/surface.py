"""The interface as it is now, in the form of the lists in `released/`.

A list has lines of `heading: name, name`. At a release, once the tests pass and the book is built,
run this file to store what the README and the user docs then show. `words.txt` is edited by hand.
"""

import csv
import inspect
import io
import json
import re
import shlex
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import sympy
from bs4 import BeautifulSoup

import prometheus_model as pm
from prometheus_model import cli, report

ROOT = Path(pm.__file__).parents[1]
RELEASED = Path(__file__).parent / "released"
RUN = {"model": "Llama-3.1-8B", "gpu": "H100", "gpus": 8, "seq": 2048, "global_batch": 64}

_STORED = shlex.quote(str(RELEASED))
_PLAN = "plan active_gpus=1024 tp=8 pp=8 power_limit=1MW gpu_price=$1 energy_price=$1/kWh"
_PLAN += " rental_price=$1/GPU-hour"
# Each view of each command, with inputs that leave no field empty.
_VIEWS = {
    "verify": f"verify {_STORED}/claims-1.csv",
    "verify with a slip": f"verify {_STORED}/claims-1-slip.csv",
    "laws": "laws",
    "laws NAME": "laws job_mtbi",
    "eval": "eval job_mtbi gpu_mtbi=1h active_gpus=2",
    "solve": "solve job_mtbi=1h --for gpu_mtbi active_gpus=2",
    "failures": f"failures {_STORED}/faults-1.csv --nodes 8 --gpus-per-node 8 --span 10d",
    "power-trace": f"power-trace {_STORED}/trace-1.csv --interval 0.1s"
    " --ramp-limit 1W/s --swing-limit 1W",
    "predict": f"predict {_STORED}/runs-1.csv",
    "layout": "layout tokens=1T " + " ".join(f"{name}={x}" for name, x in RUN.items()),
    "optics": "optics distance=5km",
    "plan": _PLAN,
    "plan ranges": f"{_PLAN} reserve=1-9% --tornado domains",
    "plan --target": f"{_PLAN} --target domains=20 --for reserve",
    "plan --explain": f"{_PLAN} --explain domains",
    "plan --inputs": f"{_PLAN} --inputs",
    "plan --sweep": f"{_PLAN} --sweep reserve=1,2%",
    "plan --compare": f"{_PLAN} --compare reserve=4%",
}


def released(name):
    """A stored list, as the names under each heading."""
    lists = defaultdict(list)
    for line in (RELEASED / f"{name}.txt").read_text("utf-8").splitlines():
        heading, _, names = line.partition(": ")
        lists[heading] += names.split(", ")
    return dict(lists)


@cache
def printed(words, style):
    with redirect_stdout(io.StringIO()) as out:
        try:
            cli.main([*shlex.split(words), "--format", style])
        except SystemExit as stop:
            assert stop.code == 0, words  # noqa: PT017
    return out.getvalue()


def commands():
    """Each flag and argument, with how it is given, its default and its choices."""
    lists = {}
    for name, command in {"prometheus-model": cli.commands, **cli.commands.commands}.items():
        parameters = [parameter.to_info_dict() for parameter in command.params]
        arguments = [p for p in parameters if p["param_type_name"] == "argument"]
        for p in parameters:
            facts = ["required" if p["required"] else "optional"]
            facts.append("no value" if p.get("is_flag") else "value")
            if p["multiple"] or p["nargs"] == -1:
                facts.append("repeats")
            if p["default"] is not None and not p.get("is_flag"):
                facts.append(f"default {p['default']}")
            facts += [f"choice {choice}" for choice in p["type"].get("choices", ())]
            for word in [f"argument {arguments.index(p) + 1}"] if p in arguments else p["opts"]:
                lists[f"{name} {word}"] = facts
    return lists


def _leaves(value, path=""):
    """The type and the path of each value in some JSON. A tree's paths stop at its second level."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _leaves(part, f"{path}.{name}".replace(".inputs[]" * 2, ".inputs[]"))
    elif isinstance(value, list):
        yield "list", path or "."
        for part in value:
            yield from _leaves(part, f"{path}[]")
    elif value is not None:
        yield {str: "text", bool: "boolean"}.get(type(value), "number"), path


def fields():
    """The JSON fields of each view, by type."""
    lists = defaultdict(list)
    for view, words in _VIEWS.items():
        for kind, path in dict.fromkeys(_leaves(json.loads(printed(words, "json")))):
            lists[f"{view} ({kind})"].append(path)
    return lists


@cache
def _objects():
    """One of each thing that the library hands to a user."""
    plan = pm.plan_cluster(active_gpus=1024, tp=8, pp=8, reserve="1-9%")
    return {
        "Law": pm.laws.job_mtbi,
        "Variable": pm.symbols.active_gpus,
        "Range": pm.Range(),
        "Slider": pm.Slider(pm.symbols.active_gpus, "GPUs", 1, 4, 2),
        "Interval": pm.laws.job_mtbi.interval(gpu_mtbi=1, active_gpus=1),
        "Figure": pm.figures.catalina_power,
        "Ledger": (ledger := pm.verify(RELEASED / "claims-1.csv")),
        "Check": ledger.total,
        "Plan": plan,
        "Explanation": plan.explain("domains"),
        "FaultReport": pm.analyse_faults(
            RELEASED / "faults-1.csv", nodes=8, gpus_per_node=8, span="10 d"
        ),
        "TraceReport": pm.analyse_trace(RELEASED / "trace-1.csv", interval="0.1 s"),
    }


def columns():
    """The columns of each CSV and DataFrame, and the keys of each dictionary."""
    made = _objects()
    plan = made["Plan"]
    tables = {
        "predict()": pm.predict(RUN),
        "best_layouts()": pm.best_layouts(**RUN),
        "link_options()": pm.link_options(distance="5 km"),
        "count_model()": pm.count_model(RUN["model"]),
        "compare_plans()": pm.compare_plans(plan, plan),
        "compare_plans().index": pm.compare_plans(plan, plan).index,
        "plan JSON": json.loads(printed(_PLAN, "json")),  # some are null without a target or range
        "Plan": plan,
        "Plan.inputs()": plan.inputs(),
        "Plan.sweep()": plan.sweep(reserve=[0.01, 0.02]),
        "Plan.percentiles()": plan.percentiles(samples=10),
        "Plan.percentiles().index": plan.percentiles(samples=10).index,
        "Plan.tornado()": plan.tornado("domains"),
        "Plan.tornado().attrs": plan.tornado("domains").attrs,
    }
    tables |= {
        f"{name}.to_dict()": x.to_dict() for name, x in made.items() if hasattr(x, "to_dict")
    }
    headers = {
        v: next(csv.reader(io.StringIO(printed(words, "csv")))) for v, words in _VIEWS.items()
    }
    return headers | {name: list(table) for name, table in tables.items()}


def _members(thing):
    """Its public names, less those of other libraries."""
    own = [kind for kind in type(thing).__mro__ if kind.__module__.startswith(pm.__name__)]
    found = {n for kind in own for n in [*vars(kind), *inspect.get_annotations(kind)]}
    return sorted(name for name in found if not name.startswith("_"))


def names():
    """What a program may import or look up."""
    lists = {pm.__name__: sorted(pm.__all__)}
    for name, thing in _objects().items():
        lists[name] = _members(thing)
        lists[f"{name} is"] = [
            k.__name__ for k in (Mapping, tuple, sympy.Symbol) if isinstance(thing, k)
        ]
    for error in (pm.InputError, pm.UnreachableError, pm.ValidityWarning):
        lists[f"{error.__name__} is"] = [kind.__name__ for kind in error.__mro__[1:-2]]
    lists["figures"] = list(pm.figures)  # which a user's claims may cite
    lists["symbols"] = [f"{name} [{symbol.unit.text}]" for name, symbol in pm.symbols.items()]
    lists["optics"] = list(pm.link_options(distance="5 km")["optic"])
    return {heading: found for heading, found in lists.items() if found}


def _signature(function):
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    return text.replace("<factory>", "...")


def signatures():
    """Each public function, class and method, as `name(parameters)`."""
    found = {name: getattr(pm, name) for name in pm.__all__}
    found["inputs"] = report.inputs  # the first cell of a chapter
    for kind, thing in _objects().items():
        members = {f"{kind}.{name}": getattr(thing, name, None) for name in _members(thing)}
        found |= {name: member for name, member in members.items() if inspect.ismethod(member)}
    return [
        name + _signature(function)
        for name, function in found.items()
        if callable(function)
        and not (inspect.isclass(function) and issubclass(function, Exception))
    ]


def laws():
    """Each law, as `name(inputs) -> [unit]`."""
    lines = []
    for law in pm.laws.values():
        inputs = (
            f"{v.name}={law.defaults[v.name]:.12g}" if v.name in law.defaults else v.name
            for v in law.inputs
        )
        lines.append(f"{law.name}({', '.join(inputs)}) -> [{law.output.unit.text}]")
    return lines


def _user_docs():
    """The text of the README and of each page of the manual that is for users."""
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    pages = [page for page in pages if page.stem not in ("api", "contributing")]
    return "\n".join(page.read_text("utf-8") for page in pages)


def examples():
    """Each example in the user docs that is Python, or a command that needs no file."""
    return "".join(re.findall(r"^```(?:pycon|console)\n(.*?)^```", _user_docs(), re.M | re.S))


@cache
def _documented_words():
    """The words that are code in the user docs, and the entries of the built Python reference."""
    html = (ROOT / "_build/html/docs/api.html").read_text("utf-8")
    reference = BeautifulSoup(html, "html.parser")
    entries = reference.article.select("code, pre, .sig-name, .field-list strong")
    code = re.findall(r"```.*?```|`.*?`", _user_docs(), re.S) + [tag.text for tag in entries]
    return set(re.findall(r"\w+", " ".join(code)))


def _is_shown(kind, name):
    """Whether the docs show a member, and not just something else of its name."""
    namesakes = {"Range.spans", "Variable.read", "FaultReport.curves", "TraceReport.curves"}
    return name in _documented_words() and f"{kind}.{name}" not in namesakes


def addresses():
    """The site's addresses that the user docs give."""
    return {
        "files": [
            *dict.fromkeys(re.findall(r"\b(?:book/\w+|search)\.html", _user_docs())),
            "downloads/prometheus-derived.zip",
            "downloads/CITATION.cff",
        ],
        "book/ledger.html": list(pm.verify()),
        "book/laws.html": [f"law-{name}" for name in pm.laws],
    }


def store(name, lists):
    lines = []
    for heading, found in lists.items():
        # Only the spaces between names may break a line.
        text = ", ".join(item.replace(" ", "\0") for item in found)
        parts = textwrap.wrap(
            text, 98 - len(heading), break_on_hyphens=False, break_long_words=False
        )
        lines += [f"{heading}: {part.rstrip(',')}\n".replace("\0", " ") for part in parts]
    (RELEASED / f"{name}.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for describe in (commands, fields, columns, addresses):
        store(describe.__name__, describe())
    members = {
        kind: [n for n in _members(x) if _is_shown(kind, n)] for kind, x in _objects().items()
    }
    store("names", names() | members)
    called = [s for s in signatures() if _is_shown(*re.match(r"(?:(\w+)\.)?(\w+)", s).groups())]
    for name, lines in {"signatures": called, "laws": laws(), "examples": [examples()]}.items():
        (RELEASED / f"{name}.txt").write_text("\n".join(lines).rstrip() + "\n", "utf-8")
