// A tensor of numbers: as a list, a line, a picture, a heat map or a grid, and by slices above two dimensions.
import { useMemo, useState } from "preact/hooks";
import { type Tensor, toNpy } from "tfdata-wasm";
import { DownloadButton } from "../ui/download.js";
import { range, usePage } from "../ui/paged.js";
import { LinePlot } from "../ui/plots.js";
import { Switch } from "../ui/tabs.js";
import { formatItem, nestedText } from "../values/format.js";
import { type Hints, isMask } from "../values/masks.js";
import { looksLikePicture, pictureRank, prefersHeat } from "../values/pixels.js";
import { within } from "../values/places.js";
import { exactDepth, toPng } from "../values/png.js";
import { toWav } from "../values/sound.js";
import { isComplex, numbersOf, product, sliceAt, sliceFlat } from "../values/tensors.js";
import { LevelsView, MaskView } from "./picture-views.js";
import { SoundView } from "./sound-view.js";
import { type ViewProps, hintsOf } from "./view-props.js";

type Mode = "Classes" | "Picture" | "Heat map" | "Sound" | "Line" | "Values";

const SHORT_VECTOR = 16;
/** A matrix that is long on one axis and has at most this size on the other is a signal with that many channels. */
const MAX_LINES = 8;
const MIN_LINE_LENGTH = 32;

/** Returns the ways to show a tensor, with the default first. */
function modesOf(tensor: Tensor, hints: Hints): Mode[] {
  const isSound = hints.media?.sampleRate && tensor.shape.length <= 2 && (tensor.shape[1] ?? 1) <= MAX_LINES;
  if (isSound) return ["Sound", "Line", "Values"];
  if (tensor.shape.length < 2) return ["Line", "Values"];
  const matrix = tensor.shape.slice(-2);
  const drawn: Mode[] = prefersHeat(tensor) ? ["Heat map", "Picture"] : ["Picture", "Heat map"];
  if (looksLikePicture(tensor)) {
    const first = sliceFlat(tensor, 0, tensor.shape.slice(-pictureRank(tensor)));
    return [...(isMask(first, hints) ? (["Classes"] as const) : []), ...drawn, "Values"];
  }
  if (Math.min(...matrix) <= MAX_LINES && Math.max(...matrix) >= MIN_LINE_LENGTH) return ["Line", "Values", "Heat map"];
  return product(matrix) > 200 ? [...drawn, "Values"] : ["Values", ...drawn];
}

export function TensorView({ value: tensor, name, place }: ViewProps<Tensor>) {
  const [chosen, setMode] = useState<Mode>();
  const [wanted, setIndices] = useState<number[]>([]);
  const modes = useMemo(() => modesOf(tensor, hintsOf({ name, place })), [tensor]);
  const mode = chosen && modes.includes(chosen) ? chosen : modes[0];
  const isDrawn = mode !== "Values" && mode !== "Line" && mode !== "Sound";
  // The heat map of a colour picture shows one channel, which gets the last slider.
  const hasChannels = isDrawn && pictureRank(tensor) === 3;
  const leading = tensor.shape.slice(0, hasChannels ? -3 : -2);
  const sizes = hasChannels && mode === "Heat map" ? [...leading, ...tensor.shape.slice(-1)] : leading;
  const indices = sizes.map((size, axis) => Math.min(wanted[axis] ?? 0, size - 1));
  const slice = useMemo(
    () => sliceAt(tensor, indices.slice(0, leading.length)),
    [tensor, String(indices), hasChannels],
  );
  const isPngExact = useMemo(() => isDrawn && exactDepth(slice) !== undefined, [slice, isDrawn]);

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
  const shown = { value: slice, name, place: within(place, indices, leading) };
  const sampleRate = place?.field.media?.sampleRate ?? 0;
  return (
    <div class="stack">
      {mode === "Sound" && <Samples {...shown} sampleRate={sampleRate} />}
      {mode === "Line" && <Lines {...shown} />}
      {mode === "Classes" && <MaskView {...shown} />}
      {mode === "Values" &&
        (tensor.shape.length < 2 ? <VectorValues tensor={tensor} /> : <MatrixValues tensor={slice} />)}
      {(mode === "Picture" || mode === "Heat map") && <LevelsView {...shown} channel={channel} />}
      {isComplex(tensor) && mode !== "Values" && <p class="hint">This shows the magnitude of each complex number.</p>}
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
        {isDrawn && <DownloadButton label="PNG" name={`${name}.png`} content={() => toPng(slice, channel)} />}
        {mode === "Sound" && (
          <DownloadButton label="WAV" name={`${name}.wav`} content={() => toWav(tensor, sampleRate)} />
        )}
        {npy}
      </div>
      {isDrawn && !isPngExact && (
        <p class="hint">A PNG cannot hold these values, so it is scaled as shown. The .npy file is exact.</p>
      )}
    </div>
  );
}

/** Draws a vector as one line, and a matrix as one line for each index of its shorter axis. */
function Lines({ value: tensor, name }: ViewProps<Tensor>) {
  const [rows, columns = 1] = tensor.shape;
  const [length, count] = [Math.max(rows, columns), Math.min(rows, columns)];
  const position = (at: number, line: number): number => (rows >= columns ? at * count + line : line * length + at);
  const lines = useMemo(() => {
    const numbers = numbersOf(tensor);
    return range(0, count).map((line) => Float64Array.from({ length }, (_, at) => Number(numbers[position(at, line)])));
  }, [tensor]);
  const itemText = (at: number): string => lines.map((_, line) => formatItem(tensor, position(at, line))).join(", ");
  return (
    <>
      <LinePlot key={count} label={`Line plot of ${name}`} lines={lines} itemText={itemText} />
      <code class="clipped muted">{nestedText(tensor, 100)}</code>
    </>
  );
}

function Samples({ value: tensor, name, sampleRate }: ViewProps<Tensor> & { sampleRate: number }) {
  const wav = useMemo(() => toWav(tensor, sampleRate), [tensor, sampleRate]);
  return <SoundView value={wav} format="wav" name={name} />;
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

export function MatrixValues({ tensor }: { tensor: Tensor }) {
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
