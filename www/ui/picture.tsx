import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Box } from "../values/boxes.js";

interface FrameProps {
  width: number;
  height: number;
  /** As fractions of the picture. */
  boxes: Box[];
  children: ComponentChildren;
}

const BOX_COLOURS = 6;

/** A label keeps its colour from one picture to the next. */
const colourOf = (label: string): number =>
  [...label].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 1009, 0) % BOX_COLOURS;

/** Fits a picture into the `--side` that the style sheet gives it, and draws boxes on it. */
export function Frame({ width, height, boxes, children }: FrameProps) {
  const percent = (fraction: number): string => `${100 * fraction}%`;
  return (
    <div class={Math.max(width, height) < 100 ? "frame coarse" : "frame"} style={{ "--ratio": width / height }}>
      {children}
      {boxes.map(({ edges: [left, top, right, bottom], label }, at) => (
        <div
          key={at}
          class={`box colour-${colourOf(label)}`}
          style={{
            left: percent(left),
            top: percent(top),
            width: percent(right - left),
            height: percent(bottom - top),
          }}
        >
          {label && <span>{label}</span>}
        </div>
      ))}
    </div>
  );
}

export function Pixels({ pixels, boxes, label }: { pixels: ImageData; boxes: Box[]; label: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = pixels;
  useLayoutEffect(() => canvas.current?.getContext("2d")?.putImageData(pixels, 0, 0), [pixels]);
  return (
    <Frame width={width} height={height} boxes={boxes}>
      <canvas ref={canvas} width={width} height={height} role="img" aria-label={label} />
    </Frame>
  );
}
