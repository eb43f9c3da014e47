import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { formatCount } from "../values/format.js";
import { IconButton } from "./icon.js";

export const range = (start: number, end: number): number[] =>
  Array.from({ length: end - start }, (_, at) => start + at);

/** The indices on the current page, and its controls, absent where one page holds all. It turns to `focus`. */
export function usePage(total: number, size: number, noun: string, focus = -1): [number[], ComponentChildren] {
  const [wanted, setStart] = useState(0);
  useLayoutEffect(() => void (focus >= 0 && setStart(focus - (focus % size))), [focus, size]);
  const start = wanted < total ? wanted : 0;
  const end = Math.min(total, start + size);
  const controls = total > size && (
    <div class="pager">
      <label>
        <span>{noun}</span>
        <input
          type="number"
          aria-label={`First of the ${noun} shown`}
          min={0}
          max={total - 1}
          value={start}
          onInput={({ currentTarget: input }) => input.value && input.validity.valid && setStart(input.valueAsNumber)}
        />
      </label>
      <span>
        to {formatCount(end - 1)} of {formatCount(total)}
      </span>
      <IconButton
        icon="previous"
        label={`Earlier ${noun}`}
        disabled={start === 0}
        onClick={() => setStart(Math.max(0, start - size))}
      />
      <IconButton icon="next" label={`Later ${noun}`} disabled={end === total} onClick={() => setStart(end)} />
    </div>
  );
  return [range(start, end), controls];
}
