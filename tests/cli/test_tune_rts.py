"""tune rts on real programs. Most tests tune a cost that the program works out from its flags, which has no noise."""
import json
import os
import platform
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.programs import GHC, empty, haskell
from support.tool import (BINARY, TESTS, error_of, ghc_perf, is_alive, lines_of, measure, on_terminal, script, start,
                          wait_for)

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="flags are injected on x86-64 only")

COST = ["--metrics", "cost.tsv", "-m", "cost", "-r", "3"]
BEST = ["-A32m", "-F4"]


def program(*flags, strip=False):
    return haskell("Tune", *flags, strip=strip)


def tune(*args, **options):
    done = ghc_perf("tune", "rts", "--format", "json", *args, **options)
    assert done.stderr == ""
    return json.loads(done.stdout)


def tried(report):
    return {flag for trial in report["trials"] for flag in trial["flags"]}


def failures(report):
    return {" ".join(trial["flags"]): trial["failed"] for trial in report["trials"] if trial["failed"]}


@pytest.mark.parametrize("strip", [False, True], ids=["whole", "stripped"])
@pytest.mark.parametrize("mode", ["some", "all", "ignore", "none", "ignoreAll"])
def test_it_finds_the_best_flags_and_no_others_in_every_link_mode(mode, strip):
    report = tune(*COST, program(f"-rtsopts={mode}", "-with-rtsopts=-K64m -A2m", strip=strip), "cost")
    assert report["flags"] == BEST
    assert report["verdict"] == "improved"
    assert [report["low"], report["change"], report["high"]] == pytest.approx([-0.9] * 3)
    assert report["with_rtsopts"] == "-with-rtsopts=-K64m -A32m -F4"
    assert report["output"] == "same"
    assert failures(report) == {}
    Path("cost.tsv").unlink(missing_ok=True)
    run_in_shell(report["command"])
    assert cost_of_last_run() == 100
    assert report["command"].startswith("ghc-perf ") == (strip or mode != "all")


def test_the_printed_line_works_and_keeps_the_flags_that_were_in_force():
    built = program("-rtsopts", "-with-rtsopts=-G3 -A2m", strip=True)
    text = ghc_perf("tune", "rts", *COST, "--all", "--rts-flags", "-K64m", built, "cost").stdout
    assert text.startswith("-A32m -F4 improves ")
    assert "max_rss_bytes" in text
    assert "ends before it fills that nursery" in text
    assert "The output on stdout is the same." in text
    assert max(len(line) for line in text.splitlines() if str(built) not in line) <= 80
    line = next(line for line in text.splitlines() if '"-with-rtsopts=' in line)
    shutil.copy(TESTS / "programs/Tune.hs", ".")
    subprocess.run(f"{shlex.quote(GHC)} -v0 Tune.hs {line}", shell=True, check=True)
    assert subprocess.check_output(["./Tune", "show"], text=True) == f"(32.0,4.0,3,{64 * 2**20 // 8})\n"


def run_in_shell(command, **variables):
    path = f"{BINARY.parent.resolve()}:{os.environ['PATH']}"
    done = subprocess.run(command, shell=True, check=True, text=True, stdin=subprocess.DEVNULL, capture_output=True,
                          env={**os.environ, "PATH": path, **variables})
    return done.stdout


def cost_of_last_run():
    return float(lines_of("cost.tsv")[0].split()[1])


@pytest.mark.parametrize("strip", [False, True], ids=["whole", "stripped"])
def test_flags_from_the_command_line_and_ghcrts_are_a_starting_point(strip):
    built = program("-rtsopts=all", "-with-rtsopts=-K64m -A2m", strip=strip)
    report = tune(*COST, built, "cost", "+RTS", "-F4", "-RTS", env={"GHCRTS": "-A8m -G3"})
    assert report["flags"] == ["-A32m"]
    assert report["base"] == 300
    assert report["with_rtsopts"] == "-with-rtsopts=-K64m -G3 -F4 -A32m"
    shown = run_in_shell(report["command"].replace(" cost", " show"), GHCRTS="-A8m -G3")
    assert f"(32.0,4.0,3,{64 * 2**20 // 8})" in shown


def test_a_program_that_ignores_rts_arguments_keeps_them():
    built = program("-rtsopts=ignore", "-with-rtsopts=-K64m -A2m")
    report = tune(*COST, "--stdout", "out", built, "arguments", "+RTS", "-F4")
    assert report["flags"] == BEST
    assert lines_of("out") == ['["+RTS","-F4"]']
    assert '["+RTS","-F4"]' in run_in_shell(report["command"])


@pytest.mark.parametrize("mode", ["all", "none"])
def test_the_printed_command_gives_the_program_its_input(mode):
    Path("my input").write_text("hello\n")
    built = program(f"-rtsopts={mode}", "-with-rtsopts=-K64m -A2m")
    run_in_shell(tune(*COST, "--stdin", "my input", built, "input")["command"])
    assert cost_of_last_run() == 100


def test_noise_does_not_make_it_take_more_than_90_runs():
    report = tune("--metrics", "cost.tsv", "-m", "cost", program("-threaded"), "noisy")
    assert report["runs"] == len(Path("runs").read_text()) + 1  # One run only asks the runtime what it is.
    assert report["runs"] <= 90


def test_the_defaults_are_best_if_nothing_helps():
    assert ghc_perf("tune", "rts", *COST, program(), "flat").stdout.startswith("The defaults are best")
    report = tune(*COST, "--rts-flags", "-A32m -F4", program(), "cost")
    assert report["flags"] == []
    assert report["verdict"] == "unchanged"
    assert report["with_rtsopts"] is None


def test_a_gain_that_the_fresh_runs_do_not_show_is_not_claimed():
    report = tune(*COST, program(), "lucky")
    assert report["candidate"] == BEST
    assert report["flags"] == []
    assert report["change"] == 0


def test_the_defaults_are_not_called_best_after_a_search_that_noise_led():
    report = tune(*COST, program(), "erratic")
    assert report["change"] == 0
    assert report["verdict"] == "inconclusive"


def test_candidates_that_crash_hang_fail_or_print_something_else_are_dropped():
    report = tune(*COST, program(), "fragile")
    dropped = failures(report)
    assert dropped["-A256m"] == "killed by SIGSEGV"
    assert dropped["-A64m"].startswith("timed out after ")
    assert dropped["-A256k"] == "exit status 1 (too small)"
    assert dropped["-A32m -F4"] == "its output differs"
    assert report["flags"] == ["-A16m", "-F4"]


def test_ignore_failure_does_not_hide_a_crash():
    assert tune(*COST, "--ignore-failure", program(), "fail")["flags"] == BEST
    text = ghc_perf("tune", "rts", *COST, "--ignore-failure", "--timeout", "2", program(), "fragile").stdout
    assert "Dropped -A256m: its exit status differs." in text
    assert "Dropped -A64m: timed out after 2 s." in text


def test_output_that_varies_by_itself_is_said_to_be_unchecked():
    report = tune(*COST, program(), "clock")
    assert report["flags"] == BEST
    assert report["output"] == "varies"


def test_a_candidate_is_killed_soon_after_it_passes_the_memory_limit():
    report = tune(*COST, "--max-memory", "100M", program(), "greedy")
    assert failures(report)["-A64m"] == "it took more than 100.0 MB of memory"
    assert "-A256m" not in tried(report)
    assert Path("taken").stat().st_size < 150  # Left alone, one run would take 200 pieces of 10 MB.
    assert report["flags"] == BEST


def test_no_flags_are_given_if_nothing_fits_in_memory():
    text = ghc_perf("tune", "rts", *COST, "--max-memory", "1MiB", program(), "cost").stdout
    assert text.startswith("No flags were found")
    assert "over the limit of 1.049 MB" in " ".join(text.split())


@pytest.mark.parametrize("link, start_flags, expected, refused", [
    ([], "-F2", ["-A64m", "-F4", "-c", "--nonmoving-gc"], ["-I", "-q", "-n"]),
    ([], "-c", ["-F4"], ["--nonmoving-gc", "-c"]),
    ([], "-G1", ["-F4"], ["--nonmoving-gc", "-c"]),
    ([], "--nonmoving-gc", ["--copying-gc", "-c"], ["--nonmoving-gc"]),
    (["-threaded"], "-F2", ["-I0"], ["-q", "-n"]),
    (["-threaded"], "-N4 -A4m", ["-I0", "-qg", "-qg1", "-qb", "-qb0", "-qn2", "-n512k"], ["-qg0"]),
    (["-threaded"], "-N2 -qg", ["-qg0", "-qg1"], ["-qb", "-qn"]),
])
def test_it_tries_the_flags_that_the_runtime_takes(link, start_flags, expected, refused):
    report = tune(*COST, f"--rts-flags={start_flags}", program(*link), "flat")
    assert failures(report) == {}
    assert set(expected) <= tried(report)
    assert [flag for flag in tried(report) if flag.startswith(tuple(refused))] == []


def test_a_source_gets_its_input_and_is_prepared_for_every_run():
    shutil.copy(TESTS / "programs/Tune.hs", ".")
    prepare = script("prepare", "echo >> prepared")
    report = tune(*COST, "--ghc", GHC, "--stdin", "-", "--prepare", prepare, "Tune.hs", "input", input="hello\n")
    assert report["flags"] == BEST
    assert report["output"] == "empty"
    assert len(lines_of("prepared")) >= report["runs"]


def test_every_set_of_flags_is_measured_after_its_warm_up():
    report = tune(*COST, "--warmup", "2", program(), "cost")
    assert failures(report) == {}
    assert report["flags"] == BEST
    assert report["rounds"] == 3


def test_it_says_so_when_the_time_runs_out():
    built = program()
    began = time.monotonic()
    report = tune("--max-time", "0.5", built, "sleep")
    assert time.monotonic() - began < 50
    assert report["verdict"] == "inconclusive"
    assert report["flags"] == []
    assert report["change"] is None
    assert report["summary"].startswith("The time ran out")


def test_a_search_that_is_cut_short_does_not_call_the_defaults_best():
    report = tune(*COST, "--max-time", "2", "--prepare", "sleep 0.1", program(), "flat")
    assert report["verdict"] == "inconclusive"
    assert report["out_of_time"]


def descendants_of(pid):
    try:
        children = [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except OSError:
        return []
    return [each for child in children for each in [child, *descendants_of(child)]]


def is_asleep_in_tune(pid):
    try:
        folder = Path(f"/proc/{pid}")
        return b"sleep" in (folder / "cmdline").read_bytes() and (folder / "exe").resolve().name == "Tune"
    except OSError:
        return False


def test_an_interrupt_leaves_nothing_behind():
    os.mkdir("tmp")
    process = start("tune", "rts", program(), "sleep", env={"TMPDIR": Path("tmp").resolve()}, stdout=subprocess.PIPE)
    wait_for(lambda: any(map(is_asleep_in_tune, descendants_of(process.pid))))
    family = descendants_of(process.pid)
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == 128 + signal.SIGINT
    assert stdout == b""
    assert b"interrupted" in stderr
    assert list(filter(is_alive, family)) == []
    assert os.listdir("tmp") == []


def test_progress_is_shown_on_a_terminal():
    status, screen = on_terminal("tune", "rts", *COST, "--prepare", "sleep 0.01", program(), "cost")
    assert status == 0
    assert "against" in screen


def test_errors_name_their_cause():
    assert "no program to tune" in error_of("tune", "rts")
    assert error_of("tune", "rts", empty()).endswith("error: empty was not built by GHC")
    assert "is a script" in error_of("tune", "rts", script("launcher", "true; true"))
    failure = error_of("tune", "rts", program(), "fail")
    assert "exit status 3; it said: no good" in failure
    assert "--ignore-failure" in failure
    assert "--ignore-failure" not in error_of("tune", "rts", "--timeout", "0.2", program(), "sleep")
    assert "error: a run has read from the pipe" in error_of("tune", "rts", program(), "input", input="hello\n")
    assert "give -r 2 or more" in error_of("tune", "rts", "-r", "1", program(), "flat")
    assert "did you mean 'wall_seconds'?" in error_of("tune", "rts", "-m", "wall_secnds", program(), "flat")
    assert "could be" in error_of("tune", "rts", "-m", "*_seconds", program(), "flat")
    assert "--rts off" in error_of("tune", "rts", "-m", "pauses", "--rts", "off", program(), "flat")
    assert "only at major collections" in error_of("tune", "rts", "-m", "max_bytes_used", program(), "hold")
    for size in ["", "0", "M", "-1G", "2X", "1GG"]:
        assert "is not a size" in error_of("tune", "rts", f"--max-memory={size}", program(), "flat")


@pytest.mark.accuracy
def test_a_larger_nursery_saves_time_and_costs_memory():
    report = tune("--rts-flags", "-A256k", program(), "churn")
    assert report["verdict"] == "improved"
    assert report["flags"][0].startswith("-A")
    assert report["low"] <= report["change"] <= report["high"] < 0
    assert report["max_rss_bytes"]["new"] > report["max_rss_bytes"]["base"]


def peak_bytes(*command):
    """The program copies the kernel's account of itself to stderr."""
    status = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return 1024 * int(status.split("VmHWM:")[1].split()[0])


def test_memory_is_saved():
    report = tune("-m", "memory", "-r", "3", "--rts-flags", "-A256k -F8", program(), "replace")
    assert report["metric"] == "run//process//max_rss_bytes"
    assert report["verdict"] == "improved"
    assert report["change"] < -0.2
    assert not report["fits_in_nursery"]
    built = program("-rtsopts")
    assert peak_bytes(built, "replace", "+RTS", "-A256k", "-F8") == pytest.approx(report["base"], rel=0.15)
    tuned = peak_bytes(built, "replace", "+RTS", "-A256k", "-F8", *report["flags"])
    assert tuned == pytest.approx(report["new"], rel=0.15)


@pytest.mark.accuracy
def test_pauses_are_shortened():
    report = tune("-m", "pauses", "--rts-flags", "-A1m", program("-threaded"), "hold-long")
    assert report["metric"] == "run//gc//max_pause_seconds"
    assert report["verdict"] == "improved"


@pytest.mark.accuracy
def test_the_pauses_in_which_the_nonmoving_collector_synchronises_count():
    report = tune("-m", "pauses", "--max-time", "3", "--rts-flags=--nonmoving-gc", program("-threaded"), "stall")
    assert report["trials"][0]["value"] > 0.15


def test_the_concurrent_collector_is_not_tried_for_a_figure_that_would_leave_its_pauses_out():
    report = tune("-m", "p99_pause_seconds", "-r", "2", program("-threaded"), "flat")
    assert "-c" in tried(report)
    assert "--nonmoving-gc" not in tried(report)


def test_a_nursery_that_a_run_seldom_fills_is_not_tried_for_pauses():
    allocated = measure("-r", "1", program(), "hold").rts()[0]
    report = tune("-m", "pauses", "-r", "2", program(), "hold")
    sizes = [int(flag[2:-1]) * {"k": 2**10, "m": 2**20}[flag[-1]] for flag in tried(report) if flag.startswith("-A")]
    assert 0 < max(sizes) <= allocated / 8
    assert report["change"] >= -1


def test_a_nursery_that_one_disturbed_run_has_dropped_gets_another_chance():
    assert tune(*COST, "--rts-flags", "-A1m", program(), "unlucky")["flags"] == ["-A4m"]


def test_defaults_that_are_over_the_limit_of_memory_are_not_called_best():
    report = tune(*COST, "--max-memory", "30M", "--rts-flags", "-A64m", program(), "flat-and-large")
    assert report["verdict"] == "inconclusive"
    assert "over the limit of memory" in report["summary"]


def test_a_report_that_was_asked_for_is_not_built_in():
    report = tune(*COST, program("-rtsopts"), "cost", env={"GHCRTS": "-K64m -sreport.txt"})
    assert report["with_rtsopts"] == "-with-rtsopts=-K64m -A32m -F4"
