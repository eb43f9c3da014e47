// Decides whether a dataset has the fields that a condition or a grouping names, and the kinds of value that it needs.
import type { ChunkContent } from "../chunk/read-chunk.js";
import { type Kind, type KindCheck, checkKinds } from "../condition/kinds.js";
import { isInGroup, namesOfPath } from "../condition/values.js";
import { TfDataError } from "../errors.js";
import type { FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import type { FieldRequest } from "../select/types.js";
import { dtypeOfField, fieldNamed } from "../values/flatten-message.js";
import { flattenSpec, fromCoreSpec } from "../values/spec.js";
import type { DType } from "../values/types.js";
import { suggestName } from "./projection.js";

const MAX_REMEMBERED_NAMES = 10_000;

export class FieldCheck {
  readonly #request: FieldRequest;
  readonly #isSequence: boolean;
  readonly #descriptor: MessageDescriptor | undefined;
  /** The kinds of value that each name is known to have. Names that are not asked for serve as suggestions. */
  readonly #kinds = new Map<string, Kind[]>();
  /** The names that are asked for and are known to be groups of fields. */
  readonly #groups = new Set<string>();

  /** Fails if the spec or the message type already shows a fault. */
  constructor(request: FieldRequest, { records, spec, schema }: ChunkContent, descriptor?: MessageDescriptor) {
    this.#request = request;
    this.#descriptor = descriptor;
    this.#isSequence = records === "sequence-example";
    // The spec names every field, unless some features are not declared or a leaf can hold others.
    let isComplete = !!spec && !schema?.keepsOthers;
    for (const { path, spec: leaf } of spec ? flattenSpec(fromCoreSpec(spec)) : []) {
      const dtype = "dtype" in leaf ? leaf.dtype : null;
      if (leaf.kind === "optional" || dtype === "variant") isComplete = false;
      this.note(path, dtype === "variant" ? null : dtype, !schema?.keepsOthers);
    }
    // A field of a message type exists even if no record sets it.
    for (const name of request.fields.keys()) {
      const field = declaredField(name, descriptor);
      if (field) this.note(name, field.message || field.map ? null : dtypeOfField(field));
    }
    const fault = isComplete ? this.fault() : this.#kindFault();
    if (fault) throw fault;
  }

  /** `isNested` is false for a feature, whose name is one name even if it has dots. */
  note(path: string, dtype: DType | null, isNested = false): void {
    const { fields } = this.#request;
    for (const name of namesOfPath(path, this.#isSequence)) {
      if (!fields.has(name) && this.#kinds.size >= MAX_REMEMBERED_NAMES) continue;
      const kinds = this.#kinds.get(name) ?? [];
      const kind = dtype === "string" ? "strings" : "numbers";
      this.#kinds.set(name, dtype && !kinds.includes(kind) ? [...kinds, kind] : kinds);
    }
    if (isNested) for (const name of fields.keys()) if (isInGroup(path, name)) this.#groups.add(name);
  }

  /** Whether no further element can lead to a fault. */
  get isSettled(): boolean {
    return this.#unknownName() === undefined && this.#checkKinds().every(({ isMet }) => isMet);
  }

  /** Returns the fault that there is if no further element shows anything new. */
  fault(): TfDataError | undefined {
    const field = this.#unknownName();
    if (field === undefined) return this.#kindFault();
    const cause = this.#groups.has(field)
      ? `"${field}" is a group of fields, so only len(), size() and has() apply to it.`
      : `no element has the field "${field}".`;
    const message = (cause + suggestName(field, this.#kinds.keys())).slice(0, -1);
    return new TfDataError("invalid-argument", message, { reason: "unknown-field", field });
  }

  /** Whether the message type shows that no record can have a name that it does not declare. A map takes any key. */
  isRuledOut(name: string | undefined): boolean {
    if (!this.#descriptor || name === undefined) return false;
    return !name.split(".").some((_, at, steps) => declaredField(steps.slice(0, at).join("."), this.#descriptor)?.map);
  }

  #unknownName(): string | undefined {
    for (const [name, use] of this.#request.fields) {
      if (use !== "presence" && !this.#kinds.has(name) && !(use === "extent" && this.#groups.has(name))) return name;
    }
    return undefined;
  }

  #checkKinds(): KindCheck[] {
    return "root" in this.#request ? checkKinds(this.#request, (name) => this.#kinds.get(name) ?? []) : [];
  }

  #kindFault(): TfDataError | undefined {
    return this.#checkKinds()
      .find(({ fault }) => fault)
      ?.fault?.();
  }
}

function declaredField(path: string, descriptor: MessageDescriptor | undefined): FieldDescriptor | undefined {
  const [name, rest] = path.split(/\.(.*)/s);
  const field = fieldNamed(descriptor, name);
  return field && rest !== undefined ? declaredField(rest, field.message) : field;
}
