"""The general findings of explain, its accounts, its operands and its page."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support import explaining
from support.browser import find_all, page
from support.comparing import ALLOCATED, batch, two_files
from support.programs import NO_LEAK_CHECK, denying, haskell
from support.tool import DATA, error_of, ghc_perf, measure, write_samples

PLAIN, PROFILED = (DATA / f"rts/8.4.3-ticket-15418-{name}.human.txt" for name in ("plain", "prof"))


def explain(*args, rounds=15):
    return explaining.explain("-r", rounds, "--no-cures", *args)


def cost(words, *flags):
    """The command that runs the test program Cost, built with FLAGS."""
    return f"{haskell('Cost', '-rtsopts', *flags)} {words}"


@pytest.mark.parametrize("flags", [[], ["-debug"]])
@pytest.mark.accuracy
def test_a_program_that_is_faster_with_profiling(flags):
    slow, fast = haskell("ProfFaster", *flags), haskell("ProfFaster", "-prof", "-fprof-auto")
    report = explain(f"{slow} 20000 60", f"{fast} 20000 60", rounds=6)
    [text] = [finding["text"] for finding in report["findings"] if finding["id"] == "profiling-changed-code"]
    assert report["ids"][0] == "profiling-changed-code"
    assert "times the allocation" in text
    assert any("Data.IntMap" in function["name"] for function in report["functions"])
    is_debug = bool(flags)
    if not is_debug:
        assert "Data.IntMap" in text
    assert ("debug-runtime" in report["ids"]) == is_debug
    assert ("not the bug" in json.dumps(report)) == is_debug


@pytest.mark.parametrize("finding, fast, slow", [
    ("mutator", ["crunch 1"], ["crunch 5"]), ("allocation", ["churn 1"], ["churn 6"]),
    ("space-leak", ["keep 1"], ["keep 2"]), ("gc-frequency", ["churn 4 +RTS -A1m"], ["churn 4 +RTS -A8k"]),
    ("foreign", ["bignum 1"], ["bignum 6"]), ("waiting", ["sleep 1"], ["sleep 6"]),
    ("parallel-gc", ["churn 1 +RTS -A64k -N4 -qg", "-threaded"], ["churn 1 +RTS -A64k -N4", "-threaded"]),
    ("sanity-checks", ["map 1", "-debug"], ["map 1 +RTS -DS", "-debug"]),
    ("profiling-overhead", ["map 10"], ["map 10 +RTS -hc -i0.005", "-prof", "-fprof-auto"]),
])
@pytest.mark.accuracy
def test_each_finding(finding, fast, slow):
    assert explain(cost(*fast), cost(*slow))["ids"][0] == finding


def test_the_debug_runtime_shares_the_blame_with_its_checks():
    assert set(explain(cost("map 10"), cost("map 10", "-debug"))["ids"][:2]) == {"debug-runtime", "sanity-checks"}


@pytest.mark.accuracy
def test_a_build_is_not_blamed_for_more_work():
    assert explain(cost("crunch 1"), cost("crunch 6", "-debug"))["ids"][0] == "mutator"
    assert "profiling-changed-code" not in explain(cost("crunch 1", "-prof"), cost("crunch 6"))["ids"]


def test_kernel_time():
    copy = "dd if=/dev/urandom of=/dev/null status=none bs=1M count="
    assert explain(copy + "2", copy + "30")["ids"][0] == "kernel"


def test_a_program_against_itself():
    assert explain(cost("map 1"), cost("map 1"))["ids"] == ["no-difference"]


def test_one_argument():
    assert explain(cost("keep 2"), rounds=2)["ids"][0] == "space-leak"
    assert explain(PLAIN)["ids"][0] == "allocation"


def test_saved_results_and_profiles():
    for name, units in [("old.json", 1), ("new.json", 8)]:
        measure("-r", "6", *cost(f"crunch {units}").split())
        measure("-a", *cost(f"crunch {units}").split(), command="profile")
        os.rename("out.json", name)
    report = explain("old.json", "new.json")
    assert report["ids"][0] == "mutator"
    assert report["functions"][0]["name"].startswith("Main.")
    assert not any("sampling" in warning for warning in report["warnings"])


def test_without_any_sampler_it_still_explains():
    done = ghc_perf("explain", "-r", "12", cost("churn 1"), cost("churn 6"), env=NO_LEAK_CHECK,
                    prefix=[*denying("perf_event_open"), *denying("ptrace")])
    assert re.search(r"^\d\. allocation \(", done.stdout, re.M)
    assert done.stderr.count("no profile") == 1


def test_the_page_has_a_differential_flame_graph():
    done = ghc_perf("explain", "-r", "12", "--format", "html", cost("crunch 1"), cost("crunch 6"))
    Path("page.html").write_text(done.stdout)
    with page("page.html") as browser:
        headings = [heading.text for heading in find_all(browser, ".finding h2")]
        assert re.fullmatch(r"mutator \(\d+% of the extra CPU time\)", headings[0])
        bar = next(bar for bar in find_all(browser, ".flames > button") if bar.text.startswith("Main."))
        red, _, blue = map(int, re.findall(r"\d+", bar.value_of_css_property("background-color"))[:3])
        assert red > blue + 50
        assert "against" in bar.get_attribute("title")


def test_the_flame_graph_matches_functions_whose_callers_differ():
    def side(wall, *stacks):
        return batch([wall], batch_id="1") + [[["P", "profile", "stack", *names], time] for names, time in stacks]

    old = side(2, (["main", "before", "steady"], 1), (["main", "before", "grows"], 1))
    new = side(4, (["main", "renamed", "steady"], 1), (["main", "renamed", "grows"], 3))
    Path("page.html").write_text(ghc_perf("explain", "--format", "html", *two_files(old, new)).stdout)
    with page("page.html") as browser:
        titles = {bar.text: bar.get_attribute("title") for bar in find_all(browser, ".flames > button")}
    assert "no match in base.json" in titles["renamed"]
    assert re.search(r"steady takes (1\S* s), against \1", titles["steady"])
    assert re.search(r"grows takes 3\S* s, against 1\S* s", titles["grows"])


def test_the_flame_graph_matches_unnamed_code_across_builds():
    done = ghc_perf("explain", "-r", "6", "--no-cures", "--format", "html", cost("map 2", "-threaded"), cost("map 8"))
    Path("page.html").write_text(done.stdout)
    with page("page.html") as browser:
        bars = [bar for bar in find_all(browser, ".flames > button") if "<local" in bar.get_attribute("title")]
        widest = max(bars, key=lambda bar: bar.size["width"]).get_attribute("title")
    assert re.search(r"against (?!0\.00 )\d", widest)


def test_a_busy_machine_is_a_warning_and_no_cause():
    cpu = str(min(os.sched_getaffinity(0)))
    rivals = [subprocess.Popen(["taskset", "-c", cpu, "sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        report = explain("--cpu", cpu, cost("crunch 3"), rounds=3)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    wall = {part["name"]: part["new"] for part in report["wall"]}
    assert report["ids"][0] == "mutator"
    assert "waiting" not in report["ids"]
    assert any(warning.startswith("busy-machine: ") for warning in report["warnings"])
    assert wall["busy-machine"] > wall["running"]


def test_wall_times_alone_point_at_no_cause():
    files = two_files(batch([1, 1.01, 0.99]), batch([3, 3.01, 2.99]))
    assert explain(*files)["ids"] == ["too-little-known"]
    assert explain(files[0])["ids"] == ["too-little-known"]


@pytest.mark.parametrize("size, least, finding", [(60e6, 26e6, "no-difference"), (1e6, 26e6, "memory-growth"),
                                                  (60e6, 3e6, "memory-growth")])
def test_resident_pages_of_the_executable_are_no_growth(size, least, finding):
    sides = [batch([1], batch_id="1") + [[["P", "run", "process", "max_rss_bytes"], resident],
                                         [["P", "executable size"], size]] for resident in (least, 36e6)]
    assert explain(*two_files(*sides))["ids"] == [finding]


def test_errors():
    assert "one or two" in error_of("explain")
    assert "nor is it a file" in error_of("explain", "missing.json")
    assert "runs failed" in ghc_perf("explain", "false", status=1).stderr
    ghc_perf("convert", PLAIN, PROFILED, "-o", "both.json")
    assert "choose one with --name" in error_of("explain", "both.json")


def profile_rows(function, seconds):
    return [[["P", "profile", "stack", "main", function], seconds]]


def test_an_earlier_builds_profile_explains_nothing():
    old = batch([1], batch_id="1", executable_id="A") + profile_rows("removedLongAgo", 1)
    assert "removedLongAgo" in ghc_perf("explain", write_samples("old.json", old)).stdout
    both = write_samples("both.json", old + batch([5], batch_id="2", executable_id="B"))
    assert "removedLongAgo" not in ghc_perf("explain", both).stdout


def test_other_rts_flags_make_another_program():
    sides = [batch([wall, wall * 1.001, wall * 0.999], batch_id=flags, executable_id="A", command="p", rts_flags=flags)
             + [[["P", *ALLOCATED], 1000]] for wall, flags in ((1, "-A64m"), (1.8, "-A64k"))]
    done = ghc_perf("explain", *two_files(*sides))
    assert "1.80 times slower" in done.stdout
    assert "RTS flags differs" in done.stderr


def test_profiles_with_no_runs_are_not_called_slower():
    assert "no timed run" in error_of("explain", *two_files(profile_rows("f", 2), profile_rows("f", 6)))
    assert "has 2.000 s of samples" in ghc_perf("explain", "base.json").stdout


def test_a_chosen_name_must_be_on_both_sides():
    files = two_files(batch([1], name="p") + batch([2], name="q"), batch([3], name="q"))
    assert "has no benchmark 'p'" in error_of("explain", "--name", "p", *files)
