// The viewer's main path for each format that is not TensorFlow's, which Chromium and Firefox both run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { open, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { root } from "../../scripts/shell.js";
import { serveFolder } from "./browser.js";
import { inMemory } from "./corpus.js";
import { serveFiles } from "./file-server.js";
import { folderWith } from "./numbered.js";
import { JPEG, PNG } from "./pictures.js";
import { sees } from "./viewer.js";

export const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "authorization, range",
  "access-control-expose-headers": "*",
  "cache-control": "no-store",
};

/** The habits of a server that answers only requests with this token. */
export const needsToken = (token) => ({
  headers: CORS,
  intercept: (_, response) =>
    response.req.headers.authorization !== `Bearer ${token}` &&
    response.writeHead(response.req.method === "OPTIONS" ? 204 : 401).end(),
});

/** Each has three elements, with the labels 0, 1 and 1. The last is a Hugging Face folder that also has a test split. */
export async function writeFormats(context) {
  const folder = folderWith(context, {
    "rows.csv": "label,x\n0,0.5\n1,1.5\n1,2.5\n",
    "rows.jsonl": '{"label":0,"a":[{"b":1}]}\n{"label":1,"a":[]}\n{"label":1}\n',
    "photos/cat/a.png": PNG,
    "photos/dog/b.jpg": JPEG,
    "photos/dog/c.png": PNG,
  });
  const at = (name) => join(folder, name);
  const photos = await open(at("photos"));
  await writeDataset(at("arrays"), await open(at("rows.csv")), { format: "npy" });
  await writeDataset(at("photos.arrow"), photos, { format: "arrow" });
  await writeDataset(at("photos.parquet"), photos, { format: "parquet", formats: [parquet] });
  await writeDataset(
    at("hub"),
    { train: photos, test: photos.slice(2) },
    { format: "huggingface", formats: [parquet] },
  );
  const table = { hasClasses: true, needsModule: true };
  return [
    { kind: "csv", path: at("rows.csv") },
    { kind: "jsonl", path: at("rows.jsonl") },
    { kind: "npy", path: at("arrays") },
    { kind: "pictures", path: at("photos"), hasClasses: true },
    { kind: "arrow", path: at("photos.arrow"), ...table },
    { kind: "parquet", path: at("photos.parquet"), ...table },
    { kind: "parquet", path: at("hub"), ...table },
  ];
}

/** Checks the table, the filter, the gallery and the statistics of one of `writeFormats`, once it is being opened. */
export async function checkFormat(viewer, { kind, hasClasses }) {
  const { page } = viewer;
  await sees(viewer.fact("Kind"), kind);
  await sees(viewer.fact("Elements"), "3");
  await viewer.filter(hasClasses ? 'label == "dog"' : "label == 1");
  await sees(page.getByRole("search"), /^2 matching elements(?! so far)/);
  await sees(viewer.row(1).getByRole("rowheader"), "2");
  if (hasClasses) {
    await viewer.tab("Gallery");
    await sees(page.getByRole("option").filter({ has: page.locator("canvas") }), /1 dog/);
  }
  await viewer.tab("Statistics");
  await sees(page.getByRole("region", { name: "label", exact: true }), /Min 0Max 1Mean 0\.666667Std 0\.471405/);
  assert.deepEqual(await viewer.alert.allTextContents(), []);
}

/** The Hugging Face folder must be open. */
export async function checkSplits(viewer) {
  await viewer.page.getByLabel("Split").selectOption("test");
  await sees(viewer.fact("Elements"), "1");
}

/** A page cannot be told another endpoint, so this copy of the viewer has a worker that sends every request here. */
export async function checkBucket(viewer, context, format) {
  const objects = Array.from(inMemory(format.path), ([path, bytes]) => [`hub/${path}`, bytes]);
  const items = objects.map(([name, { length }]) => ({ name, size: String(length) }));
  const bucket = await serveFiles(
    context,
    {
      "storage/v1/b/data/o": Buffer.from(JSON.stringify({ items })),
      ...Object.fromEntries(objects.map(([name, bytes]) => [`download/storage/v1/b/data/o/${name}`, bytes])),
    },
    needsToken("open-sesame"),
  );
  const folder = join(root, "dist/viewer");
  const redirection = `{
    const { fetch } = globalThis;
    globalThis.fetch = (url, init) => fetch(String(url).replace(/^\\w+:\\/\\/[^/]+\\//, "${bucket.url}"), init);
  }`;
  const site = await serveFolder(folder, {
    scripts: { "/worker.js": redirection + readFileSync(join(folder, "worker.js"), "utf8") },
  });
  context.after(site.close);
  viewer.site = site.url;
  await viewer.page.goto(site.url);
  await viewer.openUrl("gs://data/hub", { token: "open-sesame", allowed: bucket.url });
  await checkFormat(viewer, format);
  await checkSplits(viewer);
}
