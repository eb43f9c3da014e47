"""Answer a JSON request with ml_dtypes' rounding and TensorFlow's padding, in the corpus's JSON form."""

import json
import sys
from typing import Any

import tf_dump
import ml_dtypes
import numpy as np
import tensorflow as tf


def tensor(stored: dict[str, Any]) -> tf.Tensor:
    if "strings" in stored:
        flat = tf.constant([bytes.fromhex(item) for item in stored["strings"]], tf.string)
    else:
        flat = np.frombuffer(bytes.fromhex(stored["hex"]), tf.as_dtype(stored["dtype"]).as_numpy_dtype)
    return tf.reshape(flat, stored["shape"])


def rounded(dtype: str, values: dict[str, Any]) -> str:
    with np.errstate(all="ignore"):
        return tensor(values).numpy().astype(getattr(ml_dtypes, dtype, dtype)).tobytes().hex()


def padded(value: dict[str, Any], fill: dict[str, Any], shape: list[int] | None) -> Any:
    if parts := value.get("ragged"):
        ragged = tf.RaggedTensor.from_nested_row_splits(tensor(parts["values"]), list(map(tensor, parts["rowSplits"])))
        return tf_dump.value_json(ragged.to_tensor(tensor(fill), shape=shape))
    indices, values, dense_shape = (tensor(value["sparse"][key]) for key in ("indices", "values", "denseShape"))
    return tf_dump.value_json(tf.sparse.to_dense(tf.SparseTensor(indices, values, shape or dense_shape), tensor(fill)))


request = json.load(sys.stdin)
answer = {
    "rounded": [rounded(**each) for each in request["round"]],
    "padded": [padded(**each) for each in request["pad"]],
}
print(json.dumps(answer))
