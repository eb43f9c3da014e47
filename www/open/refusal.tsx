import type { Compression, Problem } from "tfdata-wasm";
import { Notice, ProblemText } from "../ui/notice.js";
import type { Input } from "../worker/input.js";
import type { Open } from "./use-drop.js";

interface RefusalProps {
  input?: Input;
  problem: Problem;
  open: Open;
  inspect?: false | (() => void);
}

const COMPRESSIONS: Compression[] = ["none", "gzip", "zlib", "snappy"];

/** Why something did not open, and what is left to try. */
export function Refusal({ input, problem, open, inspect }: RefusalProps) {
  const isUnknown = problem.code === "unknown-format";
  return (
    <Notice tone="danger" title={`Could not open ${input?.name ?? "that"}`}>
      <ProblemText problem={problem} />
      {isUnknown && (
        <p class="muted">
          Open a TFRecord file, the whole folder that Dataset.save or a snapshot wrote, or one tf.data message.
        </p>
      )}
      {(inspect || isUnknown) && (
        <div class="line">
          {inspect && <button onClick={inspect}>Inspect its bytes as a message</button>}
          {input && isUnknown && (
            <select
              aria-label="Read it as damaged records"
              onChange={({ currentTarget }) =>
                open(() => ({ ...input, compression: currentTarget.value as Compression }))
              }
            >
              <option hidden>Read it as damaged records…</option>
              {COMPRESSIONS.map((name) => (
                <option key={name} value={name}>
                  {name === "none" ? "not compressed" : name}
                </option>
              ))}
            </select>
          )}
        </div>
      )}
    </Notice>
  );
}
