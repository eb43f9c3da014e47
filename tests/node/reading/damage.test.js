// Never a wrong or silently short answer.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { TfDataError, open } from "tfdata-wasm";
import { lineOf, linesOf } from "../../support/corpus.js";
import {
  bytesOf,
  fixture,
  framed,
  header,
  idFile,
  ids,
  int64Proto,
  keyOf,
  plain,
  range,
  assertRejected,
  snappyBlock,
} from "./files.js";

function flipped(bytes, at, bit = at % 8) {
  const copy = bytesOf(bytes);
  copy[at] ^= 1 << bit;
  return copy;
}

/** A fixture's largest file, and a way to stand other bytes in for it. */
function target(name, part = name.startsWith("distributed") ? "chunks/" : "0.snapshot") {
  const source = fixture(name);
  if (!(source instanceof Map)) return { source, bytes: source, replace: (bytes) => bytes };
  const key = keyOf(source, part);
  return { source, bytes: source.get(key), replace: (bytes) => new Map(source).set(key, bytes) };
}

/** What reading gives before it ends or fails. */
async function attempt(source, options) {
  const result = { lines: [] };
  try {
    result.dataset = await open(source, options);
    for await (const element of result.dataset) result.lines.push(lineOf(element));
  } catch (error) {
    assert.ok(error instanceof TfDataError && error.code !== "internal", error.stack);
    result.error = error;
  }
  return result;
}

function isSubsequence(part, whole) {
  let at = 0;
  return part.every((line) => (at = whole.indexOf(line, at) + 1) > 0);
}

// None repeats a record under snappy, where a flip could turn one valid record into another: see docs/repairing.md.
const CASES = ["save-range", "save-named-specs", "save-gzip", "save-zlib", "snapshot-shard-func"];
CASES.push("distributed-none", "distributed-gzip-nested", "distributed-snappy-chunks", "tfrecord-example");
CASES.push("tfrecord-sequence-example", "tfrecord-gzip-two-members", "tfrecord-zlib-no-extension", "tfrecord-snappy");

for (const name of CASES) {
  describe(`${name}, damaged at every byte`, () => {
    const { source, bytes, replace } = target(name);

    async function check(damaged, whole, records) {
      const strict = await attempt(replace(damaged), { records });
      assert.deepEqual(strict.lines, whole.slice(0, strict.lines.length));
      if (!strict.dataset) return { strict, skipped: strict };
      const skipped = await attempt(replace(damaged), { records, onDamage: "skip" });
      const { ok, count, problems } = await strict.dataset.verify();
      assert.equal(skipped.error, undefined);
      assert.ok(isSubsequence(skipped.lines, whole) && skipped.lines.length >= strict.lines.length);
      assert.deepEqual([ok, count, problems], [!strict.error, skipped.lines.length, skipped.dataset.problems]);
      if (strict.error)
        for (const key of ["code", "path", "offset", "record"]) assert.equal(problems[0][key], strict.error[key]);
      return { strict, skipped };
    }

    test("by a flipped bit", async () => {
      const { lines: whole, dataset } = await attempt(source);
      for (let at = 0; at < bytes.length; at++) {
        const { strict, skipped } = await check(flipped(bytes, at), whole, dataset.records ?? undefined);
        if (!strict.error) assert.deepEqual(strict.lines, whole, `byte ${at}`);
        if (dataset.compression !== "none") continue;
        assert.deepEqual([skipped.lines.length, skipped.dataset.problems.length], [whole.length - 1, 1], `byte ${at}`);
      }
    });

    test("by a cut", async () => {
      const { lines: whole, dataset } = await attempt(source);
      const counted = dataset.kind !== "tfrecord" && dataset.kind !== "snapshot";
      let [unseen, saved] = [0, 0];
      for (let length = 1; length < bytes.length; length++) {
        const { strict, skipped } = await check(bytes.subarray(0, length), whole, dataset.records ?? undefined);
        if (!strict.error) unseen++;
        else if (strict.dataset)
          assert.match(strict.error.code, /truncated|incomplete/, `${length}: ${strict.error.message}`);
        assert.ok(skipped.lines.length >= saved, `${length} bytes give less than fewer did`);
        saved = skipped.lines.length;
      }
      // Only a cut between elements, where nothing records a count, can go unseen.
      assert.ok(unseen <= (counted ? 0 : whole.length - 1), `${unseen} cuts went unseen`);
      assert.ok(saved >= whole.length - 1);
    });
  });
}

test("a snappy shard that is cut inside its first header is truncated", async () => {
  const { bytes, replace } = target("save-snappy");
  for (let length = 1; length < 30; length++)
    await assertRejected(replace(bytes.subarray(0, length)), "truncated", /ends inside/);
});

test("damage to what has no checksum may go unseen, but is never a fault", async () => {
  const targets = [
    target("save-optional", "dataset_spec.pb"),
    target("save-ragged-rank-zero", "dataset_spec.pb"),
    target("save-gzip", "snapshot.metadata"),
    target("distributed-none", "snapshot.metadata"),
    target("element-mixed"),
    target("tf2.9-element"),
  ];
  for (const { bytes, replace } of targets) {
    const outcomes = [];
    for (let at = 0; at < bytes.length; at++) {
      outcomes.push(await attempt(replace(flipped(bytes, at))), await attempt(replace(bytes.subarray(0, at))));
    }
    assert.ok(outcomes.filter(({ error }) => error).length > bytes.length / 2);
  }
});

test("an error gives the file, the record and its offset", async () => {
  const file = framed(["abc", "defg", "hi"]);
  const error = await assertRejected(
    new File([flipped(file, 33)], "train"),
    "checksum",
    /^train: record 1 at byte 19: /,
  );
  assert.deepEqual([error.path, error.record, error.offset], ["train", 1, 19]);
  const cut = await assertRejected(gzipSync(file.subarray(0, 45)), "truncated", /header.*never closed/);
  assert.deepEqual([cut.record, cut.offset], [2, 39]);
  await assertRejected(bytesOf(file, new Uint8Array(4096)), "checksum", /zeros/);
});

test("a compressed stream must end where and as it should", async () => {
  const file = idFile(0, 3);
  await assertRejected(gzipSync(file).subarray(0, -8), "truncated", /gzip stream stops/);
  await assertRejected(flipped(gzipSync(file), gzipSync(file).length - 6), "checksum", /gzip stream/);
  await assertRejected(bytesOf(gzipSync(file), [0, 0, 0, 0]), "malformed", /padding/);
  assert.deepEqual(await ids(bytesOf(deflateSync(file), deflateSync(idFile(3, 4)))), range(0, 4));
});

test("records inside a record are not taken for elements", async () => {
  const file = framed(["first", framed(["inner", "records"]), "last"]);
  for (let at = 21; at < file.length - 20; at++) {
    assert.deepEqual(await plain(flipped(file, at), { onDamage: "skip" }), ["first", "last"], `byte ${at}`);
  }
});

describe("after a stretch of damage", () => {
  const scalar = { kind: "tensor", dtype: "int64", shape: [] };
  const pairs = (shape) => framed(range(0, 20).flatMap((id) => [int64Proto([], [id]), int64Proto(shape, [id])]));
  const read = async (file, shape) => {
    const spec = { kind: "tuple", items: [scalar, { ...scalar, shape }] };
    return (await plain(file, { spec, onDamage: "skip", compression: "none" })).map((pair) => pair.flat());
  };

  for (const [shape, fewest] of [
    [[1], 16],
    [[], 3],
  ]) {
    test(`components of different elements are never joined (shapes [] and [${shape}])`, async () => {
      const file = pairs(shape);
      for (let length = 1; length < 120; length += 3) {
        const zeroed = bytesOf(file).fill(0, 200, 200 + length);
        for (const damaged of [zeroed, bytesOf(file.subarray(0, 200), range(0, length), file.subarray(200))]) {
          const elements = await read(damaged, shape);
          assert.ok(elements.length >= fewest && elements.every(([a, b]) => a === b), `${length}: ${elements}`);
        }
      }
    });
  }

  test("a header that is gone altogether costs one element", async () => {
    assert.equal((await read(bytesOf(pairs([])).fill(0xff, 23 * 5, 23 * 5 + 12), [])).length, 19);
  });

  test("false headers neither mislead nor stall the search", async () => {
    const decoys = Buffer.concat(Array(100_000).fill(header(500_000)));
    const file = bytesOf(idFile(0, 2), Array(40).fill(7), decoys, new Uint8Array(600_000), idFile(2, 4));
    assert.deepEqual(await ids(file, { onDamage: "skip" }), range(0, 4));
  });

  test("a snappy file goes on at its next block", async () => {
    const file = bytesOf(snappyBlock(idFile(0, 3)), flipped(snappyBlock(idFile(3, 6)), 50), snappyBlock(idFile(6, 9)));
    assert.deepEqual(await ids(file, { onDamage: "skip" }), [0, 1, 2, 3, 6, 7, 8]);
  });

  test("the start of a file is not needed", async () => {
    assert.deepEqual(await ids(bytesOf(idFile(0, 9)).fill(0xee, 0, 40), { onDamage: "skip" }), range(2, 9));
  });
});

test("a second pass lists no problem twice, and get counts only what is intact", async () => {
  const dataset = await open(flipped(idFile(0, 5), 45), { onDamage: "skip" });
  assert.deepEqual(await linesOf(dataset), await linesOf(dataset));
  assert.equal(dataset.problems.length, 1);
  assert.deepEqual([(await dataset.get(1)).id.data[0], await dataset.count()], [2n, 4]);
});
