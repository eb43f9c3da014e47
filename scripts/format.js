// npm run format
import { main, run } from "./shell.js";
import { ensurePackages, runPackage } from "./tools/packages.js";
import { ensureRustLinters } from "./tools/rust.js";

await main(() => {
  ensurePackages();
  ensureRustLinters();
  run(["cargo", "fmt", "--all"]);
  runPackage("prettier", "--write", "--list-different", ".");
});
