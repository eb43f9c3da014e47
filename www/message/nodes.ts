// Converts a decoded message to the nodes of the Tree tab.
import { type AnyMessage, type FieldDescriptor, messageType } from "tfdata-wasm";
import type { TreeNode } from "../ui/tree.js";
import { formatFieldValue, plural } from "../values/format.js";

/** A list of scalars up to this length is shown on one line. */
const MAX_INLINE_ITEMS = 12;

export function messageNodes(message: AnyMessage, typeName: string): TreeNode[] {
  const { fields } = messageType(typeName).descriptor;
  return Object.entries(message).map(([name, value]) => {
    const field = fields.find(({ jsonName }) => jsonName === name);
    // Only `$unknown` has no descriptor.
    if (!field) return { name, detail: formatFieldValue(value, "bytes") };
    if (field.map)
      return branch(name, value, () => Object.entries(value).map(([key, item]) => itemNode(key, item, field)));
    return field.repeated ? listNode(name, value, field) : itemNode(name, value, field);
  });
}

function listNode(name: string, items: unknown[], field: FieldDescriptor): TreeNode {
  if (items.length <= (field.type === "message" ? 0 : MAX_INLINE_ITEMS)) {
    return { name, detail: `[${items.map((item) => formatFieldValue(item, field.type)).join(", ")}]` };
  }
  const children = () => items.map((item, index) => itemNode(`[${index}]`, item, field));
  return { name, detail: plural(items.length, "item"), children };
}

function itemNode(name: string, value: unknown, field: FieldDescriptor): TreeNode {
  if (field.type !== "message" || !value) return { name, detail: formatFieldValue(value, field.type) };
  return branch(name, value, () => messageNodes(value, field.typeName as string));
}

function branch(name: string, value: object, children: () => TreeNode[]): TreeNode {
  return Object.keys(value).length > 0 ? { name, detail: "", children } : { name, detail: "{}" };
}
