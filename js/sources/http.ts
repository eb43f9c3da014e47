// URLs and responses as files.
import { ioError } from "../errors.js";
import { streamFile } from "./stream.js";
import type { SourceFile } from "./types.js";

export function responseFile(response: Response): SourceFile {
  const path = response.url;
  if (!response.ok) throw ioError(`the server answered ${response.status} ${response.statusText}`, path);
  return streamFile(() => response.body ?? new Blob().stream(), path.split("/").at(-1) ?? "", path);
}

export async function urlFile(url: URL, signal?: AbortSignal): Promise<SourceFile> {
  return responseFile(await fetch(url, { signal }));
}
