import { TensorSpecProto, TfDataError, open } from "/node_modules/tfdata-wasm/dist/index.js";
import { fromText, toText } from "/node_modules/tfdata-wasm/dist/text.js";
import { exercise } from "../exercise.js";

self.onmessage = ({ data }) =>
  exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, data).catch(String).then(postMessage);
