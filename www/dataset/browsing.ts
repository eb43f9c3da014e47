// What the table and the gallery share.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { VirtualRows } from "../ui/use-virtual-rows.js";
import type { Column, RowStore } from "./row-store.js";
import type { Cursor } from "./use-cursor.js";

/** Where the table or the gallery was scrolled to when it was last shown. */
export interface Place {
  /** The place is out of date once the cursor has moved. */
  cursor?: Cursor;
  firstElement?: number;
  scrollLeft?: number;
}

export interface Browsing {
  store: RowStore;
  columns: Column[];
  place: Place;
  /** The number of elements, as far as it is known. */
  length: number;
  isCounted: boolean;
  cursor: Cursor;
  move: (cursor: Cursor) => void;
  inspect: (cursor: Cursor) => void;
}

/** Reads the elements in view, follows the cursor, and handles the keyboard. */
export function useBrowsing(
  { store, place, length, cursor, move, inspect }: Browsing,
  list: VirtualRows,
  perRow: number,
) {
  const first = (list.rows[0]?.index ?? 0) * perRow;
  const last = ((list.rows.at(-1)?.index ?? 0) + 1) * perRow - 1;
  useEffect(() => store.want(first, last), [store, first, last]);
  useLayoutEffect(() => {
    if (place.cursor !== cursor) return list.reveal(Math.floor(cursor.index / perRow));
    list.scrollToRow((place.firstElement ?? 0) / perRow);
    list.scroller.current?.scrollTo({ left: place.scrollLeft });
  }, [cursor, perRow]);
  const currentPlace = useRef<Place>({});
  currentPlace.current = { cursor, firstElement: list.topRow * perRow };
  useLayoutEffect(() => () => void Object.assign(place, currentPlace.current), []);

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
    onScroll: () => void (place.scrollLeft = list.scroller.current?.scrollLeft),
    "aria-activedescendant": isInView ? elementId(cursor.index) : undefined,
  };
}

export const elementId = (index: number): string => `element-${index}`;
