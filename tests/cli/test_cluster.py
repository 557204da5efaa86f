"""--slurm on a real Slurm of two nodes, and the sharing of a history without one."""
import collections
import os
import re
import signal
import tempfile
from pathlib import Path

import pytest

from support import cluster as slurm
from support.nofib import batch_of, figures_of, make_tree
from support.programs import GHC, haskell
from support.repos import ALLOCATED, commit, cost_history, costs, git, init, notes_of
from support.tool import Results, error_of, ghc_perf, lines_of, script, start, wait_for, warnings_in

WALL = "run//process//wall_seconds_ns"


@pytest.fixture
def cluster():
    if reason := slurm.why_not():
        pytest.skip(reason)
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="slurm.") as folder:
        running = slurm.Cluster(folder)
        try:
            yield running
        finally:
            running.stop()


def logged_history(count, command='"true"'):
    """Each build notes its commit and its node in ../builds, and waits for as long as ../hold-NUMBER is there."""
    top = os.getcwd()
    init()
    build = (f"echo $(cat number) $(hostname) >>{top}/builds; test ! -e broken; "
             f"while test -e {top}/hold-$(cat number); do sleep 0.1; done")
    suite = f"build: {{command: 'set -e; {build}', shell: true, rts: off}}\n" \
            f"benchmarks: [{{name: T, command: {command}, stdin: number}}]\n"
    return [commit(f"commit {number}", {"ghc-perf.yaml": suite, "number": f"{number}\n"}) for number in range(count)]


def builds():
    return [(int(line.split()[0]), line.split()[1]) for line in lines_of("../builds")]


def built_commits():
    return [number for number, _ in builds()]


def figures(rev, metric, env="local"):
    return [int(line[4]) for line in notes_of(rev) if (line[0], line[1], line[3]) == (env, "T", metric)]


def finish(process, status=0):
    stderr = process.communicate(timeout=280)[1].decode()
    assert process.returncode == status, stderr
    return stderr


def test_backfill_goes_from_coarse_to_fine():
    ids = logged_history(9)
    ghc_perf("history", "measure", *ids)
    assert built_commits() == [8, 0, 4, 6, 2, 7, 5, 3, 1]


def test_shards_split_the_commits_whatever_each_machine_has_already():
    ids = cost_history(*range(7))
    ghc_perf("history", "measure", ids[1])
    assert "2 of 3 commits to measure in this shard" in ghc_perf("history", "measure", "--shard", "2/2", *ids).stderr
    assert [costs(id) for id in ids] == [[], [1], [], [3], [], [5], []]
    ghc_perf("history", "measure", "--shard", "1/2", *ids)
    assert [costs(id) for id in ids] == [[number] for number in range(7)]


@pytest.mark.parametrize("option, message", [
    ("--slurm", "split the work with --shard"), ("--slurm=short", "--partition=short"),
    ("--slurm=-p short --wait", "sbatch's --wait"), ("--slurm=--array=1-3", "--array=%N"),
])
def test_what_slurm_cannot_do_is_refused(option, message):
    Path("ghc-perf.yaml").write_text("benchmarks: [command: /bin/true]")
    assert message in error_of("suite", option, env={"PATH": "/nonexistent"})
    assert os.listdir() == ["ghc-perf.yaml"]


def test_twenty_commits_are_each_built_once_and_allocate_as_they_do_here(cluster):
    ids = logged_history(20, haskell("Digits"))
    stderr = ghc_perf("history", "measure", "--slurm", *ids, prefix=cluster.prefix).stderr
    assert sorted(built_commits()) == list(range(20))
    assert {node for _, node in builds()} == set(slurm.NODES)
    assert set(built_commits()[:2]) == {19, 0}
    assert "20 of 20 done" in stderr
    assert warnings_in(stderr) == []
    assert "0 of 20 commits" in ghc_perf("history", "measure", "--slurm", *ids, prefix=cluster.prefix).stderr
    assert len(builds()) == 20

    ghc_perf("history", "measure", "--test-env", "here", *ids)
    allocations = [figures(id, ALLOCATED) for id in ids]
    assert allocations == [figures(id, ALLOCATED, "here") for id in ids]
    assert len({value for [value] in allocations}) == 20
    assert len(git("worktree", "list").splitlines()) == 1
    assert os.listdir(".git/ghc-perf/slurm") == []


def test_a_node_that_dies_in_mid_job_loses_nothing(cluster):
    ids = logged_history(6)
    Path("../hold-5").touch()
    process = start("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    wait_for(lambda: 5 in built_commits())
    cluster.kill(dict(builds())[5])
    Path("../hold-5").unlink()
    [warning] = warnings_in(finish(process))
    assert re.search(r"commit 5, was lost \(NODE_FAIL\), and is tried again", warning)
    assert [len(figures(id, WALL)) for id in ids] == [1] * 6
    assert collections.Counter(built_commits()) == {0: 1, 1: 1, 2: 1, 3: 1, 4: 1, 5: 2}
    assert len(git("worktree", "list").splitlines()) == 1


def test_a_task_that_runs_out_of_time_is_no_broken_commit_but_a_failed_build_is(cluster):
    ids = [*logged_history(1), commit("broken", {"number": "1", "broken": ""})]
    Path("../hold-0").touch()
    process = start("history", "measure", "--slurm=--time=5", *ids, prefix=cluster.prefix)
    wait_for(lambda: 0 in built_commits())
    [task] = [job[1] for job in cluster.jobs() if job[3] == dict(builds())[0] and job[2] == "RUNNING"]
    cluster.command("scontrol", "update", f"JobId={task}", "EndTime=now+1")
    wait_for(lambda: built_commits().count(0) == 2, seconds=120)
    Path("../hold-0").unlink()
    stderr = finish(process, status=1)
    assert "was lost (TIMEOUT" in stderr
    assert figures(ids[0], WALL)
    assert built_commits().count(1) == 1
    assert "is recorded as broken" in error_of("compare", *ids)


def test_a_task_that_is_always_lost_is_given_up_and_the_rest_are_kept(cluster):
    Path("ghc-perf.yaml").write_text("""\
benchmarks:
- name: doomed
  command: test -e spared || { scancel ${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID; sleep 60; }
  shell: true
  rts: off
- {name: fine, command: 'echo >>fine', shell: true, rts: off}
""")
    stderr = ghc_perf("suite", "--slurm", prefix=cluster.prefix, status=2).stderr
    assert stderr.count("was lost (CANCELLED)") == 3
    assert "1 of 2 tasks could not be done in 3 attempts" in stderr
    assert Results("suite.perf.json").context("not reached") == ["doomed"]
    assert Results("suite.perf.json").context("failed run") == []
    Path("spared").touch()
    assert "1 benchmark measured, 0 failed" in ghc_perf("suite", "--slurm", prefix=cluster.prefix).stderr
    assert len(lines_of("fine")) == 1


def test_an_interruption_cancels_our_jobs_only_and_the_next_run_does_the_rest(cluster):
    ids = logged_history(4)
    Path("../hold-0").touch()
    others = cluster.command("sbatch", "--parsable", "--output=/dev/null", "--job-name=ghc-perf", "--wrap=sleep 600")
    process = start("history", "measure", "--slurm", *ids, prefix=cluster.prefix, env={"SCANCEL_PARTITION": "none"})
    wait_for(lambda: 0 in built_commits())
    assert "another ghc-perf" in error_of("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    process.send_signal(signal.SIGINT)
    finish(process, status=130)
    wait_for(lambda: [job[1:3] for job in cluster.jobs()] == [[others, "RUNNING"]])
    assert [bool(notes_of(id, "ghc-perf")) for id in ids] == [False, False, False, True]
    Path("../hold-0").unlink()
    ghc_perf("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    assert sorted(built_commits()) == [0, 0, 1, 2, 3]


def test_what_was_finished_after_the_submitter_was_killed_is_taken_by_the_next(cluster):
    ids = logged_history(3)
    for number in (0, 2):
        Path(f"../hold-{number}").touch()
    process = start("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    wait_for(lambda: len(builds()) == 2)
    process.kill()
    process.communicate()
    Path("../hold-2").unlink()
    wait_for(lambda: 1 in built_commits() and len(cluster.jobs()) == 1)
    [[old_name, *_]] = cluster.jobs()
    process = start("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    wait_for(lambda: built_commits().count(0) == 2 and old_name not in [job[0] for job in cluster.jobs()])
    Path("../hold-0").unlink()
    finish(process)
    assert sorted(built_commits()) == [0, 0, 1, 2]
    assert [len(figures(id, WALL)) for id in ids] == [1, 1, 1]


def test_the_times_of_an_unlike_node_go_in_an_environment_of_their_own(cluster):
    ids = logged_history(2, haskell("Digits"))
    cluster.kill("n2")
    cluster.start_node("n2", cpu="Other(R) CPU 9")
    ghc_perf("history", "measure", "--slurm=--nodelist=n1", ids[1], prefix=cluster.prefix)
    stderr = ghc_perf("history", "measure", "--slurm=--nodelist=n2", ids[0], prefix=cluster.prefix).stderr
    assert "go in 'local-other-r-cpu-9'" in stderr
    assert [len(figures(id, WALL)) for id in ids] == [0, 1]
    assert [len(figures(id, ALLOCATED)) for id in ids] == [1, 1]
    assert figures(ids[0], WALL, "local-other-r-cpu-9")
    assert "0 of 2 commits" in ghc_perf("history", "measure", "--slurm", *ids, prefix=cluster.prefix).stderr
    retry = ghc_perf("history", "measure", "--retry", "--slurm=--nodelist=n1", *ids, prefix=cluster.prefix)
    assert "1 of 2 commits" in retry.stderr
    assert [len(figures(id, WALL)) for id in ids] == [1, 1]


def test_interleaved_commits_share_a_node(cluster):
    ids = logged_history(3)
    ghc_perf("history", "measure", "--slurm", "--interleave", "-r", "10", *ids, prefix=cluster.prefix)
    assert len({node for _, node in builds()}) == 1
    assert '"paired": true' in ghc_perf("compare", "--format", "json", ids[0], ids[2]).stdout


def test_a_suite_is_built_once_on_a_node_and_its_variants_share_one(cluster):
    init("it's 100%a")
    commit(files={"ghc-perf.yaml": """\
build: {command: 'hostname >>../built; touch a.in b.in c.in', shell: true, rts: off}
benchmarks:
- {glob: '*.in', command: 'sleep 1', variants: {one: , two: }}
- {name: wrong, command: 'false'}
"""})
    option = "--slurm=--array=%2 --comment 'two words'"
    done = ghc_perf("suite", option, "-o", "out.json", prefix=cluster.prefix, status=1)
    assert "wrong failed: run 1: exit status 1" in done.stderr
    assert "7 benchmarks measured, 1 failed" in done.stderr
    assert lines_of("../built") == ["n1"]
    results = Results("out.json")
    hosts = {label[0]: label[3] for label, _ in results.samples if label[1:3] == ("meta", "host")}
    assert all(hosts[f"{name}.in-one"] == hosts[f"{name}.in-two"] for name in "abc")
    assert set(hosts.values()) == set(slurm.NODES)
    assert results.context("source commit") == [git("rev-parse", "HEAD")] * 8
    assert not Path("out.json.tasks").exists()


def test_an_option_that_sbatch_refuses_is_reported_and_no_results_are_lost(cluster):
    Path("ghc-perf.yaml").write_text("benchmarks: [command: /bin/true]")
    assert "invalid partition" in error_of("suite", "--slurm=-p none", prefix=cluster.prefix).lower()
    assert os.listdir() == ["ghc-perf.yaml"]


def test_the_compilers_of_nofib_are_interleaved_on_one_node(cluster):
    command = ("nofib", make_tree(), "imaginary", "--ghc", GHC, "--ghc", f"{GHC} -O0", "-o", "a.json", "-o", "b.json")
    assert "Verdict: " in ghc_perf(*command, "--slurm", prefix=cluster.prefix).stdout
    base, new = Results("a.json"), Results("b.json")
    assert base.context("host") == new.context("host")
    assert set(base.context("host")) == set(slurm.NODES)
    assert batch_of(base, "imaginary/digits") == batch_of(new, "imaginary/digits")
    assert "0 benchmarks measured" in ghc_perf(*command, "--slurm", prefix=cluster.prefix).stderr
    ghc_perf(*command[:2], "digits", "--ghc", GHC, "-o", "here.json", "-r", "5")
    allocated = ("imaginary/digits", "run", "rts stats", "bytes allocated")
    assert figures_of(base, *allocated) == figures_of(Results("here.json"), *allocated)


def test_commits_are_measured_by_the_suite_as_it_was_at_the_start(cluster):
    ids = logged_history(2)
    Path("../hold-1").touch()
    process = start("history", "measure", "--slurm=--array=%1", *ids, prefix=cluster.prefix)
    wait_for(builds)
    Path("ghc-perf.yaml").write_text("build: 'false'")
    Path("../hold-1").unlink()
    finish(process)
    assert [len(figures(id, WALL)) for id in ids] == [1, 1]


def test_finished_tasks_outlast_a_command_that_fails(cluster):
    ids = logged_history(2)
    lock = Path(".git/refs/notes/ghc-perf.lock")
    lock.parent.mkdir()
    lock.touch()
    Path("../hold-1").touch()
    Path("../hold-0").touch()
    process = start("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    wait_for(lambda: len(builds()) == 2)
    process.send_signal(signal.SIGSTOP)
    Path("../hold-1").unlink()
    Path("../hold-0").unlink()
    wait_for(lambda: not cluster.jobs())
    process.send_signal(signal.SIGCONT)
    finish(process, status=2)
    lock.unlink()
    ghc_perf("history", "measure", "--slurm", *ids, prefix=cluster.prefix)
    assert len(builds()) == 2
    assert [len(figures(id, WALL)) for id in ids] == [1, 1]


def test_a_compiler_that_is_rebuilt_while_its_job_waits_gives_no_results(cluster):
    compiler = script("my-ghc", f'exec {GHC} "$@"')
    process = start("nofib", make_tree(), "digits", "--ghc", compiler, "-o", "out.json", "--slurm=--hold",
                    prefix=cluster.prefix)
    wait_for(cluster.jobs)
    script("my-ghc", f'exec {GHC} -O0 "$@"')
    cluster.command("scontrol", "release", cluster.jobs()[0][1].split("_")[0])
    assert "was built by another './my-ghc' than the one that we started with" in finish(process, status=2)
    assert not Path("out.json").exists()


def test_finished_tasks_count_even_if_the_output_holds_outdated_results(cluster):
    def write_suite(word):
        Path("ghc-perf.yaml").write_text(f"benchmarks: [{{name: T, command: 'echo {word} >>runs', shell: true}}]")
    write_suite("old")
    ghc_perf("suite")
    write_suite("new")
    process = start("suite", "--slurm=--hold", prefix=cluster.prefix)
    wait_for(cluster.jobs)
    process.kill()
    process.communicate()
    cluster.command("scontrol", "release", cluster.jobs()[0][1].split("_")[0])
    wait_for(lambda: not cluster.jobs())
    ghc_perf("suite", "--slurm", prefix=cluster.prefix)
    assert lines_of("runs") == ["old", "new"]
    assert Results("suite.perf.json").context("command") == ["echo new >>runs"]
