"""Reads each of a list of Parquet files with pyarrow, and prints its columns' types and values."""

import json
import sys

import pyarrow.parquet as pq

tables = map(pq.read_table, json.load(sys.stdin))
json.dump(
    [
        {"types": {field.name: str(field.type) for field in table.schema}, "columns": table.to_pydict()}
        for table in tables
    ],
    sys.stdout,
)
