// Drives the built viewer as a person would.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { root } from "../../scripts/shell.js";
import { launchBrowser, serveFolder } from "./browser.js";
import { start } from "./command.js";

class Viewer {
  /** The sites that have served the page. One that is being left may still get a request from its own page. */
  sites = [];

  constructor(page, site) {
    this.page = page;
    this.site = site;
    this.table = page.getByRole("grid", { name: "Elements" });
    this.about = page.getByRole("complementary");
    this.alert = page.getByRole("alert");
    this.element = page.getByRole("region", { name: /^Element \d+$/ });
  }

  get site() {
    return this.sites.at(-1);
  }

  set site(url) {
    this.sites.push(url);
  }

  /** Picks a file or a folder by its path, or a file given as `{ name, buffer }`. */
  async open(source) {
    const close = this.button("Close file");
    if (await close.count()) await close.click();
    const isFolder = typeof source === "string" && statSync(source).isDirectory();
    const files = source.buffer ? { mimeType: "", ...source, buffer: Buffer.from(source.buffer) } : source;
    await this.page.getByLabel(isFolder ? "Open folder" : "Open files").setInputFiles(files);
  }

  async paste(text) {
    await this.page.getByLabel("Paste hex or base64").fill(text);
    await this.button("Decode").click();
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  sample(title) {
    return this.page.getByRole("button", { name: new RegExp(`^${title}`) }).click();
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  fact(name) {
    return this.about.locator(`dt:text-is("${name}") + dd`);
  }

  row(index) {
    return this.table.locator(`[aria-rowindex="${index + 2}"][aria-busy="false"]`);
  }

  async cells(index) {
    await this.row(index).waitFor();
    return this.row(index).getByRole("gridcell").allTextContents();
  }

  async inspect(index) {
    await this.row(index).getByRole("rowheader").click();
    await this.page
      .getByRole("region", { name: `Element ${index}`, exact: true })
      .locator(".fields")
      .first()
      .waitFor();
  }

  field(name) {
    return this.page.getByRole("group", { name, exact: true });
  }

  async filter(condition) {
    await this.page.getByLabel("Filter", { exact: true }).fill(condition);
    await this.page.keyboard.press("Enter");
  }

  /** Types a URL on the start page, and opens it. Requests that start with `allowed` are then no fault. */
  async openUrl(url, { token = "", allowed = url } = {}) {
    const close = this.button("Close file");
    if (await close.count()) await close.click();
    this.givenUrl = allowed;
    await this.page.getByLabel("From a URL").fill(url);
    await this.page.getByLabel("Token").fill(token);
    await this.button("Open URL").click();
  }

  /** Runs `tfdata view` until the test ends, and goes to its page. */
  async view(context, paths, options) {
    const command = start(["view", ...[paths].flat(), "--port", "0", "--no-open"], options);
    context.after(() => command.kill());
    const failure = text(command.stderr).then((message) => assert.fail(message));
    const [line] = await Promise.race([once(command.stdout, "data"), failure]);
    this.site = new URL("/", String(line)).href;
    await this.page.goto(String(line).trim());
  }

  async jump(index) {
    await this.page.getByLabel("Jump to index").fill(String(index));
    await this.page.keyboard.press("Enter");
  }

  /** Clicks, and gives the file that the browser saves. */
  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
}

/** Waits until an element's text is the string `expected`, or matches the pattern. */
export async function sees(locator, expected) {
  const pattern = typeof expected === "string" ? new RegExp(`^${expected.replace(/[^\w\s]/g, "\\$&")}$`) : expected;
  try {
    await locator.filter({ hasText: pattern }).first().waitFor();
  } catch {
    assert.fail(`expected ${pattern}, and saw ${JSON.stringify(await locator.allTextContents())}`);
  }
}

async function launch(browserName) {
  const [browser, server] = await Promise.all([launchBrowser(browserName), serveFolder(root)]);
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  return { page, site: server.url, close: () => Promise.all([browser.close(), server.close()]) };
}

/**
 * Gives a `test` whose body gets a `Viewer`, freshly loaded from a sub-path into a tab that all share. Each test also
 * fails on an uncaught error, a breach of the page's policy, or a request to another site.
 */
export function viewerTests(browserName) {
  let shared;
  after(async () => (await shared)?.close());
  return (name, body, viewport = { width: 1280, height: 800 }) =>
    test(name, async (context) => {
      const { page, site } = await (shared ??= launch(browserName));
      const viewer = new Viewer(page, site);
      const faults = [];
      const watchers = Object.entries({
        pageerror: (error) => faults.push(error.stack),
        console: (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()),
        request(request) {
          const url = request.url().replace(/^blob:/, "");
          if (![...viewer.sites, viewer.givenUrl].some((site) => url.startsWith(site)))
            faults.push(`a request for ${url}`);
        },
      });
      await page.setViewportSize(viewport);
      await page.goto("about:blank");
      await page.goto(`${site}dist/viewer/`);
      for (const [event, watcher] of watchers) page.on(event, watcher);
      context.after(() => watchers.forEach(([event, watcher]) => page.off(event, watcher)));
      await body(viewer, context);
      assert.deepEqual(faults, []);
    });
}

/** Opens a case of the corpus, and compares the page with what TensorFlow read from it. */
export async function checkCase(viewer, { path, kind, compression, count, error, elements }) {
  await viewer.open(path);
  if (error) return viewer.alert.first().waitFor();
  if (kind === "compressed-element") {
    assert.equal(await viewer.page.getByLabel("Message type").inputValue(), "tensorflow.data.CompressedElement");
    const tensors = viewer.page.getByRole("region", { name: "Tensors" });
    await tensors.waitFor();
    return assert.equal(await tensors.locator(".scrolls > .fields > .field").count(), elements[0].tuple.length);
  }
  await sees(viewer.fact("Elements"), count.toLocaleString("en-US"));
  assert.deepEqual(
    [await viewer.fact("Kind").textContent(), await viewer.fact("Compression").textContent()],
    [kind, compression],
  );
  if (count === 0) return sees(viewer.page.getByRole("tabpanel"), /no elements/);
  await viewer.inspect(0);
  assert.deepEqual(await viewer.alert.allTextContents(), []);
}
