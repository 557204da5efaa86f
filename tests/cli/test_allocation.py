"""profile --on allocation, on programs whose shares are known, and against the runtime's own total."""
import json
import re
import shutil
from statistics import median

import pytest

from support.heaps import holders, server
from support.profiles import Profile
from support.programs import NO_LEAK_CHECK, denying, haskell, preloading
from support.tool import error_of, ghc_perf, measure, summary_of


def allocation(*args, **options):
    results = measure("--on", "allocation", "--stdout", "null", *args, command="profile", env=NO_LEAK_CHECK, **options)
    return Profile(results, "bytes")


def allocation_of_server(*command, seconds):
    with server(*command) as process:
        results = measure("--on", "allocation", "-p", process.pid, "--duration", seconds, command="profile",
                          env=NO_LEAK_CHECK)
    return Profile(results, "bytes")


def share_of(taken, name):
    return taken.share(lambda stack: any(name in frame for frame in stack))


def against_runtime(taken):
    return taken.total / sum(taken.results.rts())


# With 10,922 cells, a round of Split allocates just what a nursery of 1 MiB holds.
@pytest.mark.accuracy
@pytest.mark.parametrize("mode, cells, flags", [
    ("small", 40000, "-A1m"), ("large", 40000, "-A1m"), ("pinned", 40000, "-A1m"), ("mixed", 40000, "-A1m"),
    ("small", 10922, "-A1m"), ("small", 10880, "-A1m"), ("small", 1000, "-A64m"),
])
def test_split_gives_three_quarters_in_each_mode(mode, cells, flags):
    # The share's standard deviation is then under 0.007, so chance alone does not reach the tolerance.
    rounds = (240 if mode == "pinned" else 160) * 10**6 // cells
    taken = allocation("-F", "3000", "--rts-flags", flags, haskell("Split"), mode, rounds, cells)
    assert share_of(taken, "hungry") == pytest.approx(0.75, abs=0.03)
    assert share_of(taken, "busy") == pytest.approx(0.25, abs=0.03)
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags", ["-N1", "-N2", "-N4", "-N2 -A32m -n4m"])
def test_threads_are_sampled_on_every_capability(flags):
    taken = allocation("-F", "3000", "--rts-flags", flags, haskell("Allocate", "-threaded"), "threads", "5000")
    assert share_of(taken, "greedy") == pytest.approx(0.75, abs=0.05)
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("prefix", [lambda: [], lambda: denying("perf_event_open")], ids=["perf", "ptrace"])
def test_one_huge_array_among_small_objects_is_never_missed(prefix):
    taken = allocation(haskell("Allocate"), "huge", "1000", prefix=prefix())
    assert share_of(taken, "huge") * taken.total == pytest.approx(480e6, rel=0.001)
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)


@pytest.mark.accuracy
def test_pinned_and_unpinned_arrays_that_leave_their_blocks_half_empty():
    taken = allocation("-F", "3000", haskell("Allocate"), "odds", "5000000")
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)
    assert share_of(taken, "unpinned") == pytest.approx(0.5, abs=0.06)


def test_a_huge_array_just_after_many_large_ones_counts_once():
    taken = allocation(haskell("Allocate"), "burst", "300000000")
    assert share_of(taken, "huge") * taken.total == pytest.approx(300e6, rel=0.001)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags", ["-N1 -A32m", "-N8 -qg", "-N4 -qg -A64m"])
def test_large_objects_keep_their_share_among_many_nurseries(flags):
    taken = allocation("--rts-flags", flags, haskell("Allocate", "-threaded"), "buffers", "8000")
    assert share_of(taken, "buffer") == pytest.approx(0.25, abs=0.03)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags", ["-N1 -A32m", "-N1 -A128m", "-N2 -qg -A32m"])
def test_each_phase_around_a_rush_of_large_objects_keeps_its_bytes(flags):
    taken = allocation("-F", "3000", "--rts-flags", flags, haskell("Allocate", "-threaded"), "phases", "10000")
    for name in ["greedy", "modest"]:
        assert share_of(taken, name) * taken.total == pytest.approx(216e6, rel=0.25)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags", ["-N2", "-N2 -A64m", "-N4 -A32m"])
def test_a_rush_on_one_capability_leaves_the_shares_of_both_right(flags):
    taken = allocation("-F", "3000", "--rts-flags", flags, haskell("Allocate", "-threaded"), "rivals", "6000")
    assert share_of(taken, "greedy") == pytest.approx(0.6, abs=0.05)
    assert share_of(taken, "modest") == pytest.approx(0.2, abs=0.05)


@pytest.mark.accuracy
@pytest.mark.parametrize("flags", ["-N16 -qg -A16m", "-N8 -A32m"])
def test_idle_capabilities_leave_the_lanes_to_the_busy_one(flags):
    taken = allocation("--rts-flags", flags, haskell("Allocate", "-threaded"), "sequence", "4000")
    assert share_of(taken, "greedy") == pytest.approx(0.5, abs=0.05)
    assert against_runtime(taken) == pytest.approx(1, abs=0.1)


def test_scaled_samples_claim_no_more_precision_than_equal_ones_would_have():
    taken = allocation("--rts-flags", "-N32 -qg -A16m", haskell("Allocate", "-threaded"), "sequence", "300")
    assert taken.total ** 2 / taken.rows["quality", "squared weights"] <= taken.rows["quality", "samples"]


@pytest.mark.parametrize("flags", ["-N1", "-N1 -A32m", "-N2 -qg"])
def test_bytes_that_no_block_shows_are_charged_to_nobody(flags):
    taken = allocation("--rts-flags", flags, haskell("Allocate", "-threaded"), "compact", "200")
    assert taken.total < 0.5 * sum(taken.results.rts())
    assert "Do not trust these shares" in ghc_perf("show", "out.json").stdout


def test_a_run_that_ends_within_its_first_cycle_of_many_nurseries():
    runs = [allocation("--rts-flags", "-N4 -A64m", haskell("Allocate", "-threaded"), "lazily", "1000")
            for _ in range(3)]
    # On a busy machine, so short a run is now and then sampled too thinly. It must then say how much it missed.
    assert median(against_runtime(taken) for taken in runs) == pytest.approx(1, abs=0.25)
    for taken in runs:
        missed = taken.rows.get(("quality", "unsampled"), 0)
        assert taken.total + missed == pytest.approx(sum(taken.results.rts()), rel=0.1)
        assert taken.share(lambda stack: stack[-1].startswith("Main.")) > 0.9


@pytest.mark.accuracy
def test_code_that_wants_more_than_a_block_at_once_leaves_the_total_right():
    taken = allocation("-F", "3000", haskell("Allocate"), "wide", "100000")
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)


def test_a_profile_that_is_far_from_the_total_says_so_and_explains_nothing():
    for name, count in [("a.json", "1"), ("b.json", "30000")]:
        done = ghc_perf("profile", "--on", "allocation", "-o", name, haskell("Allocate"), "only-wide", count,
                        env=NO_LEAK_CHECK)
        assert ("Do not trust these shares" in done.stdout) == (name == "b.json")
    assert explained("a.json", "b.json")["allocators"] == []


def test_the_leaf_is_haskell_code_and_not_the_runtime():
    taken = allocation(haskell("Allocate"), "lazily", "5000")
    assert taken.share(lambda stack: stack[-1].startswith("Main.")) > 0.99
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("build", [lambda: haskell("Split", "-dynamic"), lambda: haskell("Split", strip=True),
                                   lambda: haskell("Split", "-prof")], ids=["dynamic", "stripped", "profiling"])
def test_other_builds_have_the_total_of_the_runtime(build):
    assert against_runtime(allocation(build(), "mixed", "300", "40000")) == pytest.approx(1, abs=0.05)


def test_a_plain_user_can_sample(unprivileged):
    taken = allocation(shutil.copy(haskell("Split"), "."), "small", "300", "40000", **unprivileged)
    assert against_runtime(taken) == pytest.approx(1, abs=0.05)


def test_reports_and_exports_count_bytes():
    taken = allocation("-r", "2", "-w", "1", haskell("Split"), "small", "100", "40000")
    report = " ".join(ghc_perf("show", "--flamegraph", "flames.html", "out.json").stdout.split())
    assert re.search(r"Profile of Split: [\d.]+ MB allocated", report)
    assert re.search(r"The RTS's own total is 768\.\d MB, beside [\d.]+ MB here", report)
    assert summary_of("out.json")[0]["profile"]["unit"] == "bytes"
    folded = ghc_perf("convert", "--to", "folded", "out.json").stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in folded) == pytest.approx(taken.total, rel=1e-6)


def test_a_running_server_can_be_sampled():
    taken = allocation_of_server(holders("-threaded", "-with-rtsopts=-A128k"), seconds=1)
    assert share_of(taken, "Main.") > 0.5


@pytest.mark.parametrize("flags", ["-A512m", "-N4 -A128m"])
def test_a_server_is_sampled_before_its_next_collection(flags):
    program = haskell("Allocate", "-threaded", f"-with-rtsopts=-I0 {flags}")
    taken = allocation_of_server(program, "server", "10000", seconds=2)
    assert share_of(taken, "greedy") == pytest.approx(0.75, abs=0.1)


def test_a_capability_is_found_behind_many_threads_of_another():
    program = haskell("Allocate", "-threaded", "-with-rtsopts=-I0 -N4 -A128m")
    taken = allocation_of_server(program, "crowd", "400", seconds=2)
    assert share_of(taken, "greedy") > 0.4
    assert share_of(taken, "modest") > 0.1


@pytest.mark.accuracy
def test_a_server_that_works_in_bursts_is_calibrated_before_its_next_collection():
    program = haskell("Allocate", "-threaded", "-with-rtsopts=-I0 -N8 -A256m")
    taken = allocation_of_server(program, "bursts", "100000", seconds=4)
    assert share_of(taken, "greedy") == pytest.approx(0.75, abs=0.07)


@pytest.mark.accuracy
def test_a_capability_that_is_added_late_is_sampled_before_the_next_collection():
    taken = allocation("--rts-flags", "-N2 -A256m -I0 -qg", haskell("Allocate", "-threaded"), "growing", "200")
    assert share_of(taken, "greedy") == pytest.approx(2 / 3, abs=0.1)


@pytest.mark.accuracy
def test_a_capability_that_is_added_among_many_threads_is_soon_found():
    taken = allocation("-r", "4", haskell("Allocate", "-threaded"), "growing-crowd", "2000")
    assert against_runtime(taken) == pytest.approx(1, abs=0.1)


def test_a_server_is_checked_against_the_counts_of_its_capabilities():
    program = haskell("Allocate", "-threaded", "-with-rtsopts=-I0 -N2 -qg")
    taken = allocation_of_server(program, "compacting-server", "1000", seconds=2)
    assert taken.rows["quality", "unsampled"] > taken.total
    report = " ".join(ghc_perf("show", "out.json").stdout.split())
    assert "Do not trust these shares" in report
    assert "more was counted but not sampled" in report


@pytest.mark.parametrize("warmups", [0, 1])
def test_each_run_is_sampled_from_its_start_although_the_tracer_lags(warmups):
    results = measure("--on", "allocation", "-w", warmups, "-r", "3", haskell("Allocate"), "burst", "8000",
                      command="profile", env=preloading("lagging_tracer"))
    taken = Profile(results, "bytes")
    # Each of a run's 100 buffers is a large object, so it is counted with its exact size.
    buffers = sum(size for stack, size in taken.stacks if any("buffer" in frame for frame in stack))
    assert buffers == pytest.approx(3 * 100 * 240000, rel=0.001)


def explained(*operands):
    return json.loads(ghc_perf("explain", "--format", "json", *operands, env=NO_LEAK_CHECK).stdout)


def test_explain_names_the_functions_whose_allocation_grew():
    program = haskell("Allocate")
    explanation = explained("-r", "3", f"{program} lazily 1", f"{program} huge 300")
    assert "Main.greedy" in explanation["allocators"][0]["name"]
    assert explanation["allocators"][0]["new"] == pytest.approx(600 * 720000, rel=0.1)
    assert any("Its extra bytes come from" in finding["text"] for finding in explanation["findings"])


def test_explain_names_no_function_between_two_profiles_of_one_program():
    for name in ["a.json", "b.json"]:
        ghc_perf("profile", "--on", "allocation", "-o", name, haskell("Split"), "small", "100", "40000",
                 env=NO_LEAK_CHECK)
    assert explained("a.json", "b.json")["allocators"] == []


def test_what_cannot_be_sampled_gets_the_reason():
    assert "was not built by GHC" in error_of("profile", "--on", "allocation", "true")
    assert "ptrace is refused" in error_of("profile", "--on", "allocation", haskell("Split"), prefix=denying("ptrace"),
                                           env=NO_LEAK_CHECK)
