// A tensor of numbers: as a list, a line, a picture, a heat map or a grid, and by slices above two dimensions.
import { useMemo, useState } from "preact/hooks";
import { type Tensor, formatNumber, toNpy } from "tfdata-wasm";
import { usePage } from "../ui/paged.js";
import { Pixels } from "../ui/picture.js";
import { LinePlot } from "../ui/plots.js";
import { Switch } from "../ui/tabs.js";
import { DownloadButton } from "../ui/download.js";
import { asFractions } from "../values/boxes.js";
import { formatItem, nestedText } from "../values/format.js";
import { HEAT_STOPS, looksLikePicture, pictureRank, pixelRange, prefersHeat, toPixels } from "../values/pixels.js";
import { numbersOf, product, sliceAt } from "../values/tensors.js";
import type { ViewProps } from "./value-view.js";

type Mode = "Picture" | "Heat map" | "Line" | "Values";

const SHORT_VECTOR = 16;
const SHOWN_SIDE = 2048;

/** The ways to show a tensor, the most telling first. */
function modesOf(tensor: Tensor): Mode[] {
  if (tensor.shape.length < 2) return ["Line", "Values"];
  const drawn: Mode[] = prefersHeat(tensor) ? ["Heat map", "Picture"] : ["Picture", "Heat map"];
  return looksLikePicture(tensor) || product(tensor.shape.slice(-2)) > 200
    ? [...drawn, "Values"]
    : ["Values", ...drawn];
}

export function TensorView({ value: tensor, name, boxes }: ViewProps<Tensor>) {
  const [chosen, setMode] = useState<Mode>();
  const [wanted, setIndices] = useState<number[]>([]);
  const modes = modesOf(tensor);
  const mode = chosen && modes.includes(chosen) ? chosen : modes[0];
  // A colour picture's heat map is of one channel, which is then the last thing to choose.
  const hasChannels = mode !== "Values" && pictureRank(tensor) === 3;
  const leading = tensor.shape.slice(0, hasChannels ? -3 : -2);
  const sizes = hasChannels && mode === "Heat map" ? [...leading, ...tensor.shape.slice(-1)] : leading;
  const indices = sizes.map((size, axis) => Math.min(wanted[axis] ?? 0, size - 1));
  const slice = useMemo(
    () => sliceAt(tensor, indices.slice(0, leading.length)),
    [tensor, String(indices), hasChannels],
  );

  const npy = <DownloadButton label=".npy" name={`${name}.npy`} content={() => toNpy(tensor)} />;
  if (tensor.shape.length < 2 && product(tensor.shape) <= SHORT_VECTOR) {
    return (
      <div class="line brief">
        <code class="grows">{product(tensor.shape) === 1 ? formatItem(tensor, 0) : nestedText(tensor, Infinity)}</code>
        {npy}
      </div>
    );
  }
  const channel = mode === "Heat map" ? (indices[leading.length] ?? 0) : undefined;
  return (
    <div class="stack">
      {mode === "Line" && <Line value={tensor} name={name} />}
      {mode === "Values" &&
        (tensor.shape.length < 2 ? <VectorValues tensor={tensor} /> : <MatrixValues tensor={slice} />)}
      {(mode === "Picture" || mode === "Heat map") && (
        <Drawn value={slice} name={name} boxes={boxes} channel={channel} />
      )}
      {sizes.map((size, axis) => {
        const label = axis < leading.length ? `Axis ${axis}` : "Channel";
        const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
          if (input.value && input.validity.valid) setIndices(indices.with(axis, input.valueAsNumber));
        };
        const bounds = { min: 0, max: size - 1, value: indices[axis], onInput: choose };
        return (
          size > 1 && (
            <div key={axis} class="line slicer">
              <span>{label}</span>
              <input type="range" aria-label={label} {...bounds} />
              <input type="number" aria-label={`${label} index`} {...bounds} />
            </div>
          )
        );
      })}
      <div class="line">
        <Switch label="Show as" names={modes} selected={mode} onSelect={setMode} />
        <span class="grows" />
        {(mode === "Picture" || mode === "Heat map") && (
          <DownloadButton label="PNG" name={`${name}.png`} content={() => toPng(toPixels(slice, Infinity, channel))} />
        )}
        {npy}
      </div>
    </div>
  );
}

function toPng(pixels: ImageData): Promise<Blob> {
  const canvas = new OffscreenCanvas(pixels.width, pixels.height);
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas.convertToBlob();
}

function Line({ value: tensor, name }: ViewProps<Tensor>) {
  const numbers = useMemo(() => numbersOf(tensor), [tensor]);
  return (
    <>
      <LinePlot label={`Line plot of ${name}`} numbers={numbers} itemText={(at) => formatItem(tensor, at)} />
      <code class="clipped muted">{nestedText(tensor, 100)}</code>
    </>
  );
}

/** With a `channel`, a heat map of it. */
function Drawn({ value: tensor, name, boxes = [], channel }: ViewProps<Tensor> & { channel?: number }) {
  const [height, width] = tensor.shape;
  const isHeat = channel !== undefined;
  const pixels = useMemo(() => toPixels(tensor, SHOWN_SIDE, channel), [tensor, channel]);
  const [min, max] = useMemo(
    () => pixelRange(tensor, isHeat).map((bound) => formatNumber(bound, tensor.dtype)),
    [tensor, isHeat],
  );
  const stops = isHeat ? HEAT_STOPS.map((stop) => `rgb(${stop.join(" ")})`) : ["#000", "#fff"];
  return (
    <figure>
      <Pixels
        pixels={pixels}
        boxes={asFractions(boxes, width, height)}
        label={`${isHeat ? "Heat map" : "Picture"} of ${name}`}
      />
      <figcaption>
        {min} <span class="scale" style={{ background: `linear-gradient(to right, ${stops.join()})` }} /> {max}
      </figcaption>
    </figure>
  );
}

function VectorValues({ tensor }: { tensor: Tensor }) {
  const [page, pager] = usePage(tensor.shape[0], 200, "values");
  return (
    <>
      <code class="text long" tabIndex={0}>
        {page.map((at) => formatItem(tensor, at)).join(", ")}
      </code>
      {pager}
    </>
  );
}

function MatrixValues({ tensor }: { tensor: Tensor }) {
  const [height, width] = tensor.shape;
  const [rows, rowPager] = usePage(height, 16, "rows");
  const [columns, columnPager] = usePage(width, 16, "columns");
  return (
    <>
      <div class="matrix" tabIndex={0}>
        <table>
          <tbody>
            <tr>
              <td />
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
            {rows.map((row) => (
              <tr key={row}>
                <th scope="row">{row}</th>
                {columns.map((column) => (
                  <td key={column}>{formatItem(tensor, row * width + column)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rowPager}
      {columnPager}
    </>
  );
}
