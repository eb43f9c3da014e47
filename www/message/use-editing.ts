// Holds the text that the person has typed in the Text tab, and the bytes that it encodes.
import { useRef, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { useUnsavedEdits } from "../navigation/unsaved-edits.js";
import { toProblem } from "../values/problem.js";
import type { Reader } from "../worker/connect.js";
import type { Edited } from "../worker/messages.js";

export interface Editing {
  /** It is undefined until the person types. */
  text?: string;
  /** Why the text cannot be encoded. */
  problem?: Problem;
  /** The result of the last text that could be encoded. */
  edited?: Edited;
  edit: (text: string, typeName: string) => void;
  undo: () => void;
  /** Waits for the latest text to be encoded. It returns `undefined` if nothing was typed. */
  latest: () => Promise<Edited> | undefined;
  markSaved: () => void;
}

export function useEditing(reader: Reader, original: Uint8Array): Editing {
  const [state, setState] = useState<Pick<Editing, "text" | "problem" | "edited">>({});
  const [savedText, setSavedText] = useState<string>();
  const encoding = useRef<Promise<Edited>>(undefined);
  useUnsavedEdits(state.text !== undefined && state.text !== savedText);
  return {
    ...state,
    edit(text, typeName) {
      setState((state) => ({ ...state, text }));
      const current = (encoding.current = reader.encodeText(text, typeName, original));
      current.then(
        (edited) => encoding.current === current && setState({ text, edited }),
        (thrown) => encoding.current === current && setState((state) => ({ ...state, problem: toProblem(thrown) })),
      );
    },
    undo() {
      encoding.current = undefined;
      setState({});
    },
    latest: () => encoding.current,
    markSaved: () => setSavedText(state.text),
  };
}
