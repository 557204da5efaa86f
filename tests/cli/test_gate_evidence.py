"""The one rule of every gate: a figure must be whole, on both sides, and of the code that it claims to be."""
import os
import signal
from pathlib import Path

import pytest

from support.comparing import ALLOCATED, batch, two_files
from support.repos import commit, git, history, init
from support.tool import error_of, ghc_perf, script, start, wait_for, write_samples


def of(name, *values, **context):
    """A batch with an ID of its own. It allocates VALUES, or else 100 bytes."""
    return batch(values or [100], ALLOCATED, name, os.urandom(8).hex(), **context)


def by_compare(base, new, *options):
    return ghc_perf("compare", "--fail-above", "bytes allocated=1", *options, *two_files(base, new), status=None)


def by_check(base, new, *options):
    init()
    for rows in (base, new):
        ghc_perf("history", "add", "--commit", commit(), write_samples("../rows.json", rows))
    return ghc_perf("history", "check", *options, status=None)


def by_check_of_file(base, new, *options):
    init()
    ghc_perf("history", "add", "--commit", commit(), write_samples("../base.json", base))
    commit()
    return ghc_perf("history", "check", *options, write_samples("../new.json", new), status=None)


EVERY_GATE = pytest.mark.parametrize("gate", [by_compare, by_check, by_check_of_file], ids=lambda gate: gate.__name__)
KEPT = of("T")
SIZE = [[["T", "size", "x"], 1]]
UNSOUND = {
    "interrupted": (of("T"), of("T", interrupted="partial"), "was interrupted"),
    "interrupted before a run": (of("T"), of("T", None, interrupted="partial"), "was interrupted"),
    "interrupted baseline": (of("T", interrupted="partial"), of("T"), "was interrupted"),
    "not reached": (of("T"), of("V", not_reached="T"), "stopped before T"),
    "not reached in the baseline": (of("V", not_reached="T"), of("T"), "stopped before T"),
    "left out": (of("T"), of("V", left_out="T"), "lacks T"),
    "failed": (of("T"), of("T", 100, None, failed_run="2: exit status 1"), "failed runs"),
    "failed at times": (of("T"), of("T", 100, None, failed_run="2: exit status 1") + of("T"), "failed runs"),
    "failed warm-up": (of("T"), of("T", **{"failed_warm-up": "1: exit status 1"}), "failed runs"),
    "failed baseline": (of("T", None, failed_run="1: exit status 1"), of("T"), "failed runs"),
    "ignored crash": (of("T"), of("T", 1, ignored_failure="killed by SIGSEGV"), "though they were ignored"),
    "replaced": (of("T"), of("T", disturbed_run="the program changed between runs"), "changed between runs"),
    "work left running": (of("T"), of("T", disturbed_run="processes that outlived the program were killed"),
                          "leaves processes running"),
    "kept": (KEPT, KEPT, "the baseline's own runs"),
    "figure lost": (of("T") + SIZE, of("T", None) + SIZE, "has no run//rts stats//bytes allocated"),
    "figure lost in a run": (of("T"), of("T", 100, None), "only 1 of the 2 runs"),
    "figure new": (of("T", None) + SIZE, of("T") + SIZE, "has no run//rts stats//bytes allocated"),
    "command": (of("T", command="p 100"), of("T", command="p 10"), "command changed from 'p 100' to 'p 10'"),
    "parameter": (of("T", n="100"), of("T", n="10"), "parameters changed from 'n=100' to 'n=10'"),
    "variable": (of("T", command="p", environment_variables="N=9"), of("T", command="p"), "variables changed"),
    "preparation": (of("T", command="p", prepare_command="gen 9"), of("T", command="p", prepare_command="gen 1"),
                    "preparation changed"),
    "directory": (of("T", command="p", suite_directory="large"), of("T", command="p", suite_role="benchmark"),
                  "directory changed"),
    "shards of two commits": (of("T") + of("V"), of("T", source_commit="a") + of("V", source_commit="b", left_out="T"),
                              "measured on different code"),
    "input": (of("T", command="p", standard_input="in, 9 bytes"), of("T", command="p", standard_input="in, 1 bytes"),
              "input changed"),
}


def said_by(done):
    return " ".join((done.stdout + done.stderr).split())


@EVERY_GATE
@pytest.mark.parametrize("case", UNSOUND)
def test_no_gate_passes_on_unsound_evidence(gate, case):
    base, new, reason = UNSOUND[case]
    done = gate(of("U") + base, of("U") + new)
    assert done.returncode in (1, 2)
    assert reason in said_by(done)


@EVERY_GATE
@pytest.mark.parametrize("base, new, named", [
    ([], of("T"), "that were added: T"), (of("T"), [], "that were removed: T"),
    (of("T", command="old/p 1"), of("T", command="new/p '1'"), ""),
    (of("T"), of("T", interrupted="partial") + of("T"), ""),
    (of("T"), of("T", None, failed_run="cannot run ./p") + of("T"), ""),
    (of("T"), of("V", left_out="T") + of("T"), ""),
    ([], of("V", left_out="T"), ""),
    (of("T", 9, ignored_failure="exit status 3"), of("T", 9, ignored_failure="exit status 3"), ""),
], ids=["added", "removed", "moved", "resumed", "retried", "shards merged", "always left out", "always fails"])
def test_every_gate_passes_on_sound_evidence(gate, base, new, named):
    done = gate(of("U") + base, of("U") + new)
    assert done.returncode == 0, said_by(done)
    assert named in said_by(done)


@EVERY_GATE
@pytest.mark.parametrize("case, option, status", [
    ("left out", "--allow-partial", 0), ("not reached", "--allow-partial", 2), ("command", "--allow-changed", 0),
    ("command", "--allow-partial", 2)])
def test_each_allowance_allows_one_thing(gate, case, option, status):
    base, new, _ = UNSOUND[case]
    assert gate(of("U") + base, of("U") + new, option).returncode == status


@pytest.mark.parametrize("case", ["interrupted", "not reached", "ignored crash", "kept", "command", "figure lost"])
def test_allow_new_excuses_only_a_missing_baseline(case):
    base, new, _ = UNSOUND[case]
    assert by_check(of("U") + base, of("U") + new, "--allow-new").returncode == 2


def test_a_second_command_does_not_unmatch_the_first():
    base = of("U") + of("T", command="p 1")
    assert by_compare(base, of("U") + of("T", 500, command="p 1") + of("T", 500, command="p 1 -v")).returncode == 1
    done = by_compare(base, of("U") + of("T", command="p 2") + of("T", command="p 3"))
    assert done.returncode == 2
    assert "cannot be matched" in done.stderr


def test_two_commands_that_the_user_sets_side_by_side_may_differ():
    assert by_compare(of("T", command="ghc -O1"), of("T", command="ghc -O2")).returncode == 0


def test_the_latest_build_goes_by_time_and_not_by_position():
    later = of("T", 200, executable_id="b", time="2026-06-01T00:00:00Z")
    earlier = of("T", executable_id="a", time="2026-01-01T00:00:00Z")
    assert by_compare(of("T"), later + earlier).returncode == by_check(of("T"), later + earlier).returncode == 1


def test_interleaved_runs_do_not_hide_a_later_build():
    base, new = (batch([value], ALLOCATED, "T", "together", executable_id="a") for value in (100, 99))
    assert by_check(base, new + of("T", 200, executable_id="b")).returncode == 1


SUITE = """\
defaults: {rts: off, metrics: ../figures}
user-metrics: {work: {steady: true}}
benchmarks: [{name: A, command: sh a}, {name: B, command: sh b}]
"""


def works(amount):
    return f"printf 'work\\t{amount}\\n' >../figures"


def measured_commit(**files):
    init()
    first = commit(files={"ghc-perf.yaml": SUITE, "a": ". ./library", "library": works(1), "b": works(1), **files})
    suite()
    ghc_perf("history", "add", "../s.json")
    return first


def suite(*options, **how):
    return ghc_perf("suite", "-o", "../s.json", *options, **how)


def check(*options, status):
    return ghc_perf("history", "check", "-m", "work", *options, "../s.json", status=status)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("hanging", ["a", "b"])
def test_a_suite_that_is_stopped_does_not_pass_until_it_is_resumed(how, hanging):
    measured_commit()
    commit(files={hanging: f"touch ../began; [ -e ../go ] || sleep 100; {works(1)}"})
    tool = start("suite", "-o", "../s.json")
    wait_for(Path("../began").exists)
    tool.send_signal(how)
    tool.wait(60)
    check(status=2)
    Path("../go").touch()
    suite("--resume")
    check(status=0)


@pytest.mark.parametrize("committed", [True, False])
def test_resume_keeps_nothing_of_other_code(committed):
    measured_commit()
    Path("library").write_text(works(9))
    if committed:
        commit()
    suite("--resume")
    check(status=1)


def test_outside_a_repository_resume_sees_the_files_that_a_command_names():
    os.mkdir("plain")
    os.chdir("plain")
    for name, text in {"ghc-perf.yaml": SUITE, "a": works(1), "b": works(1)}.items():
        Path(name).write_text(text)
    suite()
    Path("a").write_text(works(9))
    assert "1 benchmark measured" in suite("--resume").stderr


@pytest.mark.parametrize("change", [{"library": works(9)}, {"new file": ""}], ids=["changed", "added"])
def test_a_file_that_was_measured_before_the_last_change_is_refused(change):
    measured_commit()
    commit()
    suite()
    commit(files=change)
    assert f"{next(iter(change))} has changed since" in check(status=2).stderr
    assert "not of HEAD" in error_of("history", "add", "../s.json")
    check("--allow-dirty", status=0)


def test_an_edit_during_the_build_does_not_pass_for_measured():
    measured_commit()
    commit(files={"ghc-perf.yaml": SUITE + "build: sh -c 'cp library built; echo true >>library'", "a": ". ./built",
                  ".gitignore": "built"})
    suite()
    commit()
    assert "library has changed since" in check(status=2).stderr


def test_a_staged_new_file_is_held_to_its_contents():
    measured_commit()
    commit(files={"a": ". ./module; echo true >>module"})
    Path("module").write_text(works(1) + "\n")
    git("add", "module")
    suite()
    assert "other uncommitted changes" in check(status=2).stderr
    Path("module").write_text(works(1) + "\n")
    check(status=0)


def test_what_hpack_writes_is_no_change_of_source():
    measured_commit()
    commit(files={"ghc-perf.yaml": SUITE + "build: cp package.yaml p.cabal", "package.yaml": "name: p", "p.cabal": ""})
    suite()
    check("--allow-new", status=0)


def test_saving_a_file_again_does_not_make_it_fresh():
    measured_commit()
    commit(files={"a": ". ./module"})
    Path("module").write_text(works(1))
    suite()
    commit(files={"module": works(9)})
    ghc_perf("convert", "../s.json", "-o", "../s.json")
    assert "module has changed since" in check(status=2).stderr


def test_a_shallow_clone_does_not_take_an_older_commits_file():
    measured_commit()
    commit()
    suite()
    commit(files={"library": works(9)})
    git("clone", "-q", "--depth", "1", Path.cwd().as_uri(), "../shallow")
    assert "this shallow clone lacks" in error_of("history", "add", "../s.json", cwd="../shallow")


def test_resume_drops_what_it_does_not_measure_once_the_code_has_changed():
    measured_commit()
    commit(files={"ghc-perf.yaml": SUITE.replace("name: B", "name: C")})
    assert "results of B are of other code" in suite("--resume").stderr
    check(status=0)


def test_another_branchs_build_does_not_become_the_baseline():
    init()
    text = SUITE.replace("sh a", "sh built") + "build: cp fast built"
    main = commit(files={"ghc-perf.yaml": text, "fast": works(1), "slow": works(50), "b": works(1)})
    ghc_perf("history", "measure", main)
    git("checkout", "-q", "-b", "unoptimised")
    commit(files={"ghc-perf.yaml": text.replace("fast", "slow")})
    assert "not by its own 'cp fast built'" in ghc_perf("history", "measure", "--interleave", main, "HEAD").stderr
    git("checkout", "-q", "-b", "regressed", main)
    ghc_perf("history", "measure", commit(files={"fast": works(4)}))
    assert history("check", "-m", "work", status=1)["rows"][0]["base"] == 1


def test_a_benchmark_that_failed_at_the_baseline_names_a_cure_that_works():
    base, new, _ = UNSOUND["failed baseline"]
    assert "give --allow-new" in by_check(of("U") + base, of("U") + new).stderr
    ghc_perf("history", "check", "--allow-new")


@EVERY_GATE
def test_a_few_runs_that_allocate_more_are_not_let_through(gate):
    assert gate(of("T", *[100] * 20), of("T", *[100] * 18, 300, 300)).returncode == 2


def test_changes_may_be_measured_first_and_committed_afterwards():
    measured_commit()
    Path("a").write_text(". ./module")
    Path("module").write_text(works(1))
    suite()
    check(status=0)
    commit()
    check(status=0)
    ghc_perf("history", "add", "../s.json")
    history("check", "-m", "work")
    git("reset", "-q", "--hard", "HEAD~")
    assert "other uncommitted changes" in check(status=2).stderr


def test_a_tracked_file_that_the_suite_writes_is_no_change_of_source():
    measured_commit()
    commit(files={"ghc-perf.yaml": SUITE.replace("sh b}", "sh b, stdout: out}"), "out": "", "b": f"echo x; {works(1)}"})
    suite()
    check(status=0)


def test_a_benchmark_that_only_or_a_lost_shard_left_out_is_not_removed():
    measured_commit()
    commit()
    for options in (["--only", "A"], ["--shard", "1/2"]):
        suite(*options)
        assert "lacks B" in check(status=2).stderr
        check("--allow-partial", status=0)
    commit(files={"ghc-perf.yaml": SUITE.replace(", {name: B, command: sh b}", "")})
    suite()
    assert "that were removed: B." in check(status=0).stdout


def test_the_suite_file_tells_that_results_of_single_runs_are_not_all_there():
    measured_commit()
    commit()
    ghc_perf("-n", "A", "--rts", "off", "--metrics", "../figures", "-o", "../s.json", "sh", "a")
    assert "lacks B" in check(status=2).stderr


def test_a_benchmark_that_a_change_adds_need_not_run_before_it():
    base = measured_commit()
    commit(files={"ghc-perf.yaml": SUITE.replace("]", ", {name: C, command: sh c}]"), "c": works(5)})
    ghc_perf("history", "measure", "--interleave", base, "HEAD")
    assert "that were added: C." in ghc_perf("history", "check", "-m", "work").stdout


def test_a_changed_command_is_cured_by_measuring_the_baseline_or_by_a_block():
    base = measured_commit()
    commit(files={"ghc-perf.yaml": SUITE.replace("sh b", "sh b 2")})
    suite()
    cure = check(status=2).stderr.split("run 'ghc-perf ")[1].split("'")[0]
    commit("why\n\nMetric Increase: B")
    check(status=0)
    git("reset", "-q", "HEAD~")
    assert base.startswith(cure.split()[-1])
    ghc_perf(*cure.split())
    check(status=0)


def test_a_block_accepts_no_crash():
    init()
    text = "benchmarks: [{name: T, command: ./p, repeat: 3, ignore-failure: true, rts: off}]"
    script("p", "true")
    base = commit(files={"ghc-perf.yaml": text})
    script("p", "kill -SEGV $$")
    commit("faster\n\nMetric Increase: T")
    ghc_perf("history", "measure", "--interleave", base, "HEAD")
    report = history("check", status=2)
    assert not report["passed"]
    assert report["doubts"] == ["T has failed runs that others have not, though they were ignored"]


def test_ab_holds_to_the_same_rule():
    gate = ("ab", "-r", "3", "--ignore-failure", "--fail-above", "max_rss_bytes=1000")
    assert "though they were ignored" in ghc_perf(*gate, "true", "false", status=2).stderr
