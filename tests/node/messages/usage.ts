// Compiled by types.test.js, never run. A line under `@ts-expect-error` that compiles is an error.
import {
  DataType,
  Example,
  type MessageType,
  StructuredValue,
  TensorProto,
  TensorSpecProto,
  type TensorSpecProtoInit,
  messageType,
  open,
} from "tfdata-wasm";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";

const is = <Type>(value: Type): Type => value;

const init: TensorSpecProtoInit = { name: null, shape: { dim: [{ size: 1 }, { size: 2n }, { size: "3" }] }, dtype: 1 };
const spec: TensorSpecProto = TensorSpecProto.decode(TensorSpecProto.encode(init));
TensorSpecProto.merge(spec, new ArrayBuffer(0));
TensorProto.create({ floatVal: new Float32Array(1), tensorContent: new DataView(new ArrayBuffer(0)) });
Example.create({ features: { feature: new Map([["a", { int64List: { value: [1n] } }]]) } });
new Blob([TensorSpecProto.encode(spec)]);

is<bigint | undefined>(spec.shape?.dim[0].size);
is<DataType | number>(spec.dtype);
is<1>(DataType.DT_FLOAT);
is<number>(TensorSpecProto.fieldNumbers.shape);
is<MessageType[]>([TensorSpecProto, messageType("Example")]);
is<TensorSpecProto>(fromText(TensorSpecProto, toText(TensorSpecProto, init)));
is<TensorSpecProto>(fromJson(TensorSpecProto, toJson(TensorSpecProto, spec)));
for await (const record of await open("specs.tfrecord", { records: TensorSpecProto })) is<TensorSpecProto>(record);

// @ts-expect-error: a misspelt field
TensorSpecProto.encode({ nmae: "x" });
// @ts-expect-error: a misspelt field further in
TensorSpecProto.encode({ shape: { dim: [{ sise: 1 }] } });
// @ts-expect-error: no such enum name
TensorSpecProto.encode({ dtype: "DT_FLOAT32" });
// @ts-expect-error: the same, through the other entry
toText(TensorSpecProto, { dtype: "DT_FLOAT32" });
// @ts-expect-error: a string is not bytes
TensorProto.encode({ stringVal: ["x"] });
// @ts-expect-error: a message field may be absent
is<unknown>(spec.shape.dim);
// @ts-expect-error: so may a oneof's member
is<string>(StructuredValue.create().stringValue);
// @ts-expect-error: a 64-bit integer is a bigint
is<number[]>(TensorProto.create().int64Val);
// @ts-expect-error: no such field has a number
is<number>(TensorSpecProto.fieldNumbers.size);
