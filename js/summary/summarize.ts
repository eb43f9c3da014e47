import type { Chunk } from "../chunk/chunk.js";
import { invalidArgument } from "../errors.js";
import { Summarizer } from "./summarizer.js";
import type { Summary } from "./types.js";

/** Summarises the first `limit` elements. */
export async function summarize(chunks: AsyncIterable<Chunk>, limit = Infinity): Promise<Summary> {
  if (limit !== Infinity && !(Number.isSafeInteger(limit) && limit >= 0)) {
    throw invalidArgument("must be a whole number of elements", "limit");
  }
  const summarizer = new Summarizer();
  if (limit > 0) {
    for await (const chunk of chunks) {
      summarizer.addChunk(chunk, Math.min(chunk.size, limit - summarizer.count));
      if (summarizer.count === limit) break;
    }
  }
  return summarizer.result();
}
