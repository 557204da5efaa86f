"""Runs the commands that a page of the manual prints, as a reader would type them."""
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .tool import BUILD, TESTS, environment

ROOT = TESTS.parent
END_OF_STEP = "end of a step, with status "
COMMITTER = {f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER")
             for field, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"))}


@dataclass
class Step:
    """A command, the output that the page prints for it, and the output and status that it really gave."""
    command: str
    printed: str = ""
    real: str = ""
    status: int | None = None


def steps_of(page):
    """In a `console` block, each line after `$ ` is a command. A `diff` block is an edit to make."""
    steps = []
    for kind, text in re.findall(r"^```(console|diff)\n(.*?)^```$", page.read_text(), re.M | re.S):
        if kind == "diff":
            steps.append(Step(f"git apply <<'END'\n{text}END"))
        else:
            steps += [Step(*part.split("\n", 1)) for part in re.split(r"^\$ ", text, flags=re.M)[1:]]
    return steps


def follow(page):
    """Runs the steps of PAGE in one shell, which starts in a copy of the sources with only contrib/."""
    shutil.copytree(ROOT / "contrib", "sources/contrib")
    # Under `make distcheck` the sources are read-only, and so is their copy.
    subprocess.run(["chmod", "-R", "u+w", "sources"], check=True)
    steps = steps_of(page)
    # The shell's `$?` is put back after each step, since the next one may print it.
    script = "".join(f'{step.command}\nstatus=$?; echo "{END_OF_STEP}$status"; (exit $status)\n' for step in steps)
    Path("script").write_text(script)
    variables = environment({"PATH": f"{BUILD.resolve()}:{os.environ['PATH']}", **COMMITTER})
    output = subprocess.run(["bash", "../script"], cwd="sources", env=variables, text=True, timeout=1800,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    assert not re.search(r"Sanitizer|runtime error:", output), output
    parts = re.split(rf"{END_OF_STEP}(\d+)\n", output)
    for step, real, status in zip(steps, parts[:-1:2], parts[1::2], strict=True):
        step.real, step.status = real, int(status)
    return steps
