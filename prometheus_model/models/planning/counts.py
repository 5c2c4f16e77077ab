"""The share and the count that several of the planner's laws take."""

from ...core.variable import FRACTION, NON_NEGATIVE, Variable

share = Variable("share", "s", "", "A share", FRACTION)
count = Variable("count", "n", "", "A number of things", NON_NEGATIVE)
