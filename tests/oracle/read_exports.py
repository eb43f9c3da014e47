"""Reads the files named as arguments with NumPy or the csv module, and prints them as JSON."""

import csv
import json
import sys
from typing import Any

import numpy as np


def read(path: str) -> Any:
    if path.endswith(".csv"):
        with open(path, newline="", encoding="utf-8") as file:
            return list(csv.reader(file, strict=True))
    array = np.load(path, allow_pickle=False)
    if array.dtype.kind == "S":
        return {"dtype": "string", "shape": array.shape, "strings": [item.hex() for item in array.ravel()]}
    return {"dtype": array.dtype.name, "shape": array.shape, "hex": array.tobytes().hex()}


print(json.dumps([read(path) for path in sys.argv[1:]]))
