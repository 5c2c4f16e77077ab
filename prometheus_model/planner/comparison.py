"""Two plans side by side."""

import math
from functools import partial

import pandas as pd

from ..core.text.printing import show
from .display import shown
from .plan import Plan
from .results import RESULTS


class Comparison(pd.DataFrame):
    """Two plans' results as numbers, which display with their units.

    Any frame that is made from it is a plain one.
    """

    def _as_text(self) -> pd.DataFrame:
        by_name = {result.name: result for result in RESULTS}
        if list(self.columns) != ["first", "second", "ratio"] or set(self.index) - by_name.keys():
            return pd.DataFrame(self)  # it has been changed in place
        codes = self.attrs["currencies"]
        rows = {
            name: [
                *map(partial(shown, by_name[name]), pair, codes),
                "" if pd.isna(ratio) else show(ratio),
            ]
            for name, *pair, ratio in self.dropna(how="all").itertuples()
        }
        return pd.DataFrame.from_dict(rows, "index", columns=list(self.columns))

    def __repr__(self) -> str:
        return self._as_text().to_string()

    def _repr_html_(self) -> str:
        return self._as_text().to_html()


def compare_plans(first: Plan, second: Plan) -> pd.DataFrame:
    """Set each result of two plans side by side.

    Parameters
    ----------
    first, second : Plan
        From `plan_cluster`.

    Returns
    -------
    DataFrame
        By field, in its unit: `first`, `second`, and the `ratio` of the second to the first.
        It displays with units.

    Examples
    --------
    >>> small = plan_cluster(active_gpus=1024)
    >>> float(compare_plans(small, small.changed(active_gpus=2048)).ratio["job_mtbi_s"])
    0.5
    """
    rows = {result.name: [first[result.name], second[result.name]] for result in RESULTS}
    frame = pd.DataFrame.from_dict(rows, "index", float, ["first", "second"])
    frame["ratio"] = frame["second"] / frame["first"].where(frame["first"] != 0)
    codes = first["currency"], second["currency"]
    if all(codes) and codes[0] != codes[1]:
        frame.loc[[result.name for result in RESULTS if result.is_cost], "ratio"] = math.nan
    comparison = Comparison(frame)
    comparison.attrs["currencies"] = codes
    return comparison
