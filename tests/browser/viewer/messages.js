import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { datasetCase } from "../../support/corpus.js";
import { sees } from "../../support/viewer.js";
import { viewerTest } from "./shared.js";

const SPEC = JSON.parse(
  readFileSync(new URL("../../fixtures/messages/spec-every-field.json", import.meta.url), "utf8"),
);

viewerTest("guesses each sample message's type, and opens what it packs", async (viewer) => {
  const shown = {
    TensorSpecProto: /name "image".*size 224/,
    CompressedElement: /Tensors.*float32 \[24, 32\].*a ripple/,
    CompressedComponentMetadata: /uncompressedBytes \[5, 12, 300\]/,
    DistributedSnapshotMetadata: /Spec.*image uint8 \[224, 224, 3\]/,
    GraphTransferNodeOutputInfo: /nodeId 42/,
  };
  for (const [name, text] of Object.entries(shown)) {
    await viewer.sample(name);
    assert.equal((await viewer.page.getByLabel("Message type").inputValue()).split(".").at(-1), name);
    await sees(viewer.page.getByRole("main"), text);
    await viewer.button("Close file").click();
  }
});

viewerTest("shows a message as Google's protobuf prints it, and as another type", async (viewer) => {
  const { page } = viewer;
  await viewer.open({ name: "blob", buffer: Buffer.from(SPEC.hex, "hex") });
  await viewer.tab("Text");
  assert.equal((await page.getByRole("textbox", { name: "Text format" }).inputValue()).trim(), SPEC.text.trim());
  await viewer.tab("JSON");
  assert.deepEqual(JSON.parse(await page.locator("pre").textContent()), SPEC.json);
  await page.getByLabel("Message type").selectOption("tensorflow.NoneValue");
  await viewer.tab("Tree");
  await sees(page.getByRole("tabpanel"), /^\$unknown/);
});

viewerTest("lights a field and its bytes together, from either side", async (viewer) => {
  const { page } = viewer;
  await viewer.paste("0a 01 78  12 04 12 02 08 07  18 04");
  await page.getByLabel("Message type").selectOption("tensorflow.TensorSpecProto");
  await viewer.tab("Wire");
  const bytes = page.getByRole("group", { name: "Bytes in hex" });
  const fields = page.getByRole("listbox", { name: "Fields on the wire" });
  const lit = async () => (await bytes.getByRole("mark").allTextContents()).join("").trim();
  await fields.getByRole("option", { name: /dim/ }).hover();
  assert.equal(await lit(), "12 02 08 07");
  await fields.press("ArrowDown");
  assert.equal(await lit(), "08 07");
  await bytes.getByText("18").hover();
  await sees(fields.getByRole("option", { selected: true }), "3 dtype DT_UINT8 varint");
});

viewerTest("turns edited text into bytes, and says where it does not parse", async (viewer) => {
  await viewer.sample("TensorSpecProto");
  await viewer.tab("Text");
  const editor = viewer.page.getByRole("textbox", { name: "Text format" });
  await editor.fill('name: "x"\ndtipe: DT_UINT8');
  await sees(viewer.alert, /dtipe/);
  await editor.fill('name: "x"\ndtype: DT_UINT8');
  assert.equal((await viewer.download(viewer.button("Download bytes"))).bytes.toString("hex"), "0a01781804");
  await viewer.button("Undo edits").click();
  await viewer.tab("Tree");
  await sees(viewer.page.getByRole("tabpanel"), /name "image"/);
});

viewerTest("shows the spec in a distributed snapshot's text metadata", async (viewer) => {
  const { path, spec } = datasetCase("distributed-none");
  await viewer.open(join(path, "snapshot.metadata"));
  await sees(viewer.page.getByRole("region", { name: "Spec" }), new RegExp(spec.dtype));
  await sees(viewer.page.getByRole("status"), /Open the folder/);
});

viewerTest("shows the readable part of a cut message on request", async (viewer) => {
  await viewer.paste("0a 01 78 12 09 12");
  await viewer.button("Inspect its bytes as a message").click();
  await viewer.tab("Wire");
  await sees(viewer.page.getByRole("listbox"), /"x"/);
  await sees(viewer.alert, /truncated/);
});
