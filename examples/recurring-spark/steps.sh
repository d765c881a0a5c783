# One run. Its container has rmserver on PATH, and a credential and a configuration for both launchers.
set -eu

# A stand-in for an extract: the zone and the seconds of each call.
rmserver run --name extract -- awk 'BEGIN { for (i = 0; i < 1000; i++) print (i % 3 ? "local" : "abroad") "," i % 600 }' >calls.csv

"$SPARK_HOME/bin/spark-submit" --master yarn --name aggregate --num-executors 1 report.py calls.csv
