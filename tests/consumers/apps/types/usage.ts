import { type Dataset, TensorSpecProto, TfDataError, open, tensor, toPlain, writeTfRecord } from "tfdata-wasm";
import { init } from "tfdata-wasm/slim";
import { toText } from "tfdata-wasm/text";

const message = TensorSpecProto.decode(TensorSpecProto.encode({ name: "x", shape: { dim: [{ size: -1 }] } }));
export const size: bigint | undefined = message.shape?.dim[0].size;
export const text: string = toText(TensorSpecProto, message);
export const codeOf = (error: unknown): string | undefined => (error instanceof TfDataError ? error.code : undefined);

export async function use(response: Response, signal: AbortSignal): Promise<void> {
  await init(response);
  const dataset: Dataset = await open(new Blob([]), { signal });
  for await (const element of dataset) toPlain(element);
  await open([response, response]);
  await writeTfRecord("out.tfrecord", [{ id: tensor([1n]) }]);

  // Were a type to decay to `any`, these would pass.
  // @ts-expect-error: not a source
  await open(1);
  // @ts-expect-error: not a target
  await writeTfRecord(1, []);
  // @ts-expect-error: not a module
  await init(1);
  // @ts-expect-error: not a field
  TensorSpecProto.encode({ nmae: "x" });
}
