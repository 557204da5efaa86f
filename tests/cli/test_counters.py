"""Counting events with -e and --perf: on this kernel's software events, and on a fake kernel's PMU."""
import errno
import platform
import resource
import statistics
import subprocess
from pathlib import Path

import pytest

from support.machine import PARANOID, need_event, need_user_space_only
from support.programs import NO_PMU, denying, empty, fake_kernel, haskell, touch
from support.tool import error_of, ghc_perf, lines_of, measure, script, summary_of

X86 = platform.machine() == "x86_64"
# The events of --perf, each with its config, which the fake kernel adds to its readings.
PERF_EVENTS = {"cycles": 0, "instructions": 1, "cache-misses": 3, "branches": 4, "branch-misses": 5}


def perf_stat_faults(*command):
    done = subprocess.run(["perf", "stat", "-x,", "-e", "page-faults", *command], capture_output=True, text=True)
    return int(done.stderr.split(",")[0])


@pytest.fixture
def real_counters():
    need_event("page-faults")


def test_a_thousand_runs_agree_with_perf_stat(real_counters):
    reference = [perf_stat_faults(empty()) for _ in range(30)]
    ours = measure("-r", "1000", "-e", "task-clock,page-faults", empty()).faults()
    assert len(ours) == 1000
    assert sum(min(reference) - 3 <= count <= max(reference) + 3 for count in ours) >= 990
    assert 0 < min(ours)
    assert max(ours) < 2 * max(reference)


@pytest.mark.parametrize("where", [[], ["thread"], ["fork"]])
def test_a_thousand_more_pages_are_a_thousand_more_faults(real_counters, where):
    few, many = (sorted(measure("-r", "21", "-e", "page-faults", touch(), pages, *where).faults())[10]
                 for pages in ("1000", "2000"))
    assert many - few == pytest.approx(1000, abs=5)


def test_our_own_work_is_not_counted(real_counters):
    alone = measure("-r", "5", "-e", "page-faults", empty()).faults()
    busy = measure("-r", "5", "-e", "page-faults", "--prepare", f"{touch()} 5000", "--stdout", "pipe", empty())
    assert statistics.median(busy.faults()) <= max(alone) + 5
    assert max(busy.faults()) < 2 * max(alone)


def test_what_outlives_a_run_is_not_counted_in_the_next(real_counters):
    program = script("p", f"[ -e once ] && exit; : > once; (sleep 0.1; exec {touch()} 20000) &")
    assert measure("-r", "2", "-e", "page-faults", program).faults()[1] < 2000


def test_task_clock_is_in_milliseconds(real_counters):
    results = measure("-e", "task-clock", "/usr/bin/python3", "-c", "import time\nwhile time.process_time() < .3: 0")
    assert 280 < results.perf("task-clock")[0] < results.process("wall_seconds")[0] * 1000 + 1


def test_user_and_kernel_add_up(real_counters):
    results = measure("-e", "page-faults,page-faults:u,page-faults:k", touch(), "100")
    if not results.perf("page-faults:k"):
        pytest.skip("only a privileged user may count in the kernel here")
    assert results.perf("page-faults")[0] == results.perf("page-faults:u")[0] + results.perf("page-faults:k")[0]


def test_a_plain_user_gets_user_space_and_no_false_zero(real_counters, unprivileged):
    need_user_space_only()
    results = measure("-e", "page-faults,task-clock,context-switches,cpu-migrations", "sleep", "0.01", **unprivileged)
    assert results.names("run", "perf") == {"page-faults:u", "task-clock", "context-switches"}
    assert results.perf("context-switches")[0] >= 1
    [warning] = results.warnings
    assert "cpu-migrations" in warning
    assert "perf_event_paranoid=1" in warning


def test_a_misspelt_event_stops_before_any_run():
    assert "did you mean 'instructions'?" in error_of("-e", "instructoins", "touch", "ran")
    assert "did you mean 'L1-dcache-loads'?" in error_of("-e", "L1-dcache-load:u", "touch", "ran")
    assert not Path("ran").exists()


def test_another_cpus_event_is_unavailable_and_not_misspelt():
    name = "netburst::instr_retired:NBOGUSNTAG" if X86 else "arm_xgene::INST_RETIRED"
    assert "other CPUs" in measure("-e", name, "true").warnings[0]


@pytest.mark.parametrize("code, cause", [(errno.ENOENT, "no PMU"), (errno.EPERM, "container")])
def test_without_a_pmu_all_else_arrives(code, cause):
    env = fake_kernel({**NO_PMU, PARANOID: 2}, pmu_errno=code)
    results = measure("-r", "3", "--perf", "-s", haskell("Probe"), env=env)
    assert len(results.rts()) == len(results.process("max_rss_bytes")) == 3
    assert results.names("run", "perf") == set()
    assert "Unavailable: cycles" in results.stdout
    [warning] = results.warnings
    assert cause in warning
    assert all(name in warning for name in PERF_EVENTS)
    assert "sysctl" not in warning
    assert len(results.context("unavailable")) == 5
    assert cause in ghc_perf("show", "out.json").stdout
    assert cause in error_of("--require-events", "--perf", "touch", "ran", env=env)
    assert not Path("ran").exists()


def test_paranoid_level_is_named_once_with_its_cure():
    results = measure("-r", "3", "--perf", "-e", "faults", "true", env=fake_kernel({PARANOID: 4}, errno=errno.EACCES))
    [warning] = results.warnings
    assert "is 4, and 2 is enough" in warning
    assert "sudo sysctl kernel.perf_event_paranoid=2" in warning


def test_a_seccomp_filter_is_not_blamed_on_the_sysctl():
    results = measure("--perf", "-e", "task-clock", haskell("Probe"), prefix=denying("perf_event_open"))
    [warning] = results.warnings
    assert "container" in warning
    assert "seccomp" in warning
    assert "paranoid" not in warning
    assert results.rts()
    assert results.process("wall_seconds")


def test_running_out_of_descriptors_is_not_a_permission_fault():
    events = ",".join(f"r{code:x}" for code in range(1, 60))
    results = measure("-e", events, haskell("Probe"), env=fake_kernel(reading="5,10,10"),
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    [warning] = results.warnings
    assert "limit of 32 open file descriptors" in warning
    assert "ulimit -n" in warning
    assert results.perf("r1") == [5]
    assert results.rts()


def test_a_group_that_never_runs_is_counted_ungrouped():
    results = measure("-r", "2", "--perf", "true", env=fake_kernel(reading="100,10,10", group_limit=1))
    for name, config in PERF_EVENTS.items():
        assert results.perf(name) == [100 + config] * 2


def test_a_counter_that_did_not_run_is_absent_and_then_ungrouped():
    results = measure("-r", "3", "--perf", "true", env=fake_kernel(reading="100,10,10", late_limit=1))
    assert results.perf("cycles") == [100, 100]
    assert "not counted" in results.warnings[0]
    results = measure("--require-events", "-e", "cycles", "true", env=fake_kernel(reading="0,10,0"), status=2)
    assert results.perf("cycles") == []


def test_a_multiplexed_value_is_a_marked_estimate():
    results = measure("-s", "-r", "2", "-e", "cycles", "true", env=fake_kernel(reading="100,10,5"))
    assert results.perf("cycles") == [200, 200]
    assert "cycles" in results.context("estimated")[0]
    assert "~200" in results.stdout
    assert "estimate, at 50% coverage" in results.stdout
    [figure] = [m for m in summary_of("out.json")[0]["metrics"] if m["metric"] == "run//perf//cycles"]
    assert figure["mean"] == 200
    assert figure["estimate"] is True
    assert figure["coverage"] == 0.5


# Each log line has the type, config, config1, exclude_user and exclude_kernel of the event.
@pytest.mark.parametrize("name, opened", [
    ("instructions:u", "0 1 0 0 1"), ("cycles:k", "0 0 0 1 0"), ("cycles:u:k", "0 0 0 0 0"),
    ("r00c0", "4 192 0 0 0"), ("rc0:u", "4 192 0 0 1"),
    ("LLC-load-misses", f"3 {2 + (1 << 16)} 0 0 0"), ("dTLB-stores", f"3 {3 + (1 << 8)} 0 0 0"),
    ("skl::INST_RETIRED:ANY_P:u", "4 192 0 0 1"),
])
def test_what_each_name_opens(name, opened):
    env = {**fake_kernel(reading="1,1,1", log="log"), "LIBPFM_ENCODE_INACTIVE": 1}
    if name.startswith("skl") and not X86:
        pytest.skip("libpfm4 has Skylake's table only on x86-64")
    assert measure("-e", name, "true", env=env).names("run", "perf") == {name}
    assert lines_of("log") == [opened + " 0"]


def test_a_software_event_by_its_code_is_not_taken_for_a_clock(real_counters):
    results = measure("-e", "page-faults,software/config=2/", "true")
    named, coded = (results.perf(name) for name in sorted(results.names("run", "perf")))
    assert named == coded
    assert named[0] > 10
