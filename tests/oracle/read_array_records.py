"""Reads a JSON list of ArrayRecord paths, and prints the options of each file and a digest of each of its records."""

import hashlib
import json
import sys
from typing import Any

import grain
from array_record.python.array_record_module import ArrayRecordReader


def describe(path: str) -> dict[str, Any]:
    source = grain.sources.ArrayRecordDataSource([path])
    backwards = [hashlib.sha256(source[index]).hexdigest() for index in reversed(range(len(source)))]
    return {"options": ArrayRecordReader(path).writer_options_string(), "digests": backwards[::-1]}


print(json.dumps([describe(path) for path in json.load(sys.stdin)]))
