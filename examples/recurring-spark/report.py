"""Prints the seconds of the calls in each zone."""

import csv
import operator
import os
import sys

from pyspark import SparkContext

with open(sys.argv[1], newline="") as file:
    calls = [(zone, int(seconds)) for zone, seconds in csv.reader(file)]

with SparkContext() as sc:
    print("report for", os.environ["YARN_SCHEDULED_TIME"])
    for zone, seconds in sorted(sc.parallelize(calls, numSlices=2).reduceByKey(operator.add).collect()):
        print(f"{zone}: {seconds} s")
