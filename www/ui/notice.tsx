import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { describeProblem } from "../values/problem.js";
import { Icon } from "./icon.js";

interface NoticeProps {
  tone: "good" | "warning" | "danger";
  title?: string;
  /** Moves the focus to the notice when it appears, which also scrolls it into view. */
  takesFocus?: boolean;
  children?: ComponentChildren;
}

export function Notice({ tone, title, takesFocus, children }: NoticeProps) {
  const notice = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void (takesFocus && notice.current?.focus()), [takesFocus]);
  return (
    <div
      class={`notice ${tone}`}
      role={tone === "danger" ? "alert" : "status"}
      ref={notice}
      tabIndex={takesFocus ? -1 : undefined}
    >
      <Icon name={tone === "good" ? "check" : "damaged"} />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

export function ProblemText({ problem }: { problem: Problem }) {
  // These codes would mislead: the person passed no argument, and a record of another kind is not malformed.
  const showsCode = !["io", "invalid-argument"].includes(problem.code) && problem.reason !== "wrong-record-kind";
  return (
    <p>
      {showsCode && <code class="tag">{problem.code}</code>} {describeProblem(problem)}
    </p>
  );
}

/** Shows an error, with a button to try again if `retry` is given. */
export function Failure({ problem, title, retry }: { problem: Problem; title?: string; retry?: () => void }) {
  return (
    <Notice tone="danger" title={title}>
      <ProblemText problem={problem} />
      {retry && <button onClick={retry}>Try again</button>}
    </Notice>
  );
}
