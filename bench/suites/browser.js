// The same workloads from picked files in Chromium, beside Node.
import { statSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { ensureChromium } from "../../scripts/tools/browsers.js";
import { geometricMean, marked, milliseconds, printTable, times } from "../harness/report.js";

/** Playwright answers every request itself, so nothing need listen here. */
const ORIGIN = "http://localhost";
const PAGE = `<!doctype html><input id="file" type="file" /><input id="folder" type="file" webkitdirectory />`;

/**
 * Runs in the page: the best of two passes, in seconds.
 * @param {HTMLInputElement} input
 * @param {number} batchSize
 */
async function timeInPage(input, batchSize) {
  const [tfdata, { batches }] = await Promise.all(["/dist/index.js", "/ours.js"].map((url) => import(url)));
  let best = Infinity;
  for (let pass = 0; pass < 2; pass++) {
    const started = performance.now();
    await batches(tfdata, input.files, batchSize);
    best = Math.min(best, (performance.now() - started) / 1e3);
  }
  return best;
}

/** @param {import("../harness/bench.js").Bench} bench */
export async function run(bench) {
  const results = bench.workloads().map((workload) => ({ ...workload, inNode: Infinity, inChromium: Infinity }));
  const browser = await chromium.launch({ executablePath: ensureChromium() });
  try {
    const page = await browser.newPage();
    await page.route("**/*", (route) => route.abort());
    await page.route(`${ORIGIN}/`, (route) => route.fulfill({ contentType: "text/html", body: PAGE }));
    await page.route(`${ORIGIN}/ours.js`, (route) =>
      route.fulfill({ path: join(import.meta.dirname, "../jobs/ours.js") }),
    );
    await page.route(`${ORIGIN}/dist/**`, (route, request) =>
      route.fulfill({ path: join(bench.packageFolder, new URL(request.url()).pathname) }),
    );
    for (let round = 0; round < bench.rounds; round++) {
      for (const result of results) {
        const { path, batchSize } = result;
        await page.goto(ORIGIN);
        const input = page.locator(statSync(path).isFile() ? "#file" : "#folder");
        await input.setInputFiles(path);
        result.inChromium = Math.min(result.inChromium, await input.evaluate(timeInPage, batchSize));
        const { seconds } = bench.measure({ module: "jobs/ours.js", name: "batches", args: [path, batchSize] });
        result.inNode = Math.min(result.inNode, seconds);
      }
    }
  } finally {
    await browser.close();
  }
  const ratios = results.map(({ inNode, inChromium }) => inChromium / inNode);
  printTable(
    `\`batches()\` from a \`File\` in Chromium ${browser.version()}`,
    ["workload", "Chromium", "Node", "as long (target: 2× at most)"],
    [
      ...results.map(({ name, inChromium, inNode }, row) => [
        name,
        milliseconds(inChromium),
        milliseconds(inNode),
        marked(times(ratios[row]), ratios[row] > 2),
      ]),
      ["**geometric mean**", "", "", times(geometricMean(ratios))],
    ],
  );
}
