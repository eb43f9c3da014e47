"""Writes the table in every input format, and checks outputs against it.

tables.py make INPUTS
tables.py check INPUTS [FORMAT PATH]...     fails unless each PATH holds the table's values, in its order
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from tfds_workloads import TABLE, table_records, write_folder  # isort: skip (it keeps TFDS offline)
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
import tensorflow as tf
from array_record.python.array_record_module import ArrayRecordReader
from tensorflow_peers import BATCH, BUILDER_ROWS, batches_of, table_of

SCHEMA = pa.schema(
    (key, pa.string() if key.startswith("text") else pa.from_numpy_dtype(feature.np_dtype))
    for key, feature in TABLE.items()
)


def read_array_record(path: Path) -> pa.Table:
    return table_of(tf.data.Dataset.from_tensor_slices(ArrayRecordReader(str(path)).read_all()).batch(BATCH))


READERS: dict[str, Callable[[Path], pa.Table]] = {
    "parquet": pq.read_table,
    "arrow": lambda path: pa.ipc.open_stream(path).read_all(),
    "jsonl": pyarrow.json.read_json,
    "tfrecord": lambda path: table_of(batches_of([path])),
    "tfds": lambda path: table_of(batches_of(sorted(path.rglob("*.tfrecord-*")))),
    "array-record": read_array_record,
}


def normalized(table: pa.Table) -> pa.Table:
    """Tools differ in the order of columns, in the width of a float from text, and in listing a single value."""
    columns = {name: table[name] for name in sorted(table.column_names)}
    values = {name: pc.list_flatten(each) if each.type.num_fields else each for name, each in columns.items()}
    return pa.table({name: each.cast(SCHEMA.field(name).type) for name, each in values.items()})


def make(inputs: Path) -> None:
    write_folder(inputs / "table", TABLE, table_records())
    shutil.copy(next((inputs / "table").glob("*.tfrecord*")), inputs / "table.tfrecord")
    table = normalized(READERS["tfrecord"](inputs / "table.tfrecord")).select(SCHEMA.names)
    pq.write_table(table, inputs / "table.parquet")
    pyarrow.csv.write_csv(table, inputs / "table.csv")
    with (inputs / "table.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist())


def check(inputs: Path, outputs: list[str]) -> None:
    expected = normalized(pq.read_table(inputs / "table.parquet"))
    for name, path in zip(outputs[::2], outputs[1::2], strict=True):
        wanted = expected.slice(0, BUILDER_ROWS) if Path(path).name == "parquet-tfds" else expected
        if not normalized(READERS[name](Path(path))).equals(wanted):
            sys.exit(f"{path} does not have the values of the table")


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(Path(sys.argv[2]))
    else:
        check(Path(sys.argv[2]), sys.argv[3:])
