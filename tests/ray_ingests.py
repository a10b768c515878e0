"""Builds one library with `--ray local` and one on two nodes. Run in a network namespace."""

import os
import sys
from pathlib import Path

import psutil

from searchlite import Library

photos, model, folder = map(Path, sys.argv[1:])
assert [name for name, interface in psutil.net_if_stats().items() if interface.isup] == ["lo"]
listening, killed = set(), []


def watch(_):
    listening.update(c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN")


def kill_a_worker(event):
    if event.done >= 16 and not killed:
        family = psutil.Process().children(recursive=True)
        busy = [p for p in family if "ray::_embed" in str(p.as_dict(["cmdline"]))]
        killed.extend(busy[:1])
        for process in killed:
            process.kill()


with Library(folder / "local") as library:
    library.ingest(photos, model=model, ray="local", progress=lambda e: e.done == 1 and watch(e))
assert listening
assert listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}, listening

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
from ray.cluster_utils import Cluster  # noqa: E402

cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
try:
    cluster.add_node(num_cpus=1)
    with Library(folder / "cluster") as library:
        library.ingest(photos, model=model, ray=cluster.address, progress=kill_a_worker)
finally:
    cluster.shutdown()
assert killed
