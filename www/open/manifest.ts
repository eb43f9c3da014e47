// Reads a manifest, which lists the files of a dataset on the page's own site. Samples and `tfdata view` use one.
import catalog from "../samples/catalog.json";
import type { Input } from "../worker/input.js";
import { fromFileList } from "./inputs.js";

interface Manifest {
  name: string;
  files: { path: string; url: string; size?: number | null }[];
  /** The folder to which the paths are relative, as the generated code should name it. */
  root?: string;
  /** If true, the files are shards in this order, and not the contents of a folder. */
  shards?: boolean;
  commandPaths?: string[];
}

/** A link must not make the page contact another site without consent, so these URLs must be on the page's own. */
function sameOriginUrl(address: string, base: string | URL): URL {
  const url = new URL(address, base);
  if (url.origin !== location.origin) throw new Error(`A manifest and its files must be on this site, unlike ${url}.`);
  return url;
}

async function fetchSameOrigin(url: string | URL): Promise<Response> {
  const response = await fetch(url, { mode: "same-origin" }).catch(() => {
    throw new Error(`${url} did not answer. Check that the viewer's server is still running.`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status} ${response.statusText}.`);
  return response;
}

function isManifest(json: Partial<Manifest> | null): json is Manifest {
  return (
    typeof json?.name === "string" &&
    Array.isArray(json.files) &&
    json.files.every((file) => typeof file?.path === "string" && typeof file.url === "string")
  );
}

export async function fromManifest(address: string): Promise<Input> {
  const url = sameOriginUrl(address, location.href);
  const manifest = (await (await fetchSameOrigin(url)).json().catch(() => null)) as Partial<Manifest> | null;
  if (!isManifest(manifest)) {
    throw new Error(`${url} is not a manifest: JSON with a "name", and "files" that each have a "path" and a "url".`);
  }
  const { name, root, shards, commandPaths } = manifest;
  const filesIn = (folder = "") =>
    manifest.files.map(({ path, url: address, size }) => ({
      path: folder.replace(/(?<=[^/])$/, "/") + path,
      content: sameOriginUrl(address, url).href,
      size,
    }));
  const folder = shards ? undefined : (root ?? fromFileList(filesIn()).folder);
  // The files of a folder may be listed without it.
  if (folder === "" && root === undefined) return { name, files: filesIn(name), folder: name };
  return { name, files: filesIn(root), folder, commandPaths };
}

/** Samples are small and are fetched whole, so the host does not need to support range requests. */
export async function fromSample(id: string): Promise<Input> {
  if (![...catalog.datasets, ...catalog.messages].some((sample) => sample.id === id)) {
    throw new Error(`There is no sample "${id}".`);
  }
  const input = await fromManifest(`samples/${id}.json`);
  const fetchFile = async (url: string) => (await fetchSameOrigin(url)).blob();
  const files = input.files.map(async ({ path, content }) => ({ path, content: await fetchFile(content as string) }));
  return { ...input, files: await Promise.all(files) };
}
