"""Which node each fault in a log was on."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError
from ..core.intervals import Floats, Ints
from ..tables.files import Limits
from ..tables.headings import matching
from ..tables.table import Table
from .hosts import hosts_in
from .slurm import FAILED_NODE

_PLACES = r"(cluster|site|data_?cent(er|re)|dc|region)(_?(id|name))?"
_TOGETHER = 10  # seconds, within which Slurm ends the jobs on a node that has failed


def _one_for_each_failure(rows: Ints, nodes: Ints, ends: Floats) -> Ints:
    """The entries that stand for a fault, given one for each node of each job.

    Each job is put down to the node that it shares with most others that end together.
    """
    order = np.lexsort((ends[rows], nodes))
    is_new = np.r_[True, (np.diff(nodes[order]) != 0) | (np.diff(ends[rows][order]) > _TOGETHER)]
    failure = np.cumsum(is_new) - 1
    blamed = pd.Series(np.bincount(failure)[failure]).groupby(rows[order]).idxmax()
    return np.sort(order[is_new][np.unique(failure[blamed.to_numpy(int)])])


def read_nodes(
    table: Table, name: str, job_ends: Floats | None, limits: Limits
) -> tuple[Ints, Ints, list[str]]:
    """The row of each fault and its node's number, and any other columns that tell nodes apart.

    A row has a fault for each node in its host list, but jobs have one for each node that failed.
    """
    names, used = table.filled(name), []
    if job_ends is not None and (used := matching(table.headings, [FAILED_NODE])):
        failed = table[used[0]].without_missing()
        names = replace(names, values=pc.if_else(failed.are_empty(), names.cells, failed.cells))
    codes, labels = names.distinct()
    if cut := labels.find(r".{7,}\+"):
        raise InputError(f"Slurm cut the name {cut!r} short; export the log in its parsable form")
    texts, sizes = labels.texts(), np.ones(len(labels), int)
    if labels.find(r".*[,;\[{ ].*"):
        lists = labels.each(hosts_in)
        sizes = np.array([size for size, _ in lists])
        if job_ends is not None:  # a job that ends alone needs only its first node
            order = np.argsort(job_ends)
            near = np.flatnonzero(np.diff(job_ends[order]) <= _TOGETHER)
            sizes[~np.isin(np.arange(len(sizes)), codes[order[np.r_[near, near + 1]]])] = 1
        limits.check(int(sizes[codes].sum()))
        texts = [
            x for size, (_, hosts) in zip(sizes, lists, strict=True) for x in islice(hosts, size)
        ]
    hosts, _ = pd.factorize(np.array([text.casefold() for text in texts], object))
    rows = np.repeat(np.arange(len(table)), sizes[codes])
    nodes = (
        pa.ListArray.from_arrays(np.r_[0, np.cumsum(sizes)], hosts).take(codes).flatten().to_numpy()
    )
    # Each cluster may have a node of one name, and each rack a node of one number.
    places = f"{_PLACES}|rack(_?id)?|chassis" if labels.fits(r"\d{1,2}").all() else _PLACES
    for place in matching([n for n in table if n != name], [places]):
        split, kinds = pd.factorize(nodes * len(table) + table[place].distinct()[0][rows])
        if len(kinds) > nodes.max() + 1 and not table[place].are_empty().any():
            nodes, used = split, [*used, place]
    kept = slice(None) if job_ends is None else _one_for_each_failure(rows, nodes, job_ends)
    return rows[kept], nodes[kept], used
