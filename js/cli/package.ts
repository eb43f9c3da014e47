// The installed package's own files.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const manifestUrl = new URL(import.meta.resolve("tfdata-wasm/package.json"));

export const viewerFolder = fileURLToPath(new URL("dist/viewer", manifestUrl));

export function packageVersion(): string {
  return (JSON.parse(readFileSync(manifestUrl, "utf8")) as { version: string }).version;
}
