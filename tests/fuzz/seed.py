"""seed.py TARGET FOLDER: writes a fuzzer's first inputs, with each input that once broke it."""
import shutil
import struct
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent


def files(pattern):
    return [path.read_bytes()[:4000] for path in sorted(TESTS.parent.glob(pattern))]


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


SEEDS = {
    "results": lambda: [*files("tests/data/format-1/results.*"), b"1,,cycles,5,50.00,,\n", b"a//b\t1,5\n",
                        b'{"results":[{"command":"a","times":[1],"parameters":{"p":"q"},"exit_codes":[1]}]}',
                        b'{"machine":{"name":"m"},"run":{},"tests":[{"name":"a","score":[1,2]}]}'],
    "reports": lambda: files("tests/data/rts/*"),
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
