"""Fails on the driver, with a number that an executor has worked out."""

from pyspark import SparkContext

zone = SparkContext().parallelize([8, 9], 1).sum()
raise ValueError(f"no tariff for the zone {zone}")
