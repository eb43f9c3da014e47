// A made-up RLDS dataset, in the layout of TensorFlow Datasets: a gripper moves to a block, seen by two cameras.
import { encode } from "fast-png";
import { toTfRecord } from "tfdata-wasm";
import { seeded } from "./random.js";

const [EPISODES, STEPS, SIDE] = [4, 20, 48];
const COLOURS = { red: "e4693c", blue: "3d8fb8", yellow: "e8b13c", green: "4fa37c" };

/**
 * @param {string} className
 * @param {string} key
 * @param {object} content
 */
const node = (className, key, content) => ({
  pythonClassName: `tensorflow_datasets.core.features.${className}`,
  [key]: content,
});
const dict = (/** @type {object} */ features) => node("features_dict.FeaturesDict", "featuresDict", { features });
const array = (/** @type {string} */ dtype, /** @type {string[]} */ ...dimensions) =>
  node("tensor_feature.Tensor", "tensor", { dtype, shape: { dimensions }, encoding: "none" });
const camera = node("image_feature.Image", "image", {
  dtype: "uint8",
  shape: { dimensions: [`${SIDE}`, `${SIDE}`, "3"] },
});

const FEATURES = dict({
  colour: node("class_label_feature.ClassLabel", "classLabel", { numClasses: "4" }),
  steps: node("dataset_feature.Dataset", "sequence", {
    length: "-1",
    feature: dict({
      action: array("float32", "2"),
      reward: array("float32"),
      is_last: array("bool"),
      language_instruction: node("text_feature.Text", "text", {}),
      observation: dict({ image: camera, wrist_image: camera }),
    }),
  }),
});

/** Each square is its centre, half its side, and its colour. @param {[number, number, number, string][]} squares */
function picture(squares) {
  const data = Buffer.alloc(SIDE * SIDE * 3, "e9e4d8", "hex");
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    const square = squares.findLast(
      ([x, y, half]) => Math.max(Math.abs((pixel % SIDE) - x), Math.abs(pixel / SIDE - y)) < half,
    );
    if (square) data.write(square[3], 3 * pixel, "hex");
  }
  return encode({ width: SIDE, height: SIDE, channels: 3, data });
}

/** @returns {Promise<import("./write.js").Sample>} */
export async function episodes() {
  const { uniform } = seeded(50_011);
  const rows = Object.entries(COLOURS).map(([name, colour], label) => {
    const [blockX, blockY] = [uniform(26, 42), uniform(8, 42)];
    const share = (/** @type {number} */ step) => (1 - Math.cos((Math.PI * step) / (STEPS - 1))) / 2;
    const place = (/** @type {number} */ step) => [6 + (blockX - 6) * share(step), 6 + (blockY - 6) * share(step)];
    const places = Array.from({ length: STEPS }, (_, step) => place(step));
    return {
      colour: BigInt(label),
      "steps/action": Float32Array.from(
        places.flatMap(([x, y], step) => [place(step + 1)[0] - x, place(step + 1)[1] - y]),
      ),
      "steps/reward": Float32Array.from(places, (_, step) => share(step) ** 4),
      "steps/is_last": places.map((_, step) => step === STEPS - 1),
      "steps/language_instruction": places.map(() => `Move to the ${name} block`),
      "steps/observation/image": places.map(([x, y]) =>
        picture([
          [blockX, blockY, 5, colour],
          [x, y, 2.5, "2b3345"],
        ]),
      ),
      "steps/observation/wrist_image": places.map(([x, y]) =>
        picture([[24 + 2 * (blockX - x), 24 + 2 * (blockY - y), 10, colour]]),
      ),
    };
  });
  const info = {
    name: "reach",
    version: "1.0.0",
    description: "A made-up gripper moves to a coloured block.",
    splits: [{ name: "train", shardLengths: [`${EPISODES}`] }],
  };
  const files = {
    "dataset_info.json": Buffer.from(JSON.stringify(info)),
    "features.json": Buffer.from(JSON.stringify(FEATURES)),
    "colour.labels.txt": Buffer.from(Object.keys(COLOURS).join("\n")),
    "reach-train.tfrecord-00000-of-00001": new Uint8Array(await new Response(toTfRecord(rows)).arrayBuffer()),
  };
  return { name: "reach", files: new Map(Object.entries(files).map(([path, bytes]) => [`reach/${path}`, bytes])) };
}
