// The Text and JSON tabs of a message.
import { useMemo, useRef } from "preact/hooks";
import { CopyButton, DownloadButton } from "../ui/download.js";
import { Failure } from "../ui/notice.js";
import { useAsync } from "../ui/use-async.js";
import { clip, plural } from "../values/format.js";
import type { Reader } from "../worker/connect.js";
import type { Editing } from "./use-editing.js";

/** A browser lays out longer text too slowly to type in. */
const MAX_SHOWN_CHARACTERS = 300_000;

interface TextViewProps {
  reader: Reader;
  bytes: Uint8Array;
  typeName: string;
  name: string;
  format: "text" | "json";
  /** Makes the text editable. */
  editing?: Editing;
}

export function TextView({ reader, bytes, typeName, name, format, editing }: TextViewProps) {
  const typed = editing?.text;
  const printed = useAsync(
    () => reader.printMessage(bytes, typeName, format),
    [typed === undefined && bytes, typeName],
  );
  const text = typed ?? printed.value?.text;
  if (text === undefined) return <div class="sheet">{printed.problem && <Failure problem={printed.problem} />}</div>;

  const isClipped = typed === undefined && text.length > MAX_SHOWN_CHARACTERS;
  const unknownCount = printed.value?.unknownCount ?? 0;
  const hints = [
    isClipped ? "Only the start is shown." : editing && "Editing this text changes the bytes.",
    unknownCount > 0 && `This format cannot show the ${plural(unknownCount, "unknown field")}. See the Wire tab.`,
  ];
  return (
    <div class="sheet wide editor">
      <section class="code">
        <header>
          <span class="muted grows">{hints.filter(Boolean).join(" ")}</span>
          <CopyButton what="all" text={text} />
          <DownloadButton
            label={format}
            name={`${name}.${format === "text" ? "txtpb" : "json"}`}
            content={() => new Blob([text])}
            onSaved={editing?.markSaved}
          />
        </header>
        {editing && !isClipped ? (
          <Editor text={text} isInvalid={!!editing.problem} onInput={(text) => editing.edit(text, typeName)} />
        ) : (
          <pre tabIndex={0}>{clip(text, MAX_SHOWN_CHARACTERS)}</pre>
        )}
      </section>
      {editing?.problem && <Failure problem={editing.problem} />}
    </div>
  );
}

/** Lines do not wrap, so that each has exactly one number beside it. */
function Editor({ text, isInvalid, onInput }: { text: string; isInvalid: boolean; onInput: (text: string) => void }) {
  const gutter = useRef<HTMLPreElement>(null);
  const lineCount = text.split("\n").length;
  const numbers = useMemo(() => Array.from({ length: lineCount }, (_, index) => index + 1).join("\n"), [lineCount]);
  return (
    <div class="numbered">
      <pre class="line-numbers" aria-hidden="true" ref={gutter} style={{ width: `${String(lineCount).length + 3}ch` }}>
        {numbers}
      </pre>
      <textarea
        aria-label="Text format"
        aria-invalid={isInvalid}
        spellcheck={false}
        autocapitalize="off"
        wrap="off"
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
        onScroll={(event) => gutter.current?.scrollTo(0, event.currentTarget.scrollTop)}
      />
    </div>
  );
}
