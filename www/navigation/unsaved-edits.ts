// Asks before anything discards text that the person has typed and not downloaded.
import { useLayoutEffect } from "preact/hooks";

let unsavedEditors = 0;

export function useUnsavedEdits(hasUnsavedEdits: boolean): void {
  useLayoutEffect(() => {
    if (!hasUnsavedEdits) return;
    const askBeforeUnload = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", askBeforeUnload);
    unsavedEditors++;
    return () => {
      removeEventListener("beforeunload", askBeforeUnload);
      unsavedEditors--;
    };
  }, [hasUnsavedEdits]);
}

/** Returns true if there are no unsaved edits, or if the person agrees to discard them. */
export function confirmDiscardingEdits(): boolean {
  return unsavedEditors === 0 || confirm("Your edits to the message have not been downloaded. Discard them?");
}
