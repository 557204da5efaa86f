"""Profiles, read from the saved rows."""
import subprocess
from contextlib import contextmanager

from .programs import haskell, native
from .tool import cpu_seconds_of, measure, wait_for


def work(*flags, **options):
    return haskell("Work", "-rtsopts", *flags, **options)


def let_work(pid, seconds):
    until = cpu_seconds_of(pid) + seconds
    wait_for(lambda: cpu_seconds_of(pid) > until)


@contextmanager
def working(mode, *args):
    """A threaded Work that runs until it gets input, as it does at the end, and must then exit well."""
    with subprocess.Popen([work("-threaded"), mode, "input", *args], stdin=subprocess.PIPE, bufsize=0) as target:
        try:
            let_work(target.pid, 0.1)
            yield target
            target.communicate(b"\n", timeout=60)
            assert target.returncode == 0
        finally:
            target.kill()


def callers(*flags, **options):
    return native("callers", "-fomit-frame-pointer", "-pthread", "-ldl", "-w", *flags, **options)


class Profile:
    def __init__(self, results, *path):
        self.results = results
        rows = [(label[2 + len(path):], value) for label, value in results.samples
                if label[1:2 + len(path)] == ("profile", *path)]
        self.stacks = [(label[1:], value) for label, value in rows if label[0] == "stack"]
        self.total = sum(value for _, value in self.stacks)
        self.rows = {label: value for label, value in rows}
        self.activities = {label[1]: value / self.total for label, value in rows if label[0] == "activity"}

    def share(self, test):
        return sum(value for stack, value in self.stacks if test(stack)) / self.total

    def under(self, *names):
        """The share of the stacks that hold these frames, in this order."""
        return self.share(lambda stack: [frame for frame in stack if frame in names] == list(names))

    def doing(self, *activities):
        return sum(self.activities.get(name, 0) for name in activities)

    @property
    def released(self):
        """A worker's wait to be released after a collection: the RTS leaves it out, and load lengthens it."""
        return self.share(lambda stack: "gcWorkerThread" in stack and not any("scavenge" in name for name in stack))

    @property
    def rts_gc_share(self):
        rts = self.results.rts
        return sum(rts("GC_cpu_seconds") + rts("nonmoving_concurrent_cpu_seconds")) / sum(rts("total_cpu_seconds"))


def profile(*args, **options):
    return Profile(measure(*args, command="profile", **options))
