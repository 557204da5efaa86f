"""Sharing results between clones."""
import itertools
import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from support.repos import allocates, commit, cost_history, costs, git, init, notes_of
from support.tool import BUILD, error_of, ghc_perf, script, start, write_samples

OUR_REFS = ["refs/notes/ghc-perf", "refs/notes/perf"]


def test_sync_keeps_every_sample_once():
    first = cost_history(1)[0]
    git("clone", "-q", "--bare", ".", "../hub")
    for clone in "ab":
        git("clone", "-q", "../hub", f"../{clone}")

    def work(clone, *envs, sync=()):
        os.chdir(f"../{clone}")
        for env in envs:
            ghc_perf("history", "measure", "HEAD", "--again", "--test-env", env)
        ghc_perf("history", "sync", *sync)
        return [len(costs(first, env)) for env in "abc"]
    assert work("a") == [0, 0, 0]
    assert work("a", "a", "c") == [1, 0, 1]
    assert work("b", "b") == [1, 1, 1]
    assert work("a", "c") == [1, 1, 2]
    assert work("b", "c", sync=["--no-push"]) == [1, 1, 3]
    assert work("a") == [1, 1, 2]
    assert work("b", sync=["../hub"]) == work("a") == work("b") == [1, 1, 3]
    assert len(git("notes", "--ref", "ghc-perf", "show", first).splitlines()) == 5
    assert "nowhere" in error_of("history", "sync", "nowhere")


def clones(names, *flags):
    init()
    commit()
    for hub in ("hub", "spare"):
        git("clone", "-q", "--bare", ".", f"../{hub}")
    for name in names:
        git("clone", "-q", "-c", "user.name=T", "-c", "user.email=t@example.invalid", *flags, "../hub", f"../{name}")


def add_in(clone, *batches):
    """Stores BATCHES on HEAD in CLONE. Each is an ID, whose first letter names the benchmark, and one figure."""
    os.chdir(f"../{clone}")
    ghc_perf("history", "add", write_samples("../new.json", [row for name, value in batches for row in (
        [[name[0], "meta", "batch", name], 1], [[name[0], "size", "x"], value])]))


def test_sync_keeps_batches_that_differ_only_in_a_series():
    clones("ab")
    for clone, value in [("a", 111), ("b", 222)]:
        os.chdir(f"../{clone}")
        ghc_perf("history", "add", write_samples("../new.json", [[["u", "series", "heap_bytes", "1"], value]]))
        ghc_perf("history", "sync")
    stored = git("-C", "../hub", "notes", "--ref", "ghc-perf", "show", "HEAD")
    assert re.findall(r"heap_bytes\D+1\D+(\d+)", stored) in (["111", "222"], ["222", "111"])


def sync_in(clone, *args):
    """Syncs CLONE, and returns the sorted values of the lines on its HEAD."""
    os.chdir(f"../{clone}")
    ghc_perf("history", "sync", *args)
    return sorted(int(fields[-1]) for fields in notes_of("HEAD"))


def test_sync_tells_equal_results_from_the_same_ones():
    clones("ab")
    add_in("a", ("t1", 7))
    add_in("b", ("t2", 7))
    assert sync_in("a") == [7]
    assert sync_in("b") == [7, 7]
    assert sync_in("a") == [7, 7]
    add_in("a", ("t3", 8))
    add_in("b", ("t3", 8), ("u1", 9))
    allocates("HEAD", 5)
    assert sync_in("b") == sync_in("a") == sync_in("b") == [5, 7, 7, 8, 9]


def test_sync_through_two_remotes():
    clones("ab")
    add_in("a", ("t1", 1))
    add_in("b", ("t2", 2))
    assert [sync_in("a"), sync_in("b", "../spare"), sync_in("a", "../spare"), sync_in("b")][2:] == [[1, 2]] * 2
    add_in("a", ("t3", 3))
    add_in("b", ("t4", 4))
    assert [sync_in("a"), sync_in("b"), sync_in("a")][1:] == [[1, 2, 3, 4]] * 2


def test_rules_for_fetching_overwrite_no_notes():
    clones("ab", "-c", "remote.origin.fetch=+refs/notes/*:refs/notes/*", "-c", "remote.origin.mirror=true")
    add_in("a", ("t1", 1))
    sync_in("a")
    add_in("b", ("t2", 2))
    Path("../suite.yaml").write_text("benchmarks: [{name: T, command: 'true'}]")
    ghc_perf("history", "watch", "--once", "--suite-file", "../suite.yaml")
    assert sync_in("b") == [1, 2]


def test_machines_may_sync_at_once():
    clones("abc")
    for value, clone in enumerate("abc"):
        add_in(clone, (f"t{value}", value))
    tools = [start("history", "sync", cwd=f"../{clone}") for clone in "abc"]
    assert [tool.wait(120) for tool in tools] == [0] * 3
    assert sync_in("a") == [0, 1, 2]


def remove_notes(rev="HEAD", refs=OUR_REFS):
    git("config", "user.name", os.urandom(4).hex())  # or two clones could make the very same commit
    for ref in refs:
        git("notes", "--ref", ref, "remove", "--ignore-missing", rev)


def test_lines_that_were_fetched_without_their_records_are_not_doubled():
    clones("ab")
    add_in("a", ("t1", 1))
    sync_in("a")
    os.chdir("../b")
    git("fetch", "-q", "origin", "refs/notes/perf:refs/notes/perf")
    add_in("b", ("t2", 2))
    assert sync_in("b") == sync_in("a") == [1, 2]


def test_equal_lines_of_the_driver_and_of_ours_are_each_a_sample():
    clones("abc")
    for clone, message in (("a", "first"), ("c", "second")):
        os.chdir(f"../{clone}")
        git("config", "user.name", message)
        allocates("HEAD", 7)
    os.chdir("../b")
    ghc_perf("history", "add", write_samples("../new.json", [[["T", "run", "rts stats", "bytes allocated"], 7]]))
    assert [sync_in(clone) for clone in "abcab"][2:] == [[7, 7, 7]] * 3


def test_what_was_removed_stays_removed_and_takes_nothing_else_along():
    clones("ab")
    add_in("a", ("t1", 1))
    sync_in("a"), sync_in("b")
    os.chdir("../a")
    remove_notes()
    add_in("a", ("t2", 1))
    add_in("b", ("u1", 5))
    assert [sync_in("b"), sync_in("a"), sync_in("b")] == [[1, 5], [1, 5], [1, 5]]
    records = git("notes", "--ref", "ghc-perf", "show")
    assert "batch//t1" not in records
    assert "batch//t2" in records


@pytest.mark.parametrize("of_a, of_b, added, outcome", [
    (OUR_REFS[:1], OUR_REFS[:1], [], [7]), (OUR_REFS[1:], OUR_REFS, [("t2", 7)], [7]),
    (OUR_REFS[1:], [], [("t2", 8)], [8])], ids=["records", "lines, and an equal sample", "lines"])
def test_removing_only_one_of_the_two_notes(of_a, of_b, added, outcome):
    clones("ab")
    add_in("a", ("t1", 7))
    for clone in "ab":
        sync_in(clone)
    for clone, refs in (("a", of_a), ("b", of_b)):
        os.chdir(f"../{clone}")
        remove_notes(refs=refs)
    for batch in added:
        add_in("b", batch)
    assert [sync_in(clone) for clone in "bab"][1:] == [outcome] * 2


def test_a_shallow_fetch_of_the_notes_doubles_nothing():
    clones("ab")
    for value in (1, 2):
        sync_in("b")
        os.chdir("../a")
        allocates("HEAD", value)
        sync_in("a")
    git("-C", "../b", "fetch", "-q", "--depth", "1", "origin", "+refs/notes/perf:refs/notes/ci/perf")
    assert sync_in("b") == sync_in("a") == [1, 2]


def test_a_damaged_line_that_both_sides_have_mended_stops_nothing():
    clones("ab")
    add_in("a", ("t1", 1))
    good = git("notes", "--ref", "ghc-perf", "show")
    git("notes", "--ref", "ghc-perf", "append", "-m", "a noisy machine")
    for clone in "ab":
        sync_in(clone)
        git("config", "user.name", clone)
        git("notes", "--ref", "ghc-perf", "add", "-f", "-m", good)
    add_in("b", ("t2", 2))
    assert [sync_in(clone) for clone in "aba"][1:] == [[1, 2]] * 2
    assert "noisy" not in git("notes", "--ref", "ghc-perf", "show")


def test_a_hook_may_store_results_while_the_notes_are_pushed():
    clones("a", "-c", "remote.origin.fetch=+refs/notes/*:refs/notes/*")
    add_in("a", ("t1", 1))
    later = write_samples("../later.json", [[["t", "size", "x"], 2]])
    script(".git/hooks/pre-push", f"{BUILD}/ghc-perf history add {later}")
    assert sync_in("a") == [1, 2]


def test_clones_that_sync_in_a_ring_run_git_only_a_few_times():
    clones("abc")
    for turn in range(8):
        for clone in "abc":
            add_in(clone, (f"t{clone}{turn}", turn))
            git("init", "-q", "--bare", f"../{clone}.copy")
            git("push", "-q", f"../{clone}.copy", *OUR_REFS)
        for clone, other in itertools.permutations("abc", 2):
            Path("../trace").unlink(missing_ok=True)
            ghc_perf("history", "sync", "--no-push", f"../{other}.copy", cwd=f"../{clone}",
                     env={"GIT_TRACE": Path("../trace").resolve()})
    assert sync_in("a") == sorted(list(range(8)) * 3)
    assert Path("../trace").read_text().count("merge-base") < 100


def test_only_the_two_refs_move_and_a_line_says_what_did():
    clones("ab", "-c", "push.followTags=true")
    add_in("a", ("t1", 1))
    git("tag", "-a", "-m", "private", "wip")
    git("update-ref", "refs/notes/ghc-perf-fetched/perf", "refs/notes/perf")  # as release 0.1.0 left it
    told = ghc_perf("history", "sync").stderr
    assert "received changes to the results of 0 commits; sent those of 1" in told
    add_in("b", ("t2", 2))
    assert "of 1 commit; did not send those of 1" in ghc_perf("history", "sync", "--no-push").stderr
    assert sync_in("b", "../a") == sync_in("a", "../b") == [1, 2]
    for place in ("a", "b", "hub"):
        assert git("-C", f"../{place}", "for-each-ref", "--format=%(refname)", "refs/notes").split() == OUR_REFS
    assert git("-C", "../hub", "tag") == git("-C", "../b", "tag") == ""


def test_a_refusal_gives_the_servers_reason():
    clones("a")
    add_in("a", ("t1", 1))
    script("../hub/hooks/pre-receive", "echo notes are not allowed here >&2; exit 1")
    assert "notes are not allowed here" in error_of("history", "sync")


def test_notes_on_commits_that_a_clone_lacks_pass_through_it():
    clones("ab")
    os.chdir("../a")
    private = commit()
    add_in("a", ("t1", 1))
    sync_in("a")
    add_in("b", ("t2", 2))
    assert sync_in("b") == [2]
    assert sync_in("a") == [1]
    assert len(git("-C", "../hub", "notes", "--ref", "perf", "list", private)) == 40


def test_watch_does_not_measure_what_another_machine_has():
    ids = cost_history(1, 2, 3)
    git("clone", "-q", "--bare", ".", "../hub")
    for clone in "ab":
        git("clone", "-q", "../hub", f"../{clone}")
    other = "cd ../a && ghc-perf history measure -q HEAD~1 && ghc-perf history sync -q"
    os.chdir("../a")
    ghc_perf("history", "measure", ids[0])
    ghc_perf("history", "sync")
    os.chdir("../b")
    ghc_perf("history", "watch", "--once", "--shell", "--after", other, env={"PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert os.listdir(".git/ghc-perf/logs") == [f"{ids[2]}.log"]
    assert [costs(rev) for rev in ids] == [[1], [2], [3]]


class Replica:
    """The model of a clone: the samples that it has ever seen, and those that it knows to be removed."""

    def __init__(self):
        self.seen, self.removed = set(), set()

    def learn(self, other):
        self.seen |= other.seen
        self.removed |= other.removed

    def samples(self, rev):
        return [sample for sample in self.seen - self.removed if sample[0] == rev]


def assert_holds(folder, replica, revs):
    os.chdir(f"../{folder}")
    for rev in revs:
        samples = replica.samples(rev)
        assert Counter(int(line[4]) for line in notes_of(rev)) == Counter(value for _, _, value in samples)
        batches = [line[0].split("batch//")[1][:len("b000")] for line in notes_of(rev, "ghc-perf")]
        assert sorted(batches) == sorted(name for _, name, _ in samples if name.startswith("b"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("GHC_PERF_SEEDS", 2))))
def test_three_clones_converge_on_a_model_of_their_samples(seed):
    rng = random.Random(seed)
    clones("abc")
    os.chdir("../repo")
    revs = [git("rev-parse", "HEAD"), commit()]
    model = {name: Replica() for name in ("a", "b", "c", "hub")}
    for name in model:
        git("-C", f"../{name}", "fetch", "-q", "../repo", "main:other")

    def sync(name, remote, push=True):
        os.chdir(f"../{name}")
        ghc_perf("history", "sync", f"../{remote}", *([] if push else ["--no-push"]))
        model[name].learn(model[remote])
        if push:
            model[remote].learn(model[name])
        assert_holds(name, model[name], revs)

    for step in range(50):
        name, rev = rng.choice("abc"), rng.choice(revs)
        event = rng.choice(["add"] * 4 + ["driver", "remove"] + ["sync"] * 3 + ["fetch"] * 3)
        os.chdir(f"../{name}")
        if event == "add":
            # Few values, so that different samples often have equal lines.
            value = rng.randint(1, 2)
            rows = [[["T", "meta", "batch", f"b{step:03}"], 1], [["T", "run", "rts stats", "bytes allocated"], value]]
            ghc_perf("history", "add", "--commit", rev, write_samples("../new.json", rows))
            model[name].seen.add((rev, f"b{step:03}", value))
        elif event == "driver":
            allocates(rev, 100 + step)
            model[name].seen.add((rev, f"d{step:03}", 100 + step))
        elif event == "remove":
            remove_notes(rev)
            model[name].removed |= set(model[name].samples(rev))
        else:
            sync(name, rng.choice([other for other in model if other != name]), push=event == "sync")
    for name in "abcab":
        sync(name, "hub")
    for name in model:
        assert_holds(name, model["hub"], revs)
    assert len({git("-C", f"../{name}", "rev-parse", *OUR_REFS) for name in model}) == 1
