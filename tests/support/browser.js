// Real browsers, and a server on loopback for them to load from.
import { once } from "node:events";
import { createServer } from "node:http";
import { chromium, firefox } from "playwright-core";
import send from "send";
import { root } from "../../scripts/shell.js";
import { ensureChromium, ensureFirefox } from "../../scripts/tools/browsers.js";

/**
 * A headless Playwright `Browser`, "chromium" or "firefox"; close it when done. Only CI installs Firefox, so tests
 * that ask for it belong in tests/slow.
 */
export function launchBrowser(name = "chromium") {
  if (name === "chromium") return chromium.launch({ executablePath: ensureChromium() });
  // This channel speaks WebDriver BiDi to an ordinary Firefox, not to Playwright's patched one.
  // Playwright is pinned to 1.63 for it: later ones send a command that Firefox 157 does not know.
  if (name === "firefox") return firefox.launch({ channel: "moz-firefox", executablePath: ensureFirefox() });
  throw new Error(`no such browser: ${name}`);
}

/** Answers requests on loopback with `handler`. Gives `{ url, close }`; the URL ends in a slash. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** Serves a folder, with ranges. `headers` go on every answer, and `pages` and `scripts` map more paths to their text. */
export function serveFolder(folder, { headers = {}, pages = {}, scripts = {} } = {}) {
  return listen((request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    response.setHeaders(new Headers(headers));
    if (pathname in pages) response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(pages[pathname]);
    else if (pathname in scripts) response.writeHead(200, { "content-type": "text/javascript" }).end(scripts[pathname]);
    else send(request, pathname, { root: folder, dotfiles: "allow" }).pipe(response);
  });
}

const LIBRARY_PAGE = `<!doctype html>
<script type="importmap">
  { "imports": { "tfdata-wasm": "/dist/index.js", "tfdata-wasm/slim": "/dist/slim.js", "tfdata-wasm/text": "/dist/text.js" } }
</script>`;

/**
 * An empty page in which `await import("tfdata-wasm")` gives the built package, and from which the checkout can be
 * fetched (`/tests/fixtures/…`). Gives `{ page, url, close }`.
 */
export async function openLibraryPage(browserName = "chromium") {
  const browser = await launchBrowser(browserName);
  const server = await serveFolder(root, { pages: { "/": LIBRARY_PAGE } });
  const page = await browser.newPage();
  await page.goto(server.url);
  return { page, url: server.url, close: () => Promise.all([browser.close(), server.close()]) };
}
