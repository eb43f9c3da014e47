// Shows one string value as what it contains.
import { type FunctionComponent, createContext } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import type { Tensor } from "tfdata-wasm";
import { HexView } from "../ui/hex-view.js";
import { Frame } from "../ui/picture.js";
import { Switch } from "../ui/tabs.js";
import { CopyButton, DownloadButton } from "../ui/download.js";
import { useAsync } from "../ui/use-async.js";
import { asFractions } from "../values/boxes.js";
import { type PictureFormat, contentOf } from "../values/content.js";
import { drawFile } from "../values/drawing.js";
import { pictureBlob } from "../values/encoded-pictures.js";
import { clip, formatSize, typeText } from "../values/format.js";
import { MaskView } from "./mask-view.js";
import { MAX_SHOWN_SIDE, type ViewProps } from "./view-props.js";

/** Shows bytes as a message, where the surroundings can. */
export const InspectMessage = createContext<((bytes: Uint8Array) => void) | null>(null);

/** Text up to this length is shown on one line with its download button. */
const SHORT_TEXT = 200;
const SHOWN_TEXT = 100_000;
const TITLES = { picture: "Picture", tensor: "Tensor", text: "Text", bytes: "Hex" };

interface BytesViewProps extends ViewProps<Uint8Array> {
  /** Shows a serialized tensor, whose strings may need this view again. */
  TensorView: FunctionComponent<ViewProps<Tensor>>;
}

export function BytesView({ value: bytes, name, boxes, TensorView }: BytesViewProps) {
  const content = useMemo(() => contentOf(bytes), [bytes]);
  const [chosen, setChosen] = useState<string>();
  const isPng = content.kind === "picture" && content.format === "png";
  const mask = useAsync(async () => (isPng ? drawFile(bytes, "png", name, MAX_SHOWN_SIDE) : undefined), [bytes]).value
    ?.mask;
  const inspectMessage = useContext(InspectMessage);
  if (content.kind === "text" && content.text.length <= SHORT_TEXT && !content.text.startsWith("\n")) {
    if (!content.text) return <p class="muted">Empty string</p>;
    return (
      <div class="line brief">
        <p class="text grows">{content.text}</p>
        <DownloadButton label="bytes" name={`${name}.txt`} content={() => bytes} />
      </div>
    );
  }
  const titles = [...new Set([...(mask ? ["Classes"] : []), TITLES[content.kind], "Hex"])];
  const title = titles.find((title) => title === chosen) ?? titles[0];
  const shown = title === "Hex" ? { kind: "bytes" as const } : content;
  return (
    <div class="stack">
      {title === "Classes" && mask && <MaskView value={mask} name={name} />}
      {title === "Picture" && shown.kind === "picture" && (
        <EncodedPicture value={bytes} format={shown.format} name={name} boxes={boxes} />
      )}
      {shown.kind === "text" && (
        <p class="text long" tabIndex={0}>
          {clip(shown.text, SHOWN_TEXT)}
        </p>
      )}
      {shown.kind === "tensor" && (
        <div class="nested stack">
          <p class="muted">A serialized tensor: {typeText(shown.tensor)}</p>
          <TensorView value={shown.tensor} name={name} boxes={boxes} />
        </div>
      )}
      {shown.kind === "bytes" && <HexView bytes={bytes} />}
      <div class="line">
        {titles.length > 1 && <Switch label="Show as" names={titles} selected={title} onSelect={setChosen} />}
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
