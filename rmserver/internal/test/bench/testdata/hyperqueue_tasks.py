"""Prints the seconds that HyperQueue takes from the submission of one job of trivial tasks to its end.

Arguments: a directory to work in, the number of tasks, and the cores of the one worker.
"""

import sys
import time
from pathlib import Path

from hyperqueue import Job, LocalCluster
from hyperqueue.cluster import WorkerConfig


def seconds_to_run(directory: Path, tasks: int, cores: int) -> float:
    job = Job(default_workdir=directory)
    for _ in range(tasks):
        job.program(["/bin/sh", "-c", "true"])
    with LocalCluster(str(directory), WorkerConfig(cores=cores)) as cluster:
        client = cluster.client()
        warm_up = Job(default_workdir=directory)  # ends once the worker has joined
        warm_up.program(["true"])
        client.wait_for_jobs([client.submit(warm_up)])

        began = time.monotonic()
        client.wait_for_jobs([client.submit(job)])
        return time.monotonic() - began


if __name__ == "__main__":
    print(seconds_to_run(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
