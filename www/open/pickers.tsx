import type { TargetedEvent } from "preact";
import { Icon } from "../ui/icon.js";
import { fromFiles } from "./inputs.js";
import type { Open } from "./use-drop.js";

export function Pickers({ open, prominent = false }: { open: Open; prominent?: boolean }) {
  const pick = ({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void => {
    const files = [...(input.files ?? [])];
    open(() => fromFiles(files));
    // Or picking the same file again would be no change.
    input.value = "";
  };
  return (
    <div class="pickers">
      <label class={prominent ? "button primary" : "button"}>
        <Icon name="file" />
        <span>Open files</span>
        <input type="file" multiple onChange={pick} />
      </label>
      <label class="button">
        <Icon name="folder" />
        <span>Open folder</span>
        <input type="file" ref={(input) => input?.setAttribute("webkitdirectory", "")} onChange={pick} />
      </label>
    </div>
  );
}
