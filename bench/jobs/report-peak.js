// Loaded before a program, it prints that program's peak memory, in bytes, to standard error.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { peakBytes } from "../harness/memory.js";

if (isMainThread) process.on("exit", () => writeSync(2, `${peakBytes()}\n`));
