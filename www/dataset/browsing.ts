// What the table and the gallery share.
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { VirtualRows } from "../ui/use-virtual-rows.js";
import type { Column, RowStore } from "./row-store.js";

/** A new object for each move, so that asking again for the same element scrolls back to it. */
export interface Cursor {
  index: number;
  /** The field that was clicked. */
  field?: string;
}

export interface Browsing {
  store: RowStore;
  columns: Column[];
  /** As far as is known yet. */
  length: number;
  isCounted: boolean;
  cursor: Cursor;
  move: (cursor: Cursor) => void;
  inspect: (cursor: Cursor) => void;
}

/** Reads the elements in view, follows the cursor, and gives the scroller its keyboard. */
export function useBrowsing({ store, length, cursor, move, inspect }: Browsing, list: VirtualRows, perRow: number) {
  const first = (list.rows[0]?.index ?? 0) * perRow;
  const last = ((list.rows.at(-1)?.index ?? 0) + 1) * perRow - 1;
  useEffect(() => store.want(first, last), [store, first, last]);
  useLayoutEffect(() => list.reveal(Math.floor(cursor.index / perRow)), [cursor, perRow]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const page = list.rowsInView * perRow;
    const steps: Record<string, number> = {
      ...{ ArrowUp: -perRow, ArrowDown: perRow, PageUp: -page, PageDown: page, Home: -length, End: length },
      ...(perRow > 1 && { ArrowLeft: -1, ArrowRight: 1 }),
    };
    if (event.altKey || length === 0) return;
    if (event.key === "Enter" || event.key === " ") inspect({ index: cursor.index });
    else if (event.key in steps) move({ index: Math.max(0, Math.min(length - 1, cursor.index + steps[event.key])) });
    else return;
    event.preventDefault();
  };
  const isInView = cursor.index >= first && cursor.index <= Math.min(last, length - 1) && list.rows.length > 0;
  return {
    ref: list.scroller,
    tabIndex: 0,
    onKeyDown,
    "aria-activedescendant": isInView ? elementId(cursor.index) : undefined,
  };
}

export const elementId = (index: number): string => `element-${index}`;
