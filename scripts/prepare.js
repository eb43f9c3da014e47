// npm runs this before it packs the package, and so for an install from git. It also runs it after installing the
// checkout's own dependencies, when nobody wants to wait for a build.
import { resolve } from "node:path";
import { buildPackage } from "./build/package.js";
import { main, root } from "./shell.js";

const { npm_command: command = "", npm_config_local_prefix: project = "", npm_config_global: global } = process.env;
const installingDependencies = ["install", "ci"].includes(command) && resolve(project) === root && global !== "true";
if (!installingDependencies) await main(buildPackage);
