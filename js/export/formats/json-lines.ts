// Writes each element as one line of JSON.
import { isRecordType } from "../../dataset/options.js";
import { JsonWriter } from "../json-writer.js";
import { type ExportFormat, hasFeatures, mayHaveFeatures } from "../types.js";
import { Utf8Output } from "../utf8-output.js";

export const jsonLines: ExportFormat = (dataset) => {
  const output = new Utf8Output();
  const json = new JsonWriter(output, {
    tagEmptyFeatures: mayHaveFeatures(dataset),
    sortKeys: hasFeatures(dataset),
    isMessage: isRecordType(dataset.records),
  });
  const spec = dataset.spec ?? undefined;
  return output.writeAll(dataset, (element) => {
    json.value(element, spec);
    output.text("\n");
  });
};
