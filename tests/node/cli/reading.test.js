import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { assertFails, ending, fixture, jsonLines, output, start, tfdata } from "../../support/command.js";

const range = fixture("save-range/dataset");
const many = fixture("tfrecord-gzip/data.tfrecord.gz");
const examples = fixture("tfrecord-example/data.tfrecord");
const damaged = fixture("tfrecord-bad-checksum/data.tfrecord");
const expected = (name) => JSON.parse(readFileSync(fixture(`${name}/expected.json`), "utf8"));
const ids = async (args, options) => jsonLines(await output(args, options)).map(({ id }) => id[0]);

describe("the reading commands", { concurrency: 2 }, () => {
  test("info says what a folder is, and how to load it", async () => {
    const shown = await output(["info", "dataset"], { cwd: fixture("save-gzip") });
    assert.match(shown, /^kind +saved-dataset\ncompression +gzip\nfiles +1 \(\d.*\)\ncount +6\n/);
    assert.match(shown, /^\[0\] +float32 +\[2, 3\]$/m);
    assert.match(shown, /^dataset = tf\.data\.Dataset\.load\("dataset", compression="GZIP"\)$/m);
  });

  test("info --json gives the spec, or the features", async () => {
    const { kind, compression, count, spec } = expected("save-nested");
    const saved = JSON.parse(await output(["info", "--json", fixture("save-nested/dataset")]));
    assert.deepEqual([saved.kind, saved.compression, saved.count, saved.spec], [kind, compression, count, spec]);

    const piped = JSON.parse(await output(["info", "--json", "-"], { input: readFileSync(many) }));
    assert.deepEqual([piped.records, piped.compression, piped.count], ["example", "gzip", 3000]);
    assert.deepEqual(
      piped.features.find(({ path }) => path === "id"),
      { path: "id", dtype: "int64", shape: [1], present: 3000 },
    );
    assert.match(piped.python, /"id": tf\.io\.FixedLenFeature\(\[\], tf\.int64\)/);
  });

  test("head prints ten elements, or those asked for", async () => {
    assert.deepEqual(await ids(["head", many]), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert.deepEqual(await ids(["head", "-n", "0", many]), []);
    assert.deepEqual(await ids(["head", "--at", "-1", many]), [2999]);
    assert.deepEqual(await ids(["head", "--at", "2998", "-n", "5", many]), [2998, 2999]);
  });

  test("head --at works on a stream too", async () => {
    const input = readFileSync(many);
    assert.deepEqual(await ids(["head", "--at", "1500", "-n", "2", "-"], { input }), [1500, 1501]);
    assert.deepEqual(await ids(["head", "--at", "-7", "-n", "2", "-"], { input }), [2993, 2994]);
    await assertFails(["head", "--at", "3000", "-"], 2, /3,000 elements/, { input });
  });

  test("head does not wait for the end of its input", async () => {
    const child = start(["head", "-n", "1", "-"]);
    child.stdin.write(Buffer.concat(Array(20_000).fill(readFileSync(examples))));
    const { status, stdout } = await ending(child);
    assert.deepEqual([status, jsonLines(stdout).length], [0, 1]);
  });

  test("cat prints JSON lines or CSV, of the selected keys", async () => {
    assert.equal(await output(["cat", range]), "0\n1\n2\n3\n4\n");
    const csv = await output(["cat", "--select", "id", "--format", "csv", many]);
    assert.equal(csv, `id\n${Array.from({ length: 3000 }, (_, id) => `${id}\n`).join("")}`);
  });

  test("--select warns of a feature that it does not find", async () => {
    assert.match((await tfdata(["head", "--select", "lable", examples])).stderr, /^warning: .*"lable".*"label"/);
  });

  test("--records reads records as bytes, or as a message type", async () => {
    const [bytes] = jsonLines(await output(["head", "--records", "bytes", examples]));
    assert.match(Buffer.from(bytes.$base64 ?? bytes, bytes.$base64 ? "base64" : "utf8").toString(), /label/);
    const [message] = jsonLines(await output(["head", "--records", "Example", many]));
    assert.deepEqual(message.features.feature.id, { int64List: { value: [0] } });
  });

  test("count joins several paths, and obeys --compression", async () => {
    assert.equal(await output(["count", examples, examples]), "12\n");
    assert.equal(await output(["count", "--compression", "GZIP", many]), "3000\n");
    await assertFails(["count", "--compression", "zlib", examples], 1, /data\.tfrecord/);
  });

  test("stats gives ranges, with 64-bit integers exact", async () => {
    assert.match(await output(["stats", many]), /^id +int64 +\[1\] +3000 +0 +2999 +1499\.5 +866\.025 +@0 +@2999$/m);
    const json = await output(["stats", "--json", examples]);
    assert.equal(JSON.parse(json).count, 6);
    assert.match(json, /"min":-9223372036854775808,"max":9223372036854775807/);
  });

  test("at damage, cat prints what came before and fails", async () => {
    const { stdout } = await assertFails(["cat", damaged], 1, /record 3.*--skip-damage/);
    assert.equal(jsonLines(stdout).length, 3);
  });

  test("--skip-damage goes on, and warns", async () => {
    const { status, stdout, stderr } = await tfdata(["cat", "--skip-damage", damaged]);
    assert.equal(status, 0);
    assert.ok(jsonLines(stdout).length > 3);
    assert.match(stderr, /^warning: .*record 3.*\n$/);
  });

  test("verify passes a valid dataset, and lists the problems of another", async () => {
    assert.equal(await output(["verify", range]), "ok: 5 elements\n");
    const told = await tfdata(["verify", damaged]);
    assert.match(told.stdout, /^checksum: .*record 3.*\ndamaged: 1 problem, /);
    const asJson = await tfdata(["verify", "--json", damaged]);
    const { ok, problems } = JSON.parse(asJson.stdout);
    assert.deepEqual([told.status, asJson.status, ok], [1, 1, false]);
    assert.deepEqual([problems.length, problems[0].code, problems[0].record], [1, "checksum", 3]);
  });

  test("a dataset's warnings go to standard error", async () => {
    const { stdout, stderr } = await tfdata(["count", fixture("save-twice/dataset")]);
    assert.equal(stdout, "2\n");
    assert.match(stderr, /^warning: .*run/);
  });

  test("a closed pipe ends it quietly", async () => {
    const child = start(["cat", ...Array(100).fill(many)]);
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    await once(child.stdout, "data");
    child.stdout.destroy();
    assert.deepEqual([...(await once(child, "close")), stderr], [0, null, ""]);
  });
});
