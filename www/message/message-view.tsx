// Shows one protobuf message: its type, its content and its bytes.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { inspectWire } from "tfdata-wasm";
import { FieldList } from "../inspect/value-view.js";
import { Painter } from "../inspect/view-props.js";
import { NoSchema } from "../inspect/wire-tree.js";
import { DownloadButton } from "../ui/download.js";
import { Failure, Notice } from "../ui/notice.js";
import { SpecTree } from "../ui/spec-tree.js";
import { Tabs } from "../ui/tabs.js";
import { Tree } from "../ui/tree.js";
import { useAsync } from "../ui/use-async.js";
import { fieldsOf } from "../values/fields.js";
import { formatCount, formatSize, listNames } from "../values/format.js";
import type { Reader } from "../worker/connect.js";
import type { Decoded } from "../worker/messages.js";
import type { SingleMessage } from "../worker/single-message.js";
import { messageNodes } from "./nodes.js";
import { TextView } from "./text-view.js";
import { useEditing } from "./use-editing.js";
import { WireView } from "./wire-view.js";

const TABS = ["Tree", "Text", "JSON", "Wire"] as const;

interface MessageViewProps {
  name: string;
  reader: Reader;
  message: SingleMessage;
  tab?: string;
  onTab: (tab: string) => void;
  /** More buttons for the toolbar. */
  children?: ComponentChildren;
}

export function MessageView({ name, reader, message, tab: wantedTab, onTab, children }: MessageViewProps) {
  const [typeName, setTypeName] = useState(message.typeName);
  const tabs = TABS.filter((name) => typeName || name === "Tree" || name === "Wire");
  const tab = tabs.find((name) => name === wantedTab) ?? "Tree";
  const editing = useEditing(reader, message.bytes);
  const { bytes, lostFields } = editing.edited ?? { bytes: message.bytes, lostFields: [] };
  const { value: decoded, problem } = useAsync(
    async () => (typeName ? reader.decodeMessage(bytes, typeName) : undefined),
    [bytes, typeName],
  );
  const numbered = useMemo(() => (typeName ? undefined : inspectWire(bytes).fields), [bytes, typeName]);

  const changeType = (typeName: string): void => {
    setTypeName(typeName);
    if (editing.text !== undefined && typeName) editing.edit(editing.text, typeName);
  };
  const bytesToDownload = async (): Promise<Uint8Array> => {
    const edited = await editing.latest()?.catch(() => {
      throw new Error("Correct the error in the text first.");
    });
    // The click may have come before the warning about this edit appeared.
    if (edited && String(edited.lostFields) !== String(lostFields))
      throw new Error("Read the warning, then download again.");
    return edited?.bytes ?? bytes;
  };

  const options = (typeNames: string[]) => typeNames.map((typeName) => <option key={typeName}>{typeName}</option>);
  const source = { reader, bytes, typeName, name };
  return (
    <div class="message">
      <div class="line">
        <label class="type">
          <span>Message type</span>
          <select value={typeName} onChange={(event) => changeType(event.currentTarget.value)}>
            <optgroup label="Types that fit, likeliest first">{options(message.fittingTypes)}</optgroup>
            <option value="">No schema: field numbers</option>
            <optgroup label="Other types">{options(message.otherTypes)}</optgroup>
          </select>
        </label>
        <span class="muted grows">
          {formatSize(bytes.length)}
          {editing.text !== undefined && ", edited"}
        </span>
        {editing.text !== undefined && (
          <button class="quiet" onClick={editing.undo}>
            Undo edits
          </button>
        )}
        {children}
        <DownloadButton
          key={`${typeName} ${editing.text}`}
          prominent
          label="bytes"
          name={`${name.replace(/\.\w+$/, "")}.pb`}
          content={bytesToDownload}
          onSaved={editing.markSaved}
        />
      </div>
      {message.note && <Notice tone="warning">{message.note}</Notice>}
      {decoded?.unreadable && (
        <Notice tone="warning">
          {decoded.unreadable.code === "truncated"
            ? `This message is cut off: it ends at byte ${formatCount(bytes.length)}, in the middle of a field.`
            : `These bytes are not a valid message from byte ${formatCount(decoded.unreadable.offset ?? 0)} on.`}{" "}
          The complete fields before that point are shown.
          {decoded.incomplete && ` The field ${decoded.incomplete} is incomplete.`}
        </Notice>
      )}
      {lostFields.length > 0 && (
        <Notice tone="warning" title="The download will lack some unknown fields">
          The edited message has no place for {listNames(lostFields)}.
        </Notice>
      )}
      {editing.problem && tab !== "Text" && (
        <Notice tone="warning">The text that you typed has an error, so this tab does not show your last edit.</Notice>
      )}
      <div class="message-panes">
        <Painter.Provider value={reader}>
          <Tabs label="Message views" names={tabs} selected={tab} onSelect={onTab}>
            {tab === "Tree" && (
              <div class="sheet" tabIndex={0}>
                {problem && <Failure problem={problem} title="The bytes are not of this type" />}
                {decoded && (
                  <Tree
                    key={decoded.typeName}
                    nodes={messageNodes(decoded.message, decoded.typeName, decoded.fields, name)}
                  />
                )}
                {numbered && <NoSchema fields={numbered} name={name} />}
              </div>
            )}
            {tab === "Text" && <TextView key="text" {...source} format="text" editing={editing} />}
            {tab === "JSON" && <TextView key="json" {...source} format="json" />}
            {tab === "Wire" && <WireView {...source} />}
          </Tabs>
          {decoded && <Contents name={name} decoded={decoded} />}
        </Painter.Provider>
      </div>
    </div>
  );
}

/** Shows the tensors or the spec that some types of message contain. */
function Contents({ name, decoded: { value, spec, problem } }: { name: string; decoded: Decoded }) {
  const fields = useMemo(() => (value === undefined ? undefined : fieldsOf(value)), [value]);
  if (!fields && !spec && !problem) return null;
  const title = spec ? "Spec" : problem ? "Contents" : "Tensors";
  return (
    <section class="contents" aria-label={title}>
      <header>
        <h2>{title}</h2>
      </header>
      <div class="scrolls" tabIndex={0}>
        {problem && <Failure problem={problem} />}
        {spec && <SpecTree spec={spec} />}
        {fields && <FieldList fields={fields} name={name} />}
      </div>
    </section>
  );
}
