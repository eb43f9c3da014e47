// Plays the steps of an RLDS episode: its cameras, its instruction, and its actions and rewards.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Tensor } from "tfdata-wasm";
import { range } from "../ui/paged.js";
import { Pixels } from "../ui/picture.js";
import { LinePlot } from "../ui/plots.js";
import { useAsync } from "../ui/use-async.js";
import { contentOf } from "../values/content.js";
import { draw, hasPicture } from "../values/drawing.js";
import { type Field, isTensor, pathLabel } from "../values/fields.js";
import { formatItem, shortText } from "../values/format.js";
import { numbersOf, product, sliceAt, stringsOf } from "../values/tensors.js";

const STEP_MILLISECONDS = 100;
const CAMERA_SIDE = 640;
const MAX_LINES = 32;

/** One field over all the steps. */
interface Track {
  label: string;
  tensor: Tensor;
}

function tracksOf(fields: Field[], path: string[]) {
  const tracks = fields.flatMap(({ path: own, value }): Track[] => {
    const isInside = path.every((key, depth) => own[depth] === key);
    return isInside && isTensor(value) && value.shape[0] > 0
      ? [{ label: pathLabel(own.slice(path.length)), tensor: value }]
      : [];
  });
  const isText = ({ tensor }: Track) =>
    tensor.shape.length === 1 &&
    stringsOf(tensor)
      ?.slice(0, 1)
      .some((bytes) => contentOf(bytes).kind === "text");
  const isPlotted = ({ label, tensor }: Track) =>
    /action|reward/i.test(label) &&
    !stringsOf(tensor) &&
    range(1, MAX_LINES + 1).includes(product(tensor.shape.slice(1)));
  return {
    length: Math.min(...tracks.map(({ tensor }) => tensor.shape[0])),
    cameras: tracks.filter(({ tensor }) => hasPicture(sliceAt(tensor, [0]))),
    texts: tracks.filter(isText),
    plots: tracks.filter(isPlotted),
  };
}

export function EpisodePlayer({ fields, path }: { fields: Field[]; path: string[] }) {
  const { length, cameras, texts, plots } = useMemo(() => tracksOf(fields, path), [fields]);
  const [step, setStep] = useState(0);
  const [isPlaying, setPlaying] = useState(false);
  const { value: frames } = useAsync(
    () => Promise.all(cameras.map(({ label, tensor }) => draw(sliceAt(tensor, [step]), label, CAMERA_SIDE))),
    [cameras, step],
  );
  // The next step waits for this one's frames, so that slow decoding skips none.
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setTimeout(() => (step + 1 < length ? setStep(step + 1) : setPlaying(false)), STEP_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [isPlaying, frames]);
  if (!Number.isFinite(length)) return null;

  const toggle = (): void => {
    if (!isPlaying && step === length - 1) setStep(0);
    setPlaying(!isPlaying);
  };
  return (
    <section class="player stack" aria-label="Episode">
      <div class="cameras">
        {cameras.map(({ label }, index) => (
          <figure key={label}>
            {frames?.[index] && <Pixels pixels={frames[index].pixels} boxes={[]} label={label} />}
            <figcaption>{label}</figcaption>
          </figure>
        ))}
      </div>
      <div class="line slicer">
        <button onClick={toggle}>{isPlaying ? "Pause" : "Play"}</button>
        <input
          type="range"
          aria-label="Step"
          min={0}
          max={length - 1}
          value={step}
          onInput={(event) => setStep(event.currentTarget.valueAsNumber)}
        />
        <output aria-live="off">
          {step + 1} of {length}
        </output>
      </div>
      {texts.map(({ label, tensor }) => (
        <p key={label} class="text">
          <small>{label}</small> {formatItem(tensor, step)}
        </p>
      ))}
      {plots.map((track) => (
        <TrackPlot key={track.label} {...track} step={step} />
      ))}
    </section>
  );
}

function TrackPlot({ label, tensor, step }: Track & { step: number }) {
  const lines = useMemo(() => {
    const [numbers, count] = [numbersOf(tensor), product(tensor.shape.slice(1))];
    return range(0, count).map((line) =>
      Float64Array.from({ length: tensor.shape[0] }, (_, at) => Number(numbers[at * count + line])),
    );
  }, [tensor]);
  return (
    <div>
      <h3>{label}</h3>
      <LinePlot
        label={`Line plot of ${label}`}
        lines={lines}
        itemText={(at) => shortText(sliceAt(tensor, [at]), 40)}
        marker={step}
      />
    </div>
  );
}
