"""Failures, timeouts and signals lose no finished run, and leave no process behind."""
import os
import resource
import shutil
import signal
import stat
from pathlib import Path

import pytest

from support.tool import (DATA, Results, error_of, ghc_perf, imported, is_alive, lines_of, measure, on_terminal,
                          script, start, summary_of, wait_for)

COUNT = "echo >> count; n=$(wc -l < count)\n"
# A tree that ignores polite signals, with one member in a session of its own.
STUBBORN = """trap '' TERM INT HUP
setsid sh -c 'echo $$ >> pids; exec sleep 600' &
sleep 600 & echo $! >> pids; echo $$ >> pids; wait"""


def survivors():
    assert len(lines_of("pids")) >= 1
    return [pid for pid in lines_of("pids") if is_alive(pid)]


@pytest.mark.parametrize("ending, record", [("exit 3", "exit status 3"), ("kill -SEGV $$", "killed by SIGSEGV")])
def test_a_failed_run_keeps_its_number_and_no_figures(ending, record):
    results = measure("-r", "4", "--rts", "off", script("p", COUNT + f'[ $n != 2 ] || {ending}'), status=1)
    assert results.rounds == [1, 2, 3, 4]
    assert len(results.process("wall_seconds")) == 3
    assert results.context("failed run") == [f"2: {record}"]
    assert record in results.warnings[0]
    [summary] = summary_of("out.json")
    assert (summary["runs"], summary["failed"]) == (3, 1)


def test_endless_failures_do_not_flood_the_screen():
    results = measure("-r", "50", "false", status=1)
    assert len(results.warnings) == 5
    assert len(results.context("failed run")) == 50


def test_a_failed_warm_up_fails_the_command():
    results = measure("-w", "1", script("p", COUNT + "[ $n != 1 ]"), status=1)
    assert results.context("failed warm-up") == ["1: exit status 1"]
    assert results.rounds == [1]


def test_ignored_failures_count_and_are_recorded():
    results = measure("-r", "3", "--ignore-failure", "false")
    assert len(results.process("wall_seconds")) == 3
    assert results.context("ignored failure") == ["exit status 1"]


def test_a_failed_prepare_stops_and_saves():
    results = measure("-r", "5", "--prepare", script("p", COUNT + "[ $n != 3 ]"), "true", status=2)
    assert results.rounds == [1, 2]
    assert "--prepare './p' failed: exit status 1" in results.stderr


def test_a_timeout_ends_the_whole_tree():
    program = script("p", COUNT + "[ $n != 2 ] && exit\n" + STUBBORN)
    results = measure("-r", "3", "--timeout", "2", "--ignore-failure", program, status=1)
    assert results.context("failed run") == ["2: timed out after 2 s"]
    assert len(results.process("wall_seconds")) == 2
    assert survivors() == []


def test_a_daemon_is_ended_and_not_waited_for():
    results = measure("-r", "2", "--stdout", "pipe", script("p", "setsid sleep 600 & echo $! >> pids"))
    assert results.rounds == [1, 2]
    assert survivors() == []
    assert sum("left processes running" in line for line in results.warnings) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_in_run_six_saves_five(number, send):
    program = script("p", COUNT + "[ $n != 6 ] && exit\n" + STUBBORN)
    process = start("-o", "out.json", "-r", "10", program, start_new_session=True)
    wait_for(lambda: len(lines_of("pids")) == 3)
    send(process.pid, number)
    process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert survivors() == []
    results = Results("out.json")
    assert results.rounds == [1, 2, 3, 4, 5]
    assert len(results.process("wall_seconds")) == 5
    assert results.context("interrupted") == [f"partial: {number.name} came after 5 runs"]
    assert summary_of("out.json")[0]["partial"]


def test_a_run_that_ends_well_on_ctrl_c_is_not_counted():
    program = script("p", COUNT + "[ $n != 3 ] && exit\ntrap 'exit 0' INT; echo stuck; while :; do sleep 1; done")
    status, _ = on_terminal("-q", "-o", "out.json", "-r", "9", program, keys=(b"stuck", b"\x03"))
    assert status == 130
    assert Results("out.json").rounds == [1, 2]


def test_a_signal_during_prepare_leaves_no_child_and_spares_the_old_file():
    measure("true")
    before = Path("out.json").read_bytes()
    process = start("-o", "out.json", "--prepare", script("p", STUBBORN), "true")
    wait_for(lambda: len(lines_of("pids")) == 3)
    process.terminate()
    process.communicate(timeout=60)
    assert process.returncode == 143
    assert survivors() == []
    assert Path("out.json").read_bytes() == before


def test_kill_9_leaves_no_child_and_no_file():
    process = start("-o", "out.json", script("p", STUBBORN), stderr=None)
    wait_for(lambda: len(lines_of("pids")) == 3)
    process.kill()
    process.wait()
    wait_for(lambda: survivors() == [])
    assert sorted(os.listdir()) == ["p", "pids"]


@pytest.mark.parametrize("path", ["missing/out.json", ".", "/proc/out.json", "folder/"])
def test_the_output_is_checked_before_any_run(path):
    assert "cannot write" in error_of("-o", path, "touch", "ran")
    assert os.listdir() == []


def test_a_read_only_file_is_not_replaced(unprivileged):
    Path("kept.json").write_text("[]")
    Path("kept.json").chmod(0o444)
    assert "Permission denied" in error_of("-o", "kept.json", "true", **unprivileged)


@pytest.mark.parametrize("args", [["-o", "p"], ["-o", "in", "--stdin", "in"], ["--stdout", "in", "--stdin", "./in"],
                                  ["--stdout", "in", "--expect-stdout", "in"], ["-o", "new", "--stdout", "./new"]])
def test_outputs_never_overwrite_inputs(args):
    Path("in").write_text("input\n")
    assert "would be overwritten" in error_of(*args, script("p", "true"))
    assert Path("in").read_text() == "input\n"


@pytest.mark.parametrize("text", ['[[["a", "b"], 1], ', "my notes\n", "a//b\t1\nrubbish\n", "A title\na//b\t1\n",
                                  (DATA / "rts/9.0.2-vanilla.human.txt").read_text()])
def test_an_unreadable_file_is_never_appended_over(text):
    Path("old").write_text(text)
    assert "nothing is appended" in error_of("-a", "-o", "old", "touch", "ran")
    assert Path("old").read_text() == text
    assert not Path("ran").exists()


@pytest.mark.parametrize("extension", ["json", "tsv", "csv"])
def test_parallel_appends_all_arrive(extension):
    processes = [start("-a", "-o", f"all.{extension}", "-r", "3", "-n", f"b{i}", "true") for i in range(24)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 24
    assert os.listdir() == [f"all.{extension}"]
    results = imported(f"all.{extension}")
    assert len(set(results.context("batch"))) == 24
    assert len(results.process("wall_seconds")) == 72


def test_a_link_and_permissions_survive():
    measure("true")
    Path("out.json").rename("real.json")
    Path("real.json").chmod(0o640)
    Path("out.json").symlink_to("real.json")
    assert len(measure("-a", "true").context("batch")) == 2
    assert Path("out.json").is_symlink()
    assert stat.S_IMODE(os.stat("real.json").st_mode) == 0o640


def test_results_that_cannot_be_saved_go_elsewhere():
    os.mkdir("folder")
    done = ghc_perf("-o", "folder/out.json", "rmdir", "folder", env={"TMPDIR": os.getcwd()}, status=2)
    [rescued] = Path().glob("ghc-perf-rescued.*.json")
    assert rescued.name in done.stderr
    assert Results(rescued).rounds == [1]


def test_a_write_that_fails_leaves_the_old_file_whole():
    measure("true")
    before = Path("out.json").read_bytes()

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    done = ghc_perf("-a", "-o", "out.json", "-r", "200", "true", preexec_fn=small_files, status=2,
                    env={"TMPDIR": os.getcwd()})
    assert "File too large" in done.stderr
    assert Path("out.json").read_bytes() == before
    assert os.listdir() == ["out.json"]


def test_a_closed_stdout_does_not_lose_the_results():
    reader, writer = os.pipe()
    os.close(reader)
    ghc_perf("-s", "-o", "out.json", "true", stdout=writer, status=2)
    os.close(writer)
    assert Results("out.json").rounds == [1]


def test_failures_alone_do_not_cost_the_earlier_results():
    measure("-r", "2", "true")
    for _ in range(2):
        assert measure("false", status=1).context("failed run")
        assert Results("out.json.old").rounds == [1, 2]


def test_output_does_not_replace_a_program_or_an_argument():
    shutil.copy("/bin/true", "program")
    Path("in").write_text("input\n")
    assert "is a program" in error_of("-o", "program", "true")
    assert "named in the command" in error_of("-o", "in", "cat", "in")
    with open("in", "a") as log:
        ghc_perf("-q", "-o", "/dev/stderr", "true", stderr=log)
    assert Path("in").read_text().startswith("input\ntrue//")


def test_a_suspended_run_has_no_wall_time():
    wake = "until grep -q ') T ' /proc/$$/stat; do sleep 0.05; done; sleep 2; kill -CONT $$"
    program = script("p", COUNT + f"[ $n != 2 ] && exit; ({wake}) & kill -STOP $$; wait")
    results = measure("-s", "-r", "3", program)
    assert (len(results.process("wall_seconds")), len(results.process("cpu_seconds"))) == (2, 3)
    assert "From only some of the 3 runs: wall_seconds (2)" in results.stdout


def test_a_full_disk_under_checked_output_is_an_error():
    Path("expected").write_text("a\n")
    done = ghc_perf("--stdout", "/dev/full", "--expect-stdout", "expected", "echo", "a", status=2)
    assert "cannot write /dev/full" in done.stderr


def test_an_empty_file_of_metrics_is_mentioned():
    assert "figures is empty" in ghc_perf("--metrics", "figures", "touch", "figures").stderr


def test_a_run_in_which_the_whole_group_was_stopped_has_no_wall_time():
    program = script("p", "touch started; until [ -e go ]; do sleep 0.01; done")
    process = start("-o", "out.json", program, process_group=0)
    wait_for(Path("started").exists)
    os.killpg(process.pid, signal.SIGSTOP)
    Path("go").touch()
    os.killpg(process.pid, signal.SIGCONT)
    assert process.wait(60) == 0
    results = Results("out.json")
    assert results.context("disturbed run") == ["the program was suspended"]
    assert not results.process("wall_seconds")
