// Loaded into each thread of the command with --require, to watch the threads or to break the workers.
const fs = require("node:fs");
const { MessagePort, isMainThread } = require("node:worker_threads");

const { READ_LOG, WORKER_FAULT } = process.env;

if (READ_LOG) {
  const { read } = fs;
  fs.read = (...args) => {
    const callback = args.pop();
    read(...args, (error, bytesRead, buffer) => {
      fs.appendFileSync(READ_LOG, `${JSON.stringify({ isMainThread, bytesRead })}\n`);
      callback(error, bytesRead, buffer);
    });
  };
  // `util.promisify` finds the names of the results under a symbol.
  for (const key of Object.getOwnPropertySymbols(read)) fs.read[key] = read[key];
}

if (!isMainThread && WORKER_FAULT === "start") throw new Error("a planted fault");
if (!isMainThread && WORKER_FAULT === "work") {
  // The first replies get through, so that the output has been started.
  const { postMessage } = MessagePort.prototype;
  let replies = 0;
  MessagePort.prototype.postMessage = function (...args) {
    if (args[0]?.kind === "output" && ++replies > 2) throw new Error("a planted fault");
    postMessage.apply(this, args);
  };
}
