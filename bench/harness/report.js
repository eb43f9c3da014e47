// Markdown tables and their figures. A figure that was not measured is `NaN`, and shows as a dash.

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function printTable(title, headings, rows) {
  const widths = headings.map((heading, column) =>
    Math.max(4, heading.length, ...rows.map((row) => row[column].length)),
  );
  /** @param {string[]} cells */
  const line = (cells) =>
    `| ${cells.map((cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]))).join(" | ")} |`;
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (column === 0 ? "-" : ":"));
  console.log(["", `### ${title}`, "", line(headings), line(rule), ...rows.map(line)].join("\n"));
}

/** @param {number} seconds */
export function milliseconds(seconds) {
  return Number.isNaN(seconds) ? "–" : `${(seconds * 1e3).toFixed(seconds < 0.1 ? 1 : 0)} ms`;
}

/** @param {number} bytes */
export function megabytes(bytes) {
  return Number.isNaN(bytes) ? "–" : `${(bytes / 1e6).toFixed(0)} MB`;
}

/**
 * @param {string} figure
 * @param {boolean} missed
 */
export function marked(figure, missed) {
  return missed ? `${figure} (missed)` : figure;
}

/**
 * A ratio, flagged where it falls short of its target.
 * @param {number} ratio
 */
export function times(ratio, target = 0) {
  return Number.isNaN(ratio) ? "–" : marked(`${ratio.toFixed(2)}×`, ratio < target);
}

/**
 * Peak memory, flagged where it passes its target.
 * @param {number} bytes
 */
export function peak(bytes, target = 256e6) {
  return marked(megabytes(bytes), bytes > target);
}

/** @param {number[]} ratios */
export function geometricMean(ratios) {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}
