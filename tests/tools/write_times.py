"""Writes Parquet files whose times are the same numbers in different units. The request is their folder."""

import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq

folder = json.load(sys.stdin)
for unit in ["ms", "us"]:
    time = pa.timestamp(unit)
    columns = {"at": pa.array([0, 1500], time), "all": pa.array([[], [1, 2]], pa.list_(time))}
    pq.write_table(pa.table(columns), f"{folder}/{unit}.parquet")
json.dump(None, sys.stdout)
