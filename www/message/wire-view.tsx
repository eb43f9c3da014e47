// The fields as they stand on the wire, beside their bytes. Pointing at either lights up both.
import { useState } from "preact/hooks";
import { HexView } from "../ui/hex-view.js";
import { Failure } from "../ui/notice.js";
import { useAsync } from "../ui/use-async.js";
import { useVirtualRows } from "../ui/use-virtual-rows.js";
import type { Reader } from "../worker/connect.js";
import type { WireLine } from "../worker/wire.js";

const LINE_HEIGHT = 26;
const MAX_INDENT = 12;

export function WireView({ reader, bytes, typeName }: { reader: Reader; bytes: Uint8Array; typeName: string }) {
  const outcome = useAsync(() => reader.wireLines(bytes, typeName), [bytes, typeName]);
  const { lines = [], problem = outcome.problem } = outcome.value ?? {};
  const [lit, setLit] = useState({ at: 0, reveal: undefined as number | undefined });
  const list = useVirtualRows(lines.length, LINE_HEIGHT);

  const pointAtField = (at: number): void => void (at !== lit.at && setLit({ at, reveal: lines[at].tagStart }));
  const pointAtByte = (offset: number): void => {
    // A field comes after the ones that hold it, so the last is the innermost.
    const at = lines.findLastIndex(({ tagStart, end }) => tagStart <= offset && offset < end);
    if (at < 0 || at === lit.at) return;
    setLit({ at, reveal: undefined });
    list.reveal(at);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { rowsInView: page } = list;
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
      event.key
    ];
    if (step === undefined || lines.length === 0) return;
    event.preventDefault();
    const at = Math.max(0, Math.min(lines.length - 1, lit.at + step));
    pointAtField(at);
    list.reveal(at);
  };

  const field = ({ depth, number, name, wireType, text }: WireLine) => (
    <>
      <span class="field-number" style={{ marginLeft: `${Math.min(depth, MAX_INDENT)}em` }}>
        {number}
      </span>{" "}
      <span class="name">{name}</span> <code class="grows clipped">{text}</code> <small>{wireType}</small>
    </>
  );
  return (
    <div class="wire">
      {problem && <Failure problem={problem} />}
      <div
        class="wire-fields"
        role="listbox"
        aria-label="Fields on the wire"
        aria-activedescendant={list.rows.some(({ index }) => index === lit.at) ? `wire-${lit.at}` : undefined}
        hidden={lines.length === 0}
        tabIndex={0}
        ref={list.scroller}
        onKeyDown={onKeyDown}
      >
        <div class="virtual" style={{ height: `${list.height}px` }}>
          {list.rows.map(({ index, top }) => (
            <div
              key={index}
              id={`wire-${index}`}
              role="option"
              aria-selected={index === lit.at}
              style={{ top: `${top}px`, height: `${LINE_HEIGHT}px` }}
              onMouseMove={() => pointAtField(index)}
              onClick={() => pointAtField(index)}
            >
              {field(lines[index])}
            </div>
          ))}
        </div>
      </div>
      <HexView bytes={bytes} highlight={lines[lit.at]} reveal={lit.reveal} onPoint={pointAtByte} />
    </div>
  );
}
