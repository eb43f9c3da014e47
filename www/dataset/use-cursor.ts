// The current element. While it is open in the inspector its index is in the route, so a link or Back returns to it.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Router } from "../navigation/use-router.js";

/** Each move makes a new object, so that asking again for the same element scrolls back to it. */
export interface Cursor {
  index: number;
  /** The field that was clicked. */
  field?: string;
}

export function useCursor(router: Router, initial?: Cursor) {
  const { element = "" } = router.route;
  const openIndex = /^\d{1,15}$/.test(element) ? Number(element) : undefined;
  const isInspecting = openIndex !== undefined;
  const [cursor, setCursor] = useState<Cursor>(initial ?? { index: openIndex ?? 0 });
  useLayoutEffect(() => {
    if (isInspecting && openIndex !== cursor.index) setCursor({ index: openIndex });
  }, [openIndex]);

  const move = (next: Cursor): void => {
    setCursor(next);
    if (isInspecting) router.replace({ ...router.route, element: String(next.index) });
  };
  const inspect = (next: Cursor): void => {
    move(next);
    if (!isInspecting) router.push({ ...router.route, element: String(next.index) });
  };
  const close = (): void => router.push({ ...router.route, element: undefined });
  return { cursor, isInspecting, move, inspect, close };
}
