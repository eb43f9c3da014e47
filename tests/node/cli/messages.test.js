import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { assertFails, fixture, output, tfdata } from "../../support/command.js";

function messageCase(name) {
  const found = JSON.parse(readFileSync(fixture(`../messages/${name}.json`), "utf8"));
  return { ...found, input: Buffer.from(found.hex, "hex") };
}

describe("decode and encode", { concurrency: 2 }, () => {
  const { type, input, text, json, canonical } = messageCase("spec-every-field");

  test("decode prints what Google's protobuf does", async () => {
    assert.equal(await output(["decode", "--type", "TensorSpecProto"], { input }), text);
    assert.deepEqual(JSON.parse(await output(["decode", "--type", type, "--format", "json", "-"], { input })), json);
  });

  test("encode gives the bytes that Google's protobuf does", async () => {
    const fromText = await tfdata(["encode", "--type", type], { input: `\ufeff${text}` });
    const fromJson = await tfdata(["encode", "--type", type, "--format", "json", "-"], { input: JSON.stringify(json) });
    assert.deepEqual([fromText.bytes.toString("hex"), fromJson.bytes.toString("hex")], [canonical, canonical]);
  });

  test("with no --type, decode guesses and says so", async () => {
    const { stdout, stderr } = await tfdata(["decode", fixture("save-range/dataset/dataset_spec.pb")]);
    assert.match(stdout, /^tensor_spec_value \{\n[^]*dtype: DT_INT64/);
    assert.match(stderr, /^note: guessed tensorflow\.StructuredValue\b.*--type/);
  });

  test("decode says when it leaves unknown fields out", async () => {
    const unknown = messageCase("snapshot-unknown-fields");
    const { status, stderr } = await tfdata(["decode", "--type", unknown.type], { input: unknown.input });
    assert.equal(status, 0);
    assert.match(stderr, /^warning: .*unknown fields are left out\. --format wire shows them\n$/);
  });

  test("the wire format needs no type, and shows what comes before a break", async () => {
    const broken = Buffer.from("0a02686912020801" + "18", "hex");
    const { stdout } = await assertFails(["decode", "--format", "wire"], 1, /byte [89]\b/, { input: broken });
    assert.match(stdout, /^1: "hi" .*\n2 \{ .*at byte 4\n {2}1: 1 .*\n\}\n/);
  });

  test("bad input is refused with its place", async () => {
    const cut = messageCase("refuse-length-past-end");
    await assertFails(["decode", "--type", cut.type], 1, /byte/, { input: cut.input });
    await assertFails(["encode", "--type", type], 1, /line 2/, { input: 'name: "x"\ncolour: 1' });
  });
});
