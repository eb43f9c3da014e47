// Paints shapes on a plain ground, for the object detection sample.
import { encode } from "fast-png";

export const WIDTH = 256;
export const HEIGHT = 192;

/**
 * Each gives the distance from a point to the edge of a shape that fills the square from -1 to 1.
 * @type {Record<string, (x: number, y: number) => number>}
 */
export const SHAPES = {
  disc: (x, y) => Math.hypot(x, y) - 1,
  ring: (x, y) => Math.abs(Math.hypot(x, y) - 0.78) - 0.22,
  diamond: (x, y) => (Math.abs(x) + Math.abs(y) - 1) / Math.SQRT2,
  triangle: (x, y) => Math.max(y - 1, (2 * Math.abs(x) - y - 1) / Math.sqrt(5)),
};

const GROUNDS = ["f3e9d8", "dce8ee", "e3ebdc", "2b3345", "efe0e0"];
const PAINTS = ["e4693c", "3d8fb8", "e8b13c", "4fa37c", "a06cb5"];

/** @param {ReturnType<import("./random.js").seeded>} random */
export function paintShapes({ uniform, pick }) {
  const data = new Uint8Array(Buffer.alloc(WIDTH * HEIGHT * 3, pick(GROUNDS), "hex"));
  /** @type {{ shape: string, x: number, y: number, radius: number }[]} */
  const objects = [];
  for (let tries = 0; tries < 7; tries++) {
    const radius = uniform(18, 46);
    const [x, y] = [uniform(radius + 6, WIDTH - radius - 6), uniform(radius + 14, HEIGHT - radius - 6)];
    const isClear = objects.every(
      (other) => Math.max(Math.abs(other.x - x), Math.abs(other.y - y)) > other.radius + radius + 6,
    );
    if (isClear) objects.push({ shape: pick(Object.keys(SHAPES)), x, y, radius });
  }
  for (const { shape, x, y, radius } of objects) {
    const paint = Buffer.from(pick(PAINTS), "hex");
    for (let row = Math.floor(y - radius); row <= y + radius; row++) {
      for (let column = Math.floor(x - radius); column <= x + radius; column++) {
        const cover = Math.min(1, Math.max(0, 0.5 - radius * SHAPES[shape]((column - x) / radius, (row - y) / radius)));
        const at = (row * WIDTH + column) * 3;
        paint.forEach((level, channel) => (data[at + channel] += cover * (level - data[at + channel])));
      }
    }
  }
  return { png: encode({ width: WIDTH, height: HEIGHT, channels: 3, data }), objects };
}
