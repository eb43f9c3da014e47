// Finds the table in a CSV file as people save it: its delimiter, its header below any title, and its rows.
import { dsvFormat } from "d3-dsv";
import { type Line, lineError } from "./text-lines.js";

export interface Row extends Pick<Line, "path" | "number"> {
  cells: string[];
}

/** A row below the header. A column without a name has an empty one. */
export interface TableRow extends Row {
  names: string[];
  delimiter: string;
}

/** Where several fit equally well, the first is chosen, since commas are the likeliest to occur inside a cell. */
const DELIMITERS = ["\t", ";", ",", "|"];
const SAMPLE_LINES = 200;
const MAX_ROW_CHARACTERS = 1 << 26;

/** Joins the lines of each row. d3-dsv splits a row into cells, but would misread a stray quotation mark silently. */
class RowParser {
  readonly #format: ReturnType<typeof dsvFormat>;
  readonly #cell: RegExp;
  readonly #delimiter: string;
  /** The first line of a row that a quoted cell has kept open, with the text so far. */
  #open: Line | undefined;

  constructor(delimiter: string) {
    this.#delimiter = delimiter;
    this.#format = dsvFormat(delimiter);
    this.#cell = new RegExp(`"[^"]*(?:""[^"]*)*(")?|[^${delimiter}]*`, "y");
  }

  /** Returns the row that this line ends, unless it has no content. */
  push(line: Line): Row | undefined {
    const first = this.#open ?? line;
    const text = (this.#open?.text ?? "") + line.text;
    if (text.length > MAX_ROW_CHARACTERS) this.finish();
    const isOpen = (this.#open || line.text.includes('"')) && this.#endsInQuotes(line, this.#open ? '"' : "");
    this.#open = isOpen ? { ...first, text: text + line.ending } : undefined;
    if (isOpen) return undefined;
    // A program that ends its rows with CRLF may do the same inside a cell.
    const [cells = []] = this.#format.parseRows(line.ending === "\r\n" ? text.replaceAll("\r\n", "\n") : text);
    return cells.some((cell) => cell.trim()) ? { path: first.path, number: first.number, cells } : undefined;
  }

  finish(): void {
    if (this.#open) throw lineError(this.#open, "malformed", "a quoted cell starts here, and is never closed");
  }

  #endsInQuotes(line: Line, prefix: string): boolean {
    const [cell, text] = [this.#cell, prefix + line.text];
    for (cell.lastIndex = 0; cell.lastIndex < text.length; cell.lastIndex++) {
      const [matched, closingQuote] = cell.exec(text)!;
      if (matched.startsWith('"') && !closingQuote) return true;
      if ((text[cell.lastIndex] ?? this.#delimiter) !== this.#delimiter) {
        const start = this.#open ? ` that starts on line ${this.#open.number}` : "";
        throw lineError(
          line,
          "malformed",
          `text follows the end of a quoted cell${start}. Write a quotation mark inside a cell as ""`,
        );
      }
    }
    return false;
  }
}

const widthOf = ({ cells }: Row): number => cells.findLastIndex((cell) => cell.trim()) + 1;

/** Returns the delimiter for which the most rows have the same number of cells, and more than one. */
function chooseDelimiter(lines: Line[]): string {
  const declared = /^"?sep=([,;|\t])"?$/i.exec(lines[0]?.text ?? "")?.[1];
  if (declared) lines.shift();
  const scores = DELIMITERS.map((delimiter) => {
    const [parser, rowsByWidth] = [new RowParser(delimiter), new Map<number, number>()];
    try {
      for (const line of lines) {
        const width = parser.push(line)?.cells.length ?? 0;
        if (width > 1) rowsByWidth.set(width, (rowsByWidth.get(width) ?? 0) + 1);
      }
    } catch {
      // The rows before a stray quotation mark still count, and the fault is reported when the file is read.
    }
    return Math.max(0, ...rowsByWidth.values());
  });
  const best = Math.max(...scores);
  // A few cells of a single column may have such characters in their text.
  const isRare = best < lines.filter(({ text }) => text.trim()).length / 10;
  return declared ?? (isRare || best === 0 ? "," : DELIMITERS[scores.indexOf(best)]);
}

function namesIn(header: Row): string[] {
  const names = header.cells.map((cell) => cell.trim());
  const repeated = names.find((name, column) => name && names.lastIndexOf(name) > column);
  if (repeated) throw lineError(header, "malformed", `two columns are named ${JSON.stringify(repeated)}`);
  // pandas numbers the columns of a table that has no names.
  if (
    names.every((name) => /^[-+\d.,]*$/.test(name)) &&
    !names.filter(Boolean).every((name, column) => name === String(column))
  ) {
    throw lineError(
      header,
      "malformed",
      "the first row of the table holds only numbers. Put a row of column names above it",
    );
  }
  return names;
}

const isNumeric = (cell = ""): boolean => /^\s*[-+]?[\d.,]+\s*$/.test(cell);

/**
 * A word or two directly above the header may be the real header, with unnamed columns or only one. It is certainly
 * a title only if the header has a name above a number.
 */
function checkTitle(title: Row | undefined, header: Row, first: Row | undefined): void {
  if (title?.number !== header.number - 1 || title.cells[0].trim().split(/\s+/).length > 2) return;
  if (header.cells.some((name, column) => name.trim() && !isNumeric(name) && isNumeric(first?.cells[column]))) return;
  const advice = "Put an empty row below a title, or else name every column and put cells with delimiters in quotes";
  throw lineError(title, "malformed", `this row may be a title or the header. ${advice}`);
}

/** The parser does not see a quotation mark behind a space. */
function withoutSpace(cell: string): string {
  return /^ "(.*)"$/s.exec(cell)?.[1].replaceAll('""', '"') ?? cell.replace(/^ /, "");
}

/** Yields the rows of one file. A row above the header that fills only its first cell is a title. */
export async function* tableRows(lines: AsyncGenerator<Line>): AsyncGenerator<TableRow> {
  const sample: Line[] = [];
  for (let next; sample.length < SAMPLE_LINES && !(next = await lines.next()).done;) sample.push(next.value);
  const delimiter = chooseDelimiter(sample);
  const parser = new RowParser(delimiter);
  const firstRows = sample.flatMap((line) => parser.push(line) ?? []);
  const headerAt = Math.max(
    0,
    firstRows.findIndex((row) => widthOf(row) > 1),
  );
  const header = firstRows[headerAt] as Row | undefined;
  if (header && headerAt > firstRows.length / 2 && headerAt > 3) {
    throw lineError(
      header,
      "malformed",
      `this row has ${header.cells.length} cells, but the rows above it have one. Put a cell that holds ${JSON.stringify(delimiter)} in quotes`,
    );
  }
  if (header) checkTitle(firstRows[headerAt - 1], header, firstRows[headerAt + 1]);
  const names = header ? namesIn(header) : [];
  const [first, second] = firstRows.slice(headerAt + 1);
  const isHeaderToo = (name: string, column: number) => column > 0 && !name && first.cells[column]?.trim();
  if (second?.cells.some(isNumeric) && !first.cells.some(isNumeric) && names.some(isHeaderToo)) {
    throw lineError(first, "malformed", "the header seems to go on in this row. Give each column one name, in one row");
  }
  // If the header has a space after each delimiter, it belongs to the delimiter.
  const isSpaced = names.length > 1 && header!.cells.slice(1).every((cell) => cell.startsWith(" "));
  const check = (row: Row): TableRow => {
    const cells = isSpaced ? row.cells.map((cell, column) => (column > 0 ? withoutSpace(cell) : cell)) : row.cells;
    if (widthOf(row) <= names.length && cells.length >= widthOf(header!)) return { ...row, cells, names, delimiter };
    const advice =
      row.cells.length > names.length ? `. Put a cell that holds ${JSON.stringify(delimiter)} in quotes` : "";
    throw lineError(
      row,
      "malformed",
      `this row has ${row.cells.length} cells, but the header on line ${header?.number ?? 1} has ${names.length}${advice}`,
    );
  };
  try {
    for (const row of firstRows.slice(headerAt + 1)) yield check(row);
    for await (const line of lines) {
      const row = parser.push(line);
      if (row) yield check(row);
    }
    parser.finish();
  } finally {
    await lines.return(undefined);
  }
}
