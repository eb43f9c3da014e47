"""Converts a dataset to a folder of Parquet files on a Dask cluster, with one `tfdata` task for each part.

    python dask_to_parquet.py --parts 64 'data/train-*' out --select label,tokens

Every worker needs `tfdata` on its PATH, and must see the input and the output folder at the same paths. Flags that
this script does not know say what to read, and go to both `tfdata schema` and `tfdata convert`. One task first infers
the schema into `_schema.json`, so that all the parts have the same columns. `--range` and `--shuffle` apply to each
part by itself. A file named `_SUCCESS` appears when the output is complete.
"""

import argparse
import subprocess
from pathlib import Path

from distributed import Client, as_completed


def tfdata(*args: str) -> bytes:
    result = subprocess.run(["tfdata", *args], capture_output=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"tfdata {args[0]} failed: {result.stderr.decode(errors='replace')}")
    return result.stdout


def convert_part(source: str, schema: Path, index: int, count: int, flags: list[str]) -> Path:
    """A part appears whole or not at all, so Dask may run this again after a worker has died."""
    path = schema.with_name(f"part-{index:05}-of-{count:05}.parquet")
    shard = ["--shard", f"{index}/{count}", "--schema", str(schema)]
    tfdata("convert", source, str(path), *shard, "--jobs", "1", "--force", *flags)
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
        # Readers of Parquet pass over a file whose name starts with an underscore.
        schema = args.out.resolve() / "_schema.json"
        schema.write_bytes(client.submit(tfdata, "schema", args.source, *flags).result())
        tasks = [
            client.submit(convert_part, args.source, schema, index, args.parts, flags) for index in range(args.parts)
        ]
        for task in as_completed(tasks):
            print(task.result(), flush=True)
    # A task that was killed could not remove its temporary file.
    for leftover in args.out.glob(".part-*.partial"):
        leftover.unlink(missing_ok=True)
    (args.out / "_SUCCESS").touch()


if __name__ == "__main__":
    main()
