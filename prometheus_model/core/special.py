"""Special functions that SymPy lacks or evaluates badly in floats.

Each has a precise form for SymPy and a fast one for NumPy. SciPy is slow to load, so it is
imported on first use.
"""

import math
from collections.abc import Callable, Sequence

import mpmath
import numpy as np
import sympy
from mpmath import mpf
from numpy.typing import ArrayLike
from sympy.printing.latex import LatexPrinter

from .intervals import Numbers


class Special(sympy.Function):
    """A SymPy function with a `fast` form for NumPy and a `precise` one for mpmath."""

    tex: str
    vega: str | None = None
    fast: Callable[..., ArrayLike]
    precise: Callable[..., mpf]

    def _eval_evalf(self, precision: int) -> sympy.Float | None:
        if not all(argument.is_number for argument in self.args):
            return None
        with mpmath.workprec(2 * precision + 100):  # room for cancellation near a branch point
            arguments = [argument._to_mpmath(mpmath.mp.prec) for argument in self.args]
            return sympy.Expr._from_mpmath(mpf(self.precise(*arguments)), precision)

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        text = self.tex % tuple(map(printer._print, self.args))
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
        guess = mpmath.log(gamma_quantile.fast(float(shape), float(probability)))
        root = mpmath.findroot(
            lambda log_x: mpmath.gammainc(shape, 0, mpmath.exp(log_x), True) - probability,
            [guess, guess + 1e-9],
        )
        return mpmath.exp(root)


class binomial_tail(Special):
    """The chance of more than k events in n trials of chance p, for arguments (n, k, p)."""

    tex = r"\Pr\left[\operatorname{Bin}\left(%s,\, %s\right) > %s\right]"

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        n, k, p = map(printer._print, self.args)
        return self.tex % (n, p, k)

    @staticmethod
    def fast(n: Numbers, k: Numbers, p: Numbers) -> Numbers:
        from scipy import special

        # One minus the CDF would lose rare events, and a binomial coefficient would overflow.
        return np.where(k < n, special.betainc(k + 1, n - k, p), 0.0)[()]

    @staticmethod
    def precise(n: mpf, k: mpf, p: mpf) -> mpf:
        return mpmath.betainc(k + 1, n - k, 0, p, regularized=True) if k < n else 0


class fewest_spares(Special):
    """The least k at which `binomial_tail(n + k, k, p)` is within a risk, for (n, p, risk)."""

    tex = r"\min\left\{k : " + binomial_tail.tex % ("%s + k", "%s", "k") + r" \le %s\right\}"

    @staticmethod
    def fast(n: Numbers, p: Numbers, risk: Numbers) -> Numbers:
        mean, risk = n * p / (1 - p), risk * (1 + 1e-9)  # rounding must not break an exact tie
        if np.all((mean <= 50) & (p >= 0) & (p <= 0.5) & (risk >= 1e-4)):
            return fewest_spares._by_counting(n, p, risk)  # a few dozen spares need no SciPy
        # By Chebyshev's inequality this many are always enough.
        enough = np.minimum(np.ceil(mean + np.sqrt(mean / (1 - p) / risk)), 2.0**52)
        too_few = np.full_like(enough, -1)
        while np.any(unsettled := enough - too_few > 1):
            middle = np.floor((enough + too_few) / 2)
            safe = binomial_tail.fast(n + middle, middle, p) <= risk
            enough = np.where(unsettled & safe, middle, enough)
            too_few = np.where(unsettled & ~safe, middle, too_few)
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


def _branch_series(terms: int) -> list[float]:
    """Coefficients of y in s = sqrt(2x), where -ln(1 - y) - y = x, from y y' = s (1 - y)."""
    a = [0.0, 1.0]
    for n in range(2, terms):
        a.append(-a[n - 1] / (n + 1) - sum(a[j] * a[n + 1 - j] for j in range(2, n)) / 2)
    return a


# Two series cover Lambert's W from -1/e to 0. They need no iteration, so Vega can use them too.
_NEAR_BRANCH = _branch_series(48)
_NEAR_ZERO = [0.0] + [n ** (n - 1) / math.factorial(n) for n in range(1, 24)]
_SWITCH = 1.6


def _polynomial(coefficients: Sequence[float], x: Numbers) -> Numbers:
    """A polynomial's value by Horner's rule, from its coefficients in rising order."""
    total: Numbers = 0.0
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
        near = _polynomial(_NEAR_BRANCH, np.sqrt(2 * np.minimum(x, _SWITCH)))
        return np.where(x < _SWITCH, near, 1 - _polynomial(_NEAR_ZERO, np.exp(-1 - x)))[()]

    @staticmethod
    def precise(x: mpf) -> mpf:
        return 1 + mpmath.lambertw(-mpmath.exp(-1 - x)).real

    def _eval_expand_func(self, **hints: object) -> sympy.Expr:
        return 1 + sympy.LambertW(-sympy.exp(-1 - self.args[0]))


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
        return mpmath.lambertw(-z).real

    def _eval_expand_func(self, **hints: object) -> sympy.Expr:
        return sympy.LambertW(-self.args[0])
