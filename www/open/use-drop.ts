import { useEffect, useState } from "preact/hooks";
import type { Input } from "../worker/input.js";
import { fromDrop, fromPasted, fromUrl } from "./inputs.js";

/** Opens what `find` gives, or shows what it throws. */
export type Open = (find: () => Input | Promise<Input>) => void;

const hasFiles = (transfer: DataTransfer | null): transfer is DataTransfer => !!transfer?.types.includes("Files");

/** Takes files dropped anywhere on the page, and says whether some are being dragged over it. */
export function useDrop(open: Open): boolean {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    const on = (type: "dragenter" | "dragleave" | "dragover" | "drop", action: (transfer: DataTransfer) => void) => {
      const listener = (event: DragEvent): void => {
        if (!hasFiles(event.dataTransfer)) return;
        event.preventDefault();
        action(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: stop.signal });
    };
    on("dragenter", () => setDepth((depth) => depth + 1));
    on("dragleave", () => setDepth((depth) => Math.max(0, depth - 1)));
    on("dragover", (transfer) => (transfer.dropEffect = "copy"));
    on("drop", (transfer) => {
      setDepth(0);
      open(() => fromDrop(transfer));
    });
    return () => stop.abort();
  }, [open]);
  return depth > 0;
}

/** Takes files, a URL, hex or base64 pasted outside any text field. */
export function usePaste(open: Open): void {
  useEffect(() => {
    const listener = ({ clipboardData, target }: ClipboardEvent): void => {
      const text = clipboardData?.getData("text") ?? "";
      if (hasFiles(clipboardData)) open(() => fromDrop(clipboardData));
      else if (text && !(target instanceof Element && target.matches("textarea, input:not([type=file])"))) {
        open(() => (text.includes("://") ? fromUrl(text) : fromPasted(text)));
      }
    };
    document.addEventListener("paste", listener);
    return () => document.removeEventListener("paste", listener);
  }, [open]);
}
