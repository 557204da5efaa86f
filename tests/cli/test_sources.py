"""Programs that are given as a .hs file or as a cabal target, which ghc-perf builds itself."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import GHC, own_allocation
from support.tool import TESTS, Results, error_of, ghc_perf, measure, script


def files_here():
    return sorted(str(path) for path in Path().rglob("*") if path.name != "out.json")


def write_program(text, folder="."):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "Main.hs").write_text("import Text\nimport System.Environment\n"
                                       "main = getArgs >>= putStrLn . unwords . (text :)\n")
    Path(folder, "Text.hs").write_text(f'module Text where\ntext = "{text}"\n')


@pytest.fixture
def shop():
    shutil.copytree(TESTS / "programs" / "shop", ".", dirs_exist_ok=True)


def test_a_file_is_built_elsewhere_and_measured_with_its_figures():
    write_program("hello", "my programs")
    Path("Text.hs").write_text('module Text where\ntext = "another module of that name"\n')
    before = files_here()
    results = measure("-r", "2", "my programs/Main.hs", "a b")
    assert results.stdout == "hello a b\n" * 2
    assert results.stderr == ""
    assert files_here() == before
    assert results.samples[0][0][0] == "Main.hs"
    assert results.context("compiled with") == ["ghc -O -rtsopts"]
    assert max(results.process("cpu_seconds")) < 0.2  # The build takes longer than that.
    subprocess.run(["ghc", "-v0", "-O", "Main.hs"], cwd="my programs", check=True)
    assert results.rts() == [own_allocation("my programs/Main", "a b")] * 2


def test_an_edit_is_seen_even_if_the_file_is_older_than_the_last_build():
    write_program("first")
    assert measure("Main.hs").stdout == "first\n"
    write_program("other")
    for name in ("Main.hs", "Text.hs"):
        os.utime(name, (1e9, 1e9))
    assert measure("Main.hs").stdout == "other\n"


def test_a_rebuilt_compiler_builds_again():
    Path("Main.hs").write_text("{-# LANGUAGE CPP #-}\nmain = print NUMBER\n")
    for number in (1, 2):
        assert measure("--ghc", script("ghc", f'exec {GHC} -DNUMBER={number} "$@"'), "Main.hs").stdout == f"{number}\n"


def test_links_to_one_file_are_built_with_the_modules_beside_each():
    for folder in ("old", "new"):
        write_program(folder, folder)
    Path("new/Main.hs").unlink()
    Path("new/Main.hs").symlink_to("../old/Main.hs")
    done = ghc_perf("ab", "-r", "2", "--stdout", "inherit", "old/Main.hs", "new/Main.hs")
    assert sorted(done.stdout.splitlines()[:4]) == ["new", "new", "old", "old"]


def test_a_later_build_does_not_replace_a_program_that_is_being_measured():
    Path("Main.hs").write_text("import System.Environment\nmain = getExecutablePath >>= putStr\n")
    first = measure("Main.hs").stdout
    Path("Main.hs").write_text('main = putStr "edited"\n')
    assert measure("Main.hs").stdout == "edited"
    assert subprocess.check_output([first], text=True) == first


def write_answer(number):
    Path("answer.c").write_text(f"long answer(void) {{ return {number}; }}\n")
    os.utime("answer.c", (1e9, 1e9))


@pytest.mark.parametrize("flags", ["answer.c", "{here}/answer.c", "mine.o", "-L. -lmine", "-optl libmine.a"])
def test_foreign_code_among_the_flags_is_never_stale_and_leaves_no_file(flags):
    Path("Main.hs").write_text("foreign import ccall answer :: Int\nmain = print answer\n")
    for number in (41, 42):
        write_answer(number)
        subprocess.run("cc -c answer.c -o mine.o && ar rc libmine.a mine.o && touch -r answer.c mine.o libmine.a",
                       shell=True, check=True)
        before = files_here()
        assert measure("--ghc", f"{GHC} {flags.format(here=Path.cwd())}", "Main.hs").stdout == f"{number}\n"
        assert files_here() == before


def test_cabal_sees_older_files_of_c_outside_the_package_and_behind_links(monkeypatch):
    for folder in ("package", "outside", "linked"):
        Path(folder).mkdir()
    monkeypatch.chdir("package")
    Path("p.cabal").write_text("cabal-version: 2.2\nname: p\nversion: 0\nexecutable p\n  main-is: Main.hs\n"
                               "  other-modules: A B\n  hs-source-dirs: . ../outside\n  c-sources: answer.c\n"
                               "  build-depends: base\n  default-language: Haskell2010\n")
    Path("Main.hs").write_text("import A\nimport B\nforeign import ccall answer :: Int\n"
                               "main = print (answer + valueA + valueB)\n")
    Path("B.hs").symlink_to("../linked/B.hs")
    Path("circle").symlink_to(".")

    def write_module(path, number):
        path.write_text(f"module {path.stem} where\nvalue{path.stem} = {number} :: Int\n")
        os.utime(path, (1e9, 1e9))

    write_answer(1)
    write_module(Path("../outside/A.hs"), 10)
    write_module(Path("../linked/B.hs"), 100)
    assert measure("--cabal", "exe:p").stdout == "111\n"
    write_answer(2)
    assert measure("--cabal", "exe:p").stdout == "112\n"
    write_module(Path("../outside/A.hs"), 20)
    assert measure("--cabal", "exe:p").stdout == "122\n"
    write_module(Path("../linked/B.hs"), 200)
    assert measure("--cabal", "exe:p").stdout == "222\n"
    Path("answer.c").write_text('#include "answer.h"\nlong answer(void) { return ANSWER; }\n')
    for number in (3, 4):
        Path("answer.h").write_text(f"#define ANSWER {number}\n")
        assert measure("--cabal", "exe:p").stdout == f"22{number}\n"


def test_a_splice_that_calls_c_is_run_again_when_that_changes():
    Path("Answer.hs").write_text("module Answer where\nforeign import ccall answer :: Int\n")
    Path("Main.hs").write_text("{-# LANGUAGE TemplateHaskell #-}\nimport Answer\n"
                               "main = print ($(let n = answer in [|n|]) :: Int)\n")
    for number in (41, 42):
        write_answer(number)
        assert measure("--ghc", f"{GHC} answer.c", "Main.hs").stdout == f"{number}\n"


def test_cabal_sees_an_older_file_that_is_put_back_and_finds_its_data(shop):
    Path("shop.cabal").write_text(Path("shop.cabal").read_text().replace("data-dir:      data", "data-dir:\n  data"))
    assert measure("--cabal", "exe:shop", "10").stdout == "Welcome\n170\n"
    report = Path("src/Shop/Report.hs")
    report.write_text(report.read_text().replace("%6d", "%7d"))
    os.utime(report, (1e9, 1e9))
    assert measure("--cabal", "exe:shop", "10").stdout == "Welcome\n180\n"


def test_the_build_of_a_source_that_is_gone_is_removed():
    for folder in ("one", "two"):
        write_program(folder, folder)
        measure(f"{folder}/Main.hs")
        shutil.rmtree(folder)
    assert len(list(Path(os.environ["XDG_CACHE_HOME"], "ghc-perf-builds").iterdir())) == 1


def test_a_literate_file_and_the_users_own_flags():
    Path("Way.lhs").write_text("Prose.\n\n> import Control.Concurrent\n> main = print rtsSupportsBoundThreads\n")
    results = measure("--ghc", f"{GHC} -threaded", "Way.lhs")
    assert results.stdout == "True\n"
    assert "--ghc 'ghc -O2'" in error_of("--ghc", "-O2", "Way.lhs")


def test_a_file_with_a_run_bit_stays_a_script():
    Path("tool.hs").write_text("#!/bin/sh\necho script\n")
    Path("tool.hs").chmod(0o755)
    assert measure("./tool.hs").stdout == "script\n"


@pytest.mark.parametrize("text, cause", [("main = nonsense", "nonsense"), ("module Library where", "Main")])
def test_a_failed_build_shows_its_cause_and_saves_nothing(text, cause):
    Path("Bad.hs").write_text(text)
    done = ghc_perf("Bad.hs", status=2)
    assert cause in done.stderr
    assert "error: cannot build Bad.hs" in done.stderr
    assert files_here() == ["Bad.hs"]


def test_ab_and_explain_take_files():
    write_program("hello")
    done = ghc_perf("ab", "-r", "2", "--format", "json", "-o", "out.json", "Main.hs 1", "Main.hs 2")
    assert len(Results("out.json").rts()) == 4
    assert "replaced" not in done.stderr
    assert "Main.hs" in ghc_perf("explain", "Main.hs").stdout
    assert "will build" in ghc_perf("doctor", "Main.hs").stdout


def test_a_suite_builds_its_files_and_resumes_only_what_is_unchanged():
    write_program("first", "programs")
    Path("suite.yaml").write_text("benchmarks:\n- {command: Main.hs, directory: programs, repeat: 1, stdout: said}\n")
    said = Path("programs/said")
    ghc_perf("suite", "suite.yaml", "-o", "out.json")
    assert said.read_text() == "first\n"
    said.unlink()
    ghc_perf("suite", "suite.yaml", "-o", "out.json", "--resume")
    assert not said.exists()
    write_program("other", "programs")
    ghc_perf("suite", "suite.yaml", "-o", "out.json", "--resume")
    assert said.read_text() == "other\n"


def test_a_cabal_target_in_every_command(shop):
    assert "cabal:exe:shop, which" in ghc_perf("doctor", "--cabal", "exe:shop", "10").stdout
    before = files_here()
    results = measure("--cabal", "exe:shop", "10")
    assert results.stdout == "Welcome\n170\n"
    assert results.stderr == ""
    assert results.samples[0][0][0] == "shop"
    assert len(results.rts()) == 1
    assert files_here() == before
    assert len(measure("--cabal", "exe:closed").rts()) == 1

    ghc_perf("ab", "-r", "2", "-o", "out.json", "--cabal", "exe:shop", "10", "20")
    assert Results("out.json").context("command") == ["cabal:exe:shop 10", "cabal:exe:shop 20"]
    Path("suite.yaml").write_text("benchmarks:\n- {cabal: 'exe:shop', args: 10, repeat: 1}\n")
    ghc_perf("suite", "suite.yaml", "-o", "out.json")
    assert Results("out.json").rts() == pytest.approx(results.rts(), rel=0.001)
    explained = json.loads(ghc_perf("explain", "--format", "json", "--cabal", "exe:shop", "20000").stdout)
    assert any(function["name"].startswith("Shop.") for function in explained["functions"])

    assert "cannot build cabal:lib:shop" in ghc_perf("--cabal", "lib:shop", status=2).stderr
    assert "cannot build cabal:exe:none" in ghc_perf("--cabal", "exe:none", status=2).stderr


def test_usage_errors():
    assert "--shell" in error_of("--cabal", "exe:shop", "--shell")
    assert "there is no file Nope.hs" in error_of("Nope.hs")
    assert "no effect" in measure("--ghc", "ghc -O2", "true").stderr
    assert "'-A8m -G3'" in error_of("--rts-flags", "-A8m", "--rts-flags", "-G3", "true")
    assert "ghc-perf ab" in error_of("--cabal", "a", "--cabal", "b")
    assert "cabal" in error_of("--cabal", "exe:shop", env={"PATH": "/nonexistent"})
