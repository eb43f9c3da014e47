// Plays a sound file, and shows its rate, its length and, for WAV, its waveform.
import { useEffect, useMemo, useState } from "preact/hooks";
import { range } from "../ui/paged.js";
import type { SoundFormat } from "../values/content.js";
import { formatCount, plural } from "../values/format.js";
import { type Sound, envelope, readSound } from "../values/sound.js";
import type { ViewProps } from "./view-props.js";

const WAVEFORM_COLUMNS = 500;
const MAX_WAVEFORMS = 8;

const seconds = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

export function SoundView({ value: bytes, format, name }: ViewProps<Uint8Array> & { format: SoundFormat }) {
  const sound = useMemo(() => readSound(bytes, format), [bytes]);
  const type = `audio/${format.replace("mp3", "mpeg")}`;
  const url = useMemo(() => URL.createObjectURL(new Blob([bytes as BlobPart], { type })), [bytes]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const [reported, setReported] = useState<{ url: string; duration?: number; time?: number; isBroken?: true }>();
  const player = reported?.url === url ? reported : undefined;
  const report = ({ currentTarget: { duration, currentTime } }: { currentTarget: HTMLAudioElement }): void =>
    setReported({ url, duration, time: currentTime });
  const duration = sound?.length === undefined ? (player?.duration ?? NaN) : sound.length / sound.sampleRate;
  const facts = [
    sound && `${formatCount(sound.sampleRate)} Hz`,
    sound && plural(sound.channels, "channel"),
    Number.isFinite(duration) && `${seconds.format(duration)} s`,
  ];
  return (
    <figure class="sound">
      {sound?.sampleAt && <Waveform sound={sound} name={name} played={(player?.time ?? 0) / duration || 0} />}
      {player?.isBroken ? (
        <p class="failure">These bytes start as {format.toUpperCase()} sound, but the browser cannot play them.</p>
      ) : (
        <audio
          controls
          preload="metadata"
          src={url}
          aria-label={`Sound of ${name}`}
          onDurationChange={report}
          onTimeUpdate={report}
          onError={() => setReported({ url, isBroken: true })}
        />
      )}
      <figcaption>{facts.filter(Boolean).join(", ")}</figcaption>
    </figure>
  );
}

/** Each channel has a band of height 2. `played` is a fraction of the length. */
function Waveform({ sound, name, played }: { sound: Sound; name: string; played: number }) {
  const channels = Math.min(sound.channels, MAX_WAVEFORMS);
  const outlines = useMemo(() => {
    return range(0, channels).map((channel) => {
      const stretches = envelope(sound, channel, WAVEFORM_COLUMNS);
      const edge = (side: number) =>
        stretches.map((bounds, at) => `${(at + 0.5) / stretches.length},${2 * channel + 1 - bounds[side]}`);
      return [...edge(1), ...edge(0).reverse()].join(" ");
    });
  }, [sound]);
  return (
    <svg
      class="waveform"
      role="img"
      aria-label={`Waveform of ${name}`}
      viewBox={`0 0 1 ${2 * channels}`}
      preserveAspectRatio="none"
    >
      {outlines.map((points, channel) => (
        <polygon key={channel} points={points} />
      ))}
      {played > 0 && <line x1={played} x2={played} y1={0} y2={2 * channels} />}
    </svg>
  );
}
