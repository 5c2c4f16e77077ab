"""Closed forms for GPU clusters, and an audit of the figures published on Meta's Prometheus."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Names load on first use, so that `prometheus-model --help` does not wait for SymPy.
_HOMES = {
    "laws": "models",
    "symbols": "models",
    "figures": "data",
    "verify": "audit",
    "analyse_faults": "faults.analysis",
    "plot_faults": "faults.plots",
    "analyse_trace": "traces.analysis",
    "plot_trace": "traces.plots",
    "count_model": "training.model_shapes",
    "predict": "training.prediction",
    "best_layouts": "training.search",
    "link_options": "links",
    "plan_cluster": "planner.plan",
    "compare_plans": "planner.comparison",
    "plot_tornado": "planner.plots",
    "plan_report": "planner.plots",
    "calculator": "charts.calculators",
    "Slider": "charts.controls",
    "law": "core.declaring",
    "Law": "core.law",
    "Variable": "core.variable",
    "Range": "core.variable",
    "quantity": "core.text.values",
    "convert": "core.text.values",
    "show": "core.text.printing",
    "Plan": "planner.plan",
    "Explanation": "planner.explanations",
    "Ledger": "audit.ledger",
    "Check": "audit.checks",
    "Group": "audit.together",
    "Figure": "core.figure",
    "Interval": "core.intervals",
    "FaultReport": "faults.analysis",
    "TraceReport": "traces.analysis",
    "InputError": "core.errors",
    "UnreachableError": "core.errors",
    "ValidityWarning": "core.errors",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from .audit import verify as verify
    from .audit.checks import Check as Check
    from .audit.ledger import Ledger as Ledger
    from .audit.together import Group as Group
    from .charts.calculators import calculator as calculator
    from .charts.controls import Slider as Slider
    from .core.declaring import law as law
    from .core.errors import InputError as InputError
    from .core.errors import UnreachableError as UnreachableError
    from .core.errors import ValidityWarning as ValidityWarning
    from .core.figure import Figure as Figure
    from .core.intervals import Interval as Interval
    from .core.law import Law as Law
    from .core.text.printing import show as show
    from .core.text.values import convert as convert
    from .core.text.values import quantity as quantity
    from .core.variable import Range as Range
    from .core.variable import Variable as Variable
    from .data import figures as figures
    from .faults.analysis import FaultReport as FaultReport
    from .faults.analysis import analyse_faults as analyse_faults
    from .faults.plots import plot_faults as plot_faults
    from .links import link_options as link_options
    from .models import symbols as symbols
    from .models.signatures import laws as laws
    from .planner.comparison import compare_plans as compare_plans
    from .planner.explanations import Explanation as Explanation
    from .planner.plan import Plan as Plan
    from .planner.plan import plan_cluster as plan_cluster
    from .planner.plots import plan_report as plan_report
    from .planner.plots import plot_tornado as plot_tornado
    from .traces.analysis import TraceReport as TraceReport
    from .traces.analysis import analyse_trace as analyse_trace
    from .traces.plots import plot_trace as plot_trace
    from .training.model_shapes import count_model as count_model
    from .training.prediction import predict as predict
    from .training.search import best_layouts as best_layouts


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
