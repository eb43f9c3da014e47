// The three ways to show a picture: as its file, as the classes of a mask, and as levels on a scale.
import type { ComponentChildren, TargetedPointerEvent } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Tensor, formatNumber } from "tfdata-wasm";
import { Failure } from "../ui/notice.js";
import { usePage } from "../ui/paged.js";
import { Frame, Pixels } from "../ui/picture.js";
import { useQueued } from "../ui/use-async.js";
import { boxesOn } from "../values/boxes.js";
import type { PictureFormat } from "../values/content.js";
import { pictureBlob } from "../values/encoded-pictures.js";
import { formatClass, nestedText } from "../values/format.js";
import { type Palette, classColour } from "../values/masks.js";
import { ownCopy, pictureUnder } from "../values/pictures.js";
import { HEAT_STOPS } from "../values/pixels.js";
import { sliceAt } from "../values/tensors.js";
import { type ViewProps, usePainter } from "./view-props.js";

const CLASSES_PER_PAGE = 1000;

export function PictureFile({ value: bytes, format, name, place }: ViewProps<Uint8Array> & { format: PictureFormat }) {
  const url = useMemo(() => URL.createObjectURL(pictureBlob(bytes, format)), [bytes, format]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const [size, setSize] = useState({ width: 4, height: 3 });
  const [brokenUrl, setBrokenUrl] = useState("");
  if (brokenUrl === url)
    return <p class="failure">These bytes start as a {format.toUpperCase()} picture, but do not decode.</p>;
  return (
    <figure>
      <Frame {...size} boxes={boxesOn(place, size)}>
        <img
          src={url}
          alt={name}
          onLoad={({ currentTarget: image }) => setSize({ width: image.naturalWidth, height: image.naturalHeight })}
          onError={() => setBrokenUrl(url)}
        />
      </Frame>
      <figcaption>
        {size.width} × {size.height}
      </figcaption>
    </figure>
  );
}

/** A file with a palette may also be an ordinary picture, so it keeps its boxes. */
export function MaskView({ value: mask, palette, name, place }: ViewProps<Tensor> & { palette?: Palette }) {
  const painter = usePainter();
  const under = useMemo(() => place && pictureUnder(place), [mask, place?.fields]);
  const [isOverlaid, setOverlaid] = useState(false);
  const { value, problem, isPending } = useQueued(
    () => painter.drawMask(ownCopy(mask), palette, isOverlaid && under ? ownCopy(under.picture) : undefined),
    [mask, isOverlaid && under],
  );
  const classes = value?.classes ?? [];
  const [page, pager] = usePage(classes.length, CLASSES_PER_PAGE, "classes");
  if (problem) return <Failure problem={problem} />;
  return (
    <ValuesFigure
      value={mask}
      pixels={value?.pixels}
      name={`Classes of ${name}`}
      place={palette && place}
      isPending={isPending}
    >
      <ul class="legend" aria-label="Classes" tabIndex={0}>
        {page.map((at) => (
          <li key={classes[at]}>
            <span class="swatch" style={{ background: `rgb(${classColour(classes[at], palette).join(" ")})` }} />{" "}
            {formatClass(classes[at], place?.field.classNames ?? [])}
          </li>
        ))}
      </ul>
      {pager}
      {under && (
        <label>
          <input type="checkbox" checked={isOverlaid} onChange={(event) => setOverlaid(event.currentTarget.checked)} />{" "}
          Show over {under.label}
        </label>
      )}
    </ValuesFigure>
  );
}

/** Draws a picture, or a heat map of `channel` if that is given. */
export function LevelsView({ value: tensor, name, place, channel }: ViewProps<Tensor> & { channel?: number }) {
  const painter = usePainter();
  const { value, problem, isPending } = useQueued(
    () => painter.drawLevels(ownCopy(tensor), channel),
    [tensor, channel],
  );
  if (problem) return <Failure problem={problem} />;
  const [min, max] = value?.range.map((bound) => formatNumber(bound, tensor.dtype)) ?? [];
  const stops = value?.isHeat ? HEAT_STOPS.map((stop) => `rgb(${stop.join(" ")})`) : ["#000", "#fff"];
  const title = `${value?.isHeat ? "Heat map" : "Picture"} of ${name}`;
  return (
    <ValuesFigure value={tensor} pixels={value?.pixels} name={title} place={place} isPending={isPending}>
      {min} <span class="scale" style={{ background: `linear-gradient(to right, ${stops.join()})` }} /> {max}
    </ValuesFigure>
  );
}

interface ValuesFigureProps extends ViewProps<Tensor> {
  pixels: ImageData | undefined;
  isPending: boolean;
  /** The caption. */
  children: ComponentChildren;
}

/** Shows the pixels that were drawn from a tensor, and the tensor's value under the pointer. */
function ValuesFigure({ value: tensor, pixels, name, place, isPending, children }: ValuesFigureProps) {
  const [height, width] = tensor.shape;
  const [pointed, setPointed] = useState<number[]>();
  const boxes = useMemo(() => boxesOn(place, { width, height }), [tensor, place?.fields]);
  const point = ({ currentTarget, clientX, clientY }: TargetedPointerEvent<HTMLElement>): void => {
    const frame = (currentTarget.querySelector(".frame") as Element).getBoundingClientRect();
    const indices = [(height * (clientY - frame.y)) / frame.height, (width * (clientX - frame.x)) / frame.width];
    setPointed(indices.map(Math.floor));
  };
  const isInside = pointed?.every((index, axis) => index >= 0 && index < tensor.shape[axis]);
  return (
    <figure
      aria-busy={isPending}
      onPointerMove={point}
      onPointerDown={point}
      onMouseLeave={() => setPointed(undefined)}
    >
      {pixels ? (
        <Pixels pixels={pixels} boxes={boxes} label={name} />
      ) : (
        <Frame width={width} height={height} boxes={[]} />
      )}
      {pointed && isInside && (
        <span class="readout">
          [{pointed.join(", ")}] {nestedText(sliceAt(tensor, pointed), Infinity)}
        </span>
      )}
      <figcaption>{pixels ? children : "Drawing…"}</figcaption>
    </figure>
  );
}
