"""Sampling real programs."""
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.machine import need_event, need_user_space_only, paranoid_level
from support.profiles import Pprof, Profile, callers, let_work, own_leaf, profile, work, working
from support.programs import GHC, built, fake_kernel
from support.tool import TESTS, Results, error_of, measure, script, start, summary_of, wait_for

HASKELL_ROOT = "[unknown Haskell callers]"
MANY = ["-F", "4001"]  # with three seconds of work, over 10,000 samples
SEES_KERNEL = os.geteuid() == 0 or paranoid_level() < 2


@pytest.fixture(autouse=True)
def sampling_allowed():
    need_event("cpu-clock")


@pytest.mark.parametrize("flags, args", [
    ([], ["gc"]), ([], ["crunch"]), (["-threaded"], ["parallel", "+RTS", "-N2", "-RTS"]),
    (["-threaded"], ["gc", "+RTS", "--nonmoving-gc", "-RTS"]), ([], ["gc", "+RTS", "-c", "-RTS"]),
], ids=["heavy", "free", "parallel", "non-moving", "compacting"])
@pytest.mark.accuracy
def test_gc_share_agrees_with_the_rts(flags, args):
    taken = profile(*MANY, work(*flags), *args, "3.5")
    assert taken.rows["quality", "samples"] >= 10000 or not SEES_KERNEL
    ours, slack = taken.doing("gc", "gc-wait"), 0.02 if SEES_KERNEL else 0.05
    assert ours - taken.released - slack <= taken.rts_gc_share <= ours + slack
    if "-N2" in args:
        assert taken.doing("gc-wait") > 0.005
    else:
        assert taken.doing("gc-wait") < 0.005
    assert taken.doing("sanity", "runtime", "profiling") == 0
    assert taken.doing("unknown") < 0.005
    for flag, phase in [("--nonmoving-gc", "mark"), ("-c", "compact")]:
        if flag in args:
            assert taken.rows["gc phase", phase] > 0.02 * taken.total


def test_as_a_plain_user_kernel_time_is_shown_apart(unprivileged):
    need_user_space_only()
    shutil.copy(work(), "Work")
    taken = profile(*MANY, "./Work", "gc", "3.5", **unprivileged)
    # The RTS counts the collector's page faults as GC, and a plain user cannot see whose they are.
    assert taken.doing("gc") - 0.02 <= taken.rts_gc_share <= taken.doing("gc", "kernel") + 0.02
    assert taken.doing("gc") / (1 - taken.doing("kernel")) == pytest.approx(taken.rts_gc_share, abs=0.05)
    taken = profile("dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=200", **unprivileged)
    assert taken.share(lambda stack: stack == ("[kernel]",)) > 0.8
    assert taken.total == pytest.approx(taken.results.process("cpu_seconds")[0], rel=0.2)


@pytest.mark.parametrize("flags, strip", [([], True), (["-dynamic"], False), (["-dynamic", "-threaded"], True)])
@pytest.mark.accuracy
def test_without_symbols_the_runtime_is_still_told_from_the_mutator(flags, strip):
    taken = profile(*MANY, work(*flags, strip=strip), "gc", "3")
    assert taken.doing("runtime") == pytest.approx(taken.rts_gc_share, abs=0.05)
    assert taken.rts_gc_share > 0.2
    assert taken.doing("mutator") == pytest.approx(1 - taken.rts_gc_share, abs=0.06)
    assert "gc" not in taken.activities
    assert "has no symbols here" in taken.results.stdout


def test_ghc_itself():
    shutil.copy(TESTS / "programs/Work.hs", "Work.hs")
    # At a high rate, samples are lost while its large libraries are read.
    taken = profile("-r", "12", GHC, "-O", "-fforce-recomp", "-S", "Work.hs")
    inside = taken.doing("runtime") / (1 - taken.doing("startup", "kernel", "foreign"))
    assert inside == pytest.approx(taken.rts_gc_share, abs=0.05)
    assert any(key[0] == "module" and key[1].startswith("GHC.") for key in taken.rows)


def test_sanity_checks_are_named():
    taken = profile(work("-debug"), "small", "1", "+RTS", "-DS", "-A128k")  # Most checks are then the collector's.
    assert max(taken.activities, key=taken.activities.get) == "sanity"
    assert taken.under("GarbageCollect", "checkSanity") > 0.3
    assert profile(work("-debug"), "gc", "1").under("memInventory") > 0


@pytest.mark.parametrize("flags, args, activity", [
    (["-threaded"], ["stm"], "stm"), ([], ["bignum"], "foreign"),
])
def test_other_activities(flags, args, activity):
    assert profile(work(*flags), *args, "1").doing(activity) > 0.15


@pytest.mark.accuracy
def test_heap_censuses_agree_with_the_rts():
    taken = profile(*MANY, work("-prof"), "gc", "2", "+RTS", "-hc", "-i0.01")
    census = taken.results.rts("hc_cpu_seconds")[0] / taken.results.rts("total_cpu_seconds")[0]
    assert census > 0.02
    assert taken.doing("profiling") == pytest.approx(census, abs=0.02)


def test_haskell_leaves_are_right_and_callers_are_not_invented():
    taken = profile(work(), "crunch", "1")
    assert taken.share(lambda stack: re.match(r"Main\.(\$wcrunch|<local\+0x\w+>)$", own_leaf(stack))) > 0.9
    haskell_stacks = [stack for stack, _ in taken.stacks if any(frame.startswith("Main.") for frame in stack)]
    for stack in haskell_stacks:
        assert stack[0] == HASKELL_ROOT
        assert sum("Main." in frame for frame in stack) == 1
    taken = profile(work(), "gc", "1")
    assert taken.under("Data.Map.Internal.balanceL") > 0
    assert taken.rows["module", "Data.Map.Internal"] > 0
    assert any(key[0] == "package" and re.fullmatch(r"containers-[\d.]+", key[1]) for key in taken.rows)


@pytest.mark.parametrize("flags", [[], ["-static"]])
@pytest.mark.accuracy
def test_a_three_to_one_split_without_frame_pointers(flags):
    taken = profile(*MANY, callers(*flags), "split", "2000")
    assert taken.under("main", "heavy", "spin") == pytest.approx(0.75, abs=0.03)
    assert taken.under("main", "light", "spin") == pytest.approx(0.25, abs=0.03)
    assert taken.activities == {}
    assert "mutator" not in taken.results.stdout
    assert taken.total == pytest.approx(taken.results.process("cpu_seconds")[0], rel=0.15)


def test_threads_forks_execs_and_late_libraries_are_followed():
    taken = profile("--rts", "off", script("p", f"{callers()} family 300; exec {callers()} library 300"))
    assert taken.under("start_thread", "spin") + taken.under("main", "spin") > 0.3
    assert taken.under("main", "spin") > 0.1
    assert taken.share(lambda s: "spin" in s and "main" not in s) > 0.1
    assert taken.under("library") > 0.05
    assert taken.rows["module", "libm.so.6"] > 0


@pytest.mark.parametrize("sampler", [[], ["--haskell-stacks"]])
def test_a_child_is_named_although_its_time_is_in_libraries(sampler):
    # With no limit on the stack, the kernel maps libraries below the executable.
    parent = script("parent", "ulimit -s unlimited; head -c 300000000 /dev/zero | sha256sum")
    report = measure("-s", *sampler, parent, command="profile").stdout
    assert re.search(r"self  program\n(.*%  head\n)?.*%  sha256sum\n", report)
    shares = {each["name"]: each["share"] for each in summary_of("out.json")[0]["profile"]["programs"]}
    assert shares["sha256sum"] + shares["head"] > 0.9
    wrapper = script("sha256sum.sh", "exec sha256sum /dev/zero")
    assert "%  sha256sum\n" in measure("-s", "--timeout", "0.5", *sampler, wrapper, command="profile", status=1).stdout
    assert "self  program" not in measure("-s", *sampler, "sha256sum", callers(), command="profile").stdout


def test_repeats_add_up_and_warm_ups_do_not():
    taken = profile("-w", "10", "-r", "20", callers(), "split", "50")
    assert taken.total == pytest.approx(sum(taken.results.process("cpu_seconds")), rel=0.2)
    assert "997 Hz" in taken.results.context("taken under sampling")[0]


def test_sampling_on_page_faults():
    results = measure("--on", "page-faults", "-e", "page-faults", callers(), "faults", "1000", command="profile")
    taken = Profile(results, "event")
    assert taken.under("toucher") > 0.95
    assert taken.total == pytest.approx(results.faults()[0], rel=0.2)
    assert Profile(results).stacks == []  # those rows are for CPU seconds alone


def test_deep_stacks_go_under_a_truncated_root():
    taken = profile(callers(), "deep", "3000")
    assert taken.share(lambda stack: stack[0] == "[truncated]" and own_leaf(stack) == "spin") > 0.9
    assert re.search(r"(9\d|100)\.\d% in truncated stacks", taken.results.stdout)


def test_a_refused_ring_is_halved_and_lost_samples_are_told():
    pause = script("p", f"ghc_perf=$(cut -d' ' -f4 /proc/$PPID/stat); kill -STOP $ghc_perf; {callers()} split 200\n"
                        f"kill -CONT $ghc_perf; {callers()} split 200")
    taken = profile("--rts", "off", pause, env=fake_kernel(ring_limit=140000))
    lost = taken.rows["quality", "lost samples"]
    assert lost > 20
    assert f"{lost} samples lost" in taken.results.stdout
    assert taken.under("spin") > 0.5
    assert "ulimit -l" in error_of("profile", "true", env=fake_kernel(ring_limit=4096))


@pytest.mark.parametrize("ending, record", [("exit 3", "exit status 3"), ("kill -SEGV $$", "SIGSEGV")])
def test_a_failed_program_fails_us_and_keeps_its_profile(ending, record):
    taken = profile(script("p", f"{callers()} split 200; {ending}"), status=1)
    assert record in taken.results.context("failed run")[0]
    assert taken.under("spin") > 0.8


def test_ctrl_c_keeps_the_samples_of_an_endless_run():
    process = start("profile", "-o", "out.json", script("p", f"{callers()} split 200; touch go; sleep 600"))
    wait_for(Path("go").exists)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130
    assert Profile(Results("out.json")).under("spin") > 0.8


def watching(target):
    watcher = start("profile", "-p", target.pid)
    assert b"until Ctrl-C" in watcher.stderr.readline()
    let_work(target.pid, 0.3)
    return watcher


def has_saved(watcher):
    said = watcher.communicate(timeout=60)[1]
    assert watcher.returncode == 0, said
    return Profile(Results(Path("Work.perf.json").rename("seen.json"))).total > 0.1


def test_attaching_leaves_the_program_unharmed():
    with working("gc") as target:
        taken = profile("-p", target.pid, "--duration", "2")
        assert taken.total > 0.1
        assert taken.doing("gc") > 0.1
        assert taken.doing("mutator") > 0.1
        watcher = watching(target)
        watcher.send_signal(signal.SIGINT)
        assert has_saved(watcher)
        watcher = watching(target)
    assert has_saved(watcher)


def test_names_come_from_debug_files_and_are_never_guessed():
    shutil.copy(callers("-g"), "p")
    subprocess.run("objcopy --only-keep-debug p p.debug && strip p && objcopy --add-gnu-debuglink=p.debug p",
                   shell=True, check=True)
    taken = profile("./p", "split", "300")
    line = 1 + (TESTS / "programs/callers.c").read_text().splitlines().index("        sink = sink * 31 + 7;")
    assert taken.under("heavy", "spin") > 0.5
    assert taken.rows["line", f"callers.c:{line} in spin"] > 0
    os.remove("p.debug")
    # A longer run keeps the few samples of starting and ending from making up a tenth.
    taken = profile("./p", "split", "1500")
    assert taken.share(lambda stack: re.fullmatch(r"\[p\+0x\w+\]", own_leaf(stack))) > 0.9
    outside_kernel = taken.total * (1 - taken.under("[kernel]"))
    assert taken.rows["quality", "unnamed"] > 0.9 * outside_kernel


def test_native_functions_get_their_files_and_lines_from_dwarf():
    taken = profile(callers("-g"), "split", "300")
    source = (TESTS / "programs/callers.c").read_text().splitlines()
    functions = {entry["name"]: entry for entry in summary_of("out.json")[0]["profile"]["functions"]}
    for name in ("main", "heavy", "spin"):
        assert functions[name]["file"] == "callers.c"
        assert re.search(rf"^\S.* {name}\(", source[functions[name]["line"] - 1])
    in_spin = [sample for sample in Pprof("out.json").samples if sample.names[-1] == "spin"]
    assert {sample.names[-2] for sample in in_spin} == {"heavy", "light"}
    by_line = {}
    for sample in in_spin:
        leaf = sample.frames[-1]
        assert leaf.start_line == functions["spin"]["line"]
        key = f"{leaf.file}:{leaf.line} in spin"
        by_line[key] = by_line.get(key, 0) + sample.value / 1e9
    expected = {key[1]: value for key, value in taken.rows.items() if key[0] == "line" and key[1].endswith(" in spin")}
    assert by_line == pytest.approx(expected, abs=1e-7)


def test_cxx_names_are_demangled():
    Path("p.cc").write_text("namespace n { template <class T> __attribute__((noipa)) void spin(T turns) "
                            "{ for (volatile T i = 0; i < turns; i = i + 1); } } int main() { n::spin(300000000L); }")
    program = built("cxx", [Path("p.cc")], ["c++", "-O2", "p.cc"])
    assert profile(program).under("void n::spin<long>(long)") > 0.8


@pytest.mark.parametrize("args, message", [
    (["--on", "cycels", "true"], "did you mean 'cycles'"), (["--duration", "1", "true"], "goes with -p"),
    (["-p", "1", "true"], "takes no PROGRAM"), (["-p", "99999999"], "no process"),
    (["--flamegraph", "missing/f.html", "true"], "cannot write"), (["--to", "folded", "true"], "would lose"),
    (["--stack-size", "99999", "true"], "the most is"),
])
def test_usage_errors(args, message):
    assert message in error_of("profile", *args)
    assert os.listdir() == []


def test_a_file_that_is_written_over_never_lends_its_names():
    renamed = callers("-Dspin=whirl")
    steps = f"cp {callers()} t; ./t split 1500; cp {renamed} t; ./t split 1500; cp /bin/true t"
    taken = profile("--rts", "off", "sh", "-c", steps)
    assert taken.under("spin") > 0.1
    assert taken.under("whirl") > 0.1
    assert taken.under("spin") + taken.under("whirl") > 0.9


def test_attaching_to_a_program_that_was_rebuilt():
    shutil.copy(callers(), "t")
    with subprocess.Popen(["./t", "split", "600000"]) as target:
        os.remove("t")
        try:
            assert profile("-p", target.pid, "--duration", "1").under("spin") > 0.9
        finally:
            target.kill()


def test_the_users_c_is_foreign_whatever_its_name():
    Path("c.c").write_text("void sweep(void) { for (volatile long i = 0; i < 300000000; i++); }")
    Path("F.hs").write_text('foreign import ccall "sweep" sweep :: IO ()\nmain = sweep\n')
    assert profile(built("F", [Path("c.c"), Path("F.hs")], [GHC, "-O", "F.hs", "c.c"])).doing("foreign") > 0.9


@pytest.mark.parametrize("flags, strip", [([], True), (["-dynamic"], False)])
def test_perform_gc_without_symbols(flags, strip):
    taken = profile(*MANY, work(*flags, strip=strip), "perform", "2")
    assert taken.doing("runtime") == pytest.approx(taken.rts_gc_share, abs=0.05)
    assert taken.rts_gc_share > 0.7
