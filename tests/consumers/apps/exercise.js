// What every consumer does with what it imported: a message, its text form and a dataset.
export async function exercise({ TensorSpecProto, TfDataError, open, fromText, toText }, source) {
  const message = TensorSpecProto.decode(Uint8Array.of(0x0a, 0x01, 0x78, 0x18, 0x01));
  const report = { dtype: message.dtype, count: 0, idSum: 0 };

  for await (const { size, columns } of (await open(source)).batches({ size: 1024 })) {
    report.count += size;
    for (const id of columns.id.values.data) report.idSum += Number(id);
  }

  if (toText) {
    report.text = toText(TensorSpecProto, message);
    try {
      fromText(TensorSpecProto, "name {");
    } catch (error) {
      report.oneErrorClass = error instanceof TfDataError;
    }
  }
  return JSON.stringify(report);
}
