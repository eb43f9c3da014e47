// Loaded before a program, it prints that program's peak memory, in bytes, to standard error.
import { writeSync } from "node:fs";
import { peakBytes } from "../harness/memory.js";

process.on("exit", () => writeSync(2, `${peakBytes()}\n`));
