import type { Command } from "commander";
import type { Dataset, ErrorCode, Problem, Verification } from "tfdata-wasm";
import { BAD_INPUT, isTfDataError } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, openDataset, sourceOf, withReadingOptions, withWarnings } from "../input.js";
import { withJobsOption } from "../jobs.js";
import { PATHS, examples } from "../options.js";
import { describeProblem, redactProblem } from "../problems.js";
import { type Input, everySplit } from "../splits.js";
import { print, printJson } from "../stdout.js";
import { colorsFor, printable, log } from "../terminal.js";

type VerifyFlags = ReadingFlags & { json?: boolean; pictures?: boolean };
type Result = Verification & { pictures?: number };

const DAMAGE: ErrorCode[] = ["truncated", "checksum", "malformed", "incomplete"];

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .description("read every byte, and list every problem")
    .argument(...PATHS)
    .option("--pictures", "also check that each JPEG and PNG picture is whole")
    .option("--json", "print JSON");
  withReadingOptions(withJobsOption(command))
    .addHelpText("after", examples("tfdata verify runs/train", "tfdata verify --json 'train-*' | jq .problems"))
    .action(async (paths: string[], flags: VerifyFlags) => {
      const result = await verify(paths, flags);
      if (!result.ok) process.exitCode = BAD_INPUT;
      if (flags.json) printJson({ ...result, problems: result.problems.map(redactProblem) });
      else printReport(result);
    });
}

/** Without `--split`, every split is checked. */
async function verify(paths: string[], flags: VerifyFlags): Promise<Result> {
  const results: Result[] = [];
  for (const input of (await everySplit(paths, flags).catch((error) => void results.push(asResult(error)))) ?? [])
    results.push(await verifySplit(input).catch(asResult));
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  const pictures = results.flatMap((result) => result.pictures ?? []);
  if (pictures.length > 0 && sum(pictures) === 0 && !flags.json) log("warning", "no JPEG or PNG picture was found");
  return {
    ok: results.every(({ ok }) => ok),
    count: sum(results.map(({ count }) => count)),
    ...(pictures.length > 0 && { pictures: sum(pictures) }),
    problems: results.flatMap(({ problems }) => problems),
  };
}

async function verifySplit({ paths, flags }: Input<VerifyFlags>): Promise<Result> {
  const dataset = await openDataset(sourceOf(paths), { ...flags, skipDamage: true });
  return withWarnings(dataset, () => (flags.pictures ? verifyWithPictures(dataset) : dataset.verify()));
}

/** Damage that prevents opening the dataset is reported like any other damage. */
function asResult(error: unknown): Result {
  if (!isTfDataError(error) || !DAMAGE.includes(error.code)) throw error;
  const { code, message, reason, advice, options, path, offset, record } = error;
  return { ok: false, count: 0, problems: [{ code, message, reason, advice, options, path, offset, record }] };
}

async function verifyWithPictures(dataset: Dataset): Promise<Verification & { pictures: number }> {
  const { verifyPictures } = await import("tfdata-wasm/pictures");
  // A stream can be read only once, so the pass over its pictures must find the other damage too.
  const records = dataset.isStream ? undefined : await dataset.verify();
  const { pictures, problems: broken } = await verifyPictures(dataset);
  // The dataset's list is emptied, so that the damage is not also printed as skipped.
  const skipped = (dataset.problems as Problem[]).splice(0);
  // Verifying a folder of pictures has found the broken ones already.
  const damage = (records?.problems ?? skipped).filter(({ reason }) => reason !== "broken-picture");
  const problems = [...damage, ...broken];
  return { ok: problems.length === 0, count: records?.count ?? (await dataset.count()), pictures, problems };
}

function isDamage({ code, reason }: Problem): boolean {
  return DAMAGE.includes(code) && reason !== "wrong-record-kind";
}

function printReport({ ok, count, problems, pictures }: Result): void {
  const { green, red } = colorsFor(process.stdout);
  for (const problem of problems) print(`${red(`${problem.code}:`)} ${printable(describeProblem(problem))}`);
  if (ok)
    return print(
      `${green("ok:")} ${pluralize(count, "element")}${pictures ? `, ${pluralize(pictures, "picture")}` : ""}`,
    );
  if (!problems.some(isDamage)) {
    // A repair copies such records as they are, so it would not help.
    const counts = `${pluralize(problems.length, "problem")}, ${pluralize(count, "readable element")}`;
    return print(`${red("not damaged, but not all readable:")} ${counts}`);
  }
  print(`${red("damaged:")} ${pluralize(problems.length, "problem")}, ${pluralize(count, "intact element")}`);
  if (problems.some(({ reason }) => reason === "broken-picture")) {
    log("note", "tfdata convert PATH OUT --where '$index != N' leaves out the element at index N");
  } else if (count > 0) log("note", "tfdata repair PATH OUT saves the intact elements");
}
