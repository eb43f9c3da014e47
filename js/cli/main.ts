#!/usr/bin/env node
import { Command } from "commander";
import { addView } from "./commands/view.js";
import { endQuietlyOnClosedPipe, report } from "./exit.js";
import { packageVersion } from "./package.js";

const program = new Command("tfdata")
  .description("Opens, checks and converts TensorFlow's tf.data files and messages, with no TensorFlow.")
  .version(packageVersion())
  .exitOverride();

addView(program);

endQuietlyOnClosedPipe();
program.parseAsync().catch((error: unknown) => {
  process.exitCode = report(error);
});
