// One string value, as whatever it holds.
import { createContext } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { HexView } from "../ui/hex-view.js";
import { Frame } from "../ui/picture.js";
import { Switch } from "../ui/tabs.js";
import { CopyButton, DownloadButton } from "../ui/download.js";
import { asFractions } from "../values/boxes.js";
import { type PictureFormat, contentOf, pictureBlob } from "../values/content.js";
import { clip, formatSize, typeText } from "../values/format.js";
import { ValueView, type ViewProps } from "./value-view.js";

/** Shows bytes as a message, where the surroundings can. */
export const InspectMessage = createContext<((bytes: Uint8Array) => void) | null>(null);

/** Text up to this long stands alone, without controls. */
const SHORT_TEXT = 200;
const SHOWN_TEXT = 100_000;
const TITLES = { picture: "Picture", tensor: "Tensor", text: "Text", bytes: "Hex" };

export function BytesView({ value: bytes, name, boxes }: ViewProps<Uint8Array>) {
  const content = useMemo(() => contentOf(bytes), [bytes]);
  const [prefersHex, setPrefersHex] = useState(false);
  const inspectMessage = useContext(InspectMessage);
  if (content.kind === "text" && content.text.length <= SHORT_TEXT && !content.text.startsWith("\n")) {
    return content.text ? <p class="text">{content.text}</p> : <p class="muted">Empty string</p>;
  }
  const shown = prefersHex ? { kind: "bytes" as const } : content;
  return (
    <div class="stack">
      {shown.kind === "picture" && <EncodedPicture value={bytes} format={shown.format} name={name} boxes={boxes} />}
      {shown.kind === "text" && (
        <p class="text long" tabIndex={0}>
          {clip(shown.text, SHOWN_TEXT)}
        </p>
      )}
      {shown.kind === "tensor" && (
        <div class="nested stack">
          <p class="muted">A serialized tensor: {typeText(shown.tensor)}</p>
          <ValueView value={shown.tensor} name={name} boxes={boxes} />
        </div>
      )}
      {shown.kind === "bytes" && <HexView bytes={bytes} />}
      <div class="line">
        {content.kind !== "bytes" && (
          <Switch
            label="Show as"
            names={[TITLES[content.kind], "Hex"]}
            selected={TITLES[shown.kind]}
            onSelect={(title) => setPrefersHex(title === "Hex")}
          />
        )}
        <span class="muted grows">{formatSize(bytes.length)}</span>
        {shown.kind === "text" && <CopyButton what="text" text={shown.text} />}
        {shown.kind === "bytes" && inspectMessage && (
          <button class="quiet" onClick={() => inspectMessage(bytes)}>
            Inspect as a message
          </button>
        )}
        {content.kind === "picture" ? (
          <DownloadButton
            label={content.format.toUpperCase()}
            name={`${name}.${content.format.replace("jpeg", "jpg")}`}
            content={() => bytes}
          />
        ) : (
          <DownloadButton label="bytes" name={`${name}.bin`} content={() => bytes} />
        )}
      </div>
    </div>
  );
}

function EncodedPicture({ value: bytes, format, name, boxes = [] }: ViewProps<Uint8Array> & { format: PictureFormat }) {
  const url = useMemo(() => URL.createObjectURL(pictureBlob(bytes, format)), [bytes, format]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const [[width, height], setSize] = useState([4, 3]);
  const [brokenUrl, setBrokenUrl] = useState("");
  if (brokenUrl === url)
    return <p class="failure">These bytes start as a {format.toUpperCase()} picture, but do not decode.</p>;
  return (
    <figure>
      <Frame width={width} height={height} boxes={asFractions(boxes, width, height)}>
        <img
          src={url}
          alt={name}
          onLoad={({ currentTarget: image }) => setSize([image.naturalWidth, image.naturalHeight])}
          onError={() => setBrokenUrl(url)}
        />
      </Frame>
      <figcaption>
        {width} × {height}
      </figcaption>
    </figure>
  );
}
