"""Read what the package wrote with TensorFlow: a JSON list of tf_dump's arguments in, a list of results out."""

import json
import sys
from typing import Any

import tf_dump
import tensorflow as tf


def read_back(arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        result = tf_dump.dump(**arguments, limit=0)
        if arguments["kind"] == "saved-dataset":
            loaded = tf.data.Dataset.load(arguments["path"], None, tf_dump.COMPRESSIONS[arguments["compression"]])
            result["cardinality"] = int(loaded.cardinality())
        return result
    except Exception as error:  # One case's failure must not hide the others.
        return {"error": str(error)[:500]}


print(json.dumps([read_back(arguments) for arguments in json.load(sys.stdin)]))
