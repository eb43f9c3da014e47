import type { ComponentChildren } from "preact";
import type { Problem } from "tfdata-wasm";
import { Icon } from "./icon.js";

interface NoticeProps {
  tone: "good" | "warning" | "danger";
  title?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, title, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon name={tone === "good" ? "check" : "damaged"} />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

export function ProblemText({ problem }: { problem: Problem }) {
  return (
    <p>
      {problem.code !== "io" && <code class="tag">{problem.code}</code>} {problem.message}
    </p>
  );
}

export function Failure({ problem, title }: { problem: Problem; title?: string }) {
  return (
    <Notice tone="danger" title={title}>
      <ProblemText problem={problem} />
    </Notice>
  );
}
