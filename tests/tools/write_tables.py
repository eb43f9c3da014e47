"""Writes Parquet and Arrow files with the usual tools, and compares them with their copies as pyarrow reads both."""

import datetime as dt
import json
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

ROWS = 3000


def every_type():
    instant = dt.datetime(2024, 2, 29, 13, 5, 9, 123000)
    point = pa.struct([("x", pa.float32()), pa.field("name", pa.string(), nullable=False)])
    columns = {
        "bool": pa.array([True, None, False]),
        "uint64": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "int8": pa.array([-128, None, 127], pa.int8()),
        "half": pa.array([1.5, None, -0.0], pa.float16()),
        "double": pa.array([0.1, None, float("inf")]),
        "text": pa.array(["é", None, "more than twelve bytes"]),
        "large_text": pa.array(["a", None, ""], pa.large_string()),
        "viewed_text": pa.array(["a", None, "more than twelve bytes"], pa.string_view()),
        "bytes": pa.array([b"\xff", None, b"text"]),
        "fixed_bytes": pa.array([b"abc", None, b"\0\1\2"], pa.binary(3)),
        "uuid": pa.array([uuid.UUID(int=1).bytes, None, uuid.UUID(int=2**127).bytes], pa.uuid()),
        "category": pa.DictionaryArray.from_arrays(pa.array([0, None, 1], pa.int8()), ["low", "high"], ordered=True),
        "null": pa.nulls(3),
        "naive": pa.array([instant, None, dt.datetime(1, 1, 1)], pa.timestamp("us")),
        "zoned": pa.array([instant, None, dt.datetime(1969, 12, 31)], pa.timestamp("ms", "Asia/Tokyo")),
        "seconds": pa.array([-1, None, 2**33], pa.timestamp("s", "Europe/Paris")),
        "date": pa.array([instant.date(), None, dt.date(1600, 3, 1)]),
        "date64": pa.array([instant.date(), None, dt.date(1969, 1, 1)], pa.date64()),
        "time": pa.array([instant.time(), None, dt.time()], pa.time64("us")),
        "time32": pa.array([1, None, 86399], pa.time32("s")),
        "duration": pa.array([1500, None, -1], pa.duration("ms")),
        "decimal": pa.array([Decimal("-0.05"), None, Decimal("12345.60")], pa.decimal128(9, 2)),
        "wide_decimal": pa.array([Decimal(10**60), None, Decimal(-1)], pa.decimal256(70, 3)),
        "map": pa.array([[("a", 1), ("b", None)], None, []], pa.map_(pa.string(), pa.int32())),
        "holes": pa.array([[1, None], None, []], pa.list_(pa.int16())),
        "large_list": pa.array([[[1.5], []], None, [None]], pa.large_list(pa.list_(pa.float64()))),
        "embedding": pa.array([[1, 2], [3, None], [5, 6]], pa.list_(pa.float32(), 2)),
        "dates": pa.array([[instant.date()], None, []], pa.list_(pa.date32())),
        "points": pa.array([[{"x": 1, "name": "a"}, None], None, []], pa.list_(point)),
        "struct": pa.array([{"x": None, "name": ""}, None, {"x": 2, "name": "b"}], point),
    }
    return pa.table(columns).append_column(pa.field("required", pa.int64(), nullable=False), [[1, 2, 3]])


def numbered():
    return pa.table(
        {
            "id": range(ROWS),
            "name": [None if row % 7 == 0 else f"name {row % 100}" for row in range(ROWS)],
            "steps": [[{"at": step} for step in range(row % 5)] for row in range(ROWS)],
        }
    )


def write_stream(path, batches, **options):
    with pa.ipc.new_stream(path, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write_batch(batch)


def write(folder):
    import duckdb
    import polars

    typed, table = every_type(), numbered()
    pq.write_table(typed, folder / "types.parquet")
    pyarrow.feather.write_feather(typed, folder / "types.arrow")
    for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        for version in ["1.0", "2.0"]:
            small_pages = {"data_page_size": 500, "write_batch_size": 64, "data_page_version": version}
            path = folder / f"numbered-{codec}-{version}.parquet"
            pq.write_table(table, path, compression=codec, row_group_size=1700, **small_pages)
    for codec in ["uncompressed", "lz4", "zstd"]:
        pyarrow.feather.write_feather(table, folder / f"numbered-{codec}.feather", compression=codec, chunksize=1700)
        polars.from_arrow(table).write_ipc(folder / f"numbered-polars-{codec}.arrow", compression=codec)
    write_stream(folder / "numbered.arrows", table.to_batches(700))
    write_stream(folder / "numbered-legacy.arrow", table.to_batches(700), use_legacy_format=True)
    polars.from_arrow(table).write_parquet(folder / "numbered-polars.parquet")
    categories = polars.from_arrow(table).with_columns(polars.col("name").cast(polars.Categorical))
    categories.write_ipc(folder / "numbered-categories.arrow")
    table.to_pandas().to_parquet(folder / "numbered-pandas.parquet")
    duckdb.from_arrow(table).write_parquet(str(folder / "numbered-duckdb.parquet"))
    others = "interval 14 months as span, uuid '00000000-0000-0000-0000-000000000007' as id, '[1]'::json as document"
    duckdb.sql(f"select {others}, 1.5::decimal(4, 1) as price").write_parquet(str(folder / "duckdb.parquet"))
    pq.write_table(typed.select(["zoned"]), folder / "int96.parquet", use_deprecated_int96_timestamps=True)
    pq.write_table(typed.select(["naive"]), folder / "distant.parquet", use_deprecated_int96_timestamps=True)

    words = [pa.record_batch({"word": pa.array(words).dictionary_encode()}) for words in (["a"], ["a", "b"], ["c"])]
    write_stream(folder / "dictionaries.arrows", words, emit_dictionary_deltas=True)
    layouts = {
        "runs": pa.RunEndEncodedArray.from_arrays([2, 3], ["a", None]),
        "views": pa.ListViewArray.from_arrays([1, 0, 0], [2, 1, 0], [1, 2, 3]),
        "pairs": pa.array([[1, 2], None, [5, 6]], pa.list_(pa.int8(), 2)),
    }
    write_stream(folder / "layouts.arrows", [pa.record_batch(layouts)])

    by_folder = pa.table({"id": [0, 1, 2], "year": [2023, 2024, 2024], "city": ["a/b=c", None, "007"]})
    pq.write_to_dataset(by_folder, folder / "by-folder", partition_cols=["year", "city"])
    pq.write_metadata(by_folder.schema, folder / "by-folder" / "_common_metadata")
    schemas = {
        "a": {"id": pa.array([1], pa.int32()), "score": [2], "tags": [[]]},
        "b": {"score": [0.5], "id": [2**40], "tags": [["x"]], "note": ["new"]},
        "ms": {"at": pa.array([1500], pa.timestamp("ms"))},
        "ns": {"at": pa.array([7], pa.timestamp("ns"))},
        "text": {"id": ["1"]},
        "inexact": {"score": [2**53 + 1]},
    }
    for name, columns in schemas.items():
        pq.write_table(pa.table(columns), folder / f"schema-{name}.parquet")

    zeros = pa.table({"zeros": [bytes(40 << 20)]})
    pq.write_table(zeros, folder / "bomb.parquet", compression="zstd", write_statistics=False)
    pyarrow.feather.write_feather(zeros, folder / "bomb.arrow", compression="zstd")
    checked = {"compression": "none", "use_dictionary": False, "write_page_checksum": True, "row_group_size": 1000}
    pq.write_table(table.select(["id"]), folder / "checksums.parquet", **checked)
    wide = {"id": range(20_000), "payload": [row.to_bytes(4) * 50 for row in range(20_000)]}
    pq.write_table(pa.table(wide), folder / "wide.parquet", compression="none", row_group_size=2000)
    pyarrow.feather.write_feather(pa.table(wide), folder / "wide.arrow", compression="uncompressed", chunksize=2000)
    step = {"reward": 0.5, "observation": {"image": b"", "state": [1, 2]}}
    episodes = [
        {"steps": [{**step, "observation": {"image": row.to_bytes(4) * 500, "state": [row]}}, None, step], "id": row}
        for row in range(1000)
    ]
    pq.write_table(pa.Table.from_pylist(episodes), folder / "episodes.parquet", compression="none")
    pyarrow.feather.write_feather(pa.Table.from_pylist(episodes), folder / "episodes.arrow")
    pq.write_table(pa.table({"steps": [[{"other": 1}, None]], "id": [1000]}), folder / "other-episodes.parquet")
    return table.to_pylist()


def read(path):
    if path.endswith(".parquet"):
        return pq.read_table(path)
    is_file = Path(path).read_bytes().startswith(b"ARROW1")
    return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(path).read_all()


def differences(first, second):
    """Names the columns whose values differ, and those whose types do."""
    a, b = read(first), read(second)
    assert a.column_names == b.column_names
    return {
        "values": [name for name in a.column_names if a[name].to_pylist() != b[name].to_pylist()],
        "types": [name for name in a.column_names if not a.field(name).equals(b.field(name))],
    }


request = json.load(sys.stdin)
if "folder" in request:
    json.dump(write(Path(request["folder"])), sys.stdout)
else:
    json.dump([differences(*pair) for pair in request["pairs"]], sys.stdout)
