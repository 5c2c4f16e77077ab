"""Closed forms for GPU clusters, and an audit of the figures published on Meta's Prometheus."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `prometheus-model --help` does not wait for SymPy.
_HOMES = {
    "laws": "models",
    "symbols": "models",
    "figures": "data",
    "verify": "audit",
    "analyse_faults": "measure.faults",
    "plot_faults": "report.faults",
    "analyse_trace": "measure.traces.analysis",
    "plot_trace": "report.traces",
    "count_model": "plan.training",
    "predict": "plan.prediction",
    "best_layouts": "plan.search",
    "link_options": "plan.links",
    "plan_cluster": "plan.cluster.planner",
    "compare_plans": "plan.cluster.planner",
    "plot_tornado": "report.plans",
    "plan_report": "report.plans",
    "calculator": "report.calculators",
    "Slider": "report.calculators",
    "law": "core.declaring",
    "Law": "core.law",
    "Variable": "core.variable",
    "Range": "core.variable",
    "quantity": "core.reading",
    "convert": "core.reading",
    "show": "core.printing",
    "InputError": "core.errors",
    "UnreachableError": "core.errors",
    "ValidityWarning": "core.errors",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from .audit import verify as verify
    from .core.declaring import law as law
    from .core.errors import InputError as InputError
    from .core.errors import UnreachableError as UnreachableError
    from .core.errors import ValidityWarning as ValidityWarning
    from .core.law import Law as Law
    from .core.printing import show as show
    from .core.reading import convert as convert
    from .core.reading import quantity as quantity
    from .core.variable import Range as Range
    from .core.variable import Variable as Variable
    from .data import figures as figures
    from .measure.faults import analyse_faults as analyse_faults
    from .measure.traces.analysis import analyse_trace as analyse_trace
    from .models import laws as laws
    from .models import symbols as symbols
    from .plan.cluster.planner import compare_plans as compare_plans
    from .plan.cluster.planner import plan_cluster as plan_cluster
    from .plan.links import link_options as link_options
    from .plan.prediction import predict as predict
    from .plan.search import best_layouts as best_layouts
    from .plan.training import count_model as count_model
    from .report.calculators import Slider as Slider
    from .report.calculators import calculator as calculator
    from .report.faults import plot_faults as plot_faults
    from .report.plans import plan_report as plan_report
    from .report.plans import plot_tornado as plot_tornado
    from .report.traces import plot_trace as plot_trace


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
