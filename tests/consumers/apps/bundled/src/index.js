import { TensorSpecProto, TfDataError, open } from "tfdata-wasm";
import { fromText, toText } from "tfdata-wasm/text";
import { exercise } from "../../exercise.js";
import { onFile } from "../../page.js";

onFile((file) => exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, file));
