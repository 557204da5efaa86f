"""What LNT (dfd5542) does, and so what its stand-in must.

LNT_UNDER_TEST=URL runs these on a real one, whose token is "sesame"; so each leaves the others' data alone.
"""
import json
import os
import re
from datetime import datetime, timezone

import pytest

from support.lnt_server import ORDER, Lnt
from support.servers import FORM, ask, fresh, serving

API = "/api/db_default/v4"
TOKEN = {"AuthToken": "sesame"}


@pytest.fixture
def url():
    with serving(Lnt()) as server:
        yield os.environ.get("LNT_UNDER_TEST", server.url)


def report(*tests, machine=None, order="1", **run):
    return {"format_version": "2", "machine": machine or {"name": fresh()}, "run": {ORDER: order, **run},
            "tests": list(tests) or [{"name": "T", "execution_time": 1}]}


def submit(url, content, suite="nts", query="", **fields):
    return ask(f"{url}/db_default/v4/{suite}/submitRun{query}", {"input_data": json.dumps(content), **fields})


def post(url, content, query="", kind="application/json", headers=TOKEN):
    return ask(f"{url}{API}/nts/runs{query}", json.dumps(content), kind, **headers)


def upload(url, disposition, content):
    body = f"--b\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{json.dumps(content)}\r\n--b--\r\n"
    return ask(f"{url}/v4/nts/submitRun", body, "multipart/form-data; boundary=b")


def read(url, route):
    return ask(f"{url}{API}/nts/{route}")


def stored(url, answer):
    return read(url, f"runs/{answer.json['run_id']}").json


def scores(url, run):
    """The graph of the run's first test, on its machine."""
    (test,) = [test["id"] for test in read(url, "tests").json["tests"] if test["name"] == run["tests"][0]["name"]]
    (field,) = [field["column_id"] for field in read(url, "fields").json["fields"] if field["column_name"] == "score"]
    return read(url, f"graph/{run['machine']['id']}/{test}/{field}").json


def schema(name, *metrics, order=ORDER):
    return json.dumps({"format_version": "2", "name": name, "metrics": metrics,
                       "run_fields": [{"name": order, "order": True}]})


def install(url, name, *metrics, order=ORDER, kind="application/x-yaml"):
    return ask(f"{url}{API}/{name}/schema", schema(name, *metrics, order=order), kind, **TOKEN).status


@pytest.mark.parametrize("path, status", [
    ("/db_default/v4/nts/submitRun", 200), ("/v4/nts/submitRun", 200), ("/submitRun", 200),
    ("/v4/nts/submitRun/", 404), ("/db_other/v4/nts/submitRun", 404)])
def test_the_form_needs_no_token(url, path, status):
    answer = ask(url + path, {"input_data": json.dumps(report())})
    assert answer.status == status
    assert bool(answer.json and answer.json["success"]) == (status == 200)


def test_rest_needs_the_token_and_confirms_with_a_redirect(url):
    for headers in ({}, {"AuthToken": "other"}):
        answer = post(url, report(), headers=headers)
        assert answer.status == 401
        assert answer.json["msg"]
    assert post(url, report(), kind=FORM).status == 400
    answer = post(url, report())
    assert answer.status == 301
    assert answer.json["success"] is True
    assert answer.json["error"] is None
    assert {"run_id", "result_url", "added_machines", "added_runs", "added_tests", "test_results"} <= set(answer.json)
    assert stored(url, answer)["tests"][0]["execution_time"] == 1
    assert ask(url + answer.location.removeprefix(url), "{}", "application/json", **TOKEN).status == 405


def test_the_form_can_answer_200_and_store_nothing(url):
    content = report()
    for answer in (ask(f"{url}/v4/nts/submitRun", json.dumps(content), "application/json"),
                   upload(url, 'name="file"; filename="r.json"', content)):
        assert answer.status == 200
        assert answer.json is None
    assert upload(url, 'name="file"; filename="r.json"\r\nContent-Length: 9', content).status == 500
    assert ask(f"{url}/submitRun", json.dumps(content), "application/json").status == 500
    assert read(url, f"machines/{content['machine']['name']}").status == 404
    assert upload(url, 'name="input_data"', content).json["success"]


def test_a_reports_version_and_schema(url):
    changes = [{"format_version": 2}, {"schema": "other"}, {"schema": "nts"}]
    assert [submit(url, {**report(), **change}).status for change in changes] == [400, 400, 200]
    assert submit(url, {key: value for key, value in report().items() if key != "format_version"}).status == 200


def test_values_are_doubles_in_rows(url):
    answer = submit(url, report({"name": "T", "execution_time": [1, 2], "score": 2**53 + 1, "trace_id": 5},
                                {"name": "T", "execution_time": 3, "score": None, "code_size": float("nan")}))
    assert [(row["execution_time"], row["score"], row["code_size"], "trace_id" in row)
            for row in stored(url, answer)["tests"]] == [(1, 2**53, None, False), (2, None, None, False),
                                                         (3, None, None, False)]
    assert submit(url, report({"name": "T", "score": "high"})).status == 500


def test_times_lose_their_zone(url):
    for time in ("2026-03-01T12:00:00", "2026-03-01 12:00:00", "2026-03-01T12:00:00+02:00"):
        assert stored(url, submit(url, report(start_time=time)))["run"]["start_time"] == "2026-03-01T12:00:00"
    assert [submit(url, report(start_time=time)).status for time in ("2026-03-01", 1772366400)] == [400, 400]
    before = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S")
    assert stored(url, submit(url, report()))["run"]["end_time"] >= before


def test_merge_is_read_from_the_forms_body_and_from_rests_query(url):
    content = report()
    first = submit(url, content, merge="nonsense").json["run_id"]
    assert submit(url, content, merge="nonsense").status == 400
    for answer in (submit(url, content), submit(url, content, query="?merge=replace"), post(url, content)):
        assert "Duplicate submission" in answer.json["error"]
    assert submit(url, content, merge="replace").json["run_id"] == first
    assert post(url, content, "?merge=append").json["run_id"] != first
    assert len(read(url, f"machines/{content['machine']['name']}").json["runs"]) == 2


def test_a_changed_machine_is_refused_updated_or_split(url):
    name = fresh()

    def send(order, policy="match", **keys):
        return submit(url, report(machine={"name": name, **keys}, order=order), select_machine=policy)
    assert [send("1", os="a").status, send("2").status, send("3", os="a", cpu="b").status] == [200] * 3
    assert f"on machine '{name}' changed" in send("4", os="c").json["error"]
    assert send("4", "update", os="c").status == 200
    assert read(url, f"machines/{name}").json["machine"]["os"] == "c"
    assert send("5", "split", os="d").status == 200
    assert read(url, f"machines/{name}").status == 404


def test_refusals_give_their_reason(url):
    for reason, answer in [("unknown in suite", submit(url, report({"name": "T", "cycles": 1}))),
                           ("could not parse", ask(f"{url}/submitRun", {"input_data": "{"})),
                           ("Unknown test suite", submit(url, report(), "absent")),
                           ("missing parameter", submit(url, {**report(), "run": {}}))]:
        assert answer.status == 400
        assert answer.json["success"] is False
        assert reason in answer.json["error"]
    assert submit(url, [report()]).status == 500


def test_a_run_is_stored_whole_or_not_at_all(url):
    good = report({"name": "T", "score": 1})
    bad = {**good, "tests": [{"name": "T", "score": 2}, {"name": "U", "cycles": 1}]}
    assert submit(url, bad).status == 400
    answer = submit(url, good)
    assert submit(url, bad, merge="replace").status == 400
    assert [row["score"] for row in stored(url, answer)["tests"]] == [1]


def test_orders_sort_by_their_runs_of_digits(url):
    machine, test = {"name": fresh()}, {"name": fresh(), "score": 1}
    orders = ["1.9", "1.10", "f3c8", "9", "10", "11-a2b", "11-9fe", "12-ff", "263860bc"]
    for order in sorted(orders):
        run = stored(url, submit(url, report(test, machine=machine, order=order)))
        assert read(url, f"orders/{run['run']['order_id']}").json["orders"][0][ORDER] == order
    assert [point[0] for point in scores(url, run)] == orders


def test_an_order_that_ties_is_its_own_successor(url):
    number = int(fresh()[1:9], 16)
    for order in (f"00{number}", f"{number}c"):
        tied = stored(url, submit(url, report(order=order)))["run"]["order_id"]
    page = ask(f"{url}/db_default/v4/nts/order/{tied}").text
    assert re.findall(r'class="next" *><a href="[^"]*/(\d+)"', page) == [str(tied)]


def test_the_stock_suite_has_no_place_for_counts(url):
    assert {field["column_name"] for field in read(url, "fields").json["fields"]} == {
        "compile_time", "execution_time", "score", "mem_bytes", "code_size", "hash", "compile_status",
        "execution_status", "hash_status"}


def test_a_schema_is_usable_at_once_and_can_only_grow(url):
    name, first, second = fresh(), {"name": "a b/c-d", "type": "Real"}, {"name": "e", "type": "Status"}
    assert ask(f"{url}{API}/{name}/schema").status == 404
    assert [install(url, name + "-x", first), install(url, name, {"name": "n", "type": "Integer"}),
            install(url, name, first, kind="application/json")] == [400, 400, 415]
    assert [install(url, name, first), install(url, name, first)] == [201, 201]
    assert submit(url, report({"name": "T", first["name"]: 1}), name).json["success"]
    assert [install(url, name, first, {"name": "e"}), install(url, name, first, second),
            install(url, name, second)] == [400, 201, 400]
    assert [metric["name"] for metric in ask(f"{url}{API}/{name}/schema").json["metrics"]] == ["a b/c-d", "e"]


def test_schemas_outlive_a_restart_and_only_a_files_unit_is_kept():
    metric = {"name": "size", "type": "Real", "unit": "bytes"}
    with serving(Lnt()) as server:
        assert install(server.url, "posted", metric) == 201
        server.app.restart(schema("filed", metric))
        for name, unit in (("posted", None), ("filed", "bytes")):
            assert ask(f"{server.url}{API}/{name}/schema").json["metrics"][0]["unit"] == unit
            assert submit(server.url, report({"name": "T", "size": 1}), name).json["success"]


def test_an_order_field_of_another_name_installs_and_then_fails(url):
    name = fresh()
    assert install(url, name, {"name": "score", "type": "Real"}, order="commit") == 201
    assert submit(url, {**report({"name": "T", "score": 1}), "run": {"commit": "1"}}, name).status == 500


def test_samples_and_graphs_read_back_without_a_token(url):
    run = stored(url, submit(url, report({"name": fresh(), "score": [4, 5]})))
    assert [row["score"] for row in read(url, f"samples?runid={run['run']['id']}").json["samples"]] == [4, 5]
    assert run["machine"]["name"] in [machine["name"] for machine in read(url, "machines").json["machines"]]
    assert sorted(point[1] for point in scores(url, run)) == [4, 5]


def test_large_reports_and_long_names_pass(url):
    assert submit(url, report({"name": "x" * 300, "score": 1}, remark="y" * 600000)).json["success"]
    assert submit(url, report(*({"name": f"T{n}", "score": n} for n in range(3000)))).json["success"]
