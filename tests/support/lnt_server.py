"""A stand-in for LNT. test_lnt_contract.py lists what it shares with the real one."""
import json
import math
import re
from datetime import datetime, timezone

import yaml

from .servers import PAGE, Refusal

ORDER = "llvm_project_revision"
NTS = {"Real": ("compile_time", "execution_time", "score", "mem_bytes", "code_size"), "Hash": ("hash",),
       "Status": ("compile_status", "execution_status", "hash_status")}
LARGEST_FORM = 50 << 20


def rejection(reason):
    return Refusal(400, {"success": False, "error": reason})


def order_key(order):
    return [int(digits) for digits in re.findall(r"\d+", order)]


def stored_time(text):
    """Any zone is dropped."""
    found = isinstance(text, str) and re.match(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)", text)
    if not found:
        raise rejection("bad time")
    return f"{found[1]}T{found[2]}"


def sample_rows(test, types):
    """Item i of every metric goes to row i."""
    rows = []
    for metric, values in test.items():
        if metric == "name" or metric.endswith("_id"):
            continue
        if metric not in types:
            raise rejection(f"Metric '{metric}' unknown in suite")
        for place, value in enumerate(values if isinstance(values, list) else [values]):
            if place == len(rows):
                rows.append({"name": test["name"], **dict.fromkeys(types)})
            if value is not None and types[metric] == "Real":
                value = None if math.isnan(float(value)) else float(value)
            rows[place][metric] = value
    return rows


class Lnt:
    def __init__(self, token="sesame"):
        self.token, self.runs, self.machines, self.last_id = token, [], [], 0
        self.suites = {"nts": [{"name": name, "type": kind} for kind, names in NTS.items() for name in names]}
        self.order_fields = {"nts": ORDER}
        self.fields = {"nts": {"run_fields": [{"name": ORDER, "order": True}], "machine_fields": []}}
        self.tests, self.orders = [], []  # in the order of their ids
        self.successors = {}

    def restart(self, *schema_files):
        """What is posted stays. Only now is the folder of schemas read, and only from there a unit."""
        for schema in map(yaml.safe_load, schema_files):
            self.install(schema["name"], schema)
            self.suites[schema["name"]] = schema["metrics"]

    def answer(self, request):
        if found := re.fullmatch(r"/db_default/v4/(\w+)/order/(\d+)", request.path):
            successor = self.successors.get(int(found[2]))
            return 200, f'<li class="next"><a href="/db_default/v4/{found[1]}/order/{successor}">'
        if found := re.fullmatch(r"(?:/db_default)?(?:/v4/(\w+))?/submitRun", request.path):
            return self.take_form(found[1], request)
        if not (found := re.fullmatch(r"/api/db_default/v4/([\w-]+)/(.+)", request.path)):
            return 404, PAGE
        suite, route = found.groups()
        if request.method == "GET":
            return self.read(suite, route.split("/"), request.query)
        if route not in ("runs", "schema"):
            return 405, {"message": "The method is not allowed"}
        if request.headers.get("AuthToken") != self.token:
            return 401, {"msg": "The token is missing or wrong"}
        if route == "schema":
            return self.install(suite, yaml.safe_load(request.body)) if "x-yaml" in request.kind else (415, PAGE)
        result = self.submit(suite, "" if "form" in request.kind else request.body, request.query)
        return 301, result, {"Location": f"/api/db_default/v4/{suite}/runs/{result['run_id']}"}

    def take_form(self, suite, request):
        if len(request.body) > LARGEST_FORM:
            return 413, PAGE
        if "file" in request.uploads and "Content-Length" in request.uploads["file"]:
            return 500, PAGE
        if "input_data" not in request.form:
            return 200 if suite else 500, PAGE
        return 200, self.submit(suite or "nts", request.form["input_data"], request.form)

    def install(self, name, schema):
        names = {metric["name"] for metric in schema["metrics"]}
        if ("-" in name or schema["name"] != name or schema["format_version"] != "2"
                or any(metric.get("type") not in NTS for metric in schema["metrics"])
                or any(metric["name"] not in names for metric in self.suites.get(name, []))
                or any(field not in schema.get(kind, []) for kind, fields in self.fields.get(name, {}).items()
                       for field in fields)):
            return 400, {"msg": "Invalid schema"}
        (self.order_fields[name],) = [field["name"] for field in schema["run_fields"] if field.get("order") is True]
        self.suites[name] = [{**metric, "unit": None} for metric in schema["metrics"]]
        self.fields[name] = {kind: schema.get(kind, []) for kind in ("run_fields", "machine_fields")}
        return 201, {}

    def parse(self, suite, text):
        if suite not in self.suites:
            raise rejection(f"Unknown test suite '{suite}'!")
        try:
            report = json.loads(text)
        except ValueError:
            raise rejection("could not parse input format")
        if report.get("format_version", "2") != "2" or report.get("schema", suite) != suite:
            raise rejection("wrong format or schema")
        if self.order_fields[suite] not in report["run"]:
            raise rejection("missing parameter")
        now = datetime.now(timezone.utc).isoformat()
        report["run"].update({key: stored_time(report["run"].get(key, now)) for key in ("start_time", "end_time")})
        return report

    def choose_machine(self, given, policy):
        """None if it is to be a new one."""
        for machine in self.machines:
            if machine["name"] != given["name"]:
                continue
            changed = [key for key, value in given.items() if machine.get(key, value) != value]
            if not changed or policy == "update":
                return machine
            if policy == "match":
                raise rejection(f"'{changed[0]}' on machine '{machine['name']}' changed")

    def submit(self, suite, text, options):
        report = self.parse(suite, text)
        types = {metric["name"]: metric["type"] for metric in self.suites[suite]}
        machine = self.choose_machine(report["machine"], options.get("select_machine", "match"))
        key = (suite, report["machine"]["name"], report["run"][ORDER])
        twins = [run for run in self.runs if run["key"] == key and run["machine"] is machine]
        merge = options.get("merge", "reject")
        if twins and merge not in ("replace", "append"):
            raise rejection(f"Duplicate submission for '{key[2]}'" if merge == "reject" else "Invalid merge strategy")
        rows = [row for test in report["tests"] for row in sample_rows(test, types)]
        return self.store({**report, "key": key, "rows": rows}, machine, twins if merge == "replace" else [])

    def store(self, run, machine, replaced):
        """Nothing can be refused from here on."""
        new_tests = [name for name in dict.fromkeys(row["name"] for row in run["rows"]) if name not in self.tests]
        added = {"added_machines": int(not machine), "added_runs": int(not replaced), "added_tests": len(new_tests)}
        if not machine:
            self.machines.append(machine := {"id": len(self.machines) + 1})
        machine.update(run["machine"])
        self.tests += new_tests
        if run["key"][2] not in self.orders:
            self.add_order(run["key"][2])
        self.last_id += not replaced
        number = replaced[0]["run"]["id"] if replaced else self.last_id
        run["run"].update(id=number, order_id=self.orders.index(run["key"][2]) + 1)
        self.runs = [old for old in self.runs if old not in replaced] + [{**run, "machine": machine}]
        return {"success": True, "error": None, "run_id": number, "test_results": [], **added,
                "result_url": f"http://lnt/v4/{run['key'][0]}/{number}"}

    def add_order(self, order):
        """Its place is taken to be that of the first order that ties with it."""
        self.orders.append(order)
        ranked = sorted((order_key(each), number) for number, each in enumerate(self.orders, 1))
        place = [key for key, _ in ranked].index(order_key(order))
        if place:
            self.successors[ranked[place - 1][1]] = len(self.orders)
        if place + 1 < len(ranked):
            self.successors[len(self.orders)] = ranked[place + 1][1]

    def read(self, suite, route, query):
        runs = {str(run["run"]["id"]): run for run in self.runs if run["key"][0] == suite}
        match route if suite in self.suites else None:
            case ["schema"]:
                return 200, {"name": suite, "metrics": self.suites[suite], **self.fields[suite]}
            case ["fields"]:
                return 200, {"fields": [{"column_id": place, "column_name": metric["name"]}
                                        for place, metric in enumerate(self.suites[suite])]}
            case ["tests"]:
                return 200, {"tests": [{"id": number, "name": name} for number, name in enumerate(self.tests, 1)]}
            case ["machines"]:
                return 200, {"machines": self.machines}
            case ["machines", name] if len(found := [each for each in self.machines if each["name"] == name]) == 1:
                return 200, {"machine": found[0], "runs": [run["run"] for run in runs.values()
                                                           if run["machine"] is found[0]]}
            case ["runs", number] if number in runs:
                return 200, {"machine": runs[number]["machine"], "run": runs[number]["run"],
                             "tests": runs[number]["rows"]}
            case ["samples"] if query.get("runid") in runs:
                return 200, {"samples": [{key: value for key, value in row.items() if value is not None}
                                         for row in runs[query["runid"]]["rows"]]}
            case ["orders", number]:
                return 200, {"orders": [{"id": int(number), ORDER: self.orders[int(number) - 1]}]}
            case ["graph", machine, test, field]:
                return 200, self.graph(runs.values(), int(machine), self.tests[int(test) - 1],
                                       self.suites[suite][int(field)]["name"])
        return 404, {"msg": "Unknown"}

    @staticmethod
    def graph(runs, machine, test, metric):
        points = [[run["key"][2], row[metric]] for run in runs if run["machine"]["id"] == machine
                  for row in run["rows"] if row["name"] == test and row[metric] is not None]
        return sorted(points, key=lambda point: order_key(point[0]))
