// Finds the places where a condition needs numbers and a field has only strings, or the reverse.
import type { TfDataError } from "../errors.js";
import { type Condition, type Node, conditionError } from "./parse.js";

export type Kind = "numbers" | "strings";

export interface KindCheck {
  /** Whether the kinds so far satisfy it. Further kinds cannot change that. */
  isMet: boolean;
  /** Is set if the kinds so far conflict. A field with no values conflicts with nothing. */
  fault?: () => TfDataError;
}

/** `kindsOf` gives the kinds of value that a field is known to have. */
export function checkKinds({ text, root }: Condition, kindsOf: (name: string) => Kind[]): KindCheck[] {
  const checks: KindCheck[] = [];
  const expect = ({ at }: Node, found: Kind[], wanted: Kind[], cause: string): void => {
    const isMet = found.some((kind) => wanted.includes(kind));
    const conflicts = !isMet && found.length > 0 && wanted.length > 0;
    checks.push({ isMet, fault: conflicts ? () => conditionError(text, at, cause) : undefined });
  };
  const expectTruth = (node: Node): void =>
    expect(node, visit(node), ["numbers"], "a string is neither true nor false. Compare it, or use has()");

  /** Returns the kinds of the node's values. */
  function visit(node: Node): Kind[] {
    if (node.kind === "literal" && typeof node.value === "string") return ["strings"];
    if (node.kind === "field") return kindsOf(node.name);
    if (node.kind === "not") expectTruth(node.operand);
    else if (node.kind === "call" && !["has", "len", "size"].includes(node.name)) {
      const found = kindsOf(node.field);
      const cause = `${node.name}() does not apply to ${node.field}, which holds ${found[0]}`;
      expect(node, found, [node.name === "contains" ? "strings" : "numbers"], cause);
    } else if (node.kind === "binary" && (node.operator === "&&" || node.operator === "||")) {
      expectTruth(node.left);
      expectTruth(node.right);
    } else if (node.kind === "binary") {
      const [left, right] = [visit(node.left), visit(node.right)];
      const field = [node.left, node.right].find((side) => side.kind === "field");
      const holds = field ? `${field.name} holds ${kindsOf(field.name)[0]}` : "one side holds strings";
      expect(node, left, right, `${holds}, and a number cannot be compared with a string`);
    }
    return ["numbers"];
  }

  expectTruth(root);
  return checks;
}
