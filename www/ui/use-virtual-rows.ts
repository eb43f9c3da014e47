// A virtual list of any length. Browsers cap an element's height, so the scroller holds a stretch of the rows that
// starts at `base`: small scrolls move within it, and a drag of the scrollbar moves it in proportion.
import { Virtualizer, elementScroll, observeElementOffset, observeElementRect } from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";

const MAX_HEIGHT = 4_000_000;
/** A scroll of more pixels than this is a drag. */
const DRAG = 4000;
/** This many rows at each end map one to one, so that both ends can be reached. */
const MARGIN = 1000;

export interface VirtualRows {
  scroller: RefObject<HTMLDivElement | null>;
  height: number;
  width: number;
  rows: { index: number; top: number }[];
  rowsInView: number;
  /** The row at the top of the view. It has a fraction if that row is partly hidden. */
  topRow: number;
  scrollToRow(row: number): void;
  /** Scrolls no further than it must, or else puts the row at the top. */
  reveal(index: number): void;
}

const share = (position: number, length: number): number =>
  Math.min(1, Math.max(0, (position - MARGIN) / Math.max(1, length - 2 * MARGIN)));

export function useVirtualRows(count: number, rowHeight: number, headerHeight = 0): VirtualRows {
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0);
  const [at] = useState({ base: 0, offset: 0, rowHeight });
  const slots = Math.min(count, Math.floor(MAX_HEIGHT / rowHeight));
  const spare = count - slots;
  at.base = Math.min(at.base, spare);

  const scrollTo = (offset: number): void => {
    if (!scroller.current) return;
    scroller.current.scrollTop = offset;
    virtualizer.scrollOffset = at.offset = scroller.current.scrollTop;
    redraw();
  };
  const anchor = (row: number): void => {
    at.base = Math.round(share(row, count) * spare);
    scrollTo((row - at.base) * rowHeight);
  };
  const onChange = (): void => {
    const offset = virtualizer.scrollOffset ?? 0;
    const slot = offset / rowHeight;
    const isCornered = (slot < MARGIN / 2 && at.base > 0) || (slot > slots - MARGIN / 2 && at.base < spare);
    const isDrag = Math.abs(offset - at.offset) > DRAG;
    at.offset = offset;
    if (isDrag) at.base = Math.round(share(slot, slots) * spare);
    else if (isCornered) anchor(at.base + slot);
    redraw();
  };

  const options = {
    count: slots,
    overscan: 4,
    estimateSize: () => rowHeight,
    getScrollElement: () => scroller.current,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange,
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  useLayoutEffect(() => {
    const topRow = at.base + at.offset / at.rowHeight;
    virtualizer.measure();
    if (at.rowHeight !== rowHeight) anchor(topRow);
    at.rowHeight = rowHeight;
  }, [virtualizer, rowHeight]);

  const room = (): number => (scroller.current?.clientHeight ?? 0) - headerHeight;
  return {
    scroller,
    height: slots * rowHeight,
    width: virtualizer.scrollRect?.width ?? 0,
    rows: virtualizer.getVirtualItems().map(({ index, start }) => ({ index: at.base + index, top: start })),
    rowsInView: Math.max(1, Math.floor(((virtualizer.scrollRect?.height ?? 0) - headerHeight) / rowHeight)),
    topRow: at.base + at.offset / rowHeight,
    scrollToRow: anchor,
    reveal(index) {
      const top = (index - at.base) * rowHeight;
      if (Math.abs(top - at.offset) > 2 * room()) anchor(index);
      else if (top < at.offset) scrollTo(top);
      else if (top + rowHeight > at.offset + room()) scrollTo(top + rowHeight - room());
    },
  };
}
