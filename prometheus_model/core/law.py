"""A law: one formula, from which its LaTeX, its numbers and its inverse are all generated."""

import math
import pickle
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from . import emit, solving
from .chunks import Evaluate, in_pieces
from .errors import InputError, UnreachableError, blame, unknown, warn
from .functions import STEPPED, WHOLE_ONLY
from .intervals import Floats, Interval, Numbers, bounds
from .latex import equations, walk
from .text.press import read_claim
from .variable import Constant, Variable

Condition = tuple[sympy.Basic, str]  # an inequality, and what to say when it is false
Steps = dict[Variable, sympy.Expr]  # each formula, by the variable that it computes


@dataclass(frozen=True, eq=False, repr=False)
class Law:
    """A closed form, which can be called, printed, solved and joined to others.

    Declare one with `law`. Call it with a keyword for each input: text with its unit, or a number,
    an array or a Series in base units. The result is in base units, and is an array or a Series
    if any input is one.

    Parameters
    ----------
    steps : tuple of (Variable, SymPy expression)
        Each named intermediate with its formula, and then the result with its own.
    inputs : tuple of Variable
        Its inputs, in the order that a claim's formula may give them by position.
    holds : str
        Where the law holds, in words.
    source : str
        Where it comes from.
    requires, valid : tuple of (SymPy inequality, str)
        Conditions, each with what to say if it is false. A false `requires` raises `InputError`,
        and a false `valid` gives a `ValidityWarning`.
    defaults : mapping of str to float
        The values of the inputs that may be left out, by name, in base units.
    kind : str
        `"definition"`, `"derived"` or `"fitted"`.
    evidence : str
        What it is tested against.
    example : str
        A worked number, as a doctest.

    Examples
    --------
    >>> laws.job_mtbi(gpu_mtbi="1000 GPU-hours", active_gpus=100)
    36000.0
    >>> laws.job_mtbi(gpu_mtbi="1000 GPU-hours", active_gpus=[100, 1000]).tolist()
    [36000.0, 3600.0]
    """

    steps: tuple[tuple[Variable, sympy.Expr], ...]
    inputs: tuple[Variable, ...]
    holds: str
    source: str
    requires: tuple[Condition, ...] = ()
    valid: tuple[Condition, ...] = ()
    defaults: Mapping[str, float] = field(default_factory=dict)
    kind: str = ""
    evidence: str = ""
    example: str = ""

    @property
    def output(self) -> Variable:
        """The `Variable` that the law computes, with its unit and its meaning."""
        return self.steps[-1][0]

    @property
    def name(self) -> str:
        """The name of its output, which is also its key in `laws`."""
        return self.output.name

    @cached_property
    def expression(self) -> sympy.Expr:
        """The formula as a SymPy expression in its inputs alone, with every step put in.

        Examples
        --------
        >>> laws.job_mtbi.expression.diff(symbols.gpu_mtbi)
        1/active_gpus
        """
        expression = self.output
        for variable, formula in reversed(self.steps):
            expression = expression.xreplace({variable: formula})
        return expression.doit()

    @property
    def latex(self) -> str:
        """The equation of each step as LaTeX, in the order and grouping that it was written in."""
        return equations([(output.tex, formula) for output, formula in self.steps])

    @cached_property
    def text(self) -> str:
        """The equation of each step as plain text, in the names of the inputs.

        Examples
        --------
        >>> laws.job_mtbi.text
        'job_mtbi = gpu_mtbi/active_gpus'
        """
        return "; ".join(f"{output.name} = {formula.doit()}" for output, formula in self.steps)

    def input(self, name: str) -> Variable:
        """Look up one of the law's inputs.

        Parameters
        ----------
        name : str
            Its name, in any letter case.

        Returns
        -------
        Variable
            The input, with its unit, its range and its meaning.

        Examples
        --------
        >>> laws.job_mtbi.input("active_gpus").meaning
        'GPUs that take part in the job'
        """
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
        """Build a law in which other laws compute some of this one's inputs.

        Parameters
        ----------
        *laws : Law
            Each must compute an input of this law, or of one that comes before it in the list.

        Returns
        -------
        Law
            It takes the inputs of the other laws in place of their outputs, which become steps.

        Examples
        --------
        >>> laws.nvlink_ridge
        nvlink_ridge(peak_flops, nvlink_bandwidth)
        >>> laws.nvlink_ridge.using(laws.nvlink_bandwidth)
        nvlink_ridge(peak_flops, nvlink_links, link_lanes, lane_rate)
        """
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
        """Compute the law from a mapping that may hold more than its inputs.

        Parameters
        ----------
        values : mapping
            Values by name, as for a call. Those that are not inputs are ignored.

        Returns
        -------
        float, int, array or Series
            The result, in base units.

        Examples
        --------
        >>> laws.job_mtbi.apply({"gpu_mtbi": "1000 h", "active_gpus": 100, "reserve": "2%"})
        36000.0
        """
        return self(**{name: values[name] for name in self._names if name in values})

    def exact(self, /, **inputs: object) -> sympy.Expr:
        """Compute the law without rounding.

        Parameters
        ----------
        **inputs : str or float
            One value for each input: text with its unit, or a number in base units.

        Returns
        -------
        SymPy expression
            The result, in base units.

        Examples
        --------
        >>> laws.job_mtbi.exact(gpu_mtbi="47k GPU-hours", active_gpus=32768)
        1321875/256
        """
        self(**inputs)  # for its errors and warnings
        inputs = self.match(inputs)
        values = {v: v.read_exact(inputs[v.name]) for v in self.inputs}
        values |= {constant: constant.value for constant in self.expression.atoms(Constant)}
        return substitute(self.expression, values)

    def interval(self, /, **inputs: object) -> Interval:
        """Find the least and greatest results while each input varies over a range.

        Parameters
        ----------
        **inputs : str, float or (low, high)
            A number in base units, a pair of values, or a figure as it is printed. Text stands for
            all that it allows, so `"13.4 TB"` runs from 13.35 to 13.45 TB.

        Returns
        -------
        Interval
            Its `low` and `high`, in base units.

        Examples
        --------
        >>> laws.job_mtbi.interval(gpu_mtbi="100 to 200 h", active_gpus=100)
        Interval(low=3600.0, high=7200.0)
        """
        inputs = self.match(inputs)
        box = [_read_interval(variable, inputs[variable.name]) for variable in self.inputs]
        result = bounds(self.where_allowed, box)
        if not result.low <= result.high:  # no point is allowed, and a plain call will say why
            self(**{v.name: ends.low for v, ends in zip(self.inputs, box, strict=True)})
        return result

    def solve(self, target: object, unknown_name: str, /, **inputs: object) -> list[float]:
        """Find every value of one input at which the law gives a target.

        A stepped law gives the largest input whose result does not exceed the target, or the
        smallest if the law falls as that input grows. If it crosses the target more than once,
        it gives the first and last such edges, and a `ValidityWarning` says which is which.
        If no value gives the target, `UnreachableError` says how near the law comes.

        Parameters
        ----------
        target : str or float
            The result that is wanted: text with its unit, or a number in base units.
        unknown_name : str
            The input to solve for.
        **inputs : str or float
            One value for each of the other inputs.

        Returns
        -------
        list of float
            The values, in base units and ascending order.

        Examples
        --------
        >>> laws.job_mtbi.solve("1 h", "active_gpus", gpu_mtbi="47k GPU-hours")
        [47000.0]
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
                warn(message)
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
        """Write the law as a Vega expression, for a chart to compute in the browser.

        Parameters
        ----------
        **inputs : str
            A Vega expression in base units for any input. The rest are read as `datum.<name>`.

        Returns
        -------
        str
            An expression for the result in base units. It gives NaN where a `requires` is false.

        Examples
        --------
        >>> laws.job_mtbi.vega(active_gpus="1000")
        '((datum.gpu_mtbi) / (1000))'
        """
        given = self.match({v.name: f"datum.{v.name}" for v in self.inputs} | inputs)
        return emit.as_vega({v: given[v.name] for v in self.inputs}, self.steps, self.requires)[0]

    def where_allowed(self, *values: ArrayLike) -> Floats:
        """The result for arrays in the order of `inputs`, with NaN in place of an error."""
        result: Floats
        result, *tests = self._array(*values)
        tests = tests[: len(self.requires)]
        tests += [v.range.reaches(x) for v, x in zip(self.inputs, values, strict=True)]
        # Nearly every test passes everywhere, and counting is much quicker than masking.
        for test in tests:
            if test is not np.True_ and np.count_nonzero(test) < np.size(test):
                result = np.where(test, result, np.nan)
        return result

    def _compiled(self, functions: Mapping[str, object]) -> Evaluate:
        """A function of the inputs that gives the result, then whether each condition is met."""
        tests = [condition for condition, _ in self.requires + self.valid]
        return emit.as_python(self.inputs, self.steps, tests, functions)

    @cached_property
    def _scalar(self) -> Evaluate:
        """The law compiled for plain floats, on which `math` is much quicker than NumPy."""
        return self._compiled(emit.SCALAR)

    @cached_property
    def _array(self) -> Evaluate:
        """The law compiled for arrays."""
        return in_pieces(np.errstate(all="ignore")(self._compiled(emit.ARRAY)))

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
                warn(message, stacklevel=3)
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
        """The error for a goal that no value of `free` gives, from the results of a scan."""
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
    """Put exact numbers in for variables, leaving any root of a high order as it stands."""
    numbers = {variable: sympy.Rational(x) for variable, x in values.items()}
    exponents = (power.exp.xreplace(numbers) for power in expression.atoms(sympy.Pow))
    # SymPy would take hours to tidy a root of a very high order.
    with sympy.evaluate(not any(x.is_Rational and x.q > 12 for x in exponents)):
        return expression.xreplace(numbers)


def _in_order_of_use(result: Variable, steps: Steps) -> Steps:
    """The steps that `result` needs, each after those that it needs in turn."""
    ordered: Steps = {}
    for node in walk(steps[result]):
        if node.is_Symbol and node in steps and node not in ordered:
            ordered |= _in_order_of_use(node, steps)
    return ordered | {result: steps[result]}


def _unpickle(fields: bytes) -> Law:
    """Rebuild a pickled law."""
    with sympy.evaluate(False):  # or SymPy would reorder the formula as it rebuilt it
        return Law(*pickle.loads(fields))
