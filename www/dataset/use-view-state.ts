// What the person has arranged in the table. Declaring a feature opens the dataset anew, and this is handed over.
import { useState } from "preact/hooks";
import type { FeatureDeclarations } from "tfdata-wasm";
import { type Route, inputKey } from "../navigation/route.js";
import type { Place } from "./browsing.js";
import type { Column } from "./row-store.js";
import type { ColumnChoices } from "./tools.js";
import type { Cursor } from "./use-cursor.js";

export interface ViewState {
  columns: Map<string, Column>;
  choices: ColumnChoices;
  leadingColumns: Column[];
  places: Record<"table" | "gallery", Place>;
  cursor?: Cursor;
}

let handed: { key: string; state: ViewState } | undefined;

/** Keeps `state` for the view of the route `to`, which differs from `from` in its declarations. */
export function handOver(state: ViewState, from: Route, to: Route): void {
  if (inputKey(from) === inputKey(to)) return;
  const declared = [from, to].flatMap(({ declared = "{}" }) =>
    Object.keys(JSON.parse(declared) as FeatureDeclarations),
  );
  for (const column of state.columns.values()) {
    if (!declared.includes(String(column.path.at(-1)))) continue;
    Object.assign(column, { type: { name: "", shape: null }, hasPictures: false, isNumber: true, textWidth: 0 });
  }
  handed = { key: inputKey(to), state };
}

/** Returns the state that a view starts with. */
export function useViewState(route: Route): ViewState {
  return useState((): ViewState => {
    const state = handed?.key === inputKey(route) ? handed.state : undefined;
    handed = undefined;
    return state ?? { columns: new Map(), choices: new Map(), leadingColumns: [], places: { table: {}, gallery: {} } };
  })[0];
}
