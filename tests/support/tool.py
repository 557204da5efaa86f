"""Running the real ghc-perf, and reading its files without its help."""
import json
import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
DATA = TESTS / "data"
BUILD = Path(os.environ.get("GHC_PERF_BUILD", TESTS.parent / "build"))
BINARY = BUILD / "ghc-perf"


def command_line(args, binary=BINARY, prefix=()):
    return [word if isinstance(word, bytes) else str(word) for word in (*prefix, binary, *args)]


def environment(extra=None):
    return {**os.environ, **{name: str(value) for name, value in (extra or {}).items()}}


def ghc_perf(*args, status=0, env=None, binary=BINARY, prefix=(), timeout=300, **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    done = subprocess.run(command_line(args, binary, prefix), env=environment(env), timeout=timeout,
                          encoding="utf-8", errors="surrogateescape", **options)
    assert not re.search(r"Sanitizer|runtime error:", done.stderr or ""), done.stderr
    assert status is None or done.returncode == status, done.stderr
    return done


def start(*args, env=None, prefix=(), **options):
    options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.DEVNULL)
    options.setdefault("stderr", subprocess.PIPE)
    return subprocess.Popen(command_line(args, prefix=prefix), env=environment(env), **options)


def error_of(*args, **options):
    """The one line of a command that must end with status 2."""
    lines = ghc_perf(*args, status=2, **options).stderr.splitlines()
    assert len(lines) == 1, lines
    assert lines[0].startswith("ghc-perf: error: "), lines
    return lines[0]


def commands():
    return re.findall(r"^  (\w+(?: \w+)?)  ", ghc_perf("--help").stdout.split("Options")[0], re.M)


def options_of(command):
    return set(re.findall(r"^  (?:-\w, |    )(--[\w-]+)", ghc_perf(*command.split(), "--help").stdout, re.M))


def warnings_in(stderr):
    return [line for line in stderr.splitlines() if line.startswith("ghc-perf: warning: ")]


def on_terminal(*args, env=None, keys=None):
    """Runs with a controlling terminal. KEYS is (text to wait for, bytes to type)."""
    pid, master = pty.fork()
    if pid == 0:
        os.execve(BINARY, command_line(args), environment({"TERM": "xterm", **(env or {})}))
    screen = b""
    try:
        while select.select([master], [], [], 300)[0] and (chunk := os.read(master, 65536)):
            screen += chunk
            if keys and keys[0] in screen:
                os.write(master, keys[1])
                keys = None
        os.kill(pid, signal.SIGKILL)  # it hangs
    except OSError:
        pass  # the terminal has no writer left
    os.close(master)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), screen.decode()


class Results:
    def __init__(self, path):
        self.samples = [(tuple(label), value) for label, value in json.loads(Path(path).read_text())]

    def values(self, *metric):
        return [value for label, value in self.samples if label[1:] == metric]

    def process(self, name):
        return self.values("run", "process", name)

    def rts(self, key="bytes allocated"):
        return self.values("run", "rts stats", key)

    def perf(self, event):
        return self.values("run", "perf", event)

    def faults(self):
        return self.perf("page-faults") or self.perf("page-faults:u")

    def names(self, *path):
        return {label[-1] for label, _ in self.samples if label[1:-1] == path}

    def context(self, key):
        return [label[3] for label, _ in self.samples if label[1:3] == ("meta", key) and label[3:]]

    @property
    def rounds(self):
        return self.values("meta", "run")


def measure(*args, command="run", **options):
    """Measures quietly into out.json. The results also carry the process's output."""
    done = ghc_perf(command, "-q", "-o", "out.json", *args, **options)
    results = Results("out.json")
    results.stdout, results.stderr = done.stdout, done.stderr
    results.warnings = warnings_in(done.stderr)
    return results


def imported(*paths):
    done = ghc_perf("convert", *paths, "-o", "imported.json")
    results = Results("imported.json")
    results.warnings = warnings_in(done.stderr)
    return results


def summary_of(*paths):
    return json.loads(ghc_perf("show", "--format", "json", *paths).stdout)["benchmarks"]


def write_samples(path, samples):
    Path(path).write_text(json.dumps(samples))
    return path


def script(name, text):
    Path(name).write_text("#!/bin/sh\n" + text + "\n")
    Path(name).chmod(0o755)
    return "./" + name


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def stat_of(pid):
    """The fields of /proc/PID/stat, from the state on."""
    return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1].split()


def cpu_seconds_of(pid):
    return sum(map(int, stat_of(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def is_alive(pid):
    try:
        return stat_of(pid)[0] != "Z"
    except OSError:
        return False


def lines_of(path):
    return Path(path).read_text().splitlines() if Path(path).exists() else []
