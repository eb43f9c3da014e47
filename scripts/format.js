// npm run format
import { main, run } from "./shell.js";
import { ensurePackages, runPackage } from "./tools/packages.js";
import { ensureRuff } from "./tools/ruff.js";
import { ensureRustLinters } from "./tools/rust.js";

await main(() => {
  ensurePackages();
  ensureRustLinters();
  run(["cargo", "fmt", "--all"]);
  run([...ensureRuff(), "format"]);
  runPackage("prettier", "--write", "--list-different", ".");
});
