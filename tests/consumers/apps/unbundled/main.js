import { TensorSpecProto, TfDataError, open } from "/node_modules/tfdata-wasm/dist/index.js";
import { fromText, toText } from "/node_modules/tfdata-wasm/dist/text.js";
import { exercise } from "../exercise.js";
import { onFile } from "../page.js";

onFile((file) => exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, file));
