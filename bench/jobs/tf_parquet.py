"""Time TensorFlow with pyarrow, writing workloads as Parquet: tf_parquet.py OUT PATH… prints {name: best seconds}."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf
from tf_reading import ROUNDS, pipeline

ROW_GROUP_BYTES = 64 << 20


def column(values: np.ndarray) -> pa.Array:
    array = pa.array(values.reshape(-1))
    for size in reversed(values.shape[1:]):
        array = pa.FixedSizeListArray.from_arrays(array, size)
    return array


def table(batch: object) -> pa.Table:
    names = batch if isinstance(batch, dict) else {str(at): part for at, part in enumerate(tf.nest.flatten(batch))}
    return pa.table({name: column(values) for name, values in names.items()})


def seconds(dataset: tf.data.Dataset, out: str) -> float:
    start = time.perf_counter()
    tables = map(table, dataset.as_numpy_iterator())
    pending = [next(tables)]
    with pq.ParquetWriter(out, pending[0].schema) as writer:
        for each in tables:
            if len(pending) * each.nbytes >= ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(pending))
                pending.clear()
            pending.append(each)
        writer.write_table(pa.concat_tables(pending))
    return time.perf_counter() - start


if __name__ == "__main__":
    pipelines = {path.name: pipeline(path) for path in map(Path, sys.argv[2:])}
    print(json.dumps({name: min(seconds(p, sys.argv[1]) for _ in range(ROUNDS)) for name, p in pipelines.items()}))
