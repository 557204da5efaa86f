"""More events than counters, hybrid CPUs and sysfs names, on fixture trees; and the host's own PMU."""
import os
import subprocess

import pytest

from support.machine import need_event
from support.programs import fake_kernel, haskell, loop, native
from support.sysfs import ALDER_LAKE, AMD, BIG_LITTLE
from support.tool import error_of, ghc_perf, lines_of, measure, script


def opened():
    """Returns (type, config, config1, whether it joined a group) for each hardware event that was opened."""
    rows = [tuple(map(int, line.split())) for line in lines_of("log")]
    return [(*row[:3], row[5]) for row in rows if row[0] != 1]


def test_the_hosts_pmu_agrees_with_perf_stat():
    for name in ("cycles", "instructions", "cache-misses", "branches", "branch-misses"):
        need_event(name)
    command = [str(loop()), "500000000"]
    results = measure("--passes", "-r", "3", "--perf", *command)
    assert results.warnings == []
    for name in results.names("run", "perf"):
        text = subprocess.run(["perf", "stat", "-x,", "-r3", "-e", name, *command], capture_output=True, text=True)
        theirs = sum(float(line.split(",")[0]) for line in text.stderr.splitlines() if line[:1].isdigit())
        ours = sorted(results.perf(name))[1]
        if "misses" in name:
            assert theirs / 10 < ours < theirs * 10  # Misses are few, and mostly the kernel's.
        else:
            assert ours == pytest.approx(theirs, rel=0.5 if "cycles" in name else 0.01)
    assert len(results.names("run", "perf")) == 5


def test_passes_count_each_exactly_and_keep_ratios_together():
    env = fake_kernel(reading="100,10,10", group_limit=2, log="log")
    events = "cache-misses,instructions,branches,cycles,branch-misses"
    results = measure("-r", "2", "--passes", "-e", events, "--rts", "off", script("p", "echo >> runs"), env=env)
    assert [(config, member) for _, config, _, member in opened()] == [(1, 0), (0, 1), (4, 0), (5, 1), (3, 0)]
    assert len(lines_of("runs")) == 6
    assert results.rounds == [1, 2]
    assert results.warnings == []
    assert results.perf("cache-misses") == [103, 103]
    assert len(results.process("wall_seconds")) == 2


def test_passes_add_no_run_when_all_fit():
    measure("--passes", "--perf", script("p", "echo >> runs"), env=fake_kernel(reading="1,1,1"))
    assert len(lines_of("runs")) == 1


def test_every_pass_is_the_same_run():
    results = measure("--passes", "--perf", "--prepare", "sh -c 'echo >> prepared'", haskell("Probe"), "x",
                      env=fake_kernel(reading="1,1,1", group_limit=2))
    assert results.stdout.count('["x"]') == len(lines_of("prepared")) == 3
    assert len(results.rts()) == 1
    assert results.stderr == ""


def test_a_failure_in_a_later_pass_fails_the_round():
    program = script("p", "echo >> runs; [ $(wc -l < runs) != 2 ]")
    env = fake_kernel(reading="1,1,1", group_limit=2)
    results = measure("-r", "2", "--passes", "--perf", program, env=env, status=1)
    assert results.rounds == [1, 2]
    assert len(results.perf("cycles")) == len(results.process("wall_seconds")) == 1


def test_without_passes_the_warning_names_them():
    [warning] = measure("-r", "2", "--perf", "true", env=fake_kernel(reading="9,10,4", group_limit=2)).warnings
    assert "40% coverage" in warning
    assert "--passes" in warning


def hybrid(tree, big, small, **more):
    """Returns the environment for a fake hybrid CPU. BIG and SMALL are the readings of its two kinds of core."""
    types = ("4", "10") if tree is ALDER_LAKE else ("8", "9")
    readings = {f"reading_{number}": reading for number, reading in zip(types, (big, small)) if reading}
    clocks = {"software": "1000,1000,1000", "software_0": "700,800,700", "software_1": "300,600,300"}
    return fake_kernel(tree, log="log", **readings, **{**clocks, **more})


@pytest.mark.parametrize("tree, events", [(ALDER_LAKE, [(0, 10 << 32), (0, 4 << 32)]),
                                          (BIG_LITTLE, [(8, 17), (9, 17)])])
def test_hybrid_cores_are_summed_and_never_scaled(tree, events):
    # Each PMU's own time enabled falls short of the run's 1000, as the kernel's does.
    results = measure("-r", "2", "-e", "cycles", "true", env=hybrid(tree, "7000,900,700", "500,600,300"))
    assert results.perf("cycles") == [7500, 7500]
    assert results.warnings == []
    assert results.context("estimated") == []
    assert [event[:2] for event in opened()] == events


def test_a_run_on_the_small_cores_alone():
    assert measure("-e", "cycles", "true", env=hybrid(ALDER_LAKE, "0,1000,0", "500,1000,1000")).perf("cycles") == [500]


def test_each_core_pmu_has_its_own_group():
    measure("-e", "cycles,instructions,r00c0", "true", env=hybrid(ALDER_LAKE, "1,1000,700", "1,1000,300"))
    assert opened() == [(0, 10 << 32, 0, 0), (0, 4 << 32, 0, 0), (0, 10 << 32 | 1, 0, 1), (0, 4 << 32 | 1, 0, 1),
                        (10, 0xc0, 0, 1), (4, 0xc0, 0, 1)]


def test_a_hybrid_count_that_missed_part_of_the_run_is_left_out():
    results = measure("--perf", "true", env=hybrid(ALDER_LAKE, "7000,700,350", "500,300,300", group_limit=2))
    assert results.names("run", "perf") == set()
    assert "--passes" in results.warnings[0]


def test_an_event_of_one_kind_of_core():
    env = hybrid(ALDER_LAKE, "7000,1000,700", "500,1000,300")
    results = measure("-e", "cpu_core/mem_loads/,cpu_atom/cycles/u,both,mem_loads", "true", env=env)
    assert results.perf("cpu_core/mem_loads/") == [7000]
    assert results.perf("cpu_atom/cycles/u") == [500]
    assert results.perf("both") == [7500]
    assert [event[:3] for event in opened()] == [(4, 0x1cd, 3), (0, 10 << 32, 0), (10, 0x3d, 0), (4, 0x3c, 0)]
    assert "name it cpu_core/mem_loads/" in results.warnings[0]


def test_an_event_that_one_core_pmu_refuses_is_not_half_counted():
    results = measure("-e", "cycles", "true", env=hybrid(ALDER_LAKE, "7000,1000,700", None))
    assert results.perf("cycles") == []
    assert "cpu_core/EVENT/" in results.warnings[0]


def test_an_arm_event_that_would_open_and_read_zero():
    results = measure("-e", "r03,r08", "true", env=hybrid(BIG_LITTLE, "1,1000,700", "1,1000,300"))
    assert results.names("run", "perf") == {"r08"}
    assert "does not have" in results.warnings[0]


def test_terms_fill_their_bits_and_scales_apply():
    name = "cpu/event=0x1c2,umask=3/"
    results = measure("-e", f"{name},slots", "true", env=fake_kernel(AMD, reading="5,1,1", log="log"))
    assert opened()[0][:2] == (4, 0x1000003c2)
    assert results.perf(name) == [5]
    assert results.perf("slots") == [10]


@pytest.mark.parametrize("name, message", [
    ("cpu/nothing/", "no event or term 'nothing'"), ("cpu/umask=0x100/", "does not fit"),
    ("cpu/event=x/", "not a number"), ("cpu/event=1", "expected PMU/EVENT/"), ("cpv/slots/", "did you mean 'cpu'?"),
    ("{cycles,faults}", "without braces"), ("cpu/umask=1,cycles/", "must come first"),
    ("cpu/cycles,umask=1/", "and alone"), ("cycles:h", "always read 0"),
])
def test_bad_sysfs_names(name, message):
    assert message in error_of("-e", name, "true", env=fake_kernel(AMD))


def test_another_machines_pmu_is_only_unavailable():
    assert "no PMU named cpu_atom" in measure("-e", "cpu_atom/cycles/", "true", env=fake_kernel(AMD)).warnings[0]


def test_one_kind_of_core_is_judged_by_the_time_spent_on_it():
    results = measure("-e", "cpu_core/cycles/", "true", env=hybrid(ALDER_LAKE, "300,1000,300", None))
    assert results.perf("cpu_core/cycles/") == []
    assert "left out" in results.warnings[0]
    results = measure("-e", "cpu_atom/cycles/", "true", env=hybrid(ALDER_LAKE, None, "0,1000,0", software_1="0,9,0"))
    assert results.perf("cpu_atom/cycles/") == [0]
    assert results.warnings == []


def test_a_raw_code_is_not_summed_over_unlike_cores():
    results = measure("-e", "r01b1", "true", env=hybrid(ALDER_LAKE, "1,1000,700", "1,1000,300"))
    assert results.perf("r01b1") == []
    assert "cpu_core/config=0x1b1/" in results.warnings[0]


def newer_libpfm():
    os.symlink(native("newer_libpfm", "-shared", "-fPIC"), "libpfm.so.4")
    return {"LD_LIBRARY_PATH": os.getcwd()}


def test_the_event_that_is_suggested_is_the_same_one_on_its_own_kind_of_core():
    env = {**hybrid(ALDER_LAKE, None, "7,1000,1000"), **newer_libpfm()}
    suggested = measure("-e", "OFFCORE_DEMAND:u", "true", env=env).warnings[0].split()[-1]
    assert suggested == "cpu_atom/config=0x1b7,config1=0x10001/u"
    measure("-e", suggested, "true", env=env)
    assert opened()[-1][:3] == (10, 0x1b7, 0x10001)


def test_a_raw_code_on_arm_is_for_the_user_to_place():
    [warning] = measure("-e", "r0c5", "true", env=fake_kernel(BIG_LITTLE, reading="1,1,1")).warnings
    assert "armv8_cortex_a53/config=0xc5/ or armv8_cortex_a72/config=0xc5/" in warning


def test_a_libpfm_that_is_newer_than_our_build_lists_all_its_events():
    assert "OFFCORE_DEMAND" in ghc_perf("events", "offcore", env=newer_libpfm()).stdout


def test_a_sliver_of_a_run_gives_no_estimate():
    assert measure("-e", "cycles", "true", env=fake_kernel(reading="5,10000000,1")).perf("cycles") == []
