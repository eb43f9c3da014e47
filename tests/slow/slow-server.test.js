import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { start } from "../support/command.js";
import { serveFiles } from "../support/file-server.js";

test("the command warns of a server that does not answer", async (t) => {
  const { url } = await serveFiles(t, {}, { intercept: () => true });
  const child = start(["count", `${url}data`]);
  t.after(() => child.kill());
  assert.match(String((await once(child.stderr, "data"))[0]), /^warning: 127\.0\.0\.1:\d+ has not answered/);
});
