// Finds the pictures in a value, whether they are files, serialized tensors or tensors of numbers.
import type { Tensor, Value } from "tfdata-wasm";
import { type PictureFormat, contentOf } from "./content.js";
import { type Field, isTensor, unwrap } from "./fields.js";
import { isKnownMask } from "./masks.js";
import { looksLikePicture, pictureRank } from "./pixels.js";
import { type Place, type Position, closeness, itemCount, itemOf, positionOf, valueAt } from "./places.js";
import { stringsOf } from "./tensors.js";

export type Picture = Tensor | { kind: "file"; bytes: Uint8Array; format: PictureFormat };

/** Returns the tensor that one string holds, if it holds one, or else the value itself. */
function parsed(wrapped: Value): Value {
  const value = unwrap(wrapped);
  const content = isTensor(value) && stringsOf(value)?.length === 1 && contentOf(value.data[0] as Uint8Array);
  return content && content.kind === "tensor" ? content.tensor : value;
}

function asPicture(value: Value): Picture | undefined {
  if (!isTensor(value)) return undefined;
  const strings = stringsOf(value);
  if (!strings) return looksLikePicture(value) && pictureRank(value) === value.shape.length ? value : undefined;
  const content = strings.length === 1 && contentOf(strings[0]);
  return content && content.kind === "picture"
    ? { kind: "file", bytes: strings[0], format: content.format }
    : undefined;
}

/** Returns the picture that a value is, or else the one in its first item that is not absent. */
export function firstPicture(
  wrapped: Value,
  position: Position = [],
): { picture: Picture; position: Position } | undefined {
  const value = parsed(wrapped);
  const picture = asPicture(value);
  if (picture || itemCount(value) === 0) return picture && { picture, position };
  const index = Array.isArray(value)
    ? Math.max(
        0,
        value.findIndex((item) => unwrap(item) !== null),
      )
    : 0;
  return firstPicture(itemOf(value, index), [...position, ...positionOf([index], [itemCount(value)])]);
}

/** Returns the field of pictures that a field of masks or of boxes most likely belongs to. */
export function pictureField(field: Field, fields: Field[]): Field | undefined {
  const score = (other: Field): number =>
    closeness(field, other) + (/image|img|photo|rgb/i.test(other.label) ? 0.5 : 0);
  const candidates = fields.filter((other) => other !== field && !isKnownMask(other));
  const ranked = candidates.map((other) => ({ other, score: score(other) })).sort((a, b) => b.score - a.score);
  return ranked.find(({ other }) => firstPicture(other.value))?.other;
}

/** Returns the picture that the mask at `place` belongs to. Several masks may share one picture. */
export function pictureUnder({ field, fields, position }: Place): { picture: Picture; label: string } | undefined {
  const pictures = pictureField(field, fields);
  if (!pictures) return undefined;
  const found = firstPicture(valueAt(parsed(pictures.value), position, (value) => !!asPicture(parsed(value))));
  return found && { picture: found.picture, label: pictures.label };
}

/** A view of a larger buffer would be posted to a worker with all of that buffer. */
export function ownCopy<Copied extends Picture>(picture: Copied): Copied {
  return picture.kind === "file"
    ? { ...picture, bytes: picture.bytes.slice() }
    : { ...picture, data: picture.data.slice() };
}
