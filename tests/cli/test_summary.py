import json
import random
import re

import numpy
import pytest
from scipy import stats

from support.programs import fake_kernel, haskell
from support.tool import DATA, ghc_perf, measure, summary_of, write_samples


def series(values, *metric, name="P"):
    return [[[name, "run", *(metric or ("process", "wall_seconds"))], value] for value in values]


def summarise(samples):
    [summary] = summary_of(write_samples("in.json", samples))
    return summary


@pytest.mark.parametrize("count", [2, 3, 5, 30, 1000, 50000])
def test_statistics_agree_with_scipy(count):
    dice = random.Random(count)
    values = [dice.lognormvariate(0, 0.3) for _ in range(count)]
    [figure] = summarise(series(values))["metrics"]
    low, high = stats.t.interval(0.95, count - 1, numpy.mean(values), stats.sem(values))
    expected = {"mean": numpy.mean(values), "median": numpy.median(values), "stddev": numpy.std(values, ddof=1),
                "min": min(values), "max": max(values), "low": low, "high": high, "count": count}
    assert {key: figure[key] for key in expected} == pytest.approx(expected, rel=1e-7)


def test_one_run_has_no_interval_and_constants_have_no_width():
    [one] = summarise(series([0.1]))["metrics"]
    assert (one["low"], one["high"], one["stddev"]) == (None, None, None)
    [same] = summarise(series([0.1] * 7))["metrics"]
    assert (same["low"], same["mean"], same["high"], same["stddev"]) == (0.1, 0.1, 0.1, 0)


@pytest.mark.parametrize("values", [[0, 0], [-1, 1], [1.7e308, -1.7e308], [1e-300, 2e-300]])
@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_no_nan_or_infinity(values, form):
    samples = series(values) + series(values, "perf", "instructions") + series([0, 0], "perf", "cycles")
    text = ghc_perf("show", "--format", form, write_samples("in.json", samples)).stdout
    assert not re.search(r"\b(nan|inf)", text, re.I)


def test_human_units():
    samples = series([0.0009994, 0.0010006]) + series([189134696], "rts stats", "bytes allocated")
    text = ghc_perf("show", write_samples("in.json", samples + series([2500], "perf", "task-clock"))).stdout
    assert re.search(r"wall_seconds +1\.000 ms +±0\.76% +1\.000 ms +0\.08% +999\.4 µs +1\.001 ms", text)
    assert re.search(r"bytes allocated +189\.1 MB", text)
    assert re.search(r"task-clock +2\.500 s", text)


def test_derived_figures():
    events = {"instructions:u": [200, 400], "cycles:u": [100, 100], "branches": [50, 50], "branch-misses": [1, 2]}
    derived = summarise([row for name, values in events.items() for row in series(values, "perf", name)])["derived"]
    assert {figure["name"]: figure["mean"] for figure in derived} == {"IPC (user)": 3, "branch miss rate": 0.03}
    [share] = summary_of(DATA / "rts/9.0.2-threaded-nonmoving.human.txt")[0]["derived"]
    assert share["mean"] == pytest.approx((0.287 + 0.122) / 0.659)


def test_ghcs_broken_gc_percentage_is_not_reported():
    text = ghc_perf("show", "--all", DATA / "rts/9.0.2-vanilla.machine.txt").stdout
    assert "gc_cpu_percent" not in text
    assert re.search(r"GC share +52\.8%", text)


def test_one_screen_by_default():
    program = haskell("Probe", "-threaded", "-rtsopts")
    lines = measure("-s", "-r", "3", "--perf", "--stdout", "null", "-n", "P", program,
                    env=fake_kernel(reading="123456789,1,1")).stdout.splitlines()
    table = lines[lines.index("") + 1:]
    assert len(table) <= 22
    assert table[1].startswith("wall_seconds")
    assert max(map(len, table)) <= 80
    everything = ghc_perf("show", "--all", "out.json").stdout
    assert "gen_1_max_pause_seconds" in everything
    assert "gen_1_max_pause_seconds" not in "".join(lines)
    assert all(len(line) <= 80 or str(program) in line for line in everything.splitlines())


def test_unknown_metrics_pass_through():
    assert "odd//thing" in ghc_perf("show", write_samples("in.json", [[["P", "odd", "thing"], 5]])).stdout


STEADY = [1 + random.Random(i).gauss(0, 0.01) for i in range(30)]


@pytest.mark.parametrize("values, doubt", [
    (STEADY, None), (STEADY + [2] + STEADY, "quieter machine"), ([3] + STEADY, "--warmup"),
    ([value + i / 100 for i, value in enumerate(STEADY)], "drifted by +"),
])
def test_doubts(values, doubt):
    done = ghc_perf("show", "--format", "json", write_samples("in.json", series(values)))
    assert len(json.loads(done.stdout)["benchmarks"][0]["warnings"]) == bool(doubt)
    assert doubt in done.stderr if doubt else done.stderr == ""


def test_names_stay_text():
    name = "\033[31m<b>a|b\udcff"
    path = write_samples("in.json", series([1], "user", name, name=name))
    assert "\033" not in ghc_perf("show", path).stdout
    markdown = ghc_perf("show", "--format", "markdown", path).stdout
    assert markdown.count(r"\<b\>a\|b") == 2
    assert "\033" not in markdown
    assert summary_of(path)[0]["benchmark"] == name.replace("\udcff", "\ufffd")
