// Plays the steps of an episode: its cameras, its instruction, and its actions and rewards.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Value } from "tfdata-wasm";
import { range } from "../ui/paged.js";
import { Pixels } from "../ui/picture.js";
import { LinePlot } from "../ui/plots.js";
import { useQueued } from "../ui/use-async.js";
import { boxesOn } from "../values/boxes.js";
import { contentOf } from "../values/content.js";
import { type Episode, linesOf } from "../values/episodes.js";
import { type Field, tensorsOf } from "../values/fields.js";
import { shortText } from "../values/format.js";
import { firstPicture, ownCopy } from "../values/pictures.js";
import { itemCount, itemOf, positionOf } from "../values/places.js";
import { stringsOf } from "../values/tensors.js";
import type { Reader } from "../worker/connect.js";
import { usePainter } from "./view-props.js";

const STEP_MILLISECONDS = 100;
const CAMERA_SIDE = 640;
const MAX_PICTURES_IN_A_FIELD = 8;
const MAX_LINES = 32;
const MAX_NUMBERS_TEXT = 20_000;

/** Returns the strings of a value that are text, and `undefined` if it has numbers or other bytes. */
function textOf(value: Value): string | undefined {
  const contents = tensorsOf(value).flatMap((tensor) => stringsOf(tensor)?.map(contentOf) ?? [undefined]);
  return contents.every((content) => content?.kind === "text")
    ? contents.map(({ text }) => text).join("\n")
    : undefined;
}

/** Sorts the fields by what they hold in the first step that has them. */
function sortTracks({ length, tracks }: Episode) {
  const isPresent = (value: Value) =>
    tensorsOf(value).some((tensor) => stringsOf(tensor)?.[0]?.length ?? tensor.data.length);
  const sample = ({ value }: Field) =>
    itemOf(value, range(0, length).find((step) => isPresent(itemOf(value, step))) ?? 0);
  const isNumbers = (track: Field) => tensorsOf(sample(track)).some((tensor) => !stringsOf(tensor));
  return {
    cameras: tracks.filter((track) => firstPicture(sample(track))),
    texts: tracks.filter((track) => textOf(sample(track))),
    plots: tracks.filter((track) => /action|reward/i.test(track.label) && isNumbers(track)),
  };
}

/** Draws the picture that a field has in one step, or each of them if it has a list. */
function drawCamera(painter: Reader, field: Field, { length, tracks }: Episode, step: number) {
  const value = itemOf(field.value, step);
  const position = positionOf([step], [length]);
  const count = firstPicture(value)?.position.length ? itemCount(value) : 1;
  return range(0, Math.min(count, MAX_PICTURES_IN_A_FIELD)).map(async (index) => {
    const found = firstPicture(count > 1 ? itemOf(value, index) : value, [
      ...position,
      ...positionOf([index], [count]),
    ]);
    const hints = { label: field.label, media: field.media };
    const drawn = found && (await painter.draw(ownCopy(found.picture), hints, CAMERA_SIDE));
    const boxes = drawn ? boxesOn({ field, fields: tracks, position: found.position }, drawn) : [];
    return { label: count > 1 ? `${field.label}[${index}]` : field.label, pixels: drawn?.pixels, boxes };
  });
}

export function EpisodePlayer({ episode }: { episode: Episode }) {
  const { length } = episode;
  const { cameras, texts, plots } = useMemo(() => sortTracks(episode), [episode]);
  const [step, setStep] = useState(0);
  const [isPlaying, setPlaying] = useState(false);
  const painter = usePainter();
  const { value: frames, isPending } = useQueued(
    () => Promise.all(cameras.flatMap((field) => drawCamera(painter, field, episode, step))),
    [cameras, step],
  );
  // The next step waits for this one's frames, so that slow decoding skips none.
  useEffect(() => {
    if (!isPlaying || isPending) return;
    const timer = setTimeout(() => (step + 1 < length ? setStep(step + 1) : setPlaying(false)), STEP_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [isPlaying, isPending, step]);

  const toggle = (): void => {
    if (!isPlaying && step === length - 1) setStep(0);
    setPlaying(!isPlaying);
  };
  return (
    <section class="player stack" aria-label="Episode">
      <div class="cameras">
        {frames?.map(({ label, pixels, boxes }) => (
          <figure key={label}>
            {pixels ? <Pixels pixels={pixels} boxes={boxes} label={label} /> : <p class="muted">No picture</p>}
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
      {texts.map(({ key, label, value }) => (
        <p key={key} class="text">
          <small>{label}</small> {textOf(itemOf(value, step)) ?? shortText(itemOf(value, step))}
        </p>
      ))}
      {plots.map((track) => (
        <Track key={track.key} track={track} length={length} step={step} />
      ))}
    </section>
  );
}

/** Shows the numbers of the current step, and plots them over all the steps unless there are too many. */
function Track({ track, length, step }: { track: Field; length: number; step: number }) {
  const lines = useMemo(() => linesOf(track, length, MAX_LINES), [track]);
  const textAt = (at: number, room: number): string => shortText(itemOf(track.value, at), room);
  return (
    <div class="stack">
      <p>
        <strong>{track.label}</strong> <code>{textAt(step, MAX_NUMBERS_TEXT)}</code>
      </p>
      {lines.length > 0 && (
        <LinePlot
          label={`Line plot of ${track.label}`}
          lines={lines}
          itemText={(at) => (at === step ? "" : textAt(at, MAX_NUMBERS_TEXT))}
          marker={step}
        />
      )}
    </div>
  );
}
