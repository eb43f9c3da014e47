// The filter box above the table and the gallery.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { plural } from "../values/format.js";
import { describeProblem } from "../values/problem.js";
import { type Pass, ProgressBar } from "./use-pass.js";

interface FilterProps {
  where: string | undefined;
  matching: Pass<number>;
  /** A condition that suits this dataset. */
  example: string;
  onChange: (where: string | undefined) => void;
}

/** Returns a field's name as a condition must spell it. */
export function conditionName(path: string): string {
  const isPlain = /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/.test(path) && !/^(true|false|null|this)\b/.test(path);
  return isPlain || !path ? path || "value" : `\`${path.replaceAll("`", "``")}\``;
}

export function FilterBox({ where, matching, example, onChange }: FilterProps) {
  const [text, setText] = useState(where ?? "");
  useLayoutEffect(() => setText(where ?? ""), [where]);
  const { status, result: count = 0, progress, problem } = matching;
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (problem?.reason === "invalid-condition") input.current?.setSelectionRange(problem.offset ?? 0, text.length);
  }, [problem]);
  const submit = (event: Event): void => {
    event.preventDefault();
    onChange(text.trim() || undefined);
  };
  const matches = plural(count, "matching element");
  return (
    <form class="filter" role="search" onSubmit={submit}>
      <input
        ref={input}
        aria-label="Filter"
        placeholder={`Filter, such as ${example}`}
        spellcheck={false}
        autocomplete="off"
        enterkeyhint="search"
        aria-invalid={!!where && !!problem}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {where && status === "running" && <ProgressBar label="Searching" progress={progress} />}
      {where && !problem && <output>{status === "done" ? matches : `${matches} so far`}</output>}
      {where && (
        <button type="button" class="quiet" onClick={() => onChange(undefined)}>
          Clear filter
        </button>
      )}
      {where && problem && <p role="alert">{describeProblem(problem)}</p>}
    </form>
  );
}
