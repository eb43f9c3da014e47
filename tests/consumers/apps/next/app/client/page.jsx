"use client";
import { useEffect } from "react";
import { TensorSpecProto, TfDataError, open } from "tfdata-wasm";
import { fromText, toText } from "tfdata-wasm/text";
import { exercise } from "../../../exercise.js";
import { onFile } from "../../../page.js";

export default function ClientPage() {
  useEffect(() => onFile((file) => exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, file)), []);
  return null;
}
