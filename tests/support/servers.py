"""Stand-ins for LNT and Codespeed on loopback. They answer as the real ones were seen to."""
import base64
import json
import re
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import yaml

PAGE = "<html><body>A page</body></html>"
TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"


class Lnt:
    def __init__(self, token="sesame"):
        self.token, self.runs, self.machines = token, [], {}
        self.suites = {"nts": [{"name": name, "type": "Real"} for name in
                               ("compile_time", "execution_time", "score", "mem_bytes", "code_size")]}

    def answer(self, method, path, query, headers, body):
        if found := re.fullmatch(r"(?:/db_default)?/v4/(\w+)/submitRun", path):
            form = dict(parse_qsl(body))
            return self.submit(found[1], form["input_data"], form, 200) if "input_data" in form else (200, PAGE)
        if not (found := re.fullmatch(r"/api/db_default/v4/([\w-]+)/(runs|schema)", path)):
            return 404, PAGE
        if method == "GET":
            return (200, {"metrics": self.suites[found[1]]}) if found[1] in self.suites else (404, {"msg": "Unknown"})
        if headers.get("AuthToken") != self.token:
            return 401, {"msg": "Auth Token must be passed in AuthToken header, and included in LNT config."}
        if found[2] == "schema":
            return self.install(found[1], yaml.safe_load(body)) if "x-yaml" in headers["Content-Type"] else (415, PAGE)
        return self.submit(found[1], body, query, 301) if "json" in headers["Content-Type"] else (400, PAGE)

    def install(self, name, schema):
        names = {metric["name"] for metric in schema["metrics"]}
        if ("-" in name or schema["name"] != name or schema["format_version"] != "2"
                or any(metric.get("type") not in ("Real", "Status", "Hash") for metric in schema["metrics"])
                or any(metric["name"] not in names for metric in self.suites.get(name, []))):
            return 400, {"msg": "Invalid schema"}
        assert schema["run_fields"] == [{"name": "llvm_project_revision", "order": True}]
        self.suites[name] = schema["metrics"]
        return 201, {}

    def problem(self, suite, report):
        if suite not in self.suites:
            return f"Unknown test suite '{suite}'!"
        if report.get("format_version", "2") != "2" or "llvm_project_revision" not in report["run"]:
            return "missing parameter"
        if not all(re.match(TIME, report["run"].get(key, "2000-01-01 00:00:00")) for key in ("start_time", "end_time")):
            return "bad time"
        known = {metric["name"] for metric in self.suites[suite]} | {"name"}
        for key in (key for test in report["tests"] for key in test if key not in known and not key.endswith("_id")):
            return f"Metric '{key}' unknown in suite"
        machine = self.machines.setdefault(report["machine"]["name"], report["machine"])
        if any(machine.get(key, value) != value for key, value in report["machine"].items()):
            return f"'x' on machine '{machine['name']}' changed"

    def submit(self, suite, text, options, status):
        report = json.loads(text)
        key = (suite, report["machine"]["name"], report["run"].get("llvm_project_revision"))
        problem, merge = self.problem(suite, report), options.get("merge", "reject")
        if not problem and merge == "reject" and any(run["key"] == key for run in self.runs):
            problem = f"Duplicate submission for '{key[2]}'"
        if problem:
            return 400, {"success": False, "error": problem}
        tests = [{name: value for name, value in test.items() if not name.endswith("_id")} for test in report["tests"]]
        self.runs = [run for run in self.runs if run["key"] != key
                     or merge != "replace"] + [{**report, "key": key, "tests": tests}]
        return status, {"success": True, "error": None,
                        "result_url": f"http://lnt/v4/{suite}/{len(self.runs)}"}, {"Location": "/run"}


class Codespeed:
    def __init__(self, auth=None):
        self.auth, self.results, self.units = auth, {}, {}

    def answer(self, method, path, query, headers, body):
        if path == "/result/add/json":
            return 301, "", {"Location": path + "/"}
        if path != "/result/add/json/" or method == "GET":
            return (404 if method == "POST" else 405), PAGE
        if self.auth and headers.get("Authorization") != "Basic " + base64.b64encode(self.auth.encode()).decode():
            return (403 if "Authorization" in headers else 401), ""
        form = dict(parse_qsl(body))
        if "json" not in form or len(body) > 2.5e6:
            return 400, "No key \"json\" in POST payload"
        return next(filter(None, map(self.store, json.loads(form["json"]))),
                    (202, "All result data saved successfully"))

    def store(self, result):
        keys = ("commitid", "branch", "project", "executable", "benchmark", "environment")
        for key in (key for key in (*keys, "result_value") if result.get(key, "") == ""):
            return 400, f"Key \"{key}\" missing from request"
        if result["environment"] != "box":
            return 400, f"Environment {result['environment']} not found"
        too_long = any(len(result.get(key, "")) > most for key,
                       most in [("benchmark", 100), ("units", 20), ("units_title", 30)])
        self.units.setdefault(result["benchmark"], "seconds" if too_long else result.get("units", "seconds"))
        if too_long or not re.fullmatch(TIME, result["revision_date"]) or not isinstance(result.get("lessisbetter",
                                                                                                    True), bool):
            return 500, PAGE
        self.results[tuple(result[key] for key in keys)] = result


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.requests.append((self.path, self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else None
        reply = fault if isinstance(fault, tuple) else self.server.app.answer(
            self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        if fault == "stall":
            self.server.over.wait(30)
        if fault in ("drop", "stall"):  # after the work is done
            return
        status, content, headers = (*reply, {})[:3]
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *args):
        pass


@contextmanager
def serving(app, *faults, certificate=None):
    """A fault serves one request: "drop", "stall", or a reply to give in the place of the app's."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    server.app, server.faults, server.requests, server.over = app, list(faults), [], threading.Event()
    server.url = f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.over.set()
        server.shutdown()
        server.server_close()
