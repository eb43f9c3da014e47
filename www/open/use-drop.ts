import { useEffect, useState } from "preact/hooks";
import { fromDrop } from "./inputs.js";
import type { Opener } from "./use-opening.js";

const hasFiles = (transfer: DataTransfer | null): transfer is DataTransfer => !!transfer?.types.includes("Files");

/** Opens files that are dropped anywhere on the page, and returns whether some are being dragged over it. */
export function useDrop(opener: Opener): boolean {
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
      opener.openLocal(() => fromDrop(transfer));
    });
    return () => stop.abort();
  }, [opener]);
  return depth > 0;
}

/** Opens files or text that are pasted outside any text field. */
export function usePaste(opener: Opener, openText: (text: string) => void): void {
  useEffect(() => {
    const listener = ({ clipboardData, target }: ClipboardEvent): void => {
      const text = clipboardData?.getData("text") ?? "";
      if (hasFiles(clipboardData)) opener.openLocal(() => fromDrop(clipboardData));
      else if (text && !(target instanceof Element && target.matches("textarea, input:not([type=file])"))) {
        openText(text);
      }
    };
    document.addEventListener("paste", listener);
    return () => document.removeEventListener("paste", listener);
  }, [opener, openText]);
}
