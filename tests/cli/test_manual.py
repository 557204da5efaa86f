"""The man page and completions, against --help and in the real shells."""
import re
import subprocess
from pathlib import Path

import pytest

from support.tool import commands, error_of, ghc_perf, options_of


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


def offered(shell, line):
    Path("script").write_text(ghc_perf("manual", shell).stdout)
    words = ["ghc-perf", *line.split(" ")]
    quoted = " ".join(f"'{word}'" for word in words)
    program = {
        "bash": f". ./script; COMP_WORDS=({quoted}); COMP_CWORD={len(words) - 1};"
                f"_ghc_perf ghc-perf '{words[-1]}' '{words[-2]}'; printf '%s\\n' ${{COMPREPLY[@]}}",
        "zsh": f"words=({quoted}); CURRENT={len(words)}; PREFIX='{words[-1]}';"
               f"compadd() {{ print -l -- ${{@:2}} }}; . ./script",
        "fish": f"source script; complete -C 'ghc-perf {line}'",
    }[shell]
    return {row.split("\t")[0] for row in output(shell, "-c", program).splitlines()} - {"script", "--help", "--version"}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_offer_what_the_help_lists(shell):
    for name in ("run", "compare", "history show", "history measure", "publish lnt"):
        assert offered(shell, f"{name} --") == options_of(name) - {"--help", "--version"}
    assert offered(shell, "--") == options_of("run") - {"--help", "--version"}
    assert offered(shell, "") == {name.split()[0] for name in commands()}
    assert offered(shell, "publish ") == {"lnt", "codespeed"}
    assert offered(shell, "history check --format ") == {"text", "markdown", "json"}
    assert offered(shell, "manual ") == {"man", "bash", "zsh", "fish"}
    for name in offered(shell, "convert --to "):
        assert "no file to convert" in error_of("convert", "--to", name)
    assert {"tsv", "gipeda"} < offered(shell, "convert --to ")


def test_the_man_page_has_every_command_and_option():
    Path("ghc-perf.1").write_text(ghc_perf("manual", "man").stdout)
    text = output("groff", "-ww", "-man", "-Tascii", "-P-cbou", "-rLL=300n", "ghc-perf.1")
    sections = dict(re.findall(r"^   (\w[\w ]*)\n((?:(?: {4}.*)?\n)*)", text, re.M))
    assert list(sections) == commands()
    for name in commands():
        assert options_of(name) - set(re.findall(r"--[\w-]+", sections[name])) <= {"--help", "--version"}
