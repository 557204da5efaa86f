"""explain tries a runtime flag before it advises it, and the advice works as it is printed."""
import re
import subprocess

import pytest

from support.explaining import QUICKLY, causes, explain, finding_of, run_as_printed, sample
from support.programs import haskell

pytestmark = pytest.mark.usefixtures("without_the_leak_check")

BRIEFLY = ("-r", "2", "--max-time", "1")


def linked_with(rts_flags, mode):
    return causes(mode, "-threaded", "-rtsopts", f"-with-rtsopts={rts_flags}")


def reported(pattern, report):
    """Returns the largest figure that PATTERN finds in a report of +RTS -s."""
    return max(float(figure.replace(",", "")) for figure in re.findall(pattern, report))


@pytest.mark.parametrize("mode, own_flags, cause, flags, figure, most_left", [
    ("churn", "-N2 -A32k", "parallel-gc", "-qg", r"Gen  0 +\d+ colls, +(\d+) par", 0),
    ("turns", "-N2 -qg", "contention", "-N1", r"using -N(\d+)", 0.5),
    ("churn", "-A16k", "gc-frequency", "-A16m", r"Gen  0 +(\d+) colls", 0.01),
    ("small-table", "-A1m -F1.1", "gc-copying", "-A64m -F4", r"([\d,]+) bytes copied", 0.25),
    ("pause", "-A1m", "gc-pauses", "--nonmoving-gc", r"Gen .* (?:colls|syncs),.* ([\d.]+)s", 0.5),
], ids=["qg", "N1", "A16m", "F4", "nonmoving"])
@pytest.mark.accuracy
def test_each_cure_is_tried_and_works_as_advised(mode, own_flags, cause, flags, figure, most_left):
    program = linked_with(own_flags, mode)
    first = explain(*BRIEFLY, program)["first"]
    assert first["id"] == cause
    assert first["cure"]["flags"] == flags.split()
    assert first["cure"]["helped"]
    assert f"Tried with {flags}: {-100 * first['cure']['change']:.0f}% " in first["text"]

    # The runtime's own report shows whether the printed command, and the advised link, have the effect.
    [advised] = re.findall(r"Add (.*) to -with-rtsopts", first["advice"])
    before = reported(figure, run_as_printed(f"GHCRTS=-s {program}"))
    assert before > 0
    for command in (first["command"], linked_with(f"{own_flags} {advised}", mode)):
        assert reported(figure, run_as_printed(f"GHCRTS=-s {command}")) <= most_left * before


@pytest.mark.accuracy
def test_the_pauses_in_which_the_nonmoving_collector_synchronises_count_against_it():
    first = explain(*BRIEFLY, linked_with("-N2 -qg", "pause stall"))["first"]
    assert first["cure"]["flags"] == ["--nonmoving-gc"]
    assert not first["cure"]["helped"]


@pytest.mark.accuracy
def test_the_nonmoving_collector_is_no_cure_for_a_program_that_has_it():
    first = explain(*BRIEFLY, f"{linked_with('-N2 -qg', 'stall')} +RTS --nonmoving-gc")["first"]
    assert first["id"] == "gc-pauses"
    assert first["cure"] is None
    assert "unsafe foreign call" in first["advice"]


def test_the_nonmoving_collector_without_threads_is_not_said_to_copy():
    # This collector leaves only the runtime's timed censuses, so the program must hold its data for a while.
    finding = finding_of(explain(*QUICKLY, causes("window +RTS --nonmoving-gc", "-rtsopts")), "gc-pauses")
    assert "while it marks" in finding["text"]
    assert "Link with -threaded" in finding["advice"]


@pytest.mark.accuracy
def test_the_idle_collector_is_cured_and_the_cure_works_as_advised():
    first = explain("-r", "1", sample("Idle", "", "-threaded"))["first"]
    cure = first["cure"]
    assert first["id"] == "major-gc"
    assert cure["flags"] == ["-I0"]
    assert cure["metric"] == "run//process//cpu_seconds"
    assert cure["low"] <= cure["change"] <= cure["high"] < 0
    assert f"with -I0: {-100 * cure['change']:.0f}% less CPU time" in first["text"]
    assert "--rts-flags -I0" in first["command"]
    run_as_printed(first["command"])

    def major_collections(*flags):
        report = subprocess.run([haskell("Idle", "-g", "-threaded", "-rtsopts", *flags), "+RTS", "-s"], check=True,
                                capture_output=True, text=True).stderr
        return int(re.search(r"Gen  1 +(\d+) colls", report)[1])

    [advised] = re.findall(r"Add (.*) to -with-rtsopts", first["advice"])
    assert major_collections(f"-with-rtsopts={advised}") <= major_collections() - 4


def test_a_cure_is_tried_on_a_program_that_takes_no_rts_options():
    # The default nursery differs between releases of GHC, and the gain with it.
    program = causes("arrays", "-rtsopts=none", "-with-rtsopts=-A1m")
    first = explain(*BRIEFLY, program)["first"]
    assert first["id"] == "mutable-arrays"
    assert first["cure"]["helped"]
    assert first["cure"]["high"] < 0
    assert "memory" in first["text"]
    run_as_printed(first["command"])


@pytest.mark.parametrize("mode, outcome", [("fail", "it failed"), ("print", "the output changed"),
                                           ("dawdle", "a loss|no clear gain")])
@pytest.mark.accuracy
def test_a_cure_that_did_not_help_is_not_advised(mode, outcome):
    first = explain(*BRIEFLY, causes(f"{mode}-if-tuned arrays"))["first"]
    assert first["id"] == "mutable-arrays"
    assert not first["cure"]["helped"]
    assert re.search(outcome, first["text"])
    assert "-A64m" not in first["next"]


def test_a_cure_overrules_ghcrts_and_its_command_keeps_the_rest():
    env = {"GHCRTS": "-A1m -K100m"}
    first = explain(*BRIEFLY, causes("arrays", "-rtsopts"), env=env)["first"]
    assert first["cure"]["helped"]
    assert "-K100m -A64m" in first["command"]
    assert "GHCRTS" in first["advice"]


def test_a_cure_that_was_not_tried_is_called_so():
    first = explain(*QUICKLY, causes("arrays"))["first"]
    assert first["cure"] is None
    assert "was not tried" in first["advice"]
