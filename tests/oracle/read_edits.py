"""Loads TFDS folders and Parquet files for edits.test.js, and works out with NumPy what each edit should give."""

import json
import sys

import numpy as np
import pyarrow.parquet as pq
import tensorflow_datasets as tfds


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [plain(item) for item in value]


def load(folder, split):
    builder = tfds.builder_from_directory(folder)
    dataset = builder.as_dataset(split=split, read_config=tfds.ReadConfig(interleave_cycle_length=1))
    return [plain(element) for element in tfds.as_numpy(dataset)]


def classes(original, parts):
    labels = np.array([element["label"] for element in load(original, "train")])
    values, counts = np.unique(np.where(labels == 2, 0, labels), return_counts=True)
    found = {part: np.array([element["label"] for element in load(parts, part)]) for part in ["train", "val", "test"]}
    return {
        "names": tfds.builder_from_directory(parts).info.features["label"].names,
        "totals": counts.tolist(),
        "counts": {part: [int(np.sum(each == value)) for value in values] for part, each in found.items()},
    }


def pictures(repeated, unique):
    def images(folder):
        return [json.dumps(element["image"]) for element in load(folder, "train")]

    return [images(unique), list(dict.fromkeys(images(repeated)))]


def robot(original, smaller, steps, table):
    episodes = load(original, "train")
    rows = [
        {**episode, "steps": step, "parent_index": parent, "item_index": item}
        for parent, episode in enumerate(episodes)
        for item, step in enumerate(episode["steps"])
    ]
    kept = [episode for episode in load(original, "train") if any(s["language_instruction"] for s in episode["steps"])]
    for step in (step for episode in kept for step in episode["steps"]):
        del step["observation"]["image"]
    actions = [[row["parent_index"], row["steps"]["action"]] for row in pq.read_table(table).to_pylist()]
    return {
        "smaller": [load(smaller, "train"), kept],
        "steps": [load(steps, "train"), rows],
        "table": [actions, [[row["parent_index"], row["steps"]["action"]] for row in rows]],
    }


request = json.load(sys.stdin)
json.dump({job.__name__: job(*request[job.__name__]) for job in [classes, pictures, robot]}, sys.stdout)
