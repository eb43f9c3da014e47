import { TensorSpecProto, TfDataError, open } from "tfdata-wasm";
import { fromText, toText } from "tfdata-wasm/text";
import { exercise } from "../exercise.js";

console.log(await exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, process.argv[2]));
