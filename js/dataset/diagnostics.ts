import type { Problem, Warning } from "../errors.js";

/** The warnings and the skipped damage of a dataset. A selection starts with its parent's, and adds to both. */
export class Diagnostics {
  readonly warnings: string[] = [];
  readonly warningDetails: Warning[] = [];
  readonly problems: Problem[] = [];
  readonly #parent: Diagnostics | undefined;
  /** The messages so far, since a second pass finds the same things again. */
  readonly #reported = new Set<string>();

  constructor(parent?: Diagnostics) {
    parent?.warningDetails.forEach(this.onWarning);
    parent?.problems.forEach(this.onProblem);
    this.#parent = parent;
  }

  readonly onProblem = (problem: Problem): void => {
    if (!this.#isNew(problem)) return;
    this.problems.push(problem);
    this.#parent?.onProblem(problem);
  };

  readonly onWarning = (warning: Warning): void => {
    if (!this.#isNew(warning)) return;
    this.warnings.push(warning.message);
    this.warningDetails.push(warning);
    // These are true of the selected elements only.
    if (warning.reason !== "no-matches" && warning.reason !== "unknown-selection") this.#parent?.onWarning(warning);
  };

  #isNew({ message }: Problem | Warning): boolean {
    return !this.#reported.has(message) && !!this.#reported.add(message);
  }
}
