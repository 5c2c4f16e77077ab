"""Values for MyST's glue roles, and the other released helpers."""

import ast

from prometheus_model import laws
from prometheus_model.report import (
    formulas,
    glue,
    pasting,
    published,
    stated,
)


def test_a_glued_number_is_read_back_as_the_same_text(monkeypatch):
    emitted = []
    monkeypatch.setattr(pasting, "emit", lambda bundle, **metadata: emitted.extend(bundle.values()))
    glue(gpus=37656)
    assert ast.literal_eval(emitted[0]) == "37,656"


def test_the_released_tables_and_formulas_still_show(monkeypatch):
    assert "<td>about 13%</td>" in published("example_overhead").bundle["text/html"]
    assert "Quirk et al. 2026</a>" in stated("sparing_repair_time").bundle["text/html"]
    emitted = []
    monkeypatch.setattr(pasting, "emit", lambda bundle, **metadata: emitted.extend(bundle.values()))
    formulas("racks")
    assert laws.blast_share.latex in emitted[0]
