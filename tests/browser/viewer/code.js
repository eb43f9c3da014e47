// The Code tab's programs run in the folder in which `tfdata view` was started.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { saveDataset, tensor } from "tfdata-wasm";
import { idFile } from "../../node/reading/files.js";
import { folderWith } from "../../support/numbered.js";
import { sees } from "../../support/viewer.js";
import { viewerTest } from "./shared.js";

const code = ({ page }, name) => page.getByRole("region", { name }).locator("pre");

viewerTest("the code names the paths as they were typed, and skips what the page skips", async (viewer, context) => {
  const cwd = folderWith(context, { "data/table.tfrecord": idFile(0, 3), "data/cut": idFile(0, 3).slice(0, -1) });
  await saveDataset(join(cwd, "runs/saved"), [tensor(1n)]);
  for (const [path, python] of [
    ["data/table.tfrecord", /"data\/table\.tfrecord"/],
    ["data/../runs/saved/", /load\(\s*"data\/\.\.\/runs\/saved\/?"/],
    ["data/cut", /tfdata repair data\/cut /],
  ]) {
    await viewer.view(context, path, { cwd });
    await viewer.tab("Code");
    await sees(code(viewer, "Python"), python);
  }
  await sees(viewer.alert, /damaged/);
  const program = (await code(viewer, "JavaScript").textContent()).replace(
    "tfdata-wasm",
    import.meta.resolve("tfdata-wasm"),
  );
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd });
  assert.equal(String(printed), "{ id: [ 0n ] }\n{ id: [ 1n ] }\n");
});
