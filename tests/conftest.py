import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from support import tool
from support.programs import NO_LEAK_CHECK


def pytest_configure(config):
    # Under nohup, or in a shell's background, these are ignored, and ghc-perf would keep them so.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    config.addinivalue_line("markers", "accuracy: judges figures or limits that the sanitizers would disturb")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if re.fullmatch(r"GHCRTS|NO_COLOR|PROBE|GIT_(?!EXEC_PATH).*|GHC_PERF_(LNT|CODESPEED)_.*", name):
            monkeypatch.delenv(name)
    for name, value in {"LC_ALL": "C.UTF-8", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1",
                        "GIT_CEILING_DIRECTORIES": str(tmp_path.parent), "XDG_CACHE_HOME": f"{tmp_path}.cache"}.items():
        monkeypatch.setenv(name, value)
    # With this empty configuration, cabal knows of no package server.
    monkeypatch.setenv("CABAL_CONFIG", os.devnull)
    monkeypatch.setenv("CABAL_DIR", f"{tmp_path}.cabal")


@pytest.fixture
def without_the_leak_check(monkeypatch):
    monkeypatch.setenv(*next(iter(NO_LEAK_CHECK.items())))


@pytest.fixture
def unprivileged(monkeypatch):
    """Moves to a folder that anyone may use, and gives the arguments that run as a plain user."""
    folder = Path(tempfile.mkdtemp(prefix="ghc-perf-test."))
    folder.chmod(0o777)
    monkeypatch.chdir(folder)
    options = {"binary": shutil.copy(tool.BINARY, folder)}
    if os.geteuid() == 0:
        options.update(user=65534, group=65534, extra_groups=[])
    yield options
    shutil.rmtree(folder)
