// What `crates/schema/src/types.rs` says about the types of a schema.
import type { FieldDescriptor, FieldType } from "../messages/types.js";

export interface LoadedField extends Pick<FieldDescriptor, "name" | "jsonName" | "number" | "type" | "repeated"> {
  typeName?: string;
  /** It is set for a map. */
  keyType?: FieldType;
  oneof?: string;
  group: boolean;
  default?: string;
  /** Whether a single value is absent when it is not set, and does not have a default. */
  hasPresence: boolean;
  isPacked: boolean;
  /** It is set for a proto2 string. A value that is not valid UTF-8 is a `Uint8Array`. */
  allowsInvalidUtf8: boolean;
}

export interface SchemaDescription {
  firstIndex: number;
  messages: [typeName: string, fields: LoadedField[]][];
  enums: [typeName: string, values: [name: string, number: number][]][];
}

/** The numbers of each enum's names, by the enum's full name. */
export type Enums = Map<string, Readonly<Record<string, number>>>;

export type Scalar = Exclude<FieldType, "enum" | "message" | `${"sint" | "fixed" | "sfixed"}${32 | 64}`>;

/** JavaScript sees no difference between the encodings of an integer. */
export function scalarOf(type: FieldType): Scalar {
  return type.replace(/^s(int|fixed)/, "int").replace("fixed", "uint") as Scalar;
}
