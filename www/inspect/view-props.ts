import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Hints } from "../values/masks.js";
import type { Place } from "../values/places.js";
import type { Reader } from "../worker/connect.js";

export interface ViewProps<Shown> {
  value: Shown;
  /** The start of the names of downloads and pictures. */
  name: string;
  /** It is absent for a value that is not in a field of an element. */
  place?: Place;
}

export function hintsOf({ name, place }: Omit<ViewProps<unknown>, "value">): Hints {
  return { label: place?.field.label ?? name, media: place?.field.media };
}

/** The worker that decodes and draws the pictures. */
export const Painter = createContext<Reader | null>(null);

export const usePainter = (): Reader => useContext(Painter) as Reader;
