import subprocess

import pytest

from support.tool import BUILD

PROGRAM = BUILD / "unit-tests"


def groups():
    if not PROGRAM.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="configure did not find cmocka"))]
    return subprocess.run([PROGRAM], capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize("group", groups())
def test_unit(group):
    done = subprocess.run([PROGRAM, group], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "PASSED" in done.stderr, done.stdout + done.stderr
