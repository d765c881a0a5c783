"""Fails on the driver, before it needs Spark."""

raise ValueError("no tariff for the zone 17")
