"""history bisect: finding the commit that made a change."""
import os
from pathlib import Path

from support.programs import GHC
from support.repos import ALLOCATED, COST_SUITE, commit, cost_history, history, init
from support.tool import error_of, ghc_perf, start, wait_for

PROGRAM = "main :: IO ()\nmain = print (length (show (product [1 .. %d :: Integer])))\n"


def test_a_planted_regression_in_a_haskell_program_is_found_three_ways():
    init()
    suite = f"build: {GHC} -v0 Main.hs\nbenchmarks: [{{name: fact, command: ./Main}}]"
    ids = [commit(f"commit {n}", {"Main.hs": PROGRAM % size, "ghc-perf.yaml": suite}, f"2026-0{n + 1}-01T00:00:00Z")
           for n, size in enumerate([3000, 3000, 3000, 4000, 4000])]
    ghc_perf("history", "measure", ids[4], ids[0])
    report = history("check", "-m", "bytes allocated", status=1)
    assert report["baseline"]["commit"] == ids[0]
    assert report["baseline"]["distance"] == 4
    assert report["block"] == "Metric Increase 'runtime/bytes allocated':\n    fact\n"
    assert {row["benchmark"]: row["verdict"] for row in report["rows"]}["fact"] == "regressed"
    assert "3 unmeasured commits before it" in " ".join(ghc_perf("history", "show", "-m", ALLOCATED).stdout.split())
    assert history("bisect", ids[0], ids[4])["commit"] == ids[3]
    [series] = history("show", "--metric", ALLOCATED)["series"]
    assert [point["commit"] for point in series["change_points"]] == [ids[3]]


def test_bisect_steps_round_broken_commits_or_names_them():
    ids = cost_history(10, 10, None, None, 10, 20, None, 20, None, 30)
    assert history("bisect", ids[0], ids[7], "-m", "cost")["commit"] == ids[5]
    assert [entry["commit"]
            for entry in history("bisect", ids[7], ids[9], "-m", "cost", status=1)["suspects"]] == ids[8:]
    assert "Nothing that was measured differs" in ghc_perf("history", "bisect", ids[0], ids[4], "-m", "cost",
                                                           status=1).stdout
    assert "older commit first" in error_of("history", "bisect", ids[5], ids[0])


def test_bisect_measures_a_noisy_metric_again():
    init()
    suite = "benchmarks: [{name: T, command: sh noisy, metrics: figures}]"
    # The step is as large as the noise, so that one run settles nothing.
    ids = [commit(files={"ghc-perf.yaml": suite,
                         "noisy": f"printf 'cost\\t%d\\n' $(shuf -n1 -i {low}-{low + 200}) >figures"})
           for low in [1000] * 3 + [1200] * 3]
    found = history("bisect", ids[0], ids[-1], "-m", "cost")
    assert found["commit"] == ids[3]
    assert found["bad"] > found["good"]


def test_an_interrupted_bisect_leaves_nothing_behind():
    init()
    building = Path("../building").resolve()
    suite = (f"build: sh -c 'test ! -e {building}.wanted || {{ touch {building}; sleep 60; }}'\n"
             "benchmarks: [{name: T, command: cp cost figures, metrics: figures}]")
    ids = [commit(files={"ghc-perf.yaml": suite, "cost": f"cost\t{n}\n"}) for n in (1, 2)]
    ghc_perf("history", "measure", *ids)
    Path("../building.wanted").touch()
    tool = start("history", "bisect", *ids, "-m", "cost")
    wait_for(building.exists)
    tool.terminate()
    assert tool.wait(60) == 143
    assert not os.listdir(".git/ghc-perf/work")


def test_bisect_follows_a_users_milliseconds():
    init()
    suite = COST_SUITE.replace("steady: true", "steady: true, unit: milliseconds")
    ids = [commit(files={"ghc-perf.yaml": suite, "cost": f"cost\t{cost}\n"}) for cost in [100] * 4 + [200] * 2]
    found = history("bisect", ids[0], ids[-1], "-m", "cost")
    assert found["commit"] == ids[4]
    assert found["good"] == 0.1
    assert found["bad"] == 0.2


def test_bisect_goes_on_from_noise_to_a_small_steady_change():
    init()
    Path("../luck").write_text("luck\t50\n")
    suite = COST_SUITE.replace("cp cost figures", f"'cat cost {Path('../luck').resolve()}', stdout: figures")
    ids = [commit(files={"ghc-perf.yaml": suite, "cost": f"cost\t{cost}\n"}) for cost in (1000, 1010, 1010)]
    ghc_perf("history", "measure", ids[0])
    Path("../luck").write_text("luck\t90\n")
    assert history("bisect", ids[0], ids[-1], "-m", "cost", "-m", "luck")["commit"] == ids[1]
