"""A real criterion suite, and scripts that answer as tasty-bench does with figures made to order."""
from pathlib import Path

from .tool import TESTS, script

PROJECT = TESTS / "programs" / "series"
QUICKLY = ["--time-limit", "0.1", "--resamples", "10"]
SORTED = 'sorted, "small"'


def fake_harness(name="bench"):
    """A script that answers as tasty-bench does, with the rows of the file NAME.rows."""
    return script(name, f'echo >> {name}.runs; test ! -e {name}.fails || exit 1\n'
                        f'(echo "Name,Mean (ps),2*Stdev (ps),Allocated"; cat {name}.rows) > "$2"')


def write_suite(**rows):
    for name, text in rows.items():
        fake_harness(name)
        Path(f"{name}.rows").write_text(text)
    entries = ", ".join(f"{{name: {name}, command: ./{name}, harness: tasty-bench}}" for name in rows)
    Path("ghc-perf.yaml").write_text(f"benchmarks: [{entries}]\n")
