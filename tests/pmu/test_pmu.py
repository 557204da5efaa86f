"""Tests the real ghc-perf on a real kernel's PMU driver, under QEMU. `make check-pmu` runs this."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.profiles import Profile
from support.tool import BUILD, Results, warnings_in

pytestmark = pytest.mark.skipif(not re.search(r"^ID=debian$", Path("/etc/os-release").read_text(), re.M),
                                reason="the arm64 kernel and libraries come from Debian's apt sources")


@pytest.fixture(scope="module")
def guest():
    folder = BUILD / "pmu"
    subprocess.run([Path(__file__).with_name("build.sh"), folder], check=True, env=os.environ)
    # With -icount each instruction takes one cycle, so the counts are exact whatever the host does.
    console = subprocess.run(
        ["qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a57", "-m", "512", "-icount", "shift=0,sleep=off",
         "-nographic", "-nic", "none", "-no-reboot", "-kernel", folder / "kernel", "-initrd", folder / "initrd",
         "-append", "console=ttyAMA0 loglevel=0 panic=-1"],
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=1200).stdout
    assert "@@ end end" in console, console[-3000:]
    parts = re.split(r"^@@ (\S+) (\S+)\n", console, flags=re.M)
    return dict(zip(zip(parts[1::3], parts[2::3]), parts[3::3]))


def case(guest, name):
    assert guest[name, "status"] == "0\n", guest[name, "stderr"]
    Path("out.json").write_text(guest[name, "out.json"])
    results = Results("out.json")
    results.warnings, results.stdout = warnings_in(guest[name, "stderr"]), guest[name, "stdout"]
    return results


def test_ten_million_more_turns_are_twenty_million_instructions(guest):
    short, long = (case(guest, name).perf("instructions:u") for name in ("short", "long"))
    assert [b - a for a, b in zip(short, long)] == [20_000_000] * 100


@pytest.mark.parametrize("where", ["thread", "fork"])
def test_threads_and_children_are_counted(guest, where):
    [short], [long] = (case(guest, f"{name}-{where}").perf("instructions:u") for name in ("short", "long"))
    assert long - short == pytest.approx(20_000_000, abs=200)  # a join may or may not have to wait


def test_twelve_events_are_marked_estimates_within_one_percent(guest):
    [exact] = case(guest, "alone").perf("instructions:u")
    results = case(guest, "multiplexed")
    names = results.names("run", "perf")
    assert len(names) == 12
    assert results.names("run", "perf coverage") == names
    assert all(results.perf(name) == [pytest.approx(exact, rel=0.01)] for name in names)
    assert all(0.1 < results.values("run", "perf coverage", name)[0] < 0.9 for name in names)
    assert "--passes" in results.warnings[0]
    assert results.stdout.count("is an estimate") == 12


def test_twelve_events_are_exact_with_passes(guest):
    alone, results = case(guest, "alone"), case(guest, "passes")
    names = results.names("run", "perf")
    assert len(names) == 12
    assert results.warnings == []
    assert results.context("estimated") == []
    for name in names:
        event = "cycles:u" if re.search("cycles|11", name, re.I) else "instructions:u"
        assert results.perf(name) == alone.perf(event) * 2, name
    assert len(results.process("wall_seconds")) == 2


def test_perf_gives_what_this_pmu_has_and_names_the_rest(guest):
    results = case(guest, "perf")
    assert results.names("run", "perf") == {"cycles", "instructions"}
    assert "IPC" in results.stdout
    assert results.perf("instructions")[0] > 2_000_000
    [warning] = results.warnings
    assert "cache-misses, branches, branch-misses unavailable: this CPU's PMU does not have" in warning


def test_a_plain_user_at_level_2(guest):
    results = case(guest, "level-2")
    assert results.names("run", "perf") == {"cycles:u", "instructions:u"}
    assert results.perf("instructions:u") == [pytest.approx(20_200_000, abs=20_000)]


def test_a_plain_user_at_level_3(guest):
    results = case(guest, "level-3")
    [warning] = results.warnings
    assert "is 3, and 2 is enough" in warning
    assert "sysctl kernel.perf_event_paranoid=2" in warning
    assert results.names("run", "perf") == set()
    assert results.process("wall_seconds")
    checks = {check["name"]: check for check in json.loads(guest["doctor-3", "stdout"])["checks"]}
    assert checks["perf_event_paranoid"]["cure"] == "sudo sysctl kernel.perf_event_paranoid=2"


def test_events_and_doctor_see_the_pmu(guest):
    opens = {event["name"]: event["available"] for event in json.loads(guest["events", "stdout"])["events"]}
    assert opens["instructions"]
    assert opens["INST_RETIRED"]
    assert opens["armv8_pmuv3/cpu_cycles/"]
    assert not opens["branches"]
    assert not opens["L1D_CACHE_REFILL"]  # This one would open, and always read 0.
    [pmu] = [check for check in json.loads(guest["doctor", "stdout"])["checks"] if check["name"] == "pmu"]
    assert pmu["state"] == "ok"
    assert "counts cycles, instructions; it lacks cache-misses" in pmu["finding"]


@pytest.mark.parametrize("name, method", [("profile", "997 Hz on CPU time"), ("profile-3", "by ptrace")])
def test_profiles_by_both_samplers(guest, name, method):
    taken = Profile(case(guest, name))
    assert method in taken.results.context("taken under sampling")[0]
    assert taken.under("start_thread", "turn") > 0.9
    assert taken.total == pytest.approx(0.6, rel=0.1)  # two instructions a turn, and a nanosecond each


def test_haskell_stacks_are_refused_clearly(guest):
    assert "works on x86-64 only" in guest["stacks", "stderr"]


def test_ptrace_leaves_system_calls_whole(guest):
    assert case(guest, "fragile").stdout.startswith("done\n")
    restless = case(guest, "restless")
    assert len(restless.process("wall_seconds")) == 10
    assert restless.context("ignored failure") == ["exit status 7"]
