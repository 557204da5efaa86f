"""The commands that the tutorial and the README print, run as they are printed.

What the pages say is checked against the real output: names, lines, verdicts, exit statuses and
near-deterministic figures, but never times.
"""
import platform
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from support.transcripts import ROOT, follow

pytestmark = [
    pytest.mark.accuracy,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the pages show Haskell stacks, which need x86-64"),
]

GHC_OF_THE_PAGES = "9.0.2"
BYTES_IN = {"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}
SIZE = r"([\d.]+) ([kMG]?B)\b"


def has_the_ghc_of_the_pages():
    return subprocess.check_output(["ghc", "--numeric-version"], text=True).strip() == GHC_OF_THE_PAGES


def steps_with(steps, words):
    return [step for step in steps if words in step.command]


def in_both(step, pattern):
    """The first match of PATTERN in the page's output, and in the real one. Wrapped lines are joined."""
    matches = [re.search(pattern, text.replace("\n  ", " "), re.M) for text in (step.printed, step.real)]
    assert matches[0], step.printed
    assert matches[1], step.real
    return matches


def rows_of(step, metric):
    return [match[0] for match in in_both(step, rf"^{metric} .*")]


def sizes_in(row):
    sizes = re.findall(SIZE, row)
    assert sizes, row
    return [float(number) * BYTES_IN[unit] for number, unit in sizes]


def check_allocation(step):
    printed, real = rows_of(step, "bytes allocated")
    assert sizes_in(real) == pytest.approx(sizes_in(printed), rel=0.02 if has_the_ghc_of_the_pages() else 0.5)


def check_live_data(step):
    """The peak is seen only at major collections, so where they fall can halve or double it."""
    printed, real = rows_of(step, "max_bytes_used")
    for printed_size, real_size in zip(sizes_in(printed), sizes_in(real), strict=True):
        assert 1 / 3 < real_size / printed_size < 3


def check_comparison(step, verdict):
    check_allocation(step)
    check_live_data(step)
    for metric in ("bytes allocated", "max_bytes_used", "max_rss_bytes"):
        assert [row.split()[-1] for row in rows_of(step, metric)] == [verdict, verdict]


def check_place(step, before, function, lines):
    """After the pattern BEFORE, both outputs name FUNCTION. Another GHC may give another of its LINES."""
    printed, real = in_both(step, before + r"(\S+) \((\w+\.hs):(\d+)\)")
    assert printed[1] == real[1] == function
    assert printed[2] == real[2]
    assert int(real[3]) in ([int(printed[3])] if has_the_ghc_of_the_pages() else lines)


def check_statuses(steps, failing=None):
    for step in steps:
        assert step.status == (1 if step is failing else 0), step.real


def check_plain_commands(steps):
    """What the simple commands print, `echo $?` among them, must be exactly as on the page."""
    for step in steps:
        if not step.command.startswith(("ghc-perf ", "cabal ")):
            assert step.real == step.printed


def check_gates(steps):
    template = yaml.safe_load(Path("weblog/.github/workflows/github.yml").read_text())
    measure, check = [step["run"] for step in template["jobs"]["gate"]["steps"] if "run" in step]
    assert [step.command for step in steps_with(steps, "history measure")] == [measure] * 2
    of_the_cure, of_the_fault = steps_with(steps, "history check")
    assert of_the_cure.command == of_the_fault.command == check.split(" --format")[0]
    in_both(of_the_cure, r"^Verdict: improved ")
    in_both(of_the_fault, r"^Verdict: regressed ")
    check_comparison(of_the_fault, "regressed")
    in_both(of_the_fault, r"^Metric Increase.*: +weblog$")


def test_the_tutorial():
    steps = follow(ROOT / "docs/tutorial.md")
    check_statuses(steps, failing=steps_with(steps, "history check")[-1])
    check_plain_commands(steps)

    [measure] = steps_with(steps, "--summarize")
    in_both(measure, r"^weblog: 5 runs of cabal:exe:weblog 200000$")
    check_allocation(measure)
    check_live_data(measure)

    [profile] = steps_with(steps, "ghc-perf profile")
    check_place(profile, r"Your code, with .*?\s+[\d.]+% +[\d.]+ \w+ +", "Visitors.isKnown", range(6, 9))

    [heap] = steps_with(steps, "ghc-perf heap")
    check_place(heap, r"^\+[\d.]+ MB of thunk (?:of \S+ )?in ", "Traffic.addHit", range(10, 13))
    in_both(heap, r"^\+.* held by Traffic\.Page, held by Data\.IntMap\.Internal\.Tip, .*held by main thread")

    [ab] = steps_with(steps, "ghc-perf ab")
    check_comparison(ab, "improved")
    check_gates(steps)


def test_the_first_screen_of_the_readme():
    steps = follow(ROOT / "README.md")
    check_statuses(steps)
    check_plain_commands(steps)

    [explain] = steps_with(steps, "ghc-perf explain")
    in_both(explain, r"^1\. space-leak ")
    check_place(explain, r"of it is thunk (?:of \S+ )?in ", "Main.widen", range(9, 11))
    in_both(explain, r"held by Main\.Range, held by Data\.Map\.Internal\.Bin")
    in_both(explain, r"^Next: .* a strict field")

    [ab] = steps_with(steps, "ghc-perf ab")
    check_comparison(ab, "improved")
