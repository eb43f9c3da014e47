"""Loads the exports in a folder with other programs, and prints what they give."""

import json
import os
import sys

import datasets
import pandas as pd
import pyarrow.json
import pyarrow.parquet as pq
from tfrecord.reader import tfrecord_loader

os.chdir(json.load(sys.stdin))
table = datasets.load_dataset("parquet", data_files="shards/*.parquet", split="train")
pictures = datasets.load_dataset("imagefolder", data_dir="pictures", split="train")
json.dump(
    {
        "parquet": table[:],
        "types": {field.name: str(field.type) for field in pq.read_schema("typed.parquet")},
        "parts": [
            {"rows": part.num_rows, "types": {field.name: str(field.type) for field in part.schema}}
            for part in map(pq.read_table, ["full-part.parquet", "empty-part.parquet"])
        ],
        "messages": pq.read_table("frames.parquet", columns=["timestampMicros", "cameras", "labels"]).to_pylist(),
        "pictures": [[row["image"].format, row["label"]] for row in pictures],
        "pyarrow": pyarrow.json.read_json("plain.jsonl").to_pydict(),
        "pandas": pd.read_json("plain.jsonl", lines=True).to_dict("list"),
        "indexed": [
            [int(row["id"][0]) for row in tfrecord_loader("rows", "rows.idx", shard=(part, 2))] for part in (0, 1)
        ],
    },
    sys.stdout,
)
