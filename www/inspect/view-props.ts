import { createContext } from "preact";
import type { Box } from "../values/boxes.js";
import type { Field } from "../values/fields.js";

export interface ViewProps<Shown> {
  value: Shown;
  /** The start of the names of downloads and pictures. */
  name: string;
  boxes?: Box[];
}

/** A picture is drawn with no more pixels than this along each side. */
export const MAX_SHOWN_SIDE = 2048;

/** The other fields of the element, among which a mask finds its picture. */
export const SiblingFields = createContext<Field[]>([]);
