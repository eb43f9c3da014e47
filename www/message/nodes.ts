// Converts a decoded message to the nodes of the Tree tab.
import type { AnyMessage, FieldDescriptor } from "tfdata-wasm";
import type { TreeNode } from "../ui/tree.js";
import { formatFieldValue, plural } from "../values/format.js";

/** A list of scalars up to this length is shown on one line. */
const MAX_INLINE_ITEMS = 12;

type Types = Map<string, readonly FieldDescriptor[]>;

export function messageNodes(message: AnyMessage, typeName: string, types: Types): TreeNode[] {
  const fields = types.get(typeName) ?? [];
  return Object.entries(message).map(([name, value]) => {
    const field = fields.find(({ jsonName }) => jsonName === name);
    // Only `$unknown` has no descriptor.
    if (!field) return { name, detail: formatFieldValue(value, "bytes") };
    if (field.map)
      return branch(name, value, () => Object.entries(value).map(([key, item]) => itemNode(key, item, field, types)));
    return field.repeated ? listNode(name, value, field, types) : itemNode(name, value, field, types);
  });
}

function listNode(name: string, items: unknown[], field: FieldDescriptor, types: Types): TreeNode {
  if (items.length <= (field.type === "message" ? 0 : MAX_INLINE_ITEMS)) {
    return { name, detail: `[${items.map((item) => formatFieldValue(item, field.type)).join(", ")}]` };
  }
  const children = () => items.map((item, index) => itemNode(`[${index}]`, item, field, types));
  return { name, detail: plural(items.length, "item"), children };
}

function itemNode(name: string, value: unknown, field: FieldDescriptor, types: Types): TreeNode {
  if (field.type !== "message" || !value) return { name, detail: formatFieldValue(value, field.type) };
  return branch(name, value, () => messageNodes(value, field.typeName as string, types));
}

function branch(name: string, value: object, children: () => TreeNode[]): TreeNode {
  return Object.keys(value).length > 0 ? { name, detail: "", children } : { name, detail: "{}" };
}
