// Lets the optional entry points, which do not contain the core, run the jobs of the main one.
import type { Rows } from "../dataset/rows.js";
import type { FilePart } from "../dataset/run-job.js";
import type { PassOptions } from "../progress.js";
import { type Problem, invalidArgument } from "../errors.js";
import type { ConvertOptions } from "./options.js";

export interface Engine {
  /** Whether this engine opened the dataset. A program may have loaded several, such as the slim entry's too. */
  owns(source: Rows): boolean;
  /** Yields the parts of the files in order, and returns the number of elements. */
  convert(source: Rows, options: ConvertOptions, pass?: PassOptions): AsyncGenerator<FilePart, number>;
  verifyPictures(dataset: Rows, pass?: PassOptions): Promise<{ pictures: number; problems: Problem[] }>;
}

const engines: Engine[] = [];

export function addEngine(engine: Engine): void {
  engines.push(engine);
}

/** Any engine can take a plain iterable. */
export function engineFor(source: Rows): Engine {
  const engine = engines.find((each) => each.owns(source)) ?? engines.at(0);
  if (engine) return engine;
  throw invalidArgument('this needs the main entry too: add import "tfdata-wasm"');
}
