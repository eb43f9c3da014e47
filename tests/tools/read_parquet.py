"""Reads Parquet files and Arrow streams with other tools, and lists where they differ from TensorFlow's elements.

The request is a list of {"path", "elements", "hasFeatures"}, with elements as in tests/fixtures/README.md.
"""

import json
import sys
from itertools import pairwise

import duckdb
import ml_dtypes
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def array(tensor):
    if "strings" in tensor:
        return np.array([bytes.fromhex(item) for item in tensor["strings"]], object).reshape(tensor["shape"])
    name = tensor["dtype"].removeprefix("q")
    values = np.frombuffer(bytes.fromhex(tensor["hex"]), getattr(ml_dtypes, name, name)).reshape(tensor["shape"])
    if name.startswith("complex"):
        return np.stack([values.real, values.imag], -1)
    if hasattr(ml_dtypes, name):
        return values.astype(np.float32 if "float" in name else np.int8)
    return values


def plain(value, has_features):
    if value is None:
        return None
    if "tuple" in value:
        items = [plain(item, has_features) for item in value["tuple"]]
        # The only tuples among features are feature lists.
        return items if has_features else {str(index): item for index, item in enumerate(items)}
    if "optional" in value:
        return plain(value["optional"], has_features)
    if "ragged" in value:
        rows = array(value["ragged"]["values"]).tolist()
        for splits in reversed(value["ragged"]["rowSplits"]):
            rows = [rows[start:end] for start, end in pairwise(array(splits))]
        return rows
    if "dtype" in value:
        return array(value).tolist()
    return {key: plain(item, has_features) for key, item in value.get("dict", value.get("sparse")).items()}


def is_null(value):
    return value is None or (isinstance(value, dict) and all(map(is_null, value.values())))


def same(expected, actual, has_features):
    if actual is None or expected is None:
        return is_null(expected) and is_null(actual)
    if isinstance(expected, dict):
        return all(same(expected.get(key), actual.get(key), has_features) for key in {*expected, *actual})
    if isinstance(expected, list):
        actual = [actual] if has_features and not isinstance(actual, list) else actual
        return len(expected) == len(actual) and all(
            same(*pair, has_features) for pair in zip(expected, actual, strict=True)
        )
    # repr tells 1 from 1.0 and 0.0 from -0.0, and is the same for every NaN.
    return repr(expected) == repr(actual.encode() if isinstance(actual, str) else actual)


def with_pyarrow(path):
    return pq.read_table(path).to_pylist()


def as_arrow_stream(path):
    table = pa.ipc.open_stream(path).read_all()
    table.validate(full=True)
    return table.to_pylist()


def with_duckdb(path):
    # DuckDB renames columns that have no name, or whose names differ only in case.
    names = pq.read_schema(path).names
    return [dict(zip(names, row, strict=True)) for row in duckdb.read_parquet(path).fetchall()]


differences = []
for case in json.load(sys.stdin):
    has_features = case["hasFeatures"]
    elements = [plain(element, has_features) for element in case["elements"]]
    expected = [
        row if "dict" in (element or {}) else {"value": row}
        for element, row in zip(case["elements"], elements, strict=True)
    ]
    for read in (as_arrow_stream,) if case["path"].endswith(".arrow") else (with_pyarrow, with_duckdb):
        rows = read(case["path"])
        wrong = [pair for pair in zip(expected, rows, strict=False) if not same(*pair, has_features)]
        if wrong or len(rows) != len(expected):
            differences.append(f"{case['path']} {read.__name__}: {len(rows)} rows, {str(wrong[:1])[:1000]}")
json.dump(differences, sys.stdout)
