"""Loads folders with TensorFlow Datasets, and answers what it finds in each. The request is JSON on standard input."""

import hashlib
import json
import sys
from pathlib import Path

from make_tfds import class_names, line, read, tfds, without_datasets  # isort: skip (it quiets TensorFlow first)
import numpy as np
import tensorflow as tf


def plain(value):
    """Bytes become Latin-1 text, and floats and large integers their exact text."""
    if isinstance(value, tf.RaggedTensor):
        return plain(value.to_list())
    if isinstance(value, tf.Tensor):
        return plain(value.numpy())
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, (float, complex)) or isinstance(value, int) and abs(value) > 2**53:
        return repr(value)
    return value if isinstance(value, (int, str)) else [plain(item) for item in value]


def classes(feature):
    if isinstance(feature, tfds.features.FeaturesDict):
        return {key: classes(field) for key, field in feature.items()}
    if isinstance(feature, tfds.features.Sequence):
        return [type(feature).__name__, classes(feature.feature)]
    return f"{type(feature).__name__} {np.dtype(feature.np_dtype).name} {list(feature.shape)}"


def digests(folder, splits):
    return {split: hashlib.sha256(b"".join(map(line, read(folder, split)))).hexdigest() for split in splits}


def loaded(folder, splits, how):
    """`folder` is the dataset's, and not that of a version."""
    where = {"name": folder.name, "data_dir": folder.parent}
    if how == "data_source":
        return {split: [plain(element) for element in tfds.data_source(**where, split=split)] for split in splits}
    config = tfds.ReadConfig(interleave_cycle_length=1, try_autocache=False)
    datasets = tfds.load(**where, split=splits, read_config=config, as_supervised=how == "supervised")
    return {split: [plain(without_datasets(each)) for each in datasets[at]] for at, split in enumerate(splits)}


def answer(folder, splits, how):
    info = tfds.builder_from_directory(next(folder.iterdir())).info
    return {
        "features": classes(info.features),
        "classNames": list(class_names(info.features)),
        "counts": {name: split.num_examples for name, split in info.splits.items()},
        "about": [info.name, str(info.version), info.description, info.citation],
        "splits": digests(next(folder.iterdir()), splits) if how == "digest" else loaded(folder, splits, how),
    }


def outcome(request):
    try:
        return answer(Path(request["folder"]), request["splits"], request["how"])
    except Exception as error:  # noqa: BLE001 (one folder must not hide the answers for the others)
        return {"error": repr(error)}


json.dump([outcome(request) for request in json.load(sys.stdin)], sys.stdout)
