import type { Command } from "commander";
import type { ErrorCode, Verification } from "tfdata-wasm";
import { BAD_INPUT, isTfDataError } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, openDataset, sourceOf, withReadingOptions, withWarnings } from "../input.js";
import { PATHS, examples } from "../options.js";
import { describeProblem, redactProblem } from "../problems.js";
import { print, printJson } from "../stdout.js";
import { colorsFor, printable, log } from "../terminal.js";

const DAMAGE: ErrorCode[] = ["truncated", "checksum", "malformed", "incomplete"];

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .description("read every byte, and list every problem")
    .argument(...PATHS)
    .option("--json", "print JSON");
  withReadingOptions(command)
    .addHelpText("after", examples("tfdata verify runs/train", "tfdata verify --json 'train-*' | jq .problems"))
    .action(async (paths: string[], flags: ReadingFlags & { json?: boolean }) => {
      const result = await verify(paths, flags);
      if (!result.ok) process.exitCode = BAD_INPUT;
      if (flags.json) printJson({ ...result, problems: result.problems.map(redactProblem) });
      else printReport(result);
    });
}

async function verify(paths: string[], flags: ReadingFlags): Promise<Verification> {
  try {
    const dataset = await openDataset(sourceOf(paths), { ...flags, skipDamage: true });
    return await withWarnings(dataset, () => dataset.verify());
  } catch (error) {
    // Damage that prevents opening the dataset is reported like any other damage.
    if (!isTfDataError(error) || !DAMAGE.includes(error.code)) throw error;
    const { code, message, reason, advice, path, offset, record } = error;
    return { ok: false, count: 0, problems: [{ code, message, reason, advice, path, offset, record }] };
  }
}

function printReport({ ok, count, problems }: Verification): void {
  const { green, red } = colorsFor(process.stdout);
  for (const problem of problems) print(`${red(`${problem.code}:`)} ${printable(describeProblem(problem))}`);
  if (ok) return print(`${green("ok:")} ${pluralize(count, "element")}`);
  print(`${red("damaged:")} ${pluralize(problems.length, "problem")}, ${pluralize(count, "intact element")}`);
  if (count > 0) log("note", "tfdata repair PATH OUT saves the intact elements");
}
