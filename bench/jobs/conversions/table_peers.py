"""Conversions by pyarrow and DuckDB."""

from pathlib import Path

import duckdb
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
from timing import main


def csv_to_parquet(inputs: Path, out: Path) -> None:
    pq.write_table(pyarrow.csv.read_csv(inputs / "table.csv"), out)


def jsonl_to_parquet(inputs: Path, out: Path) -> None:
    pq.write_table(pyarrow.json.read_json(inputs / "table.jsonl"), out)


def parquet_to_jsonl(inputs: Path, out: Path) -> None:
    duckdb.execute("COPY (FROM read_parquet($1)) TO $2 (FORMAT json)", [str(inputs / "table.parquet"), str(out)])


if __name__ == "__main__":
    main({"csv-parquet": csv_to_parquet, "jsonl-parquet": jsonl_to_parquet, "parquet-jsonl": parquet_to_jsonl})
