"""Where commits are built, and how their results are stored when git or the disk fails."""
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.repos import COST_SUITE, commit, cost_history, costs, git, history, init, notes_of
from support.tool import BUILD, error_of, ghc_perf, lines_of, script, start, wait_for, write_samples

# As cabal and stack do, this takes the nearest project file at or above the current folder.
LOOK_UPWARDS = """\
folder=$PWD
while [ "$folder" != / ] && [ ! -e "$folder/cabal.project" ]; do folder=$(dirname "$folder"); done
[ -e "$folder/cabal.project" ] || folder=.
cp "$folder/cost" figures
"""


@pytest.mark.parametrize("inside", [[], ["XDG_CACHE_HOME"], ["XDG_CACHE_HOME", "TMPDIR"]], ids=str)
def test_an_old_commit_does_not_find_todays_project_file(inside):
    init()
    suite = COST_SUITE.replace("cp cost figures", "sh look")
    old = commit(files={"ghc-perf.yaml": suite, "look": LOOK_UPWARDS, "cost": "cost\t1\n"})
    new = commit(files={"cabal.project": "packages: .", "cost": "cost\t90\n"})
    os.mkdir("temporary")
    ghc_perf("history", "measure", old, new, env={name: Path("temporary").resolve() for name in inside})
    assert costs(old) == [1]
    assert costs(new) == [90]


@pytest.mark.parametrize("kill_helper", [False, True], ids=["ghc-perf", "its helper too"])
def test_a_killed_measurement_leaves_no_worktree_for_long(kill_helper):
    cost_history(1)
    log = Path("../log").resolve()
    Path("../slow.yaml").write_text(f"build: sh -c 'pwd >{log}; exec sleep 100'")
    tool = start("history", "measure", "--suite-file", "../slow.yaml", "HEAD")
    wait_for(lambda: lines_of(log))
    holder = Path(lines_of(log)[0]).parent
    for child in Path(f"/proc/{tool.pid}/task/{tool.pid}/children").read_text().split():
        if kill_helper and b"ghc-perf-clean-up" in Path(f"/proc/{child}/cmdline").read_bytes():
            os.kill(int(child), signal.SIGKILL)
    tool.kill()
    tool.wait()
    if kill_helper:
        assert holder.exists()
        ghc_perf("history", "measure", "HEAD")
    wait_for(lambda: not holder.exists())


def on_small_disk(text):
    """Runs shell commands with a disk of 1 MB at ./disk, which no other process sees."""
    os.mkdir("disk")
    os.mkdir("temporary")
    unshare = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    if subprocess.run([*unshare, "mount", "-t", "tmpfs", "tmpfs", "disk"]).returncode:
        pytest.skip("this machine allows no private mounts")
    env = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "TMPDIR": str(Path("temporary").resolve())}
    return subprocess.run([*unshare, "sh", "-ec", "mount -t tmpfs -o size=1m tmpfs disk\n" + text], env=env, text=True,
                          capture_output=True)


def test_finished_runs_are_rescued_from_a_full_disk():
    init("source")
    suite = COST_SUITE.replace("cp cost figures", "sh run")
    filling = f"cp cost figures; cat /dev/zero >>{Path.cwd().parent}/disk/filling 2>/dev/null; exit 0"
    ids = [commit(files={"ghc-perf.yaml": suite, "run": filling, "cost": f"cost\t{cost}\n"}) for cost in (3, 4)]
    os.chdir("..")
    done = on_small_disk("git clone -q --template= source disk/repo; cd disk/repo\n"
                         "ghc-perf history measure --interleave HEAD~ HEAD")
    assert done.returncode == 2
    os.chdir("source")
    for cure in done.stderr.split("store them later with: ")[1:]:
        ghc_perf(*shlex.split(cure.split(";")[0])[1:])
    assert [costs(rev) for rev in ids] == [[3], [4]]


def test_a_disk_that_runs_no_programs_is_passed_over():
    init()
    script("p", "cp cost figures")
    commit(files={"ghc-perf.yaml": COST_SUITE.replace("cp cost figures", "./p"), "cost": "cost\t1\n"})
    os.chdir("..")
    on_small_disk("mount -o remount,noexec disk; cd repo; XDG_CACHE_HOME=$PWD/../disk ghc-perf history measure HEAD")
    os.chdir("repo")
    assert costs("HEAD") == [1]


@pytest.mark.parametrize("build", ["cp /dev/zero out 2>/dev/null", "cp /dev/zero out || { rm out; false; }"])
def test_a_build_that_fills_the_disk_is_no_broken_commit(build):
    init()
    commit(files={"ghc-perf.yaml": "build: sh build", "build": build})
    os.chdir("..")
    done = on_small_disk("cd repo; XDG_CACHE_HOME=$PWD/../disk ghc-perf history measure HEAD")
    assert done.returncode == 2
    assert "was full" in done.stderr
    os.chdir("repo")
    assert notes_of("HEAD", "ghc-perf") == []


@pytest.mark.parametrize("name", ["refs/notes/perf.lock", "refs/notes/ghc-perf.lock", "reftable/tables.list.lock"])
def test_a_lock_of_gits_is_named_and_never_removed(name):
    init()
    commit()
    lock = Path(".git", name).resolve()
    lock.parent.mkdir(exist_ok=True)
    lock.touch()
    if "reftable" in name:
        # A git before 2.45 has no reftable, so a hook refuses each update of the notes as that lock would.
        hook = Path(".git/hooks/reference-transaction")
        hook.write_text(f"#!/bin/sh\n! grep -q ' refs/notes/' || test ! -e '{lock}'\n")
        hook.chmod(0o755)
    for value in (1, 2):
        said = error_of("history", "add", write_samples(f"../{value}.json", [[["T", "run", "user", "cost"], value]]))
        assert lock.exists()
    subprocess.run(said.split("so run: ")[1], shell=True, check=True)
    ghc_perf("history", "add", "../2.json")
    assert costs("HEAD") == [1, 2]


@pytest.mark.parametrize("relative", [False, True])
def test_git_dir_and_git_work_tree_are_honoured(relative):
    ids = cost_history(1, 2)
    shutil.move(".git", "../apart.git")
    env = {"GIT_DIR": "../apart.git", "GIT_WORK_TREE": "."}
    if not relative:
        env = {name: Path(path).resolve() for name, path in env.items()}
    ghc_perf("history", "measure", *ids, env=env)
    assert history("check", "-m", "cost", status=1, env=env)["baseline"]["commit"] == ids[0]
    Path("cost").write_text("cost\t3\n")
    ghc_perf("suite", "-o", "../now.json", env=env)
    assert "cost is changed" in error_of("history", "add", "../now.json", env=env)


def test_gits_advice_on_another_users_repository_is_passed_on():
    cost_history(1)
    said = error_of("history", "show", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": 1})
    assert said.endswith(f"git config --global --add safe.directory {Path.cwd()}")


def test_measure_names_retry_for_a_new_or_changed_benchmark():
    cost_history(1)
    ghc_perf("history", "measure", "HEAD")
    assert "--again" in ghc_perf("history", "measure", "HEAD").stderr
    for suite in (COST_SUITE.replace("name: T", "name: U"), COST_SUITE.replace("cp cost", "cp -f cost")):
        Path("ghc-perf.yaml").write_text(suite)
        assert "--retry" in ghc_perf("history", "measure", "HEAD").stderr
        assert "1 of 1" in ghc_perf("history", "measure", "--retry", "HEAD").stderr
        assert "--again" in ghc_perf("history", "measure", "HEAD").stderr


def test_results_that_git_copied_to_other_code_are_not_that_codes():
    ids = cost_history(1, 1)
    git("config", "notes.rewriteRef", "refs/notes/*")
    ghc_perf("history", "measure", *ids)
    git("commit", "-q", "--amend", "--allow-empty", "-m", "only the message is new")
    history("check", "-m", "cost")
    Path("cost").write_text("cost\t9\n")
    git("commit", "-q", "--amend", "-a", "-m", "slower")
    assert "copied from other code" in error_of("history", "check")
    ghc_perf("history", "measure", "HEAD")
    assert history("check", "-m", "cost", status=1)["rows"][0]["new"] == 9


def test_a_build_that_only_speaks_of_a_full_disk_is_broken():
    init()
    commit(files={"ghc-perf.yaml": "build: sh -c 'echo No space left on device; false'"})
    if shutil.disk_usage(".").free < 1 << 30:
        pytest.skip("this disk really is nearly full")
    assert "is broken" in ghc_perf("history", "measure", "HEAD", status=1).stderr
