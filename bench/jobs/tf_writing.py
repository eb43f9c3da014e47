"""Time TensorFlow's writers on data in memory: tf_writing.py OUT WORKLOAD… prints {name: best seconds}."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import tensorflow as tf

PASSES = 2
Write = Callable[[str], None]


def dataset_writer(source: Path, compression: str | None) -> Write:
    stored = tf.data.Dataset.load(str(source), None, compression, lambda shards: shards.flat_map(lambda shard: shard))
    columns = next(iter(stored.batch(stored.cardinality())))
    dataset = tf.data.Dataset.from_tensor_slices(columns)
    return lambda target: dataset.save(target, compression=compression)


def example_writer(source: Path, compression: str | None) -> Write:
    records = next(iter(tf.data.TFRecordDataset(str(source), compression).batch(1 << 20)))
    dtypes = {"int": tf.int64, "float": tf.float32, "text": tf.string}
    names = tf.train.Example.FromString(records[0].numpy()).features.feature
    parsed = tf.io.parse_example(records, {n: tf.io.FixedLenFeature([], dtypes[n.split("_")[0]]) for n in names})
    ints, floats, texts = (
        [(name, column.numpy().tolist()) for name, column in parsed.items() if column.dtype == dtype]
        for dtype in dtypes.values()
    )

    def write(target: str) -> None:
        with tf.io.TFRecordWriter(target, compression) as writer:
            for row in range(len(records)):
                # Filling one message in place is faster than the usual nest of constructors.
                example = tf.train.Example()
                feature = example.features.feature
                for name, column in ints:
                    feature[name].int64_list.value.append(column[row])
                for name, column in floats:
                    feature[name].float_list.value.append(column[row])
                for name, column in texts:
                    feature[name].bytes_list.value.append(column[row])
                writer.write(example.SerializeToString())

    return write


def best_seconds(source: Path, out: Path) -> float:
    data, packing = source.name.split("-")
    make_writer = example_writer if data == "examples" else dataset_writer
    write = make_writer(source, None if packing == "none" else packing.upper())
    seconds = []
    for number in range(PASSES):
        start = time.perf_counter()
        write(str(out / f"{source.name}.{number}"))
        seconds.append(time.perf_counter() - start)
    return min(seconds)


if __name__ == "__main__":
    print(json.dumps({path.name: best_seconds(path, Path(sys.argv[1])) for path in map(Path, sys.argv[2:])}))
