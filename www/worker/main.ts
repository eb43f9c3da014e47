// All reading happens here, off the page's thread. The page starts one worker to browse, and one for each other pass.
import { expose } from "comlink";
import { toProblem } from "../values/problem.js";
import * as browse from "./browse.js";
import * as drawing from "./drawing.js";
import * as exports from "./exports.js";
import * as messages from "./messages.js";
import * as passes from "./passes.js";

const api = { ...browse, ...drawing, ...passes, ...exports, ...messages, ready: (): void => {} };

export type WorkerApi = typeof api;

/** An `Error` would cross to the page without its code and place. */
function throwingProblems(action: (...parameters: never[]) => unknown) {
  return async (...parameters: never[]): Promise<unknown> => {
    try {
      return await action(...parameters);
    } catch (thrown) {
      throw toProblem(thrown);
    }
  };
}

expose(Object.fromEntries(Object.entries(api).map(([name, action]) => [name, throwingProblems(action)])));
