"""Files with chosen values, and their comparison."""
import json

from .tool import ghc_perf, write_samples

WALL = ("run", "process", "wall_seconds")
ALLOCATED = ("run", "rts stats", "bytes allocated")


def batch(values, metric=WALL, name="P", batch_id=None, **context):
    """With a batch id, each value is a round; None is a failed one."""
    rows = [[[name, "meta", "batch", batch_id], 1]] if batch_id else []
    rows += [[[name, "meta", key.replace("_", " "), value], 1] for key, value in context.items()]
    for number, value in enumerate(values, 1):
        rows += [[[name, "meta", "run"], number]] if batch_id else []
        rows += [] if value is None else [[[name, *metric], value]]
    return rows


def two_files(base, new):
    return write_samples("base.json", base), write_samples("new.json", new)


def compare(base, new, *options, **how):
    return json.loads(ghc_perf("compare", "--format", "json", *options, *two_files(base, new), **how).stdout)


def only_row(base, new, *options):
    [row] = compare(base, new, *options)["rows"]
    return row
