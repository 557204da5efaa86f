"""Publishing, and other tools' files."""
import json
import re
import statistics
import subprocess
from pathlib import Path

import pytest
import yaml

from support.codespeed_server import Codespeed
from support.lnt_server import Lnt
from support.machine import need_event
from support.repos import commit, cost_history, git, init, note
from support.servers import PAGE, ask, serving
from support.tool import BINARY, Results, error_of, ghc_perf, imported, summary_of, wait_for, write_samples

TOKEN = {"GHC_PERF_LNT_TOKEN": "sesame"}
TIMES = [0.5, 0.75, 0.25]


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def head():
    init()
    commit()
    write_samples("r.json", [[["T", "meta", "host", "box"], 1],
                             *([["T", "run", "process", "wall_seconds"], time] for time in TIMES),
                             [["T", "run", "rts stats", "bytes allocated"], 1000],
                             [["T", "run", "user", "trace_id"], 7]])
    return commit(date="2026-03-01T12:00:00+02:00")


def refused(*args, **options):
    return ghc_perf("publish", *args, status=2, **options).stderr


@pytest.mark.parametrize("env", [{}, TOKEN], ids=["form", "rest"])
def test_lnt_gets_every_sample_once(head, env):
    with serving(Lnt()) as server:
        done = ghc_perf("publish", "lnt", server.url + "/", "r.json", env=env)
        assert done.stdout == (f"{server.url}/db_default" if env else "http://lnt") + "/v4/nts/1\n"
        assert "no place for bytes allocated, trace_id" in done.stderr
        assert [(run["key"], run["tests"]) for run in server.app.runs] == [
            (("nts", "box", f"2-{head[:10]}"), [{"name": "T", "execution_time": TIMES}])]
        assert len(server.requests) == 1
        assert ("/api/" in server.requests[0][0]) == bool(env)
        assert "--merge replace" in refused("lnt", server.url, "r.json", env=env)
        for merge, runs in (("replace", 1), ("append", 2)):
            ghc_perf("publish", "lnt", server.url, "r.json", "--merge", merge, env=env)
            assert len(server.app.runs) == runs


def test_a_suite_of_ours_is_installed_extended_and_read_back(head):
    with serving(Lnt()) as server:
        args = ["lnt", server.url, "r.json", "--suite", "ghc"]
        assert "create it with --install-schema" in refused(*args)
        assert "needs the server's token" in refused(*args, "--install-schema")
        ghc_perf("publish", *args, "--install-schema", "-m", "trace_id", "--commit", "HEAD~1", env=TOKEN)
        assert "add it with --install-schema" in refused(*args)
        ghc_perf("publish", *args, "--install-schema", "-m", "*s*", env=TOKEN)
        assert len(server.app.suites["ghc"]) == 3
        Path("back.json").write_text(json.dumps(server.app.runs[-1]))
        rows = ask(f"{server.url}/api/db_default/v4/ghc/runs/2").json["tests"]
        assert sorted(value for row in rows for key, value in row.items() if value and key != "name") == [
            *sorted(TIMES), 7, 1000]
    back = imported("back.json")
    assert back.process("wall_seconds") == TIMES
    assert back.rts() == [1000]
    assert back.values("run", "user", "trace_id") == [7]


def test_a_printed_schema_serves_from_the_servers_folder(head):
    schema = ghc_perf("publish", "lnt", "--suite", "ghc", "--print-schema", "r.json").stdout
    assert [metric["unit"] for metric in yaml.safe_load(schema)["metrics"]] == ["seconds", "bytes", ""]
    with serving(Lnt()) as server:
        server.app.restart(schema)
        assert ghc_perf("publish", "lnt", server.url, "r.json", "--suite", "ghc").stderr == ""
        assert len(server.app.runs[0]["rows"]) == 3
        more = ["lnt", server.url, write_samples("more.json", [[["T", "size", "x"], 1]]), "--suite", "ghc"]
        assert "would not start again" in refused(*more, "--install-schema", env=TOKEN)
        assert len(yaml.safe_load(ghc_perf("publish", *more, "--print-schema").stdout)["metrics"]) == 4


def test_a_suites_other_fields_are_kept_when_it_is_extended(head):
    fields = {"run_fields": [{"name": "llvm_project_revision", "order": True}, {"name": "compiler"}],
              "machine_fields": [{"name": "os"}]}
    with serving(Lnt()) as server:
        server.app.install("link", {"format_version": "2", "name": "link", "metrics": [], **fields})
        ghc_perf("publish", "lnt", server.url, "r.json", "--suite", "link", "--install-schema", env=TOKEN)
        assert server.app.fields["link"] == fields
        assert len(server.app.suites["link"]) == 3


def test_a_range_passes_over_commits_with_nothing_to_send_and_keeps_names_and_order(head):
    allocated = ("box", "T", "normal", "compile_time/bytes allocated", 5)
    ids = [commit(date="2026-03-02T12:00:00Z") for _ in range(3)]
    note(ids[0], allocated)
    note(ids[1], ("box", "T", "normal", "runtime/max_bytes_used", 7))
    note(ids[2], allocated, ("box", "T", "normal", "runtime/max_bytes_used", 7))
    with serving(Codespeed()) as server:
        args = ["codespeed", server.url, f"{head}..", "--test-env", "box", "-m"]
        assert "passed over 1 commit" in ghc_perf("publish", *args, "bytes allocated").stderr
        assert [key[4] for key in server.app.results] == ["T/compile_time/bytes allocated"] * 2
        assert server.app.dates[ids[0], "main"] < server.app.dates[ids[2], "main"]
        assert "no commit of" in refused(*args, "cycles")


def test_runs_that_later_ones_replace_are_not_dropped_in_silence():
    files = [write_samples(f"{n}.json", [[["T", "meta", "batch", str(n)], 1], [["T", "meta", "kernel", str(n)], 1],
                                         [["T", "run", "process", "wall_seconds"], n]]) for n in (1, 2)]
    done = ghc_perf("convert", *files, "--to", "gipeda")
    assert done.stdout == "T/wall_seconds;2\n"
    assert "only the last one's go out" in done.stderr


def test_a_metrics_unit_and_direction_come_back_from_lnt(head):
    write_samples("ops.json", [[["T", "meta", "unit of run//user//ops", "op/s"], 1],
                               [["T", "meta", "direction of run//user//ops", "higher"], 1],
                               [["T", "run", "user", "ops"], 5]])
    ghc_perf("convert", "ops.json", "--to", "lnt", "--suite", "s", "--machine", "m", "-o", "ours.json")
    Path("stock.json").write_text(json.dumps({"machine": {"name": "m"}, "tests": [{"name": "U", "score": 1}]}))
    results = json.loads(ghc_perf("convert", "ours.json", "stock.json", "--to", "codespeed").stdout)
    assert [(result["units"], result["lessisbetter"]) for result in results] == [("op/s", False), ("units", False)]


def test_no_terminal_control_gets_into_a_table():
    write_samples("odd.json", [[["a\x9b2J\x7f\xa9", "size", "x"], 1]])
    for kind in ("csv", "gipeda"):
        assert "a%C2%9B2J%7F\xa9" in ghc_perf("convert", "odd.json", "--to", kind).stdout
    ghc_perf("convert", "odd.json", "-o", "odd.csv")
    assert imported("odd.csv").samples == imported("odd.json").samples


def test_a_range_sorts_along_history_and_can_be_sent_again():
    ids = cost_history(*range(11), None)
    ghc_perf("history", "measure", "--test-env", "box", f"{ids[7]}..", status=1)
    with serving(Lnt()) as server, serving(Codespeed()) as other:
        for _ in range(2):
            ghc_perf("publish", "lnt", server.url, f"{ids[0]}..", "--test-env", "box")
        orders = [run["key"][2] for run in server.app.runs]
        assert [run["run"]["commit"] for run in server.app.runs] == ids[8:11]
        assert orders == sorted(orders, key=lambda order: [int(digits) for digits in re.findall(r"\d+", order)])
        ghc_perf("publish", "codespeed", other.url, f"{ids[0]}..", "--test-env", "box", "-m", "cost")
        assert [result["result_value"] for result in other.app.results.values()] == [8, 9, 10]


@pytest.mark.parametrize("command, reply", [
    ("lnt", (200, PAGE)), ("lnt", (200, {"success": False})), ("lnt", (500, PAGE)),
    ("codespeed", (200, "OK")), ("codespeed", (202, PAGE)), ("codespeed", (500, PAGE)),
])
def test_only_a_confirmation_is_a_success(head, command, reply):
    with serving(None, reply) as server:
        assert f"answered {reply[0]}" in refused(command, server.url, "r.json")
        assert len(server.requests) == 1


def test_retries_are_bounded_and_never_store_twice(head):
    for fault, limit in (((504, PAGE), 60), ("drop", 60), ("stall", 1)):
        with serving(Lnt(), fault) as server:
            assert "may have stored" in refused("lnt", server.url, "r.json", "--timeout", limit)
            wait_for(lambda: server.requests)
            assert len(server.requests) == 1
    with serving(Codespeed(), (503, PAGE)) as server:
        ghc_perf("publish", "codespeed", server.url, "r.json")
    with serving(Codespeed(), *["drop"] * 9) as server:
        assert "no answer" in refused("codespeed", server.url, "r.json")
        assert len(server.requests) == 3


def test_a_secret_is_never_shown_or_sent_after_a_redirect(head):
    with serving(Lnt()) as elsewhere, serving(Lnt(), (307, "", {"Location": elsewhere.url}),
                                              (400, "bad sesame\x1b[2J")) as server:
        assert "moved to" in refused("lnt", server.url, "r.json", env=TOKEN)
        assert elsewhere.requests == []
        said = refused("lnt", server.url, "r.json", env=TOKEN)
        assert "bad ******" in said
        assert "\x1b" not in said
        assert "missing or wrong" in refused("lnt", server.url, "r.json", env={"GHC_PERF_LNT_TOKEN": "other"})
        assert "hunter2" not in refused("lnt", server.url.replace("//", "//me:hunter2@"), "r.json")
        done = ghc_perf("publish", "lnt", server.url, "r.json", "--dry-run", env=TOKEN)
        assert json.loads(done.stdout)["format_version"] == "2"
        assert "sesame" not in done.stdout
        assert len(server.requests) == 3


def test_tls_is_verified(head):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-out", "cert", "-keyout", "key"], check=True, capture_output=True)
    with serving(Lnt(), certificate=("cert", "key")) as server:
        assert "--ca-file" in refused("lnt", server.url, "r.json")
        assert server.requests == []
        ghc_perf("publish", "lnt", server.url, "r.json", "--ca-file", "cert")


def test_codespeed_gets_units_spread_and_the_revisions_date(head):
    Path("secret").write_text("me:pw\n")
    with serving(Codespeed("me:pw")) as server:
        assert "GHC_PERF_CODESPEED_AUTH" in refused("codespeed", server.url, "r.json")
        assert "*" not in refused("codespeed", server.url, "r.json", env={"GHC_PERF_CODESPEED_AUTH": "me:page"})
        assert "admin pages" in refused("codespeed", server.url, "r.json", "--secret-file", "secret", "--machine",
                                        "new")
        ghc_perf("publish", "codespeed", server.url, "r.json", "--secret-file", "secret")
    result = server.app.results[head, "main", "repo", "normal", "T/wall_seconds", "box"]
    assert [result[key] for key in ("result_value", "std_dev", "min", "max", "revision_date")] == [
        0.5, statistics.stdev(TIMES), 0.25, 0.75, "2026-03-01T10:00:00.000002"]
    assert server.app.units["T/bytes allocated"] == "bytes"
    assert server.app.dates[head, "main"].isoformat() == "2026-03-01T10:00:00.000002"
    with serving(Codespeed("me:pw", https_only=True)) as server:
        assert "over https only" in refused("codespeed", server.url, "r.json", "--secret-file", "secret")


def test_codespeeds_limits_are_checked_first_and_large_sets_are_split(head):
    samples = [[["é" * 80 + str(n), "size", "x"], n] for n in range(4000)]
    with serving(Codespeed()) as server:
        write_samples("long.json", [*samples, [["x" * 99, "size", "x"], 1]])
        assert "Codespeed takes 100" in refused("codespeed", server.url, "long.json", "--machine",
                                                "box")
        assert server.requests == []
        ghc_perf("publish", "codespeed", server.url, write_samples("many.json", samples), "--machine", "box")
        assert len(server.app.results) == 4000
        assert max(server.app.durations) < 30  # far from the time-out


def test_convert_writes_the_same_payloads(head):
    for name in ("lnt", "codespeed"):
        assert ghc_perf("convert", "r.json", "--to", name).stdout == ghc_perf("publish", name, "http://127.0.0.1",
                                                                              "r.json", "--dry-run").stdout
    write_samples("odd.json", [[["=1+1;x", "size", "a"], 3]])
    assert ghc_perf("convert", "r.json", "odd.json", "--to", "gipeda").stdout.splitlines() == [
        "T/wall_seconds;0.5", "T/bytes allocated;1000", "T/user/trace_id;7", "%3D1+1%3Bx/size//a;3"]
    git("clone", "-q", "--depth", "1", f"file://{Path.cwd()}", "shallow")
    assert "--order" in error_of("convert", "../r.json", "--to", "lnt", cwd="shallow")


def test_slow_libraries_are_not_loaded_at_start():
    assert not re.search(b"libcurl", subprocess.check_output(["readelf", "-d", BINARY]))


def test_hyperfines_export_is_read():
    subprocess.run(["hyperfine", "-N", "-i", "-r", "3", "-L", "p", "true,false", "{p}", "--export-json", "h.json"],
                   check=True, capture_output=True)
    results = imported("h.json")
    assert results.process("wall_seconds") == [time for entry in json.loads(Path("h.json").read_text())["results"]
                                               for time in entry["times"]]
    assert results.context("p") == ["true", "false"]
    assert results.context("ignored failure") == ["exit status 1"]


@pytest.mark.parametrize("flags", [["-x,"], ["-x;", "-r", "2"]])
def test_perf_stats_output_is_read(flags):
    need_event("page-faults:u")
    subprocess.run(["perf", "stat", *flags, "-o", "p.csv", "-e", "task-clock:u,page-faults:u", "true"], check=True)
    counted = [re.split("[,;]", line) for line in Path("p.csv").read_text().splitlines()[2:]]
    assert [imported("p.csv").perf(line[2]) for line in counted] == [[float(line[0])]
                                                                     for line in counted]
    assert len(counted) == 2


def test_perf_stats_own_times_are_times():
    Path("p").write_text("720800,ns,duration_time,720800,100.00,,\n")
    assert "720.8 µs" in ghc_perf("show", "p").stdout


def test_perf_stats_estimates_gaps_and_decimal_commas():
    Path("p").write_text("200,,cpu/event=1,umask=2/,5,50.00,,\n<not supported>,,cycles,0,100.00,,\n")
    ghc_perf("convert", "p", "-o", "out.json")
    results = Results("out.json")
    assert results.names("run", "perf") == {"cpu/event=1,umask=2/"}
    assert results.context("estimated")
    assert results.context("unavailable")
    Path("p").write_text("9,,faults,5,100.00,,\n1,52,msec,task-clock,5,100,00,,\n")
    assert imported("p").perf("task-clock") == [1.52]
    Path("p").write_text("9,,faults,5,100.00,,\n,,,,,0.5,per cycle\n,msec,task-clock,5,100.00,,\n")
    assert "p:3: " in error_of("show", "p")


def test_ways_stages_branches_and_failures_stay_apart(head):
    git("checkout", "-q", "-b", "topic")
    note(commit(), *(("box", "T", "optasm", f"{stage}/bytes allocated", value)
                     for stage, value in (("runtime", 100), ("compile_time", 5))))
    git("checkout", "-q", "-b", "later")

    def payload(server, *args):
        return json.loads(ghc_perf("publish", server, "http://127.0.0.1", "main..topic", "--dry-run", "--test-env",
                                   "box",
                                   "--way", "optasm", *args).stdout)
    assert [(result["branch"], result["benchmark"], result["result_value"]) for result in payload("codespeed")] == [
        ("topic", "T/bytes allocated", 100), ("topic", "T/compile_time/bytes allocated", 5)]
    assert payload("lnt", "--suite", "s")["machine"]["name"] == "box-optasm"
    assert "'mian' is not a commit" in error_of("convert", "--to", "lnt", "--commit", "mian", "--order", "5",
                                                write_samples("a.json", [[["T", "size", "x"], 1]]))
    ghc_perf("--ignore-failure", "-o", "f.json", "false")
    assert "false failed (exit status 1)" in ghc_perf("convert", "f.json", "--to", "gipeda").stderr


def test_an_lnt_reports_stages_and_failures_are_kept():
    Path("l.json").write_text(json.dumps({"machine": {"name": "m"}, "tests": [
        {"name": "a", "compile_time": 9}, {"name": "a", "execution_time": [1]},
        {"name": "b", "execution_time": [2], "execution_status": [0, 1]}]}))
    assert [(entry["benchmark"], entry["runs"]) for entry in summary_of("l.json")] == [("a", 1), ("a", 1), ("b", 0)]
