// Depth pictures, masks and boxes.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "fast-png";
import { tensor } from "tfdata-wasm";
import { fixture } from "../../support/command.js";
import { sees } from "../../support/viewer.js";
import { pixelOf, savedFolder, scratchFolder, tfRecordFile, viewerTest } from "./shared.js";

/** `valueAt(x, y)` gives every channel of a pixel. */
function png(valueAt, { width = 12, height = 12, channels = 1, depth = 8, palette } = {}) {
  const data = new (depth === 16 ? Uint16Array : Uint8Array)(width * height * channels);
  for (let at = 0; at < data.length; at++) {
    const pixel = Math.floor(at / channels);
    data[at] = valueAt(pixel % width, Math.floor(pixel / width));
  }
  return encode({ width, height, channels, depth, data, palette });
}

const shape = (...sizes) => ({ dimensions: sizes.map(String) });
const feature = (name, content) => ({ pythonClassName: `tensorflow_datasets.core.features.${name}`, ...content });
const image = (channels) =>
  feature("image_feature.Image", { image: { dtype: "uint8", shape: shape(-1, -1, channels) } });

async function tfdsFolder(context, features, row, otherFiles = {}) {
  const folder = scratchFolder(context);
  const files = {
    "dataset_info.json": JSON.stringify({
      name: "d",
      version: "1.0.0",
      splits: [{ name: "train", shardLengths: ["1"] }],
    }),
    "features.json": JSON.stringify(feature("features_dict.FeaturesDict", { featuresDict: { features } })),
    "d-train.tfrecord-00000-of-00001": (await tfRecordFile([row])).buffer,
    ...otherFiles,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

async function legendOf(field) {
  const items = field.getByRole("list", { name: "Classes" }).getByRole("listitem");
  await items.first().waitFor();
  return (await items.allTextContents()).map((text) => text.trim());
}

/** Returns a box's left, top, width and height in the pixels of its picture. */
async function boxIn(part, width, height) {
  const [box, frame] = [await part.locator(".box").boundingBox(), await part.locator(".frame").boundingBox()];
  const [x, y] = [width / frame.width, height / frame.height];
  return [(box.x - frame.x) * x, (box.y - frame.y) * y, box.width * x, box.height * y].map(Math.round);
}

viewerTest("stretches a 16-bit picture over its range, and shows its values", async (viewer) => {
  await viewer.open(await tfRecordFile([{ depth: png((x) => 400 + 200 * x, { width: 11, depth: 16 }) }]));
  const ends = [
    [68, 1, 84, 255],
    [253, 231, 37, 255],
  ];
  const endsOf = async (canvas) => [await pixelOf(canvas, 0, 0), await pixelOf(canvas, 10, 0)];
  assert.deepEqual(await endsOf(viewer.row(0).getByRole("img")), ends);
  await viewer.inspect(0);
  const field = viewer.field("depth");
  const map = field.getByRole("img", { name: /^Heat map/ });
  assert.deepEqual(await endsOf(map), ends);
  await sees(field.locator("figcaption"), /^400\s+2400$/);
  await map.hover();
  await sees(field, /\[\d, 5\] 1400/);
  await viewer.button("Picture", field).click();
  assert.deepEqual(await pixelOf(field.getByRole("img", { name: /^Picture of/ }), 10, 0), [255, 255, 255, 255]);
  await viewer.button("Values", field).click();
  await sees(field.getByRole("table"), /400600800/);
});

viewerTest("a palette gives a mask its classes, and its colours if they differ", async (viewer) => {
  const palette = [0, 1, 2].map((index) => [index % 2 ? 128 : 0, index > 1 ? 128 : 0, 0]);
  const greys = [0, 1, 2].map((index) => [index, index, index]);
  // Each row holds the classes 0, 1, 2, 2 and 1, in two bits each.
  const packed = encode({
    width: 5,
    height: 1,
    channels: 1,
    depth: 2,
    palette,
    data: Uint8Array.of(0b00011010, 0b01000000),
  });
  await viewer.open(
    await tfRecordFile([{ a: png((x) => x % 3, { palette }), b: png((x) => x % 3, { palette: greys }), packed }]),
  );
  await viewer.inspect(0);
  for (const name of ["a", "b", "packed"]) assert.deepEqual(await legendOf(viewer.field(name)), ["0", "1", "2"]);
  const colourIn = (name, x) => pixelOf(viewer.field(name).getByRole("img"), x, 0);
  assert.deepEqual(await colourIn("a", 2), [0, 128, 0, 255]);
  assert.deepEqual(await colourIn("packed", 4), [128, 0, 0, 255]);
  assert.ok(Math.max(...(await colourIn("b", 1)).slice(0, 3)) > 128);
});

viewerTest("the legend has a thin class of a large mask, and near classes differ in colour", async (viewer) => {
  const thin = png((x, y) => (x === 4096 && y === 1 ? 7 : 0), { width: 8192, height: 16 });
  await viewer.open(await tfRecordFile([{ thin, mask: png((x) => x >> 2, { width: 1200, depth: 16 }) }]));
  await viewer.inspect(0);
  assert.deepEqual(await legendOf(viewer.field("thin")), ["0", "7"]);
  assert.equal((await legendOf(viewer.field("mask"))).length, 300);
  const colours = await viewer
    .field("mask")
    .locator(".swatch")
    .evaluateAll((swatches) => swatches.map(({ style }) => style.background.match(/\d+/g).map(Number)));
  colours.forEach((colour, at) => {
    for (const other of colours.slice(at + 1, at + 4)) {
      assert.ok(Math.hypot(...colour.map((level, channel) => level - other[channel])) > 60, `class ${at}`);
    }
  });
});

viewerTest("the page's own thread does not unpack a mask", async (viewer) => {
  await viewer.open(await tfRecordFile([{ mask: png((x) => x, { depth: 16 }) }]));
  // Decoding a file or drawing pixels needs one of these.
  await viewer.page.evaluate(() => {
    globalThis.createImageBitmap = globalThis.ImageData = globalThis.OffscreenCanvas = undefined;
  });
  await viewer.inspect(0);
  assert.equal((await legendOf(viewer.field("mask"))).length, 12);
});

viewerTest(
  "follows what TFDS declares: a colour picture is no mask, and a mask has class names",
  async (viewer, context) => {
    const parts = feature("labeled_image.LabeledImage", { image: { ...image(1).image, label: { numClasses: "2" } } });
    const row = { label_photo: png((x) => x, { channels: 3 }), parts: png((x) => x % 2) };
    await viewer.open(
      await tfdsFolder(context, { label_photo: image(3), parts }, row, { "parts.labels.txt": "sky\nroad\n" }),
    );
    assert.deepEqual(await pixelOf(viewer.row(0).getByRole("img", { name: "label_photo" }), 5, 0), [5, 5, 5, 255]);
    await viewer.inspect(0);
    assert.deepEqual(await legendOf(viewer.field("parts")), ["0 sky", "1 road"]);
    await sees(viewer.field("parts"), /Show over label_photo/);
    assert.deepEqual(await viewer.field("label_photo").locator(".switch button").allTextContents(), ["Picture", "Hex"]);
  },
);

viewerTest("draws the box that TFDS wrote as XYWH", async (viewer) => {
  await viewer.open(fixture("../conversions/boxes-xywh"));
  await viewer.tab("Gallery");
  const tile = viewer.page.getByRole("listbox", { name: "Pictures" }).getByRole("option").first();
  const size = await tile.getByRole("img").evaluate(({ width, height }) => [width, height]);
  assert.deepEqual(await boxIn(tile, ...size), [10, 1, 4, 3]);
});

viewerTest("draws each format of box on its own picture", async (viewer, context) => {
  const formats = {
    XYXY: [1, 0, 2, 2],
    YXYX: [0, 1, 2, 2],
    XYWH: [1, 0, 1, 2],
    REL_XYXY: [0.125, 0, 0.25, 0.5],
    REL_YXYX: [0, 0.125, 0.5, 0.25],
  };
  const [features, row] = [{}, {}];
  Object.entries(formats).forEach(([bboxFormat, numbers], at) => {
    features[`image_${at}`] = image(3);
    features[`box_${at}`] = feature("bounding_boxes.BBoxFeature", {
      boundingBox: { bboxFormat, dtype: "float32", shape: shape(4) },
    });
    row[`image_${at}`] = png(() => 200, { width: 8, height: 4, channels: 3 });
    row[`box_${at}`] = Float32Array.from(numbers);
  });
  await viewer.open(await tfdsFolder(context, features, row));
  await viewer.inspect(0);
  for (const [at, format] of Object.keys(formats).entries()) {
    await sees(viewer.field(`image_${at}`), /8 × 4/);
    assert.deepEqual(await boxIn(viewer.field(`image_${at}`), 8, 4), [1, 0, 1, 2], format);
  }
});

/** Class 0 leaves the picture as it is, so the first pixel tells which picture is under the mask. */
async function checkLiesOver(mask, level) {
  await mask.getByLabel(/^ ?Show over/).check();
  await mask.locator('figure[aria-busy="false"]').waitFor();
  assert.deepEqual(await pixelOf(mask.getByRole("img"), 0, 0), [level, level, level, 255]);
}

viewerTest("lays each mask of a list over its own picture, and several masks over one", async (viewer) => {
  const photos = [100, 200].map((level) => png(() => level, { channels: 3 }));
  const masks = [png((x) => x % 2), png((x) => x % 3)];
  await viewer.open(
    await tfRecordFile([{ "left/image": photos, "left/mask": masks, "right/image": photos[0], "right/mask": masks }]),
  );
  await viewer.inspect(0);
  await checkLiesOver(viewer.field("left/mask").locator(".items > li").nth(1), 200);
  await checkLiesOver(viewer.field("right/mask").locator(".items > li").nth(1), 100);
});

viewerTest("lays each mask of a batch over its own picture", async (viewer, context) => {
  const pictures = Uint8Array.from({ length: 2 * 8 * 8 * 3 }, (_, at) => (at < 8 * 8 * 3 ? 100 : 200));
  const masks = Uint8Array.from({ length: 2 * 8 * 8 }, (_, at) => at % 2);
  const element = { image: tensor(pictures, { shape: [2, 8, 8, 3] }), mask: tensor(masks, { shape: [2, 8, 8] }) };
  await viewer.open(await savedFolder(context, [element]));
  await viewer.inspect(0);
  await viewer.field("mask").getByLabel("Axis 0 index").fill("1");
  await checkLiesOver(viewer.field("mask"), 200);
});

viewerTest("offers the gallery when the pictures start at row 500", async (viewer, context) => {
  const photo = png(() => 200, { channels: 3 });
  const rows = Array.from({ length: 520 }, (_, id) => ({ id: BigInt(id), ...(id >= 500 && { photo }) }));
  const elements = rows.map((row) => ({ photo: tensor([row.photo ?? ""]) }));
  for (const source of [await tfRecordFile(rows), await savedFolder(context, elements)]) {
    await viewer.open(source);
    await viewer.tab("Gallery");
    await viewer.jump(500);
    await viewer.page.locator("#element-500").getByRole("img").waitFor();
  }
});
