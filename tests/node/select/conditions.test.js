import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../../support/random-datasets.js";
import { datasetOf, matches } from "./elements.js";

/* eslint eqeqeq: off -- A bigint is compared with a number. */
const OPERATORS = {
  "==": (a, b) => a == b,
  "!=": (a, b) => a != b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};
const INTEGERS = [-2n, 0n, 1n, 3n, 2n ** 53n, 2n ** 53n + 1n, -(2n ** 63n)];
const FLOATS = [-1.5, 0, 0.1, 3, NaN];
const TEXTS = ["", "cat", "catalog", "dog", "é"];

/** Returns a condition's text, and a function that evaluates it on a row of plain arrays. */
function randomCondition(random, depth) {
  const pick = (items) => items[random.below(items.length)];
  if (depth > 0) {
    const [[leftText, left], [rightText, right]] = random.list(2, () => randomCondition(random, random.below(depth)));
    return pick([
      [`(${leftText} && ${rightText})`, (...args) => left(...args) && right(...args)],
      [`(${leftText} || ${rightText})`, (...args) => left(...args) || right(...args)],
      [`!(${leftText})`, (...args) => !left(...args)],
    ]);
  }
  const operator = pick(Object.keys(OPERATORS));
  const compare = (left, leftValues, right, rightValues) => [
    `${left} ${operator} ${right}`,
    (...args) => leftValues(...args).some((a) => rightValues(...args).some((b) => OPERATORS[operator](a, b))),
  ];
  const [n, x, s] = ["n", "x", "s/t"].map((name) => (row) => Array.from(row[name] ?? []));
  const [integer, float, text, small] = [pick(INTEGERS), pick(FLOATS.slice(0, -1)), pick(TEXTS), random.below(4)];
  const sorted = (row) => n(row).sort((a, b) => (a < b ? -1 : 1));
  return pick([
    compare("n", n, integer, () => [integer]),
    compare(float, () => [Math.fround(float)], "x", x),
    compare("`s/t`", s, JSON.stringify(text), () => [text]),
    compare("n", n, "x", x),
    compare(
      "len(x)",
      (row) => [x(row).length],
      small,
      () => [small],
    ),
    compare(
      "min(n)",
      (row) => sorted(row).slice(0, 1),
      integer,
      () => [integer],
    ),
    compare(
      "max(n)",
      (row) => sorted(row).slice(-1),
      integer,
      () => [integer],
    ),
    compare(
      "sum(n)",
      (row) => [n(row).reduce((a, b) => a + b, 0n)],
      integer,
      () => [integer],
    ),
    compare(
      "$index",
      (_, index) => [index],
      20 * small,
      () => [20 * small],
    ),
    ["has(x)", (row) => "x" in row],
    ["isnan(x)", (row) => x(row).some(Number.isNaN)],
    ['contains(`s/t`, "at")', (row) => s(row).some((value) => value.includes("at"))],
  ]);
}

test("random conditions agree with a simple evaluator", async () => {
  const random = new Random(3);
  const some = (values, least = 0) => random.list(least + random.below(4), () => values[random.below(values.length)]);
  const rows = random.list(80, () => ({
    id: 1n,
    ...(random.below(5) && { n: BigInt64Array.from(some(INTEGERS)) }),
    ...(random.below(5) && { x: Float32Array.from(some(FLOATS)) }),
    ...(random.below(5) && { "s/t": some(TEXTS, 1) }),
  }));
  const dataset = await datasetOf(rows);
  for (let round = 0; round < 600; round++) {
    const [text, holds] = randomCondition(random, round % 4);
    const expected = rows.flatMap((row, index) => (holds(row, index) ? [index] : []));
    assert.deepEqual(await matches(dataset, text), expected, text);
  }
});

const dataset = await datasetOf([
  { label: 1n, name: "a" },
  { label: 2n, name: "b" },
]);

test("a syntax error gives its place", () => {
  const offsets = {
    "label = 1": 6,
    "label == ": 9,
    "label == 1 and name": 11,
    "mean(label)": 0,
    "1 < label < 3": 0,
    "label / 2": 6,
  };
  for (const [text, offset] of Object.entries(offsets)) {
    assert.throws(() => dataset.filter(text), { code: "invalid-argument", reason: "invalid-condition", offset }, text);
  }
  for (const text of ["", "(".repeat(10_000), "!".repeat(19_000), "process.exit(1)", "x".repeat(30_000)]) {
    assert.throws(() => dataset.filter(text), { reason: "invalid-condition" });
  }
});

test("a misspelt field is an error with the closest name, except in has()", async () => {
  await assert.rejects(matches(dataset, "lable == 1"), { reason: "unknown-field", field: "lable", message: /"label"/ });
  await assert.rejects(matches(dataset, "true || lable == 1"), { reason: "unknown-field" });
  assert.deepEqual(await matches(dataset, "!has(lable)"), [0, 1]);
});

test("a number cannot be compared with a string", async () => {
  for (const text of ["name == 1", 'label == "1"', "label == name", "sum(name) > 0"]) {
    await assert.rejects(matches(dataset, text), { code: "invalid-argument" }, text);
  }
});

test("a filter that matches nothing gives a warning", async () => {
  const none = dataset.filter("label > 5");
  assert.equal(await none.count(), 0);
  assert.deepEqual(
    none.warningDetails.map(({ reason }) => reason),
    ["no-matches"],
  );
});

test("a string's escapes are those of JavaScript", async () => {
  const texts = ["A", "x41", "é", "😀", "\0", "\b\f\n\r\t\v", `"'/`, "\\", "\\x41", "AB"];
  const strings = await datasetOf(texts.map((text) => ({ text })));
  const literals = [
    [String.raw`"\x41"`, "A"],
    [String.raw`'\u0041'`, "A"],
    [String.raw`"\u{41}"`, "A"],
    [String.raw`"\x41B"`, "AB"],
    [String.raw`"\xE9"`, "é"],
    [String.raw`"\u{1F600}"`, "😀"],
    [String.raw`"\ud83d\ude00"`, "😀"],
    [String.raw`"\0"`, "\0"],
    [String.raw`"\b\f\n\r\t\v"`, "\b\f\n\r\t\v"],
    [String.raw`"\"\'\/"`, `"'/`],
    [String.raw`"\\"`, "\\"],
    [String.raw`"\\x41"`, "\\x41"],
    ['"A\\\nB"', "AB"],
    ['"A\\\r\nB"', "AB"],
  ];
  for (const [literal, text] of literals) {
    assert.deepEqual(await matches(strings, `text == ${literal}`), [texts.indexOf(text)], literal);
  }
  assert.deepEqual(await matches(strings, String.raw`contains(text, "\x41")`), [0, 9]);
});

test("an unknown or incomplete escape is an error at its backslash", () => {
  for (const escape of ["q", "d", ".", "1", "01", "x4", "xZZ", "u004", "u{}", "u{41", "u{110000}", "é"]) {
    for (const text of [`name == "a\\${escape}"`, `contains(name, '\\${escape}')`]) {
      const expected = { reason: "invalid-condition", offset: text.indexOf("\\"), message: /escape/ };
      assert.throws(() => dataset.filter(text), expected, text);
    }
  }
});
