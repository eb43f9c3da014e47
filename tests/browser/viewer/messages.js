import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { datasetCase } from "../../support/corpus.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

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
  await sees(viewer.page.getByRole("status"), /Open folder/);
});

viewerTest("says where a cut message ends, and shows what was readable", async (viewer) => {
  await viewer.paste(String.raw`bytearray(b'\n\x05image\x12\t\x12')`);
  await sees(viewer.page.getByRole("status"), /ends at byte 10/);
  await sees(viewer.page.getByRole("tabpanel"), /"image"/);
});

viewerTest("opens each of the manual's examples, and the placeholder, as a message", async (viewer) => {
  const manual = readFileSync(new URL("../../../docs/viewer.md", import.meta.url), "utf8");
  const row = manual.split("\n").find((line) => line.startsWith("| **Paste hex or base64**"));
  const examples = Array.from(row.matchAll(/`(.+?)`/g), ([, text]) => text);
  assert.equal(examples.length, 4);
  for (const text of examples) {
    await viewer.paste(text);
    assert.equal((await viewer.download(viewer.button("Download bytes"))).bytes.toString("hex"), "0a0178");
    await viewer.button("Close file").click();
  }
  await viewer.paste(await viewer.page.getByLabel("Paste hex or base64").getAttribute("placeholder"));
  assert.equal(await viewer.page.getByLabel("Message type").inputValue(), "tensorflow.TensorSpecProto");
});

viewerTest("switches between reading bytes as a dataset and as a message", async (viewer) => {
  await viewer.open(await tfRecordFile([{ id: 1n }]));
  await viewer.button("Read as a message").click();
  await viewer.button("Read as a dataset").click();
  assert.deepEqual(await viewer.cells(0), ["1"]);
});

async function editText(viewer, change) {
  await viewer.tab("Text");
  const editor = viewer.page.getByRole("textbox", { name: "Text format" });
  await editor.fill(change(await editor.inputValue()));
  return editor;
}

viewerTest("keeps unknown fields through an edit, or says that it cannot", async (viewer) => {
  const rest = "12141209082012056261746368120308e0011202080318017a066b6565706d65";
  await viewer.paste(`0a05696d616765${rest}`);
  await editText(viewer, (text) => text.replace('"image"', '"x"'));
  assert.equal((await viewer.download(viewer.button("Download bytes"))).bytes.toString("hex"), `0a0178${rest}`);
  await viewer.button("Close file").click();

  // A dimension of size 7 has the unknown field 15.
  await viewer.paste("0a05696d616765 1206 1204 0807 7801 1804");
  await viewer.page.getByLabel("Message type").selectOption("tensorflow.TensorSpecProto");
  await sees(viewer.page.getByRole("tabpanel"), /size 7/);
  await editText(viewer, (text) => text.replace("size: 7", "size: 8"));
  const { bytes } = await viewer.download(viewer.button("Download bytes"));
  assert.equal(bytes.toString("hex"), "0a05696d61676512061204080878011804");
  await editText(viewer, () => 'name: "image"');
  await sees(viewer.page.getByRole("status"), /no place for field 15 in shape\.dim/);
  await viewer.button("Undo edits").click();
});

viewerTest("keeps typed text, numbers its lines, and asks before discarding it", async (viewer) => {
  const { page } = viewer;
  const typed = 'name: "x"\nwrong: 1';
  await viewer.sample("TensorSpecProto");
  const editor = await editText(viewer, () => typed);
  await sees(viewer.alert, /line 2/);
  assert.equal(await page.locator(".line-numbers").textContent(), "1\n2");
  await viewer.tab("Tree");
  await page.getByLabel("Message type").selectOption("tensorflow.TensorProto");
  await viewer.tab("Text");
  assert.equal(await editor.inputValue(), typed);
  await editor.fill("dtype: DT_FLOAT");
  await page.getByRole("tabpanel").getByRole("alert").waitFor({ state: "detached" });

  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await viewer.button("Close file").click();
  await asked;
  assert.equal(await editor.inputValue(), "dtype: DT_FLOAT");
  await viewer.button("Undo edits").click();
});

viewerTest("leaves out the field in which a spec is cut, and the defaults of the fields after it", async (viewer) => {
  await viewer.paste("0a05696d616765121b120b08ffffffffffffffffff011203");
  await viewer.page.getByLabel("Message type").selectOption("tensorflow.TensorSpecProto");
  await sees(viewer.page.getByRole("status"), /The field shape\.dim\[1\] is incomplete/);
  await sees(viewer.page.getByRole("tabpanel"), /dim 1 item.*size -1/);
  assert.doesNotMatch(await viewer.page.getByRole("tabpanel").textContent(), /size 0|DT_INVALID/);
});

viewerTest("finds the bytes in what Python prints", async (viewer) => {
  const literal = String.raw`b'\n\x05image\x12\x04\x12\x02\x08\x03\x18\x01'`;
  for (const text of [
    `${literal},`,
    `<tf.Tensor: shape=(), dtype=string, numpy=${literal}>`,
    `tf.Tensor([${literal}], shape=(1,), dtype=string)`,
    String.raw`spec = (b'\n\x05image'   b"\x12\x04\x12\x02\b\3\x18\x01")`,
  ]) {
    await viewer.paste(text);
    const { bytes } = await viewer.download(viewer.button("Download bytes"));
    assert.equal(bytes.toString("hex"), "0a05696d6167651204120208031801", text);
    await viewer.button("Close file").click();
  }
  await viewer.paste(`[${literal}, ${literal}]`);
  await sees(viewer.alert, /2 bytes literals/);
  await viewer.paste(literal.slice(0, -1));
  await sees(viewer.alert, /closing quote/);
});
