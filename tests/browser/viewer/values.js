import assert from "node:assert/strict";
import { decode } from "fast-png";
import { TensorProto, tensor, toTensorProto } from "tfdata-wasm";
import { sees } from "../../support/viewer.js";
import { encodePicture, pixelOf, savedFolder, tfRecordFile, viewerTest, widthOf } from "./shared.js";

/** One black pixel. */
const GIF = Buffer.from("47494638396101000100800000000000ffffff2c00000000010001000002024401003b", "hex");

viewerTest("shows JPEG, PNG, GIF and WebP bytes as pictures, and saves them unchanged", async (viewer) => {
  const [jpeg, png, webp] = await Promise.all(
    ["jpeg", "png", "webp"].map((format) => encodePicture(viewer.page, format)),
  );
  await viewer.open(await tfRecordFile([{ jpeg, png, webp, gif: GIF, broken: png.subarray(0, 20) }]));
  await viewer.inspect(0);
  for (const [name, width] of Object.entries({ jpeg: 40, png: 40, webp: 40, gif: 1 })) {
    assert.equal(await widthOf(viewer.field(name).getByRole("img")), width, name);
  }
  await sees(viewer.field("broken"), /do not decode/);
  assert.deepEqual(await viewer.download(viewer.button("Download JPEG")), { name: "element-0-jpeg.jpg", bytes: jpeg });
});

viewerTest("draws labelled boxes where they belong, given as fractions or as pixels", async (viewer) => {
  const png = await encodePicture(viewer.page, "png");
  const row = (...edges) => ({
    "image/encoded": png,
    "image/object/class/text": "cat",
    ...Object.fromEntries(
      ["xmin", "ymin", "xmax", "ymax"].map((side, at) => [`image/object/bbox/${side}`, Float32Array.of(edges[at])]),
    ),
  });
  await viewer.open(await tfRecordFile([row(0.25, 0.5, 0.5, 0.9), row(10, 10, 20, 18)]));
  for (const index of [0, 1]) {
    await viewer.inspect(index);
    const field = viewer.field("image/encoded");
    await sees(field, /cat40 × 20/);
    const [picture, box] = [await field.getByRole("img").boundingBox(), await field.locator(".box").boundingBox()];
    const fractions = [
      (box.x - picture.x) / picture.width,
      (box.y - picture.y) / picture.height,
      box.width / picture.width,
      box.height / picture.height,
    ];
    assert.deepEqual(
      fractions.map((fraction) => fraction.toFixed(2)),
      ["0.25", "0.50", "0.25", "0.40"],
    );
  }
});

viewerTest("shows tensors as pictures, heat maps, lines and slices", async (viewer, context) => {
  const counting = (Type, ...shape) =>
    tensor(
      Type.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => at),
      { shape },
    );
  const element = {
    batch: counting(Uint8Array, 2, 8, 8, 3),
    heat: counting(Float32Array, 10, 12),
    line: counting(Float32Array, 500),
    rank5: counting(Int32Array, 2, 3, 2, 2, 2),
    half: tensor([1.5, -2], { dtype: "float16" }),
  };
  await viewer.open(await savedFolder(context, [element]));
  await viewer.inspect(0);

  const batch = viewer.field("batch");
  assert.deepEqual(await pixelOf(batch.getByRole("img"), 1, 1), [27, 28, 29, 255]);
  await batch.getByLabel("Axis 0 index").fill("1");
  const png = decode((await viewer.download(viewer.button("Download PNG", batch))).bytes);
  assert.deepEqual([png.width, png.height, ...png.data.subarray(0, 3)], [8, 8, 192, 193, 194]);

  const heat = viewer.field("heat").getByRole("img", { name: /^Heat map/ });
  assert.deepEqual(
    [await pixelOf(heat, 0, 0), await pixelOf(heat, 11, 9)],
    [
      [68, 1, 84, 255],
      [253, 231, 37, 255],
    ],
  );

  const line = viewer.field("line");
  await line.getByRole("img", { name: /^Line plot/ }).hover();
  await sees(line, /\[(\d+)\] \1/);
  const { bytes } = await viewer.download(viewer.button("Download .npy", line));
  assert.match(bytes.toString("latin1"), /^\x93NUMPY.*'<f4'.*\(500,\)/s);
  assert.deepEqual(bytes.subarray(-2000), Buffer.from(element.line.data.buffer));

  const rank5 = viewer.field("rank5");
  await rank5.getByLabel("Axis 0 index").fill("1");
  await rank5.getByLabel("Axis 1 index").fill("2");
  await sees(rank5.getByRole("table"), "010404114243");
  await sees(viewer.field("half"), /\[1\.5, -2\]/);
});

viewerTest("shows ragged and sparse tensors as such", async (viewer, context) => {
  const ragged = {
    kind: "ragged",
    values: tensor([1, 2, 3, 4]),
    rowSplits: [tensor([0n, 1n, 1n, 3n]), tensor([0n, 2n, 3n, 4n])],
  };
  const sparse = {
    kind: "sparse",
    indices: tensor([
      [0n, 1n],
      [7n, 2n],
    ]),
    values: tensor([5, 6]),
    denseShape: tensor([9n, 4n]),
  };
  await viewer.open(await savedFolder(context, [{ ragged, sparse }]));
  assert.deepEqual(await viewer.cells(0), ["[[[1, 2]], [], [[3], [4]]]", "{[0, 1]: 5, [7, 2]: 6}"]);
  await viewer.inspect(0);
  const items = (name) => viewer.field(name).getByRole("listitem").allTextContents();
  assert.deepEqual(await items("ragged"), ["0[[1, 2]]×1", "1[]×0", "2[[3], [4]]×2"]);
  assert.deepEqual(await items("sparse"), ["[0, 1]5", "[7, 2]6"]);
  await viewer
    .field("sparse")
    .getByText(/^Parts/)
    .click();
  await sees(viewer.field("dense shape"), /\[9, 4\]/);
});

viewerTest("opens a serialized tensor, and shows other bytes as hex", async (viewer) => {
  const packed = TensorProto.encode(toTensorProto(tensor([7n, 8n, 9n])));
  const claim = TensorProto.encode({ dtype: "DT_FLOAT", tensorShape: { dim: [{ size: 2e8 }] } });
  await viewer.open(await tfRecordFile([{ packed, claim, other: Uint8Array.of(0xde, 0xad, 0xbe, 0xef) }]));
  await viewer.inspect(0);
  await sees(viewer.field("packed"), /serialized tensor: int64 \[3\].*\[7, 8, 9\]/);
  await sees(viewer.field("other"), /de ad be ef/);
  await sees(viewer.field("claim"), /08 01 12/);
});
