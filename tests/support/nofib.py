"""A small tree in the form of nofib, which has each feature that the real one uses."""
import hashlib
import os
from pathlib import Path

ECHO = "import System.Environment\nmain = getArgs >>= putStrLn . unwords\n"
SUM = """\
import System.Environment
main = do
  [count] <- getArgs
  print (length (show (product [1 .. read count :: Integer])))
"""
BOILERPLATE = "TOP = ../..\ninclude $(TOP)/mk/boilerplate.mk\n"
SET = "TOP = ..\n{}\ninclude $(TOP)/mk/target.mk\n".format

FILES = {
    "common/Utils.hs": "module Utils where\ntwice :: Int -> Int\ntwice = (* 2)\n{-# NOINLINE twice #-}\n",
    "imaginary/Makefile": SET("SUBDIRS = digits \\\n\twords   # and not unlisted\nSUBDIRS += absent"),
    "imaginary/digits/Makefile": BOILERPLATE + "FAST_OPTS = 100 # 10 is too few\nNORM_OPTS = 1000\nSLOW_OPTS =\n",
    "imaginary/digits/Main.hs": SUM,
    "imaginary/digits/digits.faststdout": "158\r\n",
    "imaginary/digits/digits.stdout": "25\n68",
    "imaginary/words/Makefile": BOILERPLATE + """\
PROG_ARGS += +RTS -A2m -RTS first
NORM_OPTS = *.hs .*:..*
NORM_OPTS = 'a b'
ifeq "$(mode)" "slow"
  SLOW_OPTS = slowly
else ifeq ($(HEAP),LARGE)
  NORM_OPTS += never
else
  PROG_ARGS += otherwise
endif
# NORM_OPTS = no comment
""",
    "imaginary/words/words.hs": ECHO,
    "imaginary/words/words.stdout": "first otherwise *.hs .*:..* 'a b'\n",
    "imaginary/words/words.slowstdout": "first slowly\n",
    "imaginary/unlisted/Makefile": "",
    "imaginary/unlisted/Main.hs": ECHO,

    "spectral/Makefile": SET("SUBDIRS= family booted"),
    "spectral/family/Makefile": SET("SUBDIRS = member"),
    "spectral/family/shared.h": "shared = 7 :: Int\n",
    "spectral/family/member/Makefile": "SRC_HC_OPTS += -cpp -DANSWER=6\nSRC_DEPS = containers\n"
                                       "EXCLUDED_SRCS = Draft.hs\n",
    "spectral/family/member/Main.lhs": """\
A literate program.

> import qualified Data.Map as Map
> import qualified Left.Part
> import qualified Right.Part
> import Utils
> foreign import ccall triple :: Int -> Int
> main = print (Map.singleton (triple ANSWER) (twice (Left.Part.shared + Right.Part.one)))
""",
    "spectral/family/member/Left/Part.hs": 'module Left.Part where\n#include "../../shared.h"\n',
    "spectral/family/member/Right/Part.hs": "module Right.Part where\none = 1 :: Int\n",
    "spectral/family/member/Draft.hs": "This is no Haskell.\n",
    "spectral/family/member/triple.c": "long triple(long n) { return 3 * n; }\n",
    "spectral/family/member/member.stdout": "fromList [(18,16)]\n",
    "spectral/booted/Makefile": "SRCS = Main.hs\n",
    "spectral/booted/Main.hs": "main = interact reverse\n",
    "spectral/booted/maker.c": "This is no C.\n",
    "spectral/booted/booted.faststdin": "what boot.sh makes comes first",
    "spectral/booted/boot.sh": """\
set -ex
test -f "$1/../family/shared.h"
"$3" --numeric-version
echo scratch >left-behind
printf '%s' "mode $4" >"$2/booted.stdin"
printf '%s' "mode $4" | rev >"$2/booted.$4stdout"
""",

    "real/Makefile": SET("SUBDIRS = writer"),
    "real/writer/Makefile": "SRCS = Main.hs\nSTDIN_FILE = data/input\n",
    "real/writer/Main.hs": """\
import System.IO
import Utils
main = do
  count <- length <$> getContents
  appendFile "data/output" "more"
  hPrint stderr (twice count)
""",
    "real/writer/data/input": "four",
    "real/writer/data/output": "",
    "real/writer/writer.stderr": "8\n",

    "smp/Makefile": SET("SUBDIRS = broken wrong noisy crash needy expanded"),
    "smp/broken/Makefile": "",
    "smp/broken/Main.hs": "main = print missing\n",
    "smp/wrong/Makefile": "NORM_OPTS = one",
    "smp/wrong/Main.hs": ECHO,
    "smp/wrong/wrong.stdout": "\n\nonce\n",
    "smp/noisy/Makefile": "",
    "smp/noisy/Main.hs": 'import System.IO\nmain = hPutStrLn stderr "a remark"\n',
    "smp/crash/Makefile": "",
    "smp/crash/Main.hs": "import System.Exit\nmain = exitWith (ExitFailure 3)\n",
    "smp/needy/Makefile": "SRC_DEPS = no-such-package",
    "smp/needy/Main.hs": ECHO,
    "smp/expanded/Makefile": "NORM_OPTS = $(SIZE)",
    "smp/expanded/Main.hs": ECHO,
}
LINKS = {"spectral/family/member/Utils.hs": "../../../common/Utils.hs", "real/writer/Utils.hs": "../../common/Utils.hs"}
DEFAULT_SET = ["imaginary/digits", "imaginary/words", "spectral/family/member", "spectral/booted", "real/writer"]


def make_tree(top="nofib"):
    for name, text in FILES.items():
        Path(top, name).parent.mkdir(parents=True, exist_ok=True)
        Path(top, name).write_bytes(text.encode())
    for name, target in LINKS.items():
        Path(top, name).symlink_to(target)
    return top


def state_of(top):
    """All the names under a folder, with their times and contents."""
    return {path: (os.lstat(path).st_mtime_ns, path.is_file() and hashlib.sha1(path.read_bytes()).digest())
            for path in [Path(top), *Path(top).rglob("*")]}


def figures_of(results, benchmark, *metric):
    return [value for label, value in results.samples if label == (benchmark, *metric)]


def batch_of(results, benchmark):
    return [label[3] for label, _ in results.samples if label[:3] == (benchmark, "meta", "batch")]
