// Shows one string value as what it contains.
import { type FunctionComponent, createContext } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { Tensor } from "tfdata-wasm";
import { CopyButton, DownloadButton } from "../ui/download.js";
import { HexView } from "../ui/hex-view.js";
import { Switch } from "../ui/tabs.js";
import { useQueued } from "../ui/use-async.js";
import { contentOf } from "../values/content.js";
import { SHORT_TEXT, clip, formatSize, typeText } from "../values/format.js";
import { LevelsView, MaskView, PictureFile } from "./picture-views.js";
import { SoundView } from "./sound-view.js";
import { MatrixValues } from "./tensor-view.js";
import { type ViewProps, hintsOf, usePainter } from "./view-props.js";

/** Shows bytes as a message, where the surroundings can. */
export const InspectMessage = createContext<((bytes: Uint8Array) => void) | null>(null);

const SHOWN_TEXT = 100_000;
const TITLES = { picture: "Picture", sound: "Sound", tensor: "Tensor", text: "Text", bytes: "Hex" };

interface BytesViewProps extends ViewProps<Uint8Array> {
  /** Shows a serialized tensor, whose strings may need this view again. */
  TensorView: FunctionComponent<ViewProps<Tensor>>;
}

export function BytesView({ value: bytes, TensorView, ...props }: BytesViewProps) {
  const { name } = props;
  const content = useMemo(() => contentOf(bytes), [bytes]);
  const [chosen, setChosen] = useState<string>();
  const painter = usePainter();
  const isPng = content.kind === "picture" && content.format === "png";
  const decoding = useQueued(
    async () => (isPng ? painter.pngValues(bytes.slice(), hintsOf(props)) : undefined),
    [bytes],
  );
  const png = isPng ? decoding.value : undefined;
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
  const isMatrix = png?.values.shape.length === 2;
  const isWide = png?.values.dtype === "uint16";
  const offered = [
    png?.isMask && "Classes",
    isWide && isMatrix && "Heat map",
    TITLES[content.kind],
    isMatrix && "Values",
    "Hex",
  ];
  const titles = [...new Set(offered.filter((title) => typeof title === "string"))];
  const title = titles.find((title) => title === chosen) ?? titles[0];
  const shown = title === TITLES[content.kind] ? content : undefined;
  const format = "format" in content ? content.format : undefined;
  return (
    <div class="stack" aria-busy={isPng && decoding.isPending}>
      {png && title === "Classes" && <MaskView {...props} value={png.values} palette={png.palette} />}
      {png && title === "Heat map" && <LevelsView {...props} value={png.values} channel={0} />}
      {png && title === "Values" && <MatrixValues tensor={png.values} />}
      {shown?.kind === "picture" &&
        (isWide ? (
          <LevelsView {...props} value={png.values} />
        ) : (
          <PictureFile {...props} value={bytes} format={shown.format} />
        ))}
      {shown?.kind === "sound" && <SoundView value={bytes} format={shown.format} name={name} />}
      {shown?.kind === "text" && (
        <p class="text long" tabIndex={0}>
          {clip(shown.text, SHOWN_TEXT)}
        </p>
      )}
      {shown?.kind === "tensor" && (
        <div class="nested stack">
          <p class="muted">A serialized tensor: {typeText(shown.tensor)}</p>
          <TensorView {...props} value={shown.tensor} />
        </div>
      )}
      {title === "Hex" && <HexView bytes={bytes} />}
      <div class="line">
        {titles.length > 1 && <Switch label="Show as" names={titles} selected={title} onSelect={setChosen} />}
        <span class="muted grows size">
          {png && `${png.values.shape[1]} × ${png.values.shape[0]}, `}
          {formatSize(bytes.length)}
        </span>
        {shown?.kind === "text" && <CopyButton what="text" text={shown.text} />}
        {title === "Hex" && inspectMessage && (
          <button class="quiet" onClick={() => inspectMessage(bytes)}>
            Inspect as a message
          </button>
        )}
        <DownloadButton
          label={format?.toUpperCase() ?? "bytes"}
          name={`${name}.${format?.replace("jpeg", "jpg") ?? "bin"}`}
          content={() => bytes}
        />
      </div>
    </div>
  );
}
