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
LAYERS = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text(), re.M)
MOST_C_FILES = 20


def name_of(path):
    return str(path.relative_to(ROOT))


def layer_of(path):
    return path.relative_to(PUBLIC if PUBLIC in path.parents else SOURCES).parts[0]


def includes_of(path):
    """The project's headers that a file includes. Each must be named from the top of include/ or src/."""
    names = re.findall(r'^#\s*include "(.*)"', path.read_text(), re.M)
    headers = [PUBLIC.parent / name if name.startswith("ghc-perf/") else SOURCES / name for name in names]
    assert set(headers) <= set(FILES), path
    return headers


def test_the_architecture_page_lists_every_folder():
    assert sorted(LAYERS) == sorted({layer_of(path) for path in FILES})


def test_a_folder_includes_only_from_those_above_it():
    downward = [(name_of(path), name_of(header)) for path in FILES for header in includes_of(path)
                if LAYERS.index(layer_of(header)) > LAYERS.index(layer_of(path))]
    assert downward == []


def test_analysis_knows_nothing_of_how_results_are_measured():
    used = {layer_of(header) for path in FILES if layer_of(path) == "analysis" for header in includes_of(path)}
    assert used & {"sampling", "symbols", "counters"} == set()


def test_a_header_is_public_only_if_another_folder_needs_it():
    needed = {header for path in FILES for header in includes_of(path) if layer_of(header) != layer_of(path)}
    while more := {header for path in needed for header in includes_of(path)} - needed:
        needed |= more
    assert sorted(map(name_of, needed)) == sorted(map(name_of, PUBLIC.rglob("*.h")))


def test_each_public_header_opens_with_what_it_is_for():
    assert [name_of(path) for path in PUBLIC.rglob("*.h") if not path.read_text().startswith("/*")] == []


def test_no_folder_but_the_commands_is_crowded():
    counts = collections.Counter(name_of(path.parent) for path in SOURCES.rglob("*.c"))
    del counts["src/cli/commands"]
    assert {folder: count for folder, count in counts.items() if count > MOST_C_FILES} == {}


def test_only_the_files_of_the_architectures_know_them():
    knowing = [path for path in FILES if re.search("__x86_64__|__aarch64__", path.read_text())]
    places = {name_of(path.parent) for path in knowing}
    assert places <= {"src/linux/arch", "src/run/spawner"}


@functools.cache
def calls():
    """For each object file of ghc-perf: the functions that it defines, and the symbols that it uses."""
    objects = [name_of(path.with_suffix(".o")) for path in SOURCES.rglob("*.c")]
    built = [name for name in objects if (BUILD / name).exists()]
    assert "src/cli/main.o" in built
    defined, used = collections.defaultdict(set), collections.defaultdict(set)
    listing = subprocess.check_output(["nm", "--print-file-name", "--portability", *built], cwd=BUILD, text=True)
    for line in listing.splitlines():
        name, symbol, kind = line.split()[:3]
        if kind == "T":
            defined[name].add(symbol)
        elif kind == "U":
            used[name].add(symbol)
    return defined, used


def test_no_files_call_each_other_in_a_circle():
    defined, used = calls()
    callees = {caller: [callee for callee in defined if defined[callee] & used[caller]] for caller in used}
    order = list(graphlib.TopologicalSorter(callees).static_order())  # It raises an error that names a circle.
    assert order.index("src/base/memory.o:") < order.index("src/cli/main.o:")


def test_every_function_that_is_not_static_is_used_by_another_file():
    defined, used = calls()
    # A build without an optional part, or for one architecture, leaves some callers out, so the text decides.
    unlinked = set().union(*defined.values()) - set().union(*used.values()) - {"main", "__asan_default_options"}
    texts = [path.read_text() for path in SOURCES.rglob("*.c") if path.parent.name != "arch"]
    architectures = " ".join(path.read_text() for path in (SOURCES / "linux" / "arch").glob("*.c"))
    texts.append(architectures)
    unused = [name for name in unlinked if sum(bool(re.search(rf"\b{name}\b", text)) for text in texts) < 2]
    assert sorted(unused) == []
