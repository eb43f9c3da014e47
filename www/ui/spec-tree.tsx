import type { Spec } from "tfdata-wasm";
import { pathLabel } from "../values/fields.js";
import { formatShape } from "../values/format.js";
import { Tree, type TreeNode } from "./tree.js";

function specNode(name: string, spec: Spec): TreeNode {
  const branch = (detail: string, entries: [string | number, Spec][]): TreeNode => ({
    name,
    detail,
    children: entries.length ? () => entries.map(([step, child]) => specNode(pathLabel([step]), child)) : undefined,
  });
  switch (spec.kind) {
    case "none":
      return { name, detail: "None" };
    case "tuple":
      return branch("tuple", [...spec.items.entries()]);
    case "dict":
      return branch(spec.name ?? "dict", Object.entries(spec.fields));
    case "optional": {
      const held = specNode(name, spec.value);
      return { ...held, detail: `optional ${held.detail}` };
    }
    case "tensor":
      return { name, detail: `${spec.dtype} ${formatShape(spec.shape)}${spec.name ? ` “${spec.name}”` : ""}` };
    default:
      return { name, detail: `${spec.kind} ${spec.dtype} ${formatShape(spec.shape)}` };
  }
}

export function SpecTree({ spec }: { spec: Spec }) {
  const root = specNode("value", spec);
  const isPlainContainer = spec.kind === "tuple" || (spec.kind === "dict" && spec.name === undefined);
  return <Tree nodes={(isPlainContainer && root.children?.()) || [root]} />;
}
