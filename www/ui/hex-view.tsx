import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { hex } from "../values/content.js";
import { range } from "./paged.js";
import { useVirtualRows } from "./use-virtual-rows.js";

const LINE_HEIGHT = 20;
/** What sixteen bytes to a line take, with their offset and their characters. */
const WIDE = 560;

/** The bytes of one field: its tag and length from `tagStart`, and its payload from `start` to `end`. */
export interface Highlight {
  tagStart: number;
  start: number;
  end: number;
}

interface HexViewProps {
  bytes: Uint8Array;
  highlight?: Highlight;
  /** A byte to scroll to. */
  reveal?: number;
  onPoint?: (offset: number) => void;
}

export function HexView({ bytes, highlight, reveal, onPoint }: HexViewProps) {
  const [perLine, setPerLine] = useState(8);
  const list = useVirtualRows(Math.ceil(bytes.length / perLine), LINE_HEIGHT);
  useLayoutEffect(() => setPerLine(list.width >= WIDE ? 16 : 8), [list.width]);
  useEffect(() => void (reveal !== undefined && list.reveal(Math.floor(reveal / perLine))), [reveal]);

  const digits = Math.max(4, bytes.length.toString(16).length);
  const byteAt = (offset: number, text: string) => {
    const point = onPoint && (() => onPoint(offset));
    const isLit = highlight && offset >= highlight.tagStart && offset < highlight.end;
    const Tag = isLit ? "mark" : "span";
    return (
      <Tag
        key={offset}
        class={isLit && offset < highlight.start ? "field-tag" : undefined}
        onMouseMove={point}
        onClick={point}
      >
        {text}
      </Tag>
    );
  };
  const printable = (byte: number): string => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·");
  return (
    <div
      class="hex"
      ref={list.scroller}
      role="group"
      aria-label="Bytes in hex"
      tabIndex={0}
      style={{ "--per-line": perLine }}
    >
      <div class="virtual" style={{ height: `${list.height}px` }}>
        {list.rows.map(({ index, top }) => {
          const offsets = range(index * perLine, Math.min(bytes.length, (index + 1) * perLine));
          return (
            <div key={index} style={{ top: `${top}px` }}>
              <span class="offset">{offsets[0].toString(16).padStart(digits, "0")}</span>
              <span class="digits">{offsets.map((at) => byteAt(at, `${hex(bytes.subarray(at, at + 1))} `))}</span>
              <span class="characters" aria-hidden="true">
                {offsets.map((at) => printable(bytes[at])).join("")}
              </span>
            </div>
          );
        })}
      </div>
    </div>
  );
}
