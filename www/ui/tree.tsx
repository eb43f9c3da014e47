import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../values/format.js";

export interface TreeNode {
  name: string;
  detail: string;
  /** Called only once the node is unfolded. */
  children?: () => TreeNode[];
  /** Shows in full what `detail` abridges. Such a node starts folded. */
  content?: () => ComponentChildren;
}

const STEP = 100;

/** Nested lists that fold. A level starts unfolded while what is shown stays within `budget` lines or so. */
export function Tree({ nodes, budget = 600 }: { nodes: TreeNode[]; budget?: number }) {
  const [shown, setShown] = useState(STEP);
  const branches = nodes.filter((node) => node.children).length;
  return (
    <ul class="tree">
      {nodes.slice(0, shown).map((node, at) => (
        <li key={`${at} ${node.name}`}>
          {node.children || node.content ? (
            <Branch node={node} budget={(budget - nodes.length) / branches} />
          ) : (
            <div>
              <Line node={node} />
            </div>
          )}
        </li>
      ))}
      {nodes.length > shown && (
        <li>
          <button class="quiet" onClick={() => setShown(shown * 2)}>
            Show more of the {formatCount(nodes.length)}
          </button>
        </li>
      )}
    </ul>
  );
}

function Branch({ node, budget }: { node: TreeNode; budget: number }) {
  const [isOpen, setOpen] = useState(budget > 1 && !node.content);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Line node={node} />
      </summary>
      {isOpen && (node.content?.() ?? <Tree nodes={node.children?.() ?? []} budget={budget} />)}
    </details>
  );
}

function Line({ node }: { node: TreeNode }) {
  return (
    <>
      <span class="name">{node.name}</span> <span class="detail">{node.detail}</span>
    </>
  );
}
