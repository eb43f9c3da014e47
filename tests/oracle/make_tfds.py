"""Writes TensorFlow Datasets (TFDS) folders with TFDS, and what TFDS reads back from each.

    make_tfds.py OUT                      the cases below
    make_tfds.py OUT --catalog NAME...    the real features of catalog datasets, with random values
    make_tfds.py OUT --answer CASE        only the answers, for a folder that something else wrote

Needs tensorflow-cpu, tensorflow-datasets, array-record, pillow and importlib_resources.
The layout of a case is in tests/fixtures/README.md. Nothing is downloaded.
"""

from __future__ import annotations

import argparse
import hashlib
import io
import json
import os
import shutil
import tempfile
import wave
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

os.environ["NO_GCE_CHECK"] = "true"

from tf_dump import line, value_json  # isort: skip (it quiets TensorFlow first)
import numpy as np
import tensorflow as tf
import tensorflow_datasets as tfds

tfds.core.utils.gcs_utils._is_gcs_disabled = True
tfds.disable_progress_bar()

F = tfds.features
Feature = F.FeatureConnector
Rows = Mapping[str, list[Any]]


def children(feature: Feature) -> Mapping[str, Feature] | None:
    while isinstance(feature, F.Sequence):
        feature = feature.feature
    return feature._feature_dict if isinstance(feature, F.FeaturesDict) else None


def is_encoded(feature: Feature) -> bool:
    """Whether it holds the bytes of a picture or sound file, which are left undecoded."""
    while isinstance(feature, F.Sequence):
        feature = feature.feature
    if isinstance(feature, F.Image):
        return feature.np_dtype != np.float32
    return isinstance(feature, F.Audio) and feature._lazy_decode


def decoders(feature: Feature) -> Any:
    fields = children(feature)
    if fields is None:
        return tfds.decode.SkipDecoding() if is_encoded(feature) else None
    found = {name: decoders(field) for name, field in fields.items()}
    return {name: decoder for name, decoder in found.items() if decoder} or None


def stack(spec: Any, *items: Any) -> Any:
    """One leaf of a nested dataset's items, with a new first dimension."""
    if isinstance(spec, tf.TensorSpec) and None in spec.shape[1:].as_list():
        ragged_axes = max(axis + 1 for axis, size in enumerate(spec.shape) if size is None)
        rows = [item.numpy().tolist() for item in items]
        return tf.ragged.constant(rows, spec.dtype, ragged_rank=ragged_axes, inner_shape=spec.shape[ragged_axes:])
    if isinstance(spec, tf.RaggedTensorSpec) or spec.shape[:1].as_list() == [None]:
        lengths = tf.constant([item.shape[0] for item in items], tf.int64)
        empty = tf.zeros([0, *spec.shape[1:]], spec.dtype) if not items else None
        return tf.RaggedTensor.from_row_lengths(tf.concat(items, 0) if items else empty, lengths)
    return tf.stack(items) if items else tf.zeros([0, *spec.shape], spec.dtype)


def without_datasets(value: Any) -> Any:
    if isinstance(value, tf.data.Dataset):
        return tf.nest.map_structure(stack, value.element_spec, *value)
    if isinstance(value, Mapping):
        return {key: without_datasets(item) for key, item in value.items()}
    return value


def read(folder: Path, split: str) -> list[Any]:
    """The elements of a split, in the order of its files."""
    builder = tfds.builder_from_directory(folder)
    config = tfds.ReadConfig(interleave_cycle_length=1, try_autocache=False)
    dataset = builder.as_dataset(split, read_config=config, decoders=decoders(builder.info.features))
    return [value_json(without_datasets(element)) for element in dataset]


def class_names(feature: Feature, path: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    while isinstance(feature, F.Sequence):
        feature = feature.feature
    label = feature._class_label if isinstance(feature, F.LabeledImage) else feature
    if isinstance(label, F.ClassLabel) and label._int2str:
        yield {"path": list(path), "names": label.names}
    for name, field in sorted((children(feature) or {}).items()):
        yield from class_names(field, (*path, name))


def build(root: Path, name: str, features: Feature, rows: Rows, shards: int, file_format: str, config: str) -> Path:
    class MadeUp(tfds.core.GeneratorBasedBuilder, skip_registration=True):
        VERSION = tfds.core.Version("1.0.0")
        BUILDER_CONFIGS = [tfds.core.BuilderConfig(name=config)] if config else []

        def _info(self) -> tfds.core.DatasetInfo:
            return tfds.core.DatasetInfo(builder=self, features=features, description="Made-up values.")

        def _split_generators(self, dl_manager: Any) -> Any:
            return {split: self._generate_examples(split) for split in rows}

        def _generate_examples(self, split: str) -> Any:
            return enumerate(rows[split])

    MadeUp.name = name
    builder = MadeUp(data_dir=root, file_format=file_format)
    builder.download_and_prepare(
        download_config=tfds.download.DownloadConfig(try_download_gcs=False, num_shards=shards)
    )
    shutil.rmtree(root / "downloads", ignore_errors=True)
    return Path(builder.data_dir)


def write_case(
    out: Path,
    case: str,
    about: str,
    features: Feature,
    rows: Rows,
    *,
    shards: int = 1,
    slices: tuple[str, ...] = (),
    file_format: str = "tfrecord",
    config: str = "",
    edit: Callable[[Path], None] | None = None,
) -> None:
    root, name = out / case, case.replace("-", "_")
    shutil.rmtree(root, ignore_errors=True)
    folder = build(root, name, features, rows, shards, file_format, config)
    if edit:
        edit(folder)
    with tempfile.TemporaryDirectory() as scratch:
        # TFDS's tf.data reader takes no ArrayRecord files, so a twin in TFRecord files gives the answers.
        twin = (
            folder
            if file_format == "tfrecord"
            else build(Path(scratch), name, features, rows, shards, "tfrecord", config)
        )
        write_answers(root, folder, twin, about, slices)


def write_answers(root: Path, folder: Path, twin: Path, about: str, slices: tuple[str, ...] = ()) -> None:
    info = tfds.builder_from_directory(folder).info
    splits = {}
    for split in (*sorted(info.splits), *slices):
        elements = read(twin, split)
        first = [element for element in elements[:1] if len(json.dumps(element)) < 8000 and split not in slices]
        digest = hashlib.sha256(b"".join(map(line, elements))).hexdigest()
        splits[split] = {"count": len(elements), "elements": first, "sha256": digest}
    expected = {
        "about": about,
        "entry": str(folder.relative_to(root)),
        "tfds": tfds.__version__,
        "name": info.name,
        "fileFormat": info.file_format.value if info.file_format else "tfrecord",
        "splitNames": sorted(info.splits),
        "splits": splits,
        "classNames": list(class_names(info.features)),
    }
    (root / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")


def random_array(rng: np.random.Generator, shape: Any, dtype: Any) -> np.ndarray:
    shape, dtype = [int(rng.integers(1, 4)) if size is None else size for size in shape], np.dtype(dtype)
    if dtype.kind in "OSU":
        words = ["", "a", "näive", "東京", "two words"]
        return np.array(rng.choice(words, shape).tolist(), dtype=object)
    if dtype.kind == "b":
        return np.asarray(rng.integers(0, 2, shape), dtype)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    return np.asarray(rng.normal(size=shape), dtype)


def wav_file(rng: np.random.Generator) -> io.BytesIO:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(random_array(rng, [40], np.int16).tobytes())
    return io.BytesIO(file.getvalue())


def random_value(rng: np.random.Generator, feature: Feature, least: int = 0) -> Any:
    if isinstance(feature, F.TranslationVariableLanguages):
        return {
            language: f"text {rng.integers(9)}"
            for language in (feature.languages or ["de", "en"])[: rng.integers(1, 3)]
        }
    if isinstance(feature, F.Sequence):
        least = 1 if isinstance(feature, F.Video) else least
        length = feature._length or int(rng.integers(least, 4))
        return [random_value(rng, feature.feature, least) for _ in range(length)]
    if isinstance(feature, F.FeaturesDict):
        return {name: random_value(rng, field, least) for name, field in sorted(feature._feature_dict.items())}
    if isinstance(feature, F.Image) and feature.np_dtype != np.float32:
        shape = [size or 3 for size in feature.shape]
        return (
            np.full(shape, rng.integers(2), feature.np_dtype)
            if np.prod(shape) > 200
            else random_array(rng, shape, feature.np_dtype)
        )
    if isinstance(feature, F.ClassLabel):
        return int(rng.integers(-1, feature.num_classes or 2))
    if isinstance(feature, F.BBoxFeature):
        return F.BBox(*np.sort(rng.random((2, 2)), axis=0).flatten().tolist())
    if isinstance(feature, F.Audio) and feature._lazy_decode:
        return wav_file(rng)
    if getattr(feature, "_optional", False) and rng.integers(2):
        return None
    array = random_array(rng, feature.shape, feature.np_dtype)
    return array.item() if isinstance(feature, F.Text) else array


def random_rows(features: Feature, counts: Mapping[str, int], least: int = 0) -> Rows:
    rng = np.random.default_rng(1)
    return {split: [random_value(rng, features, least) for _ in range(count)] for split, count in counts.items()}


def rename_shards(folder: Path) -> None:
    info = json.loads((folder / "dataset_info.json").read_text())
    for split in info["splits"]:
        split["filepathTemplate"] = "{SPLIT}/part_{SHARD_INDEX}.{FILEFORMAT}"
        (folder / split["name"]).mkdir()
        for index, path in enumerate(sorted(folder.glob(f"*-{split['name']}.tfrecord-*"))):
            path.rename(folder / split["name"] / f"part_{index:05}.tfrecord")
    (folder / "dataset_info.json").write_text(json.dumps(info, indent=2))


def write_cases(out: Path) -> None:
    def case(
        name: str, about: str, fields: Any, counts: Mapping[str, int] = {"train": 6}, least: int = 0, **options: Any
    ) -> None:
        features = F.FeaturesDict(fields) if isinstance(fields, dict) else fields
        write_case(out, name, about, features, random_rows(features, counts, least), **options)

    def tensor(shape: Any, dtype: Any, **options: Any) -> Feature:
        return F.Tensor(shape=shape, dtype=np.dtype(dtype).type, **options)

    pictures = {
        "image": F.Image(shape=(8, 8, 3)),
        "label": F.ClassLabel(names=["cat", "dog", "Ölkäfer"]),
        "id": np.int64,
    }
    slices = (
        "train[:50%]",
        "train[10%:30%]",
        "train[-3:]",
        "train[2:11]+test",
        "train[1shard]",
        "train[1shard:]",
        "all",
    )
    episodes = {
        "episode_metadata": {"file_path": F.Text(), "success": np.bool_},
        "steps": F.Dataset(
            {
                "action": tensor((7,), np.float32),
                "reward": F.Scalar(np.float32),
                "is_first": np.bool_,
                "language_instruction": F.Text(),
                "tokens": F.Sequence(np.int32),
                "observation": {
                    "image": F.Image(shape=(6, 6, 3), encoding_format="jpeg"),
                    "state": tensor((2, 2), np.float64),
                    "depth": tensor((2, 3), np.uint16, encoding="zlib"),
                    "points": tensor((None, 3), np.float32, encoding="bytes"),
                },
            }
        ),
    }
    dtypes = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()

    case(
        "images",
        "Pictures with class names, in two splits of three shards. Half of 25 is 12: percentages round to even.",
        pictures,
        {"train": 25, "test": 4},
        shards=3,
        slices=slices,
    )
    case(
        "detection",
        "Boxes in a sequence that may be empty, a key with a slash in it, and a config folder.",
        {
            "image": F.Image(encoding_format="jpeg"),
            "image/filename": F.Text(),
            "objects": F.Sequence(
                {"bbox": F.BBoxFeature(), "label": F.ClassLabel(names=["disc", "ring"]), "is_crowd": np.bool_}
            ),
            "mask": F.LabeledImage(labels=["ground", "thing"]),
        },
        config="small",
    )
    case(
        "episodes",
        "RLDS episodes: each step's fields are stacked, and those of varying length are ragged.",
        episodes,
        least=1,
    )
    case(
        "dtypes",
        "Every dtype, as a scalar, a matrix and raw bytes. uint64 is stored as the bits of an int64.",
        {
            name: {"scalar": tensor((), name), "matrix": tensor((2, 2), name)}
            | (
                {} if name == "uint32" else {"raw": tensor((None,), name, encoding="bytes")}
            )  # TFDS cannot read that one back.
            for name in dtypes
        },
    )
    case(
        "shapes",
        "Unknown dimensions in any place, shapes stored beside their values, and optional features that are absent.",
        {
            "first": tensor((None, 2), np.int32),
            "last": tensor((2, None), np.int32),
            "words": tensor((None,), np.str_),
            "several": tensor((None, 2, None), np.float32, encoding="zlib"),
            "optional": {name: tensor((), name, optional=True) for name in ("int32", "float32", "bool", "str")},
        },
    )
    case(
        "sequences",
        "Sequences of sequences are ragged; translations are dicts or sequences.",
        {
            "two": F.Sequence(F.Sequence(np.int32)),
            "three": F.Sequence(F.Sequence(F.Sequence(F.Text()))),
            "fixed": F.Sequence(tensor((2,), np.float32), length=3),
            "frames": F.Sequence(
                {"objects": F.Sequence({"box": F.BBoxFeature(), "kind": F.ClassLabel(names=["a", "b"])})}
            ),
            "pair": F.Translation(["de", "en"]),
            "any": F.TranslationVariableLanguages(["de", "en", "fr"]),
        },
    )
    case(
        "media",
        "Sound as samples and as a file, and video as frames.",
        {
            "samples": F.Audio(sample_rate=16000),
            "stereo": F.Audio(shape=(None, 2), dtype=np.int16, sample_rate=8000),
            "file": F.Audio(file_format="wav", dtype=np.int16, lazy_decode=True),
            "video": F.Video(shape=(None, 4, 4, 3)),
        },
    )
    case(
        "changing-shapes",
        "Steps whose encoded tensors differ in shape. They are ragged up to their last unknown dimension.",
        {
            "steps": F.Dataset(
                {
                    "both": tensor((None, None), np.float32, encoding="zlib"),
                    "last": tensor((2, None), np.int32, encoding="bytes"),
                    "middle": tensor((2, None, 3), np.uint8, encoding="zlib"),
                }
            )
        },
        least=1,
        shards=2,
        slices=("train[:5shard]", "train[-5shard:]", "train[1shard:5shard]"),
    )
    case(
        "float-images",
        "Pictures of float32, which are stored as PNGs of four channels.",
        {
            "fixed": F.Image(shape=(2, 3, 1), dtype=np.float32),
            "any": F.Image(shape=(None, None, 1), dtype=np.float32),
            "frames": F.Sequence(F.Image(shape=(2, 2, 1), dtype=np.float32)),
            "steps": F.Dataset(
                {
                    "any": F.Image(shape=(None, None, 1), dtype=np.float32),
                    "rows": F.Image(shape=(None, 2, 1), dtype=np.float32),
                }
            ),
        },
        least=1,
    )
    case("top-sequence", "The whole element is a sequence.", F.Sequence({"x": np.int64, "word": F.Text()}))
    case(
        "template",
        "Shards named by a template of the dataset's own, in a folder for each split.",
        pictures,
        {"train": 5, "validation": 2},
        shards=2,
        edit=rename_shards,
    )
    case(
        "array-record",
        "Pictures in ArrayRecord files.",
        pictures,
        {"train": 9},
        shards=2,
        slices=("train[3:7]",),
        file_format="array_record",
    )


def write_catalog(out: Path, names: list[str]) -> None:
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            features = tfds.builder_cls(name)(data_dir=scratch)._info().features
        about = f"The features of `{name}` in the TFDS catalog, with random values."
        write_case(
            out, "catalog-" + name.replace("_", "-"), about, features, random_rows(features, {"train": 3}, least=1)
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--catalog", nargs="+")
    parser.add_argument("--answer")
    arguments = parser.parse_args()
    if arguments.answer:
        case_root = arguments.out / arguments.answer
        found = next(case_root.rglob("dataset_info.json")).parent
        write_answers(case_root, found, found, "A folder from an older TFDS, or from another project.")
    elif arguments.catalog:
        write_catalog(arguments.out, arguments.catalog)
    else:
        write_cases(arguments.out)
