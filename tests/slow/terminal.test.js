import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { writeTfRecord } from "tfdata-wasm";
import { ending, fixture, scratchFolder, startOnTerminal, tfdata } from "../support/command.js";

const cwd = scratchFolder();
const ESCAPE = "\x1b";
const HOSTILE = "\x1b]0;title\x07\x9b2J\u202e";
const env = { MANY: fixture("tfrecord-gzip/data.tfrecord.gz") };
/** Long work, however fast the machine: the pipe stays full for a while. */
const SLOW_CAT = `"$TFDATA" cat ${'"$MANY" '.repeat(20)} | (head -c 1 && sleep 1 && cat) > /dev/null`;

async function onTerminal(line, more) {
  return (await ending(startOnTerminal(line, { cwd, env: { ...env, ...more } }))).stdout;
}

describe("on a terminal", { concurrency: 2 }, () => {
  before(() => writeTfRecord(join(cwd, "hostile"), [{ [HOSTILE]: HOSTILE }]));

  test("there is colour, but not with NO_COLOR or in a pipe", async () => {
    assert.ok((await onTerminal('"$TFDATA" verify hostile')).includes(`${ESCAPE}[32mok:`));
    assert.equal(await onTerminal('"$TFDATA" verify hostile', { NO_COLOR: "1" }), "ok: 1 element\r\n");
    assert.equal(await onTerminal('"$TFDATA" verify hostile | cat'), "ok: 1 element\r\n");
  });

  test("long work shows a bar with the rate and the time left, and then clears it", async () => {
    const shown = await onTerminal(SLOW_CAT);
    assert.match(shown, /[█░]{20} \d+% {2}[\d.]+ \w?B\/s {2}\d+:\d\d left/);
    assert.match(shown, /\r +\r$/);
  });

  test("there is no bar where standard error is no terminal", async () => {
    assert.equal(await onTerminal(`(${SLOW_CAT}) 2>&1 | cat`), "");
  });

  for (const command of ["info", "info --json", "stats", "head", "cat --format csv"]) {
    test(`${command} shows a file's control characters as escapes`, async () => {
      const shown = await onTerminal(`"$TFDATA" ${command} hostile 2> /dev/null`, { NO_COLOR: "1" });
      assert.match(shown, /^[ -~\r\n]*$/);
      assert.ok(shown.includes("\\u001b]0;title\\u0007\\u009b2J\\u202e"));
    });
  }

  test("CSV in a pipe is exact", async () => {
    assert.ok((await tfdata(["cat", "--format", "csv", "hostile"], { cwd })).stdout.includes(HOSTILE));
  });

  test("binary output is refused", async () => {
    assert.match(await onTerminal('"$TFDATA" convert hostile - --to tfrecord'), /binary/);
  });

  test("Ctrl-C in the middle of writing leaves nothing", async () => {
    const folder = scratchFolder();
    // The trap keeps the shell, and so the terminal, there until the command has ended.
    const line = `trap : INT; yes '{"a":1}' | "$TFDATA" convert - out --to tfrecord`;
    const child = startOnTerminal(line, { cwd: folder });
    let shown = "";
    let during;
    for await (const chunk of child.stdout) {
      shown += chunk;
      if (during || !shown.includes("B/s")) continue;
      during = readdirSync(folder);
      child.stdin.write("\x03");
    }
    assert.equal(during.length, 1);
    assert.deepEqual(readdirSync(folder), []);
  });
});
