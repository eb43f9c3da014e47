// One element in full, beside the table.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { isTensor } from "tfdata-wasm";
import type { Cursor } from "../dataset/use-cursor.js";
import type { Session } from "../dataset/session.js";
import { MessageView } from "../message/message-view.js";
import { confirmDiscardingEdits } from "../navigation/unsaved-edits.js";
import { IconButton } from "../ui/icon.js";
import { Failure } from "../ui/notice.js";
import { useAsync, useQueued } from "../ui/use-async.js";
import { episodeOf } from "../values/episodes.js";
import { elementFields } from "../values/fields.js";
import { wireFields } from "../values/wire-fields.js";
import type { Reader } from "../worker/connect.js";
import { InspectMessage } from "./bytes-view.js";
import { EpisodePlayer } from "./episode-player.js";
import { FieldList } from "./value-view.js";
import { Painter } from "./view-props.js";
import { NoSchema } from "./wire-tree.js";

interface InspectorProps {
  session: Session;
  cursor: Cursor;
  length: number;
  /** With a filter, the cursor counts its matches. */
  where: string | undefined;
  move: (cursor: Cursor) => void;
  close: () => void;
}

export function Inspector({ session: { reader, info }, cursor, length, where, move, close }: InspectorProps) {
  const { value, problem, retry } = useQueued(
    () => reader.readElement(cursor.index, where),
    [reader, cursor.index, where],
  );
  const [message, setMessage] = useState<{ bytes: Uint8Array; typeName?: string }>();
  const panel = useRef<HTMLElement>(null);
  const fields = useMemo(() => value && elementFields(value.value, info), [value]);
  const episode = useMemo(() => fields && episodeOf(fields, info.tfds?.nestedDatasets[0]), [fields]);
  const record = info.records === "bytes" && isTensor(value?.value, "string") ? value.value.data[0] : undefined;
  const numbered = useMemo(() => record && wireFields(record), [record]);
  const encoded = value?.encoded ?? (numbered && record);

  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const element = panel.current as HTMLElement;
    // Beside the table it leaves the keyboard there; over the table it takes it.
    if (getComputedStyle(element).position === "fixed") element.focus();
    return () => void (element.contains(document.activeElement) && opener?.focus());
  }, []);
  useEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent): void => {
      if (key === "Escape" && !document.querySelector(":modal, :popover-open")) close();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [close]);

  const index = problem ? cursor.index : (value?.index ?? cursor.index);
  const step = (by: number) => () => move({ index: cursor.index + by });
  return (
    <section class="inspector" aria-label={`Element ${index}`} aria-busy={!value && !problem} tabIndex={-1} ref={panel}>
      <header>
        <h2>Element {index}</h2>
        {encoded && (
          <button
            class="quiet"
            onClick={() => setMessage({ bytes: encoded, typeName: numbered ? undefined : (info.records as string) })}
          >
            Inspect as a message
          </button>
        )}
        <IconButton icon="previous" label="Previous element" disabled={cursor.index === 0} onClick={step(-1)} />
        <IconButton icon="next" label="Next element" disabled={cursor.index >= length - 1} onClick={step(1)} />
        <IconButton icon="close" label="Close element" onClick={close} />
      </header>
      <div class="scrolls" tabIndex={0}>
        {problem && <Failure problem={problem} retry={retry} />}
        <Painter.Provider value={reader}>
          {episode && <EpisodePlayer key={index} episode={episode} />}
          <InspectMessage.Provider value={(bytes) => setMessage({ bytes })}>
            {numbered && <NoSchema key={index} fields={numbered} name={`element-${index}`} />}
            {fields && !numbered && (
              <FieldList fields={fields} name={`element-${index}`} focus={episode ? undefined : cursor.field} />
            )}
          </InspectMessage.Provider>
        </Painter.Provider>
      </div>
      {message && (
        <MessageDialog reader={reader} {...message} name={`element-${index}`} close={() => setMessage(undefined)} />
      )}
    </section>
  );
}

function MessageDialog({
  reader,
  bytes,
  typeName,
  name,
  close,
}: {
  reader: Reader;
  bytes: Uint8Array;
  typeName?: string;
  name: string;
  close: () => void;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [tab, setTab] = useState<string>();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const requestClose = (event?: Event): void => {
    event?.preventDefault();
    if (confirmDiscardingEdits()) dialog.current?.close();
  };
  const { value, problem } = useAsync(() => reader.guessMessage(bytes, typeName), [bytes]);
  return (
    <dialog ref={dialog} aria-label="Message" onCancel={requestClose} onClose={close}>
      <header>
        <h2>These bytes as a message</h2>
        <IconButton icon="close" label="Close message" onClick={requestClose} />
      </header>
      {problem && <Failure problem={problem} />}
      {value && <MessageView name={name} reader={reader} message={value} tab={tab} onTab={setTab} />}
    </dialog>
  );
}
