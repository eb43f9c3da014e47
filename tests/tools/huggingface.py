"""Loads folders with Hugging Face's `datasets`, and writes files as it and pyarrow do. It answers one JSON request."""

import glob
import json
import os
import subprocess
import sys
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Array2D, Audio, ClassLabel, Dataset, DatasetDict, Features, Image, List, Value

datasets.disable_progress_bars()
request = json.load(sys.stdin)
os.chdir(request["folder"])
PNG, WAV = bytes.fromhex(request["png"]), bytes.fromhex(request["wav"])


def describe(feature):
    if isinstance(feature, dict):
        return {name: describe(inner) for name, inner in feature.items()}
    if isinstance(feature, List):
        return [describe(feature.feature)]
    if isinstance(feature, ClassLabel):
        return {"names": feature.names}
    return feature.dtype if isinstance(feature, Value) else type(feature).__name__


def load(path):
    is_folder = os.path.isdir(path)
    splits = datasets.load_dataset(path) if is_folder else datasets.load_dataset("parquet", data_files=path)
    train = splits["train"]
    first = sorted(glob.glob(f"{path}/data/train-*"))[0] if is_folder else path
    footer = pq.read_metadata(first)
    return {
        "counts": {name: len(split) for name, split in splits.items()},
        "features": describe(train.features),
        "rows": train.data.slice(0, 3).to_pylist(),
        "format": train.select_columns("image")[0]["image"].format if train.features.get("image") == Image() else None,
        "rowGroups": [footer.row_group(group).num_rows for group in range(footer.num_row_groups)],
    }


def write_inputs():
    def file(content, path=None):
        return {"bytes": content, "path": path}

    Path("b.png").write_bytes(PNG)
    features = Features(
        image=Image(),
        sound=Audio(sampling_rate=8000),
        label=ClassLabel(names=["cat", "dog"]),
        objects=List({"crop": Image(), "kind": ClassLabel(names=["ear", "tail"])}),
        grid=Array2D((1, 2), "int32"),
    )
    rows = [
        {"image": file(PNG), "sound": file(WAV), "label": 1, "objects": [], "grid": [[1, 2]]},
        {
            "image": file(None, "b.png"),
            "sound": file(WAV),
            "label": 0,
            "objects": [{"crop": file(PNG, "ear.png"), "kind": 0}],
            "grid": [[3, 4]],
        },
    ]
    table = pa.Table.from_pylist(rows, features.arrow_schema.set(4, pa.field("grid", pa.list_(pa.list_(pa.int32())))))
    dataset = Dataset(datasets.table.table_cast(table, features.arrow_schema))
    dataset.to_parquet("new.parquet")
    with pa.ipc.new_file("new.arrow", dataset.data.schema) as writer:
        writer.write_table(dataset.data.table)
    DatasetDict(train=dataset.select([0])).save_to_disk("saved")

    # Before `datasets` 4, a `Sequence` of a dict was stored as a dict of lists.
    label = {"num_classes": 2, "names": ["no", "yes"], "names_file": None, "id": None, "_type": "ClassLabel"}
    old = {
        "tags": {"feature": label, "length": -1, "id": None, "_type": "Sequence"},
        "objects": {"feature": {"kind": label, "crop": {"id": None, "_type": "Image"}}, "_type": "Sequence"},
        "turns": [{"good": label}],
    }
    table = pa.table(
        {"tags": [[0, 1]], "objects": [{"kind": [1], "crop": [file(PNG, "a.png")]}], "turns": [[{"good": 1}]]}
    )
    metadata = {"huggingface": json.dumps({"info": {"features": old}})}
    pq.write_table(table.replace_schema_metadata(metadata), "old.parquet")

    os.mkdir("disagreeing")
    for number, names in enumerate([["cat", "dog"], ["dog", "cat"]]):
        labels = Dataset.from_dict({"label": [0]}, Features(label=ClassLabel(names=names)))
        labels.to_parquet(f"disagreeing/{number}.parquet")


def edit_own_files():
    """pyarrow keeps a table's metadata through every one of these changes."""
    table = pq.read_table("tensors.parquet")

    def replace(name, values):
        return table.set_column(table.schema.get_field_index(name), name, values)

    edits = {
        "cast": replace("pair", pa.array([[0.5, 1.5], [2.5, 3.5]])),
        "longer": replace("pair", pa.array([[1, 2, 3], None], table["pair"].type)),
        "uneven-pairs": replace("pair", pa.array([[1], [2, 3, 4]], table["pair"].type)),
        "reversed": table.take([1, 0]),
        "finer": replace("half", pa.array([1.0009765625, 2], pa.float32())),
        "added": table.drop_columns("half").append_column("a", pa.array(["x", "y"])),
    }
    for name, edited in edits.items():
        assert b"tfdata" in edited.schema.metadata
        pq.write_table(edited, f"{name}.parquet")

    table = pq.read_table("labels.parquet")
    metadata = table.schema.metadata
    renamed = metadata[b"huggingface"].replace(b'"cat"', b'"lynx"')
    pq.write_table(table.replace_schema_metadata({**metadata, b"huggingface": renamed}), "renamed.parquet")
    pq.write_table(replace("label", table["label"].cast(pa.string())), "text-labels.parquet")


def convert_unusual_layout():
    """Spark writes required fields, and Polars large lists. `datasets` loads neither as an `Image`, nor any map."""
    shot = pa.struct([pa.field("image", pa.large_binary(), False), pa.field("time", pa.time64("us"), False)])
    shots = pa.array([[{"image": PNG, "time": 5}]], pa.large_list(shot))
    counts = pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int32()))
    pq.write_table(pa.table({"shots": shots, "counts": counts}), "layout.parquet")
    command = [request["command"], "convert", "layout.parquet", "layout", "--to", "huggingface"]
    subprocess.run(command, check=True, capture_output=True)


write_inputs()
edit_own_files()
convert_unusual_layout()
json.dump(
    {path: load(path) for path in request["load"]},
    sys.stdout,
    default=lambda value: value.hex() if isinstance(value, bytes) else str(value),
)
