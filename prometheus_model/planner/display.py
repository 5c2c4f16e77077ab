"""A plan's results as text and as HTML, for the terminal, a notebook and the report alike."""

import math
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

import pandas as pd

from ..core.text.printing import attach, show, show_count, show_scaled
from ..core.text.units import read_unit
from ..core.text.values import convert
from .advice import LONGEST_RUN, Advice
from .limits import Limit
from .results import RESULTS, SECTIONS, Result

LEAST_SHARE = 5e-6  # a smaller one is shown as none at all


def shown(result: Result, value: float | None, currency: str | None = None) -> str:
    """A result as text, from a value in the unit of its field."""
    if value is None or math.isnan(value):
        return "none"
    if result.node == "tokens":
        return show_count(value)
    if result.shown_in == "%" and value < LEAST_SHARE:
        return "0%"
    text = show(read_unit(result.unit).to_base(value), result.shown_in)
    return attach(text, currency or "") if result.is_cost else text


def summary(plan: Mapping[str, Any], limit: Limit, advice: Iterable[Advice]) -> str:
    """The headline results, any target that is met, the largest loss, and what to change."""
    texts = {r.node: shown(r, plan[r.name], plan["currency"]) for r in RESULTS}
    many = plan["active_gpus"] > 1
    gpus = f"{texts['active_gpus']} active GPU{'s' * many} of {plan['platform']}"
    need, have, train = ("need", "have", "train") if many else ("needs", "has", "trains")
    job = f"{plan['model']} on {texts['tokens']} tokens in {plan['precision']}"
    site = f"a site of {show_scaled(plan['site_power_w'], 'W')}"
    if (plan["power_headroom_w"] or 0) < 0:
        site += ", which is over its limit"
    if limit.is_fatal:
        pace = "" if limit.name == "memory" else " at the pace that is given"
        text = f"{gpus} {need} {site}, and cannot train {job}{pace}."
    elif plan["step_s"] is None:
        text = f"{gpus} {need} {site}, and {have} {texts['goodput']} goodput. The run is not timed."
    elif plan["days"] is None or plan["days"] > convert(LONGEST_RUN, "days"):
        text = f"{gpus} {need} {site}, and would take over a century to train {job}."
    else:
        mfu = f"{texts['mfu']} MFU and " if 0 < (plan["mfu"] or 0) <= 1 else ""
        text = f"{gpus} {train} {job} in {texts['training_time']}, "
        text += f"at {mfu}{texts['goodput']} goodput, on {site}."
        if plan["days_high"] is not None:
            likely = f"{show(plan['days_low'])} to {texts['days_high']}"
            text += f" Nine real runs in ten should take {likely}."
        if plan["active_gpus"] > (plan["efficient_gpus"] or math.inf):
            useful = show(float(f"{plan['efficient_gpus']:.2g}"))
            text += f" The model can use about {useful} GPUs well."
        if plan["run_cost"] is not None:
            cost = attach(show_count(plan["run_cost"]), plan["currency"] or "")
            text += f" The run costs {cost}."
    if solved := plan["solved"]:
        text += (
            f" The target for {solved['result']} is met at {solved['input']} = {solved['text']}."
        )
    return " ".join(filter(None, [text, limit.sentence, *map(str, advice)]))


def result_rows(
    *plans: Mapping[str, Any], spread: pd.DataFrame | None = None
) -> Iterator[list[str]]:
    """The results that one plan has, or in which several differ. A row of one cell is a heading."""

    def is_listed(result: Result) -> bool:
        texts = {shown(result, plan[result.name], plan["currency"]) for plan in plans}
        return len(texts) > 1 if len(plans) > 1 else texts != {"none"}

    for heading, section in SECTIONS.items():
        if results := list(filter(is_listed, section)):
            yield [heading]
        for result in results:
            row = [result.label, *(shown(result, p[result.name], p["currency"]) for p in plans)]
            if spread is not None:
                is_an_end = result.node.endswith(("_low", "_high"))  # of a range of its own
                low, high = (shown(result, spread[end][result.name]) for end in ("p5", "p95"))
                row.append(f"{low} to {high}" if low != high and not is_an_end else "")
            yield row


def html_summary(plan: Mapping[str, Any]) -> str:
    """A plan's summary, and then its warnings."""
    warnings = "".join(f"<li>Warning: {escape(text)}</li>" for text in plan["warnings"])
    return f"<p>{escape(plan['summary'])}</p>" + (f"<ul>{warnings}</ul>" if warnings else "")
