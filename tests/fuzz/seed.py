"""seed.py TARGET FOLDER: writes a fuzzer's first inputs, with each input that once broke it."""
import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent


def files(pattern):
    return [path.read_bytes()[:4000] for path in sorted(TESTS.parent.glob(pattern))]


def criterion_json():
    """A real report, made small enough for the fuzzer and still whole."""
    name, version, reports = json.loads((TESTS / "data/harnesses/criterion.json").read_text())
    report = {**reports[0], "reportKDEs": [], "reportMeasured": reports[0]["reportMeasured"][-4:]}
    return json.dumps([name, version, [report]], separators=(",", ":")).encode()


def elf():
    source = r'''
        const char banner[] = " [(\"GHC RTS\", \"YES\")\0rts_thr\0(GHC version %s for %s)\0" "9.0.2";
        __asm__(".section .debug-ghc-link-info,\"\",@note; .long 14, 32, 0; .asciz \"GHC link info\"; .p2align 2;"
                ".ascii \"(Just \\\"-s\\\",RtsOptsAll,False,[]) \"; .text");
        int f(void) { return 1; }'''
    subprocess.run(["cc", "-xc", "-c", "-", "-o", folder / "object"], input=source.encode(), check=True)
    return [b"libHSbase-4.15_p-ghc9.0.2.so"]


def stg():
    """Registers, info tables, two chunks of which the first underflows into the second, and their thread: running,
    and in a safe call."""
    base, thread, task, call = 256, 192, 304, 464
    words = [120, 120 + 168, base, 7, 0, 53, 0, 30, 1, 35, 0, 36, 48, 3, 120, 64, 80, 144, 48, 1, 168, 96, 0, 52]
    memory = {**{8 * i: word for i, word in enumerate(words)}, thread: 192, thread + 24: 96, task: 7,
              base + 928: task, base + 976: call, call + 8: thread, call + 40: task}
    return [b"".join(struct.pack("<Q", {**memory, base + 872: running}.get(at, 0)) for at in range(0, 1280, 8))
            for running in (thread, 0)]


def ring():
    mapping = struct.pack("<II6Q", 1, 1, 0x1000, 0x2000, 0, 0, 0, 0) + bytes(8) + b"[vdso]\0\0" + bytes(8)
    sample = struct.pack("<II3Q17QQ2QQ", 1, 1, 0, 5, 2, *[0x1800] * 17, 16, 0x1900, 0, 16)
    return [bytes([10, len(mapping) // 8]) + mapping + bytes([0x29, len(sample) // 8]) + sample]


def heap():
    """See memory.c. A thread holds a frame, a thunk, a partial application and a pinned array, and a CAF a list."""
    types = {"cons": (4, 2), "thunk": (18, 2), "function": (14, 0), "pap": (25, 0), "caf": (28, 1), "frame": (30, 3),
             "stop": (36, 0), "bytes": (42, 0), "array": (43, 0), "thread": (52, 0), "stack": (53, 0), "weak": (49, 1)}
    code = {name: 64 + 24 * i for i, name in enumerate(types)}
    caf, function, table = 1040, 1072, 1088
    first, pinned = (1 << 20) + 4 * 4096, (1 << 20) + 5 * 4096
    objects = [code["cons"], first + 24, function, code["thunk"], 0, function, pinned,
               code["pap"], 1 << 32, function, first, code["array"], 1, 2, first + 56, 0,
               code["stack"], 5, first + 152, code["frame"], first + 88, first + 24, caf, code["stop"],
               code["thread"], 0, 0, first + 128, *[0] * 12, code["weak"], function, first, first, function, 0]
    memory = {0: len(objects) | 1 << 8 | 1 << 16 | (4 | 1 << 8 | 7 << 16) << 32, 1024: 1032, 1032: table,
              caf: code["caf"], caf + 8: first, caf + 24: code["thunk"], function: code["function"], table: caf,
              2560: code["bytes"], 2568: 9}
    for name, (number, layout) in types.items():
        memory.update({code[name] - 16: layout, code[name] - 8: number})
    memory.update({2048 + 8 * i: word for i, word in enumerate(objects)})
    return [b"".join(struct.pack("<Q", memory.get(at, 0)) for at in range(0, 2600, 8))]


def eventlog():
    events = [(18, bytes(14)), (29, bytes(4) + b"GHC-9.6.6 rts_v"), (30, bytes(4) + b"a\0b\0"), (9, b""),
              (53, bytes(6)), (10, b""), (51, bytes(12)), (49, bytes(12)), (161, b"\0\0\0\1f\0M\0M.hs\0c"),
              (169, bytes(7) + b"\1t\x0015\0Int\0f\0M\0M.hs:1\0"), (162, bytes(8)),
              (164, bytes(8) + b"\1" b"0x1\0"), (163, bytes(8) + b"\1\1\0\0\0\1"), (165, bytes(8)),
              (166, bytes(16))]
    types = b"".join(b"etb\0" + struct.pack(">HHII", kind, 0xffff, 0, 0) + b"ete\0" for kind, _ in events)
    data = b"".join(struct.pack(">HQH", kind, time, len(body)) + body for time, (kind, body) in enumerate(events))
    return [b"hdrbhetb" + types + b"hetehdredatb" + data + b"\xff\xff", *files("tests/data/rts/*verbose*")]


HP = b'JOB "a"\nDATE "b"\nBEGIN_SAMPLE 0.1\nTHUNK\t8\nbase:M.C\t16\n(1)f/g\t24\nEND_SAMPLE 0.1\nMARK 1\n'
HEAP_ROWS = (b"T//heap profile//summary//rows\t7\nT//heap profile//summary//described_census\t0\n"
             b"T//heap profile//summary//traced_bytes\t1\nT//heap profile//census//0//live_bytes\t8\n"
             b"T//heap profile//band//0//a\t8\nT//heap profile//class//thunk//a//bytes\t8\n"
             b"T//heap profile//path//a//b//holder\t1\n")

TIMINGS = (b"*** Float out(FOS {Lam = Just 0,\n      Consts = True}) [A.B]:\n*** Parser:\n"
           b"Parser [A.B]: alloc=1024 time=1.5\nWriteIface [A/B.hi]: alloc=1 time=0\nsystool:as: alloc=8 time=2\n")

PROF_JSON = (b'{"program":"a","arguments":["a","b"],"rts_arguments":["-N"],"initial_capabilities":1,"total_ticks":3,'
             b'"tick_interval":1000,"total_alloc":8,"cost_centres":[{"id":1,"label":"GC","module":"GC"},'
             b'{"id":2,"label":"f","module":"M","src_loc":"M.hs:1:2"}],'
             b'"profile":{"id":2,"ticks":1,"alloc":8,"children":[{"id":1,"ticks":2,"alloc":0}]}}')
PERF_STAT = [b"Performance counter stats for 'a' (2 runs):\nCPU0 1.234,50 msec task-clock # 1,0 a ( +- 1,0% ) (5,0%)\n"
             b"0.5 +- 0.1 seconds time elapsed\n",
             b"1.000000001,S0,2,5,,cycles,1.00%,5,50.00\nsummary,S0,2,5,,cycles,5,50.00\n"]
HYPERFINE_CSV = b"command,time_cpu_unit,time_cpu_mean,time_cpu_stddev,parameter_p\na,ms,2,1,q\n"
HYPERFINE_JSON = (b'{"results":[{"command":"a","name":"b","parameters":{"p":{"value":"q"}},"environment":{"A":"b"},'
                  b'"measurements":[{"time_wall_clock":{"value":1,"unit":"second"},"exit_code":1}]}]}')

SEEDS = {
    "heap": heap,
    "hp": lambda: [HP],
    "eventlog": eventlog,
    "results": lambda: [*files("tests/data/format-1/results.*"), b"1,,cycles,5,50.00,,\n", b"a//b\t1,5\n",
                        HP, HEAP_ROWS, TIMINGS, PROF_JSON, *PERF_STAT, *files("tests/data/imports/*"),
                        *files("tests/data/format-1-additions/*"), b"a//b;1,5\n", b"```\n> " + HYPERFINE_CSV,
                        HYPERFINE_CSV, HYPERFINE_JSON, criterion_json(), *files("tests/data/harnesses/*.csv"),
                        b'{"results":[{"command":"a","times":[1],"parameters":{"p":"q"},"exit_codes":[1]}]}',
                        b'{"machine":{"name":"m"},"run":{},"tests":[{"name":"a","score":[1,2]}]}'],
    "reports": lambda: files("tests/data/rts/*"),
    "timings": lambda: [TIMINGS],
    "makefile": lambda: [b'SRCS = a.hs \\\n b.c # c\nifeq "$(mode)" "fast"\nA += 1\nelse ifneq ($(A),1)\nifdef B\n'
                         b'endif\nelse\nendif\n'],
    "elf": elf,
    "zcode": lambda: [b"base_GHCziBase_zdwzpzp_info", b"Main_Z3T_con_info", b"Main_z3bbUZ2H_entry"],
    "ring": ring,
    "stg": stg,
    "notes": lambda: [b"local\tT\tnormal\truntime/bytes allocated\t1\nlocal\tT\tnormal\tcompile_time/a//b_ns\t2\n",
                      b'{"format":1,"test_env":"local","way":"normal",'
                      b'"results":"T//meta//batch//1\\t1\\nT//size//a\\t0.5"}'],
    "blocks": lambda: [b"Metric Increase ['a', 'b'] (test_env='x', way='y'):\n  A B\nMetric Decrease 'm'\n\tC"],
    "suite": lambda: [b"x-a: &a {repeat: 2, env: {A: b}}\nbuild: make\n"
                      b"defaults: {<<: *a, shell: true, events: [cycles]}\n"
                      b"tolerances: {a: 1%}\nuser-metrics: {n: {unit: t, better: higher, steady: yes}}\nbenchmarks:\n"
                      b"- {name: a, command: [b, c], sizes: [d], param: {k: v}, variants: {v: {args: '{variant}'}}}\n"
                      b"- {glob: '*', command: x}\n"],
}

target, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(SEEDS[target]()):
    (folder / f"seed-{number}").write_bytes(seed)
for path in TESTS.glob(f"fuzz/found/{target}-*"):
    shutil.copy(path, folder)
