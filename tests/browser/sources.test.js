import assert from "node:assert/strict";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { openLibraryPage } from "../support/browser.js";
import { serveFiles } from "../support/file-server.js";
import { folderWith, numberedRecords, range } from "../support/numbered.js";

const data = numberedRecords(3000);
const one = (first) => numberedRecords(1, { first });
const ANY_ORIGIN = { "access-control-allow-origin": "*" };

let library;
let page;
before(async () => {
  library = await openLibraryPage();
  page = library.page;
  await page.evaluate(async () => {
    const { open } = await import("tfdata-wasm");
    /** The numbers of a source's records and its files, or the error. */
    window.read = async (source, options) => {
      try {
        const dataset = await open(source, options);
        const numbers = [];
        for await (const { data } of dataset) numbers.push(new DataView(data[0].slice(1, 5).buffer).getUint32(0, true));
        return { numbers, files: dataset.files };
      } catch ({ code, message }) {
        return { code, message };
      }
    };
    document.body.innerHTML = `<p style="height: 300px">Drop</p>
      <input id="files" type="file" multiple /><input id="folder" type="file" webkitdirectory />`;
    document.ondragover = (event) => event.preventDefault();
    document.ondrop = (event) => {
      event.preventDefault();
      window.onResult(window.read((window.lastDrop = event.dataTransfer)));
    };
  });
});
after(() => library.close());

/** A real drop, as from a file manager. */
async function drop(...files) {
  await page.evaluate(() => void (window.result = new Promise((resolve) => (window.onResult = resolve))));
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 50,
      y: 50,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  return page.evaluate(() => window.result);
}

test("dropped files and folders", async (t) => {
  // More than the hundred entries that Chromium lists at once.
  const many = Object.fromEntries(range(130).map((number) => [`many/part-${number}`, one(number)]));
  const folder = folderWith(t, {
    ...many,
    data,
    ".DS_Store": "litter",
    "a-00000-of-00003": one(0),
    "a-00001-of-00003": one(1),
    "a-00002-of-00003": one(2),
  });
  const dropped = (...names) => drop(...names.map((name) => join(folder, name)));

  assert.deepEqual(await dropped("data"), { numbers: range(3000), files: [{ path: "data", size: data.length }] });
  const { numbers, files } = await dropped("many");
  assert.deepEqual([numbers, files[0].path], [range(130), "many/part-0"]);
  const loose = ["a-00002-of-00003", ".DS_Store", "a-00000-of-00003", "a-00001-of-00003"];
  assert.deepEqual((await dropped(...loose)).numbers, [0, 1, 2]);
  assert.match((await dropped(...loose.slice(0, 3))).message, /a-00001-of-00003/);
  assert.match((await page.evaluate(() => window.read(window.lastDrop))).message, /before any await/);
});

test("files and folders from an input", async (t) => {
  const folder = folderWith(t, { "train/b": one(1), "train/a": one(0) });
  const picked = async (id, paths) => {
    await page.setInputFiles(id, paths);
    return page.$eval(id, (input) => Promise.all([window.read(input.files), window.read([...input.files])]));
  };
  for (const { numbers, files } of await picked("#folder", join(folder, "train"))) {
    assert.deepEqual([numbers, files[0].path], [[0, 1], "train/a"]);
  }
  const [list, array] = await picked("#files", [join(folder, "train/b"), join(folder, "train/a")]);
  assert.deepEqual(list.numbers, [0, 1]);
  assert.deepEqual(array.numbers, [1, 0]);
});

test("handles of files and folders", async () => {
  const results = await page.evaluate(
    async (contents) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("train", { create: true });
      const handles = [];
      for (const [index, content] of contents.entries()) {
        handles.push(await folder.getFileHandle(`part-${index}`, { create: true }));
        await new Blob([Uint8Array.from(content)]).stream().pipeTo(await handles[index].createWritable());
      }
      return Promise.all([folder, [folder], handles[1], handles.toReversed()].map((source) => window.read(source)));
    },
    [[...one(0)], [...one(1)]],
  );
  assert.deepEqual(
    results.map(({ numbers }) => numbers),
    [[0, 1], [0, 1], [1], [1, 0]],
  );
});

test("a relative URL, a Response, a stream and a Blob", async () => {
  const path = "tests/fixtures/datasets/tfrecord-gzip";
  const { entry, count } = JSON.parse(readFileSync(`${path}/expected.json`, "utf8"));
  const counts = await page.evaluate(async (url) => {
    const { open } = await import("tfdata-wasm");
    const sources = [url, await fetch(url), (await fetch(url)).body, await (await fetch(url)).blob()];
    return Promise.all(sources.map(async (source) => (await open(source)).count()));
  }, `${path}/${entry}`);
  assert.deepEqual(counts, Array(4).fill(count));
});

test("a large Blob is read whole, also where its stream fails at once or half way", async (t) => {
  const { url } = await serveFiles(t, { data }, { headers: ANY_ORIGIN });
  const results = await page.evaluate(async (url) => {
    const blob = await (await fetch(url)).blob();
    const { read } = ReadableStreamBYOBReader.prototype;
    const results = [];
    for (const soundReads of [Infinity, 0, 1]) {
      let reads = 0;
      ReadableStreamBYOBReader.prototype.read = function (into) {
        return reads++ < soundReads ? read.call(this, into) : Promise.reject(new TypeError("network error"));
      };
      results.push({ ...(await window.read(blob)), reads });
    }
    ReadableStreamBYOBReader.prototype.read = read;
    return results;
  }, `${url}data`);
  for (const { numbers, reads } of results) {
    assert.deepEqual(numbers, range(3000));
    assert.ok(reads > 0, "it was never streamed");
  }
});

test("a File that changes while it is streamed is an error, not a short read", async (t) => {
  const path = join(folderWith(t, { data: numberedRecords(30_000) }), "data");
  await page.setInputFiles("#files", path);
  await page.evaluate(async () => {
    const { open } = await import("tfdata-wasm");
    const dataset = await open(document.querySelector("#files").files[0]);
    window.batches = dataset.batches({ size: 1000 })[Symbol.asyncIterator]();
    await window.batches.next();
  });
  truncateSync(path, 20_000_000);
  const code = await page.evaluate(async () => {
    try {
      while (!(await window.batches.next()).done);
    } catch (error) {
      return error.code;
    }
  });
  assert.equal(code, "io");
});

const OTHER_ORIGINS = {
  "exposes Content-Range": [{ headers: { ...ANY_ORIGIN, "access-control-expose-headers": "*" } }, data.length],
  "hides Content-Range": [{}, data.length],
  "hides Content-Range and caps its ranges": [{ maxRange: 100_000 }, null],
  "encodes every answer, and hides that": [{ gzip: "live", ranges: false }, null],
  "cuts ranges from a file whose encoding it hides": [{ gzip: "stored" }, null],
};

for (const [label, [habits, size]] of Object.entries(OTHER_ORIGINS)) {
  test(`another origin that ${label}`, async (t) => {
    const url = `${(await serveFiles(t, { data }, { headers: ANY_ORIGIN, ...habits })).url}data`;
    const expected = { numbers: range(3000), files: [{ path: url, size }] };
    assert.deepEqual(await page.evaluate((url) => window.read(url), url), expected);
  });
}

test("it is an error if Chromium visibly drops the later members of a gzip response", async (t) => {
  const members = Buffer.concat([gzipSync(data.subarray(0, 1e6)), gzipSync(data.subarray(1e6))]);
  const headers = { ...ANY_ORIGIN, "content-encoding": "gzip" };
  const exposed = { ...headers, "access-control-expose-headers": "*" };
  for (const behavior of [{ headers }, { headers, ranges: false }, { headers: exposed }]) {
    const { url } = await serveFiles(t, { members }, behavior);
    const readBothWays = async (url) => [await window.read(url), await window.read(await fetch(url))];
    for (const { code, message } of await page.evaluate(readBothWays, `${url}members`)) {
      assert.equal(code, "io");
      assert.match(message, /gzip file of several members/);
    }
  }
});

test("an origin that does not allow the page is named as a likely cause", async (t) => {
  const { url } = await serveFiles(t, { data });
  assert.match((await page.evaluate((url) => window.read(url), `${url}data`)).message, /CORS/);
});

test("interleaving more streams than a browser has connections does not hang", { timeout: 60_000 }, async (t) => {
  const large = numberedRecords(200, { recordBytes: 100_000 });
  const files = Object.fromEntries(range(8).map((index) => [`part-${index}`, large]));
  const { url } = await serveFiles(t, files, { ranges: false, headers: ANY_ORIGIN });
  const urls = Object.keys(files).map((name) => url + name);
  const { numbers } = await page.evaluate((urls) => window.read(urls, { order: "interleaved" }), urls);
  assert.deepEqual(
    numbers,
    range(1600).map((index) => index >> 3),
  );
});
