// Asks before anything discards text that the person has typed and not downloaded.
import { useLayoutEffect } from "preact/hooks";

const unsavedEditors = new Set<unknown>();

export function useUnsavedEdits(hasUnsavedEdits: boolean): void {
  useLayoutEffect(() => {
    if (!hasUnsavedEdits) return;
    const askBeforeUnload = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", askBeforeUnload);
    unsavedEditors.add(askBeforeUnload);
    return () => {
      removeEventListener("beforeunload", askBeforeUnload);
      unsavedEditors.delete(askBeforeUnload);
    };
  }, [hasUnsavedEdits]);
}

/** Returns true if there are no unsaved edits, or if the person agrees to discard them. */
export function confirmDiscardingEdits(): boolean {
  if (unsavedEditors.size > 0 && !confirm("Your edits to the message have not been downloaded. Discard them?"))
    return false;
  // One action may take several steps that would each ask.
  unsavedEditors.clear();
  return true;
}
