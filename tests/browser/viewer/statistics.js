import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../../../scripts/shell.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

async function showStatistics(viewer, file) {
  await viewer.open(file);
  await viewer.tab("Statistics");
  await sees(viewer.page.getByRole("status"), / over /);
  return (name) => viewer.page.getByRole("region", { name, exact: true });
}

viewerTest("gives each field's presence, range, NaNs and distribution", async (viewer) => {
  const rows = Array.from({ length: 100 }, (_, at) => ({
    id: 2n ** 60n + BigInt(at),
    score: Float32Array.of(at < 4 ? NaN : at),
    ...(at < 75 && { colour: at < 50 ? "red" : "blue" }),
  }));
  await viewer.open(await tfRecordFile(rows));
  await viewer.tab("Statistics");
  await sees(viewer.page.getByRole("status"), "3 fields over 100 elements");
  const card = (name) => viewer.page.getByRole("region", { name });
  await sees(card("id"), /Min 1152921504606846976Max 1152921504606847075/);
  await sees(card("score"), /Present 100%Min 4Max 99Mean 51\.5Std 27\.7113NaN 4/);
  await card("score").getByRole("img", { name: "Histogram of score" }).hover();
  await sees(card("score"), /\d+ to \d+: 2/);
  await sees(card("colour"), /Present 75%, 25 missing/);
  assert.deepEqual(await card("colour").getByRole("listitem").allTextContents(), ["red 50", "blue 25"]);
});

viewerTest("shows the same range and mean as tfdata stats, for timestamps and infinities", async (viewer) => {
  const file = await tfRecordFile(
    [0, 1, 2, 3].map((index) => ({
      time: 1700012345n + BigInt(index),
      large: 2000000003n + BigInt(index),
      loss: Float32Array.of(index === 3 ? Infinity : index + 0.1),
    })),
  );
  const card = await showStatistics(viewer, file);
  const printed = String(
    execFileSync(process.execPath, [join(root, "dist/cli.js"), "stats", "-"], { input: file.buffer }),
  );
  const expected = {
    time: ["1700012345", "1700012348", "1700012346.5"],
    large: ["2000000003", "2000000006", "2000000004.5"],
    loss: ["0.1", "Infinity", "Infinity"],
  };
  for (const [name, figures] of Object.entries(expected)) {
    assert.deepEqual((await card(name).getByRole("definition").allTextContents()).slice(1, 4), figures);
    assert.deepEqual(
      printed
        .split("\n")
        .find((line) => line.startsWith(name))
        .split(/ +/)
        .slice(4, 7),
      figures,
    );
  }
});

viewerTest("lists the most common string among many distinct ones, however long it is", async (viewer) => {
  const long = "long ".repeat(200);
  const rows = Array.from({ length: 30_000 }, (_, index) => ({
    word: index % 5000 === 4999 ? "common" : `word ${index}`,
    ...(index < 5 && { essay: long + (index < 3 ? "a" : "b") }),
  }));
  const card = await showStatistics(viewer, await tfRecordFile(rows));
  await sees(card("word").getByRole("listitem").first(), "common 6");
  await sees(card("word"), /Distinct 29,995/);
  await sees(card("essay").getByRole("list"), /^long .*… 3long .*… 2$/);
});
