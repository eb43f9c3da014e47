"""Reads each of a list of Parquet files with pyarrow, and prints its columns' types and values."""

import json
import math
import sys

import pyarrow.parquet as pq


def plain(columns):
    def name(value):
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    return {key: [name(value) for value in values] for key, values in columns.items()}


tables = map(pq.read_table, json.load(sys.stdin))
json.dump(
    [
        {"types": {field.name: str(field.type) for field in table.schema}, "columns": plain(table.to_pydict())}
        for table in tables
    ],
    sys.stdout,
    default=bytes.hex,
)
