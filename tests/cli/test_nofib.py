"""`nofib` on a small tree, against compiles and runs by hand and against `size`."""
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.nofib import DEFAULT_SET, batch_of, figures_of, make_tree, state_of
from support.programs import GHC, allocation_in
from support.repos import commit, git, init
from support.tool import Results, error_of, ghc_perf, is_alive, lines_of, script, start, wait_for, warnings_in

ALLOCATED = ("rts stats", "bytes allocated")


@pytest.fixture(autouse=True)
def tree(in_scratch_folder, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", os.path.abspath("temporary"))
    make_tree()


def nofib(*args, **options):
    done = ghc_perf("nofib", "nofib", "--ghc", GHC, "-o", "out.json", *args, **options)
    results = Results("out.json")
    results.stderr = done.stderr
    return results


def two_compilers(*args, second=f"{GHC} -O0", **options):
    return ghc_perf("nofib", "nofib", "--ghc", GHC, "--ghc", second, "-o", "a.json", "-o", "b.json", *args, **options)


def listed(*names):
    return ghc_perf("nofib", "nofib", "--list", *names).stdout.split()


def text_size(path):
    return int(subprocess.check_output(["size", path], text=True).splitlines()[1].split()[0])


def test_benchmarks_are_found_by_following_subdirs():
    assert listed() == DEFAULT_SET
    assert listed("real", "spectral/family/", "./imaginary/digits") == [DEFAULT_SET[i] for i in (4, 2, 0)]
    assert listed("member", "family/member", "nofib/spectral/family") == ["spectral/family/member"]
    assert listed("imaginary/unlisted", "crash") == ["imaginary/unlisted", "smp/crash"]


@pytest.mark.parametrize("args, message", [
    ([], "give the folder of a nofib tree"),
    (["nowhere"], "nowhere is not a folder"),
    (["nofib/imaginary"], "give the top of a nofib tree"),
    (["nofib", "digts"], "did you mean 'digits'?"),
    (["nofib", "../nofib/real/../.."], "has no benchmark or set"),
    (["nofib", "--ghc", "no-such-ghc"], "no-such-ghc"),
    (["nofib", "--ghc", "-O0"], "as in --ghc 'ghc -O0'"),
    (["nofib", "--ghc", ""], "--ghc"),
    (["nofib", "--ghc", "ghc", "--ghc", "ghc -O0", "-o", "one.json"], "once for each --ghc"),
    (["nofib", "--ghc", "ghc", "--ghc", "ghc -O0", "-o", "a.json", "-o", "./a.json"], "twice"),
    (["nofib", "--fail-above", "bytes allocated=1"], "nothing to compare"),
    (["nofib", "digits", "--skip", "imaginary"], "every benchmark that was chosen is skipped"),
    (["nofib", "--skip", "digts"], "did you mean 'digits'?"),
    (["nofib", "--mode", "quick"], "fast|norm|slow"),
    (["nofib", "--stdout", "file"], "'stdout' does not go with nofib"),
    (["nofib", "--stdin", "file"], "unknown option --stdin"),
    (["nofib", "--param", "mode=mine"], "kept for nofib's mode"),
])
def test_bad_requests_are_refused_before_anything_is_built(args, message):
    assert message in error_of("nofib", *args)
    assert not list(Path().glob("*.json"))


def test_the_default_set_runs_and_leaves_the_tree_alone():
    before = state_of("nofib")
    results = nofib("--mode", "fast", "-j", "2", "-r", "2")
    assert warnings_in(results.stderr) == []
    assert "scratch" not in results.stderr
    for name in DEFAULT_SET:
        assert len(figures_of(results, name, "run", *ALLOCATED)) == 2
    assert state_of("nofib") == before
    assert os.listdir("temporary") == []
    objects = {label[2] for label, _ in results.samples if label[:2] == ("spectral/family/member", "objects")}
    assert objects == {"Main.o", "Utils.o", "Left/Part.o", "Right/Part.o", "triple.o"}
    # SRCS leaves out a module that Main imports, and words.hs holds the module Main.
    assert figures_of(results, "real/writer", "objects", "Utils.o", "size")
    assert figures_of(results, "imaginary/words", "objects", "Main.o", "size")
    assert set(results.context("parallel builds")) == {"2"}


@pytest.mark.parametrize("mode, commands", [
    (None, ["_make/Main 1000", "_make/Main +RTS -A2m -RTS first otherwise '*.hs' '.*:..*' ''\\''a' 'b'\\'''"]),
    ("slow", ["_make/Main 1000", "_make/Main +RTS -A2m -RTS first slowly"]),
])
def test_a_mode_chooses_the_arguments_and_the_expected_output(mode, commands):
    results = nofib("imaginary", *(["--mode", mode] if mode else []))
    assert results.context("command") == commands
    assert set(results.context("mode")) == {mode or "norm"}


def test_figures_and_sizes_are_those_of_a_build_by_hand():
    results = nofib("digits")
    shutil.copytree("nofib", "copy", symlinks=True)
    out = "imaginary/digits/_make"
    Path("copy", out).mkdir()
    flags = ["-O2", "-Wno-tabs", "-package-env", "-"]

    def by_hand(*words):
        return subprocess.run([*words, "+RTS", "-s"], cwd="copy", check=True, capture_output=True, text=True).stderr
    compiling = by_hand(GHC, "-c", "imaginary/digits/Main.hs", "-w", f"-i{out}", f"-odir={out}", f"-hidir={out}", "-o",
                        f"{out}/Main.o", *flags)
    by_hand(GHC, "-rtsopts", "-o", f"{out}/Main", f"{out}/Main.o", *flags)
    running = by_hand(f"{out}/Main", "1000")

    def figure(*metric):
        [value] = figures_of(results, "imaginary/digits", *metric)
        return value
    assert figure("run", *ALLOCATED) == pytest.approx(allocation_in(running)[0], rel=0.001)
    assert figure("objects", "Main.o", *ALLOCATED) == pytest.approx(allocation_in(compiling)[0], rel=0.001)
    assert figure("objects", "Main.o", "size") == text_size(f"copy/{out}/Main.o")
    assert figure("executable size") == text_size(f"copy/{out}/Main")
    # nofib-compare makes its tables of these.
    for key in ("mut_cpu_seconds", "GC_cpu_seconds", "GC_wall_seconds"):
        assert figure("objects", "Main.o", "rts stats", key) > 0
    assert figure("run", "rts stats", "total_wall_seconds") > 0


def test_a_failure_is_reported_with_its_cause_and_the_rest_go_on():
    results = nofib("smp", "digits", "-j", "2", status=1)
    causes = dict(re.findall(r"^ghc-perf: smp/(\w+) failed: (.*)", results.stderr, re.M))
    assert re.search(r"compiling Main.hs: .*exit status 1.*Main.hs:1:14", causes.pop("broken"))
    assert "no-such-package" in causes.pop("needy")
    assert causes == {"wrong": "run 1: stdout differs from wrong.stdout at line 3",
                      "noisy": "run 1: it printed on stderr, where nothing is expected",
                      "crash": "run 1: exit status 3",
                      "expanded": "NORM_OPTS in its Makefile has '$(SIZE)', which only make can expand"}
    assert "a remark\n" in results.stderr
    assert "not in scope" in results.stderr
    assert "7 benchmarks measured, 6 failed" in results.stderr
    assert [label[0] for label, _ in results.samples if label[1:] == ("run", *ALLOCATED)] == ["imaginary/digits"]


def test_output_that_is_wrong_on_stderr_or_cut_short_fails():
    Path("nofib/real/writer/writer.stderr").write_text("9\n")
    Path("nofib/imaginary/digits/digits.stdout").write_text("2568\nand more\n")
    stderr = nofib("writer", "digits", "-j", "2", status=1).stderr
    assert "stderr differs from writer.stderr at line 1" in stderr
    assert "stdout differs from digits.stdout at line 2" in stderr


def test_a_boot_script_is_heard_only_if_it_fails():
    Path("nofib/spectral/booted/boot.sh").write_text("echo 'no input today' >&2; exit 4")
    stderr = nofib("booted", status=1).stderr
    assert "no input today\n" in stderr
    assert "boot.sh: bash failed: exit status 4" in stderr


def test_compilers_are_interleaved_and_compared():
    done = two_compilers("digits", "words", "--prepare", f"sh -c 'pwd >>{os.getcwd()}/order'", "-j", "2")
    assert warnings_in(done.stderr) == []
    assert f"{GHC} -O0 (new) against {GHC} (base)" in done.stdout
    assert re.search(r"^compile bytes allocated .* 0 +2 +0$", done.stdout, re.M)
    assert len(done.stdout.splitlines()) <= 50
    base, new = Results("a.json"), Results("b.json")
    assert batch_of(base, "imaginary/digits") == batch_of(new, "imaginary/digits")
    assert len(figures_of(new, "imaginary/digits", "run", *ALLOCATED)) == 5
    assert (set(base.context("compiled with")), set(new.context("compiled with"))) == ({GHC}, {f"{GHC} -O0"})
    folders = [line for line in lines_of("order") if line.endswith("digits")]
    assert all(folders[i] != folders[i + 1] for i in range(0, len(folders), 2))
    assert len(folders) == 2 + 2 * 5


def test_a_compiler_against_itself_passes_the_gate_and_a_worse_one_does_not():
    gate = ("--fail-above", "size=1", "--fail-above", "bytes allocated=1", "-r", "1", "--format", "json", "-j", "2")
    report = json.loads(two_compilers("member", *gate, second=GHC).stdout)
    assert {row["verdict"] for row in report["rows"] if row["metric"].endswith(("size", "allocated"))} == {"unchanged"}
    assert "gate failed" in two_compilers("digits", *gate, second=f"{GHC} -fhpc", status=1).stderr
    assert not list(Path("nofib").rglob("*hpc*"))


def test_a_gate_refuses_results_of_another_mode():
    nofib("booted", "--mode", "fast")
    os.rename("out.json", "fast.json")
    nofib("booted")
    assert "mode=fast" in ghc_perf("compare", "--fail-above", "bytes allocated=1", "fast.json", "out.json",
                                   status=2).stderr


def test_sizes_compare_with_those_of_nofib_run():
    [size] = figures_of(nofib("digits"), "imaginary/digits", "executable size")
    Path("run.results.tsv").write_text(f"imaginary%2Fdigits//executable size\t{size / 2}\n")
    rows = json.loads(ghc_perf("compare", "--format", "json", "run.results.tsv", "out.json").stdout)["rows"]
    assert [row["change"] for row in rows if row["metric"] == "executable size"] == [pytest.approx(1)]


def test_the_options_of_run_apply_to_the_runs():
    results = nofib("digits", "--cachegrind", "-e", "page-faults", "--rts-flags=-A32k", "--ghc-timings")
    assert figures_of(results, "imaginary/digits", "run", "cachegrind", "Ir")[0] > 1e5
    assert results.faults()[0] > 0
    assert results.context("rts flags") == ["-A32k"]
    assert figures_of(results, "imaginary/digits", "objects", "Main.o", "ghc timings", "Simplifier", "alloc_bytes")
    assert "alloc=" not in results.stderr
    assert warnings_in(results.stderr) == []


def test_resuming_measures_what_has_changed_for_all_compilers():
    other = script("other-ghc", f'exec {shutil.which(GHC)} "$@"')

    def measured(*args):
        stderr = two_compilers("imaginary", "--resume", "-r", "1", *args, second=other).stderr
        return re.findall(r"^ghc-perf: \d of \d: (.*)", stderr, re.M)
    assert measured() == DEFAULT_SET[:2]
    assert measured() == []
    with open("nofib/imaginary/words/words.hs", "a") as source:
        source.write("-- changed\n")
    assert measured() == ["imaginary/words"]
    script("other-ghc", f'# It has been rebuilt.\nexec {shutil.which(GHC)} "$@"')
    assert measured() == DEFAULT_SET[:2]
    for name in DEFAULT_SET[:2]:
        [batch] = batch_of(Results("a.json"), name)
        assert batch_of(Results("b.json"), name) == [batch]


def test_an_interruption_ends_the_builds_and_keeps_what_was_measured():
    slow = script("slow-ghc", f'case "$*" in *words*) echo $$ >{os.getcwd()}/pid; exec sleep 600;; esac\n'
                              f'exec {GHC} "$@"')
    process = start("nofib", "nofib", "imaginary", "--ghc", slow, "-o", "out.json")
    wait_for(lambda: lines_of("pid"), seconds=200)
    process.send_signal(signal.SIGINT)
    assert b"go on with --resume" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    wait_for(lambda: not is_alive(lines_of("pid")[0]))
    assert figures_of(Results("out.json"), "imaginary/digits", "run", *ALLOCATED)
    assert Results("out.json").context("not reached") == ["imaginary/words"]
    assert os.listdir("temporary") == []


def test_a_suite_takes_benchmarks_from_a_tree():
    Path("ghc-perf.yaml").write_text(f"""\
benchmarks:
  - nofib: nofib
    sets: [digits]
    mode: fast
    repeat: 2
    variants: {{default: {{ghc: {GHC}}}, O0: {{ghc: {GHC} -O0}}}}
  - {{name: plain, command: "true"}}
""")
    assert ghc_perf("suite", "--list").stdout.split() == ["imaginary/digits", "imaginary/digits-O0", "plain"]
    ghc_perf("suite", "-o", "out.json")
    results = Results("out.json")
    assert results.context("command") == ["_make/Main 100", "_make/Main 100", "true"]
    assert len(figures_of(results, "imaginary/digits-O0", "run", *ALLOCATED)) == 2


@pytest.mark.parametrize("entry, message", [
    ("{nofib: nofib, command: ./Main}", "has that from its tree"), ("{nofib: nofib, mode: quick}", "fast|norm|slow"),
    ("{nofib: nofib, stdin: file}", "'stdin' does not go with nofib"), ("{nofib: elsewhere}", "is not a folder"),
    ("{nofib: nofib, sets: [nothing]}", "no benchmark or set 'nothing'"),
    ("{command: ls, mode: fast}", "no such setting"),
    ("{nofib: nofib, variants: {quick: {mode: fast}}}", "'mode' has no meaning here"),
])
def test_a_wrong_entry_of_a_suite_is_refused_with_its_line(entry, message):
    Path("ghc-perf.yaml").write_text(f"benchmarks:\n- {entry}\n")
    error = error_of("suite")
    assert "ghc-perf.yaml:2: " in error
    assert message in error


def test_history_measures_nofib_with_the_compiler_that_each_commit_builds():
    tree = os.path.abspath("nofib")
    init()
    suite = f"build: install ghc.in my-ghc\nbenchmarks: [{{nofib: {tree}, sets: digits, ghc: ./my-ghc}}]\n"
    for flag in ("-O2", "-O0"):
        commit(flag, {"ghc-perf.yaml": suite, "ghc.in": f'#!/bin/sh\nexec {shutil.which(GHC)} "$@" {flag}\n'})
    ghc_perf("history", "measure", "HEAD~", "HEAD")
    rows = json.loads(ghc_perf("compare", "--format", "json", "HEAD~", "HEAD").stdout)["rows"]
    verdicts = {row["metric"]: row["verdict"] for row in rows if row["benchmark"] == "imaginary/digits"}
    assert verdicts["run//rts stats//bytes allocated"] == "regressed"
    assert "objects//Main.o//size" in verdicts
    assert "Main.o" in ghc_perf("history", "show", "-m", "module size").stdout
    assert "0 of 2 commits" in ghc_perf("history", "measure", "--retry", "HEAD~", "HEAD").stderr
    assert git("status", "--short") == ""


def test_a_missing_compiler_or_tree_breaks_no_commit():
    tree = os.path.abspath("nofib")
    init()
    commit()
    for entry in (f"{{nofib: {tree}, ghc: ghc-0.0}}", f"{{nofib: {tree}/unmounted}}"):
        Path("ghc-perf.yaml").write_text(f"benchmarks: [{entry}]")
        assert "left for another time" in ghc_perf("history", "measure", "HEAD", status=1).stderr
    assert git("for-each-ref", "refs/notes") == ""


def test_compiles_have_their_figures_behind_any_wrapper_that_passes_its_arguments_on():
    plain, linting = script("plain", f'{GHC} "$@" -w'), script("linting", f'{GHC} "$@" -dcore-lint -dcmm-lint')
    ghc_perf("nofib", "nofib", "digits", "--ghc", plain, "--ghc", GHC, "-o", "a.json", "-o", "b.json", "-r", "1")
    [wrapped], [direct] = (figures_of(Results(path), "imaginary/digits", "objects", "Main.o", *ALLOCATED)
                           for path in ("a.json", "b.json"))
    assert wrapped == pytest.approx(direct, rel=0.005)
    done = ghc_perf("nofib", "nofib", "digits", "--ghc", plain, "--ghc", linting, "-r", "1", "--ghc-timings",
                    "--fail-above", "compile bytes allocated=1", status=1)
    assert "gate failed" in done.stderr
    assert "alloc=" not in done.stderr
    assert figures_of(Results("nofib-2.perf.json"), "imaginary/digits", "objects", "Main.o", "ghc timings", "Parser",
                      "alloc_bytes")


def test_a_compile_that_gives_no_figures_fails():
    deaf = script("deaf", f'{GHC} "$@" +RTS -t/dev/null')
    stderr = ghc_perf("nofib", "nofib", "digits", "--ghc", deaf, status=1).stderr
    assert "gave no figures" in stderr


def test_resuming_sees_a_change_behind_a_script_that_is_no_plain_wrapper():
    outer = script("outer", '"$(dirname "$0")/inner" -DCALL=$$ "$@"')
    script("inner", f'exec {GHC} "$@"')
    command = ("nofib", "nofib", "digits", "--resume", "--ghc", outer)
    assert "1 benchmark measured" in ghc_perf(*command).stderr
    assert "0 benchmarks measured" in ghc_perf(*command).stderr
    script("inner", f'exec {GHC} "$@" -O0')
    assert "1 benchmark measured" in ghc_perf(*command).stderr
    assert "1 benchmark measured" in ghc_perf(*command, env={"GHCRTS": "-A2m"}).stderr


def test_a_compiler_that_changes_in_mid_run_builds_no_more():
    compiler = os.path.abspath(script("changing", f'exec {GHC} "$@"'))
    stderr = ghc_perf("nofib", "nofib", "imaginary", "--ghc", compiler, "-o", "out.json",
                      "--prepare", f"sh -c 'echo >>{compiler}'", status=1).stderr
    assert f"imaginary/words failed: the compiler is no longer the one that we started with, as {compiler}" in stderr
    assert figures_of(Results("out.json"), "imaginary/digits", "run", *ALLOCATED)


def test_a_benchmark_that_cannot_be_built_is_skipped_so_that_a_gate_can_judge():
    assert listed("--skip", "spectral", "--skip", "words") == [DEFAULT_SET[0], DEFAULT_SET[4]]
    command = ("digits", "needy", "-r", "1", "--fail-above", "module size=1")
    assert "--resume --skip NAME" in two_compilers(*command, second=GHC, status=2).stderr
    assert "0 benchmarks measured" in two_compilers(*command, "--resume", "--skip", "needy", second=GHC).stderr
    Path("ghc-perf.yaml").write_text("benchmarks: [{nofib: nofib, sets: imaginary, skip: [digits, newer]}]")
    assert ghc_perf("suite", "--list").stdout.split() == ["imaginary/words"]


def test_a_skipped_name_is_sought_among_the_chosen_benchmarks():
    shutil.copytree("nofib/imaginary/digits", "nofib/smp/digits")
    assert listed("smp/digits", "words", "--skip", "digits") == ["imaginary/words"]
    nofib("digits")
    kept = nofib("smp/digits", "words", "--skip", "digits", "--resume")
    assert figures_of(kept, "imaginary/digits", "run", *ALLOCATED)
    dropped = nofib("imaginary", "--skip", "digits", "--resume")
    assert "the earlier results of imaginary/digits are of a benchmark that is skipped" in dropped.stderr


def test_the_temporary_folder_may_be_relative():
    assert figures_of(nofib("digits", env={"TMPDIR": "temporary"}), "imaginary/digits", "run", *ALLOCATED)
    assert os.listdir("temporary") == []


def test_resuming_drops_what_another_compiler_gave():
    nofib("imaginary", "-j", "2")
    assert figures_of(nofib("words", "--resume"), "imaginary/digits", "run", *ALLOCATED)
    stderr = ghc_perf("nofib", "nofib", "words", "--ghc", f"{GHC} -O0", "-o", "out.json", "--resume").stderr
    assert "the earlier results of imaginary/digits are of another compiler or mode" in stderr
    assert figures_of(Results("out.json"), "imaginary/digits", "run", *ALLOCATED) == []


def test_resuming_notices_a_library_that_has_been_rebuilt():
    Path("lib").mkdir()
    Path("lib/libHSmine.a").touch()
    subprocess.run([f"{GHC}-pkg", "init", "db"], check=True)
    subprocess.run([f"{GHC}-pkg", "-v0", "--package-db=db", "register", "--force", "-"], check=True, text=True,
                   input="name: mine\nversion: 1\nid: mine\nkey: mine\nlibrary-dirs: ${pkgroot}/lib\n")
    command = ("nofib", "nofib", "digits", "--resume", "--ghc", f"{GHC} -package-db {os.getcwd()}/db")
    assert "1 benchmark measured" in ghc_perf(*command).stderr
    assert "0 benchmarks measured" in ghc_perf(*command).stderr
    Path("lib/libHSmine.a").write_text("rebuilt")
    assert "1 benchmark measured" in ghc_perf(*command).stderr
