"""A law: one formula, from which its LaTeX, its numbers and its inverse are all generated."""

import math
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from . import emit, solving
from .chunks import in_pieces
from .errors import InputError, UnreachableError, ValidityWarning, blame, unknown
from .functions import STEPPED, WHOLE_ONLY
from .intervals import Interval, bounds
from .latex import equations, walk
from .text.press import read_claim
from .variable import Constant, Variable

Condition = tuple[Any, str]  # a SymPy inequality, and what to say when it is false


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

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (pickle.dumps([getattr(self, f) for f in self.__dataclass_fields__]),)

    def using(self, *laws: "Law") -> "Law":
        """This law with some inputs computed by other laws, which stay as named steps."""
        composed = self
        for other in laws:
            if other.output not in composed.inputs:
                raise unknown(f"input of {self.name}", other.name, map(str, composed.inputs))
            steps = dict(other.steps) | dict(composed.steps)
            inputs = (
                v
                for i in composed.inputs
                for v in (other.inputs if i in dict(other.steps) else [i])
            )
            if circular := [v.name for v in other.inputs if v in dict(composed.steps)]:
                raise InputError(f"{other.name} needs {circular[0]}, which is computed after it")
            composed = replace(
                composed,
                steps=tuple(_in_order_of_use(self.output, steps).items()),
                inputs=tuple(dict.fromkeys(inputs)),
                requires=tuple(dict.fromkeys(other.requires + composed.requires)),
                valid=tuple(dict.fromkeys(other.valid + composed.valid)),
                defaults={
                    name: value
                    for name, value in {**other.defaults, **composed.defaults}.items()
                    if name not in (output.name for output in steps)
                },
            )
        return composed

    def __call__(self, /, **inputs: Any) -> Any:
        """The result in base units: a number, or an array or Series if any input is one."""
        values = self._read(inputs)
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
        return (
            result if index is None else sys.modules["pandas"].Series(result, index, name=self.name)
        )

    def apply(self, values: Mapping[str, Any]) -> Any:
        """The result, with each input taken from `values`. Anything else in them is ignored."""
        return self(**{name: values[name] for name in self._names if name in values})

    def exact(self, /, **inputs: Any) -> sympy.Expr:
        """The result in base units as an exact SymPy number."""
        self(**inputs)
        inputs = self.match(inputs)
        values = {v: v.read_exact(inputs[v.name]) for v in self.inputs}
        values |= {constant: constant.value for constant in self.expression.atoms(Constant)}
        return substitute(self.expression, values)

    def interval(self, /, **inputs: Any) -> Interval:
        """The range of results. An input is a number, a (low, high) pair or a printed figure."""
        inputs, box = self.match(inputs), []
        for variable in self.inputs:
            value = inputs[variable.name]
            if isinstance(value, str):
                with blame(variable.name):
                    printed = read_claim(value, expected=variable.unit)
                variable.read(round(printed.face) if variable.range.whole else printed.face)
                box.append(printed.interval)
                continue
            ends = value if isinstance(value, tuple | list) else (value, value)
            if len(ends) != 2:
                raise InputError(f"{variable.name}: an interval is a (low, high) pair")
            box.append(Interval(*sorted(float(variable.read_exact(end)) for end in ends)))
        result = bounds(self.where_allowed, box)
        if not result.low <= result.high:
            self(**{v.name: ends.low for v, ends in zip(self.inputs, box, strict=True)})
        return result

    def solve(self, target: Any, unknown_name: str, /, **inputs: Any) -> list[float]:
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

        def function(x: Any) -> Any:
            result = self.where_allowed(*(values.get(variable, x) for variable in self.inputs))
            return np.broadcast_to(result, np.shape(x))  # x may appear only in a condition

        def passes_through(*functions: Any) -> bool:
            return any(call.has(free) for call in self.expression.atoms(*functions))

        note = ""
        with np.errstate(all="ignore"):
            if passes_through(*STEPPED) or (free.range.whole and passes_through(*WHOLE_ONLY)):
                found, note = solving.edges(function, goal, free.range, lambda x: free.show(x, 9))
            else:
                found = solving.roots(
                    function, goal, free.range, passes_through(sympy.Min, sympy.Max)
                )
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

    def vega(self, /, **inputs: str) -> str:
        """A Vega expression in base units. An input is `datum.<name>` unless given here."""
        inputs = self.match({v.name: f"datum.{v.name}" for v in self.inputs} | inputs)
        sources = {variable: inputs[variable.name] for variable in self.inputs}
        return emit.vega_steps(sources, self.steps, [test for test, _ in self.requires])

    def where_allowed(self, *values: Any) -> Any:
        """The result for arrays in the order of `inputs`, with NaN in place of an error."""
        result, *tests = self._array(*values)
        tests = tests[: len(self.requires)]
        tests += [v.range.reaches(x) for v, x in zip(self.inputs, values, strict=True)]
        # Nearly every test passes everywhere, and counting is much quicker than masking.
        for test in tests:
            if np.count_nonzero(test) < np.size(test):
                result = np.where(test, result, np.nan)
        return result

    def _compile(self, kind: Any) -> Callable[..., tuple[Any, ...]]:
        conditions = [condition for condition, _ in self.requires + self.valid]
        return emit.compile_steps(self.inputs, self.steps, [self.output, *conditions], kind)

    @cached_property
    def _scalar(self) -> Callable[..., tuple[Any, ...]]:
        return self._compile("scalar")

    @cached_property
    def _array(self) -> Callable[..., tuple[Any, ...]]:
        return in_pieces(np.errstate(all="ignore")(self._compile("array")))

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
            wanted = (v.name + f" (in {v.unit.text})" * bool(v.unit.text) for v in missing)
            raise InputError(f"{self.name} needs {', '.join(wanted)}")
        return named

    def _read(self, inputs: dict[str, Any]) -> list[Any]:
        inputs = self.match(inputs)
        return [variable.read(inputs[variable.name]) for variable in self.inputs]

    def _shared_index(self, inputs: Mapping[str, Any], values: Sequence[Any]) -> Any:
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

    def _enforce(self, tests: Sequence[Any], values: Sequence[Any], finite: Any) -> None:
        if finite is True and all(test is True for test in tests):
            return

        def first_case(passed: Any, variables: Any) -> str:
            failed, *arrays = np.broadcast_arrays(~np.asarray(passed), *values)
            cases = [(v, x[failed][0]) for v, x in zip(self.inputs, arrays, strict=True)]
            direct = variables <= {*self.inputs}
            return ", ".join(
                f"{v.name} = {v.show(x)}" for v, x in cases if v in variables or not direct
            )

        for i, ((condition, reason), passed) in enumerate(
            zip(self.requires + self.valid, tests, strict=True)
        ):
            if not np.all(passed):
                message = f"{self.name}: {reason} ({first_case(passed, condition.free_symbols)})"
                if i < len(self.requires):
                    raise InputError(message)
                warnings.warn(message, ValidityWarning, stacklevel=3)
        if not np.all(finite):
            raise InputError(
                f"{self.name} has no finite value at {first_case(finite, {*self.inputs})}"
            )

    def _unreachable(self, goal: float, free: Variable, results: Any) -> Exception:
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


def substitute(expression: sympy.Expr, values: Mapping[Variable, Any]) -> sympy.Expr:
    """Put in exact numbers. SymPy would take hours to tidy a root of a very high order."""
    numbers = {variable: sympy.Rational(x) for variable, x in values.items()}
    exponents = (power.exp.xreplace(numbers) for power in expression.atoms(sympy.Pow))
    with sympy.evaluate(not any(x.is_Rational and x.q > 12 for x in exponents)):
        return expression.xreplace(numbers)


def _in_order_of_use(result: Variable, steps: Mapping[Variable, Any]) -> dict[Variable, Any]:
    ordered: dict[Variable, Any] = {}
    for node in walk(steps[result]):
        if node.is_Symbol and node in steps and node not in ordered:
            ordered |= _in_order_of_use(node, steps)
    return ordered | {result: steps[result]}


def _unpickle(fields: bytes) -> Law:
    with sympy.evaluate(False):  # or SymPy would reorder the formula as it rebuilt it
        return Law(*pickle.loads(fields))
