"""--gc-trace, and the runtime's own files about memory: .hp files and eventlogs."""
import json
import re
import statistics
import subprocess
from pathlib import Path

import pytest

from support.heaps import collections_in, holders, samples_in
from support.programs import GHC_RELEASE, NO_LEAK_CHECK, allocation_in, haskell
from support.tool import error_of, ghc_perf, imported, measure, summary_of, write_samples

EVENTLOG = ["-eventlog"] if GHC_RELEASE < (9, 4) else []


def series(results, name):
    return [value for label, value in results.samples if label[1:3] == ("series", name)]


def pause(results, name):
    return results.values("run", "gc", f"{name}_pause_seconds")


def traced(*args):
    return measure("--gc-trace", "--stdout", "null", *args, env=NO_LEAK_CHECK)


@pytest.mark.parametrize("flags, args", [([], []), (EVENTLOG, []), ([*EVENTLOG, "-threaded"], ["--rts-flags=-N2"])],
                         ids=["default", "eventlog", "parallel"])
def test_the_trace_has_each_collection_of_the_report(flags, args):
    results = traced(*args, haskell("Leak", *flags), "lazy")
    minor, major = series(results, "gen_0_pause_seconds"), series(results, "gen_1_pause_seconds")
    assert [len(minor)] == results.rts("gen_0_collections")
    assert [len(major)] == results.rts("gen_1_collections")
    assert [max(series(results, "major_gc_live_bytes"))] == results.rts("max_bytes_used")
    assert pause(results, "max") == pytest.approx(results.rts("gen_1_max_pause_seconds"), abs=0.001)
    pauses = sorted(minor + major)
    assert sum(each <= pause(results, "p99")[0] for each in pauses) >= 0.99 * len(pauses)
    assert sum(each < pause(results, "p99")[0] for each in pauses) < 0.99 * len(pauses)
    assert pause(results, "median") == [statistics.median_low(pauses)]
    assert results.context("gc trace") == ["eventlog" if flags or not EVENTLOG else "+RTS -S"]
    assert results.context("rts flags") == [flag.split("=")[1] for flag in args]
    assert sorted(path.name for path in Path().iterdir()) == ["out.json"]


def test_a_program_with_an_eventlog_of_its_own_is_traced_by_the_listing():
    results = traced("--rts-flags=-l", haskell("Leak", *EVENTLOG), "strict")
    assert results.context("gc trace") == ["+RTS -S"]
    assert Path("Leak.eventlog").exists()
    assert pause(results, "median") == [0]
    assert "rounds pauses under 0.5 ms to 0" in summary_of("out.json")[0]["warnings"][0]


@pytest.mark.parametrize("in_child", [0, 3, 200])
def test_the_pauses_of_a_forked_child_never_pass_for_those_of_its_parent(in_child):
    results = traced(holders(*EVENTLOG), "fork", in_child)
    pauses = series(results, "gen_0_pause_seconds") + series(results, "gen_1_pause_seconds")
    if pauses:
        assert [len(pauses)] == results.rts("num_GCs")
    else:
        assert any("trace is not whole" in warning for warning in results.warnings)


def test_what_cannot_be_traced_gets_the_reason():
    assert "--gc-trace: true was not built by GHC" in error_of("--gc-trace", "true")
    assert "the program's own -s" in error_of("--gc-trace", "--rts-flags", "-l -s", haskell("Leak", *EVENTLOG), "lazy")


def test_a_gate_catches_longer_pauses():
    for name, mode in [("base.json", "strict"), ("new.json", "lazy")]:
        ghc_perf("--gc-trace", "-r", "5", "-o", name, haskell("Leak", *EVENTLOG), mode, env=NO_LEAK_CHECK)
    done = ghc_perf("compare", "--fail-above", "max_pause_seconds=100", "base.json", "new.json", status=1)
    assert re.search(r"max_pause_seconds .* regressed", done.stdout)
    ghc_perf("compare", "--fail-above", "max_pause_seconds=100", "new.json", "base.json")


def listed(path, seconds):
    rows = [[["T", "meta", "batch", path], 1], [["T", "meta", "gc trace", "+RTS -S"], 1]]
    for run in range(1, 6):
        rows += [[["T", "meta", "run"], run], [["T", "run", "gc", "p99_pause_seconds"], seconds]]
    return write_samples(path, rows)


@pytest.mark.parametrize("base, new, status, verdict", [
    (0.001, 0.001, 2, "inconclusive"), (0.001, 0.002, 2, "inconclusive"), (0.2, 0.2, 0, "unchanged"),
    (0.002, 0.02, 1, "regressed"), (0, 0, 2, "inconclusive"), (0, 0.02, 1, "regressed"),
])
def test_pauses_that_were_rounded_decide_nothing_within_their_rounding(base, new, status, verdict):
    done = ghc_perf("compare", "--format", "json", "--fail-above", "p99_pause_seconds=10", listed("a", base),
                    listed("b", new), status=status)
    assert json.loads(done.stdout)["rows"][0]["verdict"] == verdict


def run_blocked(*rts_flags, flags=EVENTLOG):
    subprocess.run([holders("-rtsopts", *flags), "blocked", "500000", "+RTS", "-i0", "-A4m", *rts_flags], check=True,
                   stdout=subprocess.DEVNULL)


def heap_in(path):
    return summary_of(path)[0]["heap"]


def test_a_hp_file_and_an_eventlog_of_one_run_give_its_samples():
    run_blocked("-hT", "-l", "-Sgc.txt")
    samples = samples_in("Holders.hp")
    for path in ["Holders.hp", "Holders.eventlog"]:
        heap = heap_in(path)
        assert [census["live_bytes"] for census in heap["censuses"]] == [sum(each.values()) for each in samples]
        assert {each["name"]: each["bytes"] for each in heap["classes"]} == max(samples, key=lambda s: sum(s.values()))
        assert heap["classes"][0]["kind"] == "constructor"
    results = imported("Holders.eventlog")
    assert series(results, "major_gc_live_bytes") == [live for gen, live, _ in collections_in("gc.txt") if gen == 1]
    assert pause(results, "max") == pytest.approx([max(each for _, _, each in collections_in("gc.txt"))], abs=0.001)
    assert results.rts() == allocation_in(Path("gc.txt").read_text())
    assert results.warnings == []
    assert heap_in("imported.json") == heap_in("Holders.eventlog")


def test_cost_centres_are_named():
    run_blocked("-hc", "-l", flags=["-prof", "-fprof-auto", *EVENTLOG])
    assert re.match(r"\(\d+\)entries/", heap_in("Holders.hp")["classes"][0]["name"])
    assert heap_in("Holders.eventlog")["classes"][0]["name"].startswith("Main.entries/")


@pytest.mark.skipif(GHC_RELEASE < (9, 2), reason="-hi came with GHC 9.2")
def test_info_tables_are_named_by_their_place():
    run_blocked("-hi", "-l", flags=["-finfo-table-map", "-fdistinct-constructor-tables"])
    names = [each["name"] for each in heap_in("Holders.eventlog")["classes"][:2]]
    assert any(re.fullmatch(r"constructor :: Entry in Main.entries \(Holders.hs:\d+:.*\)", name) for name in names)


@pytest.mark.parametrize("name", ["Holders.hp", "Holders.eventlog"])
def test_a_file_that_is_cut_short_gives_only_whole_samples_and_passes_no_gate(name):
    run_blocked("-hT", "-l")
    whole = Path(name).read_bytes()
    totals = [census["live_bytes"] for census in heap_in(name)["censuses"]]
    inside_sample = whole.rindex(b"main:Main.Entry")
    for length in [inside_sample, inside_sample + 5, inside_sample + 19, len(whole) - 30]:
        Path("cut").write_bytes(whole[:length])
        done = ghc_perf("show", "--format", "json", "cut")
        benchmark = json.loads(done.stdout)["benchmarks"][0]
        censuses = [census["live_bytes"] for census in benchmark["heap"]["censuses"]]
        assert censuses == totals[:len(censuses)]
        assert benchmark["partial"]
        assert "cut short" in done.stderr
    ghc_perf("compare", "--fail-above", "live_bytes=5", name, "cut", status=2)


def test_damaged_files_say_where():
    run_blocked("-hT", "-l")
    lines = Path("Holders.hp").read_text().splitlines(keepends=True)
    Path("bad.hp").write_text("".join([*lines[:8], "what is this\n", *lines[8:]]))
    assert "bad.hp:9: expected a name and a number of bytes" in error_of("show", "bad.hp")
    log = Path("Holders.eventlog").read_bytes()
    start = log.index(b"datb") + 4
    Path("bad.eventlog").write_bytes(log[:start] + b"\x7f\x7f" + log[start + 2:])
    assert f"damaged at byte {start}" in error_of("show", "bad.eventlog")
