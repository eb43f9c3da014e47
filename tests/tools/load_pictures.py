"""Loads each of a list of folders with Hugging Face's `imagefolder`, and prints its columns."""

import json
import math
import os
import sys

import datasets

datasets.disable_progress_bars()


def plain(value):
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def load(folder):
    dataset = datasets.load_dataset("imagefolder", data_dir=folder, split="train")
    assert dataset[-1]["image"].format == "PNG"
    columns = dataset.cast_column("image", datasets.Image(decode=False))[:]
    columns["image"] = [os.path.basename(image["path"]) for image in columns["image"]]
    if "padding" in columns:
        columns["padding"] = [len(text) for text in columns["padding"]]
    return {name: [plain(value) for value in values] for name, values in columns.items()}


json.dump([load(folder) for folder in json.load(sys.stdin)], sys.stdout, default=repr)
