// npm start [-- ARGUMENTS OF tfdata view]
import { pathToFileURL } from "node:url";
import { join } from "node:path";
import { buildPackage } from "./build/package.js";
import { main, root } from "./shell.js";

await main(async () => {
  await buildPackage();
  // In this process, so that whatever stops it stops the server too.
  const command = join(root, "dist/cli.js");
  const noBrowser = process.stdout.isTTY ? [] : ["--no-open"];
  process.argv.splice(1, 1, command, "view", ...noBrowser);
  await import(pathToFileURL(command).href);
});
