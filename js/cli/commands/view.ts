import type { Command } from "commander";
import { BAD_INPUT, CommandError } from "../exit.js";
import { HEADER, examples, wholeNumber } from "../options.js";
import { sharedDataset } from "../shared-dataset.js";
import { log } from "../terminal.js";

const USUAL_PORT = 8733;

export function addView(program: Command): void {
  program
    .command("view")
    .description("open the viewer in a browser")
    .argument("[path...]", "a file, a folder, a pattern, a URL or a bucket address to show")
    .option(...HEADER)
    .option("--port <n>", `0 picks a free one (default: ${USUAL_PORT} if it is free)`, wholeNumber(0, 65535))
    .option("--no-open", "only print the URL")
    .addHelpText("after", examples("tfdata view runs/train", "tfdata view --port 0 --no-open"))
    .action(view);
}

async function view(
  paths: string[],
  options: { port?: number; open: boolean; header?: [string, string][] },
): Promise<void> {
  const dataset = paths.length === 0 ? undefined : await sharedDataset(paths, options.header);
  const { serveViewer } = await import("../server.js");
  const url = await serveViewer(options.port ?? USUAL_PORT, dataset).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EADDRINUSE") throw error;
    if (options.port === undefined) return serveViewer(0, dataset);
    throw new CommandError(BAD_INPUT, `port ${options.port} is in use: choose another, or --port 0 for any free one`);
  });
  process.stdout.write(`${url}\n`);
  log("note", "the viewer is served to this machine only; Ctrl-C stops it");
  if (options.open) await openBrowser(url);
}

async function openBrowser(url: string): Promise<void> {
  const failed = (): void => log("warning", "no browser could be started: open the URL yourself");
  const { default: open } = await import("open");
  await open(url).then((browser) => browser.on("error", failed), failed);
}
