"""RTS figures from real GHC programs."""
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support.programs import GHC, allocation_in, empty, haskell, own_allocation
from support.tool import DATA, TESTS, ghc_perf, lines_of, measure, on_terminal, script, start

MODES = ["some", "all", "ignore", "none", "ignoreAll"]
ARGUMENTS = ["", "a b", "--", "+RTS", "-x"]
HEADLINES = {"bytes allocated", "mut_cpu_seconds", "GC_cpu_seconds", "GC_wall_seconds", "total_wall_seconds",
             "max_bytes_used", "num_GCs"}


def probe(mode="some", strip=False):
    return haskell("Probe", *([] if mode == "some" else [f"-rtsopts={mode}"]), strip=strip)


def without_prefixes(stderr):
    """Removes a stray "Probe: " from STDERR.

    The RTS writes the program's name and its refusal of GHCRTS separately. If it stalls between the two, ghc-perf
    passes the name on, as it would a prompt.
    """
    return re.sub(r"Probe: (?=Probe: |ghc-perf: |$)", "", stderr)


def seen_arguments(results):
    return json.loads(results.stdout.splitlines()[0])


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_every_link_mode(mode, strip):
    program = probe(mode, strip)
    results = measure("-r", "2", program, *ARGUMENTS)
    assert seen_arguments(results) == ARGUMENTS
    assert len(results.stdout.splitlines()) == 4
    assert len(results.process("wall_seconds")) == 2
    assert results.context("link mode") == ["unknown" if strip else mode]
    if mode in ("none", "ignoreAll"):
        [warning] = without_prefixes(results.stderr).splitlines()
        assert "no RTS figures" in warning
        assert mode in warning
        assert "link it with -rtsopts" in warning
        assert results.names("run", "rts stats") == set()
        assert mode in results.context("unavailable")[0]
    else:
        assert results.rts() == [own_allocation(program, *ARGUMENTS)] * 2
        assert results.stderr == ""
        assert HEADLINES <= results.names("run", "rts stats")
        assert ("machine" in results.context("rts source")[0]) == (mode == "all" and not strip)


@pytest.mark.parametrize("extra", [[], ["-rtsopts"], ["strip"]])
@pytest.mark.parametrize("way", ["-threaded", "-prof", "-debug", "-dynamic"])
def test_every_way(way, extra):
    program = haskell("Probe", way, *[flag for flag in extra if flag != "strip"], strip="strip" in extra)
    results = measure(program, *ARGUMENTS)
    # The threaded runtime's I/O manager allocates a little more or less as its threads race.
    slack = 2000 if way == "-threaded" else 0
    assert results.rts() == [pytest.approx(own_allocation(program, *ARGUMENTS), abs=slack)]
    assert seen_arguments(results) == ARGUMENTS
    assert results.stderr == ""
    info = subprocess.run([program, "+RTS", "--info"], capture_output=True, text=True).stdout
    assert f'("RTS way", "{results.context("rts way")[0]}")' in info
    assert f'("GHC version", "{results.context("ghc version")[0]}")' in info
    advice = ghc_perf(program).stderr
    assert ("debug runtime" in advice) == (way == "-debug")
    assert ("profiling build" in advice) == (way == "-prof")


def test_both_routes_give_the_same_figures():
    exact = measure(probe("all"), "+RTS", "-V0")  # what a collection copies depends on where the timer ticks
    read = measure(probe("all"), "+RTS", "-V0", "-s")
    assert read.names("run", "rts stats") <= exact.names("run", "rts stats")
    for key in read.names("run", "rts stats"):
        if not re.search("seconds|percent|rate", key):
            assert read.rts(key) == exact.rts(key), key


def test_as_a_plain_user(unprivileged):
    for mode, strip in [("all", False), ("some", True)]:
        shutil.copy(probe(mode, strip), "Probe")
        results = measure("./Probe", env={"PROBE": "spawn true"}, **unprivileged)
        assert results.rts() == [own_allocation("./Probe", env={"PROBE": "spawn true"})]


def test_ghc_behind_its_wrapper_script():
    shutil.copy(TESTS.parent / "contrib/examples/WordCount.hs", "M.hs")
    command = [GHC, "-O", "-fforce-recomp", "-c", "M.hs"]
    results = measure("-w", "1", *command)
    assert results.rts() == [pytest.approx(own_allocation(*command), rel=0.005)]
    assert results.stderr == ""
    assert results.context("rts source") == ["+RTS --machine-readable"]


@pytest.mark.parametrize("mode", ["some", "all"])
@pytest.mark.parametrize("words, seen", [(["--RTS", "+RTS"], ["+RTS"]), (["a", "+RTS"], ["a"]),
                                         (["+RTS", "-RTS", "b"], ["b"])])
def test_the_users_rts_brackets(mode, words, seen):
    results = measure(probe(mode), *words)
    assert seen_arguments(results) == seen
    assert results.rts()


@pytest.mark.parametrize("mode, strip", [("some", False), ("some", True), ("all", False)])
@pytest.mark.parametrize("words, env", [(["+RTS", "-s", "-RTS"], {}), (["+RTS", "-S"], {}), ([], {"GHCRTS": "-s"})])
def test_the_users_own_report_is_kept(mode, strip, words, env):
    results = measure(probe(mode, strip), *words, env=env)
    assert allocation_in(results.stderr) == results.rts()
    assert len(results.rts()) == 1


def test_the_users_other_reports():
    results = measure(probe(), "+RTS", "-t")
    assert f"<<ghc: {results.rts()[0]} bytes" in results.stderr
    results = measure("-r", "2", probe("all"), "+RTS", "-smine.txt")
    assert allocation_in(Path("mine.txt").read_text()) * 2 == results.rts()
    assert results.stderr == ""
    results = measure(probe("all"), "+RTS", "-tmine.txt", "--machine-readable")
    assert f'("bytes allocated", "{results.rts()[0]}")' in Path("mine.txt").read_text()
    results = measure(haskell("Probe", "-with-rtsopts=-A2m -s"))
    assert allocation_in(results.stderr) == results.rts()
    assert results.context("rts flags") == ["-A2m -s"]


def test_a_stale_report_file_is_not_read():
    shutil.copy(DATA / "rts/9.0.2-vanilla.human.txt", "old.txt")
    assert measure(probe("ignoreAll", strip=True), "+RTS", "-sold.txt").rts() == []


@pytest.mark.parametrize("mode, strip", [("all", False), ("ignore", False), ("all", True)])
def test_the_users_ghcrts_survives(mode, strip):
    plain = measure(probe(mode, strip))
    roomy = measure(probe(mode, strip), env={"GHCRTS": "-A64m"})
    assert roomy.rts("num_GCs")[0] < 3 < plain.rts("num_GCs")[0]
    assert roomy.context("rts flags") == ["-A64m"]


@pytest.mark.parametrize("child_mode", ["some", "all", "none"])
@pytest.mark.parametrize("mode, strip", [("some", False), ("all", False), ("ignore", False), ("some", True)])
def test_a_haskell_child_is_unharmed_and_not_mistaken(mode, strip, child_mode):
    env = {"PROBE": f"spawn {probe(child_mode)} x", "PROBE_WORK": 10}
    results = measure("-r", "3", probe(mode, strip), env=env)
    assert results.rts() == [own_allocation(probe(mode, strip), env=env)] * 3
    assert results.stdout.count('["x"]') == 3
    assert without_prefixes(results.stderr) == ""


@pytest.mark.parametrize("mode, strip, action", [("ignoreAll", True, "spawn"), ("none", True, "spawn"),
                                                 ("ignore", False, "spawn-and-vanish")])
@pytest.mark.parametrize("work", [10, 20000, 400000])
def test_a_childs_report_never_stands_in(mode, strip, action, work):
    results = measure(probe(mode, strip), env={"PROBE": f"{action} {probe()}", "PROBE_WORK": work})
    assert results.rts() == []
    assert "no RTS figures" in results.warnings[0]


def need_probe_without_fork_process():
    if b"ziCommon_forkProcess" in probe().read_bytes():
        pytest.skip("this GHC links forkProcess into Probe, so every report on its stderr may be of our making")


def test_a_childs_own_report_is_passed_on():
    need_probe_without_fork_process()
    results = measure(probe(), env={"PROBE": f"spawn {probe('all')} +RTS -s", "PROBE_WORK": 10})
    [child] = allocation_in(results.stderr)
    assert child > 5 * results.rts()[0]


@pytest.mark.parametrize("flags", [[], ["-rtsopts"]])
def test_fork_process(flags):
    program = haskell("Fork", *flags)
    results = measure(program)
    assert results.rts() == [own_allocation(program)]
    assert results.stderr == ""


@pytest.mark.parametrize("strip", [False, True])
def test_the_programs_stderr_arrives_whole(strip):
    results = measure(probe(strip=strip), env={"PROBE": "noisy"})
    assert results.stderr == "first line\nprogress 42"
    assert results.rts()


def test_text_like_a_report_is_passed_on():
    need_probe_without_fork_process()
    text = (DATA / "rts/9.0.2-vanilla.human.txt").read_text()
    Path("text").write_text(text + "between\n" + text[:300])
    results = measure(probe(), env={"PROBE": "echo text"})
    assert results.stderr == Path("text").read_text()
    assert results.rts() == [own_allocation(probe(), env={"PROBE": "echo text"})]


def test_stderr_arrives_while_the_program_runs():
    process = start("-q", probe(), env={"PROBE": "await go"})
    assert process.stderr.read(len("waiting 1")) == b"waiting 1"
    Path("go").touch()
    assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == 0


def test_stderr_is_a_terminal_when_ours_is():
    status, screen = on_terminal(probe(), env={"PROBE": "tty"})
    assert status == 0
    assert "True" in screen
    assert "bytes allocated" in screen
    assert "in the heap" not in screen
    assert "first line\r\nprogress 42" in on_terminal("-q", probe(), env={"PROBE": "noisy"})[1]


def test_a_closed_stderr_costs_only_the_rts_figures():
    results = measure(probe(), env={"PROBE": "close"})
    assert results.rts() == []
    assert "closed stderr" in results.warnings[0]
    assert measure(probe("all"), env={"PROBE": "close"}).rts()


def test_a_failing_program():
    failed = measure(probe(), env={"PROBE": "exit 3"}, status=1)
    assert failed.rts() == []
    assert "in the heap" not in failed.stderr
    assert measure("--ignore-failure", probe(), env={"PROBE": "exit 3"}).rts()


def test_rts_off_changes_nothing():
    look = script("look", "tr '\\0' ' ' < /proc/$PPID/cmdline; readlink /proc/$PPID/fd/2; echo ${GHCRTS-unset}")
    for program in (probe(), probe("all"), probe(strip=True)):
        with open("errors", "w") as errors:
            done = ghc_perf("-q", "--rts", "off", program, env={"PROBE": f"spawn {look}"}, stderr=errors)
        assert done.stdout.splitlines()[2:] == [f"{program} {os.getcwd()}/errors", "unset"]
        assert Path("errors").read_text() == ""


def test_an_unknown_script_is_run_once_and_left_alone():
    wrapper = script("wrapper", f'echo "${{GHCRTS-unset}} $*" >> log\n{probe()}')
    results = measure(wrapper, "x")
    assert lines_of("log") == ["unset x"]
    assert results.rts() == []
    assert "--rts on" in results.warnings[0]
    assert "allocation" in results.warnings[0]
    forced = measure("--rts", "on", wrapper)
    assert forced.rts() == [own_allocation(probe())]
    assert forced.stderr == ""


def test_rts_on_never_picks_one_of_several():
    results = measure("--rts", "on", script("two", f"{probe()}; {probe('all')}"), status=2)
    assert results.rts() == []
    assert "several Haskell programs" in results.stderr
    assert results.rounds == [1]


def test_a_plain_wrapper_is_seen_through():
    wrapper = script("wrapper", f'dir="{probe("all").parent}"\nexec "$dir/Probe" first "$@"')
    results = measure(wrapper, "--", "x")
    assert seen_arguments(results) == ["first", "--", "x"]
    assert results.rts()


@pytest.mark.parametrize("options", [[], ["--cachegrind"], ["--prepare", "./ghc-stage2 other"]], ids=str)
def test_hadrians_wrapper_has_no_interpreter_and_no_exec(options):
    Path("ghc-stage2").write_text(f'"{probe("all")}" "first" "$@"')
    Path("ghc-stage2").chmod(0o755)
    results = measure(*options, "./ghc-stage2", "a b")
    assert results.stdout.splitlines().count('["first","a b"]') == (2 if "--cachegrind" in options else 1)
    assert results.rts() == [pytest.approx(own_allocation(probe("all"), "first", "a b"), abs=2000)]
    assert results.warnings == []


def test_cabal_run_is_not_measured_as_cabal():
    os.mkdir("bin")
    shutil.copy(probe("all"), "bin/cabal")  # like the real one, a Haskell program
    results = measure("bin/cabal", "run", "app")
    assert results.rts() == []
    assert "cabal list-bin" in results.warnings[0]
    assert seen_arguments(results) == ["run", "app"]
    results = measure("bin/cabal", "run", "--", "+RTS", "-s", env={"PROBE": f"spawn {probe()} +RTS -s"})
    assert results.rts() == allocation_in(results.stderr) != []


def test_another_language_gets_no_warning():
    results = measure(empty())
    assert results.stderr == ""
    assert "not built by GHC" in results.context("unavailable")[0]


def test_the_non_moving_collector_gives_no_absurd_figure():
    results = measure(probe("all"), "+RTS", "--nonmoving-gc", env={"PROBE_WORK": 300000})
    assert results.rts("nonmoving_concurrent_cpu_seconds")
    assert all(value < 2**63 for _, value in results.samples)
    assert results.rts("max_slop_bytes") or "max_slop_bytes" in " ".join(results.context("dropped figure"))


def test_a_warm_cache_is_noticed():
    env = {"PROBE": "cache warm"}
    assert "--prepare" in ghc_perf("-r", "3", probe(), env=env).stderr
    assert "allocation differs" not in ghc_perf("-r", "3", "--prepare", "rm -f warm", probe(), env=env).stderr


def test_a_report_of_a_small_part_of_the_work_is_flagged():
    wrapper = script("two", f'PROBE_WORK=900000 {probe()}; {probe()} "$@"')
    results = measure(wrapper, "+RTS", "-s")
    assert "measure that program by itself" in results.warnings[0]
    assert results.context("disturbed run")


def test_flags_that_cabal_takes_for_itself_are_not_the_programs():
    os.mkdir("bin")
    shutil.copy(probe("all"), "bin/cabal")
    assert measure("bin/cabal", "run", "+RTS", "-s").rts() == []


def test_flags_inside_a_shell_command():
    results = measure("--shell", "--rts", "on", f"{probe('all')} +RTS -A2m -s")
    assert allocation_in(results.stderr) == results.rts() != []
    assert measure("--shell", f"{probe('all')} +RTS -smine; true").rts() == allocation_in(Path("mine").read_text())


def test_ghcs_timing_line_is_kept():
    Path("M.hs").write_text("module M where\n")
    results = measure(GHC, "-Rghc-timing", "-c", "M.hs")
    assert f"<<ghc: {results.rts()[0]} bytes" in results.stderr


def test_prepare_may_build_the_program():
    shutil.copy(probe(), "P")
    results = measure("-r", "2", "--prepare", f"cp {probe('ignore')} P", "./P", "a")
    assert seen_arguments(results) == ["a"]
    assert len(results.rts()) == 2
    swap = script("swap", f"[ -e once ] && cp {probe('all')} P; touch once")
    assert "another kind of program" in measure("-r", "2", "--prepare", swap, "./P", status=2).stderr


def test_a_failure_that_ghcrts_may_have_caused_says_so():
    picky = script("picky", f'[ -z "$({probe()} 2>&1 >/dev/null)" ]')
    assert "--rts off" in measure(probe(strip=True), env={"PROBE": f"spawn {picky}"}, status=1).warnings[0]


def test_a_stalled_reader_of_stderr_does_not_block_a_signal():
    Path("text").write_text("x" * 10**6)
    process = start("-o", "out.json", probe(), env={"PROBE": "echo text"})
    process.stderr.read(1)
    time.sleep(1)
    process.terminate()
    assert process.wait(timeout=30) == 143
    process.stderr.close()


def test_a_report_left_by_an_earlier_run_is_not_taken_again():
    report = DATA / "rts/8.4.3-ticket-15418-plain.human.txt"
    program = script("cached", f"[ -e stats ] || cp {report} stats")
    assert len(measure("-r", "3", program, "+RTS", "-sstats").values("run", "rts stats", "bytes allocated")) == 1
