"""Every command still gives the answers that an earlier ghc-perf gave for results of format 1.

The fixtures in tests/data/format-1/ were written by version 0.1.0, and answers.json.xz holds what a binary of that
version answered to each case below (read it with xzless). Neither must ever be recorded afresh: if a case fails, a
promise is broken. A later version's fixtures and answers go in new files.

An answer may gain keys. Its lists keep their length and order, and its numbers agree to 1e-9, since mathematics
libraries differ. Where a command measures or looks at the machine, the answer leaves out what varies.

The diagnoses of explain may be corrected, which is no break. Its keys and its figures stay, and so does its first
finding, unless that is listed in CORRECTED_CAUSES.
"""
import base64
import csv
import gzip
import json
import lzma
import math
import os
import re
import shlex
import shutil
import struct
from pathlib import Path

import pytest

from support.programs import NO_PMU, fake_kernel, haskell
from support.repos import git, init
from support.tool import DATA, Results, commands, ghc_perf

FORMAT_1 = DATA / "format-1"
PROFILES = ["perf-base", "perf-new", "perf-g", "stacks", "stacks-g", "page-faults", "native"]
# Version 0.1.0 did not have these, so it gave no answers for them.
NEWER_COMMANDS = {"nofib", "heap", "tune rts", "tune ghc"}
# Figures that version 0.1.0 did not read from a report of +RTS -s.
NEWER_FIGURES = {"fragmentation_megabytes"}
CORRECTED_CAUSES = {
    # The program holds a whole list, which it reads twice.
    "perf-new.tsv": "space-leak", "ab-new.tsv": "space-leak", "ab-base.tsv ab-new.tsv": "space-leak",
    "perf-base.tsv perf-new.tsv": "space-leak", "ab-base.tsv perf-new.tsv": "space-leak",
    # One side is twice as slow. The time for which it was queued for a CPU had hidden that.
    "ab-third.tsv ab-base.tsv": "gc-copying",
    # The live data is only a few nurseries.
    "rts/9.0.2-threaded-N2.human.txt": "gc-frequency",
    # What was called waiting is elapsed time within collections.
    "rts/9.0.2-vanilla.machine.txt rts/9.0.2-debug-DS.machine.txt": "gc-copying",
}
VARIES = "(varies)"
# The context whose values depend on the clock, the machine or the compiler, and not on the command line.
VARYING_CONTEXT = {"batch", "time", "tool version", "executable id", "ghc version", "source commit", "host", "cpu",
                   "kernel"}
# The context that only some machines, or some runs, give.
OCCASIONAL_CONTEXT = {"unavailable", "disturbed run", "governor"}


def run(line, **options):
    return ghc_perf(*shlex.split(line), status=None, **options)


def json_of(line):
    return json.loads(run(f"{line} --format json").stdout)


# Readers. Each is given the finished command, and returns the part of its answer that must not change.

def report(done):
    return json.loads(done.stdout)


def lines(done):
    return done.stdout.splitlines()


def tsv_rows(done):
    return [[label, float(value)] for label, value in (line.split("\t") for line in lines(done))]


def csv_rows(done):
    return list(csv.reader(lines(done)))


def documents(done):
    """Reads several JSON documents, which follow each other."""
    return json.loads("[" + re.sub(r"^([]}])\n(?=[\[{])", r"\1,", done.stdout, flags=re.M) + "]")


def protobuf_fields(data):
    found = {}
    stream = iter(data)

    def varint(byte):
        return byte if byte < 128 else byte - 128 + 128 * varint(next(stream))

    for byte in stream:
        tag = varint(byte)
        value = varint(next(stream))
        if tag & 7:
            value = bytes(next(stream) for _ in range(value))
        found.setdefault(tag >> 3, []).append(value)
    return found


def pprof_samples(done):
    """Reads the units and the weighted stacks of out.pb.gz. The field numbers are those of pprof's profile.proto."""
    top = protobuf_fields(gzip.decompress(Path("out.pb.gz").read_bytes()))
    strings = [text.decode() for text in top[6]]
    functions = {fields[1][0]: strings[fields[2][0]] for fields in map(protobuf_fields, top[5])}
    locations = {fields[1][0]: functions[protobuf_fields(fields[4][0])[1][0]]
                 for fields in map(protobuf_fields, top[4])}
    return {"types": [[strings[fields[1][0]], strings[fields[2][0]]] for fields in map(protobuf_fields, top[1])],
            "samples": sorted([[locations[number] for number in fields[1]], fields[2]]
                              for fields in map(protobuf_fields, top[2]))}


def dashboard_points(text):
    """Unpacks the base64 of a dashboard's points: an index, a 32-bit float that may be NaN, and a mean."""
    data = base64.b64decode(text)
    whole = data[:len(data) - len(data) % 16]
    return [[index, f"{single:.5g}", mean] for index, single, mean in struct.iter_unpack("<Ifd", whole)]


def dashboard_data(done):
    page = Path("../site/index.html").read_text()
    data = {"page": json.loads(re.search(r'id="data">(.*?)</script>', page)[1])}
    data["page"] = {key: VARIES if "ghc-perf-data-" in str(value) else value for key, value in data["page"].items()}
    for path in Path("../site").glob("ghc-perf-data-*/*.js"):
        name, value, *packed = json.loads("[" + re.fullmatch(r"ghcPerfData\((.*)\);\s*", path.read_text())[1] + "]")
        data[name] = [value, *map(dashboard_points, packed)]
    return data


def stable_samples(samples):
    """Lists a new measurement's labels, each with its values if these are the same on every machine."""
    found = {}
    for label, value in samples:
        if label[1] == "meta" and label[2] in OCCASIONAL_CONTEXT:
            continue
        if label[1] == "meta" and label[2] in VARYING_CONTEXT:
            found["//".join(label[:3])] = VARIES
        elif label[1] in ("meta", "size") or label[1:3] == ("run", "user"):
            found.setdefault("//".join(label), []).append(value)
        elif label[1] != "profile":
            found["//".join(label)] = VARIES
        elif label[2] in ("stack", "activity"):
            found["//".join(label[:3])] = VARIES
    return found


def keys_of(value):
    """Keeps only the keys of a report. A list stands for its first item, since its length varies."""
    if isinstance(value, dict):
        return {key: keys_of(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [keys_of(value[0])]
    return VARIES


def stable_summary(benchmark):
    """Keeps the keys of a new measurement's summary, and the figures that the program itself wrote."""
    return {**keys_of({key: value for key, value in benchmark.items() if key not in ("context", "warnings")}),
            **{key: benchmark[key] for key in ("benchmark", "runs", "failed", "partial", "confidence")},
            "user metrics": [row for row in benchmark["metrics"] if row["metric"].startswith("run//user//")]}


def measurement(path):
    def read(done):
        run(f"convert {path} -o saved.json")
        return {"report": [stable_summary(benchmark) for benchmark in report(done)["benchmarks"]],
                "saved": stable_samples(Results("saved.json").samples)}
    return read


def appended_to(fixture):
    """Also holds the file to start with the very samples that it had."""
    def read(done):
        count = len((FORMAT_1 / fixture).read_text().splitlines())
        return {**measurement(fixture)(done), "kept": Results("saved.json").samples[:count]}
    return read


def haskell_measurement(done):
    """Of the runtime's figures, keeps those that every GHC reports."""
    answer = measurement("out.json")(done)
    common = ("bytes allocated", "num_GCs", "max_bytes_used", "GC_cpu_seconds", "mut_wall_seconds", "copied_bytes")
    answer["saved"] = {label: value for label, value in answer["saved"].items()
                       if "//rts stats//" not in label or label.endswith(common)}
    return answer


def explanation_keys(done):
    return keys_of({key: value for key, value in report(done).items() if key != "functions"})


def generic_events(done):
    """Keeps the events that every machine lists, without what this machine says about them."""
    return [{**keys_of(event), "name": event["name"], "description": event["description"]}
            for event in report(done)["events"] if event["source"] == "generic"]


def doctor_keys(done):
    return {check["name"]: keys_of(check) for check in report(done)["checks"]}


def then(line):
    """Judges a command that only stores things by what another command reads afterwards."""
    return lambda done: json_of(line)


def stored_notes(done):
    return {"figures": git("notes", "--ref", "perf", "show", "HEAD").splitlines(),
            "details": [json.loads(line) for line in git("notes", "--ref", "ghc-perf", "show", "HEAD").splitlines()],
            "shown": json_of("history show --all HEAD")}


# Setups. Each starts in a folder that holds a copy of the fixtures, and may return more environment variables.

def repository(name):
    def setup():
        init()
        git("fast-import", "--quiet", input=(FORMAT_1 / f"{name}.fast-export").read_text())
        git("reset", "-q", "--hard")
    return setup


scores = repository("history")  # a commit that does not build, and then a regression
steps = repository("steps")  # ten commits whose cost steps up at the sixth; the fifth and sixth have no results


def clone_of_steps():
    steps()
    git("clone", "-q", ".", "../clone")
    os.chdir("../clone")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.invalid")


def synced_clone_of_steps():
    clone_of_steps()
    git("fetch", "-q", "origin", "refs/notes/*:refs/notes/*")


def haskell_program():
    shutil.copy(haskell("Cost", "-rtsopts"), "Cost")


def machine_without_pmu():
    haskell_program()
    return fake_kernel(NO_PMU, pmu_errno=2)


def case(line, read=report, setup=None):
    return pytest.param(line, read, setup, id=line)


JSON = "--format json"
SCORE = "--rts off --metrics figures"
LNT = "--commit HEAD --machine box"
CODESPEED = "--commit HEAD --machine box --project p"
CASES = [
    *(case(f"show {JSON} {name}") for name in (
        "results.json", "results.tsv", "results.csv", "ab-base.tsv ab-new.tsv", "suite.tsv", "failed.tsv",
        "rts/9.0.2-threaded-N2.human.txt", "rts/8.10.7-nonmoving.machine.txt", "rts/9.0.2-default-link.oneline.txt",
        "--all results.json", "--all ab-new.tsv", "--all suite.tsv", "--all stacks.tsv",
        "perf-base.tsv perf-new.tsv", "stacks.tsv stacks-g.tsv")),
    *(case(f"show {JSON} {name}.tsv") for name in PROFILES),
    *(case(f"show {JSON} --tree {name}.tsv") for name in PROFILES),
    case(f"show {JSON} --callers spin native.tsv"),
    case(f"show {JSON} --callers 'ChainLeaf.$wspin' stacks-g.tsv"),

    *(case(f"compare {JSON} {arguments}") for arguments in (
        "ab-base.tsv ab-new.tsv", "--all ab-new.tsv ab-base.tsv", "ab-base.tsv ab-new.tsv ab-third.tsv",
        "-m '*GC*' --threshold 20 ab-base.tsv ab-third.tsv", "results.json results.csv", "perf-base.tsv perf-new.tsv",
        "perf-base.tsv ab-base.tsv", "suite.tsv suite.tsv", "failed.tsv failed.tsv",
        "rts/9.0.2-vanilla.human.txt rts/9.0.2-threaded-N2.machine.txt",
        "--fail-above 'bytes allocated=1' ab-base.tsv ab-new.tsv",
        "--fail-above max_bytes_used=5 --allow-changed ab-base.tsv ab-new.tsv",
        "--fail-above max_bytes_used=5 --allow-changed ab-new.tsv ab-base.tsv",
        "--fail-above passed=1 suite.tsv suite.tsv", "--fail-above passed=1 --allow-partial suite.tsv suite.tsv")),
    case("compare --format csv ab-base.tsv ab-third.tsv", lambda done: [row[:3] for row in csv_rows(done)]),

    *(case(f"explain {JSON} {name}.tsv") for name in PROFILES),
    *(case(f"explain {JSON} {arguments}") for arguments in (
        "ab-new.tsv", "ab-base.tsv ab-new.tsv", "ab-third.tsv ab-base.tsv", "ab-base.tsv ab-base.tsv",
        "perf-base.tsv perf-new.tsv", "ab-base.tsv perf-new.tsv", "stacks.tsv stacks-g.tsv", "perf-g.tsv stacks-g.tsv",
        "native.tsv perf-new.tsv", "-n Chain results.json", "-n score suite.tsv", "rts/9.0.2-threaded-N2.human.txt",
        "rts/8.4.3-ticket-15418-plain.human.txt rts/8.4.3-ticket-15418-prof.human.txt",
        "rts/9.0.2-vanilla.machine.txt rts/9.0.2-debug-DS.machine.txt",
        "rts/9.0.2-vanilla.machine.txt rts/9.0.2-prof.machine.txt",
        "rts/9.0.2-threaded.machine.txt rts/9.0.2-threaded-N2.machine.txt")),
    case(f"explain {JSON} -r 2 --rts off './score 1'", explanation_keys),

    *(case(f"convert --to json {name}.tsv") for name in (*PROFILES, "results", "ab-third", "suite", "failed")),
    case("convert --to json rts/9.0.2-threaded-nonmoving.human.txt"),
    case("convert --to tsv results.json stacks-g.tsv failed.tsv", tsv_rows),
    case("convert --to csv results.json suite.tsv", csv_rows),
    *(case(f"convert --to folded {name}.tsv", lines) for name in PROFILES),
    *(case(f"convert --to speedscope {name}.tsv") for name in ("results", "perf-new", "stacks-g", "page-faults")),
    *(case(f"convert --to pprof -o out.pb.gz {name}.tsv", pprof_samples) for name in PROFILES),
    case(f"convert --to lnt {LNT} ../ab-base.tsv", setup=steps),
    case(f"convert --to lnt {LNT} --suite ours --all ../suite.tsv", setup=steps),
    case(f"convert --to codespeed {CODESPEED} ../ab-base.tsv ../suite.tsv", setup=steps),
    case("convert --to gipeda ab-base.tsv suite.tsv", lines),

    case(f"history show {JSON} --all", setup=scores),
    *(case(f"history show {JSON} {arguments}", setup=steps) for arguments in ("", "--ci", "-m cost v1..HEAD~1")),
    case(f"history check {JSON} -m passed", setup=scores),
    *(case(f"history check {JSON} {arguments}", setup=steps) for arguments in (
        "--all", "--baseline v1 -m cost", "--baseline HEAD~4 --threshold 50", "--allow-new ../ab-third.tsv")),
    case("history add ../ab-third.tsv ../stacks.tsv", stored_notes, scores),
    case("history add --test-env other --way prof ../suite.tsv", stored_notes, scores),
    case("history sync", then("history show"), clone_of_steps),
    case("history measure HEAD~6..HEAD", then("history show --all -m cost"), steps),
    case("history watch --once main", then("history show -m cost v1..origin/main"), synced_clone_of_steps),
    case(f"history bisect {JSON} -m cost v1 HEAD~1", setup=steps),
    case("dashboard --title Steps -o ../site", dashboard_data, steps),
    case("dashboard --ci --title CI --forge https://forge.invalid/commit/ -o ../site", dashboard_data, steps),
    case("publish lnt --dry-run http://lnt.invalid HEAD~3..HEAD", documents, steps),
    case(f"publish lnt --dry-run {LNT} --suite ours http://lnt.invalid ../ab-new.tsv", documents, steps),
    case("publish codespeed --dry-run http://codespeed.invalid HEAD~3..HEAD", documents, steps),
    case(f"publish codespeed --dry-run {CODESPEED} http://codespeed.invalid ../suite.tsv", documents, steps),

    case(f"suite {JSON} --resume -o suite.tsv suite.yaml", measurement("suite.tsv")),
    case(f"suite {JSON} --resume --only 'score*' -o suite.tsv suite.yaml"),
    case(f"suite {JSON} -o out.json suite.yaml", measurement("out.json")),
    case(f"run {JSON} {SCORE} -r 2 --param k=v -a -o failed.tsv ./score 5", appended_to("failed.tsv")),
    case(f"run {JSON} --stdout null -o out.json ./Cost map 1", haskell_measurement, haskell_program),
    case(f"profile {JSON} --stdout null -o out.json ./Cost crunch 5", haskell_measurement, haskell_program),
    case(f"ab {JSON} {SCORE} -r 3 -m passed './score 5' './score 6'"),
    case(f"events {JSON}", generic_events),
    case(f"doctor {JSON} ./Cost", doctor_keys, machine_without_pmu),
    case("manual bash", lambda done: dict.fromkeys(re.findall(r"--[a-z][\w-]+", done.stdout), True)),
]


def answer_to(line, read, setup):
    for fixture in FORMAT_1.iterdir():
        shutil.copyfile(fixture, fixture.name)
    Path("score").chmod(0o755)
    Path("rts").symlink_to(DATA / "rts")
    environment = setup() if setup else None
    done = run(line, env=environment)
    refused = done.returncode == 2 and not done.stdout
    answer = {"status": done.returncode, "answer": None if refused else read(done)}
    return json.loads(json.dumps(answer)), done.stderr


def differences(old, new, place):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key in new:
                yield from differences(old[key], new[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place} had {len(old)} items, and has {len(new)}"
        for index, (old_item, new_item) in enumerate(zip(old, new)):
            yield from differences(old_item, new_item, f"{place}[{index}]")
    elif {type(old), type(new)} in ({float}, {float, int}):
        if not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-15):
            yield f"{place} was {old}, and is {new}"
    elif old != VARIES and (type(old), old) != (type(new), new):
        yield f"{place} was {old!r}, and is {new!r}"


def without_file_stamps(answer):
    """An imported report's batch id is a hash of its text, and then one of its file's inode and time, which vary."""
    return json.loads(re.sub(r'"([0-9a-f]{8})[0-9a-f]{8}"', r'"\1"', json.dumps(answer)))


def lasting_parts(old, new, operands):
    """Cuts two answers of explain down to what must agree: all of the old one but its diagnosis."""
    cause = CORRECTED_CAUSES.get(operands, old["findings"][0]["id"])
    old["findings"] = [{**dict.fromkeys(old["findings"][0], VARIES), "id": cause}]
    new["findings"] = new["findings"][:1]
    new["functions"] = new["functions"][:len(old["functions"])]
    new["warnings"] = [warning for warning in new["warnings"] if warning in old["warnings"]]
    new["summary"] = new["summary"][:len(old["summary"])]
    if old["summary"].startswith("No difference") and cause != "no-difference":
        old["summary"] = VARIES


@pytest.fixture(scope="module")
def recorded():
    return json.loads(lzma.decompress((FORMAT_1 / "answers.json.xz").read_bytes()))


@pytest.mark.parametrize("line, read, setup", CASES)
def test_the_answer_is_what_it_was(line, read, setup, recorded):
    answer, stderr = answer_to(line, read, setup)
    expected = recorded[line]
    if " rts/" in line:
        expected, answer = without_file_stamps(expected), without_file_stamps(answer)
    if line.startswith("explain") and read is report and expected["answer"]:
        lasting_parts(expected["answer"], answer["answer"], line.removeprefix(f"explain {JSON} "))
    if line.startswith("convert --to json rts/") and answer["answer"]:
        answer["answer"] = [sample for sample in answer["answer"] if sample[0][-1] not in NEWER_FIGURES]
    if "--to speedscope" in line:
        expected["answer"]["exporter"] = ghc_perf("--version").stdout.strip()
    found = list(differences(expected, answer, ""))
    assert not found, "\n".join([*found[:20], stderr])


def test_every_command_and_every_recorded_answer_has_a_case(recorded):
    command_lines = [each.id for each in CASES]
    assert sorted(command_lines) == sorted(recorded)
    for command in set(commands()) - NEWER_COMMANDS:
        assert any(f"{line} ".startswith(f"{command} ") for line in command_lines), command
