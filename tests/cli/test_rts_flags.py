"""--rts-flags and --rts on reach the runtime in every link mode. The program itself says which flags it got."""
import json
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import GHC, NO_LEAK_CHECK, built, denying, empty, haskell, own_allocation
from support.tool import TESTS, Results, error_of, ghc_perf, measure, script

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="flags are injected on x86-64 only")

MODES = ["some", "all", "ignore", "none", "ignoreAll"]
ARGUMENTS = ["", "a b", "--", "+RTS", "-x"]
MIB = 2**20


def flags(mode="some", *more, strip=False):
    return haskell("Flags", f"-rtsopts={mode}", *more, strip=strip)


def settings_of(results):
    """The size of the allocation area and the number of generations, in the first run."""
    return tuple(map(int, results.stdout.splitlines()[0].strip("()").split(",")))


@pytest.mark.parametrize("build, strip", [([], False), ([], True), (["-dynamic"], False), (["-dynamic"], True)],
                         ids=["static", "stripped", "dynamic", "dynamic and stripped"])
@pytest.mark.parametrize("mode", MODES)
def test_flags_reach_every_link_mode_and_keep_those_that_are_built_in(mode, build, strip):
    program = flags(mode, "-with-rtsopts=-G3 -A2m", *build, strip=strip)
    results = measure("-r", "2", "--rts-flags", "-A8m", program, *ARGUMENTS)
    plain = subprocess.run([program, *ARGUMENTS], capture_output=True, text=True, check=True).stdout.splitlines()
    assert plain[0] == f"({2 * MIB},3)"
    assert results.stdout.splitlines() == [f"({8 * MIB},3)", *plain[1:]] * 2
    assert results.stderr == ""
    assert results.context("rts flags")[0].endswith("-A8m")
    assert len(results.rts("num_GCs")) == 2


@pytest.mark.parametrize("link", [["-threaded"], ["-prof"], ["-pie", "-fPIE", "-dynamic"], ["-optc-O2"],
                                  ["-optc-fno-plt", "-optc-fPIC", "-dynamic"], ["-optl-fuse-ld=lld"]], ids=" ".join)
def test_flags_reach_other_ways_of_linking(link):
    assert settings_of(measure("--rts-flags", "-A8m -G4", flags("none", *link))) == (8 * MIB, 4)


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize("mode", ["none", "ignoreAll"])
def test_rts_on_gets_figures_from_a_closed_program(mode, strip):
    results = measure("--rts", "on", haskell("Probe", f"-rtsopts={mode}", strip=strip))
    assert results.rts() == [own_allocation(haskell("Probe"))]
    assert results.stderr == ""


def test_no_root_is_needed(unprivileged):
    program = shutil.copy(flags("none", strip=True), ".")
    results = measure("--rts-flags", "-A8m", program, **unprivileged)
    assert settings_of(results)[0] == 8 * MIB
    assert len(results.rts()) == 1


@pytest.mark.parametrize("mode", ["some", "all"])
def test_the_command_line_overrides_them_and_a_report_among_them_is_the_users(mode):
    results = measure("--rts-flags", "+RTS -A8m -sreport.txt -RTS", flags(mode))
    assert settings_of(results)[0] == 8 * MIB
    assert f"{results.rts()[0]:,} bytes allocated" in Path("report.txt").read_text()
    assert settings_of(measure("--rts-flags", "-A8m", flags("all"), "+RTS", "-A16m"))[0] == 16 * MIB


def test_flags_reach_a_program_behind_a_wrapper_and_one_without_figures():
    wrapper = script("wrapper", f'exec {flags("none")} "$@"')
    assert settings_of(measure("--rts-flags", "-A8m", wrapper))[0] == 8 * MIB
    results = measure("--rts-flags", "-A8m", "--rts", "off", "-r", "20", flags("none"))
    assert results.stdout.count(f"({8 * MIB},") == 20
    assert results.rts() == []


@pytest.mark.parametrize("options", [[], ["--haskell-stacks"]], ids=["perf_event", "ptrace"])
def test_flags_reach_a_program_that_is_profiled(options):
    wrapper = script("wrapper", f'exec {flags("none")} "$@"')
    results = measure(*options, "-w", "1", "-r", "3", "--rts-flags", "-A8m", wrapper, command="profile")
    assert results.stdout.count(f"({8 * MIB},") == 4
    assert len(results.rts()) == 3


def test_flags_reach_a_simulated_run_or_are_refused():
    results = measure("--cachegrind", "--rts-flags", "-A8m", flags("all"))
    assert results.stdout.count(f"({8 * MIB},") == 2
    assert "link it with -rtsopts" in error_of("--cachegrind", "--rts-flags", "-A8m", flags())


def test_a_suite_gives_each_variant_its_flags():
    Path("suite.yaml").write_text(json.dumps({"benchmarks": [{
        "name": "flags", "command": str(flags("none")), "repeat": 1,
        "variants": {"small": {"rts-flags": "-A2m"}, "large": {"rts-flags": "-A8m"}}}]}))
    ghc_perf("suite", "suite.yaml", "-o", "out.json")
    assert sorted(Results("out.json").context("rts flags")) == ["-A2m", "-A8m"]


@pytest.mark.parametrize("options", [["run"], ["profile", "--haskell-stacks"]], ids=" ".join)
def test_a_run_that_missed_its_flags_is_an_error(options):
    shutil.copy(flags("none"), "Program")
    replace = f"test -e once && cp {flags('none', '-optc-O2')} new && mv new Program; touch once"
    done = ghc_perf(*options, "-r", "2", "--prepare", f"sh -c '{replace}'", "--rts-flags", "-A8m", "./Program",
                    status=2)
    assert "the RTS flags did not reach the program" in done.stderr


def test_programs_that_cannot_take_flags_are_refused_before_any_run():
    assert "was not built by GHC" in error_of("--rts-flags", "-A8m", empty())
    assert "measure that program itself" in error_of("--rts-flags", "-A8m", "env", flags())
    own_main = built("own_main", [TESTS / "programs" / "own_main.c"], [GHC, "-no-hs-main", "own_main.c"])
    assert "a main of its own" in error_of("--rts-flags", "-A8m", own_main)
    assert len(measure("--rts", "on", own_main).rts()) == 1
    for mode in ("some", "all"):
        shutil.copy(flags(mode), "Program")
        Path("Program").chmod(0o4755)
        assert "set-user-ID" in error_of("--rts-flags", "-A8m", "./Program")


def test_without_ptrace_the_cure_is_to_link_with_rtsopts():
    options = {"prefix": denying("ptrace"), "env": NO_LEAK_CHECK}
    assert "link it with -rtsopts" in error_of("--rts-flags", "-A8m", flags(), **options)
    assert "link it with -rtsopts" in error_of("--rts", "on", flags("none"), **options)
    assert settings_of(measure("--rts-flags", "-A8m", flags("all"), **options))[0] == 8 * MIB
    assert len(measure("--rts", "on", flags(strip=True), **options).rts()) == 1


def test_frequent_collections_earn_a_warning():
    program = haskell("Probe")
    frequent = ghc_perf("--rts-flags", "-A8k", program, env={"PROBE_WORK": 200000}).stderr
    assert "times a second" in frequent
    assert "--rts off" in frequent
    assert "times a second" not in ghc_perf("--rts-flags", "-A8m", program, env={"PROBE_WORK": 200000}).stderr
