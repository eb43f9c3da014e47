// Converts a decoded message to the nodes of the Tree tab.
import type { AnyMessage, FieldDescriptor } from "tfdata-wasm";
import { useMemo } from "preact/hooks";
import { BytesView } from "../inspect/bytes-view.js";
import { ValueView } from "../inspect/value-view.js";
import type { TreeNode } from "../ui/tree.js";
import { formatFieldValue, isAbridged, plural } from "../values/format.js";

/** A list of scalars up to this length is shown on one line. */
const MAX_INLINE_ITEMS = 12;

type Types = Map<string, readonly FieldDescriptor[]>;

/** `path` names the message in downloads. */
export function messageNodes(message: AnyMessage, typeName: string, types: Types, path: string): TreeNode[] {
  const fields = types.get(typeName) ?? [];
  return Object.entries(message).map(([name, value]) => {
    const field = fields.find(({ jsonName }) => jsonName === name);
    // Only `$unknown` has no descriptor.
    if (!field) return { name, detail: formatFieldValue(value, "bytes") };

    const itemNode = (label: string, item: unknown, itemPath = `${path}-${name}-${label}`): TreeNode => {
      if (field.type === "message" && item)
        return branch(label, item, () => messageNodes(item, field.typeName as string, types, itemPath));
      const content = isAbridged(item) ? () => <WholeValue value={item} name={itemPath} /> : undefined;
      return { name: label, detail: formatFieldValue(item, field.type), content };
    };
    if (field.map) return branch(name, value, () => Object.entries(value).map(([key, item]) => itemNode(key, item)));
    if (!field.repeated) return itemNode(name, value, `${path}-${name}`);
    const items = value as unknown[];
    if (items.length <= (field.type === "message" ? 0 : MAX_INLINE_ITEMS) && !items.some(isAbridged)) {
      return { name, detail: `[${items.map((item) => formatFieldValue(item, field.type)).join(", ")}]` };
    }
    const children = () => items.map((item, index) => itemNode(`[${index}]`, item));
    return { name, detail: plural(items.length, "item"), children };
  });
}

function branch(name: string, value: object, children: () => TreeNode[]): TreeNode {
  return Object.keys(value).length > 0 ? { name, detail: "", children } : { name, detail: "{}" };
}

function WholeValue({ value, name }: { value: unknown; name: string }) {
  const bytes = useMemo(() => (value instanceof Uint8Array ? value : new TextEncoder().encode(String(value))), [value]);
  return (
    <div class="fields nested">
      <BytesView value={bytes} name={name} TensorView={ValueView} />
    </div>
  );
}
