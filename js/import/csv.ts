// Reads CSV as elements that the writers and the exports accept.
import type { PassOptions } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { declaredLeaves } from "../features/declarations.js";
import type { FeatureDeclarations } from "../features/types.js";
import type { RemoteOptions, Source, SourceFile } from "../io/sources/types.js";
import { withLookAhead } from "../look-ahead.js";
import { getOwn, setOwn } from "../objects.js";
import type { Dict, Value } from "../values/types.js";
import { CsvColumn, type CsvColumnInfo } from "./csv-column.js";
import { type TableRow, tableRows } from "./csv-table.js";
import type { FloatRule } from "../values/float-options.js";
import { lineError, rowsOfFiles, textLines, withLineNumber } from "./text-lines.js";

export interface CsvOptions extends PassOptions, RemoteOptions {
  /** The dtypes of some columns, which override those inferred from their cells. */
  features?: FeatureDeclarations;
  /** With `saved-dataset`, each cell is a scalar. Otherwise it is a feature with one value. */
  to?: "tfrecord" | "saved-dataset";
  /** Rounds a number that float32 cannot keep, which is otherwise refused. */
  roundFloats?: boolean;
  /** Is called with the dtypes that were chosen, before the first row. */
  onColumns?: (columns: CsvColumnInfo[]) => void;
}

/** The approximate memory of a cell, apart from its text. */
const CELL_BYTES = 40;

/**
 * Reads the rows of CSV files as objects of features. A column's dtype is inferred from all its cells, so a large file
 * is read twice. For a stream, the dtypes are inferred from the first rows.
 */
export function fromCsv(source: Source, options: CsvOptions = {}): AsyncIterable<Value> {
  declaredLeaves(options?.features ?? {}, "features");
  return rowsOfFiles(source, options ?? {}, (files, floats) => rows(files, floats, options ?? {}));
}

async function* rows(
  files: SourceFile[],
  floats: FloatRule,
  { features = {}, to, onColumns, ...pass }: CsvOptions,
): AsyncGenerator<Value> {
  const columns = new Map<string, CsvColumn>();
  /** A column with no name is kept only if it has values. */
  const nameAt = ({ names }: TableRow, position: number): string => names[position] || `column_${position + 1}`;
  async function* read(): AsyncGenerator<TableRow> {
    for (const file of files) yield* tableRows(textLines([file], pass));
  }
  function inspect(row: TableRow): number {
    row.cells.forEach((cell, position) => {
      const name = nameAt(row, position);
      if (!columns.has(name) && (row.names[position] || cell.trim()))
        columns.set(name, new CsvColumn(name, getOwn(features, name), floats));
      columns.get(name)?.inspect(cell, row.number);
    });
    return row.cells.reduce((bytes, cell) => bytes + CELL_BYTES + cell.length, 0);
  }
  function checkColumns({ path, delimiter }: TableRow): void {
    const unknown = Object.keys(features).find((name) => !columns.has(name));
    if (unknown !== undefined)
      throw invalidArgument(
        `there is no such column. The columns are ${[...columns.keys()].join(", ")}`,
        `features.${unknown}`,
      );
    const uses = (mark: "point" | "comma") => [...columns.values()].some((column) => column.hasDecimalMark(mark));
    // Semicolons are the delimiter where a point may separate thousands.
    const fileMark =
      delimiter !== "," && uses("comma") ? "comma" : delimiter !== ";" || uses("point") ? "point" : undefined;
    for (const column of columns.values()) {
      const found = column.findAmbiguity(fileMark);
      if (found) throw lineError({ path, number: found.line }, "malformed", found.error.message, found.error);
    }
    onColumns?.(Array.from(columns.values(), (column) => column.info));
  }

  let isFirst = true;
  for await (const row of withLookAhead(read(), files.some((file) => file.once) ? undefined : read, inspect)) {
    if (isFirst) checkColumns(row);
    isFirst = false;
    pass.signal?.throwIfAborted();
    const element: Dict = {};
    row.cells.forEach((cell, position) => {
      const column = columns.get(nameAt(row, position));
      if (!column && cell.trim()) throw lineError(row, "malformed", `column ${position + 1} has a value, but no name`);
      const tensor = withLineNumber(row, () => column?.tensor(cell, row.number));
      if (tensor)
        setOwn(
          element,
          column!.name,
          to === "saved-dataset" || tensor.shape.length > 0 ? tensor : { ...tensor, shape: [1] },
        );
    });
    yield element;
  }
}
