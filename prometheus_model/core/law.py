"""A law: one formula, from which its LaTeX, its numbers and its inverse are all generated."""

import math
import pickle
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from . import emit, solving
from .chunks import Evaluate, in_pieces
from .errors import InputError, UnreachableError, ValidityWarning, blame, unknown
from .functions import STEPPED, WHOLE_ONLY
from .intervals import Floats, Interval, Numbers, bounds
from .latex import equations, walk
from .text.press import read_claim
from .variable import Constant, Variable

Condition = tuple[sympy.Basic, str]  # an inequality, and what to say when it is false
Steps = dict[Variable, sympy.Expr]  # each formula, by the variable that it computes


@dataclass(frozen=True, eq=False, repr=False)
class Law:
    """A closed form. Call it with keywords: text with units, or numbers in base units."""

    steps: tuple[tuple[Variable, sympy.Expr], ...]  # named intermediates, then the result
    inputs: tuple[Variable, ...]
    holds: str
    source: str
    requires: tuple[Condition, ...] = ()
    valid: tuple[Condition, ...] = ()
    defaults: Mapping[str, float] = field(default_factory=dict)  # by name, in base units
    kind: str = ""  # definition, derived or fitted
    evidence: str = ""  # what it is tested against
    example: str = ""  # a worked number, as a doctest

    @property
    def output(self) -> Variable:
        return self.steps[-1][0]

    @property
    def name(self) -> str:
        return self.output.name

    @cached_property
    def expression(self) -> sympy.Expr:
        """The formula in its inputs alone, for SymPy to work on."""
        expression = self.output
        for variable, formula in reversed(self.steps):
            expression = expression.xreplace({variable: formula})
        return expression.doit()

    @property
    def latex(self) -> str:
        return equations([(output.tex, formula) for output, formula in self.steps])

    @cached_property
    def text(self) -> str:
        """The formula in the keyword names."""
        return "; ".join(f"{output.name} = {formula.doit()}" for output, formula in self.steps)

    def input(self, name: str) -> Variable:
        for variable in self.inputs:
            if variable.name.lower() == name.lower():
                return variable
        raise unknown(f"input of {self.name}", name, map(str, self.inputs))

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(variable.name for variable in self.inputs)})"

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (pickle.dumps([getattr(self, f) for f in self.__dataclass_fields__]),)

    def using(self, *laws: "Law") -> "Law":
        return reduce(Law._fed_by, laws, self)

    def _fed_by(self, other: "Law") -> "Law":
        """This law with the input that `other` computes replaced by the inputs of `other`."""
        if other.output not in self.inputs:
            raise unknown(f"input of {self.name}", other.name, map(str, self.inputs))
        own_steps, new_steps = dict(self.steps), dict(other.steps)
        if circular := [v.name for v in other.inputs if v in own_steps]:
            raise InputError(f"{other.name} needs {circular[0]}, which is computed after it")
        inputs: list[Variable] = []
        for variable in self.inputs:
            inputs += other.inputs if variable in new_steps else [variable]
        steps, defaults = new_steps | own_steps, {**other.defaults, **self.defaults}
        computed = {output.name for output in steps}
        return replace(
            self,
            steps=tuple(_in_order_of_use(self.output, steps).items()),
            inputs=tuple(dict.fromkeys(inputs)),
            requires=tuple(dict.fromkeys(other.requires + self.requires)),
            valid=tuple(dict.fromkeys(other.valid + self.valid)),
            defaults={name: value for name, value in defaults.items() if name not in computed},
        )

    def __call__(self, /, **inputs: Any) -> Any:
        """The result in base units: a number, or an array or Series if any input is one."""
        named = self.match(inputs)
        values = [variable.read(named[variable.name]) for variable in self.inputs]
        if all(type(value) is float for value in values):
            try:
                result, *tests = self._scalar(*values)
            except (ArithmeticError, ValueError):  # NumPy carries an overflow through to its limit
                result, *tests = self._array(*map(np.float64, values))
            self._enforce(tests, values, math.isfinite(result))
            return int(result) if self.output.range.whole else float(result)
        index = self._shared_index(inputs, values)
        result, *tests = self._array(*values)
        self._enforce(tests, values, np.isfinite(result))
        if index is None:
            return result
        return sys.modules["pandas"].Series(result, index, name=self.name)

    def apply(self, values: Mapping[str, object]) -> Any:
        """The result, with each input taken from `values`. Anything else in them is ignored."""
        return self(**{name: values[name] for name in self._names if name in values})

    def exact(self, /, **inputs: object) -> sympy.Expr:
        """The result in base units as an exact SymPy number."""
        self(**inputs)  # for its errors and warnings
        inputs = self.match(inputs)
        values = {v: v.read_exact(inputs[v.name]) for v in self.inputs}
        values |= {constant: constant.value for constant in self.expression.atoms(Constant)}
        return substitute(self.expression, values)

    def interval(self, /, **inputs: object) -> Interval:
        """The range of results. An input is a number, a (low, high) pair or a printed figure."""
        inputs = self.match(inputs)
        box = [_read_interval(variable, inputs[variable.name]) for variable in self.inputs]
        result = bounds(self.where_allowed, box)
        if not result.low <= result.high:  # no point is allowed, and a plain call will say why
            self(**{v.name: ends.low for v, ends in zip(self.inputs, box, strict=True)})
        return result

    def solve(self, target: object, unknown_name: str, /, **inputs: object) -> list[float]:
        """Every value of one input, in base units and ascending order, that gives `target`.

        A stepped law gives the largest input whose result does not exceed the target, or the
        smallest if the law falls as that input grows. If it crosses the target more than once,
        it gives the first and last such edges, and a `ValidityWarning` says which is which.
        """
        free = self.input(unknown_name)
        if unknown_name.lower() in map(str.lower, inputs):
            raise InputError(f"{unknown_name} is being solved for, so it cannot also be given")
        known = self.match(inputs | {unknown_name: None})
        values = {v: np.float64(v.read_exact(known[v.name])) for v in self.inputs if v != free}
        goal = float(self.output.read_exact(target))

        def function(x: Numbers) -> Floats:
            result = self.where_allowed(*(values.get(variable, x) for variable in self.inputs))
            return np.broadcast_to(result, np.shape(x))  # x may appear only in a condition

        with np.errstate(all="ignore"):
            found, note = self._search(function, goal, free)
            if note:
                subject = f"{self.name} = {self.output.show(goal)}"
                message = f"{subject}: as {free.name} grows the law rises and falls; it {note}"
                if not found:
                    raise InputError(message)
                warnings.warn(message, ValidityWarning, stacklevel=2)
            if not found:
                raise self._unreachable(goal, free, solving.scan(function, free.range)[1])
        for root in found:
            point = [values.get(variable, np.float64(root)) for variable in self.inputs]
            self._enforce(self._array(*point)[1:], point, True)
        return found

    def _search(
        self, function: solving.Function, goal: float, free: Variable
    ) -> tuple[list[float], str]:
        """The roots of a smooth law, or the edges of a stepped one with any note on them."""

        def passes_through(*functions: type) -> bool:
            return any(call.has(free) for call in self.expression.atoms(*functions))

        if passes_through(*STEPPED) or (free.range.whole and passes_through(*WHOLE_ONLY)):
            return solving.edges(function, goal, free)
        return solving.roots(function, goal, free.range, passes_through(sympy.Min, sympy.Max)), ""

    def vega(self, /, **inputs: str) -> str:
        """A Vega expression in base units. An input is `datum.<name>` unless given here."""
        return emit.as_vega(self, {v.name: f"datum.{v.name}" for v in self.inputs} | inputs)

    def where_allowed(self, *values: ArrayLike) -> Floats:
        """The result for arrays in the order of `inputs`, with NaN in place of an error."""
        result: Floats
        result, *tests = self._array(*values)
        tests = tests[: len(self.requires)]
        tests += [v.range.reaches(x) for v, x in zip(self.inputs, values, strict=True)]
        # Nearly every test passes everywhere, and counting is much quicker than masking.
        for test in tests:
            if np.count_nonzero(test) < np.size(test):
                result = np.where(test, result, np.nan)
        return result

    @cached_property
    def _scalar(self) -> Evaluate:
        return emit.as_python(self, "scalar")

    @cached_property
    def _array(self) -> Evaluate:
        return in_pieces(np.errstate(all="ignore")(emit.as_python(self, "array")))

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(variable.name for variable in self.inputs)

    def match(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """The inputs under their proper names, with any defaults, and none unknown or missing."""
        if inputs.keys() == self._names:
            return inputs
        named = {self.input(name).name: value for name, value in inputs.items()}
        if len(named) < len(inputs):
            raise InputError(f"an input of {self.name} is given twice: {', '.join(inputs)}")
        named = {**self.defaults, **named}
        if missing := [v for v in self.inputs if v.name not in named]:
            wanted = (f"{v.name} (in {v.unit.text})" if v.unit.text else v.name for v in missing)
            raise InputError(f"{self.name} needs {', '.join(wanted)}")
        return named

    def _shared_index(self, inputs: Mapping[str, object], values: Sequence[Numbers]) -> object:
        """The index of any Series among the inputs, once their shapes are known to agree."""
        try:
            shape = np.broadcast_shapes(*map(np.shape, values))
        except ValueError:
            shapes = (f"{v.name} {np.shape(x)}" for v, x in zip(self.inputs, values, strict=True))
            raise InputError(f"the arrays' shapes do not agree: {', '.join(shapes)}") from None
        pandas = sys.modules.get("pandas")
        series = {k: x for k, x in inputs.items() if pandas and isinstance(x, pandas.Series)}
        index = next((x.index for x in series.values()), None)
        if any(not x.index.equals(index) or x.shape != shape for x in series.values()):
            raise InputError(f"{', '.join(series)}: Series must share one index and one shape")
        return index

    def _enforce(
        self, tests: Sequence[ArrayLike], values: Sequence[Numbers], finite: ArrayLike
    ) -> None:
        """Raise for a failed `requires` or a result that is not finite, and warn for a `valid`."""
        if finite is True and all(test is True for test in tests):
            return
        for i, (condition, reason) in enumerate(self.requires + self.valid):
            if not np.all(tests[i]):
                case = self._first_failure(tests[i], values, condition.free_symbols)
                message = f"{self.name}: {reason} ({case})"
                if i < len(self.requires):
                    raise InputError(message)
                warnings.warn(message, ValidityWarning, stacklevel=3)
        if not np.all(finite):
            case = self._first_failure(finite, values, set(self.inputs))
            raise InputError(f"{self.name} has no finite value at {case}")

    def _first_failure(
        self, passed: ArrayLike, values: Sequence[Numbers], used: set[Variable]
    ) -> str:
        """The `used` inputs where a test first fails, or all of them if it names a step."""
        failed, *arrays = np.broadcast_arrays(~np.asarray(passed), *values)
        shown = used if used <= set(self.inputs) else self.inputs
        cases = zip(self.inputs, arrays, strict=True)
        return ", ".join(f"{v.name} = {v.show(x[failed][0])}" for v, x in cases if v in shown)

    def _unreachable(self, goal: float, free: Variable, results: Floats) -> Exception:
        results = results[~np.isnan(results)]
        if not results.size:
            reasons = "; ".join(reason for _, reason in self.requires)
            return InputError(f"{self.name}: no {free.name} goes with the other inputs: {reasons}")
        if np.ptp(results) == 0 and math.isclose(results[0], goal):
            return InputError(f"every {free.name} gives that {self.name} with these inputs")
        nearest = self.output.show(results[np.abs(results - goal).argmin()])
        return UnreachableError(
            f"no {free.name} gives {self.name} = {self.output.show(goal)}; "
            f"the nearest that it comes is {nearest}"
        )


def _read_interval(variable: Variable, value: object) -> Interval:
    """What an input allows, from a printed figure, a (low, high) pair or one value."""
    if isinstance(value, str):
        with blame(variable.name):
            printed = read_claim(value, expected=variable.unit)
        variable.read(round(printed.face) if variable.range.whole else printed.face)
        return printed.interval
    ends = value if isinstance(value, tuple | list) else (value, value)
    if len(ends) != 2:
        raise InputError(f"{variable.name}: an interval is a (low, high) pair")
    return Interval(*sorted(float(variable.read_exact(end)) for end in ends))


def substitute(expression: sympy.Expr, values: Mapping[Variable, object]) -> sympy.Expr:
    """Put in exact numbers. SymPy would take hours to tidy a root of a very high order."""
    numbers = {variable: sympy.Rational(x) for variable, x in values.items()}
    exponents = (power.exp.xreplace(numbers) for power in expression.atoms(sympy.Pow))
    with sympy.evaluate(not any(x.is_Rational and x.q > 12 for x in exponents)):
        return expression.xreplace(numbers)


def _in_order_of_use(result: Variable, steps: Steps) -> Steps:
    ordered: Steps = {}
    for node in walk(steps[result]):
        if node.is_Symbol and node in steps and node not in ordered:
            ordered |= _in_order_of_use(node, steps)
    return ordered | {result: steps[result]}


def _unpickle(fields: bytes) -> Law:
    with sympy.evaluate(False):  # or SymPy would reorder the formula as it rebuilt it
        return Law(*pickle.loads(fields))
