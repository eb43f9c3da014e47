// Pictures, masks, plots and columns are drawn so that they can be read, and do not mislead.
import assert from "node:assert/strict";
import { decode, encode } from "fast-png";
import { tensor } from "tfdata-wasm";
import { sees } from "../../support/viewer.js";
import { encodePicture, pixelOf, savedFolder, tfRecordFile, viewerTest, widthOf } from "./shared.js";

/** An APP1 segment that tells a viewer to turn the picture by 90 degrees. */
const ROTATION = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");

viewerTest("ignores a JPEG's EXIF rotation, as TensorFlow does", async (viewer) => {
  const jpeg = await encodePicture(viewer.page, "jpeg");
  await viewer.open(await tfRecordFile([{ photo: Buffer.concat([jpeg.subarray(0, 2), ROTATION, jpeg.subarray(2)]) }]));
  assert.equal(await viewer.row(0).getByRole("img").getAttribute("width"), "40");
  await viewer.inspect(0);
  assert.equal(await widthOf(viewer.field("photo").getByRole("img")), 40);
});

viewerTest("colours the classes of a mask, and lays them over its picture", async (viewer) => {
  const png = (Type, channels, value) => {
    const data = Type.from({ length: 12 * 12 * channels }, (_, at) => value(Math.floor(at / channels) % 12));
    return encode({ width: 12, height: 12, channels, depth: 8 * Type.BYTES_PER_ELEMENT, data });
  };
  const classOf = (x) => Math.floor(x / 4);
  const row = { image: png(Uint8Array, 3, () => 200), a: png(Uint8Array, 1, classOf), b: png(Uint16Array, 1, classOf) };
  await viewer.open(await tfRecordFile([row]));
  await viewer.inspect(0);
  for (const name of ["a", "b"]) {
    const mask = viewer.field(name).getByRole("img", { name: /^Classes/ });
    const colours = await Promise.all([0, 4, 8].map((x) => pixelOf(mask, x, 0)));
    assert.equal(new Set(colours.map(String)).size, 3);
    assert.ok(Math.max(...colours[1].slice(0, 3)) > 128);
  }
  await viewer.field("a").getByLabel("Show over image").check();
  await viewer.page.waitForFunction(
    () => document.querySelector('[aria-label="a"] canvas').getContext("2d").getImageData(0, 0, 1, 1).data[0] === 200,
  );
});

viewerTest("a PNG download keeps integers exactly, and says when it scales", async (viewer, context) => {
  const matrix = (Type, scale) =>
    tensor(
      Type.from({ length: 64 }, (_, at) => (at % 4) * scale),
      { shape: [8, 8] },
    );
  const element = { small: matrix(Uint8Array, 1), wide: matrix(Int32Array, 1000), real: matrix(Float32Array, 0.7) };
  await viewer.open(await savedFolder(context, [element]));
  await viewer.inspect(0);
  for (const name of ["small", "wide"]) {
    const { bytes } = await viewer.download(viewer.button("Download PNG", viewer.field(name)));
    assert.deepEqual([...decode(bytes).data], [...element[name].data]);
    assert.doesNotMatch(await viewer.field(name).textContent(), /scaled/);
  }
  await sees(viewer.field("real"), /scaled/);
});

viewerTest("draws a signal as one line for each channel, with whole axis labels", async (viewer, context) => {
  const signal = (...shape) =>
    tensor(
      Float64Array.from({ length: shape[0] * shape[1] }, (_, at) => 1.7e12 + at),
      { shape },
    );
  await viewer.open(await savedFolder(context, [{ mono: signal(16000, 1), stereo: signal(2, 16000) }]));
  await viewer.row(0).waitFor();
  await viewer.page.evaluate(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    globalThis.labels = [];
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
      const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } = this.measureText(text);
      globalThis.labels.push(x - left >= 0 && x + right <= this.canvas.width);
      fillText.call(this, text, x, y);
    };
  });
  await viewer.inspect(0);
  await viewer
    .field("mono")
    .getByRole("img", { name: /^Line plot/ })
    .locator("canvas")
    .waitFor();
  await viewer
    .field("stereo")
    .getByRole("img", { name: /^Line plot/ })
    .hover();
  await sees(viewer.field("stereo"), /\[\d+\] 17\d+, 17\d+/);
  assert.deepEqual(await viewer.page.evaluate(() => [...new Set(globalThis.labels)]), [true]);
});

viewerTest("box labels stay inside the picture and do not cover each other", async (viewer) => {
  const edges = { xmin: [0.1, 0.1, 0.95], ymin: [0.1, 0.1, 0.97], xmax: [0.5, 0.6, 1], ymax: [0.5, 0.6, 1] };
  const row = {
    "image/encoded": await encodePicture(viewer.page, "png"),
    "image/object/class/text": ["cat", "dog", "a long label"],
  };
  for (const [side, values] of Object.entries(edges)) row[`image/object/bbox/${side}`] = Float32Array.from(values);
  await viewer.open(await tfRecordFile([row]));
  await viewer.inspect(0);
  const field = viewer.field("image/encoded");
  await sees(field, /40 × 20/);
  const [picture, cat, dog, long] = await Promise.all(
    [field.getByRole("img"), ...(await field.locator(".box span").all())].map((part) => part.boundingBox()),
  );
  assert.ok(dog.y >= cat.y + cat.height);
  assert.ok(
    long.x + long.width <= picture.x + picture.width + 1 && long.y + long.height <= picture.y + picture.height + 1,
  );
});

viewerTest("text that starts like a GIF is text, and a short string can be downloaded", async (viewer) => {
  await viewer.open(await tfRecordFile([{ note: "GIF89a is a format" }]));
  await viewer.inspect(0);
  await sees(viewer.field("note").locator("p"), "GIF89a is a format");
  assert.equal(String((await viewer.download(viewer.button("Download bytes"))).bytes), "GIF89a is a format");
});

viewerTest("columns fit their content, and a feature that appears late is announced", async (viewer) => {
  const rows = Array.from({ length: 5000 }, (_, id) => ({ n: BigInt(id) ** 5n, ...(id === 4999 && { rare: "here" }) }));
  await viewer.open(await tfRecordFile(rows));
  await sees(viewer.page.getByRole("status"), /later ones have: rare/);
  await viewer.jump(4999);
  assert.deepEqual(await viewer.cells(4999), [String(4999n ** 5n), "here"]);
  const fits = (cells) =>
    cells.map((cell) => cell.firstChild.scrollWidth <= cell.firstChild.clientWidth && cell.clientWidth < 200);
  assert.deepEqual(await viewer.row(4999).getByRole("gridcell").evaluateAll(fits), [true, true]);
});

viewerTest("plots the numbers between NaNs, and says that it plots magnitudes", async (viewer, context) => {
  const gaps = tensor(Float32Array.from({ length: 40 }, (_, at) => (at % 2 ? NaN : at)));
  const complex = { kind: "tensor", dtype: "complex64", shape: [20], data: new Float32Array(40).fill(1) };
  await viewer.open(await savedFolder(context, [{ gaps, complex }]));
  await viewer.inspect(0);
  await sees(viewer.field("complex"), /magnitude/);
  await sees(viewer.field("gaps"), /A gap is a value that is NaN/);
  // The axes are grey, and the data is blue.
  await viewer.page.waitForFunction(() => {
    const canvas = document.querySelector('[aria-label="gaps"] canvas');
    const data = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return data?.some((red, at) => at % 4 === 0 && data[at + 3] > 200 && data[at + 2] > red + 80);
  });
});

viewerTest("applying a dtype and a shape keeps the columns and the position", async (viewer) => {
  const { page } = viewer;
  const rows = Array.from({ length: 2000 }, (_, id) => ({
    a: new Uint8Array(64).fill(200),
    hidden: 1n,
    id: BigInt(id),
  }));
  await viewer.open(await tfRecordFile(rows));
  await sees(viewer.fact("Elements"), "2,000");
  await viewer.button(/^Columns/).click();
  await page.getByRole("checkbox", { name: /^hidden/ }).uncheck();
  await page.keyboard.press("Escape");
  await viewer.table.evaluate((table) => table.scrollTo(0, 30 * 900));
  await viewer.row(900).waitFor();
  await page.getByText("Read a feature as an array").click();
  await page.getByLabel("Shape").fill("8, 8");
  await viewer.button("Apply").click();
  await viewer.row(900).getByRole("img").waitFor();
  assert.deepEqual(await viewer.cells(900), ["uint8 [8, 8]", "900"]);
  assert.equal(await viewer.table.evaluate(({ scrollTop }) => scrollTop), 56 * 900);
});

viewerTest(
  "Close and Split are large enough to tap on a phone",
  async (viewer) => {
    await viewer.sample("Robot episodes");
    await viewer.inspect(0);
    for (const control of [
      viewer.button("Close file"),
      viewer.button("Close element"),
      viewer.page.getByLabel("Split"),
    ]) {
      const { width, height } = await control.boundingBox();
      assert.ok(width >= 44 && height >= 44, `${width} by ${height}`);
    }
  },
  { width: 375, height: 700 },
);
