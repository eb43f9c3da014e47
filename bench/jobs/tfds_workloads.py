"""Workloads for declared features, TFDS and ArrayRecord, and the time that Python's best tools take on them.

    tfds_workloads.py make DIR
    tfds_workloads.py time DIR      prints {name: best seconds}

Needs tensorflow-cpu, tensorflow-datasets, array-record, importlib_resources and pillow.
"""

from __future__ import annotations

import itertools
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from make_tfds import F, decoders, random_value, tfds  # isort: skip (it keeps TFDS offline)
import numpy as np
import tensorflow as tf
from array_record.python.array_record_module import ArrayRecordReader, ArrayRecordWriter

ROUNDS = 2
AUTOTUNE = tf.data.AUTOTUNE
RNG = np.random.default_rng(1)
KINDS = (("int", 8, np.int64), ("float", 8, np.float32), ("text", 4, np.str_))
TABLE = F.FeaturesDict({f"{kind}_{k}": dtype for kind, n, dtype in KINDS for k in range(n)})
STEP = F.FeaturesDict(
    {
        "action": F.Tensor(shape=(7,), dtype=np.float32),
        "reward": np.float32,
        "is_last": np.bool_,
        "instruction": F.Text(),
        "observation": {
            "state": F.Tensor(shape=(14,), dtype=np.float32),
            "image": F.Image(shape=(64, 64, 3), encoding_format="jpeg"),
        },
    }
)
EPISODES = F.FeaturesDict({"steps": F.Dataset(STEP)})
PIXELS = F.FeaturesDict({"pixels": F.Tensor(shape=(32, 32, 3), dtype=np.uint8, encoding="bytes"), "label": np.int64})


def records(features: Any, row: Callable[[], Any], distinct: int, count: int) -> Iterator[bytes]:
    return itertools.islice(itertools.cycle([features.serialize_example(row()) for _ in range(distinct)]), count)


def write_folder(folder: Path, features: Any, rows: Iterable[bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tf.io.TFRecordWriter(str(folder / f"{folder.name}-train.tfrecord-00000-of-00001")) as writer:
        count = sum(writer.write(row) is None for row in rows)
    features.save_config(str(folder))
    info = {
        "name": folder.name,
        "version": "1.0.0",
        "fileFormat": "tfrecord",
        "splits": [{"name": "train", "shardLengths": [str(count)]}],
    }
    (folder / "dataset_info.json").write_text(json.dumps(info))


def table_records() -> list[bytes]:
    return list(records(TABLE, lambda: random_value(RNG, TABLE), 20_000, 200_000))


def make(root: Path) -> None:
    def step() -> dict[str, Any]:
        value = random_value(RNG, STEP)
        value["observation"]["image"] = RNG.integers(0, 64, (64, 64, 3), np.uint8)
        return value

    def picture() -> dict[str, Any]:
        return {"pixels": RNG.integers(0, 256, (32, 32, 3), np.uint8), "label": int(RNG.integers(10))}

    table = table_records()
    write_folder(root / "table", TABLE, table)
    write_folder(
        root / "episodes", EPISODES, records(EPISODES, lambda: {"steps": [step() for _ in range(50)]}, 10, 1000)
    )
    write_folder(root / "pixels", PIXELS, records(PIXELS, picture, 500, 50_000))
    writer = ArrayRecordWriter(str(root / "table.array_record"), "group_size:1")
    for row in table:
        writer.write(row)
    writer.close()


def jobs(root: Path) -> dict[str, Callable[[], object]]:
    def drain(dataset: tf.data.Dataset) -> Callable[[], object]:
        prefetched = dataset.prefetch(AUTOTUNE)
        return lambda: sum(1 for _ in prefetched)

    def from_tfds(name: str, **options: Any) -> tf.data.Dataset:
        builder = tfds.builder_from_directory(root / name)
        return builder.as_dataset(
            "train",
            decoders=decoders(builder.info.features),
            read_config=tfds.ReadConfig(try_autocache=False),
            **options,
        )

    def parsed(name: str, features: dict[str, Any]) -> tf.data.Dataset:
        files = tf.data.TFRecordDataset(str(next((root / name).glob("*.tfrecord*"))), buffer_size=1 << 20)
        spec = {key: tf.io.FixedLenFeature([], dtype) for key, dtype in features.items()}
        return files.batch(1024).map(lambda batch: tf.io.parse_example(batch, spec), AUTOTUNE)

    pixels = parsed("pixels", {"pixels": tf.string, "label": tf.int64})
    return {
        "tfds-table": drain(from_tfds("table", batch_size=1024)),
        "tfds-episodes": drain(from_tfds("episodes").flat_map(lambda episode: episode["steps"].batch(1000))),
        "raw-pixels": drain(
            pixels.map(
                lambda b: (tf.reshape(tf.io.decode_raw(b["pixels"], tf.uint8), [-1, 32, 32, 3]), b["label"]), AUTOTUNE
            )
        ),
        "array-record": lambda: ArrayRecordReader(str(root / "table.array_record")).read_all(),
    }


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


if __name__ == "__main__":
    command, directory = sys.argv[1], Path(sys.argv[2])
    if command == "make":
        make(directory)
    else:
        print(json.dumps({name: min(seconds(job) for _ in range(ROUNDS)) for name, job in jobs(directory).items()}))
