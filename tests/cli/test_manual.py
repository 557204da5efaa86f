"""The man page and completions, against --help and in the real shells."""
import re
import subprocess
from pathlib import Path

import pytest

from support.tool import TESTS, commands, error_of, ghc_perf, options_of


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


def man_page():
    Path("ghc-perf.1").write_text(ghc_perf("manual", "man").stdout)
    return output("groff", "-ww", "-man", "-Tascii", "-P-cbou", "-rLL=300n", "ghc-perf.1")


def outline_in(text):
    """Each question in TEXT, with the commands that are listed under it."""
    parts = re.split(r"^ *(\w.*\?)$", text, flags=re.M)
    return {question: re.findall(r"^ +(\w+(?: \w+)?)  ", listed, re.M)
            for question, listed in zip(parts[1::2], parts[2::2])}


def outline_of_help():
    return outline_in(ghc_perf("--help").stdout.split("Options")[0])


def test_the_help_lists_each_command_once_under_its_question():
    outline = outline_of_help()
    assert outline["Where do its time and memory go?"] == ["profile", "heap"]
    assert outline["Why is it slow, and what cures it?"] == ["explain", "tune rts", "tune ghc"]
    assert all(outline.values())
    listed = [name.replace(" ", "_") for names in outline.values() for name in names]
    assert sorted(listed) == sorted(source.stem for source in (TESTS.parent / "src/cli/commands").glob("*.c"))


def test_the_help_of_a_family_lists_its_members():
    assert re.findall(r"^  (\w+ \w+)  ", ghc_perf("tune", "--help").stdout, re.M) == ["tune rts", "tune ghc"]


def test_the_man_page_groups_the_commands_as_the_help_does():
    assert outline_in(man_page().split("\nCOMMANDS\n")[0]) == outline_of_help()


def test_the_man_page_has_every_command_and_option():
    text = man_page()
    sections = dict(re.findall(r"^   (\w[\w ]*)\n((?:(?: {4}.*)?\n)*)", text, re.M))
    assert list(sections) == commands()
    for name in commands():
        assert options_of(name) - set(re.findall(r"--[\w-]+", sections[name])) <= {"--help", "--version"}
