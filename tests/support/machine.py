"""What this machine allows, asked of other programs than ghc-perf."""
import functools
import subprocess
from pathlib import Path

import pytest

PARANOID = "/proc/sys/kernel/perf_event_paranoid"


def paranoid_level():
    return int(Path(PARANOID).read_text())


@functools.cache
def succeeds(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode == 0 and "<not " not in done.stderr


def need_event(name):
    if not succeeds("perf", "stat", "-x,", "-e", name, "true"):
        pytest.skip(f"perf stat cannot count {name} here")


def need_user_space_only():
    if paranoid_level() != 2:
        pytest.skip("needs kernel.perf_event_paranoid = 2, and tests change no sysctl")
