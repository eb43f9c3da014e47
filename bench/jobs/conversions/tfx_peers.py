"""The decoder of tfx_bsl. It has no reader of files, so only its decoding is timed."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import pyarrow as pa
from tfx_bsl.coders.example_coder import ExamplesToRecordBatchDecoder
from timing import main

BATCH = 1024


def records_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while header := file.read(12):
            yield file.read(int.from_bytes(header[:8], "little"))
            file.read(4)


def examples_to_arrow(inputs: Path, out: Path) -> float:
    records, decoder = list(records_of(inputs / "table.tfrecord")), ExamplesToRecordBatchDecoder()
    start = time.perf_counter()
    with ThreadPoolExecutor(cpu_count()) as pool:
        batches = list(
            pool.map(decoder.DecodeBatch, (records[at : at + BATCH] for at in range(0, len(records), BATCH)))
        )
    seconds = time.perf_counter() - start
    with pa.ipc.new_stream(out, batches[0].schema) as writer:
        writer.write_table(pa.Table.from_batches(batches))
    return seconds


if __name__ == "__main__":
    main({"examples-arrow": examples_to_arrow})
