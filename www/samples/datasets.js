// The sample datasets. All their data is made up here.
import { saveDataset, tensor, toTfRecord } from "tfdata-wasm";
import { episodes } from "./episodes.js";
import { seeded } from "./random.js";
import { HEIGHT, SHAPES, WIDTH, paintShapes } from "./shapes.js";

/** @typedef {import("./write.js").Sample} Sample */

/** @param {object[]} rows */
const tfRecordBytes = async (rows) => new Uint8Array(await new Response(toTfRecord(rows)).arrayBuffer());

/**
 * @param {string} name
 * @param {object[]} elements
 * @param {Parameters<typeof saveDataset>[2]} options
 * @returns {Promise<Sample>}
 */
async function saved(name, elements, options) {
  const files = new Map();
  await saveDataset(files, elements, options);
  return { name, files: new Map(Array.from(files, ([path, bytes]) => [`${name}/${path}`, bytes])) };
}

async function pictures() {
  const random = seeded(20_011);
  const fraction = (/** @type {number} */ pixels, /** @type {number} */ side) => Number((pixels / side).toFixed(3));
  const rows = Array.from({ length: 40 }, () => {
    const { png, objects } = paintShapes(random);
    return {
      "image/encoded": png,
      "image/height": BigInt(HEIGHT),
      "image/width": BigInt(WIDTH),
      "image/object/class/text": objects.map(({ shape }) => shape),
      "image/object/class/label": objects.map(({ shape }) => BigInt(Object.keys(SHAPES).indexOf(shape) + 1)),
      "image/object/bbox/xmin": Float32Array.from(objects, ({ x, radius }) => fraction(x - radius, WIDTH)),
      "image/object/bbox/xmax": Float32Array.from(objects, ({ x, radius }) => fraction(x + radius, WIDTH)),
      "image/object/bbox/ymin": Float32Array.from(objects, ({ y, radius }) => fraction(y - radius, HEIGHT)),
      "image/object/bbox/ymax": Float32Array.from(objects, ({ y, radius }) => fraction(y + radius, HEIGHT)),
    };
  });
  return { name: "shapes.tfrecord", files: new Map([["shapes.tfrecord", await tfRecordBytes(rows)]]) };
}

function table() {
  const { uniform, normal, pick } = seeded(30_011);
  const tenths = (/** @type {number} */ value) => Math.round(value * 10) / 10 + 0;
  const elements = Array.from({ length: 1000 }, (_, day) => {
    const temperature = normal(11 - 8 * Math.cos((2 * Math.PI * day) / 365), 2.5);
    const hourly = Float32Array.from({ length: 24 }, (_, hour) =>
      tenths(normal(temperature - 4 * Math.cos((2 * Math.PI * (hour - 3)) / 24), 0.4)),
    );
    return {
      day: tensor(BigInt(day)),
      station: tensor(pick(["harbour", "harbour", "harbour", "airfield", "airfield", "summit", "old town"])),
      temperature: tensor(tenths(temperature)),
      humidity: tensor(uniform() < 0.02 ? NaN : tenths(Math.min(100, normal(68, 11)))),
      rained: tensor(uniform() < 0.3),
      hourly: tensor(hourly),
    };
  });
  return saved("weather", elements, { shards: 3, compression: "gzip" });
}

function text() {
  const { uniform, pick } = seeded(40_009);
  const sentence = () =>
    [
      pick(["the ferry", "a heron", "the last tram", "our café", "the north wind", "someone"]),
      pick(["waits", "turns", "wakes", "slows down", "comes back"]),
      pick(["", "at dawn", "by the old bridge", "in the rain", "before the market opens"]),
    ]
      .join(" ")
      .trim();
  const elements = Array.from({ length: 300 }, (_, id) => {
    const sentences = Array.from({ length: Math.ceil(uniform(0, 4)) }, sentence);
    const words = sentences.map((sentence) => sentence.split(" "));
    const splits = BigInt64Array.from({ length: words.length + 1 }, (_, end) =>
      BigInt(words.slice(0, end).flat().length),
    );
    return {
      id: tensor(BigInt(id)),
      text: tensor(sentences.map((sentence) => `${sentence[0].toUpperCase()}${sentence.slice(1)}.`).join(" ")),
      words: { kind: "ragged", values: tensor(words.flat()), rowSplits: [tensor(splits)] },
    };
  });
  return saved("sentences", elements, { compression: "snappy" });
}

async function damaged() {
  const { uniform, pick } = seeded(50_021);
  const rows = Array.from({ length: 200 }, (_, order) => ({
    order: BigInt(1000 + order),
    item: pick(["tea", "coffee", "bread", "olives", "lemons"]),
    price: Float32Array.of(Math.round(uniform(100, 900)) / 100),
  }));
  const bytes = await tfRecordBytes(rows);
  const insideRecord7 = (await tfRecordBytes(rows.slice(0, 7))).length + 30;
  bytes[insideRecord7] ^= 1;
  return { name: "orders.tfrecord", files: new Map([["orders.tfrecord", bytes.subarray(0, -20)]]) };
}

/** @type {Record<string, () => Promise<Sample>>} */
export const datasets = { pictures, table, text, episodes, damaged };
