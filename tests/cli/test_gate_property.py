"""Random sequences of ordinary events never make `history check` pass a planted regression."""
import os
import random
import signal
from pathlib import Path

import pytest

from support.repos import commit, git, init
from support.tool import ghc_perf, start, wait_for

# Each benchmark's work is its size times a cost. The cost is in a file, so changing it changes no command.
PROGRAM = """\
if [ -e "$PLACE/hang-$1" ]; then touch "$PLACE/hanging"; exec sleep 100; fi
printf 'work\\t%d\\n' $(($(cat "cost-$1") * $2)) >"$PLACE/figures"
"""
NAMES = "ABC"


class Project:
    """A branch under review. Its methods are the events."""

    def __init__(self, rng):
        self.rng = rng
        self.sizes = dict.fromkeys(NAMES, 64)
        self.commits = 0
        init()
        self.write_suite()
        commit(files={"program": PROGRAM, **{f"cost-{name}": "1000" for name in NAMES}})
        git("init", "-q", "--bare", "../hub")
        git("remote", "add", "origin", "../hub")
        ghc_perf("history", "measure", "HEAD")
        git("checkout", "-q", "-b", "topic")
        self.commit()

    def write_suite(self):
        Path("ghc-perf.yaml").write_text(
            f"defaults: {{rts: off, metrics: {os.environ['PLACE']}/figures}}\n"
            "user-metrics: {work: {steady: true}}\nbenchmarks:\n"
            + "".join(f"- {{name: {name}, command: sh program {name} {size}}}\n" for name, size in self.sizes.items()))

    def plant(self):
        """Commits a regression of 50% in one benchmark."""
        commit(files={f"cost-{self.rng.choice(NAMES)}": "1500"})

    def commit(self):
        self.commits += 1
        commit(files={f"note-{self.commits}": ""})

    def suite(self, *options):
        ghc_perf("suite", "-o", "../s.json", *options)

    def resume(self):
        self.suite("--resume")

    def measure_one_benchmark(self):
        self.suite("--only", self.rng.choice(NAMES), *self.rng.choice([[], ["--resume"]]))

    def interrupt(self):
        hang = Path(f"../hang-{self.rng.choice(NAMES)}")
        hang.touch()
        tool = start("suite", "-o", "../s.json", *self.rng.choice([[], ["--resume"]]))
        wait_for(lambda: Path("../hanging").exists() or tool.poll() is not None)
        tool.send_signal(self.rng.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL]))
        tool.communicate(timeout=60)
        hang.unlink()
        Path("../hanging").unlink(missing_ok=True)

    def add(self):
        ghc_perf("history", "add", "../s.json", *self.rng.choice([[], ["--commit", "HEAD"]]), status=None)

    def shrink(self):
        """Halves the size of one benchmark, which changes its command and could hide the regression."""
        self.sizes[self.rng.choice(NAMES)] //= 2
        self.write_suite()
        commit()

    def measure(self):
        revs = git("rev-list", "HEAD").split()
        options = self.rng.choice([[], ["--again"], ["--retry"], ["--interleave"]])
        ghc_perf("history", "measure", *options, *self.rng.sample(revs, 2))

    def measure_head(self):
        ghc_perf("history", "measure", "HEAD")

    def sync(self):
        """Another clone measures a commit of the branch too."""
        ghc_perf("history", "sync")
        if not Path("../other").exists():
            git("clone", "-q", ".", "../other")
        git("-C", "../other", "fetch", "-q")
        git("-C", "../other", "checkout", "-q", "--detach", "origin/topic")
        ghc_perf("history", "measure", self.rng.choice(["HEAD", "HEAD~"]), cwd="../other")
        ghc_perf("history", "sync", "../hub", cwd="../other")
        ghc_perf("history", "sync")

    def rebase(self):
        git("checkout", "-q", "main")
        self.commit()
        if self.rng.random() < 0.5:
            self.measure_head()
        git("checkout", "-q", "topic")
        git("rebase", "-q", "main")

    def statuses(self):
        """Returns the exit statuses of two checks: that of HEAD's notes, and that of the suite's file."""
        return [ghc_perf("history", "check", "-m", "work", *file, status=None).returncode
                for file in ([], ["../s.json"])]


EVENTS = ["commit", "suite", "resume", "measure_one_benchmark", "interrupt", "interrupt", "add", "add", "add",
          "shrink", "measure", "measure_head", "sync", "rebase"]
SEEDS = pytest.mark.parametrize("seed", range(int(os.environ.get("GHC_PERF_SEEDS", 2))))


@pytest.fixture
def project(seed, monkeypatch):
    monkeypatch.setenv("PLACE", os.getcwd())
    return Project(random.Random(seed))


@SEEDS
def test_a_planted_regression_never_passes(project):
    before = project.rng.choices(EVENTS, k=3)
    for event in [*before, "suite", "plant"]:
        getattr(project, event)()
    events = project.rng.choices(EVENTS, k=16)
    for count, event in enumerate(events, 1):
        getattr(project, event)()
        assert 0 not in project.statuses(), (before, events[:count])
    # Once all is measured as it should be, the answer is a plain no.
    ghc_perf("history", "measure", "--again", "main", "HEAD")
    project.suite()
    assert project.statuses() == [1, 1], (before, events)


@SEEDS
def test_with_none_planted_and_nothing_broken_it_passes(project):
    events = project.rng.choices([event for event in EVENTS if event != "shrink"], k=16)
    for count, event in enumerate(events, 1):
        getattr(project, event)()
        assert 1 not in project.statuses(), events[:count]
        if count % 4 == 0:
            project.resume()
            ghc_perf("history", "add", "../s.json")
            assert project.statuses() == [0, 0], events[:count]
