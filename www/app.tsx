import { useCallback, useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { DatasetView } from "./dataset/dataset-view.js";
import { MessageView } from "./message/message-view.js";
import { fromManifest } from "./open/inputs.js";
import { Pickers } from "./open/pickers.js";
import { Refusal } from "./open/refusal.js";
import { Start } from "./open/start.js";
import { type Open, useDrop } from "./open/use-drop.js";
import { IconButton } from "./ui/icon.js";
import { toProblem } from "./values/problem.js";
import type { Opened } from "./worker/browse.js";
import { type Reader, startReader } from "./worker/connect.js";
import type { Input } from "./worker/input.js";
import type { LoneMessage } from "./worker/lone-message.js";

type Source = { input: Input; reader: Reader; serial: number };

type State =
  | { as: "empty" }
  | { as: "opening"; input: Input }
  | { as: "failed"; input?: Input; problem: Problem }
  | (Opened & Source);

export function App() {
  const [state, setState] = useState<State>({ as: "empty" });
  const current = useRef({ stop: new AbortController(), serial: 0 });

  const endCurrent = (): { signal: AbortSignal; serial: number } => {
    current.current.stop.abort();
    const { stop, serial } = (current.current = { stop: new AbortController(), serial: current.current.serial + 1 });
    return { signal: stop.signal, serial };
  };
  const open: Open = useCallback(async (find) => {
    const { signal, serial } = endCurrent();
    const show = (next: State): void => void (signal.aborted || setState(next));
    let input: Input | undefined;
    try {
      input = await find();
      show({ as: "opening", input });
      const reader = await startReader(signal);
      show({ ...(await reader.openAny(input)), input, reader, serial });
    } catch (thrown) {
      show({ as: "failed", input, problem: toProblem(thrown) });
    }
  }, []);
  const close = (): void => {
    endCurrent();
    setState({ as: "empty" });
  };
  const inspectAnyway = (source: Source, message: LoneMessage) => () => setState({ ...source, as: "message", message });

  useErrorBoundary((thrown: Error) =>
    setState({ as: "failed", problem: { code: "internal", message: thrown.message } }),
  );
  useEffect(() => {
    const manifest = new URLSearchParams(location.search).get("manifest");
    if (manifest) open(() => fromManifest(manifest));
  }, [open]);
  const dragging = useDrop(open);

  const isOpen = state.as === "opening" || state.as === "dataset" || state.as === "message";
  const name = isOpen ? state.input.name : "";
  useEffect(() => void (document.title = name ? `${name} – tfdata viewer` : "tfdata viewer"), [name]);

  return (
    <>
      <header class="bar">
        <img src="icon.svg" alt="" width={22} height={22} />
        {isOpen ? (
          <>
            <h1 title={name}>{name}</h1>
            <IconButton icon="close" label="Close file" onClick={close} />
            <Pickers open={open} />
          </>
        ) : (
          <strong>tfdata viewer</strong>
        )}
      </header>
      {state.as === "opening" && (
        <main class="placeholder">
          <p role="status">Opening…</p>
        </main>
      )}
      {state.as === "dataset" && <DatasetView key={state.serial} session={state} open={open} />}
      {state.as === "message" && (
        <main class="lone-message">
          <MessageView key={state.serial} name={name} reader={state.reader} message={state.message} />
        </main>
      )}
      {!isOpen && (
        <Start open={open}>
          {state.as !== "empty" && (
            <Refusal
              {...state}
              open={open}
              inspect={state.as === "refused" && state.message && inspectAnyway(state, state.message)}
            />
          )}
        </Start>
      )}
      {dragging && <div class="drop-cover">Drop to open</div>}
    </>
  );
}
