"""The sources keep to the layout that docs/architecture.md describes."""
import collections
import functools
import graphlib
import re
import subprocess

from support.tool import BUILD, TESTS

ROOT = TESTS.parent
SOURCES = ROOT / "src"
PUBLIC = ROOT / "include" / "ghc-perf"
FILES = sorted([*SOURCES.rglob("*.[ch]"), *PUBLIC.rglob("*.h")])
TABLE = dict(re.findall(r"^\| `(\w+)/` \|.*\|(.*)\|$", (ROOT / "docs" / "architecture.md").read_text(), re.M))
LAYERS = list(TABLE)
MOST_C_FILES = 20


def name_of(path):
    return str(path.relative_to(ROOT))


def folders_of(path):
    return path.relative_to(PUBLIC if PUBLIC in path.parents else SOURCES).parts[:-1]


def layer_of(path):
    return folders_of(path)[0]


def is_below(path, other):
    return LAYERS.index(layer_of(path)) > LAYERS.index(layer_of(other))


@functools.cache
def code_of(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)


def includes_of(path):
    """The project's headers that a file includes. Each must be in quotes, with its path from include/ or src/."""
    headers = []
    for opening, name in re.findall(r'^#\s*include\s*([<"])(.*)[>"]', code_of(path), re.M):
        header = PUBLIC.parent / name if name.startswith("ghc-perf/") else SOURCES / name
        assert header.exists() == (opening == '"'), (path, name)
        if header.exists():
            headers.append(header)
    return headers


def test_the_architecture_page_lists_every_folder():
    listed = {(layer, name) for layer, cell in TABLE.items() for name in [layer, *re.findall(r"`(\w+)/`", cell)]}
    files = [*FILES, *SOURCES.rglob("*.js")]
    assert listed == {(layer_of(path), name) for path in files for name in folders_of(path)}


def test_a_folder_includes_only_from_those_above_it():
    downward = [(name_of(path), name_of(header)) for path in FILES for header in includes_of(path)
                if is_below(header, path)]
    assert downward == []


def test_analysis_knows_nothing_of_how_results_are_measured():
    used = {layer_of(header) for path in FILES if layer_of(path) == "analysis" for header in includes_of(path)}
    assert used & {"sampling", "symbols", "counters"} == set()


def test_a_header_is_public_only_if_another_folder_needs_it():
    needed = {header for path in FILES for header in includes_of(path) if layer_of(header) != layer_of(path)}
    while more := {header for path in needed for header in includes_of(path)} - needed:
        needed |= more
    assert set(map(name_of, needed)) == set(map(name_of, PUBLIC.rglob("*.h")))


def test_each_public_header_opens_with_what_it_is_for():
    assert [name_of(path) for path in PUBLIC.rglob("*.h") if not path.read_text().startswith("/*")] == []


def test_no_folder_but_the_commands_is_crowded():
    counts = collections.Counter(name_of(path.parent) for path in SOURCES.rglob("*.c"))
    del counts["src/cli/commands"]
    assert {folder: count for folder, count in counts.items() if count > MOST_C_FILES} == {}


def test_only_the_files_of_the_architectures_know_them():
    knowing = [path for path in FILES if re.search("__x86_64__|__aarch64__", code_of(path))]
    places = {name_of(path.parent) for path in knowing}
    assert places <= {"src/linux/arch", "src/run/spawner"}


@functools.cache
def symbols():
    """For each source file that was built: the external symbols that it defines, and those that it uses."""
    sources = {name_of(path.with_suffix(".o")): path for path in SOURCES.rglob("*.c")}
    built = [name for name in sources if (BUILD / name).exists()]
    assert "src/cli/main.o" in built
    defined = {sources[name]: set() for name in built}
    used = {sources[name]: set() for name in built}
    listing = subprocess.check_output(["nm", "--print-file-name", "--portability", "--extern-only", *built],
                                      cwd=BUILD, text=True)
    for line in listing.splitlines():
        name, symbol, kind = line.split()[:3]
        source = sources[name.rstrip(":")]
        if kind == "U":
            used[source].add(symbol)
        elif not symbol.startswith("__"):  # Such names belong to the compiler and the sanitizers.
            defined[source].add((symbol, kind))
    return defined, used


def callees():
    defined, used = symbols()
    functions = {symbol: source for source in defined for symbol, kind in defined[source] if kind == "T"}
    return {caller: {functions[symbol] for symbol in used[caller] if symbol in functions} for caller in used}


def test_a_folder_calls_only_those_above_it():
    downward = [(name_of(caller), name_of(callee)) for caller, called in callees().items() for callee in called
                if is_below(callee, caller)]
    assert downward == []


def test_no_files_call_each_other_in_a_circle():
    order = list(graphlib.TopologicalSorter(callees()).static_order())  # It raises an error that names a circle.
    assert order.index(SOURCES / "base/memory.c") < order.index(SOURCES / "cli/main.c")


def test_only_the_command_line_prints_or_exits():
    _, used = symbols()
    speaking = {"stdout", "stderr", "puts", "printf", "__printf_chk", "putchar", "perror", "exit"}
    speakers = {name_of(source) for source in used if used[source] & speaking and layer_of(source) != "cli"}
    assert speakers == {"src/base/memory.c"}


def test_all_that_is_not_static_is_used_by_another_file():
    defined, used = symbols()
    unlinked = {(symbol, source) for source in defined for symbol, _ in defined[source]
                if symbol != "main" and not any(symbol in names for names in used.values())}
    # A build without an optional part leaves some callers out, so the text has the last word.
    others = [path for path in SOURCES.rglob("*.c") if path.parent.name != "arch"]
    unused = [symbol for symbol, source in unlinked
              if not any(re.search(rf"\b{symbol}\b", code_of(path)) for path in others if path != source)]
    assert sorted(unused) == []
