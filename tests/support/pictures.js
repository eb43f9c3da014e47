// Pictures that TensorFlow Datasets encoded, from the fixtures.
import { open } from "tfdata-wasm";

async function firstPicture(name, firstByte) {
  const dataset = await open(new URL(`../fixtures/tfds/${name}`, import.meta.url), { split: "train" });
  const strings = Object.values(await dataset.get(0)).filter(({ dtype }) => dtype === "string");
  return strings.flatMap(({ data }) => data).find((bytes) => bytes[0] === firstByte);
}

export const PNG = await firstPicture("images", 0x89);
export const JPEG = await firstPicture("detection", 0xff);
