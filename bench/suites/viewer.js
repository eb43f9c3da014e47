// The viewer on large files in Chromium: the wait for the first rows, the page's stalls, and the browser's memory.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { ensureChromium } from "../../scripts/tools/browsers.js";
import { marked, megabytes, milliseconds, printTable } from "../harness/report.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Browser} Browser */

const STATISTICS_MS = 15_000;

/**
 * Examples of about half a kilobyte. TFRecord files join end to end, so one block is written many times.
 * @param {import("../harness/bench.js").Bench} bench
 * @param {number} size
 */
async function writeFile(bench, size) {
  const { toTfRecord } = await import(pathToFileURL(bench.resolve()).href);
  const rows = Array.from({ length: 10_000 }, (_, id) => ({
    id: BigInt(id),
    label: `class ${id % 17}`,
    embedding: Float32Array.from({ length: 100 }, Math.random),
  }));
  const block = new Uint8Array(await new Response(toTfRecord(rows)).arrayBuffer());
  const path = join(bench.scratch, `viewer-${size}.tfrecord`);
  for (let written = 0; written < size; written += block.length) appendFileSync(path, block);
  return path;
}

/**
 * The private resident memory of the page's process, workers included. Only Linux tells it.
 * @param {Browser} browser
 */
async function watchMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const files = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => `/proc/${id}/status`);
  const bytesIn = (/** @type {string} */ file) =>
    Number(/RssAnon:\s*(\d+)/.exec(readFileSync(file, "utf8"))?.[1]) * 1024;
  const samples = /** @type {number[]} */ ([]);
  const timer = setInterval(() => samples.push(...files.filter(existsSync).map(bytesIn)), 100).unref();
  return () => (clearInterval(timer), samples.length ? Math.max(...samples) : NaN);
}

/** Runs in the page: notes when a file is picked, when its first row shows, and the longest time between frames. */
function instrument() {
  const { dataset: notes } = document.documentElement;
  let [picked, last] = [NaN, NaN];
  addEventListener("change", () => (picked ||= performance.now()), true);
  const onFrame = () => {
    const now = performance.now();
    if (notes.firstRows) notes.stall = String(Math.max(Number(notes.stall ?? 0), now - last));
    else if (document.querySelector("[role=gridcell]")) notes.firstRows = String(now - picked);
    last = now;
    requestAnimationFrame(onFrame);
  };
  onFrame();
}

/**
 * Scrolls and types, as long as a pass is under way.
 * @param {Page} page
 */
async function fidget(page, limitMs = Infinity) {
  const end = performance.now() + limitMs;
  while (performance.now() < end && (await page.getByRole("progressbar").count())) {
    await page.mouse.wheel(0, 400);
    await page.keyboard.type("1");
    await page.keyboard.press("Backspace");
    await page.waitForTimeout(100);
  }
}

/**
 * @param {string} url
 * @param {string} path
 */
async function visit(url, path) {
  const browser = await chromium.launch({ executablePath: ensureChromium() });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(300_000);
    await page.goto(url);
    await page.evaluate(instrument);
    const peakMemory = await watchMemory(browser);
    const seconds = async (/** @type {() => Promise<unknown>} */ action) => {
      const started = performance.now();
      await action();
      return (performance.now() - started) / 1e3;
    };
    const counted = await seconds(async () => {
      await page.getByLabel("Open files").setInputFiles(path);
      await page.getByRole("gridcell").first().hover();
      await page.getByLabel("Jump to index").focus();
      await fidget(page);
    });
    const lastRow = await seconds(async () => {
      await page.getByRole("grid").press("End");
      await page.locator('[aria-selected="true"][aria-busy="false"]').waitFor();
    });
    await page.getByRole("tab", { name: "Statistics" }).click();
    await page.getByLabel("Find a field").focus();
    const judging = await seconds(() => fidget(page, STATISTICS_MS));
    const status = await page.getByText(/^(Reading…|3 fields over) \d/).textContent();
    const statistics = judging / Number(/([\d,]+) element/.exec(status ?? "")?.[1].replaceAll(",", ""));
    const notes = await page.evaluate(() => ({ ...document.documentElement.dataset }));
    const [firstRows, stall] = [Number(notes.firstRows) / 1e3, Number(notes.stall) / 1e3];
    return { firstRows, counted, lastRow, statistics, stall, memory: peakMemory() };
  } finally {
    await browser.close();
  }
}

/** @param {import("../harness/bench.js").Bench} bench */
export async function run(bench) {
  const server = spawn(process.execPath, [join(bench.packageFolder, "dist/cli.js"), "view", "--port=0", "--no-open"]);
  const rows = [];
  try {
    const [url] = /http\S+/.exec(String(await once(server.stdout, "data"))) ?? [""];
    for (const size of [1e8, 1e9, 4e9]) {
      const path = await writeFile(bench, size);
      const visits = /** @type {Awaited<ReturnType<typeof visit>>[]} */ ([]);
      for (let round = 0; round < bench.rounds; round++) visits.push(await visit(url, path));
      const best = (/** @type {keyof (typeof visits)[0]} */ key) => Math.min(...visits.map((figures) => figures[key]));
      rows.push([
        megabytes(statSync(path).size),
        marked(milliseconds(best("firstRows")), best("firstRows") > 1),
        ...[best("counted"), best("lastRow"), best("stall")].map(milliseconds),
        `${(best("statistics") * 1e6).toFixed(1)} µs`,
        megabytes(Math.max(...visits.map(({ memory }) => memory))),
      ]);
    }
  } finally {
    server.kill();
  }
  printTable(
    "The viewer in Chromium, scrolled and typed in while it reads",
    [
      "file",
      "first rows (target: 1 s)",
      "count",
      "then the last row",
      "longest frame",
      "statistics, an element",
      "peak memory",
    ],
    rows,
  );
}
