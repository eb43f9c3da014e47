"""Converts a dataset to a folder of Parquet files on a Dask cluster, with one `tfdata` task for each part.

    python dask_to_parquet.py --parts 64 'data/train-*' out --select label,tokens \\
        --parse 'label=int64[]' --parse 'tokens=int64[?]'

Every worker needs `tfdata` on its PATH, and must see the input and the output folder at the same paths. Flags that
this script does not know go to `tfdata convert`. Each selected feature of an `Example` must be declared with
`--parse`, so that all the parts have one schema. `--range` and `--shuffle` apply to each part by itself. A file
named `_SUCCESS` appears when the output is complete.
"""

import argparse
import subprocess
from pathlib import Path

from distributed import Client, as_completed


def convert_part(source: str, out: Path, index: int, count: int, flags: list[str]) -> Path:
    """A part appears whole or not at all, so Dask may run this again after a worker has died."""
    path = out / f"part-{index:05}-of-{count:05}.parquet"
    command = ["tfdata", "convert", source, str(path), "--shard", f"{index}/{count}", "--jobs", "1", "--force", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"Part {index} failed: {result.stderr}")
    return path


def local_folder(text: str) -> Path:
    if "://" in text:
        raise argparse.ArgumentTypeError("must be a folder, because tfdata cannot write to a bucket or a URL")
    return Path(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("source", help="a file, a folder, a pattern or a bucket address")
    parser.add_argument("out", type=local_folder, help="a new or empty folder")
    parser.add_argument("--parts", type=int, required=True, help="the number of tasks and of files")
    parser.add_argument("--scheduler", help="a scheduler's address; without it, a cluster starts on this machine")
    args, flags = parser.parse_known_args()

    if args.parts < 1:
        parser.error("--parts must be at least 1")
    args.out.mkdir(parents=True, exist_ok=True)
    if any(args.out.iterdir()):
        parser.error(f"{args.out} is not empty")
    with Client(args.scheduler) as client:
        tasks = [
            client.submit(convert_part, args.source, args.out.resolve(), index, args.parts, flags)
            for index in range(args.parts)
        ]
        for task in as_completed(tasks):
            print(task.result(), flush=True)
    # A task that was killed could not remove its temporary file.
    for leftover in args.out.glob(".part-*.partial"):
        leftover.unlink(missing_ok=True)
    (args.out / "_SUCCESS").touch()


if __name__ == "__main__":
    main()
