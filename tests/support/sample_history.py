"""A history with merges, tags, logs, broken commits and hundreds of benchmarks, whose every figure is known."""
from datetime import datetime, timedelta, timezone

from .repos import ALLOCATED, git, init
from .tool import ghc_perf

WALL = "run//process//wall_seconds_ns"
LENGTH = 80  # Of the main line. Its commits are known by their numbers, and one was made each day.
FIRST_DAY = datetime(2024, 1, 1, 12, tzinfo=timezone.utc)
MERGE = 40
BROKEN = [62, 77]
UNMEASURED = [0, 11]
TAGS = {"v0.9": 0, "v1.0": 10, "stable": 10, "v1.0.1": 11, "v1.0.2": 12, "v2.0-rc1": 62, "v2.0": 70, "v2.1": 79}
DEEP = "All.parse.nested, deep"
ODD = "All.Data.Map.Strict.insertWith (++) \"key\" [1,2] & 100% #1?/a very long name, as tasty-bench's groups give"
SORTS = [f"sort/random list/{size}" for size in range(1000, 1200)]
# Only the broken commits are really measured, and their build fails.
SUITE = """\
build: sh -c "echo '<b>Lexer.hs does not compile</b>'; test ! -e broken"
benchmarks: [{name: T, command: 'true'}]
"""

# For each history series, its figure from each of some commits on.
LEVELS = {
    ("parse", ALLOCATED): {0: 100_000_000, 20: 130_000_000, 30: 100_000_000},
    ("render", ALLOCATED): {0: 200_000_000, 25: 300_000_000, 45: 220_000_000},
    (DEEP, ALLOCATED): {0: 1000, 35: 1300, 50: 900},
    (ODD, ALLOCATED): {0: 5000, 55: 3000, 60: 3150},
    ("lex", ALLOCATED): {0: 8000, 60: 4000},
    ("fib/naive/27", WALL): {0: 2_000_000, MERGE: 3_600_000},
    (DEEP, WALL): {0: 48_000},
    (ODD, WALL): {0: 12},
    **{(name, WALL): {0: 400, MERGE: 500} for name in SORTS},
}
SUBJECTS = {
    20: "Keep the whole input for error messages",
    25: "Render through String, so that the pretty-printer's layout algorithm can look ahead as far as it likes",
    30: 'Revert "Keep the whole input for error messages"',
    MERGE: "Merge branch 'lazy-spine'",
    45: "Use a builder for most of the output",
    55: "Unbox the keys",
}


def date_of(number):
    return FIRST_DAY + timedelta(days=number)


def note_of(number):
    lines = []
    for (test, metric), levels in LEVELS.items():
        figure = levels[max(start for start in levels if start <= number)]
        lines.append(f"local\t{test}\tnormal\t{metric}\t{figure}\n")
    return "".join(lines)


def data(text):
    return f"data {len(text.encode())}\n{text}\n"


def commit_command(branch, mark, day, message, parents=(), broken=False):
    """One commit, in the language of git fast-import."""
    when = int(date_of(day).timestamp())
    command = f"commit refs/heads/{branch}\nmark :{mark}\ncommitter Test <test@example.invalid> {when} +0000\n"
    command += data(message)
    command += "".join(f"{word} :{parent}\n" for word, parent in zip(["from", "merge"], parents))
    command += "M 644 inline ghc-perf.yaml\n" + data(SUITE)
    return command + ("M 644 inline broken\n" + data("") if broken else "D broken\n")


def make_sample_history():
    """Makes and enters the repository. Gives the IDs of the main line, and those of the merged branch."""
    init()
    side_marks = [1001, 1002]
    stream = []
    for number in range(LENGTH):
        parents = [number] if number else []  # The mark of a commit is its number plus one.
        if number == MERGE:
            stream.append(commit_command("side", side_marks[0], 3, "Make the spine lazy", [MERGE - 3]))
            stream.append(commit_command("side", side_marks[1], 4, "Tidy the spine", side_marks[:1]))
            parents.append(side_marks[1])
        message = f"{SUBJECTS.get(number, f'Change number {number}')}\n\nThe body of {number}."
        stream.append(commit_command("main", number + 1, number, message, parents, broken=number in BROKEN))
    stream += [f"reset refs/tags/{tag}\nfrom :{number + 1}\n" for tag, number in TAGS.items()]
    stream.append("commit refs/notes/perf\ncommitter Test <test@example.invalid> 1700000000 +0000\n" + data("notes"))
    stream += [f"N inline :{number + 1}\n" + data(note_of(number))
               for number in range(LENGTH) if number not in BROKEN + UNMEASURED]
    stream += [f"N inline :{mark}\n" + data(note_of(MERGE)) for mark in side_marks]
    git("fast-import", "--quiet", input="".join(stream))
    git("reset", "-q", "--hard")
    ids = git("rev-list", "--reverse", "--first-parent", "main").split()
    ghc_perf("history", "measure", *[ids[number] for number in BROKEN], status=1)
    return ids, git("rev-list", "--reverse", "--max-count=2", "side").split()
