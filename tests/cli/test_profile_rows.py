"""The rows of a saved profile: their order means nothing, or else a change of it is refused."""
import csv
import json
import random
import re
from pathlib import Path

import pytest

from support.machine import need_event
from support.profiles import Pprof, profile, stack_id, work
from support.tool import error_of, ghc_perf, summary_of, write_samples

# The same frames occur under two activities, and some weights are equal.
STACKS = [("mutator", ("Main.main", "Main.go"), 0.5), ("mutator", ("Main.main", "memcpy"), 0.16),
          ("mutator", ("Main.main", "Main.also"), 0.16), ("gc", ("GarbageCollect", "evacuate"), 0.1),
          ("gc", ("Main.main", "memcpy"), 0.03), ("scheduler", ("schedule",), 0.05)]
SHARES = {"mutator": 0.82, "gc": 0.13, "scheduler": 0.05}
MARKER = [["P", "meta", "batch", "0123456789abcdef"], 1]
ORDERS = {
    "by label": lambda rows: sorted(rows),
    "by label, reversed": lambda rows: sorted(rows, reverse=True),
    "by value": lambda rows: sorted(rows, key=lambda row: row[1]),
    "by value, reversed": lambda rows: sorted(rows, key=lambda row: -row[1]),
    **{f"shuffled {seed}": lambda rows, seed=seed: random.Random(seed).sample(rows, len(rows)) for seed in range(4)},
}


def old_rows(stacks=STACKS, path=()):
    """A profile as release 0.1.0 wrote it."""
    rows = []
    for activity in dict.fromkeys(activity for activity, _, _ in stacks):
        own = [(frames, weight) for name, frames, weight in stacks if name == activity]
        rows.append((["activity", activity], round(sum(weight for _, weight in own), 9)))
        rows += [(["stack", *frames], weight) for frames, weight in own]
    rows.append((["quality", "samples"], 1000))
    return [[["P", "profile", *path, *label], value] for label, value in rows]


def new_rows():
    rows = [[["P", "profile", "total"], 1], *old_rows()]
    rows += [[["P", "profile", "during", activity, stack_id(frames)], weight] for activity, frames, weight in STACKS]
    return rows + [[["P", "profile", "rows"], len(rows) + 1]]


def without(rows, *parts):
    return [row for row in rows if not all(part in row[0] for part in parts)]


def save(path, rows):
    """Writes the rows in their order, in the encoding that the extension names."""
    if path.endswith(".json"):
        return write_samples(path, rows)
    ghc_perf("convert", write_samples("rows.json", rows), "-o", path)
    return path


def profile_of(path):
    [found] = [benchmark["profile"] for benchmark in summary_of(path) if "profile" in benchmark]
    return found


def shares_of(path):
    return {entry["name"]: entry["share"] for entry in profile_of(path)["activities"]}


def folded(path):
    lines = ghc_perf("convert", path, "--to", "folded").stdout.splitlines()
    return sorted((stack, int(weight)) for stack, weight in (line.rsplit(" ", 1) for line in lines))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("path", ["p.json", "p.tsv"])
def test_a_new_profile_reads_the_same_in_any_order(order, path):
    text = ghc_perf("show", "--all", save(path, new_rows())).stdout
    save(path, ORDERS[order](new_rows()))
    assert shares_of(path) == pytest.approx(SHARES)
    assert ghc_perf("show", "--all", path).stdout == text
    tags = {(sample.labels["activity"], sample.names): sample.value for sample in Pprof(path).samples}
    assert tags == {(activity, frames): round(weight * 1e9) for activity, frames, weight in STACKS}


@pytest.mark.parametrize("position", range(1, len(new_rows())))
def test_a_marker_among_the_rows_of_a_new_profile_is_refused(position):
    rows = sorted(new_rows())
    write_samples("p.json", [*rows[:position], MARKER, *rows[position:]])
    assert "sorted" in error_of("show", "p.json")
    assert "sorted" in error_of("explain", "p.json")
    assert "more than one batch" in error_of("convert", "p.json", "--to", "folded")


def test_two_profiles_that_were_sorted_together_are_refused():
    commands = [[["P", "meta", "command line", command], 1] for command in ("a", "b")]
    assert "are mixed" in error_of("show", write_samples("p.json", sorted(commands + new_rows() + new_rows())))
    assert "are mixed" in error_of("show", write_samples("p.json", old_rows() + old_rows(path=["event"])))


@pytest.mark.parametrize("rows", [old_rows() + new_rows(), new_rows() + old_rows()], ids=["old first", "new first"])
def test_an_old_profile_and_a_new_one_can_be_joined_without_meta_rows(rows):
    assert shares_of(write_samples("p.json", rows)) == pytest.approx(SHARES)
    assert profile_of("p.json")["total"] == pytest.approx(2)


@pytest.mark.parametrize("position", range(1, len(new_rows())))
def test_a_new_profile_that_was_cut_short_or_has_lost_any_row_is_refused(position):
    rows = new_rows()
    for remains in (rows[:position], rows[:position] + rows[position + 1:], rows[1:position] + rows[position + 1:-1]):
        write_samples("p.json", remains)
        assert "profile again" in error_of("show", "p.json")
        assert "profile again" in error_of("explain", "p.json")


@pytest.mark.parametrize("rows", [
    *(order(old_rows()) for order in ORDERS.values()), without(old_rows(), "evacuate"),
    without(old_rows(), "activity", "gc"), without(new_rows(), "evacuate"), sorted(without(new_rows(), "during", "gc")),
    [*without(old_rows(), "activity"), [["P", "profile", "gc phase", "copy"], 0.13]],
    new_rows()[:5], without(without(new_rows(), "scheduler"), "schedule"),
], ids=[*ORDERS, "no stack", "no activity", "new, no stack", "new, no during", "no activities",
        "new, cut short", "new, a whole activity gone"])
def test_lost_activities_are_refused_where_they_are_needed(rows):
    write_samples("p.json", rows)
    for command in (["show"], ["show", "--flamegraph", "out"], ["explain"], ["convert", "--to", "pprof", "-o", "out"]):
        message = error_of(*command, "p.json")
        assert "do not add up" in message
        assert "profile again" in message
    assert not Path("out").exists()
    expected = {}
    for label, weight in rows:
        if label[2] == "stack":
            expected[";".join(label[3:])] = expected.get(";".join(label[3:]), 0) + round(weight * 1e6)
    assert folded("p.json") == sorted(expected.items())
    ghc_perf("convert", "p.json", "--to", "speedscope")


def test_a_profile_that_keeps_only_the_during_row_of_an_activity_is_refused():
    write_samples("p.json", without(without(without(new_rows(), "total"), "activity", "scheduler"), "schedule"))
    for command in (["show"], ["show", "--flamegraph", "out"], ["explain"], ["convert", "--to", "pprof", "-o", "out"]):
        assert "has lost rows" in error_of(*command, "p.json")
    assert not Path("out").exists()
    remaining = [(";".join(frames), round(weight * 1e6)) for name, frames, weight in STACKS if name != "scheduler"]
    assert folded("p.json") == sorted(remaining)


def test_an_untouched_old_profile_keeps_its_activities():
    assert shares_of(write_samples("p.json", old_rows())) == pytest.approx(SHARES)


@pytest.mark.parametrize("order", ORDERS)
def test_an_old_profile_of_one_activity_reads_right_in_any_order(order):
    write_samples("p.json", ORDERS[order](old_rows(STACKS[:3])))
    assert shares_of("p.json") == pytest.approx({"mutator": 1})


@pytest.mark.parametrize("path, unit, heading, pprof_type", [
    ([], "seconds", "2.000 s of CPU time", ("cpu", "nanoseconds")),
    (["bytes"], "bytes", "2 B allocated", ("alloc_space", "bytes")),
    (["event"], "events", "2 events", ("events", "count")),
])
def test_the_unit_is_in_the_rows(path, unit, heading, pprof_type):
    write_samples("p.json", old_rows([("mutator", ("f",), 2)], path))
    assert profile_of("p.json")["unit"] == unit
    assert profile_of("p.json")["total"] == 2
    assert heading in ghc_perf("show", "p.json").stdout
    assert Pprof("p.json").sample_type == pprof_type


def test_old_names_give_files_and_lines():
    places = {"Main.step (Main.hs:54)": ("Main.hs", 54), "Main.<local+0x40> (My File.hs:7)": ("My File.hs", 7),
              "Main.plain": (None, None), "f(int (*)(long))": (None, None), "[libc.so.6+0x10]": (None, None)}
    write_samples("p.json", old_rows([("mutator", tuple(places), 1)]))
    assert {entry["name"]: (entry["file"], entry["line"]) for entry in profile_of("p.json")["functions"]} == places
    [sample] = Pprof("p.json").samples
    assert {frame.name: (frame.file, frame.line) for frame in sample.frames} == places
    assert sample.frames[0].start_line == 54


def test_pprof_has_the_lines_of_a_leaf_only_where_they_are_certain():
    stacks = [("a", "one_caller"), ("a", "one_line"), ("b", "one_line"), ("a", "unsure"), ("b", "unsure")]
    lines = {"f.c:1 in one_caller": 0.5, "f.h:2 in one_caller": 0.25, "f.c:3 in one_line": 2,
             "f.c:4 in unsure": 1, "f.c:5 in unsure": 1}
    rows = old_rows([("mutator", stack, 1) for stack in stacks])
    write_samples("p.json", rows + [[["P", "profile", "line", line], weight] for line, weight in lines.items()])
    found = {(*sample.names, sample.frames[-1].file, sample.frames[-1].line): sample.value / 1e9
             for sample in Pprof("p.json").samples}
    assert found == {("a", "one_caller", "f.c", 1): 0.5, ("a", "one_caller", "f.h", 2): 0.25,
                     ("a", "one_caller", None, None): 0.25, ("a", "one_line", "f.c", 3): 1,
                     ("b", "one_line", "f.c", 3): 1, ("a", "unsure", None, None): 1, ("b", "unsure", None, None): 1}


@pytest.mark.parametrize("order", ORDERS)
def test_pprof_has_the_lines_that_a_new_profile_states(order):
    parts = {("mutator", 4): 0.1, ("mutator", 5): 0.05, ("gc", 5): 0.03}
    rows = new_rows()
    rows += [[["P", "profile", "at", activity, stack_id(["Main.main", "memcpy"]), f"m.c:{line}"], weight]
             for (activity, line), weight in parts.items()]
    rows += [[["P", "profile", "line", "m.c:4 in memcpy"], 0.1], [["P", "profile", "line", "m.c:5 in memcpy"], 0.08],
             [["P", "profile", "frame", "memcpy", "kind=native", "place=m.c:2"], 1]]
    samples = Pprof(write_samples("p.json", ORDERS[order](rows))).samples
    found = {(sample.labels["activity"], sample.frames[-1].line): sample.value / 1e9
             for sample in samples if sample.names[-1] == "memcpy"}
    assert found == {**parts, ("mutator", None): 0.01}


@pytest.mark.parametrize("described, caller", [(False, "Libc.like"), (True, "Main.go")])
def test_explain_knows_haskell_by_the_kind_of_a_frame(described, caller):
    rows = old_rows([("foreign", ("Main.go", "Libc.like", "Matrix::solve(float, ...)", "memcpy"), 1)])
    if described:
        rows.append([["P", "profile", "frame", "Libc.like", "kind=native", "package=libc.so.6"], 1])
        rows.append([["P", "profile", "rows"], len(rows) + 1])
    text = " ".join(ghc_perf("explain", write_samples("p.json", rows)).stdout.split())
    assert f"mostly under {caller})" in text


def test_explain_does_not_call_a_haskell_program_foreign_for_want_of_activities():
    figures = {("process", "wall_seconds"): 1, ("process", "cpu_seconds"): 1,
               ("rts stats", "mut_cpu_seconds"): 0.9, ("rts stats", "GC_cpu_seconds"): 0.1}
    rows = [[["P", "run", *name], value] for name, value in figures.items()] + without(old_rows(), "activity")
    findings = json.loads(ghc_perf("explain", "--format", "json", write_samples("p.json", rows)).stdout)["findings"]
    assert findings[0]["id"] == "mutator"
    assert findings[0]["share"] == pytest.approx(0.9)


def test_the_rows_of_a_real_profile():
    need_event("cpu-clock")
    taken = profile(work(), "gc", "0.5")
    rows = json.loads(Path("out.json").read_text())
    own = [(label[2:], value) for label, value in rows if label[1] == "profile"]
    assert taken.rows["rows",] == len(own)
    assert own[0] == (["total"], pytest.approx(taken.total))
    described = {label[1]: label[2:] for label, _ in own if label[0] == "frame"}
    assert set(described) == {frame for stack, _ in taken.stacks for frame in stack}
    assert "kind=runtime" in described["GarbageCollect"]
    assert described["Data.Map.Internal.balanceL"][:3] == ["kind=haskell", "name=balanceL", "module=Data.Map.Internal"]

    # The order of the rows still says what the `during` rows say.
    by_order = {}
    for label, value in own:
        if label[0] == "activity":
            activity = label[1]
        elif label[0] == "stack":
            by_order[activity, stack_id(label[1:])] = value
    assert by_order == {tuple(label[1:]): value for label, value in own if label[0] == "during"}

    expected = profile_of("out.json")
    assert shares_of("out.json") == pytest.approx(taken.activities, abs=1e-5)
    for name, order in ORDERS.items():
        bare = [row for row in rows if row[0][1] != "meta"]
        assert profile_of(write_samples("p.json", order(bare))) == expected, name
        done = ghc_perf("show", "--format", "json", write_samples("p.json", order(rows)), status=None)
        if done.returncode:
            assert "sorted" in done.stderr
        else:
            assert profile_of("p.json")["functions"] == expected["functions"], name
            assert profile_of("p.json")["activities"] == expected["activities"], name

    ghc_perf("convert", "out.json", "-o", "p.csv")
    with open("p.csv", newline="") as file:
        header, *lines = csv.reader(file)
    with open("p.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *sorted(lines)])
    assert profile_of("p.csv") == expected


def test_a_profile_of_events_names_its_event_without_meta_rows():
    need_event("page-faults")
    profile("--on", "page-faults", work(), "gc", "0.2")
    rows = json.loads(Path("out.json").read_text())
    found = profile_of(write_samples("p.json", sorted(row for row in rows if row[0][1] != "meta")))
    assert found == profile_of("out.json")
    assert found["unit"] == "events"
    assert re.fullmatch("page-faults(:u)?", found["event"])
