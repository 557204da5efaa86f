"""A stand-in for Codespeed. test_codespeed_contract.py lists what it shares with the real one."""
import base64
import json
import math
import re
from datetime import datetime

from .servers import PAGE, Refusal

KEYS = ("commitid", "branch", "project", "executable", "benchmark", "environment")
LONGEST = {"benchmark": 100, "units": 20, "units_title": 30, "description": 300}
DATE = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?)?"
LARGEST_BODY = 2.5 * (1 << 20)
SECONDS_FOR_A_BENCHMARK = 15 / 200  # for a new one, on a busy machine


def check_date(result, key, status_of_junk):
    date = result.get(key, "2000-01-01")
    if not isinstance(date, str) or re.fullmatch(DATE + r"(Z|[+-]\d\d:\d\d)", date):
        raise Refusal(500, PAGE)
    if not re.fullmatch(DATE, date):
        raise Refusal(status_of_junk, "Not a date")


class Codespeed:
    """Its one environment is "box". HTTPS_ONLY is about passwords."""

    def __init__(self, auth=None, https_only=False):
        self.auth, self.https_only = auth, https_only
        self.results, self.units, self.dates = {}, {}, {}
        self.executables = []  # in the order of their ids
        self.default_branch = ""  # as a new project has it
        self.durations = []  # what each request would have taken; the stand-in does not wait

    def answer(self, request):
        if request.path == "/result/add/json":
            return 301, "", {"Location": request.path + "/"}
        if request.path == "/timeline/json/":
            return 200, {"timelines": self.timelines(request.query)}
        if request.path == "/changes/":
            return 200 if self.default_branch else 500, PAGE
        if request.path not in ("/result/add/", "/result/add/json/"):
            return 404, PAGE
        if request.method == "GET":
            return 405, ""
        self.check_password(request)
        single = request.path == "/result/add/"
        if len(request.body) > LARGEST_BODY or not (single or "json" in request.form):
            return 400, "No key \"json\" in POST payload"
        self.durations.append(0)
        for result in [request.form] if single else json.loads(request.form["json"]):
            self.store(result)
        return 202, "Saved"

    def check_password(self, request):
        if not self.auth:
            return
        if self.https_only and not request.secure:
            raise Refusal(403, "")
        if request.headers.get("Authorization") != "Basic " + base64.b64encode(self.auth.encode()).decode():
            raise Refusal(403 if "Authorization" in request.headers else 401, "")

    def add_benchmark(self, result):
        """One that is refused is created even so, with the default unit."""
        if result["benchmark"] in self.units:
            return
        self.units[result["benchmark"]] = "seconds"
        self.durations[-1] += SECONDS_FOR_A_BENCHMARK
        if (any(len(result.get(key, "")) > most for key, most in LONGEST.items())
                or not isinstance(result.get("lessisbetter", True), bool)):
            raise Refusal(500, PAGE)
        self.units[result["benchmark"]] = result.get("units", "seconds")

    def store(self, result):
        for key in (*KEYS, "result_value"):
            if result.get(key, "") == "":
                raise Refusal(400, f"Key \"{key}\" missing from request")
        if result["environment"] != "box":
            raise Refusal(400, f"Environment {result['environment']} not found")
        self.add_benchmark(result)
        if len(result["commitid"]) > 42:
            raise Refusal(400, "The commit id is too long")
        check_date(result, "revision_date", 400)
        check_date(result, "result_date", 500)
        if math.isnan(float(result["result_value"])):
            raise Refusal(500, PAGE)
        self.dates.setdefault((result["commitid"], result["branch"]),
                              datetime.fromisoformat(result.get("revision_date", datetime.now().isoformat())))
        self.executables += [result["executable"]] * (result["executable"] not in self.executables)
        self.results[tuple(result[key] for key in KEYS)] = result

    def timelines(self, query):
        """Newest first, and of the default branch alone."""
        wanted = (self.default_branch, self.executables[int(query["exe"]) - 1], query["ben"])
        points = sorted(([self.dates[result["commitid"], result["branch"]].strftime("%Y/%m/%d %H:%M:%S "),
                          float(result["result_value"]), result.get("std_dev", ""), result["commitid"][:10]]
                         for result in self.results.values()
                         if (result["branch"], result["executable"], result["benchmark"]) == wanted), reverse=True)
        return [{"units": self.units[query["ben"]],
                 "branches": {self.default_branch: {query["exe"]: points[:int(query["revs"])]}}}] if points else []
