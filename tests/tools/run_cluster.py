"""Runs the Dask example on a local cluster, and kills one worker and its task midway."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from distributed import LocalCluster


def is_writing(task):
    return any(file.path.endswith(".partial") for file in task.open_files())


def suspend_if_writing(task):
    """A task is examined while it is suspended, so that it cannot finish before it is killed."""
    with contextlib.suppress(psutil.Error):
        if is_writing(task):
            task.suspend()
            if is_writing(task):
                return True
            task.resume()
    return False


def kill_during_task(worker):
    deadline = time.monotonic() + 60
    while not (tasks := list(filter(suspend_if_writing, worker.children()))):
        assert time.monotonic() < deadline, "the worker got no further task"
        time.sleep(0.005)
    for process in [worker, *tasks]:
        process.kill()


if __name__ == "__main__":
    request = json.load(sys.stdin)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, *request["args"], "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example:
            example.stdout.readline()
            victim = psutil.Process(cluster.workers[0].pid)
            kill_during_task(victim)
            example.stdout.read()
        assert example.returncode == 0 and not victim.is_running()
    columns = [pq.read_schema(path).names for path in Path(request["out"]).glob("part-*")]
    json.dump({"ids": pq.read_table(request["out"])["id"].to_pylist(), "columns": columns}, sys.stdout)
