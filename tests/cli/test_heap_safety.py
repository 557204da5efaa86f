"""Watchpoints must never harm the program, whether they are perf events or debug registers set by ptrace."""
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.heaps import debug_controls, holders, server, take_heap
from support.programs import NO_LEAK_CHECK, denying
from support.tool import ghc_perf, start, wait_for

METHODS = {"perf": lambda: [], "ptrace": lambda: denying("perf_event_open")}
COMMANDS = {"heap": ["heap", "--interval", "10ms"], "allocation": ["profile", "--on", "allocation"]}


def tracer_of(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("TracerPid:")[1].split()[0])


@pytest.mark.parametrize("method", METHODS)
def test_a_hundred_censuses_leave_the_output_of_a_threaded_program_unchanged(method):
    command = [holders("-threaded", "-with-rtsopts=-N2"), "churn", "250"]
    Path("expected").write_bytes(subprocess.check_output(command))
    heap = take_heap("--interval", "1ms", "--expect-stdout", "expected", *command, prefix=METHODS[method]())
    assert len(heap["censuses"]) >= 100
    assert heap["dropped_censuses"] == 0


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_a_server_is_left_with_clean_debug_registers(ending, method, command):
    with server(holders("-threaded", "-with-rtsopts=-N2 -A128k")) as process:
        for _ in range(3):
            with start(*COMMANDS[command], "-p", process.pid, prefix=METHODS[method](), env=NO_LEAK_CHECK) as tool:
                wait_for(lambda: tracer_of(process.pid))
                time.sleep(0.2)
                tool.send_signal(ending)
            wait_for(lambda: not any(tracer_of(thread) for thread in os.listdir(f"/proc/{process.pid}/task")))
            assert set(debug_controls(process.pid)) == {0}
        time.sleep(0.2)


@pytest.mark.parametrize("command", COMMANDS)
def test_by_perf_even_killing_the_tracer_does_no_harm(command):
    with server(holders("-threaded", "-with-rtsopts=-N2 -A128k")) as process:
        for _ in range(5):
            with start(*COMMANDS[command], "-p", process.pid, env=NO_LEAK_CHECK) as tool:
                wait_for(lambda: tracer_of(process.pid))
                time.sleep(0.2)
                os.kill(tracer_of(process.pid), signal.SIGKILL)
                tool.send_signal(signal.SIGINT)
            wait_for(lambda: not tracer_of(process.pid))
        assert take_heap("-p", process.pid, "--duration", "0.1")["dropped_censuses"] == 0


def test_a_program_that_fails_still_has_its_heap_reported():
    done = ghc_perf("heap", "--timeout", "1", "--stdin", "/dev/zero", holders(), status=1, env=NO_LEAK_CHECK)
    assert "held by CAF Main.table" in " ".join(done.stdout.split())
