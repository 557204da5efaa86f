"""Walking GHC's own stack, judged against programs whose callers are known."""
import json
import platform
import re
import subprocess
from pathlib import Path

import pytest

from support.profiles import profile, work
from support.programs import GHC, haskell
from support.tool import error_of, ghc_perf, summary_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="Haskell stacks are walked on x86-64 only")


def chain(*flags, **options):
    return haskell("Chain", *flags, modules=["ChainMiddle", "ChainLeaf"], **options)


def stacks(*flags):
    return haskell("Stacks", "-rtsopts", *flags, modules=["ChainLeaf"])


def walked(*args, rate=2000):
    return profile("--haskell-stacks", "-F", rate, *args)


def bare(frame):
    """Strips a frame such as "Main.$wf (Main.hs:3)" down to the name in the source, "f"."""
    return re.sub(r"^[\w.]+\.(\$w)?| \(.*", "", frame)


def through(taken, *names):
    """The share of the stacks that hold functions with these bare names, in this order."""
    return taken.share(lambda stack: [bare(frame) for frame in stack if bare(frame) in names] == list(names))


@pytest.mark.parametrize("flags", [[], ["-prof"], ["-threaded"], ["-dynamic"], ["-g"]])
@pytest.mark.accuracy
def test_a_known_chain_and_its_three_to_one_split(flags):
    taken = walked(chain(*flags), "1.5")
    assert through(taken, "outer", "heavy", "spin") == pytest.approx(0.75, abs=0.05)
    assert through(taken, "outer", "light", "spin") == pytest.approx(0.25, abs=0.05)
    for stack, _ in taken.stacks:
        if bare(stack[-1]) == "spin":
            assert [frame.split(".")[0] for frame in stack[-4:]] == ["Main", "ChainMiddle", "ChainMiddle", "ChainLeaf"]
            assert bare(stack[-3]) == "outer"
            assert not any(frame.startswith("stg_") for frame in stack)
    assert taken.total == pytest.approx(taken.results.process("cpu_seconds")[0], rel=0.05)


@pytest.mark.parametrize("program, flags, args", [
    (work, [], ["gc"]), (work, ["-prof"], ["gc"]), (work, ["-dynamic"], ["gc"]), (work, ["-threaded"], ["stm"]),
    (work, ["-threaded"], ["parallel", "+RTS", "-N2", "-RTS"]), (stacks, [], ["exceptions"]),
    (stacks, [], ["unsafe"]), (stacks, [], ["safe"]), (stacks, ["-threaded"], ["safe"]),
    (stacks, ["-threaded"], ["tiny"]),
], ids=lambda value: " ".join(value) if isinstance(value, list) else "")
@pytest.mark.accuracy
def test_nearly_every_stack_is_walked(program, flags, args):
    taken = walked(program(*flags), *args, "1.5")
    assert taken.rows["quality", "in Haskell"] > 0.2 * taken.total
    assert taken.rows["quality", "walked"] >= 0.99 * taken.rows["quality", "in Haskell"]
    assert taken.under("[unknown Haskell callers]") < 0.01
    assert "The Haskell stack was walked for" in taken.results.stdout


@pytest.mark.parametrize("mode, caller", [("unsafe", "callUnsafe"), ("safe", "callSafe"), ("gmp", "power")])
def test_foreign_code_has_its_haskell_caller(mode, caller):
    taken = walked(stacks(), mode, "1")
    assert taken.doing("foreign") > 0.8
    assert through(taken, caller) > 0.85
    assert sum(through(taken, other) for other in {"callUnsafe", "callSafe", "power", "churn"} - {caller}) == 0


def test_a_safe_call_keeps_its_own_stack_while_the_collector_moves_it():
    taken = walked(stacks("-threaded"), "server", "1.5")
    in_c = [(stack, weight) for stack, weight in taken.stacks if any("memset" in frame for frame in stack)
            and "GarbageCollect" not in stack]
    assert taken.doing("foreign") > 0.2
    assert not any("idle" in map(bare, stack) for stack, _ in in_c)
    assert taken.under("[unknown Haskell callers]") < 0.03


@pytest.mark.parametrize("flags", [[], ["-dynamic"], ["-g"]])
def test_code_that_only_a_table_uses_is_not_given_to_the_next_module(flags):
    taken = walked(haskell("Table", *flags, modules=["TableOps"]))
    assert taken.share(lambda stack: stack[-1].startswith("Main.")) < 0.02
    assert taken.share(lambda stack: stack[-1].startswith("TableOps.")) > 0.9


def test_a_callback_has_a_stack_of_its_own():
    taken = walked(stacks(), "callback", "1")
    assert through(taken, "spin") > 0.02
    assert through(taken, "qsort_r", "spin") == 0
    assert through(taken, "qsort_r") > 0


def test_a_collection_names_the_code_that_ran_out_of_heap():
    taken = walked(stacks(), "churn", "1")
    assert through(taken, "churn", "[out of heap]", "GarbageCollect") > 0.9 * taken.doing("gc")
    assert 0.9 * taken.doing("gc") > 0.2


@pytest.mark.parametrize("args", [[], ["+RTS", "-kc8m", "-RTS"]], ids=["small chunks", "huge chunks"])
def test_a_million_frames_keep_their_root_and_their_top(args):
    taken = walked(stacks(), "deep", "1", *args)
    assert through(taken, "dive", "[truncated]", "dive", "spin") == through(taken, "spin")
    roots = {stack[0] for stack, _ in walked(stacks(), "shallow", "0.2").stacks if bare(stack[-1]) == "spin"}
    assert {stack[0] for stack, _ in taken.stacks if bare(stack[-1]) == "spin"} == roots
    assert through(taken, "spin") > 0.3
    assert taken.rows["quality", "capped"] > 0.3 * taken.total
    assert "--stack-size" not in taken.results.stdout


def test_recursion_collapses():
    taken = walked(stacks(), "mutual", "0.5")
    assert through(taken, "ping", "pong", "spin") > 0.9
    assert taken.under("[truncated]") < 0.01


def test_stg_frames_are_shown_on_request():
    taken = profile("--stg-frames", stacks(), "exceptions", "0.5")
    assert taken.share(lambda stack: stack[0] == "stg_stop_thread_info" and "stg_catch_frame_info" in stack) > 0.8


def test_dwarf_gives_names_files_and_lines():
    taken = walked(stacks("-g"), "exceptions", "0.5")
    frames = {frame for stack, _ in taken.stacks for frame in stack}
    source = (stacks("-g").parent / "Stacks.hs").read_text().splitlines()
    for name in ("step", "dive"):  # the first has no symbol
        pattern = rf"Main\.(\$w)?{name} \(Stacks.hs:(\d+)\)"
        lines = [int(found[2]) for frame in frames if (found := re.fullmatch(pattern, frame))]
        assert lines
        assert all(re.match(rf"{name} |\s", source[line - 1]) for line in lines)
    assert not any(re.match(r"Main\.c\d\w\w", frame) for frame in frames)
    for function in summary_of("out.json")[0]["profile"]["functions"]:
        if "(Stacks.hs:" in function["name"]:
            assert function["name"].endswith(f" ({function['file']}:{function['line']})")


def test_a_stripped_program_is_walked_too():
    taken = walked(chain(strip=True), "0.5")
    assert taken.rows["quality", "walked"] > 0.9 * taken.total


def test_an_unknown_layout_gives_native_stacks_and_says_so():
    version = subprocess.check_output([GHC, "--numeric-version"]).strip()
    Path("Chain").write_bytes(chain().read_bytes().replace(version + b"\0", b"77.".ljust(len(version), b"1") + b"\0"))
    Path("Chain").chmod(0o755)
    taken = walked("./Chain", "0.3")
    assert taken.under("[unknown Haskell callers]") > 0.9
    assert taken.share(lambda stack: "outer" in map(bare, stack[:-1])) == 0
    assert len(taken.results.warnings) == 1
    assert "layout of GHC 77" in taken.results.warnings[0]
    assert through(walked("--assume-ghc", version.decode(), "./Chain", "0.3"), "outer") > 0.9


def test_the_report_for_scripts():
    done = ghc_perf("profile", "--haskell-stacks", "-F", "2000", "--format", "json", "--callers", "$wspin",
                    chain(), "1")
    found = json.loads(done.stdout)["benchmarks"][0]["profile"]
    assert found["haskell_walked"] > 0.99
    assert found["haskell_capped"] == 0
    assert bare(found["callers"][1]["name"]) == "heavy"


def test_explain_names_a_caller():
    text = " ".join(ghc_perf("explain", f"{chain()} 0.2").stdout.split())
    assert re.search(r"ChainLeaf\.spin \(\d+%, mostly under ChainMiddle\.heavy\)", text)


@pytest.mark.parametrize("args, message", [
    (["--haskell-stacks", "--on", "page-faults"], "cannot go with --on"),
    (["--assume-ghc", "7.4"], "no layout is known for '7.4'"),
    (["--haskell-stacks", "-F", "9000"], "the most is 5000"),
])
def test_usage_errors(args, message):
    assert message in error_of("profile", *args, "true")
