"""Which node each fault in a log was on."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..core.errors import InputError
from ..core.intervals import Ints
from ..tables.files import Limits
from ..tables.headings import matching
from ..tables.table import Table
from . import slurm

_PLACES = r"(cluster|site|data_?cent(er|re)|dc|region)(_?(id|name))?"


def read_nodes(
    table: Table, name: str, of_jobs: bool, limits: Limits
) -> tuple[Ints, Ints, list[str]]:
    """The row of each fault and its node's number, and any other columns that tell nodes apart.

    A row has a fault for each node in its host list. A job has one, on its first node unless
    Slurm names another.
    """
    names, used = table.filled(name), []
    if of_jobs and (used := matching(table.headings, ["failed_no(de)?"])):
        failed = table[used[0]]
        names = replace(names, values=pc.if_else(failed.are_empty(), names.cells, failed.cells))
    codes, labels = names.distinct()
    if cut := labels.find(r".{7,}\+"):
        raise InputError(f"Slurm cut the name {cut!r} short; export the log in its parsable form")
    texts, sizes = labels.texts(), np.ones(len(labels), int)
    if labels.find(r".*[,;\[{ ].*"):
        lists = labels.each(slurm.hosts_in)
        sizes = sizes if of_jobs else np.array([size for size, _ in lists])
        limits.check(int(sizes[codes].sum()))
        texts = [
            x for size, (_, hosts) in zip(sizes, lists, strict=True) for x in islice(hosts, size)
        ]
    hosts, _ = pd.factorize(np.array([text.casefold() for text in texts], object))
    counts = sizes[codes]
    rows = np.repeat(np.arange(len(table)), counts)
    # A row's last fault is on the last host in its list, and the others count back from that.
    nodes = hosts[np.arange(len(rows)) + (np.cumsum(sizes)[codes] - np.cumsum(counts))[rows]]
    # Each cluster may have a node of one name, and each rack a node of one number.
    places = f"{_PLACES}|rack(_?id)?|chassis" if labels.fits(r"\d{1,2}").all() else _PLACES
    for place in matching([n for n in table if n != name], [places]):
        split, kinds = pd.factorize(nodes * len(table) + table[place].distinct()[0][rows])
        if len(kinds) > nodes.max() + 1 and not table[place].are_empty().any():
            nodes, used = split, [*used, place]
    return rows, nodes, used
