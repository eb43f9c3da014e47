// Sound and episodes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fixture } from "../../support/command.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

const playToEnd = (field) =>
  field.locator("audio").evaluate(async (audio) => {
    await Object.assign(audio, { muted: true, playbackRate: 4 }).play();
    await new Promise((resolve) => (audio.onended = resolve));
  });

viewerTest("plays each format of sound, with its rate, its length and its extension", async (viewer) => {
  const facts = {
    wav: /8,000 Hz, 1 channel, 0\.25 s/,
    flac: /22,050 Hz, 1 channel, 0\.25 s/,
    mp3: /16,000 Hz, 1 channel, 0\.5\d* s/,
    ogg: /11,025 Hz, 1 channel, 0\.5\d* s/,
    opus: /48,000 Hz, 1 channel, 0\.5\d* s/,
  };
  const row = Object.fromEntries(
    Object.keys(facts).map((name) => [name, readFileSync(fixture(`../sounds/tone.${name}`))]),
  );
  await viewer.open(await tfRecordFile([{ ...row, broken: row.wav.subarray(0, 30) }]));
  await viewer.inspect(0);
  for (const [name, text] of Object.entries(facts)) {
    const [field, extension] = [viewer.field(name), name.replace("opus", "ogg")];
    await sees(field, text);
    const saved = await viewer.download(viewer.button(`Download ${extension.toUpperCase()}`, field));
    assert.deepEqual(saved, { name: `element-0-${name}.${extension}`, bytes: row[name] });
  }
  await Promise.all(Object.keys(facts).map((name) => playToEnd(viewer.field(name))));
  await sees(viewer.field("broken"), /cannot play/);
  // The tone has half the full amplitude, in a band of height 2.
  const outline = viewer
    .field("wav")
    .getByRole("img", { name: /^Waveform/ })
    .locator("polygon");
  assert.equal(await outline.evaluate((polygon) => polygon.getBBox().height.toFixed(2)), "1.00");
});

viewerTest("plays the samples of a TFDS sound at their declared rate", async (viewer) => {
  await viewer.open(fixture("../tfds/media/media/1.0.0"));
  await viewer.inspect(0);
  await sees(viewer.field("stereo"), /8,000 Hz, 2 channels/);
  await playToEnd(viewer.field("stereo"));
});

viewerTest("plays a list of steps, with all of the action and all of the instruction", async (viewer) => {
  const instruction = `${"Pick up the cup, and ".repeat(20)}stop.`;
  const action = (step) => Array.from({ length: 7 }, (_, joint) => step + joint / 8 + 0.000123456);
  const steps = [0, 1, 2].map((step) => ({
    action: action(step),
    observation: { instruction },
    ...(step > 0 && { reward: step + 0.5 }),
  }));
  await viewer.open({ name: "episodes.jsonl", buffer: `${JSON.stringify({ steps })}\n` });
  await viewer.inspect(0);
  const player = viewer.page.getByRole("region", { name: "Episode" });
  await sees(player, /1 of 3.*reward None/);
  await player.getByLabel("Step").press("End");
  await sees(player.locator("code"), `[${action(2).join(", ")}]`);
  await sees(player.locator("code"), "2.5");
  await sees(player.locator(".text"), `observation.instruction ${instruction}`);
});

viewerTest("plays each camera of a step that has a list of them", async (viewer) => {
  await viewer.open(fixture("../conversions/two-cameras"));
  await viewer.inspect(0);
  const player = viewer.page.getByRole("region", { name: "Episode" });
  await player.getByRole("img", { name: "cameras[1]" }).waitFor();
  await viewer.button("Play").click();
  await sees(player, /3 of 3.*reward 12/);
});
