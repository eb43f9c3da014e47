// The checks that keep `convert` from losing data or surprising the user.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { SequenceExample, TensorProto, open, tensor, toNpy, toTensorProto } from "tfdata-wasm";
import { COMMAND, assertFails, output, tfdata } from "../../support/command.js";
import { serveFiles } from "../../support/file-server.js";
import { filesBelow, folderWith } from "../../support/numbered.js";
import { example, framed, idFile, intFeature } from "../reading/files.js";

const labelled = framed([example({ image: intFeature(1), label: intFeature(2) })]);

describe("convert", { concurrency: 2 }, () => {
  test("a misspelled --select is a warning, and never replaces the input", async (t) => {
    const cwd = folderWith(t, { a: labelled });
    const flags = ["--to", "tfrecord", "--select", "image,lable", "--force"];
    const copied = await tfdata(["convert", "a", "b", ...flags], { cwd });
    assert.equal(copied.status, 0);
    assert.match(copied.stderr, /^warning: .*"lable".*"label"/);
    const replaced = await tfdata(["convert", "a", "./a", ...flags], { cwd });
    assert.equal(replaced.status, 2);
    assert.match(replaced.stderr, /error: .*--select.*not replaced/);
    assert.deepEqual([readFileSync(join(cwd, "a")), filesBelow(cwd)], [Buffer.from(labelled), ["a", "b"]]);
  });

  test("a misspelled --drop or --rename writes nothing", async (t) => {
    const cwd = folderWith(t, { a: labelled });
    for (const flags of [
      ["--drop", "lable"],
      ["--rename", "lable=class"],
    ]) {
      const { status, stderr } = await tfdata(["convert", "a", "b", "--to", "tfrecord", ...flags], { cwd });
      assert.equal(status, 2);
      assert.match(stderr, /^error: .*"lable".*"label"/);
    }
    assert.deepEqual(filesBelow(cwd), ["a"]);
  });

  test("an output inside the input is refused", async (t) => {
    const cwd = folderWith(t, { "in/part-0": idFile(0, 1), "in/part-1": idFile(1, 2) });
    symlinkSync("in", join(cwd, "link"));
    for (const [input, out] of [
      ["in", "in/part-1"],
      ["in", "in/new/out"],
      ["in", "link/out"],
      ["in/part-*", "in/part-0"],
    ]) {
      await assertFails(["convert", input, out, "--to", "tfrecord", "--force"], 2, /input/, { cwd });
    }
    assert.deepEqual(readdirSync(join(cwd, "in")), ["part-0", "part-1"]);
  });

  test("thousands of shards are written and read with few open files", async (t) => {
    const cwd = folderWith(t, { a: idFile(0, 3000) });
    for (const to of ["tfrecord", "saved-dataset"]) {
      const line = `ulimit -n 256 && "$0" convert a ${to} --to ${to} --shards 2000 && "$0" count ${to}`;
      assert.equal(String(execFileSync("sh", ["-c", line, COMMAND], { cwd, stdio: "pipe" })), "3000\n");
      assert.equal((await open(join(cwd, to))).files.length, 2000);
    }
  });

  test("a name that ends in .gz gets a warning unless the output is compressed", async (t) => {
    const cwd = folderWith(t, { a: labelled });
    const stderr = async (...args) => (await tfdata(["convert", "a", ...args], { cwd })).stderr;
    assert.match(await stderr("b.gz", "--to", "tfrecord"), /warning: .*not compressed.*--out-compression gzip/);
    assert.match(await stderr("c.gz", "--to", "jsonl"), /warning: .*not compressed/);
    assert.doesNotMatch(await stderr("d.gz", "--to", "tfrecord", "--out-compression", "gzip"), /warning/);
  });

  test("JSON lines on standard input may start with any value", async (t) => {
    const cwd = folderWith(t);
    await output(["convert", "-", "out", "--to", "saved-dataset"], { cwd, input: "true\nfalse\n" });
    assert.equal(await output(["cat", "out"], { cwd }), "true\nfalse\n");
    assert.doesNotMatch(
      (await tfdata(["convert", "-", "-", "--to", "jsonl"], { input: "null\n" })).stderr,
      /text file/,
    );
  });

  test("--to npy takes TensorProtos, Examples and feature lists", async (t) => {
    const steps = (...values) => ({ feature: values.map((value) => ({ int64List: { value: [value] } })) });
    const cwd = folderWith(t, {
      tensors: framed(
        [
          [1n, 2n],
          [3n, 4n],
        ].map((row) => TensorProto.encode(toTensorProto(tensor(row)))),
      ),
      examples: labelled,
      sequences: framed([SequenceExample.encode({ featureLists: { featureList: { x: steps(5n, 6n) } } })]),
    });
    const arrays = async (input, ...flags) => {
      await output(["convert", input, `${input}.out`, "--to", "npy", ...flags], { cwd });
      const names = readdirSync(join(cwd, `${input}.out`));
      return Object.fromEntries(
        names.map((name) => [name, new Uint8Array(readFileSync(join(cwd, `${input}.out`, name)))]),
      );
    };
    const npy = (values) => toNpy(tensor(values));
    assert.deepEqual(await arrays("tensors", "--records", "TensorProto"), {
      "value.npy": npy([
        [1n, 2n],
        [3n, 4n],
      ]),
    });
    assert.deepEqual(await arrays("examples", "--records", "Example"), {
      "image.npy": npy([[1n]]),
      "label.npy": npy([[2n]]),
    });
    assert.deepEqual(await arrays("sequences"), { "featureLists.x.npy": npy([[[5n], [6n]]]) });
  });
});

test("a limit's error names the flag that raises it", async (t) => {
  const cwd = folderWith(t, { a: framed([example({ id: intFeature(...Array(5000).fill(1)) })]) });
  await assertFails(["cat", "a", "--max-element-bytes", "10kB"], 1, /--max-element-bytes/, { cwd });
  await assertFails(["count", "a", "--max-record-bytes", "1K"], 1, /--max-record-bytes/, { cwd });
  assert.equal(await output(["count", "a", "--max-record-bytes", "1.5GiB"], { cwd }), "1\n");
});

test("stats places the mean between the minimum and the maximum", async () => {
  const input = framed([3, 4, 5, 6].map((last) => example({ time: intFeature(2e9 + last) })));
  assert.match(await output(["stats", "-"], { input }), /2000000003 +2000000006 +2000000004\.5/);
});

test("no output shows a URL's query string", async (t) => {
  const { url } = await serveFiles(t, { good: labelled, cut: idFile(0, 3).subarray(0, -2), empty: Buffer.alloc(0) });
  for (const name of ["good", "cut", "empty", "missing"]) {
    for (const args of [["info"], ["info", "--json", "--skip-damage"], ["verify", "--json"]]) {
      const { stdout, stderr } = await tfdata([...args, `${url}${name}?signature=secret`]);
      assert.match(stdout + stderr, name === "good" ? /count/ : new RegExp(name));
      assert.doesNotMatch(stdout + stderr, /secret/);
    }
  }
});
