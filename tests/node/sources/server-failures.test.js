// What the command says when a server is busy or fails.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { open } from "tfdata-wasm";
import { fixture, scratchFolder, start, tfdata } from "../../support/command.js";
import { inMemory } from "../../support/corpus.js";
import { serveFiles } from "../../support/file-server.js";
import { numberedRecords, numbersIn } from "../../support/numbered.js";

const scratch = scratchFolder();
const tfdsFiles = [...inMemory(fixture("../tfds/episodes"))].map(([path, bytes]) => [
  `tfds/${path.split("/").at(-1)}`,
  bytes,
]);
const files = {
  ...Object.fromEntries(tfdsFiles),
  "train-00000-of-00002": numberedRecords(1),
  "train-00001-of-00002": numberedRecords(1),
  "rows.jsonl": Buffer.from('{"a": 1}\n'),
  "rows.csv": Buffer.from("a\n1\n"),
};
const VIEW = ["--port", "0", "--no-open"];

describe("the command says that it waits", () => {
  for (const [command, path, ...rest] of [
    ["count", "train@2"],
    ["info", "tfds/"],
    ["convert", "rows.jsonl", "a.tfrecord"],
    ["convert", "rows.csv", "b.tfrecord"],
    ["view", "tfds/", ...VIEW],
  ]) {
    test(`${command} ${path}`, async (t) => {
      const intercept = (_, response) => response.writeHead(429, { ratelimit: '"resolvers";r=0;t=200' }).end();
      const { url } = await serveFiles(t, files, { intercept });
      const child = start([command, url + path, ...rest], { cwd: scratch });
      t.after(() => child.kill());
      const [line] = await once(child.stderr, "data");
      assert.match(String(line), /^warning: http:.*: the server answered 429\. Waiting 200 seconds/);
    });
  }
});

describe("a 500 is not reported as a missing file", () => {
  const failingFor = async (t, name) => {
    const intercept = ({ path }, response) => path.includes(name) && response.writeHead(500).end();
    return (await serveFiles(t, files, { intercept })).url;
  };

  for (const [name, command, path, ...rest] of [
    ["dataset_info.json", "info", "tfds/"],
    ["features.json", "info", "tfds/"],
    ["dataset_info.json", "view", "tfds/", ...VIEW],
    ["features.json", "view", "tfds", ...VIEW],
    ["dataset_info.json", "count", "tfds/", "--split", "train"],
    ["tfrecord-0", "count", "tfds/", "--split", "train", "--skip-damage"],
    ["00000-of", "count", "train@2"],
    ["00001-of", "count", "train@2", "--skip-damage"],
  ]) {
    test(`for ${name} in ${command} ${path}`, async (t) => {
      const { status, stderr } = await tfdata([command, (await failingFor(t, name)) + path, ...rest]);
      assert.notEqual(status, 0);
      assert.match(stderr, new RegExp(`${name}.*answered 500`));
      assert.doesNotMatch(stderr, /answered 404|missing/);
    });
  }

  test("in a Map of URLs", async (t) => {
    const url = await failingFor(t, "00001-of");
    const names = Object.keys(files).filter((name) => name.startsWith("train-"));
    const urls = new Map(names.map((name) => [name, new URL(name, url)]));
    await assert.rejects(numbersIn(urls, { onDamage: "skip" }), { code: "io", status: 500 });
  });

  test("by verify", async (t) => {
    const dataset = await open(`${await failingFor(t, "00001-of")}train@2`);
    await assert.rejects(dataset.verify(), { code: "io", status: 500 });
  });
});
