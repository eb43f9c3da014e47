import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { assertFails, fixture, output, tfdata } from "../../support/command.js";

const COMMANDS = ["info", "head", "cat", "count", "stats", "verify", "repair", "convert", "decode", "encode", "view"];
const examples = fixture("tfrecord-example/data.tfrecord");

test("--version", async () => {
  const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url)));
  assert.equal(await output(["--version"]), `${version}\n`);
});

test("--help lists every command, and each has examples", async () => {
  const overview = await output(["--help"]);
  for (const command of COMMANDS) {
    assert.match(overview, new RegExp(`^  ${command} +\\w`, "m"));
    assert.match(await output([command, "--help"]), new RegExp(`^Examples:\n.*tfdata ${command} `, "m"));
  }
});

test("with no command, the help goes to standard error", async () => {
  const { status, stdout, stderr } = await tfdata([]);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /^Usage: tfdata/);
});

describe("wrong usage is one line and exit code 2", { concurrency: 2 }, () => {
  const cases = [
    [["inf", examples], /Did you mean info/],
    [["cat", "--selct", "a", examples], /Did you mean --select/],
    [["count"], /missing required argument/],
    [["head", "-n", "2.5", examples], /whole number/],
    [["head", "--at", "6", examples], /\b6\b/],
    [["count", "--compression", "lz4", examples], /none, gzip, zlib, snappy/],
    [["count", "--records", "exampel", examples], /Did you mean example\?/],
    [["count", "-", examples], /standard input/],
    [["convert", examples, "--to", "csv"], /'out'/],
    [["convert", examples, "-", "--to", "npy"], /folder/],
    [["convert", examples, "-", "--to", "csv", "--shards", "2"], /--shards applies only/],
    [["decode", "--type", "TensorSpek", examples], /Did you mean Tensor/],
    [["view", "--port", "65536"], /0 to 65535/],
  ];
  for (const [args, message] of cases) test(String(message), () => assertFails(args, 2, message));
});

describe("unreadable input is one line and exit code 1", { concurrency: 2 }, () => {
  test("a missing file", () => assertFails(["count", "no\x1bsuch"], 1, /no\\u001bsuch/));
  test("a missing message", () => assertFails(["decode", "nothing.pb"], 1, /nothing\.pb: no such file/));
  test("a web page", () => assertFails(["info", "-"], 1, /HTML/, { input: "<!doctype html><title>404</title>" }));
});
