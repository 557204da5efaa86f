"""The sampler that uses ptrace must give true figures, and the program must never notice it."""
import itertools
import os
import platform
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.profiles import Profile, callers, let_work, profile, work, working
from support.programs import NO_LEAK_CHECK, denying, native
from support.tool import Results, error_of, is_alive, lines_of, script, start, wait_for


def profile_by_ptrace(*args, **options):
    """Takes a profile where perf_event_open is forbidden, as in a container, so that ptrace is used."""
    return profile(*args, prefix=denying("perf_event_open"), **options)


def status_of(pid, field):
    return next(line.split()[1] for line in lines_of(f"/proc/{pid}/status") if line.startswith(field))


def running_program(**options):
    program = script("run", f"echo $$ >pid.new; mv pid.new pid; exec {work()} crunch 60")
    tool = start("profile", "-q", "-o", "out.json", program, prefix=denying("perf_event_open"), **options)
    wait_for(Path("pid").exists)
    pid = int(Path("pid").read_text())
    wait_for(lambda: status_of(pid, "Name") == "Work")
    return tool, pid


@pytest.mark.parametrize("flags, args", [([], ["gc"]), (["-threaded"], ["parallel", "+RTS", "-N2", "-RTS"])])
@pytest.mark.accuracy
def test_without_perf_event_the_gc_share_is_still_right(flags, args):
    taken = profile_by_ptrace("-F", "2000", work(*flags), *args, "3")
    ours = taken.doing("gc", "gc-wait")
    assert ours - taken.released - 0.05 <= taken.rts_gc_share <= ours + 0.05
    assert len(taken.results.warnings) == 1
    assert "by ptrace instead of perf_event" in taken.results.warnings[0]
    assert taken.results.context("taken under sampling") == ["2000 Hz on CPU time, by ptrace"]


def test_a_plain_user_gets_a_c_programs_split(unprivileged):
    shutil.copy(callers(), "callers")
    shutil.copy(native("deny"), "deny")
    # A busy machine gives few samples, of uneven weights. With this many rounds, the share varies by about 0.01.
    taken = profile("-F", "2000", "./callers", "split", "8000", prefix=["./deny", "perf_event_open", 1], **unprivileged)
    assert taken.under("main", "heavy", "spin") == pytest.approx(0.75, abs=0.05)
    assert taken.total == pytest.approx(taken.results.process("cpu_seconds")[0], rel=0.05)


def test_sleep_weighs_nothing_and_warm_ups_are_left_out():
    taken = profile_by_ptrace("--warmup", "1", "-r", "2", script("run", f"sleep 0.4; {work()} crunch 0.3"))
    assert taken.total == pytest.approx(sum(taken.results.process("cpu_seconds")), rel=0.15)
    assert taken.doing("mutator") > 0.85


def test_two_hundred_runs_of_a_restless_program_are_all_alike():
    program = native("restless", "-pthread")
    alone = subprocess.run([program], capture_output=True, text=True)
    assert alone.returncode == 7
    assert "0 calls failed, 0 were cut short" in alone.stdout
    Path("expected").write_text(alone.stdout)
    taken = profile_by_ptrace("-F", "5000", "-r", "200", "--ignore-failure", "--expect-stdout", "expected",
                              "--stdout", "null", "--timeout", "60", program)
    assert len(taken.results.process("wall_seconds")) == 200
    assert taken.rows["quality", "samples"] > 1000
    assert taken.results.context("ignored failure") == ["exit status 7"]


@pytest.mark.parametrize("frequency", ["250", "5000"])
def test_transfers_stay_whole_and_waits_keep_their_time_outs(frequency):
    program = native("fragile")
    assert subprocess.run([program, "2"], capture_output=True, text=True).stdout == "done\n"
    profile_by_ptrace("-F", frequency, "--stdout", "said", "--timeout", "120", program, "15")
    assert Path("said").read_text() == "done\n"


def test_a_failed_program_keeps_its_status_and_its_profile():
    taken = profile_by_ptrace(script("run", f"{work()} crunch 0.2; kill -SEGV $$"), status=1)
    assert taken.results.context("failed run") == ["1: killed by SIGSEGV"]
    assert taken.total > 0.1


def stands_still(pid):
    """Whether the process stays stopped for longer than a wait for the tracer, or for a CPU, would last."""
    used = Path(f"/proc/{pid}/schedstat").read_text()
    time.sleep(0.5)
    return status_of(pid, "State") in "tT" and Path(f"/proc/{pid}/schedstat").read_text() == used


def test_job_control_stops_and_resumes_the_program():
    tool, pid = running_program(process_group=0)
    os.killpg(tool.pid, signal.SIGTSTP)
    wait_for(lambda: status_of(tool.pid, "State") == "T")
    wait_for(lambda: stands_still(pid))
    assert stands_still(pid)
    os.killpg(tool.pid, signal.SIGCONT)
    let_work(pid, 0.2)
    tool.send_signal(signal.SIGINT)
    assert tool.wait(60) == 130
    assert Profile(Results("out.json")).total > 0.1


def test_killing_ghc_perf_leaves_nothing_behind():
    tool, pid = running_program()
    tracer = int(status_of(pid, "TracerPid"))
    tool.kill()
    tool.wait()
    wait_for(lambda: not is_alive(pid) and not is_alive(tracer))


@pytest.mark.parametrize("ending", ["Ctrl-C", "ghc-perf killed", "tracer killed"])
def test_a_program_that_was_attached_to_runs_on(ending):
    with working("parallel", "+RTS", "-N2") as program:
        tool = start("profile", "-o", "out.json", "-p", program.pid, prefix=denying("perf_event_open"))
        said = b"".join(itertools.takewhile(lambda line: b"until Ctrl-C" not in line, tool.stderr))
        if b"ptrace_scope" in said:
            pytest.skip("Yama allows ptrace on descendants only, and tests change no sysctl")
        tracer = int(status_of(program.pid, "TracerPid"))
        assert tracer > 0, said
        let_work(program.pid, 0.5)
        victim = tracer if ending == "tracer killed" else tool.pid
        os.kill(victim, signal.SIGINT if ending == "Ctrl-C" else signal.SIGKILL)
        wait_for(lambda: status_of(program.pid, "TracerPid") == "0")
        let_work(program.pid, 0.1)
    said = tool.communicate(timeout=60)[1]
    if ending == "Ctrl-C":
        assert Profile(Results("out.json")).doing("gc", "gc-wait", "mutator") > 0.5
    assert (b"samples died" in said) == (ending == "tracer killed"), said


def test_a_second_tracer_is_told_of_the_first():
    tool, pid = running_program()
    second = start("profile", "--haskell-stacks", "-p", pid)
    assert b"traces it already" in second.communicate(timeout=60)[1]
    assert second.returncode == 2
    tool.terminate()
    tool.wait(60)


def test_refused_ptrace_gets_its_cause_and_cure():
    message = error_of("profile", "--haskell-stacks", "true", prefix=denying("ptrace"), env=NO_LEAK_CHECK)
    assert "security policy" in message
    assert "--cap-add SYS_PTRACE" in message
    message = error_of("profile", "true", prefix=[*denying("ptrace"), *denying("perf_event_open")], env=NO_LEAK_CHECK)
    assert "seccomp" in message
    assert "ptrace is refused" in message


@pytest.mark.accuracy
def test_a_long_system_call_keeps_its_time():
    taken = profile_by_ptrace("-F", "2000", native("bursts"))
    true = {name: float(share) for name, share in map(str.split, taken.results.stdout.splitlines()[:3])}
    # The short bursts are left out, as a crowded CPU hides them.
    assert taken.under("[kernel]") / (taken.under("[kernel]") + taken.under("large")) == pytest.approx(
        true["fill"] / (true["fill"] + true["large"]), abs=0.2)


@pytest.mark.skipif((6, 6) <= tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < (6, 12),
                    reason="this kernel does not let the sampler onto a busy CPU at once")
@pytest.mark.accuracy
def test_on_one_cpu_time_in_the_clock_is_kept():
    cpu = min(os.sched_getaffinity(0))
    taken = profile("-F", "1000", callers(), "clock", "1000",
                    prefix=["taskset", "-c", cpu, *denying("perf_event_open")])
    assert taken.under("ask") == pytest.approx(float(taken.results.stdout.split()[0]), abs=0.2)


def test_a_run_whose_sampler_died_is_saved_and_is_no_success():
    tool, pid = running_program()
    os.kill(int(status_of(pid, "TracerPid")), signal.SIGKILL)
    wait_for(lambda: status_of(pid, "TracerPid") == "0")
    os.kill(pid, signal.SIGTERM)
    assert b"there is no profile" in tool.communicate(timeout=60)[1]
    assert tool.returncode == 2
    assert Results("out.json").context("failed run")
