"""Real git repositories, with histories made to order."""
import json
import os
import subprocess
from pathlib import Path

from .tool import ghc_perf

ALLOCATED = "runtime/bytes allocated"
# A program whose one figure, 'cost', is whatever its commit says.
COST_SUITE = """\
build: test ! -e broken
user-metrics: {cost: {steady: true}}
benchmarks: [{name: T, command: cp cost figures, metrics: figures}]
"""


def git(*args, input=None, env=None):
    return subprocess.run(["git", *map(str, args)], input=input, check=True, text=True, stdout=subprocess.PIPE,
                          env={**os.environ, **(env or {})}).stdout.strip()


def init(folder="repo"):
    git("init", "-q", "-b", "main", folder)
    os.chdir(folder)
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.invalid")


def commit(message="change", files=None, date=None):
    for name, text in (files or {}).items():
        Path(name).unlink() if text is None else Path(name).write_text(text)
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "--cleanup=verbatim", "-F", "-", input=message,
        env={"GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date} if date else None)
    return git("rev-parse", "HEAD")


def cost_history(*costs):
    """A cost of None is a commit that does not build."""
    init()
    ids = []
    for number, cost in enumerate(costs):
        Path("broken").unlink(missing_ok=True)
        ids.append(commit(f"commit {number}", {"ghc-perf.yaml": COST_SUITE, "cost": f"cost\t{cost}\n",
                                               **({"broken": ""} if cost is None else {})}))
    return ids


def note(rev, *lines, ref="perf"):
    """Writes lines as GHC's test driver does."""
    git("notes", "--ref", ref, "append", "-F", "-", rev,
        input="".join("\t".join(map(str, line)) + "\n" for line in lines))


def allocates(rev, value, test="T", env="local", ref="perf"):
    note(rev, (env, test, "normal", ALLOCATED, value), ref=ref)


def notes_of(rev, ref="perf"):
    done = subprocess.run(["git", "notes", "--ref", ref, "show", rev], capture_output=True, text=True)
    return [line.split("\t") for line in done.stdout.splitlines() if line]


def costs(rev, env="local"):
    return [int(line[4]) for line in notes_of(rev) if (line[0], line[3]) == (env, "run//user//cost")]


def import_history(notes, subject="commit {}".format):
    """One commit on main for each note, which may be None. Much faster than one git a commit."""
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"
    stream = [f"commit refs/heads/main\nmark :{n + 1}\n"
              f"committer Test <test@example.invalid> {1700000000 + 3600 * n} +0000\n"
              + data(subject(n)) for n in range(len(notes))]
    stream.append("commit refs/notes/perf\ncommitter Test <test@example.invalid> 1700000000 +0000\n" + data("notes"))
    stream += [f"N inline :{n + 1}\n" + data(text) for n, text in enumerate(notes) if text]
    git("fast-import", "--quiet", input="".join(stream))
    return git("rev-list", "--reverse", "main").split()


def history(*args, **options):
    return json.loads(ghc_perf("history", args[0], "--format", "json", *args[1:], **options).stdout)
