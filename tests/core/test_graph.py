"""Laws joined by name."""

from dataclasses import replace

import numpy as np
import pytest

from prometheus_model import InputError, figures, laws, symbols
from prometheus_model.core.graph import Given, Graph, arithmetic, by_law, condition

RACKS = Graph(
    domain_gpus=Given.usual(symbols.domain_gpus, 72, ""),
    gpus=Given.usual(symbols.active_gpus, 640, ""),
    slice_gpus=by_law(laws.largest_slice),
    racks=by_law(laws.working_domains, active_gpus="gpus"),
    is_small=condition("too many GPUs", lambda gpus: gpus <= 1000),
)


def test_an_input_replaces_any_node_and_arrays_broadcast():
    assert RACKS.at()["racks"] == 10
    found = RACKS.at({"gpus": [[64], [640]], "slice_gpus": [8, 32]})["racks"]
    assert found.tolist() == [[8, 2], [80, 20]]


def test_a_change_reaches_all_that_depends_on_it_and_leaves_the_original():
    first = RACKS.at()
    assert first["racks"] == 10
    assert (first | {"domain_gpus": 8})["racks"] == 80
    assert (first | {"slice_gpus": 16} | {"domain_gpus": 8})["racks"] == 40
    assert first["racks"] == 10


def test_a_node_has_no_value_where_its_condition_is_broken():
    guarded = RACKS.joined({"racks": replace(RACKS["racks"], conditions=("is_small",))})
    values = guarded.at({"gpus": [640, 6400]})
    assert values["racks"] == pytest.approx([10, np.nan], nan_ok=True)
    ((where, reason),) = values.broken(["is_small"])
    assert (where.tolist(), reason) == ([False, True], "too many GPUs")
    renamed = guarded.renamed({"gpus": "n", "is_small": "ok"})
    assert np.isnan(renamed.at({"n": 6400})["racks"])


def test_an_impossible_input_gives_no_value_and_its_law_says_why():
    values = RACKS.at({"gpus": -1})
    assert np.isnan(values["racks"])
    with pytest.raises(InputError, match="active_gpus must be whole and at least 1"):
        values.check(*RACKS.upstream("racks"))


def test_arithmetic_rounds_as_a_law_does_and_follows_a_renaming():
    graph = Graph(spares=arithmetic("ceiling(share*racks)")).renamed({"racks": "a.racks"})
    values = graph.at({"share": 0.07, "a.racks": [100, 101, np.nan]})
    assert values["spares"] == pytest.approx([7, 8, np.nan], nan_ok=True)  # 0.07 * 100 is above 7
    assert (graph["spares"].formula, graph["spares"].law) == ("ceiling(share*a.racks)", None)


def test_an_assumed_range_is_kept_however_it_is_written(change):
    change(site_pue="1.1-1.4")
    assert Given.of(symbols.pue, figures.site_pue).span == (1.1, 1.4)
