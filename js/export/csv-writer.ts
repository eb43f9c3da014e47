// Elements as CSV: a column for each leaf, and JSON in a cell that holds more than one value.
import { TfDataError } from "../errors.js";
import { byCodePoint } from "../objects.js";
import { fieldPath } from "../values/describe.js";
import { toPlain } from "../values/plain.js";
import type { Spec, Tensor } from "../values/types.js";
import { JsonWriter, isValueLeaf } from "./json-writer.js";
import { numberWriterOf } from "./numbers.js";
import type { Utf8Output } from "./utf8-output.js";

/** A spreadsheet runs what starts so. Apostrophes in front count too, so that taking one off always undoes the guard. */
const FORMULA = /^'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;
const NEEDS_QUOTES = /^$|^\s|\s$|[",;\t\r\n]/;
const LEAF_OVERHEAD = 200;

type Step = string | number;

/** A place in the elements' structure. */
class Field {
  readonly children = new Map<Step, Field>();
  /** Its position, where some element has a leaf here. */
  column: number | undefined;
  /** Whether every tensor seen here is a feature of one value, which then needs no brackets. */
  single = true;
  /** Where no spec says so, an array's length may vary, as a feature list's does. */
  isTuple = false;

  constructor(readonly path: string) {}

  child(step: Step): Field {
    let child = this.children.get(step);
    if (!child) this.children.set(step, (child = new Field(fieldPath(this.path, step))));
    return child;
  }
}

export class CsvWriter {
  readonly #output: Utf8Output;
  readonly #holdsFeatures: boolean;
  readonly #json: JsonWriter;
  readonly #root = new Field("");
  readonly #columns: Field[] = [];
  #rows = 0;

  constructor(output: Utf8Output, holdsFeatures: boolean) {
    this.#output = output;
    this.#holdsFeatures = holdsFeatures;
    this.#root.isTuple = true;
    this.#json = new JsonWriter(output, { doublesQuotes: true });
  }

  /** Takes the columns from a spec, so that a dataset with no elements has a header too. */
  declare(spec: Spec, field = this.#root): void {
    field.isTuple = spec.kind === "tuple";
    if (spec.kind === "tuple") spec.items.forEach((item, index) => this.declare(item, field.child(index)));
    else if (spec.kind !== "dict") this.#addColumn(field);
    else for (const [key, item] of Object.entries(spec.fields)) this.declare(item, field.child(key));
  }

  /** Takes the columns from an element, and gives its size in bytes, roughly. */
  survey(element: unknown): number {
    let size = LEAF_OVERHEAD;
    visitCells(element, this.#root, (field, cell) => {
      this.#addColumn(field);
      if (isTensor(cell) && !isSingle(cell)) field.single = false;
      size += sizeOf(cell);
    });
    return size;
  }

  header(sorted: boolean): void {
    if (this.#columns.length === 0) return;
    if (sorted) this.#columns.sort((a, b) => byCodePoint(a.path, b.path)).forEach((field, at) => (field.column = at));
    const uses = new Map<string, number>();
    const names = this.#columns.map((field) => {
      const name = field === this.#root ? "value" : field.path;
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      return textCell(use === 1 ? name : `${name} (${use})`);
    });
    this.#output.text(`${names.join(",")}\n`);
  }

  row(element: unknown): void {
    const cells = new Array<unknown>(this.#columns.length);
    visitCells(element, this.#root, (field, cell) => {
      if (field.column !== undefined) cells[field.column] = cell;
      else if (cell !== null) throw this.#lateColumn(field.path);
    });
    for (let column = 0; column < cells.length; column++) {
      if (column > 0) this.#output.text(",");
      this.#cell(cells[column], this.#columns[column]);
    }
    // Readers pass over a blank line.
    this.#output.text(cells.length <= 1 && (cells[0] ?? null) === null ? '""\n' : "\n");
    this.#rows++;
  }

  #addColumn(field: Field): void {
    field.column ??= this.#columns.push(field) - 1;
  }

  #cell(cell: unknown, field: Field): void {
    if (cell === undefined || cell === null) return;
    let scalar: unknown = cell;
    if (isTensor(cell) && !cell.dtype.startsWith("complex")) {
      if (cell.shape.length === 0) scalar = toPlain(cell);
      else if (this.#holdsFeatures && field.single && isSingle(cell)) [scalar] = toPlain(cell) as unknown[];
      if (typeof scalar === "number" && Number.isFinite(scalar))
        return numberWriterOf(cell.dtype)(this.#output, scalar);
    }
    if (typeof scalar === "string") this.#output.text(textCell(scalar));
    else if (typeof scalar !== "object") this.#output.text((scalar as number | bigint | boolean).toString());
    else {
      this.#output.text('"');
      this.#json.value(scalar);
      this.#output.text('"');
    }
  }

  #lateColumn(field: string): TfDataError {
    const message =
      `${field} first appears in element ${this.#rows}, after the CSV header was written, and would be lost. ` +
      "Export from a file rather than a stream, select the fields, or use JSON lines";
    return new TfDataError("unsupported", message, { field });
  }
}

function visitCells(value: unknown, field: Field, visit: (field: Field, cell: unknown) => void): void {
  if (isValueLeaf(value)) {
    const held = value.kind === "optional" && (value.value === null || isTensor(value.value));
    visit(field, held ? value.value : value);
  } else if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) visit(field, value);
  else if (!Array.isArray(value)) {
    for (const key of Object.keys(value)) visitCells((value as Record<string, unknown>)[key], field.child(key), visit);
  } else if (field.isTuple) {
    value.forEach((item, index) => visitCells(item, field.child(index), visit));
  } else visit(field, value);
}

function textCell(text: string): string {
  const guarded = FORMULA.test(text) ? `'${text}` : text;
  return NEEDS_QUOTES.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function isTensor(value: unknown): value is Tensor {
  return isValueLeaf(value) && value.kind === "tensor";
}

function isSingle({ shape }: Tensor): boolean {
  return shape.length === 1 && shape[0] === 1;
}

function sizeOf(value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 8;
  const parts: unknown[] = isTensor(value) ? [value.data] : Array.isArray(value) ? value : Object.values(value);
  return parts.reduce<number>((size, part) => size + sizeOf(part), LEAF_OVERHEAD / 2);
}
