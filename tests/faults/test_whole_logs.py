"""Logs as Slurm and spreadsheets write them, in which not every row is a fault."""

from pathlib import Path

import openpyxl
import pytest

from prometheus_model import InputError, analyse_faults
from prometheus_model.faults.hosts import hosts_in

FILES = Path(__file__).parents[1] / "files"
FLEET = {"nodes": 10, "gpus_per_node": 8, "span": "30 d"}
pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


def outline(report):
    return report.faults, report.repair_median_hours, report.open_repairs


def with_column(name, *cells):
    """A log of faults of 6 hours, one for each cell."""
    rows = (f"n{i},2026-03-1{i} 04:00,2026-03-1{i} 10:00,{cell}" for i, cell in enumerate(cells))
    return "\n".join([f"node,start,end,{name}", *rows])


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "jobs_node.csv": (1, None, None),
        "sacct_jobs.txt": (1, None, None),
        "sacct_aligned.txt": (1, None, None),
        "sacctmgr_chain.txt": (3, 12, 0),
        "sacctmgr_open.txt": (4, 6, 1),
        "sacctmgr_cluster_row.txt": (3, 6, 0),
        "sacctmgr_duration.txt": (3, 30, 0),
        "sacctmgr_plain.txt": (3, 6, 0),
        # Outages of 4, 52, 1 and 2 hours, and one that is open for the last 56.
        "sacctmgr_event_aligned.txt": (5, 4, 1),
        "sacctmgr_event_p.txt": (5, 4, 1),
        "sacct_only_node_fail.txt": (2, None, None),
        "sacct_jobs_only.json": (2, None, None),
        "sacct_no_failednode.txt": (1, None, None),
        "sacct_cluster_first.txt": (2, None, None),
        "sacct_jobname_quote.txt": (2, None, None),
        "sacct_constraint_bar.txt": (2, None, None),
        "slurm_reboot_in_outage.txt": (2, 12, 0),
        "slurm_cold_start.txt": (1, 12, 0),
        "merged_node.xlsx": (3, 4, 0),
        "hostlist.csv": (5, 12, 0),
        "f_total.csv": (3, 4, 0),
        "f_sentinel.csv": (2, 1.5, 1),
        "f_date_times.csv": (2, 0.5, 0),
        "f_1h30.csv": (2, 1.125, 0),
        "x_serial.xlsx": (3, 6, 0),
        "x_dur2.xlsx": (3, 30, 0),
    }.items(),
)
def test_files_as_their_programs_write_them(name, expected):
    assert outline(analyse_faults(FILES / name, **FLEET)) == pytest.approx(expected)


def test_a_jobs_fault_comes_at_its_end_however_that_is_given(tmp_path):
    """The first two jobs start a day apart, and one failure ends both."""
    rows = [
        ("JobID|State|NodeList|Start", "End", "Elapsed", "ElapsedRaw"),
        ("1|NODE_FAIL|gpu1|2026-03-02T04:00:00", "2026-03-03T10:00:00", "1-06:00:00", "108000"),
        ("2|NODE_FAIL|gpu1|2026-03-03T04:00:00", "2026-03-03T10:00:00", "06:00:00", "21600"),
        ("3|NODE_FAIL|gpu2|2026-03-09T04:00:00", "2026-03-09T04:10:00", "00:10:00", "600"),
        ("4|RUNNING|gpu3|2026-03-10T04:00:00", "Unknown", "02:00:00", "7200"),
    ]

    def faults(*fields, **options):
        path = tmp_path / "jobs.txt"
        path.write_text("\n".join("|".join(row[field] for field in fields) for row in rows))
        return analyse_faults(path, **FLEET, **options).faults

    assert faults(0, 1) == faults(0, 2) == faults(3, 0) == faults(0, 1, 2) == 2
    with pytest.raises(InputError, match="no End or Elapsed"):
        faults(0)
    assert faults(0, columns={"start": "Start"}) == 3


@pytest.mark.parametrize(
    ("jobs", "faults"),
    [
        ("00|n[1-4]| 01|n[4-8]|", 1),
        ("00|n[1-4]| 00|n[5-8]|", 2),
        ("00|n[1-4]| 59|n[1-4]|", 2),
        ("00|n[1-4]| 00|n3|n3", 1),
        ("00|n[1-4]|n1 00|n[1-4]|n2", 2),
        ("00|n[1-2]| 00|n[2-3]| 00|n[3-4]|", 2),
    ],
)
def test_jobs_that_one_node_could_have_ended_are_one_fault(write, jobs, faults):
    rows = (f"NODE_FAIL|2026-03-02T08:00:{job}" for job in jobs.split())
    path = write("\n".join(["State|End|NodeList|FailedNode", *rows]))
    assert analyse_faults(path, **FLEET).faults == faults


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ("DRAIN BOOT^ IDLE~", (1, 2, 0)),
        ("DOWN* UNK* MAINT DRAIN$", (1, 4, 0)),
        ("BOOT^ DOWN", (1, 1, 0)),
        ("IDLE+DRAIN POW_DN MAINT DOWN+CLOUD", (2, 1, 0)),
    ],
)
def test_a_reboot_carries_on_an_outage_and_begins_none(write, states, expected):
    rows = (f"{s}|n1|2026-03-02T0{i}:00:00|01:00:00" for i, s in enumerate(states.split()))
    path = write("\n".join(["State|NodeName|TimeStart|Duration", *rows]))
    assert outline(analyse_faults(path, **FLEET)) == expected


@pytest.mark.parametrize("fields", ["job_id,job_state", "job_id,status"])
def test_rows_that_may_be_jobs_or_faults_are_asked_about(write, fields):
    path, state = write(with_column(fields, "1,FAILED", "2,FAILED")), fields.partition(",")[2]
    with pytest.raises(InputError, match="may be jobs"):
        analyse_faults(path, **FLEET)
    assert outline(analyse_faults(path, **FLEET, where=f"{state}=*")) == (2, None, None)
    assert outline(analyse_faults(path, **FLEET, columns={"start": "start"})) == (2, 6, 0)


def test_a_zone_applies_only_to_the_times_that_lack_one():
    assert outline(analyse_faults(FILES / "zones.csv", **FLEET, timezone="UTC")) == (2, 10, 0)


def test_lifetimes_are_not_repairs_and_survivors_are_not_faults():
    options = {"columns": {"node": "location", "start": "remove"}, "time_unit": "s"}
    report = analyse_faults(FILES / "lifetimes.csv", **FLEET | {"span": "731 d"}, **options)
    assert outline(report) == (2, None, None)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (with_column("is_fault", "yes", "no", "yes"), (2, 6, 0)),
        (with_column("planned", "TRUE", "FALSE", "FALSE"), (2, 6, 0)),
        (with_column("status", "completed", "pending", "resolved"), (3, 6, 0)),
        (with_column("reason", "xid 79", "", "ECC"), (3, 6, 0)),
        (with_column("x", "") + "\nn0 Total,,,\nAverage,,,", (1, 6, 0)),
        (with_column("x", "") + "\nb,2026-03-01 04:00,1970-01-01 00:00,", (2, 6, 1)),
        (with_column("x", "") + "\nb,2026-03-01 04:00,0000-00-00 00:00:00,", (2, 6, 1)),
        (with_column("x", "") + "\nb,2026-03-01 04:00,--,", (2, 6, 1)),
        ("node,start_h,end_h\na,100,106\nb,50,99999", (2, 6, 1)),
        ("node,start,end\na,1772424000000000,1772445600000000\nb,1772324000000000,0", (2, 6, 1)),
        ("node,start,duration\na,1 d,6 h\nb,30 h,360 min", (2, 6, 0)),
        ("node,date,start,end\na,2026-03-01,22:00,04:00", (1, 6, 0)),
        ("node,time_h,state\na,0,up\na,1,drain\na,2,down\na,3,down\na,7,up\na,8,up", (1, 6, 0)),
        (with_column("event", "Xid 79", "", "NVLink", ""), (4, 6, 0)),
        (with_column("priority", "Normal", "High"), (2, 6, 0)),
        (with_column("state", "UP", "DOWN", "UP"), (1, 6, 0)),
        ("job_id,state,node,failed_at,repaired_at\n1,NODE_FAIL,a,1 h,7 h", (1, 6, 0)),
        ("time_h,node,state\n1,a,NODE_FAIL\n7,a,RESUME", (1, 6, 0)),
        ("node,start,end\na,202603041100,202603041700", (1, 6, 0)),
        ("State|End|NodeList|FailedNode\nREQUEUED|1 h|a|a\nREQUEUED|2 h|b|", (1, None, None)),
        ("node,start_h,end_h,why\na\0\0,1,7,ECC\0\nb,2,8,\n\0\0\0", (2, 6, 0)),
        ("JobID|State|End|NodeList\n5+0|NF|1 h|a\n5+1|NF|1 h|b\n5+1|NF|9 h|b", (2, None, None)),
        ("NodeName|TimeStart|TimeEnd\na|1 h|7 h\na|1 h|Unknown\na|1 h|7 h", (1, 6, 0)),
        ("reason,node,start_h,end_h\nECC count,a,1,7\nXid,b,2,8\nTotal,2,,", (2, 6, 0)),
        (with_column("x", "") + "\nb,2026-03-01 04:00,,\nMax,,,\nAll nodes,,,", (2, 6, 1)),
        ("node,start_h,end_h\nmax,1,7\nn1;n2,2,8\nn{3..4},2,8", (5, 6, 0)),
        ("node,start,duration (dd:hh:mm)\na,20260302,00:06:00", (1, 6, 0)),
    ],
    ids=range(27),
)
def test_what_is_plain_is_used(write, content, expected):
    assert outline(analyse_faults(write(content), **FLEET)) == expected


def test_a_second_line_of_notes_beside_merged_cells_is_no_second_fault(tmp_path):
    book = openpyxl.Workbook()
    for row in (["node", "start_h", "end_h", "note"], ["a", 1, 7, "ECC"], [*[None] * 3, "again"]):
        book.active.append(row)
    for column in "ABC":
        book.active.merge_cells(f"{column}2:{column}3")
    book.save(path := tmp_path / "log.xlsx")
    with pytest.raises(InputError, match="row 3.* is empty"):
        analyse_faults(path, **FLEET)


def test_nodes_of_one_name_in_two_clusters_are_two_nodes(write):
    path = write("cluster,node,start_h,end_h\neast,n1,1,5\nwest,n1,2,6")
    assert analyse_faults(path, **FLEET).down_at_once_max == 2


@pytest.mark.parametrize(
    ("content", "message", "where", "faults"),
    [
        (with_column("type", "GPU", "Planned work"), "line 3.*may mark", "type!=planned*", 1),
        (with_column("severity", "info", "critical"), "line 2.*may mark", "severity=*", 2),
        (with_column("result", "completed", "failed"), "may mark", "result=failed", 1),
        (with_column("state", "COMPLETED", "TIMEOUT", "FAILED"), "jobs", "state=FAILED", 1),
        (with_column("job_id,exit_code", "1,0", "2,1"), "jobs", "exit_code!=0", 1),
        (with_column("failure", "DBE", "", ""), "line 3.*may mark", "failure!=", 1),
        (with_column("count", "1", "4"), "holds counts", "count=*", 2),
        (with_column("x", "") + "\nb,2026-03-01,2062-03-01,", "line 3.*span", "end=*", 2),
        (with_column("x", "", "") + "\nb,1926-03-01,1926-03-02,", "line 4.*span", "node!=b", 2),
    ],
    ids=range(9),
)
def test_what_is_not_plain_is_asked_about(write, content, message, where, faults):
    with pytest.raises(InputError, match=f"{message}.*`where="):
        analyse_faults(write(content), **FLEET)
    assert analyse_faults(write(content), **FLEET, where=where).faults == faults


@pytest.mark.parametrize(
    ("content", "where", "message"),
    [
        ((FILES / "f_side.csv").read_text(), (), "a second table .* 'node2', 'start_h2'"),
        ("node,start_h\ngpu-node-00001+,1", (), "Slurm cut the name"),
        ("node,start_h\nn[0-999999999],1", (), "line 2.*at most 1,000,000 nodes"),
        ("node,start_h\nn[4-1],1", (), "runs backwards"),
        ((FILES / "sinfo_R.txt").read_text(), (), "What can be read.*sacct.*docs/fault-logs.md"),
        ("State|NodeName|TimeStart\nDOWN|a|1 h\nODD|a|2 h", (), "line 3.*no state that Slurm"),
        ("State|End|NodeList\nNODE_FAIL|1 h|a\nNODE+|2 h|b", (), "line 3.*no state of a job"),
        ("JobName|NodeList|Comment|End|State\na|b|c|d|1|NODE_FAIL", (), "6 cells under 5"),
        ("node,start_h\na,1", "node=b", "no row has 'node=b'; that column holds 'a'"),
        ("node,start_h\na,1", "nod=a", "did you mean 'node'"),
        ("node,start_h\na,1", "node", "must be as in"),
    ],
    ids=range(11),
)
def test_refusals(write, content, where, message):
    with pytest.raises(InputError, match=message):
        analyse_faults(write(content), **FLEET, where=where)


@pytest.mark.parametrize(
    ("text", "hosts"),
    {
        "lx[15,18,32-33]": ["lx15", "lx18", "lx32", "lx33"],
        "gpu-[08-10],cpu1": ["gpu-08", "gpu-09", "gpu-10", "cpu1"],
        "rack[0-1]_blade[9-10]": ["rack0_blade9", "rack0_blade10", "rack1_blade9", "rack1_blade10"],
        "Rack 3, node 4": ["Rack 3, node 4"],
    }.items(),
)
def test_host_lists(text, hosts):
    count, names = hosts_in(text)
    assert (count, list(names)) == (len(hosts), hosts)


def test_the_report_begins_with_how_the_file_was_read(run):
    words = [
        "failures",
        FILES / "sacctmgr_event_p.txt",
        "--nodes=9",
        "--gpus-per-node=8",
        "--span=30d",
    ]
    read = run(*words).out.partition("Faults")[0]
    assert read.startswith("Read")
    for phrase in ("start 'TimeStart'", "joined to it: 3", "whole cluster (line 2)", "'Reason'"):
        assert phrase in read
        assert phrase in run(*words, "--format", "json").json["read"]
    assert run(*words, "--where", "NodeName=*1", "--format", "json").json["faults"] == 1
