// Runs the function that a user gives to `filter`.
import type { EngineBatch } from "../values/columns.js";
import { elementReader } from "./elements.js";
import type { EngineDataset } from "./engine-dataset.js";

export type Predicate<Element> = (element: Element, index: number) => unknown;

/** The function is asked once about each element, since it may remember what it has seen, or answer at random. */
export function filterByFunction(parent: EngineDataset, predicate: Predicate<never>): EngineDataset {
  const answers: boolean[] = [];
  /** Passes that run at the same time take turns, so that the function sees the elements in order. */
  let turn = Promise.resolve();

  async function answerUpTo(batch: EngineBatch, position: number): Promise<void> {
    if (answers.length >= position + batch.size) return;
    const elementAt = (await elementReader(parent))(batch);
    for (let row = answers.length - position; row < batch.size; row++) {
      const element = parent.source.mapping ? await elementAt(row) : elementAt(row);
      const answer = predicate(element as never, position + row);
      answers.push(!!(answer instanceof Promise ? await answer : answer));
    }
  }

  return parent.selectWith(
    () => ({
      async call(out, position, batch) {
        await (turn = turn.catch(() => {}).then(() => answerUpTo(batch, position)));
        for (let row = 0; row < batch.size; row++) out.answer(answers[position + row]);
      },
    }),
    (core, id) => core.filterByHost(id),
  );
}
