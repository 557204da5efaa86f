"""The commands `events` and `doctor`."""
import errno
import functools
import json
import os
import shutil

import pytest

from support.programs import NO_LEAK_CHECK, denying, empty, fake_kernel, haskell
from support.sysfs import ALDER_LAKE
from support.tool import error_of, ghc_perf, measure, script

CPUS = "/sys/devices/system/cpu"


def listing(command, key, *args, **options):
    entries = json.loads(ghc_perf(command, "--format", "json", *args, **options).stdout)[key]
    return {entry["name"]: entry for entry in entries}


events = functools.partial(listing, "events", "events")
doctor = functools.partial(listing, "doctor", "checks")


def test_events_says_what_a_run_then_finds():
    listed = {name: event for name, event in events().items() if event["source"] == "generic"}
    results = measure("--passes", "-e", ",".join(listed), "sleep", "0.01")
    assert {event["label"] for event in listed.values() if event["available"]} == results.names("run", "perf")
    for event in listed.values():
        assert event["description"]
        assert event["available"] != bool(event["reason"])


def test_events_by_pattern():
    assert set(events("M*-faults")) == {"minor-faults", "major-faults"}
    assert "branch-misses" in events("mispredicted")
    assert "no event matches" in ghc_perf("events", "zzz", status=1).stderr
    assert "cpu_core/mem_loads/" in events("cpu_core/", env=fake_kernel(ALDER_LAKE, reading="1,1,1"))


@pytest.mark.parametrize("command", ["events", "doctor"])
def test_they_fit_the_screen_and_change_nothing(command):
    assert max(map(len, ghc_perf(command).stdout.splitlines())) <= 80
    assert ghc_perf(command, "--format", "markdown").stdout.startswith("| ")
    assert os.listdir() == []


def machine(watchdog, governor, no_turbo, smt, load):
    return fake_kernel({"/proc/sys/kernel/nmi_watchdog": watchdog, f"{CPUS}/intel_pstate/no_turbo": no_turbo,
                        f"{CPUS}/cpu0/cpufreq/scaling_governor": "performance", f"{CPUS}/smt/active": smt,
                        f"{CPUS}/cpu1/cpufreq/scaling_governor": governor, "/proc/loadavg": f"{load} 0 0 1/1 1"})


def test_noise_and_its_cures():
    cures = {"watchdog": "kernel.nmi_watchdog=0", "governor": "echo performance", "turbo": "no_turbo",
             "smt": "smt/control", "load": "ps "}
    noisy = doctor(env=machine(1, "powersave", 0, 1, 3.5))
    for name, cure in cures.items():
        assert noisy[name]["state"] == "noise"
        assert cure in noisy[name]["cure"]
    quiet = doctor(env=machine(0, "performance", 1, 0, 0.01))
    for name in cures:
        assert quiet[name]["state"] == "ok"
        assert quiet[name]["cure"] is None
    shutil.rmtree("fake-root")
    assert doctor(env=fake_kernel({f"{CPUS}/online": "0"}))["turbo"]["state"] == "unknown"


def test_what_stands_in_the_way():
    contained = doctor(prefix=denying("perf_event_open"))
    assert "PERFMON" in contained["container policy"]["cure"]
    assert contained["perf_event_paranoid"]["cure"] is None
    paranoid = doctor(env=fake_kernel({"/proc/sys/kernel/perf_event_paranoid": 4}, errno=errno.EACCES))
    assert "paranoid=2" in paranoid["perf_event_paranoid"]["cure"]
    assert paranoid["container policy"]["state"] == "ok"
    assert "SYS_PTRACE" in doctor(prefix=denying("ptrace"), env=NO_LEAK_CHECK)["ptrace"]["cure"]
    assert "never run" in doctor(env=fake_kernel(reading="0,10,0"))["pmu"]["finding"]
    assert "install valgrind" in doctor(env={"PATH": "/nowhere"})["valgrind"]["cure"]
    assert "cpu_atom and cpu_core counts" in doctor(env=fake_kernel(ALDER_LAKE, reading="1,1,1"))["pmu"]["finding"]


def test_what_a_program_will_give():
    assert "from +RTS -s" in doctor(haskell("Probe"))["rts figures"]["finding"]
    assert doctor(haskell("Probe", "-rtsopts=none"))["rts figures"]["state"] == "lacking"
    assert doctor(haskell("Probe", "-debug"))["rts way"]["cure"] == "build it without -debug"
    assert doctor(haskell("Probe", strip=True))["link mode"]["state"] == "unknown"
    assert "not built by GHC" in doctor(empty())["program"]["finding"]
    assert "a script" in doctor(script("p", "touch ran"))["program"]["finding"]
    assert not os.path.exists("ran")
    assert "cannot run" in error_of("doctor", "./missing")
