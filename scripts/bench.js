// npm run bench [-- ARGUMENTS OF bench/run.js]
import { buildPackage } from "./build/package.js";
import { main, run } from "./shell.js";

await main(async () => {
  await buildPackage();
  run([process.execPath, "bench/run.js", ...process.argv.slice(2)]);
});
