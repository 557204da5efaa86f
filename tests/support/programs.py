"""Real programs for the tests, built once for each source and set of flags."""
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from .tool import BUILD, TESTS, environment

CACHE = Path(os.environ.get("GHC_PERF_PROGRAMS", BUILD / "test-programs"))
GHC = os.environ.get("GHC", "ghc")
GHC_RELEASE = tuple(map(int, subprocess.check_output([GHC, "--numeric-version"]).split(b".")[:2]))
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}  # the leak checker needs ptrace
NO_PMU = {"/sys/bus/event_source/devices/software/type": 1}  # files for fake_kernel


def built(name, sources, command, strip=False):
    digest = hashlib.sha1(repr((command, strip)).encode())
    for source in sources:
        digest.update(source.read_bytes())
    folder = CACHE / f"{name}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / name).exists():
            for source in sources:
                shutil.copy(source, folder)
            subprocess.run([*command, "-o", "new"], cwd=folder, check=True, stdout=subprocess.DEVNULL,
                           env={"PATH": os.environ["PATH"]})
            if strip:
                subprocess.run(["strip", "new"], cwd=folder, check=True)
            (folder / "new").rename(folder / name)
    return folder / name


def haskell(name, *flags, strip=False, modules=()):
    sources = [TESTS / "programs" / f"{module}.hs" for module in (name, *modules)]
    return built(name, sources, [GHC, "-O", *flags, f"{name}.hs"], strip)


def native(name, *flags, strip=False):
    return built(name, [TESTS / "programs" / f"{name}.c"], ["cc", "-O2", "-D_GNU_SOURCE", f"{name}.c", *flags], strip)


def empty():
    return native("empty", "-static")


def touch():
    return native("touch", "-static", "-pthread")


def loop():
    return native("loop", "-static", "-pthread")


def denying(call, errno=1):
    """A prefix that runs a command with a system call forbidden."""
    return [native("deny"), call, errno]


def fake_kernel(files=None, **settings):
    """The environment for fake_kernel.c. FILES maps paths under /proc and /sys to contents."""
    env = {f"FAKE_{name.upper()}": value for name, value in settings.items()}
    for path, text in (files or {}).items():
        target = Path("fake-root" + path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(f"{text}\n")
    return {**env, "FAKE_ROOT": Path("fake-root").resolve(), "ASAN_OPTIONS": "verify_asan_link_order=0",
            "LD_PRELOAD": native("fake_kernel", "-shared", "-fPIC", "-ldl")}


def preloading(name):
    """The environment in which a ghc-perf that traces its program has the library NAME.c preloaded."""
    return {"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0", "LD_PRELOAD": native(name, "-shared", "-fPIC")}


def allocation_in(report):
    return [int(n.replace(",", "")) for n in re.findall(r"([\d,]+) bytes allocated in the heap", report)]


def own_allocation(*command, env=None):
    """What the program itself says that it allocated, with no ghc-perf involved."""
    done = subprocess.run([str(word) for word in command], env=environment({**(env or {}), "GHCRTS": "-s"}),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    return allocation_in(done.stderr)[-1]
