"""heap: its censuses against the runtime's own figures, and its answers on heaps whose holders are known."""
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.heaps import class_named, collections_in, described, holders, samples_in, server, take_heap
from support.programs import GHC, NO_LEAK_CHECK, denying, haskell, preloading
from support.tool import TESTS, Results, error_of, ghc_perf, script

BUILDS = {
    "plain": lambda: (haskell("Zoo"), ""),
    "threaded": lambda: (haskell("Zoo", "-threaded"), "-N2"),
    "dynamic": lambda: (haskell("Zoo", "-dynamic"), ""),
    "stripped": lambda: (haskell("Zoo", strip=True), ""),
    "compacting": lambda: (haskell("Zoo"), "-c"),
    "three generations": lambda: (haskell("Zoo"), "-G3"),
    "another address": lambda: (haskell("Zoo"), "-xb0x5000000000"),
}
KINDS = {"thunk": r"THUNK.*|AP|AP_STACK|BLACKHOLE", "function": r"FUN.*|PAP", "stack": r"STACK"}


@pytest.mark.parametrize("build", BUILDS)
def test_each_census_has_the_live_bytes_that_the_runtime_reports(build):
    program, flags = BUILDS[build]()
    heap = take_heap("--rts-flags", f"-Sgc.txt {flags}", program, "50000")
    collections = collections_in("gc.txt")
    majors = [live for generation, live, _ in collections if generation == max(collections)[0]]
    large = [census["live_bytes"] for census in heap["censuses"] if census["live_bytes"] > 5e6]
    assert large
    for live in large:
        assert min(abs(live / major - 1) for major in majors) < 0.001
    # A collection is sure to get a census only if the heap is 5% larger than at any census before.
    assert 0.999 / 1.05 < heap["live_bytes"] / max(majors) < 1.001
    assert sum(each["bytes"] for each in heap["classes"]) == described(heap)["live_bytes"]
    assert heap["traced_bytes"] > 0.999 * described(heap)["live_bytes"]
    assert described(heap)["resident_bytes"] > heap["live_bytes"]
    assert heap["warnings"] == []


@pytest.mark.parametrize("build", ["plain", "threaded", "dynamic", "stripped"])
def test_classes_agree_with_those_of_the_runtime_in_the_same_run(build):
    program, flags = BUILDS[build]()
    heap = take_heap("--rts-flags", f"-hT -i0 -A8m {flags}", program, "50000")
    rows = [(label[2:], value) for label, value in Results("out.json").samples if label[1] == "heap profile"]
    kinds = {label[2]: label[1] for label, _ in rows if label[0] == "class"}
    samples = [{name.split(":", 1)[-1]: size for name, size in sample.items()} for sample in samples_in("Zoo.hp")]
    # The program's own performMajorGC and its last collection have no sample of the runtime's.
    sampled = [number for number in range(heap["described_census"]) if heap["censuses"][number]["live_bytes"] > 1e6]
    assert sampled
    for number in sampled:
        ours = {label[2]: value for label, value in rows if label[:2] == ("band", str(number))}
        constructors = {name: size for name, size in ours.items() if kinds[name] == "constructor"}
        theirs = next(sample for sample in samples if constructors.items() <= sample.items())
        for kind, bands in KINDS.items():
            expected = sum(size for name, size in theirs.items() if re.fullmatch(bands, name))
            found = sum(size for name, size in ours.items() if kinds[name] == kind)
            assert found == pytest.approx(expected, abs=0.001 * heap["censuses"][number]["live_bytes"])


def test_each_kind_of_root_is_found():
    heap = take_heap(haskell("Zoo"), "50000")
    assert class_named(heap, "Main.InStable")["paths"][0]["steps"] == ["Main.InStable", "GHC.Types.:", "stable pointer"]
    assert class_named(heap, "Main.InThread")["paths"][0]["steps"][-1] == "blocked thread"
    assert class_named(heap, "Main.InTVar")["paths"][0]["steps"][:3] == ["Main.InTVar", "GHC.Types.:", "TVar"]
    assert class_named(heap, "Main.InStable")["count"] == 50000
    assert class_named(heap, "ByteArray")["bytes"] == pytest.approx(10 * 50000, rel=0.1)


@pytest.mark.parametrize("source", [False, True], ids=["plain", "built by us"])
def test_a_lazy_accumulator_is_thunks_of_its_function_under_an_ioref(source):
    program = shutil.copy(TESTS / "programs/Acc.hs", ".") if source else haskell("Acc")
    first = take_heap(program, "1000000")["classes"][0]
    assert first["name"].startswith("thunk of Main.step")
    assert first["count"] == 1000000
    assert first["growth"] > 0
    steps = first["paths"][0]["steps"]
    assert steps[1] == "IORef"
    assert steps[2].startswith("frame of Main.")
    assert steps[3:] == ["main thread"]
    assert first["paths"][0]["freed"] == pytest.approx(first["bytes"], rel=0.001)
    report = " ".join(ghc_perf("show", "out.json").stdout.split())
    assert re.match(r"Heap of Acc.*? What grew from [\d.]+ s to [\d.]+ s \+[\d.]+ MB of thunk of Main.step", report)


@pytest.mark.parametrize("env", [dict, lambda: preloading("busy_analyser")], ids=["plain", "busy analyser"])
@pytest.mark.parametrize("threads, fate, early, late", [
    (0, "stay", 1, 1),
    (0, "stay", 40e6, 1),
    (0, "stay", 60e6, 1),  # This heap is too large for a copy of it to wait for the analyser.
    (30000, "stay", 1, 1),
    (30000, "stay", 1, 20e6),
    (10000, "end", 1, 12e6),
])
def test_a_chain_of_thunks_is_described_and_not_the_stack_that_it_becomes(threads, fate, early, late, env):
    heap = take_heap(haskell("Buried"), "300000", threads, fate, int(early), int(late), env=env())
    assert [each["count"] for each in heap["classes"] if each["name"].startswith("thunk of Main.step")] == [300000]
    assert heap["live_bytes"] > described(heap)["live_bytes"]


@pytest.mark.parametrize("size", [400000, 1500000])
def test_a_heap_that_is_under_evaluation_all_along_is_described_at_its_peak(size):
    heap = take_heap(haskell("Recurse"), size)
    assert described(heap)["live_bytes"] == heap["live_bytes"] > 50 * size


def test_lazy_values_are_thunks_under_the_map():
    first = take_heap(haskell("Leak"), "lazy")["classes"][0]
    assert first["kind"] == "thunk"
    assert first["paths"][0]["steps"][1] == "Data.Map.Internal.Bin"
    assert take_heap(haskell("Leak"), "strict")["live_bytes"] < 1e6


@pytest.mark.parametrize("flags", [[], ["-dynamic"]], ids=["static", "dynamic"])
def test_a_caf_is_named(flags):
    entries = class_named(take_heap(holders(*flags), "caf", "200000"), "Main.Entry")
    assert entries["paths"][0]["steps"] == ["Main.Entry", "GHC.Types.:", "CAF Main.table"]
    assert entries["paths"][0]["freed"] == pytest.approx(200000 * 48, rel=0.01)


def test_a_blocked_thread_is_the_holder_of_what_only_it_has():
    heap = take_heap(holders(), "blocked", "200000")
    assert {each["name"] for each in heap["classes"][:2]} == {"Main.Entry", "GHC.Types.:"}
    steps = heap["classes"][0]["paths"][0]["steps"]
    assert "waitWith" in steps[-2]
    assert steps[-1] == "blocked thread"


def test_dropping_one_of_two_holders_is_not_said_to_free_anything():
    entries = class_named(take_heap(holders(), "shared", "200000"), "Main.Entry")
    assert entries["paths"][0]["bytes"] == 200000 * 24
    assert entries["paths"][0]["freed"] < 1000
    assert "may free little" in " ".join(ghc_perf("show", "out.json").stdout.split())


def test_a_finalizer_is_held_by_the_runtime_and_not_by_who_has_its_weak_pointer():
    path = class_named(take_heap(holders(), "weak", "200000"), "Main.Entry")["paths"][0]
    assert path["steps"][-2:] == ["weak pointer", "runtime's list of weak pointers"]


def test_a_weak_cache_is_not_blamed_for_what_a_frame_holds():
    path = class_named(take_heap(holders(), "cache", "200000"), "Main.Entry")["paths"][0]
    assert path["steps"][-1] == "main thread"
    assert path["freed"] >= path["bytes"] == 200000 * 24


@pytest.mark.parametrize("other, words", [("1", "Main.Entry, held by"), ("160000", "Main.Entry, most of it held by")])
def test_a_holder_is_named_for_no_more_of_a_growth_than_it_has(other, words):
    for name, counts in [("less.json", ["50000", "1"]), ("more.json", ["300000", other])]:
        take_heap(holders(), "two", *counts)
        Path("out.json").rename(name)
    text = json.loads(ghc_perf("explain", "--format", "json", "less.json", "more.json").stdout)["findings"][0]["text"]
    assert words in text
    assert "main thread" in text


def test_finished_threads_are_held_by_what_has_their_ids():
    steps = class_named(take_heap(holders(), "finished", "5000"), "stack")["paths"][0]["steps"]
    assert steps[:4] == ["stack", "thread", "GHC.Conc.Sync.ThreadId", "GHC.Types.:"]
    assert steps[-1] == "main thread"


def test_a_compact_region_is_one_object_with_a_holder():
    region = class_named(take_heap(holders(), "compact", "200000"), "compact region")
    assert region["count"] == 1
    assert region["paths"][0]["bytes"] == region["bytes"] > 200000 * 48
    assert region["paths"][0]["steps"][-1] == "main thread"


def test_growth_is_not_blamed_on_a_larger_table_of_the_same_class():
    for name, count in [("less.json", "5000"), ("more.json", "20000")]:
        take_heap(holders(), "beside", count)
        Path("out.json").rename(name)
    growth = ghc_perf("show", "more.json").stdout.split("What grew")[1].split("class")[0]
    assert "Main.Entry, which is held in several ways" in " ".join(growth.split())
    text = json.loads(ghc_perf("explain", "--format", "json", "less.json", "more.json").stdout)["findings"][0]["text"]
    assert "held by IORef" in text
    assert "CAF" not in text


def test_a_program_that_blocks_our_signal_gets_no_late_census():
    done = ghc_perf("heap", "--format", "json", holders(), "deaf", "200000", env=NO_LEAK_CHECK, status=None)
    assert "the program blocks SIGURG" in done.stderr
    assert json.loads(done.stdout)["benchmarks"][0].get("heap", {"live_bytes": 0})["live_bytes"] < 1e6


@pytest.mark.parametrize("flag", ["-w", "-G1", "-xn"])
def test_a_running_process_whose_heap_cannot_be_walked_gets_no_invented_one(flag):
    with server(holders("-rtsopts"), "+RTS", flag, "-A128k") as process:
        assert "--by-runtime" in error_of("heap", "-p", process.pid, "--duration", "0.2", env=NO_LEAK_CHECK)


def test_pinned_fragmentation_shows_the_bytes_held_against_those_in_use():
    heap = take_heap(haskell("Pinned"), "pinned")
    first = heap["classes"][0]
    assert first["name"] == "pinned ByteArray"
    assert first["count"] == pytest.approx(100000, abs=5)
    assert first["bytes"] == heap["pinned_bytes"] > 300e6
    assert heap["pinned_in_use_bytes"] == pytest.approx(100000 * 24, rel=0.01)
    assert first["paths"][0]["steps"][2].startswith("Data.ByteString.Internal")
    assert "they are fragmented" in " ".join(ghc_perf("show", "out.json").stdout.split())


@pytest.mark.parametrize("flags", [[], ["-threaded"]], ids=["plain", "threaded"])
def test_attaching_to_a_leaking_server_names_the_leaking_function(flags):
    with server(holders(*flags)) as process:
        heap = take_heap("-p", process.pid, "--duration", "1")
    growing = max(heap["classes"], key=lambda each: each["growth"])
    assert growing["name"].startswith("thunk of Main.remember")
    assert growing["paths"][0]["steps"][1] == "IORef"
    assert class_named(heap, "Main.Entry")["growth"] == 0
    assert heap["censuses"][-1]["seconds"] > 0.9


def test_a_process_that_never_collects_gets_the_reason():
    with server(holders(), "idle") as process:
        assert "an idle one must be given work" in error_of("heap", "-p", process.pid, "--duration", "0.1",
                                                            env=NO_LEAK_CHECK)


@pytest.mark.parametrize("command", [["pandoc", "long.md", "-o", "long.html"], ["hledger", "-f", "long.journal", "bal"],
                                     ["shellcheck", "long.sh"], ["ghc", "-O", "-c", "Zoo.hs"]], ids=lambda c: c[0])
def test_real_programs_are_traced_to_their_roots(command):
    Path("long.md").write_text("# Title\n\nSome *text* with [a link](x) and `code`.\n\n" * 3000)
    Path("long.journal").write_text("".join(f"2020-01-01 p{i}\n  a:b{i % 50}  ${i}\n  c\n\n" for i in range(5000)))
    Path("long.sh").write_text("#!/bin/sh\n" + "".join(f'if [ "$1" = {i} ]; then echo "$2"; fi\n' for i in range(600)))
    shutil.copy(TESTS / "programs/Zoo.hs", ".")
    heap = take_heap("--rts-flags=-Sgc.txt", *command)
    assert heap["live_bytes"] > 5e6
    assert min(abs(heap["live_bytes"] / live - 1) for _, live, _ in collections_in("gc.txt")) < 0.001
    assert heap["traced_bytes"] > 0.99 * described(heap)["live_bytes"]
    assert heap["warnings"] == []


def test_a_plain_user_can_take_one(unprivileged):
    program = shutil.copy(haskell("Acc"), ".")
    assert take_heap(program, "300000", **unprivileged)["classes"][0]["count"] == 300000


def test_of_several_runs_the_last_is_kept():
    heap = take_heap("-w", "1", "-r", "2", haskell("Acc"), "300000")
    times = [census["seconds"] for census in heap["censuses"]]
    assert times == sorted(times)
    assert heap["classes"][0]["count"] == 300000


def check_fallback(heap, reason):
    assert any("the runtime's own (+RTS -hT)" in line and reason in line for line in heap["warnings"])
    assert class_named(heap, "main:Main.Entry")["paths"] == []
    assert heap["traced_bytes"] is None
    assert not Path("Holders.hp").exists()


@pytest.mark.parametrize("flags, args, reason", [
    ([], ["--rts-flags=-G1"], "-G1"),
    ([], ["--rts-flags=-xn"], "non-moving"),
    (["-with-rtsopts=--nonmoving-gc"], [], "non-moving"),
    (["-prof"], [], "-prof"),
])
def test_a_heap_that_cannot_be_walked_gets_the_censuses_of_the_runtime(flags, args, reason):
    check_fallback(take_heap("--interval", "1ms", *args, holders(*flags), "busy", "10000"), reason)


def test_so_does_the_non_moving_collector_among_the_arguments():
    heap = take_heap("--interval", "1ms", holders("-rtsopts"), "busy", "10000", "+RTS", "-xn")
    check_fallback(heap, "non-moving")
    assert any("copying collector took the place" in line for line in heap["warnings"])


def test_so_does_a_machine_without_ptrace():
    heap = take_heap("--interval", "1ms", holders("-rtsopts"), "busy", "10000", prefix=denying("ptrace"))
    check_fallback(heap, "ptrace is refused")


def test_so_does_an_unknown_ghc():
    version = subprocess.check_output([GHC, "--numeric-version"]).strip()
    unknown = b"7.".ljust(len(version), b"1")
    Path("Holders").write_bytes(holders().read_bytes().replace(version + b"\0", unknown + b"\0"))
    Path("Holders").chmod(0o755)
    check_fallback(take_heap("--interval", "1ms", "./Holders", "busy", "10000"), "is not known")
    assumed = take_heap("--assume-ghc", version.decode(), "./Holders", "blocked", "1000")
    assert class_named(assumed, "Main.Entry")["paths"]


def test_a_wrong_layout_gives_no_invented_heap():
    done = ghc_perf("heap", "--assume-ghc", "9.12", "--format", "json", haskell("Zoo"), "200", status=2,
                    env=NO_LEAK_CHECK)
    assert "no census can be trusted" in done.stderr
    assert "heap" not in json.loads(done.stdout)["benchmarks"][0]


def test_an_earlier_hp_file_is_not_overwritten():
    Path("Holders.hp").write_text("mine")
    assert "move that file away" in error_of("heap", "--by-runtime", holders(), "caf", "1")
    assert Path("Holders.hp").read_text() == "mine"


def test_other_programs_are_refused():
    assert "has no Haskell heap" in error_of("heap", "true")
    assert "give the Haskell program itself" in error_of("heap", script("two", f"{holders()} caf 1; true"))
