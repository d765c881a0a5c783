"""Sums 1..101 in two tasks, which wait for the file DIR/go. Prints the sum, and stays until DIR/end exists."""

import os
import sys
import time

from pyspark import SparkContext

DIR = sys.argv[1]


def await_file(name):
    while not os.path.exists(os.path.join(DIR, name)):
        time.sleep(0.05)


def task(numbers):
    with open(os.path.join(DIR, "tasks"), "a") as tasks:
        print(os.environ["CONTAINER_ID"], file=tasks)
    await_file("go")
    return [sum(numbers)]


with SparkContext() as sc:
    print("sum:", sum(sc.parallelize(range(1, 102), 2).mapPartitions(task).collect()), flush=True)
    await_file("end")
