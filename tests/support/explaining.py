"""Running explain, with the checks that hold for each of its answers."""
import json
import os
import subprocess

import pytest

from .programs import haskell
from .tool import BUILD, environment, ghc_perf

QUICKLY = ("-r", "2", "--no-cures")


def causes(mode, *flags):
    return f"{haskell('Causes', '-g', *flags, modules=['Overloaded'])} {mode}"


def sample(name, words="", *flags):
    """These are built as most users build, without -rtsopts."""
    return f"{haskell(name, '-g', *flags)} {words}".strip()


def check_accounts(report):
    """The parts of each side's wall time, and those of its CPU time, are not negative and add up."""
    columns = ["base", "new"][-len(report["sides"]):]
    for side, column in zip(report["sides"], columns):
        for clock in ("wall", "cpu"):
            parts = [part[column] for part in report[clock]]
            assert all(seconds >= 0 for seconds in parts)
            if parts:
                assert sum(parts) == pytest.approx(side[f"{clock}_seconds"], rel=1e-6)


def explain(*args, **options):
    """Returns the JSON report, with the findings' "ids" in order, and the "first" finding."""
    report = json.loads(ghc_perf("explain", "-q", "--format", "json", *args, **options).stdout)
    check_accounts(report)
    for finding in report["findings"]:
        assert 0 <= finding["share"] <= 1
        assert finding["share_of"] in (("cpu", "wall") if finding["share"] else (None,))
        assert finding["text"]
        assert finding["advice"]
    report["ids"] = [finding["id"] for finding in report["findings"]]
    report["first"] = next(iter(report["findings"]), None)
    return report


def finding_of(report, name):
    return report["findings"][report["ids"].index(name)]


def run_as_printed(command):
    """Gives an advised command to a shell, as a user would. Returns its stdout and stderr."""
    done = subprocess.run(command, shell=True, env=environment({"PATH": f"{BUILD}:{os.environ['PATH']}"}), text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900)
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout
