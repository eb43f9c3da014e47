// Reads from a real S3 server, which checks signatures, and from a Cloud Storage emulator. Both listen on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { AwsClient } from "aws4fetch";
import { open } from "tfdata-wasm";
import { listen } from "../support/browser.js";
import { fixture, output, scratchFolder } from "../support/command.js";
import { datasetCase, digestOf, expectedDigest, inMemory, linesOf } from "../support/corpus.js";
import { numberedRecords, numbersIn, range } from "../support/numbered.js";

const SHARDS = 1100;
const ODD_NAME = "odd/a b+c%20&é=#?.tfrecord";
const saved = datasetCase("save-three-shards");
const tfds = fixture("../tfds/episodes");
const under = (prefix, path) => [...inMemory(path)].map(([name, bytes]) => [`${prefix}/${name}`, bytes]);
const pad = (number) => String(number).padStart(5, "0");
const OBJECTS = [
  ...under("saved", saved.path),
  ...under("tfds", tfds),
  ...range(SHARDS).map((at) => [`many/train-${pad(at)}-of-${pad(SHARDS)}`, numberedRecords(1, { first: at })]),
  [ODD_NAME, numberedRecords(2)],
  ["large", numberedRecords(12_000)],
];

async function freePorts(count) {
  const servers = await Promise.all(range(count).map(() => listen(() => {})));
  await Promise.all(servers.map(({ close }) => close()));
  return servers.map(({ url }) => new URL(url).port);
}

const children = [];
after(() => children.forEach((child) => child.kill("SIGKILL")));

/** A server refuses requests for a while after it has started. */
async function untilAccepted(send) {
  for (const end = Date.now() + 90_000; ; await delay(200)) {
    const response = await send().catch((error) => new Response(error.message, { status: 500 }));
    const text = await response.text();
    if (response.ok) return;
    assert.ok(Date.now() < end, text);
  }
}

async function startS3(folder) {
  const keys = { accessKey: "test-key", secretKey: "test-secret" };
  const identities = [{ name: "test", credentials: [keys], actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const ports = await freePorts(8);
  const portFlags = ["s3", "master", "volume", "filer"].flatMap((part, at) => [
    `-${part}.port=${ports[at]}`,
    `-${part}.port.grpc=${ports[at + 4]}`,
  ]);
  const flags = [
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    `-dir=${folder}`,
    "-master.volumeSizeLimitMB=64",
    "-master.telemetry=false",
    "-s3.port.iceberg=0",
  ];
  children.push(
    spawn(process.env.WEED, ["server", "-s3", "-s3.config=s3.json", ...flags, ...portFlags], {
      cwd: folder,
      stdio: "ignore",
    }),
  );
  const url = `http://127.0.0.1:${ports[0]}`;
  Object.assign(process.env, {
    AWS_ENDPOINT_URL_S3: url,
    AWS_ACCESS_KEY_ID: keys.accessKey,
    AWS_SECRET_ACCESS_KEY: keys.secretKey,
  });
  const client = new AwsClient({
    accessKeyId: keys.accessKey,
    secretAccessKey: keys.secretKey,
    service: "s3",
    region: "us-east-1",
    retries: 0,
  });
  const put = (path, body) => untilAccepted(() => client.fetch(`${url}/${path}`, { method: "PUT", body }));
  await put("data");
  return (key, bytes) => put(`data/${key.split("/").map(encodeURIComponent).join("/")}`, bytes);
}

async function startCloudStorage(folder) {
  const [port] = await freePorts(1);
  const args = [
    "-m",
    "gcp_storage_emulator",
    "start",
    "--host=127.0.0.1",
    `--port=${port}`,
    "--in-memory",
    "--default-bucket=data",
  ];
  children.push(spawn(process.env.TOOLS_PYTHON, args, { cwd: folder, stdio: "ignore" }));
  const url = (process.env.STORAGE_EMULATOR_HOST = `http://127.0.0.1:${port}`);
  const headers = { "content-type": "application/octet-stream" };
  return (key, body) =>
    untilAccepted(() =>
      fetch(`${url}/upload/storage/v1/b/data/o?uploadType=media&name=${encodeURIComponent(key)}`, {
        method: "POST",
        headers,
        body,
      }),
    );
}

for (const [scheme, startServer] of Object.entries({ s3: startS3, gs: startCloudStorage })) {
  const folder = scratchFolder();
  const root = `${scheme}://data`;
  describe(`${scheme}://`, () => {
    before(async () => {
      const upload = await startServer(folder);
      for (const [key, bytes] of OBJECTS) await upload(key, bytes);
    });

    test("a saved dataset", async () => {
      assert.equal(digestOf(await linesOf(await open(`${root}/saved`))), expectedDigest(saved));
    });

    test("a TFDS folder", async () => {
      const options = { split: "train" };
      assert.deepEqual(await linesOf(await open(`${root}/tfds/`, options)), await linesOf(await open(tfds, options)));
    });

    test("more than 1,000 shards, as a folder and as patterns", async () => {
      for (const key of ["many", "many/train-*", `many/train@${SHARDS}`])
        assert.deepEqual(await numbersIn(`${root}/${key}`), range(SHARDS));
    });

    test("a key with characters that must be escaped", async () => {
      for (const key of [ODD_NAME, "odd", "odd/a b+*"]) assert.deepEqual(await numbersIn(`${root}/${key}`), [0, 1]);
    });

    test("the command copies a large object", async () => {
      await output(["convert", `${root}/large`, "copy.tfrecord"], { cwd: folder, env: process.env });
      assert.ok(readFileSync(join(folder, "copy.tfrecord")).equals(OBJECTS.at(-1)[1]));
    });

    test("what is missing is named", async () => {
      await assert.rejects(open(`${scheme}://other/saved`), { reason: "bucket-not-found" });
      await assert.rejects(open(`${root}/many/test-*`), { reason: "file-not-found", message: /no object matches/ });
    });

    if (scheme !== "s3") return;
    test("wrong and missing credentials are refused", async () => {
      process.env.AWS_SECRET_ACCESS_KEY = "wrong";
      await assert.rejects(open(`${root}/saved`), { reason: "credentials", message: /are wrong/ });
      process.env.AWS_SECRET_ACCESS_KEY = process.env.AWS_ACCESS_KEY_ID = "";
      await assert.rejects(open(`${root}/saved`), { reason: "credentials", message: /No credentials/ });
    });
  });
}
