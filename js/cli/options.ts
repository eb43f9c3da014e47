// Arguments and help that several commands share.
import { InvalidArgumentError } from "commander";

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    const range =
      most < Number.MAX_SAFE_INTEGER ? ` from ${least} to ${most}` : least >= 0 ? `, at least ${least}` : "";
    throw new InvalidArgumentError(`It must be a whole number${range}.`);
  };
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
