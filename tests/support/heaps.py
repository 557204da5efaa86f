"""Taking heap profiles, and reading the runtime's own figures to hold them against."""
import ctypes
import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from .programs import NO_LEAK_CHECK, haskell
from .tool import ghc_perf, warnings_in


def holders(*flags, **options):
    return haskell("Holders", *flags, **options)


def take_heap(*args, env=None, **options):
    """Gives the `heap` of the JSON report, with the warnings under "warnings". The results are in out.json."""
    done = ghc_perf("heap", "-q", "-o", "out.json", "--format", "json", *args, env={**NO_LEAK_CHECK, **(env or {})},
                    **options)
    return {**json.loads(done.stdout)["benchmarks"][0]["heap"], "warnings": warnings_in(done.stderr)}


def class_named(heap, name):
    return next(each for each in heap["classes"] if each["name"] == name)


def described(heap):
    return heap["censuses"][heap["described_census"]]


def collections_in(path):
    """The generation, the live bytes and the pause of each line that +RTS -S wrote."""
    lines = re.findall(r"^ *\d+ +\d+ +(\d+) +\S+ +(\S+) .*\(Gen: +(\d+)\)$", Path(path).read_text(), re.M)
    return [(int(generation), int(live), float(pause)) for live, pause, generation in lines]


def samples_in(path):
    """The bytes by band of each sample of a .hp file that has any."""
    bodies = re.findall(r"^BEGIN_SAMPLE.*\n((?:.*\t\d+\n)+)END_SAMPLE", Path(path).read_text(), re.M)
    return [{name: int(size) for name, size in re.findall(r"(.*)\t(\d+)", body)} for body in bodies]


@contextmanager
def server(*command):
    """Runs a program that serves, for the length of the block. Its input is then closed, and it must exit with 0."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            while process.stdout.readline() not in (b"ready\n", b""):
                pass
            yield process
            process.communicate(timeout=60)
            assert process.returncode == 0
        finally:
            process.kill()


def debug_controls(pid):
    """The x86 debug control register of each thread, which has a bit set for each watchpoint."""
    seize, interrupt, peek_user, detach, control, all_children = 0x4206, 0x4207, 3, 17, 848 + 7 * 8, 0x40000000
    ptrace = ctypes.CDLL(None).ptrace
    ptrace.argtypes = [ctypes.c_long] * 4
    ptrace.restype = ctypes.c_long
    controls = []
    for thread in map(int, os.listdir(f"/proc/{pid}/task")):
        assert ptrace(seize, thread, 0, 0) == 0
        ptrace(interrupt, thread, 0, 0)
        os.waitpid(thread, all_children)
        controls.append(ptrace(peek_user, thread, control, 0))
        ptrace(detach, thread, 0, 0)
    return controls
