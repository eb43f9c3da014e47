// A segmentation mask, with a colour for each class.
import { useContext, useMemo, useState } from "preact/hooks";
import type { Tensor } from "tfdata-wasm";
import { Pixels } from "../ui/picture.js";
import { useAsync } from "../ui/use-async.js";
import { draw, pictureField } from "../values/drawing.js";
import { classColour, maskClasses, maskPixels } from "../values/masks.js";
import { MAX_SHOWN_SIDE, SiblingFields, type ViewProps } from "./view-props.js";

export function MaskView({ value: mask, name }: ViewProps<Tensor>) {
  const siblings = useContext(SiblingFields);
  const field = useMemo(() => pictureField(siblings), [siblings]);
  const [isOverlaid, setOverlaid] = useState(false);
  const { value: picture } = useAsync(
    async () => (isOverlaid && field ? draw(field.value, field.label, MAX_SHOWN_SIDE) : undefined),
    [isOverlaid, field],
  );
  const pixels = useMemo(() => maskPixels(mask, MAX_SHOWN_SIDE, picture?.pixels), [mask, picture]);
  const classes = useMemo(() => maskClasses(mask, "mask") ?? [], [mask]);
  return (
    <figure>
      <Pixels pixels={pixels} boxes={[]} label={`Classes of ${name}`} />
      <figcaption>
        {classes.map((value) => (
          <span key={value}>
            <span class="swatch" style={{ background: `rgb(${classColour(value).join(" ")})` }} /> {value}
          </span>
        ))}
        {field && (
          <label>
            <input
              type="checkbox"
              checked={isOverlaid}
              onChange={(event) => setOverlaid(event.currentTarget.checked)}
            />{" "}
            Show over {field.label}
          </label>
        )}
      </figcaption>
    </figure>
  );
}
