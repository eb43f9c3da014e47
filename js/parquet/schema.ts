// The tree of a Parquet file's fields. It starts from the spec or the descriptor, and a first pass completes it.
import { TfDataError, namedOptions } from "../errors.js";
import type { FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import { itemsPerValue } from "../values/dtypes.js";
import { dtypeOfField, fieldNamed } from "../values/flatten-message.js";
import type { DType, Leaf, Spec } from "../values/types.js";

/** pyarrow refuses a deeper schema. */
const MAX_DEPTH = 48;
/** Types that contain each other expand to a number of fields that grows exponentially. */
const MAX_NODES = 100_000;

/** What a Parquet file cannot hold. The caller adds the element's place. */
export function unsupported(field: string, cause: string): TfDataError {
  const advice = "Leave the field out with `drop`, or write JSON lines";
  return new TfDataError("unsupported", `${field || "value"}: ${cause}, which Parquet cannot hold`, {
    field,
    advice,
    options: namedOptions("drop"),
  });
}

/** A field, or the items of a list. Its kind stays unknown for as long as it has only been null. */
export class Node {
  kind: "struct" | "list" | DType | undefined;
  /** A list has one child. */
  readonly children = new Map<string, Node>();
  /** Is set for the strings of a message, whose type says whether they are text. */
  isText: boolean | undefined;
  /** Once the schema has been written, nothing can be added. */
  #isFinal = false;

  /** `path` is the one that a summary uses. The items of a list have that of the list. */
  constructor(
    readonly path: string,
    readonly depth = 0,
    /** All the nodes of a tree share it. */
    readonly tree = { size: 0 },
  ) {
    if (depth > MAX_DEPTH) throw unsupported(path, `it is nested more than ${MAX_DEPTH} deep`);
    if (++tree.size > MAX_NODES) {
      throw new TfDataError("limit", "the elements have too many fields for a Parquet file", {
        advice: "Use `select` or `drop`",
        options: namedOptions("select", "drop"),
      });
    }
  }

  field(key: string | number, path = fieldPath(this.path, key)): Node {
    return this.is("struct").#child(String(key), path);
  }

  get item(): Node {
    return this.is("list").#child("element", this.path);
  }

  is(kind: NonNullable<Node["kind"]>): this {
    if (this.kind === kind) return this;
    if (this.kind) throw unsupported(this.path, `it is ${nameOf(kind)} here, but ${nameOf(this.kind)} earlier`);
    this.#checkNotFinal(this.path);
    this.kind = kind;
    return this;
  }

  /** Each dimension is a list, and so is a complex number. Returns the leaf. */
  holds(dtype: DType, rank: number): Node {
    if (rank > 0) return this.item.holds(dtype, rank - 1);
    return itemsPerValue(dtype) === 1 ? this.is(dtype) : this.item.is(dtype === "complex64" ? "float32" : "float64");
  }

  /** A proto2 string need not be valid UTF-8. One that is not makes its column binary. */
  holdsBytes(): void {
    if (this.isText && this.#isFinal) throw unsupported(this.path, "a string in a column of text is not valid UTF-8");
    this.isText = false;
  }

  finalize(): void {
    this.#isFinal = true;
    this.children.forEach((child) => child.finalize());
  }

  #child(name: string, path: string): Node {
    if (!this.children.has(name)) {
      this.#checkNotFinal(path);
      this.children.set(name, new Node(path, this.depth + 1, this.tree));
    }
    return this.children.get(name)!;
  }

  #checkNotFinal(field: string): void {
    if (!this.#isFinal) return;
    const cause = `${field || "value"}: its type is not known before it is read, and a stream or a shard has no first pass`;
    throw new TfDataError("unsupported", cause, {
      field,
      advice: "Read the whole of a file, or leave the field out with `drop`",
      options: namedOptions("drop"),
    });
  }
}

function nameOf(kind: NonNullable<Node["kind"]>): string {
  return kind === "list" || kind === "struct" ? `a ${kind}` : kind;
}

/** A sparse tensor's parts share its path, so that its strings are found in the survey. */
export const sparsePart = (node: Node, name: "indices" | "values" | "denseShape"): Node => node.field(name, node.path);

export function addSpec(node: Node, spec: Spec): void {
  if (spec.kind === "tuple") spec.items.forEach((item, index) => addSpec(node.field(index), item));
  else if (spec.kind === "dict")
    for (const [key, field] of Object.entries(spec.fields)) addSpec(node.field(key), field);
  else if (spec.kind === "optional") addSpec(node, spec.value);
  else if (spec.kind === "sparse") addSparse(node, spec.dtype);
  else if (spec.kind !== "none" && spec.shape && spec.dtype !== "variant") node.holds(spec.dtype, spec.shape.length);
}

function addSparse(node: Node, dtype: DType): void {
  sparsePart(node, "indices").holds("int64", 2);
  sparsePart(node, "values").holds(dtype, 1);
  sparsePart(node, "denseShape").holds("int64", 1);
}

/** An array is a tuple. */
export function addValue(node: Node, value: unknown): void {
  if (value === null || value === undefined) return;
  if (leafKind(value)) {
    const leaf = value as Leaf;
    if (leaf.kind === "tensor") node.holds(leaf.dtype, leaf.shape.length);
    else if (leaf.kind === "ragged") node.holds(leaf.values.dtype, leaf.rowSplits.length + leaf.values.shape.length);
    else if (leaf.kind === "sparse") addSparse(node, leaf.values.dtype);
    else addValue(node, leaf.value);
  } else if (Array.isArray(value)) value.forEach((item, index) => addValue(node.field(index), item));
  else if (isRecord(value)) for (const [key, item] of Object.entries(value)) addValue(node.field(key), item);
  else
    throw new TfDataError(
      "invalid-argument",
      `${node.path || "an element"} is ${describe(value)}. Convert it with tensor()`,
    );
}

/** A map is a list of structs with a `key` and a `value`, which more tools read than Parquet's own map. */
export function itemsOf(node: Node, { repeated, map, keyType }: FieldDescriptor): Node {
  if (!map) return repeated ? node.item : node;
  addScalar(node.item.field("key"), { type: keyType ?? "string" });
  return node.item.field("value");
}

function addScalar(node: Node, field: Pick<FieldDescriptor, "type">): void {
  node.is(dtypeOfField(field)).isText = field.type !== "bytes";
}

/** A type that contains itself is expanded only as far as the first pass finds it. */
export function addDescriptor(node: Node, descriptor: MessageDescriptor, ancestors: string[] = []): void {
  // A struct must have a field, so a message with none is stored as whether it is set.
  if (descriptor.fields.length === 0) node.is("bool");
  const types = [...ancestors, descriptor.typeName];
  for (const field of descriptor.fields) {
    if (field.message && types.includes(field.message.typeName)) continue;
    const items = itemsOf(node.field(field.jsonName), field);
    if (field.message) addDescriptor(items, field.message, types);
    else addScalar(items, field);
  }
}

const TYPES_BY_TYPEOF = {
  number: "double",
  bigint: "int64",
  boolean: "bool",
  string: "string",
  object: "bytes",
} as const;

/** Without a descriptor, the types follow from the values. */
export function addMessage(node: Node, value: unknown, descriptor?: MessageDescriptor): void {
  if (value === null || value === undefined || typeof value === "function") return;
  if (typeof value !== "object" || value instanceof Uint8Array) {
    return addScalar(node, { type: TYPES_BY_TYPEOF[typeof value as keyof typeof TYPES_BY_TYPEOF] });
  }
  if (Symbol.iterator in value) return Array.from(value as unknown[]).forEach((item) => addMessage(node.item, item));
  if (descriptor && !node.kind) addDescriptor(node, descriptor);
  for (const [key, item] of node.kind === "bool" ? [] : Object.entries(value)) {
    const field = fieldNamed(descriptor, key);
    if (!field && key !== "$typeName") addMessage(node.field(key), item);
    if (!field || (!field.message && field.type !== "string")) continue;
    for (const each of field.repeated || field.map ? Object.values(item as object) : [item]) {
      if (field.message) addMessage(itemsOf(node.field(key), field), each, field.message);
      else if (each instanceof Uint8Array) itemsOf(node.field(key), field).holdsBytes();
    }
  }
}
