"""A small job with one shuffle. It writes its result to the file that it is given."""

import sys
from operator import add
from pathlib import Path

from pyspark import SparkContext

with SparkContext() as spark:
    by_parity = spark.parallelize(range(1, 101), 2).keyBy(lambda n: n % 2).reduceByKey(add)
    Path(sys.argv[1]).write_text(str(sorted(by_parity.collect())))
