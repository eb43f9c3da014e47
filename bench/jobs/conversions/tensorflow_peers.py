"""Conversions by TensorFlow, TFDS and ArrayRecord."""

import contextlib
import itertools
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfds_workloads import AUTOTUNE, TABLE, tfds  # isort: skip (it keeps TFDS offline)
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf
from array_record.python.array_record_module import ArrayRecordWriter
from timing import main

BATCH = 1024
# A builder's rate is steady, and the whole table would take it minutes. So its time on these rows is scaled up.
BUILDER_ROWS = 50_000
SPEC = {key: tf.io.FixedLenFeature([], tf.as_dtype(feature.np_dtype)) for key, feature in TABLE.items()}
LISTS = {tf.int64: "int64_list", tf.float32: "float_list", tf.string: "bytes_list"}


def batches_of(paths: list[Path]) -> tf.data.Dataset:
    return tf.data.TFRecordDataset([str(path) for path in paths], buffer_size=1 << 20).batch(BATCH)


def table_of(batches: tf.data.Dataset) -> pa.Table:
    parsed = batches.map(lambda batch: tf.io.parse_example(batch, SPEC), AUTOTUNE).prefetch(AUTOTUNE)
    return pa.Table.from_batches([pa.record_batch(batch) for batch in parsed.as_numpy_iterator()])


def rows_of(path: Path) -> Iterator[dict[str, Any]]:
    for batch in pq.ParquetFile(path).iter_batches(BATCH):
        yield from batch.to_pylist()


def parquet_to_tfrecord(inputs: Path, out: Path) -> None:
    lists = {key: LISTS[feature.dtype] for key, feature in SPEC.items()}
    with tf.io.TFRecordWriter(str(out)) as writer:
        for row in rows_of(inputs / "table.parquet"):
            example = tf.train.Example()
            features = example.features.feature
            for key, value in row.items():
                getattr(features[key], lists[key]).value.append(value.encode() if isinstance(value, str) else value)
            writer.write(example.SerializeToString())


def tfrecord_to_array_record(inputs: Path, out: Path) -> None:
    writer = ArrayRecordWriter(str(out), "group_size:1")
    for batch in batches_of([inputs / "table.tfrecord"]).prefetch(AUTOTUNE).as_numpy_iterator():
        for record in batch:
            writer.write(record)
    writer.close()


def parquet_to_tfds(inputs: Path, out: Path) -> float:
    class Table(tfds.core.GeneratorBasedBuilder):
        VERSION = tfds.core.Version("1.0.0")

        def _info(self) -> tfds.core.DatasetInfo:
            return tfds.core.DatasetInfo(builder=self, features=TABLE, disable_shuffling=True)

        def _split_generators(self, _: object) -> dict[str, Any]:
            return {"train": self._generate_examples()}

        def _generate_examples(self) -> Iterator[tuple[int, dict[str, Any]]]:
            return enumerate(itertools.islice(rows_of(inputs / "table.parquet"), BUILDER_ROWS))

    start = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        Table(data_dir=out).download_and_prepare(download_config=tfds.download.DownloadConfig(try_download_gcs=False))
    return (time.perf_counter() - start) * pq.read_metadata(inputs / "table.parquet").num_rows / BUILDER_ROWS


def tfds_to_parquet(inputs: Path, out: Path) -> None:
    pq.write_table(table_of(batches_of(sorted((inputs / "table").glob("*.tfrecord*")))), out)


if __name__ == "__main__":
    main(
        {
            "parquet-tfrecord": parquet_to_tfrecord,
            "tfrecord-array-record": tfrecord_to_array_record,
            "parquet-tfds": parquet_to_tfds,
            "tfds-parquet": tfds_to_parquet,
        }
    )
