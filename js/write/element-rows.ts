// Serializes the elements of a saved dataset, and turns their plain values into the tensors that a spec asks for.
// src/write/components.rs checks the dtypes and the shapes.
import { invalidArgument } from "../errors.js";
import { getOwn } from "../objects.js";
import { checkTensor } from "../values/check.js";
import { describe, fieldPath, isRecord, leafKind } from "../values/describe.js";
import { type CoreSpec, MAX_DEPTH } from "../values/spec.js";
import type { Leaf, Optional } from "../values/types.js";
import type { ValueWriter } from "../values/value-writer.js";
import { writeLeaf } from "../values/write-value.js";
import { denseFromPlain, raggedFromPlain, sparseFromPlain } from "./leaves.js";

type Write = (out: ValueWriter, value: unknown) => void;

/** The spec is walked only here, so that writing an element builds no paths. */
export function elementWriter(spec: CoreSpec | undefined, path = ""): Write {
  if (!spec) return (out, value) => writeTensors(out, value, path, 0);
  if (spec === "none") {
    return (out, value) => {
      if (value == null) return out.missing();
      throw invalidArgument(`must be null, as the spec says, but is ${describe(value)}`, path);
    };
  }
  if ("tuple" in spec) return tupleWriter(spec.tuple, path);
  if ("dict" in spec) return dictWriter(spec.dict[1], path);
  if ("optional" in spec) {
    const writeHeld = elementWriter(spec.optional, path);
    return (out, value) => {
      const held = leafKind(value) === "optional" ? (value as Optional).value : value;
      out.struct("optional", 1);
      out.name("value");
      return held == null ? out.missing() : writeHeld(out, held);
    };
  }
  const write = leafWriter(spec, path);
  return (out, value) => (value === undefined ? out.missing() : write(out, value));
}

function leafWriter(
  spec: Extract<CoreSpec, { tensor: unknown } | { sparse: unknown } | { ragged: unknown }>,
  path: string,
): Write {
  if ("sparse" in spec) return (out, value) => writeLeaf(out, sparseFromPlain(value, spec.sparse[0], path), path, 0);
  if ("ragged" in spec) {
    const writeDense = spec.ragged[2] === 0 && leafWriter({ tensor: [spec.ragged[0], spec.ragged[1], ""] }, path);
    return (out, value) => {
      if (leafKind(value) === "ragged") writeLeaf(out, value as Leaf, path, 0);
      else if (writeDense) writeDense(out, value);
      else writeLeaf(out, raggedFromPlain(value, spec.ragged, path), path, 0);
    };
  }
  const [dtype, shape] = spec.tensor;
  if (dtype === "variant") {
    return (out, value) => {
      if (leafKind(value) || Array.isArray(value)) return writeTensors(out, value, path, 0);
      throw invalidArgument(`must be an array of tensors, to be compressed, but is ${describe(value)}`, path);
    };
  }
  return (out, value) => {
    if (isRecord(value)) out.value(checkTensor(value, path));
    else if (!out.scalar(value, dtype)) out.value(denseFromPlain(value, dtype, shape, path));
  };
}

function tupleWriter(items: CoreSpec[], path: string): Write {
  const writers = items.map((item, at) => [String(at), elementWriter(item, fieldPath(path, at))] as const);
  return (out, value) => {
    if (!Array.isArray(value) || value.length !== items.length)
      throw invalidArgument(`must be an array of ${items.length}, but is ${describe(value)}`, path);
    out.struct("tuple", items.length);
    for (let at = 0; at < writers.length; at++) {
      out.name(writers[at][0]);
      writers[at][1](out, value[at]);
    }
  };
}

function dictWriter(fields: [string, CoreSpec][], path: string): Write {
  const writers = fields.map(([key, field]) => ({ key, write: elementWriter(field, fieldPath(path, key)) }));
  const known = new Set(fields.map(([key]) => key));
  return (out, value) => {
    // A dict may have a field named `kind` whose plain value is a string such as "tensor".
    if (!isRecord(value) || (leafKind(value) && !known.has("kind")))
      throw invalidArgument(`must be an object of fields, but is ${describe(value)}`, path);
    for (const key in value) {
      if (!known.has(key) && getOwn(value, key) !== undefined)
        throw invalidArgument("is not in the spec, and would be lost", fieldPath(path, key));
    }
    out.struct("", writers.length);
    for (const { key, write } of writers) {
      out.name(key);
      write(out, getOwn(value, key));
    }
  };
}

/** Writes a value that has no spec, so that each of its leaves must have a dtype of its own. */
function writeTensors(out: ValueWriter, value: unknown, path: string, depth: number): void {
  if (depth > MAX_DEPTH)
    throw invalidArgument(`is nested more than ${MAX_DEPTH} levels deep, or contains itself`, path);
  if (value == null) return out.plain(null, path);
  if (leafKind(value) === "optional") {
    const held = (value as Optional).value;
    out.struct("optional", 1);
    out.name("value");
    return held == null ? out.missing() : writeTensors(out, held, path, depth + 1);
  }
  if (leafKind(value)) return writeLeaf(out, value as Leaf, path, 0);
  if (Array.isArray(value)) {
    out.struct("tuple", value.length);
    for (let at = 0; at < value.length; at++) {
      out.name(String(at));
      writeTensors(out, value[at], fieldPath(path, at), depth + 1);
    }
  } else if (isRecord(value)) {
    const keys = Object.keys(value);
    out.struct("object", keys.length);
    for (const key of keys) {
      out.name(key);
      if (value[key] === undefined) out.missing();
      else writeTensors(out, value[key], fieldPath(path, key), depth + 1);
    }
  } else throw invalidArgument(`is ${describe(value)}, which has no dtype. Wrap it in tensor(), or give a spec`, path);
}
