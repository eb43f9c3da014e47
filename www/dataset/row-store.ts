// The rows near the part of the table that is in view, and what they have shown of the dataset's fields.
import { type FieldSummary, type Problem, type Warning, formatFieldPath } from "tfdata-wasm";
import { isPictureFormat } from "../values/content.js";
import { type Path, pathLabel } from "../values/fields.js";
import { type ValueType, mergeTypes, textWidth } from "../values/format.js";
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
  /** Whether every cell so far is `None` or an empty string. */
  isEmpty: boolean;
  /** The width of the widest cell so far, in characters. */
  textWidth: number;
  /** Whether none of the first rows has this field. */
  isLate: boolean;
}

/** Rows are read forward from a multiple of this, since going back means decompressing a compressed file again. */
const BLOCK = 32;
const MAX_COLUMNS = 10_000;

export class RowStore {
  readonly rows = new Map<number, Row>();
  /** The index in the whole dataset of each row. With a filter it differs from the row's position. */
  readonly indexes = new Map<number, number>();
  /** There are at least this many elements. */
  seen = 0;
  count: number | undefined;
  /** No row can be read from this index on. */
  limit = Infinity;
  failure: Problem | undefined;
  problems: Problem[] = [];
  warnings: readonly Warning[] = [];

  #first = 0;
  #end = 0;
  #isReading = false;
  #rowsRead = 0;

  constructor(
    readonly reader: Reader,
    readonly onChange: () => void,
    /** The columns stay as they are when the filter changes. */
    readonly columns: Map<string, Column>,
    readonly where: string | undefined,
  ) {}

  /** Replaces what was wanted before, so that a fast scroll leaves no queue behind it. */
  want(first: number, last: number): void {
    this.#first = Math.floor(first / BLOCK) * BLOCK;
    this.#end = (Math.floor(last / BLOCK) + 1) * BLOCK;
    this.#startReading();
  }

  /** Returns the number to show for a row, which is not known yet for a match that has not been read. */
  indexAt(position: number): number | undefined {
    return this.where ? this.indexes.get(position) : position;
  }

  /** The worker follows one filter at a time, so a store that has been replaced must not ask for more. */
  close(): void {
    this.#end = 0;
  }

  retry(): void {
    this.failure = undefined;
    this.limit = this.count ?? Infinity;
    this.#startReading();
    this.onChange();
  }

  /** Adds a column for each feature that a pass over the whole dataset has found. */
  addFeatures(fields: FieldSummary[], isSequenceExample: boolean): void {
    for (const { path: name, dtype, shape } of fields) {
      const path = isSequenceExample ? name.split(/\.(.*)/s, 2) : [name];
      const isNumber = dtype !== "string" && shape?.length === 1 && shape[0] === 1;
      this.#column(JSON.stringify(path), path, { name: dtype ?? "", shape }, isNumber);
    }
  }

  /** Marks the columns in which a pass over the whole dataset has found pictures. */
  markPictures(fields: FieldSummary[]): void {
    // A field is most often `mixed` because its pictures have several formats.
    const paths = new Set(
      fields.filter(({ content }) => isPictureFormat(content) || content === "mixed").map(({ path }) => path),
    );
    for (const column of this.columns.values()) column.hasPictures ||= paths.has(formatFieldPath(column.path));
    this.onChange();
  }

  #startReading(): void {
    if (this.#isReading) return;
    this.#isReading = true;
    this.#read().catch((thrown) => {
      this.#isReading = false;
      this.failure = toProblem(thrown);
      this.onChange();
    });
  }

  #column(key: string, path: Path, type: ValueType, isNumber: boolean): Column | undefined {
    if (!this.columns.has(key) && this.columns.size < MAX_COLUMNS) {
      const isLate = this.#rowsRead >= BLOCK && !this.where;
      this.columns.set(key, {
        key,
        label: pathLabel(path),
        path,
        type,
        hasPictures: false,
        isNumber,
        isEmpty: true,
        textWidth: 0,
        isLate,
      });
    }
    return this.columns.get(key);
  }

  #firstMissing(): number | undefined {
    for (let index = this.#first; index < Math.min(this.#end, this.limit); index++) {
      if (!this.rows.has(index)) return index;
    }
    return undefined;
  }

  async #read(): Promise<void> {
    for (let start; (start = this.#firstMissing()) !== undefined;) {
      const { rows, indexes, count, failure, problems, warnings } = await this.reader.readRows(
        start,
        this.#end,
        this.where,
      );
      for (const [at, row] of rows.entries()) this.#add(start + at, row);
      for (const [at, index] of indexes.entries()) this.indexes.set(start + at, index);
      this.count ??= count;
      this.limit = failure ? start + rows.length : Math.min(this.limit, count ?? Infinity);
      this.failure ??= failure;
      this.problems = problems;
      this.warnings = warnings;
      for (const index of this.rows.keys()) {
        if (index >= this.#first - 2 * BLOCK && index < this.#end + 2 * BLOCK) continue;
        this.rows.delete(index);
        this.indexes.delete(index);
      }
      this.onChange();
    }
    this.#isReading = false;
  }

  #add(index: number, row: Row): void {
    this.rows.set(index, row);
    this.#rowsRead++;
    this.seen = Math.max(this.seen, index + 1);
    for (const [key, { path, type, text, isNumber, thumbnail }] of row) {
      const column = this.#column(key, path, type, isNumber);
      if (!column) continue;
      column.type = mergeTypes(column.type, type);
      column.hasPictures ||= thumbnail !== undefined;
      column.isEmpty &&= !type.name || text === '""';
      column.isNumber &&= isNumber || !type.name;
      column.textWidth = Math.max(column.textWidth, textWidth(text));
    }
  }
}
