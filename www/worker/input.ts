import { type Compression, type Dataset, type OpenOptions, type RecordKind, open } from "tfdata-wasm";

/** What the person opened, in a form that can be posted to a worker. A string is a URL. */
export interface Input {
  name: string;
  source: Blob | string | Map<string, Blob | string>;
  /** These override what was detected. */
  records?: RecordKind;
  compression?: Compression;
}

/** The viewer always goes on past damage, to show all that is intact. */
export function openInput({ source, records, compression }: Input, options: OpenOptions = {}): Promise<Dataset> {
  const revive = (file: Blob | string): Blob | URL => (typeof file === "string" ? new URL(file) : file);
  const files =
    source instanceof Map ? new Map([...source].map(([path, file]) => [path, revive(file)])) : revive(source);
  return open(files, { records, compression, onDamage: "skip", ...options });
}
