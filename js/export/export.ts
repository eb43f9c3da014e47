// A dataset as a stream of JSON lines or CSV.
import type { Dataset } from "../dataset/types.js";
import { invalidArgument } from "../errors.js";
import { CsvWriter } from "./csv-writer.js";
import { JsonWriter } from "./json-writer.js";
import { type AnyIterable, surveyed } from "./look-ahead.js";
import { Utf8Output } from "./utf8-output.js";

export interface ExportOptions {
  /** `jsonl` by default. */
  format?: "jsonl" | "csv";
}

/** A dataset, or any elements. Given a dataset's `records` and `spec` too, they are written as that dataset's are. */
export type Exportable = AnyIterable<unknown> & Partial<Pick<Dataset<unknown>, "records" | "spec" | "files">>;

/** Reads the elements only as fast as the stream is read. If they end in an error, all before it comes out first. */
export function exportDataset(dataset: Exportable, options?: ExportOptions): ReadableStream<Uint8Array> {
  const format = options?.format ?? "jsonl";
  if (format !== "jsonl" && format !== "csv") throw invalidArgument('must be "jsonl" or "csv"', "format");
  if (typeof dataset !== "object" || !dataset || !(Symbol.asyncIterator in dataset || Symbol.iterator in dataset)) {
    throw invalidArgument("must be a dataset or an iterable of elements. Was open() awaited?", "dataset");
  }
  const chunks = encode(dataset, format);
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      // Not awaited: a stalled source would never answer.
      cancel: () => void chunks.return(undefined).catch(() => {}),
    },
    // An error empties the queue, so nothing may wait in it.
    { highWaterMark: 0 },
  );
}

async function* encode(dataset: Exportable, format: "jsonl" | "csv"): AsyncGenerator<Uint8Array> {
  const output = new Utf8Output();
  const { elements, writeElement, finish } = (format === "csv" ? asCsv : asJsonLines)(dataset, output);
  try {
    for await (const element of elements) {
      writeElement(element);
      if (output.ready.length > 0) yield* output.ready.splice(0);
    }
  } catch (thrown) {
    yield* output.end();
    throw thrown;
  }
  finish?.();
  yield* output.end();
}

interface Encoding {
  elements: AnyIterable<unknown>;
  writeElement: (element: unknown) => void;
  finish?: () => void;
}

/** Their order in a file is chance, so they are written in order of name. */
function holdsFeatures({ records }: Exportable): boolean {
  return records === "example" || records === "sequence-example";
}

function mayHoldFeatures(dataset: Exportable): boolean {
  return holdsFeatures(dataset) || dataset.records === undefined;
}

function asJsonLines(dataset: Exportable, output: Utf8Output): Encoding {
  const json = new JsonWriter(output, {
    tagsEmptyFeatures: mayHoldFeatures(dataset),
    sortsKeys: holdsFeatures(dataset),
  });
  const writeElement = (element: unknown): void => {
    json.value(element);
    output.text("\n");
  };
  return { elements: dataset, writeElement };
}

function asCsv(dataset: Exportable, output: Utf8Output): Encoding {
  const csv = new CsvWriter(output, mayHoldFeatures(dataset));
  if (dataset.spec) csv.declare(dataset.spec);
  const columnsAreFixed = dataset.records === null || dataset.records === "bytes";
  const repeatable = Array.isArray(dataset) || dataset.files?.every((file) => file.size !== null);
  const survey = (element: unknown): number => csv.survey(element) + (columnsAreFixed ? Infinity : 0);
  let begun = false;
  const begin = (): void => {
    if (!begun) csv.header(holdsFeatures(dataset));
    begun = true;
  };
  const writeElement = (element: unknown): void => {
    begin();
    csv.row(element);
  };
  return { elements: surveyed(dataset, repeatable ? () => dataset : undefined, survey), writeElement, finish: begin };
}
