// The rows near the part of the table that is in view, and what they have shown of the dataset's fields.
import type { Problem } from "tfdata-wasm";
import { type Path, pathLabel } from "../values/fields.js";
import { type ValueType, mergeTypes } from "../values/format.js";
import { toProblem } from "../values/problem.js";
import type { Reader } from "../worker/connect.js";
import type { Row } from "../worker/rows.js";

export interface Column {
  key: string;
  label: string;
  path: Path;
  type: ValueType;
  hasPictures: boolean;
  isNumber: boolean;
  /** The longest text among the first cells, in characters; later ones do not move the columns about. */
  textLength: number;
  cellsSeen: number;
}

/** Rows are read forward from a multiple of this, since going back means unpacking a compressed file again. */
const BLOCK = 32;
const MAX_COLUMNS = 10_000;

export class RowStore {
  readonly rows = new Map<number, Row>();
  readonly columns = new Map<string, Column>();
  /** There are at least this many elements. */
  seen = 0;
  count: number | undefined;
  /** None can be read from here on. */
  limit = Infinity;
  failure: Problem | undefined;
  problems: Problem[] = [];
  warnings: readonly string[] = [];

  #first = 0;
  #end = 0;
  #isReading = false;

  constructor(
    readonly reader: Reader,
    readonly onChange: () => void,
  ) {}

  /** Replaces what was wanted before, so that a fast scroll leaves no queue behind it. */
  want(first: number, last: number): void {
    this.#first = Math.floor(first / BLOCK) * BLOCK;
    this.#end = (Math.floor(last / BLOCK) + 1) * BLOCK;
    if (this.#isReading) return;
    this.#isReading = true;
    this.#read().catch((thrown) => {
      this.failure = toProblem(thrown);
      this.onChange();
    });
  }

  #firstMissing(): number | undefined {
    for (let index = this.#first; index < Math.min(this.#end, this.limit); index++) {
      if (!this.rows.has(index)) return index;
    }
    return undefined;
  }

  async #read(): Promise<void> {
    for (let start; (start = this.#firstMissing()) !== undefined;) {
      const { rows, count, failure, problems, warnings } = await this.reader.readRows(start, this.#end);
      for (const [at, row] of rows.entries()) this.#add(start + at, row);
      this.count ??= count;
      this.limit = failure ? start + rows.length : Math.min(this.limit, count ?? Infinity);
      this.failure ??= failure;
      this.problems = problems;
      this.warnings = warnings;
      for (const index of this.rows.keys()) {
        if (index < this.#first - 2 * BLOCK || index >= this.#end + 2 * BLOCK) this.rows.delete(index);
      }
      this.onChange();
    }
    this.#isReading = false;
  }

  #add(index: number, row: Row): void {
    this.rows.set(index, row);
    this.seen = Math.max(this.seen, index + 1);
    for (const [key, { path, type, text, isNumber, thumbnail }] of row) {
      let column = this.columns.get(key);
      if (!column) {
        if (this.columns.size === MAX_COLUMNS) continue;
        column = { key, label: pathLabel(path), path, type, hasPictures: false, isNumber, textLength: 0, cellsSeen: 0 };
        this.columns.set(key, column);
      }
      column.type = mergeTypes(column.type, type);
      column.hasPictures ||= thumbnail !== undefined;
      column.isNumber &&= isNumber || !type.name;
      if (column.cellsSeen++ < BLOCK) column.textLength = Math.max(column.textLength, text.length);
    }
  }
}
