import assert from "node:assert/strict";
import { test } from "node:test";
import { guessMessageTypes, inspectWire } from "tfdata-wasm";
import { toJson, toText } from "tfdata-wasm/text";
import { checkBinary, checkText, messageCase, messageCases } from "../../support/messages.js";

const cases = messageCases();

test("the corpus is there", () => assert.ok(cases.length >= 80));

for (const sample of cases) {
  test(`${sample.name}: ${sample.about}`, () => {
    checkBinary(sample);
    const guessed = guessMessageTypes(sample.bytes).some(({ typeName }) => typeName === sample.type.typeName);
    assert.equal(guessed, !sample.error);
    if (sample.error) return;
    checkText(sample);
    assert.equal(inspectWire(sample.bytes).problem, undefined);
  });
}

test("text and JSON are laid out as Google's are", () => {
  const names = ["tensor-every-field", "structured-every-kind", "example-every-kind", "snapshot-all-byte-values"];
  for (const name of [...names, "spec-non-ascii-name", "structured-special-doubles", "map-key-order", "spec-empty"]) {
    const { type, value, text, json } = messageCase(name);
    assert.equal(toText(type, value), text, name);
    assert.deepEqual(toJson(type, value), json, name);
  }
});
