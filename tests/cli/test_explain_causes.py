"""Programs with a known cause get that cause first, and the advice that comes with it works."""
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.explaining import QUICKLY, causes, explain, finding_of, run_as_printed, sample
from support.programs import GHC, GHC_RELEASE, haskell
from support.tool import TESTS, ghc_perf, measure, write_samples

pytestmark = pytest.mark.usefixtures("without_the_leak_check")


def threaded(name, capabilities):
    return sample(name, "", "-threaded", f"-with-rtsopts=-N{capabilities}")


@pytest.mark.parametrize("program, cause, names", [
    (("Leak", "lazy"), "space-leak", ["thunk", "Bin"]),
    (("Acc", "3000000"), "space-leak", ["thunk", "IORef|MutVar|MUT_VAR"]),
    (("Pinned", "pinned"), "pinned-fragmentation", ["pinned"]),
    (("Stack", "deep"), "deep-stack", ["deep"]),
    (("Append",), "lists", [r"\+\+", "Main.render"]),
], ids=lambda value: value[0] if isinstance(value, tuple) else "")
@pytest.mark.accuracy
def test_a_sample_gets_its_cause_first(program, cause, names):
    first = explain(*QUICKLY, sample(*program))["first"]
    assert first["id"] == cause
    for name in names:
        assert re.search(name, first["text"])


@pytest.mark.parametrize("mode, cause, name", [
    ("arrays", "mutable-arrays", "Main."), ("forced", "major-gc", "Main.tidyUp"), ("window", "gc-pauses", "Main.serve"),
    ("nub", "lists", "Main.distinct"), ("index", "lists", "Main.byIndex"), ("mean", "space-leak", "Main."),
    ("overloaded", "dictionaries", "Overloaded.collatz"), ("nap", "waiting", "Main.nap"),
    ("child", "child-processes", "that it starts"), ("table", "gc-copying", "IntMap"),
    ("loose-thunks descend", "deep-stack", "Main.descend"),
    ("mapM", "deep-stack", "stack"), ("string", "lists", "Main."), ("monad", "dictionaries", "unknown"),
])
@pytest.mark.accuracy
def test_a_program_alone_gets_its_cause_first(mode, cause, name):
    first = explain(*QUICKLY, causes(mode))["first"]
    assert first["id"] == cause
    assert name in first["text"]


@pytest.mark.parametrize("program, fast, slow, cause", [
    ("Leak", "strict", "lazy", "space-leak"), ("Pinned", "short", "pinned", "pinned-fragmentation"),
    ("Stack", "flat", "deep", "deep-stack"), ("Causes", "no-arrays", "arrays", "mutable-arrays"),
    ("Causes", "unforced", "forced", "major-gc"), ("Causes", "set", "nub", "lists"),
    ("Causes", "specialised", "overloaded", "dictionaries"), ("Causes", "copies", "slices", "space-leak"),
])
@pytest.mark.accuracy
def test_a_program_against_its_mended_twin_gets_its_cause_first(program, fast, slow, cause):
    commands = [causes(mode) if program == "Causes" else sample(program, mode) for mode in (fast, slow)]
    assert explain("-r", "6", "--no-cures", *commands)["ids"][0] == cause


@pytest.mark.parametrize("program", [("Leak", "strict"), ("Pinned", "short"), ("Stack", "flat")], ids="-".join)
@pytest.mark.accuracy
def test_a_mended_program_is_not_accused(program):
    assert not {"space-leak", "pinned-fragmentation", "deep-stack"} & set(explain(*QUICKLY, sample(*program))["ids"])


@pytest.mark.parametrize("name, words", [("ProfFaster", "20000 60"), ("EtaExpand", "")])
@pytest.mark.accuracy
def test_a_sample_that_is_faster_with_profiling(name, words):
    slow, fast = haskell(name), haskell(name, "-prof", "-fprof-auto")
    assert explain("-r", "6", "--no-cures", f"{slow} {words}", f"{fast} {words}")["ids"][0] == "profiling-changed-code"


@pytest.mark.accuracy
def test_threads_that_share_an_mvar_contend():
    report = explain(*QUICKLY, threaded("Contention", 2))
    assert report["ids"][0] == "contention"
    assert "foreign" not in report["ids"]


@pytest.mark.accuracy
def test_stm_is_contention_only_where_threads_share_a_variable():
    # With -C100, the threads of one capability do not interrupt each other.
    flags = ("-threaded", "-with-rtsopts=-N2 -qg -C100")
    assert "contention" not in explain(*QUICKLY, causes("own-tvars", *flags))["ids"]
    assert explain("-r", "5", "--max-time", "1", causes("long-transactions", *flags))["ids"][0] == "contention"


def test_threads_that_sleep_by_the_clock_do_not_contend():
    assert "contention" not in explain(*QUICKLY, causes("ticks", "-threaded", "-with-rtsopts=-N2 -qg"))["ids"]


def test_another_collector_for_the_same_data_is_no_leak():
    program = causes("pause", "-threaded", "-rtsopts")
    assert "space-leak" not in explain("-r", "3", "--no-cures", f"{program} +RTS --nonmoving-gc", program)["ids"]


def test_a_collector_that_misses_the_peak_does_not_make_the_other_side_leak():
    program = causes("pause", "-threaded", "-rtsopts").split()
    ghc_perf("-r", "2", "-o", "copying.json", *program)
    # On a busy machine, the concurrent marking may not get to the end, and then it reports too little.
    samples = measure("-r", "2", *program, "+RTS", "--nonmoving-gc").samples
    write_samples("nonmoving.json", [(label, value / 20 if label[-1] in ("max_bytes_used", "max_live_bytes") else
                                      value / 4 if "seconds" in label[-1] else value) for label, value in samples])
    assert "space-leak" not in explain("nonmoving.json", "copying.json")["ids"]
    # Or it may leave gaps between its segments, which no pinned object has caused.
    write_samples("gaps.json", [(label, 3e9 if label[-1] == "fragmentation_bytes" else
                                 value * 4 if "seconds" in label[-1] else value) for label, value in samples])
    assert "pinned-fragmentation" not in explain("gaps.json", "copying.json")["ids"]


@pytest.mark.accuracy
def test_a_chain_of_thunks_is_a_leak_though_the_heap_peaks_as_it_is_evaluated():
    ids = explain(*QUICKLY, sample("Acc", "2000000 +RTS --nonmoving-gc", "-rtsopts"))["ids"]
    assert "space-leak" in ids
    assert "deep-stack" not in ids


def test_arguments_after_the_runtimes_flags_count_as_other_work():
    program = haskell("Acc", "-g", "-rtsopts")
    profiled = haskell("Acc", "-prof", "-rtsopts")
    warnings = {size: " ".join(explain(*QUICKLY, f"{program} +RTS -A1m -RTS 1000",
                                       f"{profiled} +RTS -A2m --RTS {size}")["warnings"]) for size in (1000, 2000)}
    assert "the arguments differ" in warnings[2000]
    assert "the arguments differ" not in warnings[1000]


def test_switching_threads_is_no_deep_stack():
    assert "deep-stack" not in explain(*QUICKLY, causes("yield"))["ids"]


def test_lists_are_found_behind_a_wrapper():
    assert explain(*QUICKLY, f"env A=1 {causes('nub')}")["ids"][0] == "lists"


def test_the_cpu_time_of_threads_side_by_side_does_not_cover_their_sleep():
    flags = ("-threaded", "-with-rtsopts=-N2 -qg")
    report = explain("-r", "8", "--no-cures", causes("side-by-side", *flags), causes("side-by-side nap nap", *flags))
    waiting = next(part for part in report["wall"] if part["name"] == "waiting")
    assert report["ids"][0] == "waiting"
    assert waiting["new"] - waiting["base"] == pytest.approx(0.6, rel=0.25)


@pytest.mark.skipif(GHC_RELEASE < (9, 6), reason="delimited continuations came with GHC 9.6")
def test_continuations_are_no_foreign_code():
    assert "foreign" not in explain(*QUICKLY, sample("Continuations"))["ids"]


@pytest.mark.parametrize("mode, cause, start, sign", [
    ("mean", "space-leak", "heap", "GHC.Types.:"),
    ("nap", "waiting", "profile --on=wall", "blocked-delay"),
    ("specialised", "mutator", "profile --haskell-stacks", "collatzInt"),
    ("unbuffered", "kernel", "profile --haskell-stacks --tree", "write"),
    ("churn", "allocation", "profile --on=allocation", "GHC.Show"),
    ("child", "child-processes", "profile", "%  sha256sum\n"),
    ("pause", "gc-pauses", "tune rts --metric=pauses", "pause"),
    ("churn +RTS -A16k", "gc-frequency", "tune rts", "-with-rtsopts"),
])
@pytest.mark.accuracy
def test_each_advised_command_works_as_printed(mode, cause, start, sign):
    program, words = causes(mode, *(["-rtsopts"] if "+RTS" in mode else [])).split(" ", 1)
    shutil.copy(program, "user's program")
    command = finding_of(explain(*QUICKLY, f'"./user\'s program" {words}'), cause)["command"]
    assert command.replace(" -o /dev/null", "").startswith(f"ghc-perf {start} ")
    assert sign in run_as_printed(command)
    assert not list(Path().glob("*.perf.json"))


@pytest.mark.accuracy
def test_the_advised_profile_of_a_short_program_has_enough_samples():
    command = finding_of(explain(*QUICKLY, causes("specialised")), "mutator")["command"]
    as_json = command.replace(" profile ", " profile -q --stdout=null --format=json ", 1)
    # One run takes about 30 ms, which gives 8 samples at most.
    assert json.loads(run_as_printed(as_json))["benchmarks"][0]["profile"]["samples"] >= 30


def test_the_advised_profile_of_a_very_short_program_samples_faster():
    timed = measure("-r", "2", *causes("specialised").split())
    # No real run is reliably that short on a busy machine, so the saved times are scaled to 10 ms of wall time.
    scale = 0.01 / max(timed.process("wall_seconds"))
    write_samples("brief.json", [(label, value * scale if "seconds" in label[-1] else value)
                                 for label, value in timed.samples])
    command = finding_of(explain("brief.json"), "mutator")["command"]
    assert " --frequency=2000 " in command
    assert "Overloaded.collatzInt" in run_as_printed(command)


@pytest.mark.accuracy
def test_a_slow_preparation_limits_the_runs_of_a_profile():
    report = explain(*QUICKLY, "--prepare", "sh -c 'echo >>prepared; sleep 0.5'", causes("specialised"))
    # Without the preparation, the profile would have some thirty runs. There may be one of elapsed time too.
    assert len(Path("prepared").read_text()) <= 2 + 2 * 6
    assert int(re.search(r"--repeat=(\d+)", finding_of(report, "mutator")["command"])[1]) <= 6


@pytest.mark.accuracy
def test_a_small_chain_of_thunks_is_named_as_a_cause_of_its_far_larger_stack():
    program = haskell("Costly", "-O0", "-g")
    assert "modifyIORef'" in explain(*QUICKLY, f"{program} chain")["first"]["advice"]
    recursion = explain(*QUICKLY, f"{program} recursion")["first"]
    assert recursion["id"] == "deep-stack"
    assert "modifyIORef'" not in recursion["advice"]


def test_a_heap_profile_that_lacks_its_peak_is_left_out():
    ghc_perf("-q", "-o", "mean.tsv", *causes("mean").split())
    ghc_perf("heap", "-q", "--append", "-o", "mean.tsv", *causes("mean").split())
    whole = explain("mean.tsv")
    assert "GHC.Types.:" in whole["first"]["text"]
    assert not any("lacks the peak" in warning for warning in whole["warnings"])

    before, label, after = Path("mean.tsv").read_text().rpartition("max_bytes_used\t")
    Path("mean.tsv").write_text(f"{before}{label}9{after}")
    lacking = explain("mean.tsv")
    assert not any("GHC.Types.:" in finding["text"] for finding in lacking["findings"])
    assert any(warning.endswith("so it is not used") for warning in lacking["warnings"])


@pytest.mark.accuracy
def test_the_advice_on_a_source_works_as_printed():
    shutil.copy(TESTS / "programs/Overloaded.hs", ".")
    Path("Main.hs").write_text("import Overloaded\nmain = print (collatz (20000 :: Int))\n")
    command = finding_of(explain(*QUICKLY, "Main.hs"), "dictionaries")["command"]
    assert command == "ghc-perf tune ghc Main.hs"
    assert "-O2" in run_as_printed(command)


def test_an_advised_command_keeps_the_input_and_the_options():
    Path("my input").write_text("two\nlines\n")
    report = explain(*QUICKLY, "--stdin", "my input", "--prepare", "touch prepared", causes("two-lines nap"))
    Path("prepared").unlink()
    run_as_printed(report["first"]["command"])
    assert Path("prepared").exists()


def test_every_flag_of_ghc_in_the_advice_exists():
    sources = "".join(path.read_text() for path in (TESTS.parent / "src/analysis/explain").rglob("*.[ch]"))
    advised = set(re.findall(r"(?<![\w-])-(?:[fW]|dd)[a-z-]{4,}", sources))
    known = set(subprocess.check_output([GHC, "--show-options"], text=True).split())
    assert len(advised) >= 5
    assert advised - known <= ({"-fprof-late"} if GHC_RELEASE < (9, 4) else set())


def test_activities_are_those_of_profile():
    ghc_perf("profile", "-q", "--stdout", "null", "-o", "p.json", *causes("forced unbuffered").split())
    shown = re.findall(r"^([a-z-]+) +[\d.]+ \w+ +([\d.]+)% +±", ghc_perf("show", "p.json").stdout, re.M)
    explained = explain("p.json")
    total = explained["sides"][0]["cpu_seconds"]
    assert len(explained["cpu"]) >= 3
    for part in explained["cpu"]:
        if part["new"] > total / 50:
            assert float(dict(shown)[part["name"]]) == pytest.approx(100 * part["new"] / total, abs=0.51)
