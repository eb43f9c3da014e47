"""Has TensorFlow write datasets that the fixtures lack into a folder, and prints what it reads back from each."""

import collections
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tf_dump import dump

import tensorflow as tf
from tensorflow.python.data.experimental.ops import snapshot

Dataset = tf.data.Dataset
Optional = tf.experimental.Optional


def of_range(make: Callable[[tf.Tensor], Any], count: int = 7) -> Dataset:
    return Dataset.range(count).map(make)


def triangle(n: tf.Tensor) -> tf.RaggedTensor:
    return tf.ragged.range(tf.range(n))


def diagonal(n: tf.Tensor) -> tf.SparseTensor:
    return tf.sparse.from_dense(tf.eye(tf.cast(n, tf.int32), 3))


READABLE: dict[str, Callable[[], Dataset]] = {
    "ragged-batched-twice": lambda: of_range(triangle, 12).batch(2).batch(3),
    "ragged-int32-splits": lambda: of_range(lambda n: triangle(n).with_row_splits_dtype(tf.int32)).batch(3),
    "ragged-inner-dimensions": lambda: of_range(lambda n: tf.ones([n, 2, 3], tf.int8)).ragged_batch(3),
    "ragged-dense-to-int32": lambda: of_range(tf.range).ragged_batch(3, row_splits_dtype=tf.int32),
    "ragged-strings": lambda: of_range(lambda n: tf.strings.as_string(tf.range(n))).ragged_batch(4),
    "ragged-uniform": lambda: of_range(lambda n: tf.RaggedTensor.from_uniform_row_length(tf.range(2 * n), 2)).batch(2),
    "ragged-unbatched": lambda: of_range(triangle).batch(3).unbatch(),
    "ragged-no-rows": lambda: of_range(triangle).batch(3).map(lambda batch: batch[:0]),
    "sparse-batched": lambda: of_range(diagonal).batch(3),
    "sparse-batched-singly": lambda: of_range(diagonal, 4).batch(1).batch(1),
    "sparse-batched-by-three-twice": lambda: of_range(diagonal, 9).batch(3).batch(3),
    "sparse-strings": lambda: of_range(lambda n: tf.strings.split([tf.strings.as_string(n), ""]).to_sparse()).batch(2),
    "sparse-unbatched": lambda: of_range(diagonal).batch(3).unbatch(),
    "optional-sparse": lambda: of_range(lambda n: Optional.from_value((diagonal(n), None, n))),
    "optional-optional": lambda: of_range(lambda n: Optional.from_value(Optional.from_value({"a": n}))),
    "ordered-dict": lambda: of_range(lambda n: collections.OrderedDict(b=n, a=tf.cast(n, tf.float16), kind=n > 2)),
    "padded": lambda: of_range(lambda n: (tf.range(n), tf.strings.as_string(n))).padded_batch(3),
    "strings-varying": lambda: of_range(lambda n: tf.strings.as_string(tf.ones([n, 2]) / 3)),
    "complex-varying": lambda: of_range(lambda n: tf.complex(tf.ones([n, 2]), 2.0)),
    "empty-rows": lambda: of_range(lambda n: (tf.zeros([n, 0]), tf.zeros([0, n]))),
    "wide": lambda: of_range(lambda n: {f"k{index}": n + index for index in range(300)}),
}


def write_unreadable(folder: Path) -> None:
    """What TensorFlow itself cannot read back, or reads wrongly."""
    of_range(tf.range, 8).ragged_batch(2).batch(2).batch(2).save(str(folder / "batched-thrice"))
    Dataset.range(6).window(2).save(str(folder / "windows"))
    for _ in Dataset.range(6).apply(snapshot.legacy_snapshot(str(folder / "legacy"))):
        pass


class Masked(tf.experimental.ExtensionType):
    __name__ = "Masked"
    values: tf.Tensor
    mask: tf.Tensor


def write_python_classes(folder: Path) -> None:
    """Datasets whose specs hold classes that only Python can rebuild."""
    of_range(lambda n: Masked(n, n > 0), 2).save(str(folder / "extension-type"))
    slices = of_range(lambda n: tf.IndexedSlices(tf.fill([1, 2], n), tf.constant([3]), tf.constant([5, 2])), 2)
    slices.save(str(folder / "indexed-slices"))
    of_range(lambda n: tf.TensorArray(tf.int64, size=1).write(0, n), 2).save(str(folder / "tensor-array"))
    for _ in Dataset.range(3).cache(str(folder / "cache" / "data")):
        pass


def main(folder: Path) -> None:
    answers = {}
    for index, (name, make) in enumerate(READABLE.items()):
        compression = ("none", "gzip", "snappy", "zlib")[index % 4]
        make().save(str(folder / name), None if compression == "none" else compression.upper())
        answers[name] = dump("saved-dataset", folder / name, compression)
    write_unreadable(folder)
    (folder / "cache").mkdir()
    write_python_classes(folder)
    print(json.dumps(answers))


main(Path(json.load(sys.stdin)))
