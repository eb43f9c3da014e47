import type { TargetedEvent } from "preact";
import { Icon } from "../ui/icon.js";
import { fromPicked } from "./inputs.js";
import type { Opener } from "./use-opening.js";

export function Pickers({ opener, prominent = false }: { opener: Opener; prominent?: boolean }) {
  const pick = ({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void => {
    const files = [...(input.files ?? [])];
    opener.openLocal(() => fromPicked(files));
    // Otherwise, picking the same file again would not fire a change event.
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
