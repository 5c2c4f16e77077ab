"""The order of a file's columns, and a column about something else, do not change its result."""

import re
import warnings
from functools import cache
from itertools import cycle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prometheus_model import InputError, analyse_faults, analyse_trace

FILES = Path(__file__).parents[1] / "files"
LOGS = """sacct_only_node_fail.txt sacct_cluster_first.txt sacct_no_failednode.txt sacct_jobs.txt
sacct_elapsedraw.txt sacctmgr_chain.txt sacctmgr_cluster_row.txt slurm_cold_start.txt jobs_node.csv
slurm_reboot_in_outage.txt hostlist.csv f_total.csv f_date_times.csv"""
TRACES = """t_total_gpu.csv smi_avg.csv smi_no_index.csv prom_instance.csv rails_gpu_flicker.csv
nlr_shape.csv minus1.csv"""
HEADINGS = """note reason comment user job_id key name type status count total cpu_total_power_W
cpu_power_W fan_rpm temperature step_time uptime nodes elapsed level value load id"""
CELLS = [["7"], ["0", "1"], ["3.5", "150", "2"], ["a", "b", ""], ["ECC count", "ok"], ["12:30:00"]]


def outcome(name, path):
    """A file's report and what it announces, or None if it is refused."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            if name in TRACES.split():
                report = analyse_trace(path).to_dict()
                report["power_columns"] = str(sorted(report["power_columns"]))
            else:
                report = analyse_faults(path, nodes=20, gpus_per_node=8, span="60 d").to_dict()
        except InputError:
            return None
    # A report also announces what it leaves out, and what tells its nodes or devices apart.
    said = re.findall(r"Left out: [^(]*|named by '\w+'|told apart by [^.]*", report.pop("read"))
    return report, {" ".join(sorted(re.findall(r"\w+", text))) for text in said} | {
        str(w.message)[:30] for w in caught
    }


@cache
def original(name):
    lines = (FILES / name).read_text().splitlines()
    mark = "|" if "|" in lines[0] else ","
    return [line.split(mark) for line in lines], mark, outcome(name, FILES / name)


@pytest.mark.parametrize("name", f"{LOGS} {TRACES}".split())
@settings(max_examples=6)
@given(st.randoms(), st.sampled_from(HEADINGS.split()), st.sampled_from(CELLS))
def test_columns_may_be_moved_or_added(tmp_path_factory, name, random, heading, cells):
    rows, mark, (report, said) = original(name)

    def shuffled(rows):
        order = random.sample(range(len(rows[0])), len(rows[0]))
        path = tmp_path_factory.getbasetemp() / "shuffled.txt"
        path.write_text("".join(mark.join(row[i] for i in order) + "\n" for row in rows))
        return outcome(name, path)

    assert shuffled(rows) == (pytest.approx(report), said)
    added = zip(rows[1:], cycle(cells))
    if found := shuffled([[*rows[0], heading], *([*row, cell] for row, cell in added)]):
        assert found[0] == pytest.approx(report) or found[1] - said
