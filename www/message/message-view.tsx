// One protobuf message: its type, what it holds, and its bytes.
import { useRef, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { FieldList } from "../inspect/value-view.js";
import { Failure, Notice } from "../ui/notice.js";
import { SpecTree } from "../ui/spec-tree.js";
import { Tabs } from "../ui/tabs.js";
import { CopyButton, DownloadButton } from "../ui/download.js";
import { Tree } from "../ui/tree.js";
import { useAsync } from "../ui/use-async.js";
import { fieldsOf } from "../values/fields.js";
import { clip, formatSize } from "../values/format.js";
import { toProblem } from "../values/problem.js";
import type { Reader } from "../worker/connect.js";
import type { LoneMessage } from "../worker/lone-message.js";
import type { Decoded } from "../worker/messages.js";
import { messageNodes } from "./nodes.js";
import { WireView } from "./wire-view.js";

const TABS = ["Tree", "Text", "JSON", "Wire"] as const;

/** A browser lays out longer text too slowly to type in. */
const SHOWN_TEXT = 300_000;

interface MessageViewProps {
  name: string;
  reader: Reader;
  message: LoneMessage;
}

/** What the person has typed, and why it does not parse. */
interface Draft {
  text: string;
  problem?: Problem;
}

export function MessageView({ name, reader, message }: MessageViewProps) {
  const [typeName, setTypeName] = useState(message.typeName);
  const [bytes, setBytes] = useState(message.bytes);
  const [draft, setDraft] = useState<Draft>();
  const [tab, setTab] = useState<(typeof TABS)[number]>("Tree");
  const decoded = useAsync(() => reader.decodeMessage(bytes, typeName), [bytes, typeName]);

  const parsing = useRef<Promise<Uint8Array>>(null);
  const edit = (text: string): void => {
    setDraft((draft) => ({ ...draft, text }));
    const parsed = (parsing.current = reader.encodeText(text, typeName));
    const settle = (problem?: Problem, bytes?: Uint8Array): void => {
      if (parsing.current !== parsed) return;
      setDraft({ text, problem });
      if (bytes) setBytes(bytes);
    };
    parsed.then(
      (bytes) => settle(undefined, bytes),
      (thrown) => settle(toProblem(thrown)),
    );
  };
  const dropDraft = (): void => {
    parsing.current = null;
    setDraft(undefined);
  };
  const retype = (typeName: string): void => {
    dropDraft();
    setTypeName(typeName);
  };
  const revert = (): void => {
    dropDraft();
    setBytes(message.bytes);
  };

  const options = (typeNames: string[]) => typeNames.map((typeName) => <option key={typeName}>{typeName}</option>);
  const source = { reader, bytes, typeName, name };
  return (
    <div class="message">
      <div class="line">
        <label class="type">
          <span>Message type</span>
          <select value={typeName} onChange={(event) => retype(event.currentTarget.value)}>
            <optgroup label="Types that fit, likeliest first">{options(message.fitting)}</optgroup>
            <optgroup label="Other types">{options(message.others)}</optgroup>
          </select>
        </label>
        <span class="muted grows">
          {formatSize(bytes.length)}
          {draft && ", edited"}
        </span>
        {draft && (
          <button class="quiet" onClick={revert}>
            Undo edits
          </button>
        )}
        <DownloadButton
          prominent
          label="bytes"
          name={`${name.replace(/\.\w+$/, "")}.pb`}
          content={async () => new Blob([(await (parsing.current ?? bytes)) as BlobPart])}
        />
      </div>
      {message.note && <Notice tone="warning">{message.note}</Notice>}
      <div class="message-panes">
        <Tabs label="Message views" names={TABS} selected={tab} onSelect={setTab}>
          {tab === "Tree" && (
            <div class="sheet" tabIndex={0}>
              {decoded.problem && <Failure problem={decoded.problem} title="The bytes are not of this type" />}
              {decoded.value && <Tree key={typeName} nodes={messageNodes(decoded.value.message)} />}
            </div>
          )}
          {tab === "Text" && <TextView {...source} format="text" draft={draft} edit={edit} />}
          {tab === "JSON" && <TextView {...source} format="json" />}
          {tab === "Wire" && <WireView {...source} />}
        </Tabs>
        {decoded.value && <Contents name={name} decoded={decoded.value} />}
      </div>
    </div>
  );
}

interface TextViewProps {
  reader: Reader;
  bytes: Uint8Array;
  typeName: string;
  name: string;
  format: "text" | "json";
  draft?: Draft;
  edit?: (text: string) => void;
}

function TextView({ reader, bytes, typeName, name, format, draft, edit }: TextViewProps) {
  const printed = useAsync(() => reader.printMessage(bytes, typeName, format), [draft ? null : bytes, typeName]);
  const text = draft?.text ?? printed.value;
  const problem = draft ? draft.problem : printed.problem;
  const isEditable = edit && (draft || (text ?? "").length <= SHOWN_TEXT);
  const label = format === "text" ? "Text format" : "JSON";
  return (
    <div class="sheet wide editor">
      {text !== undefined && (
        <section class="code">
          <header>
            <span class="muted grows">
              {isEditable
                ? "Edit the text, and the bytes follow."
                : text.length > SHOWN_TEXT && "Only the start is shown."}
            </span>
            <CopyButton what="all" text={text} />
            <DownloadButton
              label={format}
              name={`${name}.${format === "text" ? "txtpb" : "json"}`}
              content={() => new Blob([text])}
            />
          </header>
          {isEditable ? (
            <textarea
              aria-label={label}
              aria-invalid={!!problem}
              spellcheck={false}
              autocapitalize="off"
              value={text}
              onInput={(event) => edit(event.currentTarget.value)}
            />
          ) : (
            <pre tabIndex={0}>{clip(text, SHOWN_TEXT)}</pre>
          )}
        </section>
      )}
      {problem && <Failure problem={problem} />}
    </div>
  );
}

/** The tensors or the spec that some messages pack into their bytes. */
function Contents({ name, decoded: { value, spec, problem } }: { name: string; decoded: Decoded }) {
  if (value === undefined && !spec && !problem) return null;
  const title = spec ? "Spec" : problem ? "Contents" : "Tensors";
  return (
    <section class="contents" aria-label={title}>
      <header>
        <h2>{title}</h2>
      </header>
      <div class="scrolls" tabIndex={0}>
        {problem && <Failure problem={problem} />}
        {spec && <SpecTree spec={spec} />}
        {value !== undefined && <FieldList fields={fieldsOf(value)} name={name} />}
      </div>
    </section>
  );
}
