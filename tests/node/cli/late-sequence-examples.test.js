// Records that turn out to be of another kind than the first ones are not damage.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { assertFails, tfdata } from "../../support/command.js";
import { folderWith } from "../../support/numbered.js";
import { bytesOf, entries, example, framed, idFile, intFeature, nested, range } from "../reading/files.js";

const withLists = (id) =>
  bytesOf(example({ id: intFeature(id) }), nested(2, ...entries({ steps: nested(1, intFeature(1)) })));
const mixed = Buffer.concat([idFile(0, 19_500), framed(range(19_500, 20_000).map(withLists))]);

test("verify counts SequenceExamples after Examples as intact, and says once how to read them", async () => {
  const dataset = await open(mixed);
  assert.deepEqual(await dataset.verify(), { ok: true, count: 20_000, problems: [] });
  assert.deepEqual(
    dataset.warningDetails.map(({ reason }) => reason),
    ["wrong-record-kind"],
  );
});

test("verify and repair agree that there is no damage", async (t) => {
  const cwd = folderWith(t, { mixed });
  const verified = await tfdata(["verify", "mixed"], { cwd });
  assert.deepEqual([verified.status, verified.stdout], [0, "ok: 20,000 elements\n"]);
  assert.match(verified.stderr, /^warning: mixed: record 19500.* --records to "sequence-example"\.\n$/);
  assert.match((await tfdata(["repair", "mixed", "copy"], { cwd })).stderr, /no damage, and wrote 20,000 elements/);
  assert.ok(readFileSync(join(cwd, "copy")).equals(mixed));
});

test("skipping damage does not skip them", async (t) => {
  await assert.rejects((await open(mixed, { onDamage: "skip" })).summary(), { reason: "wrong-record-kind" });
  const args = ["convert", "mixed", "out.jsonl", "--skip-damage"];
  await assertFails(args, 1, /record 19500.*--records/, { cwd: folderWith(t, { mixed }) });
  assert.equal(await (await open(mixed, { onDamage: "skip", records: "sequence-example" })).count(), 20_000);
});

test("an intact record that is no Example is not called damaged, and repair is not advised", async (t) => {
  const cwd = folderWith(t, { a: Buffer.concat([idFile(0, 2000), framed([Uint8Array.of(0x0a, 0x7f)])]) });
  const { status, stdout, stderr } = await tfdata(["verify", "a"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /record 2000.*\nnot damaged, but not all readable: 1 problem, 2,000 readable elements\n$/);
  assert.doesNotMatch(stderr, /repair/);
});
