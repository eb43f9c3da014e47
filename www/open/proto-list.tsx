import { confirmDiscardingEdits } from "../navigation/unsaved-edits.js";
import { plural } from "../values/format.js";
import { givenProtos, removeProtos } from "./protos.js";

/** Says which .proto files are in use. */
export function ProtoList({ onRemoved }: { onRemoved: () => void }) {
  const names = givenProtos().map(({ path }) => path);
  if (names.length === 0) return null;
  const remove = (): void => {
    if (!confirmDiscardingEdits()) return;
    removeProtos();
    onRemoved();
  };
  return (
    <div class="protos">
      <span class="muted clipped" title={names.join("\n")}>
        Types from {names.length === 1 ? names[0] : plural(names.length, ".proto file")}
      </span>
      <button class="quiet" aria-label="Remove the .proto files" onClick={remove}>
        Remove
      </button>
    </div>
  );
}
