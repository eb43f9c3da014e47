#!/usr/bin/env node
import { Command } from "commander";
import { addConvert } from "./commands/convert.js";
import { addCount } from "./commands/count.js";
import { addDiff } from "./commands/diff.js";
import { addCat, addHead } from "./commands/elements.js";
import { addFind } from "./commands/find.js";
import { addInfo } from "./commands/info.js";
import { addDecode, addEncode } from "./commands/messages.js";
import { addIndex } from "./commands/record-index.js";
import { addRepair } from "./commands/repair.js";
import { addSchema } from "./commands/schema.js";
import { addSplit } from "./commands/split.js";
import { addStats } from "./commands/stats.js";
import { addVerify } from "./commands/verify.js";
import { addView } from "./commands/view.js";
import { exitQuietlyOnClosedPipe, reportError } from "./exit.js";
import { examples } from "./options.js";
import { packageVersion } from "./package.js";
import type { SelectionFlags } from "./selection-flags.js";
import { warnOfSlowServers } from "./slow-server.js";
import { log } from "./terminal.js";

const ABOUT_PATHS = `
A path is a file, a folder, a pattern ('train-*', train@4), a URL, or - for
standard input. Several paths are read as shards, in that order.
Exit codes: 0 success, 1 damaged or unreadable input, 2 wrong usage.`;

/** The value of an unknown option is left out, because the option may be a mistyped --header. */
function logParserError(text: string): void {
  const message = text.replace(/^error: /, "").replace(/^(unknown option '[\w-]+)[=:\s].*'/s, "$1'");
  log("error", message.trim());
}

const program = new Command("tfdata")
  .description("Looks at, edits, converts and repairs TensorFlow's datasets, without TensorFlow.")
  .version(packageVersion())
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .configureOutput({ outputError: logParserError })
  .addHelpText("after", ABOUT_PATHS)
  .addHelpText("after", examples("tfdata info runs/train", "tfdata head -n 3 train.tfrecord", "tfdata convert --help"))
  .exitOverride();

const commands = [
  addInfo,
  addHead,
  addCat,
  addCount,
  addStats,
  addFind,
  addVerify,
  addDiff,
  addRepair,
  addConvert,
  addSplit,
  addSchema,
];
for (const add of [...commands, addIndex, addDecode, addEncode, addView]) add(program);

exitQuietlyOnClosedPipe();
warnOfSlowServers();
let renames: Record<string, string> | undefined;
program.hook("preAction", (_, command) => {
  renames = command.opts<SelectionFlags>().rename;
});
program.parseAsync().catch((error: unknown) => {
  process.exitCode = reportError(error, renames);
});
