"""Whole numbers of things."""

from sympy import Expr, Max, Min, ceiling

from ...core.declaring import law
from ...core.variable import COUNT, FRACTION, NON_NEGATIVE, Variable

share = Variable("share", "s", "", "A share", FRACTION)
count = Variable("count", "n", "", "A number of things", NON_NEGATIVE)
each = Variable("each", "k", "", "A number for each")
part = Variable("part", "m", "", "Some of those things", NON_NEGATIVE)


@law("n'", "", COUNT, kind="definition")
def portion() -> Expr:
    """A share of some things, rounded up.

    Any remainder counts as one more.

    >>> show(portion(share="25%", count=90))
    '23'
    """
    return ceiling(share * count)


@law("n'", "", COUNT, kind="definition")
def groups() -> Expr:
    """Groups that hold some things.

    The last group may be part full.

    >>> show(groups(count=100, each=8))
    '13'
    """
    return ceiling(count / each)


@law("n'", "", NON_NEGATIVE, kind="definition")
def product() -> Expr:
    """Things in some groups.

    Each group has the same number.

    >>> show(product(count=20, each=3))
    '60'
    """
    return count * each


@law("n'", "", NON_NEGATIVE, kind="definition")
def remainder() -> Expr:
    """Things that are left when some are taken away.

    The part is no larger than the whole.

    >>> show(remainder(count=50, part=20))
    '30'
    """
    return count - part


@law("n'", "", NON_NEGATIVE, kind="definition")
def fewer() -> Expr:
    """The smaller of two numbers.

    Both count the same kind of thing.

    >>> show(fewer(count=20, part=50))
    '20'
    """
    return Min(count, part)


@law("n'", "", NON_NEGATIVE, kind="definition")
def more() -> Expr:
    """The larger of two numbers.

    Both count the same kind of thing.

    >>> show(more(count=20, part=50))
    '50'
    """
    return Max(count, part)
