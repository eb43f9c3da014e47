import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchBrowser, serveFolder } from "../support/browser.js";
import {
  SLIM_REPORT,
  apps,
  assertReport,
  dataset,
  environment,
  execute,
  install,
  installation,
} from "./installation.js";

const STRICTEST_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'";
const bundled = join(apps, "bundled");

let browser;
before(async () => {
  install();
  browser = await launchBrowser();
});
after(() => browser?.close());

async function reportAt(url, { pick = true } = {}) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const failed = new Promise((_, reject) => page.on("pageerror", reject));
  const report = async () => {
    await page.goto(url);
    if (pick) await page.setInputFiles("input", dataset);
    return page.textContent("output");
  };
  return Promise.race([report(), failed]).finally(() => page.close());
}

async function serve(t, folder, options) {
  const { url, close } = await serveFolder(folder, options);
  t.after(close);
  return url;
}

/** Starts a tool's own server for the length of a test, and gives the URL that it prints. */
function startServer(t, [program, ...args], cwd) {
  const server = spawn(program, args, { cwd, env: environment, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  t.after(() => server.kill() && exited);
  return new Promise((resolve, reject) => {
    let printed = "";
    server.stdout.on("data", (text) => {
      const [, url] = /(http:\/\/127\.0\.0\.1:\d+)\D/.exec((printed += text)) ?? [];
      if (url) resolve(url);
    });
    exited.then(() => reject(new Error(`${program} ended:\n${printed}`)), reject);
  });
}

test("a module script, under the strictest content security policy", async (t) => {
  const url = await serve(t, installation, { headers: { "content-security-policy": STRICTEST_POLICY } });
  assertReport(await reportAt(`${url}apps/unbundled/index.html`));
});

test("a policy that forbids WebAssembly is named in the error", async (t) => {
  const url = await serve(t, installation, { headers: { "content-security-policy": "script-src 'self'" } });
  assert.match(await reportAt(`${url}apps/unbundled/index.html`), /^TfDataError: .*add 'wasm-unsafe-eval'/);
});

test("a module worker", async (t) => {
  assertReport(await reportAt(`${await serve(t, installation)}apps/unbundled/worker.html`));
});

test("the slim entry, given a fetch", async (t) => {
  assertReport(await reportAt(`${await serve(t, installation)}apps/unbundled/slim.html`), SLIM_REPORT);
});

test("esbuild", async (t) => {
  execute(["esbuild", "src/index.js", "--bundle", "--minify", "--outfile=dist/main.js"], bundled);
  assertReport(await reportAt(`${await serve(t, bundled)}built.html`));
});

test("webpack", async (t) => {
  execute(["node", "webpack.js"], bundled);
  assertReport(await reportAt(`${await serve(t, bundled)}built.html`));
});

test("Vite: development", async (t) => {
  assertReport(await reportAt(await startServer(t, ["vite", "--host", "127.0.0.1"], bundled)));
});

for (const [title, app] of [
  ["Vite: build", bundled],
  ["Vite: build of a worker", join(apps, "vite-worker")],
]) {
  test(title, async (t) => {
    execute(["vite", "build"], app);
    assertReport(await reportAt(await serve(t, join(app, "dist"))));
  });
}

test("Next.js", async (t) => {
  const app = join(apps, "next");
  execute(["next", "build"], app);
  const url = await startServer(t, ["next", "start", "--hostname", "127.0.0.1", "--port", "0"], app);
  await t.test("a server component", async () => assertReport(await reportAt(url, { pick: false })));
  await t.test("a client component", async () => assertReport(await reportAt(`${url}/client`)));
});
