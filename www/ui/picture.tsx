import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Box } from "../values/boxes.js";

interface FrameProps {
  width: number;
  height: number;
  /** As fractions of the picture. */
  boxes: Box[];
  children?: ComponentChildren;
}

const BOX_COLOURS = 6;
/** The places that a label tries, in lines below or above the corner of its box. */
const LABEL_ROWS = [0, 1, -1, 2, -2, 3, -3, 4, -4];

/** A label keeps its colour from one picture to the next. */
const colourOf = (label: string): number =>
  [...label].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 1009, 0) % BOX_COLOURS;

/** Moves each label to the free place nearest its box's corner that is inside the picture, or hides it if none is. */
function placeLabels(frame: HTMLElement): void {
  const labels = [...frame.querySelectorAll<HTMLElement>(".box > span")];
  for (const label of labels) label.style.cssText = `max-width: ${frame.clientWidth}px`;
  const bounds = frame.getBoundingClientRect();
  const natural = labels.map((label) => label.getBoundingClientRect());
  const placed: DOMRect[] = [];
  natural.forEach(({ x, y, width, height }, index) => {
    const left = Math.max(bounds.left, Math.min(x, bounds.right - width));
    const top = Math.max(bounds.top, Math.min(y, bounds.bottom - height));
    const free = LABEL_ROWS.map((row) => new DOMRect(left, top + row * (height + 1), width, height)).find(
      (place) =>
        place.top >= bounds.top &&
        place.bottom <= bounds.bottom + 0.1 &&
        !placed.some((other) => overlap(place, other)),
    );
    if (free) placed.push(free);
    Object.assign(labels[index].style, free ? { translate: `${free.x - x}px ${free.y - y}px` } : { display: "none" });
  });
}

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Fits a picture into the `--side` that the style sheet gives it, and draws boxes on it. */
export function Frame({ width, height, boxes, children }: FrameProps) {
  const percent = (fraction: number): string => `${100 * fraction}%`;
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (boxes.length === 0) return;
    const element = frame.current as HTMLDivElement;
    const sizes = new ResizeObserver(() => placeLabels(element));
    placeLabels(element);
    sizes.observe(element);
    return () => sizes.disconnect();
  }, [boxes]);
  return (
    <div
      ref={frame}
      class={Math.max(width, height) < 100 ? "frame coarse" : "frame"}
      style={{ "--ratio": width / height }}
    >
      {children}
      {boxes.map(({ edges: [left, top, right, bottom], label }, at) => (
        <div
          key={at}
          title={label}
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
