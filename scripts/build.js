// npm run build [-- --quick]
import { parseArgs } from "node:util";
import { buildPackage } from "./build/package.js";
import { main } from "./shell.js";

await main(() => buildPackage(parseArgs({ options: { quick: { type: "boolean" } } }).values));
