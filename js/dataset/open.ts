import { resolveSource } from "../io/sources/resolve.js";
import { cancelStreams } from "../io/sources/stream.js";
import type { Source } from "../io/sources/types.js";
import { Dataset, type Description } from "./dataset.js";
import { Files } from "./files.js";
import { CoreHandle } from "./core-handle.js";
import { type AnyOpenOptions, toCoreOptions } from "./options.js";
import type * as Public from "./types.js";

/**
 * Opens a saved dataset, a snapshot, TFRecord files or a `CompressedElement`.
 * The format and the compression are detected from the content. Only the start is read.
 */
export function open(source: Source, options?: Public.OpenOptions): Promise<Public.Dataset>;
/** Opens TFRecord files whose records are messages of one type. */
export function open<Message>(
  source: Source,
  options: Omit<Public.OpenOptions, "records"> & { records: Public.RecordType<Message> },
): Promise<Public.Dataset<Message>>;
export async function open(source: Source, options: AnyOpenOptions = {}): Promise<unknown> {
  const coreOptions = toCoreOptions(options);
  const resolved = await resolveSource(source, options.signal);
  const handle = new CoreHandle(new Files(resolved), coreOptions);
  const core = await handle.get(options.signal).catch((thrown) => {
    cancelStreams(resolved);
    throw thrown;
  });
  const description = core.use((dataset) => dataset.describe() as Description);
  return new Dataset(handle, description, options);
}
