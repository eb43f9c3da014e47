import { TensorSpecProto, TfDataError, open } from "tfdata-wasm";
import { fromText, toText } from "tfdata-wasm/text";
import { exercise } from "../../exercise.js";

export const dynamic = "force-dynamic";

export default async function ServerPage() {
  return (
    <output>{await exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, process.env.DATASET)}</output>
  );
}
