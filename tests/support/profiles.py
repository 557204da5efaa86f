"""Programs to profile, and readers of saved profiles and exports that do without ghc-perf's help."""
import gzip
import subprocess
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

from .programs import haskell, native
from .tool import cpu_seconds_of, ghc_perf, measure, wait_for


def work(*flags, **options):
    return haskell("Work", "-rtsopts", *flags, **options)


def let_work(pid, seconds):
    """Waits until the process has used that much more CPU time."""
    until = cpu_seconds_of(pid) + seconds
    wait_for(lambda: cpu_seconds_of(pid) > until)


@contextmanager
def working(mode, *args):
    """Runs a threaded Work for the length of the block. It is then told to stop, and must exit with 0."""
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
    """The profile rows of results. PATH is what follows "profile" in their labels, such as "event"."""

    def __init__(self, results, *path):
        self.results = results
        rows = [(label[2 + len(path):], value) for label, value in results.samples
                if label[1:2 + len(path)] == ("profile", *path)]
        self.stacks = [(label[1:], value) for label, value in rows if label[0] == "stack"]
        self.total = sum(value for _, value in self.stacks)
        self.rows = {label: value for label, value in rows}
        self.activities = {label[1]: value / self.total for label, value in rows if label[0] == "activity"}

    def share(self, test):
        """The share of the stacks that pass the test."""
        return sum(value for stack, value in self.stacks if test(stack)) / self.total

    def under(self, *names):
        """The share of the stacks that hold these frames, in this order."""
        return self.share(lambda stack: [frame for frame in stack if frame in names] == list(names))

    def doing(self, *activities):
        return sum(self.activities.get(name, 0) for name in activities)

    @property
    def released(self):
        """The share in which workers wait to be released after a collection, which the RTS does not count as GC."""
        return self.share(lambda stack: "gcWorkerThread" in stack and not any("scavenge" in name for name in stack))

    @property
    def rts_gc_share(self):
        rts = self.results.rts
        return sum(rts("GC_cpu_seconds") + rts("nonmoving_concurrent_cpu_seconds")) / sum(rts("total_cpu_seconds"))


def profile(*args, **options):
    return Profile(measure(*args, command="profile", **options))


def own_leaf(stack):
    """The last frame outside the kernel. On a busy machine the kernel may take a fifth of any function's time."""
    return next((frame for frame in reversed(stack) if frame != "[kernel]"), "")


def stack_id(frames):
    """The 64-bit FNV-1a hash by which a `during` row names a stack. The frames must need no escapes."""
    value = 0xcbf29ce484222325
    for byte in "//".join(frames).encode():
        value = (value ^ byte) * 0x100000001b3 % 2**64
    return f"{value:016x}"


def protobuf_fields(data):
    """A protocol buffer's fields, as lists by number."""
    found, stream = {}, iter(data)

    def varint(byte):
        return byte if byte < 128 else byte - 128 + 128 * varint(next(stream))

    for byte in stream:
        tag, value = varint(byte), varint(next(stream))
        found.setdefault(tag >> 3, []).append(bytes(next(stream) for _ in range(value)) if tag & 7 else value)
    return found


class Pprof:
    """Results, exported for pprof and decoded again. The numbers are those of the fields in profile.proto."""
    Frame = namedtuple("Frame", "name file line start_line")
    Sample = namedtuple("Sample", "frames names value labels")

    def __init__(self, path):
        ghc_perf("convert", path, "--to", "pprof", "-o", "p.pb.gz")
        top = protobuf_fields(gzip.decompress(Path("p.pb.gz").read_bytes()))
        self.strings = [text.decode() for text in top[6]]
        self.sample_type = self.pair(top[1][0])
        functions = {function[1][0]: function for function in map(protobuf_fields, top[5])}
        locations = {}
        for location in map(protobuf_fields, top[4]):
            line = protobuf_fields(location[4][0])
            function = functions[line[1][0]]
            file = self.strings[function[4][0]] if 4 in function else None
            locations[location[1][0]] = self.Frame(self.strings[function[2][0]], file, line.get(2, [None])[0],
                                                   function.get(5, [None])[0])
        self.samples = []
        for sample in map(protobuf_fields, top[2]):
            frames = [locations[number] for number in reversed(sample[1])]
            names = tuple(frame.name for frame in frames)
            self.samples.append(self.Sample(frames, names, sample[2][0], dict(map(self.pair, sample[3]))))

    def pair(self, message):
        fields = protobuf_fields(message)
        return self.strings[fields[1][0]], self.strings[fields[2][0]]
