"""Special functions that SymPy lacks or evaluates badly in floats.

Each has a precise form for SymPy and a fast one for NumPy, knows its derivatives, and rewrites to
SymPy's own functions where there are any. SciPy is slow to load, so it is imported on first use.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import numpy as np
import sympy
from mpmath import mpf
from numpy.typing import ArrayLike
from sympy.printing.codeprinter import CodePrinter
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from .intervals import Numbers

KINKS = (sympy.Min, sympy.Max)


class Special(sympy.Function):
    """A SymPy function with a `fast` form for NumPy and a `precise` one for mpmath."""

    tex: str
    vega: str | None = None
    fast: Callable[..., ArrayLike]
    precise: Callable[..., mpf]

    @classmethod
    def numeric(cls, *arguments: Any) -> Any:
        """What generated Python calls: `nsolve` with mpmath's numbers, and `plot` with complex."""
        if any(isinstance(argument, mpf | mpmath.mpc) for argument in arguments):
            return cls.precise(*map(mpmath.mpmathify, arguments))
        reals = (np.where(np.imag(x) == 0, np.real(x), np.nan)[()] for x in arguments)
        with np.errstate(all="ignore"):
            return cls.fast(*reals)

    def _eval_expand_func(self, **hints: object) -> sympy.Expr:
        return self.rewrite(sympy.LambertW).rewrite(sympy.betainc_regularized)

    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_as_leading_term(self, x: sympy.Symbol, logx: Any, cdir: int) -> sympy.Expr:
        limit = self.func(*(argument.limit(x, 0) for argument in self.args))
        if limit.is_infinite:
            raise sympy.PoleError(f"{self} grows without bound, in no known way")
        return next(self.lseries(x)).as_leading_term(x) if limit == 0 else limit

    def _python(self, printer: CodePrinter) -> str:
        """A call of `numeric`, unless it can be written for the standard library alone."""
        if printer.printmethod == "_pythoncode" and self._elementary() is not None:
            return self._code(printer)
        name = printer._module_format(f"{__name__}.{self.func.__name__}")
        return f"{name}.numeric({', '.join(map(printer._print, self.args))})"

    def _elementary(self) -> sympy.Expr | None:
        """The same to the precision of a float, in the functions that every language has."""
        return None

    def _code(self, printer: CodePrinter) -> str:
        """Its elementary form, or else a call of a function that the program must supply."""
        if (formula := self._elementary()) is not None:
            return f"({printer._print(formula)})"
        return f"{self.func.__name__}({', '.join(map(printer._print, self.args))})"

    # Each of SymPy's code printers looks for a method of its own name.
    _pythoncode = _numpycode = _mpmathcode = _lambdacode = _python
    _ccode = _cxxcode = _fcode = _javascript = _julia = _octave = _rcode = _rust_code = _code

    def _eval_evalf(self, precision: int) -> sympy.Float | None:
        if not all(argument.is_number for argument in self.args):
            return None
        with mpmath.workprec(2 * precision + 100):  # room for cancellation near a branch point
            arguments = [argument._to_mpmath(mpmath.mp.prec) for argument in self.args]
            return sympy.Expr._from_mpmath(mpmath.mpmathify(self.precise(*arguments)), precision)

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        is_negated = "-%s" in self.tex.replace(" ", "")
        parts = (printer.parenthesize(x, PRECEDENCE["Add"] * is_negated) for x in self.args)
        text = self.tex % tuple(parts)
        return rf"\left({text}\right)^{{{exp}}}" if exp else text


class gamma_quantile(Special):
    """The value below which a gamma variable of unit scale falls with the given probability."""

    tex = r"\gamma^{-1}\!\left(%s,\, %s\right)"

    @staticmethod
    def fast(shape: Numbers, probability: Numbers) -> ArrayLike:
        from scipy import special

        return special.gammaincinv(shape, probability)

    @staticmethod
    def precise(shape: mpf, probability: mpf) -> mpf:
        if not 0 < probability < 1:  # or `nsolve` would give NaN as a root
            raise ValueError(f"a probability must be between 0 and 1, not {float(probability):g}")
        guess = mpmath.log(gamma_quantile.fast(float(shape), float(probability)))
        root = mpmath.findroot(
            lambda log_x: mpmath.gammainc(shape, 0, mpmath.exp(log_x), True) - probability,
            [guess, guess + 1e-9],
        )
        return mpmath.exp(root)

    @classmethod
    def eval(cls, shape: sympy.Expr, probability: sympy.Expr) -> sympy.Expr | None:
        return {sympy.S.Zero: sympy.S.Zero, sympy.S.One: sympy.oo}.get(probability)

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        if argindex == 1:
            return gamma_quantile_slope(*self.args)
        shape = self.args[0]  # one over the density, in logarithms since its factors overflow
        return sympy.exp(
            sympy.loggamma(shape) + self + (1 - shape) * sympy.log(self), evaluate=False
        )


class gamma_quantile_slope(Special):
    """The derivative of `gamma_quantile` by its shape, which has no closed form."""

    tex = r"\partial_1" + gamma_quantile.tex

    @staticmethod
    def fast(shape: Numbers, probability: Numbers) -> ArrayLike:
        above, below = (gamma_quantile.fast(shape * x, probability) for x in (1 + 1e-5, 1 - 1e-5))
        return np.subtract(above, below) / (2e-5 * shape)

    @staticmethod
    def precise(shape: mpf, probability: mpf) -> mpf:
        return mpmath.diff(lambda x: gamma_quantile.precise(x, probability), shape)


class binomial_tail(Special):
    """The chance of more than k events in n trials of chance p, for arguments (n, k, p)."""

    tex = r"\Pr\left[\operatorname{Bin}\left(%s,\, %s\right) > %s\right]"

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        n, k, p = map(printer._print, self.args)
        return self.tex % (n, p, k) + (f"^{{{exp}}}" if exp else "")

    @classmethod
    def eval(cls, n: sympy.Expr, k: sympy.Expr, p: sympy.Expr) -> sympy.Expr | None:
        if k.is_negative or (p == 1 and (n - k).is_positive):
            return sympy.S.One
        return sympy.S.Zero if (k - n).is_nonnegative or (p.is_zero and k.is_nonnegative) else None

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        if argindex != 3:
            return super().fdiff(argindex)  # it has no meaning between whole counts
        n, k, p = self.args  # n times the chance of exactly k in n - 1, with no factorial in it
        return n * (binomial_tail(n - 1, k - 1, p) - binomial_tail(n - 1, k, p))

    def _eval_rewrite_as_betainc_regularized(self, *args: Any, **hints: object) -> sympy.Expr:
        n, k, p = args
        return sympy.betainc_regularized(k + 1, n - k, 0, p)

    @staticmethod
    def fast(n: Numbers, k: Numbers, p: Numbers) -> Numbers:
        from scipy import special

        # One minus the CDF would lose rare events, and a binomial coefficient would overflow.
        return np.where((k >= 0) & (k < n), special.betainc(k + 1, n - k, p), k < 0)[()]

    @staticmethod
    def precise(n: mpf, k: mpf, p: mpf) -> mpf:
        return mpmath.betainc(k + 1, n - k, 0, p, regularized=True) if 0 <= k < n else int(k < 0)


class fewest_spares(Special):
    """The least k at which `binomial_tail(n + k, k, p)` is within a risk, for (n, p, risk)."""

    tex = r"\min\left\{k : " + binomial_tail.tex % ("%s + k", "%s", "k") + r" \le %s\right\}"

    @staticmethod
    def fast(n: Numbers, p: Numbers, risk: Numbers) -> Numbers:
        mean, risk = n * p / (1 - p), risk * (1 + 1e-9)  # rounding must not break an exact tie
        if np.all((mean <= 50) & (p >= 0) & (p <= 0.5) & (risk >= 1e-4)):
            return fewest_spares._by_counting(n, p, risk)  # a few dozen spares need no SciPy
        from scipy import special

        variance, z = mean / (1 - p), -special.ndtri(risk)
        # By Chebyshev's inequality this many are always enough.
        enough = np.minimum(np.ceil(mean + np.sqrt(variance / risk)), 2.0**52)
        too_few, reach = np.full_like(enough, -1), 1.0
        # The tail is slow to work out, so the search spreads from the Cornish-Fisher estimate.
        tried = np.round(mean + z * np.sqrt(variance) + (z**2 - 1) * (1 + p) / (1 - p) / 6)
        while np.any(unsettled := enough - too_few > 1):
            tried = np.fmin(np.fmax(tried, too_few + 1), enough - 1)
            safe = binomial_tail.fast(n + tried, tried, np.where(unsettled, p, 0)) <= risk
            enough = np.where(unsettled & safe, tried, enough)
            too_few = np.where(unsettled & ~safe, tried, too_few)
            stride, reach = np.minimum(reach, (enough - too_few) // 2), 2 * reach
            tried = np.where(safe, enough - stride, too_few + stride)
        return np.where(enough < 2.0**52, enough, np.nan)[()]

    @staticmethod
    def _by_counting(n: Numbers, p: Numbers, risk: Numbers) -> Numbers:
        """Add spares one by one, each taking a negative binomial term off the tail."""
        term = np.exp(n * np.log1p(-p))
        tail, spares, k = 1 - term, np.zeros(np.broadcast(n, p, risk).shape), 0
        while np.any(short := tail > risk):
            term = term * (n + k) * p / (k + 1)
            tail, spares, k = tail - term, spares + short, k + 1
        return spares[()]

    @staticmethod
    def precise(n: mpf, p: mpf, risk: mpf) -> mpf:
        k = max(0, int(fewest_spares.fast(*map(np.float64, (n, p, risk)))) - 2)
        while binomial_tail.precise(n + k, k, p) > risk:
            k += 1
        return k

    @staticmethod
    def unrounded(n: Numbers, p: Numbers, risk: Numbers) -> ArrayLike:
        """The same, if a part of a spare could be kept."""
        from scipy import special

        return special.nbdtrik(1 - risk, n, 1 - p)

    @classmethod
    def eval(cls, n: sympy.Expr, p: sympy.Expr, risk: sympy.Expr) -> sympy.Expr | None:
        if p.is_zero:
            return sympy.S.Zero
        return sympy.oo if p == 1 or (risk.is_zero and p.is_positive) else None


def _branch_series(terms: int, number: type = float) -> list[Any]:
    """Coefficients of y in s = sqrt(2x), where -ln(1 - y) - y = x, from y y' = s (1 - y)."""
    a = [number(0), number(1)]
    for n in range(2, terms):
        a.append(-a[n - 1] / (n + 1) - sum(a[j] * a[n + 1 - j] / 2 for j in range(2, n)))
    return a


# Two series cover Lambert's W from -1/e to 0. They need no iteration, so Vega can use them too.
_NEAR_BRANCH = _branch_series(48)
_NEAR_ZERO = [0.0] + [n ** (n - 1) / math.factorial(n) for n in range(1, 24)]
_SWITCH = 1.6


def _polynomial(coefficients: Sequence[Any], x: Any) -> Any:
    """A polynomial's value by Horner's rule, from its coefficients in rising order."""
    total = 0
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def _vega_polynomial(coefficients: Sequence[float], x: str) -> str:
    """The same polynomial as a Vega expression."""
    first, *rest = coefficients
    return f"({first:.12g} + {x} * {_vega_polynomial(rest, x)})" if rest else f"({first:.12g})"


class branch_distance(Special):
    """1 + W(-exp(-1 - x)), which SciPy loses to cancellation when x is small."""

    tex = r"\left[1 + W_0\!\left(-e^{-1 - %s}\right)\right]"
    vega = (
        f"({{0}} < {_SWITCH} ? {_vega_polynomial(_NEAR_BRANCH[:20], 'sqrt(2 * {0})')}"
        f" : 1 - {_vega_polynomial(_NEAR_ZERO[:12], 'exp(-1 - {0})')})"
    )

    @staticmethod
    def fast(x: Numbers) -> Numbers:
        near: Numbers = _polynomial(_NEAR_BRANCH, np.sqrt(2 * np.minimum(x, _SWITCH)))
        far: Numbers = 1 - _polynomial(_NEAR_ZERO, np.exp(-1 - x))
        return np.where(x < _SWITCH, near, far)[()]

    @staticmethod
    def precise(x: mpf) -> mpf:
        return 1 + mpmath.lambertw(-mpmath.exp(-1 - x))

    def _eval_rewrite_as_LambertW(self, x: sympy.Expr, **hints: object) -> sympy.Expr:
        return 1 + sympy.LambertW(-sympy.exp(-1 - x))

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return 1 / self - 1

    @classmethod
    def eval(cls, x: sympy.Expr) -> sympy.Expr | None:
        return {sympy.S.Zero: sympy.S.Zero, sympy.oo: sympy.S.One}.get(x)

    def _eval_nseries(self, x: sympy.Symbol, n: int, logx: Any, cdir: int = 0) -> sympy.Expr:
        """At zero it has no Taylor series, and has one in the square root of its argument."""
        if not self.args[0].limit(x, 0).is_zero:
            return super()._eval_nseries(x, n, logx, cdir)
        root = sympy.sqrt(2 * self.args[0])
        terms = _branch_series(int(sympy.ceiling(n / root.leadterm(x)[1])) + 1, sympy.Rational)
        return _polynomial(terms, root).expand().nseries(x, n=n) + sympy.O(x**n, x)

    def _elementary(self) -> sympy.Expr:
        (x,) = self.args
        near = _polynomial(_NEAR_BRANCH[:30], sympy.sqrt(2 * x))
        far = 1 - _polynomial(_NEAR_ZERO, sympy.exp(-1 - x))
        return sympy.Piecewise((near, x < _SWITCH), (far, True))


class negative_lambert(Special):
    """W(-z), for z from 0 to 1/e."""

    tex = r"W_0\!\left(-%s\right)"
    vega = f"({str(branch_distance.vega).format('(-1 - log({0}))')} - 1)"

    @staticmethod
    def fast(z: Numbers) -> Numbers:
        with np.errstate(all="ignore"):
            return branch_distance.fast(-1 - np.log(z)) - 1

    @staticmethod
    def precise(z: mpf) -> mpf:
        return mpmath.lambertw(-z)

    def _eval_rewrite_as_LambertW(self, z: sympy.Expr, **hints: object) -> sympy.Expr:
        return sympy.LambertW(-z)

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return -sympy.exp(-self) / (1 + self)

    @classmethod
    def eval(cls, z: sympy.Expr) -> sympy.Expr | None:
        return {sympy.S.Zero: sympy.S.Zero, 1 / sympy.E: -sympy.S.One}.get(z)

    def _eval_nseries(self, x: sympy.Symbol, n: int, logx: Any, cdir: int = 0) -> sympy.Expr:
        if self.args[0].limit(x, 0) == 1 / sympy.E:
            return self._elementary()._eval_nseries(x, n, logx, cdir)
        return super()._eval_nseries(x, n, logx, cdir)

    def _elementary(self) -> sympy.Expr:
        return branch_distance(-1 - sympy.log(self.args[0])) - 1


class shielded(Special):
    """A Min or Max inside another, which it equals and prints as.

    To print the outer one's derivative as code, SymPy rewrites all that is in it case by case, and
    then takes minutes or writes code that crashes. It does not look inside this.
    """

    tex = "%s"
    fast = precise = staticmethod(lambda x: x)

    @classmethod
    def eval(cls, x: sympy.Expr) -> sympy.Expr | None:
        return None if isinstance(x, KINKS) else x

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.S.One

    def _rewrite(self, pattern: Any, rule: Any, method: str, **hints: object) -> sympy.Expr:
        is_by_cases = method.endswith("Piecewise")
        return self if is_by_cases else super()._rewrite(pattern, rule, method, **hints)

    def _elementary(self) -> sympy.Expr:
        return self.args[0]

    def _sympystr(self, printer: StrPrinter) -> str:
        return str(printer._print(self.args[0]))
