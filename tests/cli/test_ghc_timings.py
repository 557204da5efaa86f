"""The compiler's phases, against what GHC itself prints under -ddump-timings."""
import collections
import json
import re
import subprocess
from pathlib import Path

import pytest

from support.explaining import QUICKLY, explain
from support.programs import GHC
from support.tool import error_of, ghc_perf, imported, measure, on_terminal, warnings_in

MAIN = "import Table\nmain = print (lookUp 1)\nunused = 1\n"
COMPILE = (GHC, "-O", "-Wall", "-fforce-recomp", "-no-link", "Main.hs")


def write_program(folder=".", constructors=2):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "Main.hs").write_text(MAIN)
    fields = " | ".join(f"C{i} {{a{i} :: Int, b{i} :: Bool}}" for i in range(constructors))
    Path(folder, "Table.hs").write_text(f"module Table where\ndata T = {fields} deriving (Read, Show)\n"
                                        "lookUp :: Int -> String\nlookUp = show\n")


@pytest.fixture(autouse=True)
def program(in_scratch_folder):
    write_program()


def by_hand(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True)


def phases_in(text):
    sums = collections.Counter()
    for name, allocated in re.findall(r"^(.*?)(?: \[.*\])?: alloc=(\d+) time=", text, re.M):
        sums[name] += int(allocated)
    return sums


def phases_of(results, figure="alloc_bytes"):
    return {label[3]: value for label, value in results.samples
            if label[2:3] == ("ghc timings",) and label[4] == figure}


def test_phases_are_summed_and_the_output_is_that_of_a_plain_compile():
    plain = by_hand(*COMPILE)
    results = measure("--ghc-timings", *COMPILE)
    assert "warning" in plain.stderr
    assert (results.stdout, results.stderr) == (plain.stdout, plain.stderr)
    expected = phases_in(by_hand(*COMPILE, "-ddump-timings").stdout)
    assert phases_of(results) == pytest.approx(expected, rel=0.01, abs=1e5)
    assert any("{" in name and "=" in name for name in expected)
    assert 0.5 < sum(phases_of(results).values()) / results.rts()[0] < 1.1
    assert 0 < phases_of(results, "time_seconds")["Simplifier"] < results.process("cpu_seconds")[0]
    modules = [results.values("run", "ghc module timings", name, "Simplifier", "bytes")[0]
               for name in ("Main", "Table")]
    assert sum(modules) == phases_of(results)["Simplifier"]


def test_the_summary_has_a_table_of_phases_and_says_what_they_cost():
    report = ghc_perf("--ghc-timings", "-s", *COMPILE).stdout
    assert re.search(r"^phase of the compiler .*\n(Simplifier|CodeGen|Renamer/typechecker) +[\d.]+ MB", report, re.M)
    assert "a tenth more work" in report


def test_messages_keep_their_colour_on_a_terminal():
    status, screen = on_terminal("-q", "--ghc-timings", *COMPILE)
    assert status == 0
    assert "\x1b[" in screen
    assert "***" not in screen


@pytest.mark.parametrize("flag, stream, text", [("-ddump-timings", "stdout", "Parser [Main]: alloc="),
                                                ("-dshow-passes", "stderr", "*** Parser [Main]:")])
def test_what_the_user_asks_of_the_compiler_is_kept(flag, stream, text):
    results = measure("--ghc-timings", *COMPILE, flag)
    assert text in getattr(results, stream)
    assert phases_of(results)["Parser"] > 0


def test_timings_are_read_behind_a_shell_that_asks_for_them():
    results = measure("--ghc-timings", "--shell", " ".join(COMPILE) + " -ddump-timings; true")
    assert phases_of(results) == phases_in(results.stdout)


@pytest.mark.parametrize("command, pragma, cause", [
    (("true",), "", "not GHC"), ((*COMPILE, "-ddump-to-file"), "", "go to files"),
    (COMPILE, "{-# OPTIONS_GHC -ddump-to-file #-}\n", "some modules"),
])
def test_timings_that_cannot_be_had_whole_are_absent(command, pragma, cause):
    Path("Main.hs").write_text(pragma + MAIN)
    results = measure("--ghc-timings", *command)
    [warning] = results.warnings
    assert cause in warning
    assert phases_of(results) == {}
    assert results.process("wall_seconds")


def test_two_runs_of_one_compile_have_no_phase_that_changed():
    by_hand(*COMPILE)
    for name in ("a.json", "b.json"):
        ghc_perf("--ghc-timings", "-o", name, *COMPILE)
    report = ghc_perf("compare", "--format", "json", "--fail-above", "alloc_bytes=1", "a.json", "b.json").stdout
    assert {row["verdict"] for row in json.loads(report)["rows"] if "timings" in row["metric"]} == {"unchanged"}
    assert "compiler-phase" not in explain("a.json", "b.json")["ids"]


def test_a_gate_refuses_a_base_that_timing_has_made_dearer():
    ghc_perf("--ghc-timings", "-o", "a.json", *COMPILE)
    ghc_perf("-o", "b.json", *COMPILE)
    done = ghc_perf("compare", "--fail-above", "bytes allocated=1", "a.json", "b.json", status=2)
    assert "only one side has ghc with --ghc-timings" in done.stderr


def test_saved_timings_are_read_from_a_log_and_from_a_folder():
    done = by_hand(*COMPILE, "-ddump-timings", "+RTS", "-s")
    Path("log.txt").write_text(done.stdout)
    assert phases_of(imported("log.txt")) == phases_in(done.stdout)
    Path("both.txt").write_text(done.stdout + done.stderr)
    assert phases_of(imported("both.txt")) == phases_in(done.stdout)
    assert imported("both.txt").rts()

    by_hand(*COMPILE, "-ddump-timings", "-ddump-to-file", "-dumpdir", "dumps/deep/")
    files = list(Path("dumps").rglob("*.dump-timings"))
    assert len(files) >= 2
    assert phases_of(imported("dumps")) == phases_in("".join(path.read_text() for path in files))


def test_a_damaged_timing_is_an_error():
    Path("log.txt").write_text("Parser [A]: alloc=10 time=1.5\nSimplifier [A]: alloc=2\n")
    assert "log.txt:2: expected a timing" in error_of("show", "log.txt")


def test_explain_names_the_phase_and_the_module_that_grew():
    write_program("small")
    write_program("large", constructors=12)
    compiles = [f"{GHC} -O -fforce-recomp -no-link -i -i{folder} {folder}/Main.hs" for folder in ("small", "large")]
    texts = [by_hand(*compile.split(), "-ddump-timings").stdout for compile in compiles]
    [(phase, _)] = (phases_in(texts[1]) - phases_in(texts[0])).most_common(1)
    for name, text in zip(("small.txt", "large.txt"), texts):
        Path(name).write_text(text)
    for operands in (("small.txt", "large.txt"), ("large.txt", "small.txt"), (*QUICKLY, *compiles)):
        first = explain(*operands)["first"]
        assert first["id"] == "compiler-phase"
        assert re.match(rf"{phase} allocates [^.]*\.\d+ .B against .*? The growth of that phase is in Table \(100%\)",
                        first["text"])
    assert explain("small.txt", "small.txt")["ids"] == ["no-difference"]
    assert "That is spent on Table" in explain("large.txt")["first"]["text"]


def test_explain_says_so_if_nothing_was_compiled():
    by_hand(*COMPILE)
    warnings = explain(*QUICKLY, f"{GHC} -O -no-link Main.hs")["warnings"]
    assert any("-fforce-recomp" in warning for warning in warnings)


def test_a_gate_passes_a_phase_that_has_gone_but_not_one_that_is_new():
    def timings(name, *phases):
        Path(name).write_text("".join(f"{phase} [A]: alloc=100000000 time=1\n" for phase in phases))
        return name
    files = timings("a.txt", "Parser", "Old"), timings("b.txt", "Parser")
    assert "1 removed" in ghc_perf("compare", "--fail-above", "alloc_bytes=1", *files).stdout
    assert "has no run//ghc timings//Old" in ghc_perf("compare", "--fail-above", "alloc_bytes=1", *reversed(files),
                                                      status=2).stderr


@pytest.mark.parametrize("prefix", ["2026-01-02T00:00:0{}.010Z 01O ", "[12:00:0{}] ", "my-package   > "])
def test_the_prefix_of_a_log_is_no_part_of_a_name(prefix):
    lines = ["Simplifier [A]: alloc=10 time=1.5", "bench: alloc=12MB", "Simplifier [A]: alloc=5 time=1",
             "Called arity analysis [A]: alloc=2 time=1"]
    Path("log.txt").write_text("".join(f"{prefix.format(i)}{line}\n" for i, line in enumerate(lines)))
    assert phases_of(imported("log.txt")) == {"Simplifier": 15, "Called arity analysis": 2}


def test_no_phase_is_blamed_if_the_sides_share_none():
    Path("a.txt").write_text("job-a Parser [A]: alloc=10000000 time=1.5\n")
    Path("b.txt").write_text("job-b Parser [A]: alloc=90000000 time=1.5\n")
    assert explain("a.txt", "b.txt")["ids"] == ["too-little-known"]


@pytest.mark.parametrize("flags, damage, cause", [
    ((), None, "compiled no module"),
    ((), "main = print 2\nunused = 1\n", "lacks the module Table"),
    (("-fforce-recomp",), "import Table\nmain = missing\n", "the module Main through Desugar"),
])
def test_a_compile_that_failed_or_was_up_to_date_passes_no_gate(flags, damage, cause):
    Path("whole.txt").write_text(by_hand(*COMPILE, "-ddump-timings").stdout)
    if damage:
        Path("Main.hs").write_text(damage)
    with open("short.txt", "w") as log:
        subprocess.run([GHC, "-O", "-Wall", "-no-link", "Main.hs", "-ddump-timings", *flags], stdout=log,
                       stderr=subprocess.DEVNULL)
    assert cause in ghc_perf("compare", "whole.txt", "short.txt").stderr
    assert cause in ghc_perf("compare", "--fail-above", "alloc_bytes=1", "whole.txt", "short.txt", status=2).stderr
    assert any(cause in warning for warning in explain("whole.txt", "short.txt")["warnings"])


def test_timings_that_were_dumped_to_files_are_not_set_against_a_log():
    Path("log.txt").write_text(by_hand(*COMPILE, "-ddump-timings").stdout)
    by_hand(*COMPILE, "-ddump-timings", "-ddump-to-file", "-dumpdir", "dumps/")
    report = explain("dumps", "log.txt")
    assert "compiler-phase" not in report["ids"]
    assert any("dumped to files" in warning for warning in report["warnings"])
    assert "with -ddump-to-file" in ghc_perf("compare", "--fail-above", "alloc_bytes=1", "log.txt", "dumps",
                                             status=2).stderr


def test_a_line_that_a_splice_leaves_unfinished_is_kept_and_names_no_phase():
    Path("Splice.hs").write_text("""\
{-# LANGUAGE TemplateHaskell #-}
module Splice where
import Language.Haskell.TH
import System.IO
runIO (putStr "1 one> " >> hFlush stdout) >> return []
x = $(runIO (putStr "two... " >> hFlush stdout) >> [|1|])
""")
    command = (GHC, "-fforce-recomp", "Splice.hs")
    results = measure("--ghc-timings", *command)
    assert results.stdout == by_hand(*command).stdout
    assert results.values("run", "ghc module timings", "Splice", "Renamer/typechecker", "bytes")[0] > 1e6
    assert not [name for name in phases_of(results) if "one" in name or "two" in name]
    Path("log.txt").write_text(by_hand(*command, "-ddump-timings").stdout)
    # Only the first compile has an interface to write, which is a phase of its own in newer GHCs.
    assert phases_of(imported("log.txt")).keys() == phases_of(results).keys() - {"WriteIface"}


def test_a_gate_passes_a_module_that_is_renamed_and_a_command_that_compiles_none():
    def gate(*command, between=lambda: None):
        ghc_perf("--ghc-timings", "-o", "a.json", *command)
        between()
        ghc_perf("--ghc-timings", "-o", "b.json", *command)
        return warnings_in(ghc_perf("compare", "--fail-above", "bytes allocated=5", "a.json", "b.json").stderr)

    def rename():
        Path("Tabel.hs").write_text(Path("Table.hs").read_text().replace("Table", "Tabel"))
        Path("Main.hs").write_text(MAIN.replace("Table", "Tabel"))
    assert gate(*COMPILE, between=rename) == []
    warnings = gate(GHC, "-O", "-no-link", "Main.hs")
    assert ["compiled no module" in warning for warning in warnings] == [True, True]


@pytest.mark.parametrize("command, addition, module", [
    ((GHC, "-O", "-no-link", "Main.hs"), "", "Table"),
    (("--shell", " ".join(COMPILE) + " -ddump-timings | cat"), "import Broken\n", "Main"),
])
def test_a_measured_compile_that_may_have_spared_a_module_passes_no_gate(command, addition, module):
    ghc_perf("--ghc-timings", "-o", "a.json", *command)
    Path("Broken.hs").write_text("module Broken where\nimport Table\nx = missing\n")
    Path("Main.hs").write_text(addition + MAIN + "more = 2\n")
    ghc_perf("--ghc-timings", "-o", "b.json", *command)
    done = ghc_perf("compare", "--fail-above", "alloc_bytes=1", "a.json", "b.json", status=2)
    assert f"lacks the module {module}" in done.stderr


@pytest.mark.parametrize("base, new, damage, cause", [
    (("--shell", " ".join(COMPILE) + " -ddump-timings | cat"), None, "x = (((\n", "has no timings of its phases"),
    ((*COMPILE, "-fno-force-recomp"), None, "", "compiled no module"),
    (("--ignore-failure", *COMPILE), None, "import Missing\n", "has no timings of its phases|compiled no module"),
    (COMPILE, ("-r", "2", GHC, "-O", "-no-link", "Main.hs"), "more = 2\n", "in only some of its runs"),
])
def test_other_signs_of_a_compile_that_is_not_whole_are_seen(base, new, damage, cause):
    ghc_perf("--ghc-timings", "-o", "a.json", *base)
    if damage:
        Path("Main.hs").write_text(MAIN + damage)
    ghc_perf("--ghc-timings", "-o", "b.json", *(new or base))
    done = ghc_perf("compare", "--fail-above", "cpu_seconds=50", "a.json", "b.json", status=2)
    assert re.search(f"({cause}).*--allow-changed", done.stderr)
    warnings = explain("a.json", "b.json")["warnings"]
    assert len([warning for warning in warnings if re.search(cause, warning)]) == 1
