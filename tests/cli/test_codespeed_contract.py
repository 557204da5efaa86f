"""What Codespeed (0.13.0) does, and so what its stand-in must.

CODESPEED_UNDER_TEST=URL runs these on a real one, set up as the stand-in is; so each leaves the others' data alone.
"""
import base64
import json
import os

import pytest

from support.codespeed_server import Codespeed
from support.servers import ask, fresh, serving


@pytest.fixture
def url():
    """A server whose first executable is "normal", in a project whose default branch is set."""
    with serving(Codespeed()) as server:
        server.app.default_branch, server.app.executables = "main", ["normal"]
        yield os.environ.get("CODESPEED_UNDER_TEST", server.url)


def result(**changes):
    return {"commitid": fresh(), "branch": "main", "project": "repo", "executable": "normal", "benchmark": fresh(),
            "environment": "box", "result_value": 1, **changes}


def send(url, *results, **headers):
    return ask(f"{url}/result/add/json/", {"json": json.dumps(results)}, **headers)


def timelines(url, benchmark):
    return ask(f"{url}/timeline/json/?exe=1&env=1&ben={benchmark}&base=none&revs=10").json["timelines"]


def points(url, benchmark):
    """A benchmark's points, newest first. Each has the date, the value, its deviation and the commit."""
    return [point[:4] for timeline in timelines(url, benchmark) for point in timeline["branches"]["main"]["1"]]


def test_only_a_form_with_an_array_is_taken(url):
    one = result()
    assert send(url, one).status == send(url).status == 202
    text = json.dumps([{**one, "result_value": 2}])
    assert [ask(f"{url}/result/add/json/", text, "application/json").status,
            ask(f"{url}/result/add/json", {"json": text}).status,
            ask(f"{url}/result/add/json/").status] == [400, 301, 405]
    assert points(url, one["benchmark"])[0][1:] == [1, "", one["commitid"][:10]]
    assert ask(f"{url}/result/add/", {**one, "result_value": 3}).status == 202
    assert points(url, one["benchmark"])[0][1] == 3


@pytest.mark.parametrize("key", list(result()))
def test_a_required_key_is_named(url, key):
    for content in (result(**{key: ""}), {name: value for name, value in result().items() if name != key}):
        answer = send(url, content)
        assert answer.status == 400
        assert key in answer.text


def test_the_environment_must_exist(url):
    answer = send(url, result(environment="new"))
    assert answer.status == 400
    assert answer.text == "Environment new not found"


@pytest.mark.parametrize("changes, status", [
    ({"std_dev": 1, "min": 0, "max": 2, "q1": 1, "q3": 1, "lessisbetter": False, "unknown": 1}, 202),
    ({"lessisbetter": "false"}, 500), ({"result_value": 0}, 202), ({"result_value": "2.5"}, 202),
    ({"result_value": None}, 500), ({"result_value": float("nan")}, 500), ({"result_value": "high"}, 500),
    ({"revision_date": "2026-03-01"}, 202), ({"revision_date": "2026-03-01 12:00:00.250000"}, 202),
    ({"revision_date": "2026-03-01T12:00:00Z"}, 500), ({"revision_date": "2026-03-01T12:00:00+02:00"}, 500),
    ({"revision_date": 1772366400}, 500), ({"revision_date": "soon"}, 400), ({"result_date": "soon"}, 500),
    ({"commitid": "a" * 43}, 400), ({"units": "é" * 20}, 202), ({"branch": "b" * 40}, 202),
], ids=lambda value: str(value)[:40])
def test_values_dates_and_lengths(url, changes, status):
    assert send(url, result(**changes)).status == status


def test_malformed_json_is_a_crash(url):
    assert [ask(f"{url}/result/add/json/", {"json": text}).status for text in ("[", json.dumps(result()))] == [500, 500]


@pytest.mark.parametrize("key, most", [("benchmark", 100), ("units", 20), ("units_title", 30), ("description", 300)])
def test_too_long_a_text_fails_once_and_then_passes_with_the_wrong_unit(url, key, most):
    one = result(**{"units": "bytes", key: (fresh() * 10)[:most + 1]})
    assert [send(url, one).status, send(url, one).status] == [500, 202]
    assert timelines(url, one["benchmark"])[0]["units"] == "seconds"


def test_a_repeat_overwrites_all_but_the_unit_and_the_date(url):
    one = result(units="bytes", revision_date="2026-03-01T12:00:00")
    send(url, {**one, "std_dev": 0.5})
    assert send(url, {**one, "result_value": 2, "units": "items", "revision_date": "2026-04-01"}).status == 202
    assert points(url, one["benchmark"]) == [["2026/03/01 12:00:00 ", 2, "", one["commitid"][:10]]]
    assert timelines(url, one["benchmark"])[0]["units"] == "bytes"


def test_a_batch_stops_at_its_first_bad_result(url):
    name = fresh()
    assert send(url, result(benchmark=name), result(branch=""), result(benchmark=name, result_value=2)).status == 400
    assert [point[1] for point in points(url, name)] == [1]


def test_revisions_sort_by_a_date_that_defaults_to_now(url):
    name = fresh()
    send(url, result(benchmark=name), result(benchmark=name, result_value=2, revision_date="2001-01-01"))
    assert [point[1] for point in points(url, name)] == [1, 2]


def test_a_body_has_a_largest_size(url):
    assert [send(url, result(padding="x" * size)).status for size in (2500000, 2700000)] == [202, 400]


def test_a_new_project_shows_nothing_until_it_has_a_default_branch():
    one = result()
    with serving(Codespeed()) as server:
        assert send(server.url, one).status == 202
        assert timelines(server.url, one["benchmark"]) == []
        assert ask(f"{server.url}/changes/").status == 500


@pytest.mark.parametrize("https_only, statuses", [(False, [401, 403, 202]), (True, [403, 403, 403])])
def test_passwords(https_only, statuses):
    headers = [{}, *({"Authorization": "Basic " + base64.b64encode(text).decode()} for text in (b"me:no", b"me:pw"))]
    with serving(Codespeed("me:pw", https_only)) as server:
        assert [send(server.url, result(), **each).status for each in headers] == statuses
