const { TensorSpecProto, TfDataError, open } = require("tfdata-wasm");
const { fromText, toText } = require("tfdata-wasm/text");
const { exercise } = require("../exercise.js");

exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, process.argv[2]).then(console.log);
