"""Runs loader code: reads {name: [code, field]} as JSON, and prints the values of that field in each `dataset`."""

import json
import sys
from typing import Any


def run(code: str, field: str) -> list[Any]:
    scope: dict[str, Any] = {}
    exec(code, scope)
    dataset = scope["dataset"]
    if isinstance(dataset, list):
        return [element[field] for element in dataset]
    column = dataset[field]
    for method in ["to_pylist", "tolist"]:
        if hasattr(column, method):
            return getattr(column, method)()
    return list(column)


print(json.dumps({name: run(*case) for name, case in json.load(sys.stdin).items()}))
