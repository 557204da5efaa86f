"""Naming the user's own functions, and charging to them the libraries and the collections under them."""
import platform
import re
import shutil
from pathlib import Path

import pytest

from support.profiles import profile
from support.programs import GHC_RELEASE, haskell
from support.tool import DATA, TESTS, Results, ghc_perf, measure, summary_of, write_samples

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="Haskell stacks are walked on x86-64 only")

NEEDS_9_2 = pytest.mark.skipif(GHC_RELEASE < (9, 2), reason="this flag came with GHC 9.2; the newer GHC runs the test")
NAMING_FLAGS = ["-finfo-table-map", "-fexpose-internal-symbols"]


def own_shares(*options):
    """The share that is charged to each of the user's functions in out.json."""
    found = summary_of(*options, "out.json")[0]["profile"]
    return {entry["name"]: entry["total"] / found["total"] for entry in found["own"]}


@pytest.mark.parametrize("flags, strip, has_lines", [
    (["-g"], False, True),
    pytest.param(["-fexpose-internal-symbols"], False, False, marks=NEEDS_9_2),
    pytest.param(["-finfo-table-map"], False, True, marks=NEEDS_9_2),
    pytest.param(["-finfo-table-map"], True, True, marks=NEEDS_9_2),
    pytest.param(["-finfo-table-map", "-dynamic", "-pie", "-fPIE"], True, True, marks=NEEDS_9_2),
    pytest.param([*NAMING_FLAGS, "-g"], False, True, marks=NEEDS_9_2),
    pytest.param([*NAMING_FLAGS, "-split-sections", "-threaded"], False, True, marks=NEEDS_9_2),
], ids=lambda value: " ".join(value) if isinstance(value, list) else str(value))
def test_each_kind_of_name_gives_the_source_function(flags, strip, has_lines):
    taken = profile("--haskell-stacks", "-F", "2000", haskell("Farm", *flags, strip=strip))
    shares = own_shares()
    assert shares["Main.plough"] == pytest.approx(0.75, abs=0.08)
    assert shares["Main.sow"] == pytest.approx(0.25, abs=0.08)
    first_row = taken.results.stdout.split("Your code")[1].splitlines()[1]
    assert re.search(r"Main\.plough \(Farm\.hs:[78]\)$" if has_lines else r"Main\.plough$", first_row)
    assert "names it" not in taken.results.stdout
    if flags != ["-g"]:
        assert any(re.match(r"Main\.\$wplough_r\w+", frame) for stack, _ in taken.stacks for frame in stack)
        assert "$wplough" not in taken.results.stdout
    assert "Main.plough" in ghc_perf("show", "--callers", "plough", "out.json").stdout.split("its callers")[1]


def test_unnamed_code_is_not_guessed_and_the_flag_that_is_advised_names_it():
    text = " ".join(profile("--haskell-stacks", haskell("Farm")).results.stdout.split())
    assert not any("plough" in name for name in own_shares())
    flag = re.search(r"With GHC [\d.]+, (\S+) names it", text)[1]
    profile("--haskell-stacks", haskell("Farm", flag))
    assert own_shares()["Main.plough"] > 0.5


def test_a_source_file_needs_no_options_and_allocates_as_the_plain_build_does():
    shutil.copy(TESTS / "programs" / "Farm.hs", ".")
    plain = measure("Farm.hs").rts()
    assert profile("Farm.hs").results.rts() == plain
    assert own_shares()["Main.plough"] > 0.5


def test_a_cabal_project_of_several_modules():
    shutil.copytree(TESTS / "programs" / "shop", ".", dirs_exist_ok=True)
    taken = profile("-F", "1000", "--cabal", "exe:shop", "40000")
    shares = own_shares()
    expected = {"Shop.Catalogue.cost", "Shop.Pricing.discount", "Shop.Pricing.price", "Shop.Report.line", "Main.main"}
    assert sum(shares.get(name, 0) for name in expected) > 0.9
    assert max(shares, key=shares.get) == "Shop.Catalogue.cost"
    assert "Shop.Catalogue.cost (Catalogue.hs:14)" in taken.results.stdout
    assert taken.results.rts() == measure("--cabal", "exe:shop", "40000").rts()


def test_a_chain_of_thunks_is_charged_to_the_function_whose_values_it_holds():
    shutil.copy(TESTS / "programs" / "Append.hs", ".")
    taken = profile("-F", "2000", "Append.hs")
    assert own_shares()["Main.render"] > 0.7
    assert taken.under("[thunks that hold its values]") > 0.7
    assert "which hold values of Main.render" in " ".join(taken.results.stdout.split())


def test_a_name_is_never_taken_from_a_namesake():
    shutil.copy(TESTS / "programs" / "Namesakes.hs", ".")
    profile("-F", "2000", "Namesakes.hs")
    own = summary_of("out.json")[0]["profile"]["own"]
    assert sum(entry["total"] for entry in own if entry["name"] == "Main.go") < 0.01
    assert own_shares()["Main.tally"] > 0.15
    assert next(entry["line"] for entry in own if entry["name"] == "Main.area") == 19
    in_text = ghc_perf("show", "--callers", "tally", "out.json").stdout.split("its callers\n")[1].split("%")[0]
    in_json = summary_of("--callers", "tally", "out.json")[0]["profile"]["callers"][0]["share"]
    assert float(in_text) == pytest.approx(100 * in_json, abs=0.051)
    assert "names it" in " ".join(profile("--haskell-stacks", haskell("Namesakes")).results.stdout.split())


@pytest.mark.parametrize("name", ["(<.>)", "(∘.∘)", "λx"])
def test_a_dot_in_an_operator_does_not_end_its_name(name):
    Path("Main.hs").write_text(f"{name} :: Int -> Int -> Int\n{name} a 0 = a\n"
                               f"{name} a n = {name} ((a * 19 + n) `rem` 1000039) (n - 1)\n"
                               f"{{-# NOINLINE {name} #-}}\nmain = print ({name} 1 50000000)\n", encoding="utf-8")
    profile("Main.hs")
    assert own_shares()[f"Main.{name.strip('()')}"] > 0.9


@pytest.mark.parametrize("name, flags, args", [
    ("Contention", [], []), ("Contention", ["-threaded", "-rtsopts"], ["+RTS", "-N2"]), ("Append", [], []),
    pytest.param("Continuations", [], [], marks=pytest.mark.skipif(
        GHC_RELEASE < (9, 6), reason="continuations came with GHC 9.6; the newer GHC runs the test")),
], ids=lambda value: " ".join(value) if isinstance(value, list) else value)
def test_a_program_without_foreign_calls_shows_none(name, flags, args):
    taken = profile("-r", "2", "-F", "2000", haskell(name, *flags), *args)
    assert taken.doing("foreign") < 0.02
    if not flags:
        assert taken.doing("gc-wait") == 0
    if name == "Append":
        assert taken.under("threadPaused") > 2 * taken.doing("scheduler")


def frame_rows(*frames):
    """Rows for Haskell frames, each given as its module, name and package."""
    return [[["T", "profile", "frame", f"{module}.{name}", "kind=haskell", f"name={name}", f"module={module}",
              f"package={package}"], 1] for module, name, package in frames]


def write_profile(stacks, *frames, command="./tool"):
    rows = [[["T", "profile", "stack", *stack], weight] for stack, weight in stacks] + frame_rows(*frames)
    rows.append([["T", "profile", "quality", "walked"], 1])
    write_samples("out.json", [[["T", "meta", "batch", "1"], 1], [["T", "meta", "command", command], 1], *rows,
                               [["T", "profile", "rows"], len(rows) + 1]])


def test_whose_code_is_whose():
    write_profile([(["Main.main", "App.Core.run", "Data.Map.insert", "memcpy"], 4), (["Main.main", "Tool.Io.read"], 3),
                   (["Main.main", "Dep.parse"], 2), (["evacuate"], 1)],
                  ("Main", "main", "main"), ("App.Core", "run", "app-1.0-inplace"), ("Tool.Io", "read", "Tool-2-9aF"),
                  ("Data.Map", "insert", "containers-0.7-inplace"), ("Dep", "parse", "tool-box-1.2-8bC"))
    assert own_shares() == {"App.Core.run": 0.4, "Tool.Io.read": 0.3, "Main.main": 0.2}
    assert own_shares("--own", "Data", "--own", "De*") == {"Data.Map.insert": 0.4, "Dep.parse": 0.2}
    assert re.search(r"10\.0% +1\.000 s +\[under none of your code]", ghc_perf("show", "out.json").stdout)
    assert "No module in this profile matches --own" in ghc_perf("show", "--own", "Typo", "out.json").stdout


def test_a_prefix_counts_each_stack_once_with_its_callees():
    write_profile([(["A.B.f", "A.C.g", "A.B.h", "Lib.k"], 3), (["A.C.g"], 1)],
                  ("A.B", "f", "main"), ("A.C", "g", "main"), ("A.B", "h", "main"), ("Lib", "k", "lib-1"))
    totals = summary_of("out.json")[0]["profile"]["module_totals"]
    assert {entry["name"]: entry["value"] for entry in totals} == {"A": 4, "A.C": 4, "A.B": 3, "Lib": 3}


def test_a_tree_of_depth_forty_keeps_its_names():
    names = [f"Some.Long.Module.Name.function{depth}" for depth in range(40)]
    write_profile([(names, 3), ([*names[:20], "Other.branch"], 1)])
    rows = ghc_perf("show", "--tree", "out.json").stdout.split("call tree\n")[1].split("\n\n")[0].splitlines()
    assert [row.split()[-1] for row in rows] == [*names, "Other.branch"]
    assert rows[20].index("Some") == rows[40].index("Other")
    assert [">" in row for row in rows] == [index not in (0, 20, 40) for index in range(41)]


def test_ghc_is_charged_with_its_simplifier():
    taken = profile("--haskell-stacks", "-F", "1000", "ghc", "-O2", "-c", "-outputdir", ".",
                    TESTS / "programs" / "Work.hs")
    found = summary_of("out.json")[0]["profile"]
    totals = {entry["name"]: entry["share"] for entry in found["module_totals"]}
    in_stacks = taken.share(lambda stack: any(frame.startswith("GHC.Core.Opt.Simplify.") for frame in stack))
    assert totals["GHC.Core.Opt.Simplify"] == pytest.approx(in_stacks, abs=0.001)
    assert in_stacks > 0.1
    assert found["own"][0]["name"].startswith("GHC.")


@pytest.mark.skipif(GHC_RELEASE != (9, 0), reason="it expects the version and the exported names of Debian 12's pandoc")
def test_pandoc_has_its_version_and_its_exported_names_and_loses_no_sample():
    Path("long.md").write_text("A *paragraph* of [text](link).\n\n" * 5000)
    taken = profile("pandoc", "long.md", "-o", "long.html")
    assert taken.results.context("ghc version") == ["9.0.2"]
    assert taken.rows["quality", "lost samples"] == 0
    assert any(name.startswith("Text.Pandoc.") for name in own_shares())


def test_each_profile_says_how_long_it_held_the_program():
    taken = profile("--haskell-stacks", "-F", "2000", haskell("Farm"))
    [wall], [cpu] = taken.results.process("wall_seconds"), taken.results.process("cpu_seconds")
    assert 1e-6 * taken.rows["quality", "samples"] < taken.rows["quality", "held seconds"] < wall - cpu / 2
    assert "Sampling held the program for" in taken.results.stdout
    assert profile(haskell("Farm")).rows["quality", "held seconds"] == 0
    assert summary_of(DATA / "format-1" / "stacks.tsv")[0]["profile"]["held_seconds"] is None


def test_only_a_profile_that_has_haskell_stacks_says_so():
    ghc_perf("profile", "--haskell-stacks", "-o", "out.json", "sh", "-c", "seq 3000000 | cksum")
    assert Results("out.json").context("taken under sampling") == ["250 Hz on CPU time, by ptrace"]
    assert "with Haskell stacks" in profile("--haskell-stacks", haskell("Append")).results.stdout
