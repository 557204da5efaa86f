"""What the program is given, and the figures of its process."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.machine import succeeds
from support.programs import denying, empty, native, touch
from support.tool import Results, environment, error_of, ghc_perf, lines_of, measure, on_terminal, script, write_samples

PAGE = os.sysconf("SC_PAGESIZE")


def odd_inheritance():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    for number in (signal.SIGCHLD, signal.SIGHUP, signal.SIGPIPE):
        signal.signal(number, signal.SIG_IGN)
    os.dup2(1, 7)
    os.close(0)


@pytest.mark.parametrize("before", [None, odd_inheritance])
@pytest.mark.parametrize("options", [[], ["-e", "task-clock", "--timeout", "60", "--prepare", "true"]])
def test_the_program_inherits_what_it_would_without_us(before, options):
    command = [str(native("state")), "", "two words", "--", "+RTS"]
    direct = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                            preexec_fn=before, close_fds=False, env=environment())
    measured = measure(*options, *command, preexec_fn=before, close_fds=False)
    assert "signal 2 blocked 0" in direct.stdout
    assert measured.stdout == direct.stdout


def test_the_program_can_read_the_terminal():
    status, screen = on_terminal("-q", script("ask", 'echo ready; read x; echo "got $x"'), keys=(b"ready", b"yes\n"))
    assert status == 0
    assert "got yes" in screen


def test_times_agree_with_what_the_program_did():
    spin = "import time\nwhile time.process_time() < 0.3: pass\ntime.sleep(0.3)"
    results = measure("/usr/bin/python3", "-c", spin)
    [wall], [cpu] = results.process("wall_seconds"), results.process("cpu_seconds")
    assert 0.3 <= cpu < 0.4
    assert wall >= cpu + 0.29
    assert cpu == pytest.approx(results.process("user_seconds")[0] + results.process("system_seconds")[0])


def test_peak_rss_is_not_an_earlier_runs():
    once = script("once", f"[ -e done ] && exec true; touch done; exec {touch()} {200 * 2**20 // PAGE}")
    first, second = measure("-r", "2", "--rts", "off", once).process("max_rss_bytes")
    assert 200 * 2**20 <= first < 205 * 2**20
    assert second < 8 * 2**20


def test_peak_rss_is_not_ours():
    small = measure("-r", "5", empty()).process("max_rss_bytes")
    write_samples("out.json", [[["big", "run", "user", f"metric {i}"], i] for i in range(300000)])
    assert max(small) < 1.2 * 2**20
    assert max(measure("-a", "-r", "5", empty()).process("max_rss_bytes")) < 1.2 * 2**20


def test_warm_ups_and_prepare_are_run_but_not_measured():
    results = measure("-w", "2", "-r", "3", "--prepare", "sh -c 'echo prepare >> log'", "sh", "-c", "echo run >> log")
    assert lines_of("log") == ["prepare", "run"] * 5
    assert results.rounds == [1, 2, 3]
    assert len(results.process("wall_seconds")) == 3


def test_prepare_has_no_shell_unless_asked():
    results = measure("--prepare", "echo a > file", "true")
    assert results.stdout == "a > file\n"
    assert "add --shell" in results.warnings[0]
    results = measure("--shell", "--rts", "off", "--prepare", "echo a > file", "cat file | tr a b")
    assert results.stdout == "b\n"
    assert results.samples[0][0][0] == "cat"


TEXT = "".join(f"line {i}\n" for i in range(50000))


def count_lines(*options, **how):
    return measure("-w", "1", "-r", "2", *options, "wc", "-l", **how).stdout.split()


def test_every_run_reads_all_of_stdin():
    Path("in").write_text(TEXT)
    assert count_lines("--stdin", "in") == ["50000"] * 3
    assert count_lines("--stdin", "-", input=TEXT) == ["50000"] * 3
    assert count_lines("--stdin", "/dev/stdin", input=TEXT) == ["50000"] * 3
    for options in ([], ["--stdin", "-"]):
        with open("in", "rb", buffering=0) as file:
            file.seek(len("line 0\n"))
            assert count_lines(*options, stdin=file) == ["49999"] * 3


def test_a_pipe_that_a_run_used_up_is_refused():
    reader, writer = os.pipe()
    os.write(writer, b"a\nb\n")
    os.close(writer)
    done = ghc_perf("-o", "out.json", "-r", "3", "wc", "-l", stdin=reader, status=2)
    os.close(reader)
    assert done.stdout == "2\n"
    assert "--stdin -" in done.stderr
    assert Results("out.json").rounds == [1]


def test_where_stdout_goes():
    kind = ["sh", "-c", "echo out; readlink /proc/$$/fd/1 | cat >&2"]
    for target, seen in [("null", "/dev/null"), ("pipe", "pipe:"), ("kept", "/kept")]:
        results = measure("-r", "2", "--rts", "off", "--stdout", target, *kind)
        assert results.stdout == ""
        assert results.stderr.count(seen) == 2
    assert Path("kept").read_text() == "out\n"


def test_a_flood_on_both_streams_does_not_block():
    flood = "head -c 100M /dev/zero & head -c 100M /dev/zero >&2; wait"
    with open("errors", "wb") as errors:
        ghc_perf("-q", "--rts", "on", "--stdout", "pipe", "sh", "-c", flood, stderr=errors, status=2)
    assert Path("errors").read_bytes().count(b"\0") == 100 * 2**20


@pytest.mark.parametrize("text, line", [("a\\nb\\n", None), ("a\\nc\\n", 2), ("a\\n", 2), ("a\\nb\\nc\\n", 3), ("", 1)])
def test_expected_stdout(text, line):
    Path("wanted").write_text("a\nb\n")
    results = measure("-r", "2", "--expect-stdout", "wanted", "printf", text, status=1 if line else 0)
    assert len(results.process("wall_seconds")) == (0 if line else 2)
    assert results.context("failed run")[:1] == ([f"1: stdout differs from wanted at line {line}"] if line else [])


def test_cpu_list():
    cpu = max(os.sched_getaffinity(0))
    results = measure("--cpu", cpu, "grep", "Cpus_allowed_list", "/proc/self/status")
    assert results.stdout.split()[1] == str(cpu)
    assert results.context("cpu list") == [str(cpu)]


def test_no_aslr():
    if not succeeds("setarch", "-R", "true"):
        pytest.skip("this machine's policy refuses personality()")
    results = measure("--no-aslr", "-r", "3", "grep", "stack", "/proc/self/maps")
    assert len(set(results.stdout.splitlines())) == 1
    assert results.context("aslr") == ["off"]


def test_refused_no_aslr_warns_once_and_goes_on():
    results = measure("--no-aslr", "-r", "3", "true", prefix=denying("personality"))
    assert len(results.warnings) == 1
    assert "ASLR stays on" in results.warnings[0]
    assert results.context("aslr") == ["on"]
    assert len(results.process("wall_seconds")) == 3


def test_runs_where_memory_files_are_forbidden():
    assert measure("true", prefix=denying("memfd_create")).rounds == [1]


def test_context():
    results = measure("--param", "size=a=b", "echo", "it's", "a\nb")
    assert results.context("size") == ["a=b"]
    assert results.context("format") == ["1"]
    assert results.context("command") == ["echo 'it'\\''s' 'a\nb'"]
    assert results.context("host") == [os.uname().nodename]
    assert os.uname().release in results.context("kernel")[0]
    assert results.context("cpu")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", results.context("time")[0])
    assert measure(empty()).values("executable size") == [empty().stat().st_size]


def test_the_programs_own_figures():
    writer = script("writer", r"echo >> n; printf 'runs\t%s\r\n\na//b c\t0.5\n' $(wc -l < n) >> m.tsv")
    results = measure("-r", "3", "--metrics", "m.tsv", writer)
    assert results.values("run", "user", "runs") == [1, 2, 3]
    assert results.values("run", "user", "a//b c") == [0.5] * 3


def test_stale_figures_are_never_reported_nor_lost():
    Path("m.tsv").write_text("old\t1\n")
    results = measure("-r", "2", "--metrics", "m.tsv", "true")
    assert results.names("run", "user") == set()
    assert len(results.warnings) == 1
    assert Path("m.tsv").read_text() == "old\t1\n"


@pytest.mark.parametrize("text, problem", [(r"a\t1\nb\tnan\n", "m:2: 'nan' is not a finite number"),
                                           (r"a 1\n", "m:1: expected a name, a tab"),
                                           (r"a\t1\na\t2\n", "m:2: 'a' occurs twice")])
def test_bad_figures_cost_only_themselves(text, problem):
    results = measure("--metrics", "m", "--stdout", "m", "printf", text)
    assert problem in results.warnings[0]
    assert results.names("run", "user") == set()
    assert len(results.process("wall_seconds")) == 1


def test_metrics_does_not_remove_another_file():
    Path("notes").write_text("my notes\n")
    assert "notes:1" in error_of("--metrics", "notes", "true")
    assert Path("notes").read_text() == "my notes\n"


@pytest.mark.parametrize("output", [["--stdout", "null"], []])
def test_progress_only_on_a_terminal(output):
    args = ["-r", "4", *output, "sleep", "0.5"]
    assert re.search(r"run \d of 4, about \d+ s left", on_terminal(*args)[1])
    assert "left" not in on_terminal("-q", "-r", "2", *output, "sleep", "0.1")[1]
    assert "left" not in ghc_perf("-r", "2", *output, "sleep", "0.1").stderr


def test_colour_only_on_a_terminal():
    assert "\033[1m" in on_terminal("true")[1]
    assert "\033[" not in on_terminal("true", env={"NO_COLOR": "1"})[1]
    assert "\033" not in ghc_perf("-s", "true").stdout


@pytest.mark.parametrize("producer", ["sleep 0.5; echo late", "seq 300000"])
def test_any_reading_from_a_pipe_stops_further_runs(producer):
    with subprocess.Popen(producer, shell=True, stdout=subprocess.PIPE) as pipe:
        assert "--stdin -" in ghc_perf("-r", "3", "head", "-c", "10", stdin=pipe.stdout, status=2).stderr
    assert Results("head.perf.json").rounds == [1]


def test_a_pipe_that_no_run_reads_is_no_obstacle():
    with subprocess.Popen(["sleep", "0.2"], stdout=subprocess.PIPE) as pipe:
        assert measure("-r", "4", "sleep", "0.1", stdin=pipe.stdout).stderr == ""


@pytest.mark.parametrize("command", [["run", "./made"], ["ab", "-r", "2", "./made", "./made x"], ["explain", "./made"]],
                         ids=lambda words: words[0])
def test_prepare_may_create_the_program(command):
    assert "cannot run ./made" in error_of(command[0], "--prepare", "true", *command[1:])
    assert "made" in ghc_perf(command[0], "--format", "json", "--prepare", "cp /bin/true made", *command[1:]).stdout
