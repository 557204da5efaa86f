"""The commands of contrib/ci/, run in checkouts as GitHub and GitLab make them."""
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from support.repos import commit, cost_history, costs, git
from support.tool import BUILD, TESTS, environment

GITHUB = yaml.safe_load((TESTS.parent / "contrib/ci/github.yml").read_text())["jobs"]
GITLAB = yaml.safe_load((TESTS.parent / "contrib/ci/gitlab.yml").read_text())


def run_shell(text, variables):
    """Runs TEXT. Any gate in it judges only the program's own figure, so that the machine's noise decides nothing."""
    text = text.replace("history check", "history check --metric cost")
    variables = {"PATH": f"{BUILD}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "../summary", **variables}
    return subprocess.run(["bash", "-e", "-c", text], env=environment(variables)).returncode


def on_github(job, **variables):
    status = 0
    for step in GITHUB[job]["steps"]:
        if "run" in step and (status == 0 or "cancelled" in step.get("if", "")):
            status = run_shell(step["run"], variables) or status
    return status


def on_gitlab(job, **variables):
    return run_shell("\n".join(GITLAB[f"performance {job}"]["script"]), variables)


def pull_request(base_cost, added_cost):
    """Checks out the merge of a branch that adds ADDED_COST, while main went from 100 to BASE_COST.

    Returns the commit at which the branch forked.
    """
    cost_history(100)
    suite = Path("ghc-perf.yaml").read_text().replace("cp cost figures", "sh sum")
    fork = commit(files={"ghc-perf.yaml": suite, "base": "100", "added": "0",
                         "sum": "printf 'cost\\t%d\\n' $(($(cat base) + $(cat added))) >figures"})
    git("checkout", "-q", "-b", "topic")
    commit(files={"added": str(added_cost), "other": ""})
    git("checkout", "-q", "main")
    commit(files={"base": str(base_cost)})
    git("checkout", "-q", "--detach")
    git("merge", "-q", "--no-edit", "topic")
    return fork


@pytest.mark.parametrize("base_cost, added_cost, status", [(50, 20, 1), (200, 0, 0)],
                         ids=["main's gain hides nothing", "main's loss is not the branch's"])
@pytest.mark.parametrize("service", ["github", "merged_result", "merge_train", "detached"])
def test_a_gate_judges_the_change_and_not_what_main_did_meanwhile(service, base_cost, added_cost, status):
    fork = pull_request(base_cost, added_cost)
    if service == "detached":
        git("checkout", "-q", "--detach", "topic")
    if service == "github":
        assert on_github("gate") == status
    else:
        assert on_gitlab("gate", CI_MERGE_REQUEST_EVENT_TYPE=service, CI_MERGE_REQUEST_DIFF_BASE_SHA=fork) == status


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_record_measures_every_commit_of_overlapping_pushes(service):
    ids = cost_history(1, 2, None, 4, 5)
    git("clone", "-q", "--bare", ".", "../hub")
    pushes = [("0" * 40, ids[0], 0), (ids[3], ids[4], 0), (ids[0], ids[3], 1)]
    for number, (before, after, status) in enumerate(pushes):
        git("clone", "-q", "../hub", f"../job{number}")
        os.chdir(f"../job{number}")
        git("checkout", "-q", "--detach", after)
        if service == "github":
            assert on_github("record", BEFORE=before) == status
        else:
            assert on_gitlab("record", CI_COMMIT_BEFORE_SHA=before, NOTES_URL="../hub") == status
    os.chdir("../hub")
    assert [costs(rev, service) for rev in ids] == [[1], [2], [], [4], [5]]
    assert "concurrency" not in GITHUB["record"]
