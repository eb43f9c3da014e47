// Chooses the view for each kind of value.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Ragged, Sparse, Tensor, Value } from "tfdata-wasm";
import { usePage } from "../ui/paged.js";
import { contentOf } from "../values/content.js";
import { type Field, childrenOf, fieldsOf, isLeaf, unwrap } from "../values/fields.js";
import {
  classText,
  formatCount,
  formatItem,
  formatShape,
  nestedText,
  plural,
  typeOf,
  typeText,
} from "../values/format.js";
import { itemCount, itemOf, within } from "../values/places.js";
import { rowAt, rowCount, stringsOf, unflatten } from "../values/tensors.js";
import { BytesView } from "./bytes-view.js";
import { TensorView } from "./tensor-view.js";
import type { ViewProps } from "./view-props.js";

const FIELDS_PER_PAGE = 60;

/** `focus` is the key of a field to bring into view. */
export function FieldList({ fields, name, focus }: { fields: Field[]; name: string; focus?: string }) {
  const focused = fields.findIndex((field) => field.key === focus);
  const [page, pager] = usePage(fields.length, FIELDS_PER_PAGE, "fields", focused);
  const target = useRef<HTMLElement>(null);
  useLayoutEffect(() => target.current?.scrollIntoView({ block: "nearest" }), [focus, page[0]]);
  return (
    <div class="fields">
      {fields.length === 0 && <p class="muted">It has no fields.</p>}
      {page.map((at) => {
        const field = fields[at];
        return (
          <section
            key={field.key}
            class="field"
            role="group"
            aria-label={field.label}
            ref={at === focused ? target : undefined}
          >
            <header>
              <h3>{field.label}</h3>
              <small>{typeText(field.value)}</small>
            </header>
            {classText(field) && <p class="text">{classText(field, 2000)}</p>}
            {/* A list of classes that is cut short above is also shown in full. */}
            {(classText(field, 2000)?.endsWith("…]") ?? true) && (
              <ValueView value={field.value} name={`${name}-${field.label}`} place={{ field, fields, position: [] }} />
            )}
          </section>
        );
      })}
      {pager}
    </div>
  );
}

export function ValueView({ value: wrapped, ...props }: ViewProps<Value>) {
  const value = unwrap(wrapped);
  if (value === null) return <p class="muted">None</p>;
  if (!isLeaf(value) && childrenOf(value).length === 0) return <p class="muted">No values</p>;
  if (Array.isArray(value)) return <Items {...props} value={value} />;
  if (!isLeaf(value)) return <Nested {...props} value={value} />;
  if (value.kind === "ragged")
    return holdsFiles(value) ? <Items {...props} value={value} /> : <RaggedView {...props} value={value} />;
  if (value.kind === "sparse") return <SparseView {...props} value={value} />;
  if (value.kind === "optional") return null;
  if (value.data.length === 0) return <p class="muted">No values</p>;
  return stringsOf(value) ? <Strings {...props} value={value} /> : <TensorView {...props} value={value} />;
}

function holdsFiles({ values }: Ragged): boolean {
  return !!stringsOf(values)
    ?.slice(0, 1)
    .some((bytes) => "format" in contentOf(bytes));
}

/** Shows the dict that an optional or a list holds. */
function Nested({ value, name }: ViewProps<Value>) {
  const fields = useMemo(() => fieldsOf(value), [value]);
  return (
    <div class="nested">
      <FieldList fields={fields} name={name} />
    </div>
  );
}

/** Shows each item of a list, or each row of a ragged tensor, under its number. */
function Items({ value, name, place }: ViewProps<Value>) {
  const count = itemCount(value);
  const [page, pager] = usePage(count, 8, "items");
  const items = useMemo(() => page.map((at) => itemOf(value, at)), [value, page[0]]);
  return (
    <>
      <ol class="items">
        {page.map((at, row) => (
          <li key={at}>
            <span class="position">{at}</span>
            <div>
              <ValueView value={items[row]} name={`${name}-${at}`} place={within(place, [at], [count])} />
            </div>
          </li>
        ))}
      </ol>
      {pager}
    </>
  );
}

function Strings({ value, name, place }: ViewProps<Tensor>) {
  const strings = stringsOf(value) ?? [];
  const [page, pager] = usePage(strings.length, 12, "strings");
  if (strings.length === 1) return <BytesView value={strings[0]} name={name} place={place} TensorView={ValueView} />;
  return (
    <>
      <ol class="items">
        {page.map((at) => {
          const indices = unflatten(at, value.shape);
          return (
            <li key={at}>
              <span class="position">{indices.join(",")}</span>
              <BytesView
                value={strings[at]}
                name={`${name}-${at}`}
                place={within(place, indices, value.shape)}
                TensorView={ValueView}
              />
            </li>
          );
        })}
      </ol>
      {pager}
    </>
  );
}

/** The tensors that a ragged or sparse one is made of, each in full once unfolded. */
function Parts({ parts, name }: { parts: [string, Tensor][]; name: string }) {
  const [isOpen, setOpen] = useState(false);
  const fields = useMemo(() => fieldsOf(Object.fromEntries(parts)), [parts[0][1]]);
  return (
    <details class="nested" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Parts: {parts.map(([label]) => label).join(", ")}</summary>
      {isOpen && <FieldList fields={fields} name={name} />}
    </details>
  );
}

function RaggedView({ value, name }: ViewProps<Ragged>) {
  const [page, pager] = usePage(rowCount(value), 20, "rows");
  const splits = value.rowSplits.map((tensor, level): [string, Tensor] => [
    level ? `row splits ${level}` : "row splits",
    tensor,
  ]);
  return (
    <>
      <ol class="items" aria-label="Rows">
        {page.map((at) => {
          const row = rowAt(value, at);
          return (
            <li key={at}>
              <span class="position">{at}</span>
              <code>{nestedText(row, 400)}</code>
              <small title="Length">×{formatCount(rowCount(row))}</small>
            </li>
          );
        })}
      </ol>
      {pager}
      <Parts parts={[["values", value.values], ...splits]} name={name} />
    </>
  );
}

function SparseView({ value, name }: ViewProps<Sparse>) {
  const { indices, values, denseShape } = value;
  const [page, pager] = usePage(values.shape[0], 20, "entries");
  return (
    <>
      <p class="muted">
        {plural(values.shape[0], "value")} in a dense shape of {formatShape(typeOf(value).shape)}
      </p>
      <ol class="items" aria-label="Entries">
        {page.map((at) => (
          <li key={at}>
            <span class="position">{nestedText(rowAt(indices, at), 200)}</span>
            <code>{formatItem(values, at, true)}</code>
          </li>
        ))}
      </ol>
      {pager}
      <Parts
        parts={[
          ["indices", indices],
          ["values", values],
          ["dense shape", denseShape],
        ]}
        name={name}
      />
    </>
  );
}
