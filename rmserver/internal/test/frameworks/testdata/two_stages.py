"""Runs a stage on one executor, waits for the test, and then shuffles between that executor and a new one."""

import socket
import sys
import time
from urllib.request import urlopen

from pyspark import SparkContext, SparkFiles

sc = SparkContext()
numbers = sc.parallelize(range(1, 1004), 2).cache()
numbers.count()

urlopen(sys.argv[1]).read()

scala = sc._jsc.sc()
scala.requestTotalExecutors(2, 0, getattr(sc._jvm.scala.collection.immutable, "Map$").__getattr__("MODULE$").empty())
while scala.getExecutorIds().size() < 2:
    time.sleep(0.1)


def weigh(partition):
    with open(SparkFiles.get("factor")) as file:
        factor = int(file.read())
    return [(n % 2, (n * factor, {socket.gethostname()})) for n in partition]


# A barrier stage runs its tasks at the same time, and so one on each executor.
sums = numbers.barrier().mapPartitions(weigh).reduceByKey(lambda a, b: (a[0] + b[0], a[1] | b[1]))
for parity, (total, hosts) in sorted(sums.collect()):
    print(parity, total, *sorted(hosts))
sc.stop()
