"""Tables as plain HTML."""

import pandas as pd

from prometheus_model.report import (
    table,
)


def test_a_table_is_whole_and_escaped():
    html = table(pd.DataFrame({"a": [*range(499), "<b>"]})).bundle["text/html"]
    assert html.count("<tr>") == 501
    assert "&lt;b&gt;" in html
