// The controls beside the tabs.
import type { TargetedEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import { Icon } from "../ui/icon.js";
import { formatCount, formatType } from "../values/format.js";
import type { Column } from "./row-store.js";

/** `count` is undefined until it is known. */
export function JumpToIndex({ count, jump }: { count?: number; jump: (index: number) => void }) {
  const [mistake, setMistake] = useState("");
  const submit = (event: TargetedEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const text = (new FormData(event.currentTarget).get("index") as string).trim().replace(/[,_\s](?=\d{3})/g, "");
    const index = Number(text) < 0 ? Number(text) + (count ?? NaN) : Number(text);
    if (!/^-?\d{1,15}$/.test(text)) return setMistake("An index is a whole number, from 0.");
    if (Number.isNaN(index)) return setMistake("The count is not known yet, so count from the start.");
    if (count !== undefined && (index < 0 || index >= count)) {
      return setMistake(count ? `The last index is ${formatCount(count - 1)}.` : "There are no elements.");
    }
    setMistake("");
    jump(index);
  };
  const clear = (): void => setMistake("");
  return (
    <form class="jump" onSubmit={submit}>
      <input
        name="index"
        aria-label="Jump to index"
        placeholder="Jump to index"
        inputMode="numeric"
        enterkeyhint="go"
        autocomplete="off"
        aria-invalid={mistake !== ""}
        onInput={clear}
        onBlur={clear}
      />
      {mistake && (
        <p class="popup" role="alert">
          {mistake}
        </p>
      )}
    </form>
  );
}

/** More would make a slow table, and no screen is that wide. */
const SHOWN_AT_FIRST = 40;
const LISTED = 200;
/** The table would take seconds to scroll with more columns than this. */
const MAX_SHOWN = 1000;

/** What the person has switched on or off, by key. */
export type ColumnChoices = ReadonlyMap<string, boolean>;

export function shownColumns(columns: Column[], choices: ColumnChoices): Column[] {
  return columns.filter(({ key }, at) => choices.get(key) ?? at < SHOWN_AT_FIRST);
}

export const matching = <Item extends { label: string }>(items: Item[], filter: string): Item[] =>
  items.filter(({ label }) => label.toLowerCase().includes(filter.trim().toLowerCase()));

interface ColumnPickerProps {
  columns: Column[];
  choices: ColumnChoices;
  onChange: (choices: ColumnChoices) => void;
}

export function ColumnPicker({ columns, choices, onChange }: ColumnPickerProps) {
  const [isOpen, setOpen] = useState(false);
  const [filter, setFilter] = useState("");
  const shown = new Set(shownColumns(columns, choices));
  const found = matching(columns, filter);
  const listed = found.slice(0, LISTED);
  const choose = (chosen: Column[], isShown: boolean): void =>
    onChange(new Map([...choices, ...chosen.map(({ key }) => [key, isShown] as const)]));
  const button = useRef<HTMLButtonElement>(null);
  const { bottom = 0, right = 0 } = (isOpen && button.current?.getBoundingClientRect()) || {};
  return (
    <>
      <button ref={button} popovertarget="columns">
        <Icon name="columns" />
        Columns
        {shown.size < columns.length && (
          <span class="muted">
            {shown.size} of {formatCount(columns.length)}
          </span>
        )}
      </button>
      <div
        id="columns"
        class="popup column-picker"
        popover="auto"
        role="group"
        aria-label="Shown in the table"
        style={{ top: `${bottom + 6}px`, "--right": `${right}px` }}
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && (
          <>
            <div class="line">
              <input
                type="search"
                aria-label="Find a field"
                placeholder="Find a field"
                value={filter}
                onInput={(event) => setFilter(event.currentTarget.value)}
              />
              <button class="quiet" onClick={() => choose(found.slice(0, MAX_SHOWN), true)}>
                {found.length > MAX_SHOWN ? `First ${formatCount(MAX_SHOWN)}` : "All"}
              </button>
              <button class="quiet" onClick={() => choose(found, false)}>
                None
              </button>
            </div>
            {listed.map((column) => (
              <label key={column.key}>
                <input
                  type="checkbox"
                  aria-label={column.label}
                  checked={shown.has(column)}
                  onChange={(event) => choose([column], event.currentTarget.checked)}
                />
                <span>{column.label}</span>
                <small>{formatType(column.type)}</small>
              </label>
            ))}
            {found.length > LISTED && (
              <p class="muted">and {formatCount(found.length - LISTED)} more: search to find them</p>
            )}
          </>
        )}
      </div>
    </>
  );
}
