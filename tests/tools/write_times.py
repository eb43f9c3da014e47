"""Writes tables with the same numbers, or the same moments, in different units. The request is their folder."""

import json
import sys
from datetime import datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

folder = json.load(sys.stdin)
for unit in ["ms", "us"]:
    time = pa.timestamp(unit)
    columns = {"at": pa.array([0, 1500], time), "all": pa.array([[], [1, 2]], pa.list_(time))}
    pq.write_table(pa.table(columns), f"{folder}/{unit}.parquet")
for name, unit, scale, last in [("coarse", "s", 0, 3), ("fine", "ns", 3, 3), ("other", "ms", 1, 4)]:
    moment, zoned = datetime(2020, 1, 1, 1, 2, last), pa.timestamp(unit, "UTC")
    table = pa.table(
        {
            "all": pa.array([[moment], None], pa.list_(zoned)),
            "at": pa.array([moment, None], pa.timestamp(unit)),
            "price": pa.array([Decimal(-last), None], pa.decimal128(9, scale)),
            "wait": pa.array([timedelta(seconds=last), None], pa.duration(unit)),
        }
    )
    with pa.ipc.new_file(f"{folder}/{name}.arrow", table.schema) as writer:
        writer.write_table(table)
json.dump(None, sys.stdout)
