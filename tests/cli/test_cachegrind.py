"""Simulated counts from valgrind."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.programs import NO_PMU, fake_kernel, haskell, loop
from support.tool import environment, is_alive, lines_of, measure, script, start, wait_for


def counts(results, event="Ir"):
    return results.values("run", "cachegrind", event)


def test_instructions_equal_valgrinds_own():
    own = subprocess.run(["valgrind", "--tool=cachegrind", "--trace-children=yes", loop(), "1000000"],
                         capture_output=True, text=True, env=environment()).stderr
    os.mkdir("100% scratch")
    results = measure("--cachegrind", loop(), "1000000")
    assert counts(results) == [int(re.search(r"I +refs: +([\d,]+)", own)[1].replace(",", ""))]
    assert {"D1mr", "DLmr", "I1mr", "Bc", "Bcm"} <= results.names("run", "cachegrind")
    assert results.stderr == ""
    assert counts(measure("--cachegrind", "true", env={"TMPDIR": "100% scratch"}))
    assert not os.listdir("100% scratch")


def test_a_haskell_program_repeats_and_its_times_are_untainted():
    results = measure("-r", "3", "--cachegrind", haskell("Probe"))
    assert len(counts(results)) == 3
    assert max(counts(results)) / min(counts(results)) < 1.001
    assert len(results.rts()) == 3
    assert results.stderr == ""
    assert max(results.process("max_rss_bytes")) < 20e6  # valgrind alone takes more


def test_children_are_included():
    few, many = (counts(measure("--cachegrind", "--rts", "off", "sh", "-c", f"{loop()} {n}; {loop()} {n}; :"))[0]
                 for n in (1000000, 2000000))
    assert many - few == pytest.approx(4_000_000, abs=2000)


def test_a_fork_without_exec_is_marked():
    results = measure("-s", "--cachegrind", loop(), "1000000", "fork")
    assert counts(results)[0] > 2_000_000
    assert "inexact" in results.context("estimated")[0]
    assert "inexact" in results.stdout


def test_the_users_valgrind_settings_change_nothing():
    Path(".valgrindrc").write_text("--cachegrind:D1=1024,2,64\n--leak-check=full\n")
    with_settings = measure("--cachegrind", loop(), "1")
    Path(".valgrindrc").unlink()
    assert counts(with_settings, "D1mr") == counts(measure("--cachegrind", loop(), "1"), "D1mr") != []


def test_a_failure_under_valgrind_costs_only_its_counts():
    results = measure("--cachegrind", "--rts", "off", script("p", "! grep -q valgrind /proc/$$/maps"))
    assert counts(results) == []
    assert results.process("wall_seconds")
    assert "only under valgrind" in results.warnings[0]


def test_without_valgrind():
    results = measure("--cachegrind", loop(), "1", env={"PATH": "/nowhere"})
    assert "valgrind is not installed" in results.warnings[0]
    assert results.process("wall_seconds")
    measure("--cachegrind", "--require-events", loop(), "1", env={"PATH": "/nowhere"}, status=2)


def test_the_no_pmu_warning_points_here():
    env = fake_kernel(NO_PMU, pmu_errno=2)
    assert "--cachegrind" in measure("--perf", "true", env=env).warnings[0]


def test_lost_work_is_never_silent():
    results = measure("--cachegrind", "--rts", "off", "sh", "-c", "exec true")
    assert "before its exec" in results.context("estimated")[0]
    steps = "(: >began; while :; do :; done) & until [ -e began ]; do :; done; kill -9 $!; wait"
    results = measure("--cachegrind", "--rts", "off", "sh", "-c", steps)
    assert counts(results) == []
    assert "was killed" in results.warnings[0]


def test_the_files_left_are_the_measured_runs():
    measure("--cachegrind", "--ignore-failure", "--stdout", "out", "grep", "-c", "valgrind", "/proc/self/maps")
    assert Path("out").read_text() == "0\n"


def test_nothing_outlasts_kill_9_for_long():
    os.mkdir("temporary")
    # The loop starts no program, because valgrind leaves a file of its own if it is killed while starting one.
    program = script("p", "grep -q valgrind /proc/$$/maps && echo $$ >pid && while :; do :; done")
    tool = start("--cachegrind", "--rts", "off", program, env={"TMPDIR": Path("temporary").resolve()})
    wait_for(lambda: lines_of("pid"))
    assert os.listdir("temporary")
    tool.kill()
    tool.wait()
    wait_for(lambda: not os.listdir("temporary") and not is_alive(lines_of("pid")[0]))
