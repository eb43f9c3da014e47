import { TensorSpecProto, TfDataError, open } from "tfdata-wasm";
import { fromText, toText } from "tfdata-wasm/text";
import { exercise } from "../exercise.js";

self.onmessage = ({ data }) =>
  exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, data).catch(String).then(postMessage);
