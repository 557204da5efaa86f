"""How much of a program's time is charged to its own functions by name, and how much of that -g disputes.

NOFIB names a checkout of nofib. The check against -g needs GHC 9.2 or later, since before that the names are DWARF's.
"""
import bisect
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence, Set, Tuple

from harness import GHC_PERF, ROOT, judge, main, nofib_program, run

PROGRAMS = {"constraints": ["7"], "circsim": ["8", "40"], "lcss": ["1", "2", "200", "100", "101", "300"],
            "boyer": ["15"], "clausify": ["7"]}
Fields = Dict[str, str]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def function_at(path: str, line: int) -> Optional[str]:
    """Reads from the source's text which top-level function a line belongs to."""
    lines = Path(path).read_text().expandtabs().splitlines()[:line] if Path(path).exists() else []
    if path.endswith(".lhs"):
        code = [text[1:] for text in lines if text.startswith(">") and text[1:].strip()]
        margin = min((len(text) - len(text.lstrip()) for text in code), default=0)
        lines = [text[margin:] for text in code]
    starts = [found[0] for text in lines if (found := re.match(r"[a-z_][\w']*", text))]
    return starts[-1] if starts else None


class Dwarf:
    """What -g says about each procedure: the functions in its name and in its lines. It is read with binutils."""

    def __init__(self, program: str) -> None:
        procedures = []
        for entry in output_of("readelf", "--debug-dump=info", program).split("\n <1>"):
            fields = dict(re.findall(r"DW_AT_(?:MIPS_)?(\w+) *: (.*)", entry.split("\n <2>")[0]))
            if "linkage_name" in fields and int(fields["low_pc"], 16):
                procedures.append((int(fields["low_pc"], 16), fields["linkage_name"], fields["name"]))
        procedures.sort()
        self.starts = [start for start, _, _ in procedures]
        self.names = [None if re.match(r"[cL]\d", name) else name.split(".")[0] for _, _, name in procedures]
        self.is_nested = [bool(re.fullmatch(r"s\w+_info", linkage)) for _, linkage, _ in procedures]
        self.functions: List[Set[Optional[str]]] = [{name} for name in self.names]
        sources = {path.name: str(path) for path in Path().rglob("*hs")}
        table = output_of("readelf", "--debug-dump=decodedline", "--wide", program)
        for file, line, address in set(re.findall(r"^(\S+\.l?hs) +(\d+) +(0x\w+)", table, re.M)):
            self.functions[self.index(int(address, 16))].add(function_at(sources.get(file, ""), int(line)))

    def index(self, address: int) -> int:
        return bisect.bisect_right(self.starts, address) - 1

    def allows(self, index: int) -> Set[Optional[str]]:
        """A nested closure may also be charged to the binding that holds it."""
        holder = index
        while self.is_nested[holder] and holder + 1 < len(self.starts):
            holder += 1
        return (self.functions[index] | self.functions[holder]) - {None}


def own_stacks(path: str) -> List[Tuple[List[Fields], float]]:
    """Reads the stacks of a profile, each with only the program's own frames, from the leaf outward."""
    rows = [(label[2:], value) for label, value in json.loads(Path(path).read_text()) if label[1] == "profile"]
    frames = {label[1]: dict(field.partition("=")[::2] for field in label[2:])
              for label, _ in rows if label[0] == "frame"}
    own = {text for text, fields in frames.items() if re.search("^main$|-inplace", fields.get("package", ""))}
    stacks = [([frames[text] for text in reversed(label[1:]) if text in own], value)
              for label, value in rows if label[0] == "stack"]
    return [(stack, value) for stack, value in stacks if stack]


def decoded(text: str) -> str:
    """Undoes the Z-encoding of the characters that these programs use."""
    codes = {"zi": ".", "zu": "_", "zd": "$", "zq": "'", "ze": "=", "zs": "/", "zl": "<", "zg": ">", "zz": "z",
             "ZZ": "Z", "ZC": ":", "zp": "+", "zm": "-", "zt": "*"}
    return re.sub("[zZ].", lambda code: codes.get(code[0], ""), text)


def addresses_of(program: str) -> Dict[Tuple[str, str], int]:
    """Finds the last byte of each of the program's procedures, by its module and its full name."""
    symbols = [line.split() for line in output_of("nm", "-n", "--defined-only", program).splitlines()]
    found = {}
    for (_, _, symbol), (following, _, _) in zip(symbols, symbols[1:]):
        if parts := re.fullmatch(r"_?(?:[a-z][^_]*_)?([A-Z][^_]*)_(.*)_(info|entry)", symbol):
            module, name = decoded(parts[1]), decoded(parts[2])
            found[module, name] = int(following, 16) - 2
    return found


def check_against_dwarf(program: str, args: Sequence[str]) -> Dict[str, float]:
    """Profiles a build that has both kinds of names, with its DWARF hidden. Gives shares of the time in own code."""
    run(["objcopy", "--strip-debug", program, "hidden"])
    run([GHC_PERF, "profile", "--haskell-stacks", "-F", "2000", "-o", "check.json", "./hidden", *args])
    dwarf = Dwarf(program)
    addresses = addresses_of(program)
    weights = {"all": 0.0, "wrong": 0.0, "unchecked": 0.0}
    for stack, weight in own_stacks("check.json"):
        # Copies of libraries' functions are passed over. They count too, in case -g places one in the source.
        depth = next((depth for depth, frame in enumerate(stack) if frame.get("origin") != "library"), 0)
        charged = stack[depth].get("source name")
        indices = [dwarf.index(addresses[key]) for frame in stack[:depth + 1]
                   if (key := (frame["module"], frame.get("name", ""))) in addresses]
        described = next((index for index in indices if dwarf.allows(index)), None)
        weights["all"] += weight
        if described is None:
            weights["unchecked"] += weight
        elif charged and charged not in dwarf.allows(described):
            weights["wrong"] += weight
    return {key: 100 * weights[key] / weights["all"] for key in ("wrong", "unchecked")}


def report_of(*args: str) -> Any:
    return json.loads(output_of(GHC_PERF, *args[:1], "-q", "--format", "json", "--stdout", "null", "-o", "one.json",
                                *args[1:]))["benchmarks"][0]


def allocation_of(report: Any) -> float:
    return next(float(row["mean"]) for row in report["metrics"] if row["metric"].endswith("bytes allocated"))


def judge_program(name: str, source: Sequence[str], args: Sequence[str]) -> None:
    plain = report_of("run", *source, *args)
    profiled = report_of("profile", "-F", "2000", *source, *args)
    own = profiled["profile"]["own"]
    total = sum(entry["total"] for entry in own)
    judge(f"{name}: not charged to a name, %", 100 * sum(e["total"] for e in own if not e["named"]) / total, 10)
    judge(f"{name}: change in allocation, bytes", abs(allocation_of(profiled) - allocation_of(plain)), 0)
    if output_of("ghc", "--numeric-version").startswith(("8.", "9.0.")):
        return
    shutil.rmtree("cache")
    report_of("profile", "--ghc", "ghc -g", *source, *args)
    program = next(path for path in Path("cache").rglob("*") if path.name in ("Main", "shop") and path.is_file())
    shares = check_against_dwarf(str(program), args)
    judge(f"{name}: charged wrongly, %", shares["wrong"], 2)
    print(f"{name}: -g says nothing of {shares['unchecked']:.1f}%")


def benchmark() -> None:
    top = Path.cwd()
    os.environ["CABAL_CONFIG"] = os.devnull
    for name, args in {**PROGRAMS, "shop": ["60000"]}.items():
        shutil.copytree(ROOT / "tests/programs/shop" if name == "shop" else nofib_program(name), top / name)
        os.chdir(top / name)
        os.environ.update(XDG_CACHE_HOME=str(top / name / "cache"), shop_datadir="data")
        source = ["--cabal", "exe:shop"] if name == "shop" else [str(next(Path().glob("Main.*hs")))]
        judge_program(name, source, args)


main(benchmark)
