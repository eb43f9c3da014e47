import type { TypedArray } from "../host-types.js";

/** Any view or buffer stands for its bytes. */
export type BytesInit = ArrayBufferView | ArrayBufferLike;
/** A `number` must be a safe integer, and a string decimal. */
export type Int64Init = bigint | number | string;
export type ListInit<Item> = readonly Item[];
export type NumbersInit<Item> = readonly Item[] | TypedArray | Uint8ClampedArray;
export type MapInit<Item> = Readonly<Record<string, Item>> | ReadonlyMap<string, Item>;

export type FieldType =
  | `${"int" | "uint" | "sint" | "fixed" | "sfixed"}${32 | 64}`
  | "float"
  | "double"
  | "bool"
  | "string"
  | "bytes"
  | "enum"
  | "message";

export interface FieldDescriptor {
  /** As the `.proto` file and the text format spell it. */
  readonly name: string;
  /** The property of a message. */
  readonly jsonName: string;
  readonly number: number;
  /** Of one item, in a list or a map. */
  readonly type: FieldType;
  /** The full name of a message or an enum. */
  readonly typeName?: string;
  /** Whether the property is an array. */
  readonly repeated: boolean;
  /** Set where the property is an object of items by string key. */
  readonly map?: true;
  /** The type of a map's keys, unless that is `string`. In a message they are strings all the same. */
  readonly keyType?: FieldType;
  readonly oneof?: string;
  /** Set for a message that proto2 declares as a `group`. */
  readonly group?: true;
  /** The text of proto2's `default` option. A field that is not set is absent, whatever its default. */
  readonly default?: string;
  /** The descriptor of the type that `typeName` names, if that is a message. It is not enumerable. */
  readonly message?: MessageDescriptor;
}

export interface MessageDescriptor {
  readonly typeName: string;
  /** In number order. */
  readonly fields: readonly FieldDescriptor[];
}

/** The messages of a type that is only known at run time. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- every generated type must fit, as input and as output
export type AnyMessage = Record<string, any>;

/**
 * All that can be done with one type of message. The functions also work apart from the object.
 *
 * A message is plain data, which survives `structuredClone`. A known field that arrives with the wrong wire type is
 * kept as unknown, as by Google's parser. On the way in, a number for a float goes to the nearest float, and every NaN
 * becomes the usual one.
 *
 * For those who come from protobuf-java, a message is its own builder: assign its properties, and `encode` or `create`
 * checks them. Below, `T` is a type and `m` a message.
 *
 * | Java | JavaScript |
 * | --- | --- |
 * | `parseFrom(bytes)`, `parser()` | `T.decode(bytes)` |
 * | `parseFrom(InputStream)` | `T.decode(await new Response(stream).arrayBuffer())` |
 * | `parseDelimitedFrom` | `T.decodeDelimited`, `T.decodeAllDelimited`, `T.decodeStream` |
 * | `toByteArray`, `toByteString`, `writeTo` | `T.encode(m)` |
 * | `writeDelimitedTo` | `T.encodeDelimited(m)` |
 * | `getSerializedSize` | `T.encodedLength(m)` |
 * | `getDefaultInstance`, `newBuilder()`, `clear` | `T.create()` |
 * | `build`, `buildPartial` | `T.create(m)` |
 * | `toBuilder`, `newBuilder(m)`, `clone` | `T.clone(m)` |
 * | `getX`, `getXList`, `getXMap`, `getXOrBuilder` | `m.x`; for a message that may be unset, `m.x ?? X.create()` |
 * | `getXBuilder` | `m.x ??= X.create()` |
 * | `getX(i)`, `getXCount` | `m.x[i]`, `m.x.length` |
 * | `hasX` | `m.x !== undefined` |
 * | `getKindCase` | `T.descriptor.fields.find((f) => f.oneof === "kind" && f.jsonName in m)?.jsonName` |
 * | `getXBytes`, `setXBytes` | `new TextEncoder().encode(m.x)`, `m.x = new TextDecoder().decode(bytes)` |
 * | `getXValue`, `Enum.getNumber` | `DataType[m.x] ?? m.x` |
 * | `setX`, `setXValue`, `setX(i, v)` | `m.x = v`, `m.x[i] = v`. Delete a oneof's other member first |
 * | `addX`, `addAllX`, `removeX(i)` | `m.x.push(v)`, `m.x = m.x.concat(vs)`, `m.x.splice(i, 1)` |
 * | `containsX`, `getXOrDefault`, `putX`, `putAllX`, `removeX(key)` | `Object.hasOwn(m.x, key)`, `m.x[key] ?? d`, `m.x[key] = v`, `Object.assign(m.x, vs)`, `delete m.x[key]` |
 * | `clearX`, `clearField`, `clearOneof` | `delete m.x` |
 * | `mergeFrom`, `mergeX` | `T.merge(m, other)`, `m.x = X.merge(m.x ?? {}, other)` |
 * | `equals`, `hashCode` | `T.equals(a, b)`, `T.hash(m)`; the numbers are not Java's |
 * | `X_FIELD_NUMBER` | `T.fieldNumbers.x` |
 * | `getDescriptor`, `getDescriptorForType` | `T.descriptor` |
 * | `getField`, `setField`, `getRepeatedField`, `getAllFields` | `m[field.jsonName]`, for a `field` of `T.descriptor.fields` |
 * | `getUnknownFields`, `setUnknownFields`, `mergeUnknownFields` | `m.$unknown`, which `inspectWire` takes apart; `T.merge(m, { $unknown })` |
 * | `Enum.valueOf`, `values`, `forNumber` | `DataType[name]`, `Object.keys(DataType)`, `Object.keys(DataType).find((name) => DataType[name] === n)` |
 * | `toString`, `TextFormat`, `JsonFormat` | `toText`, `fromText`, `toJson`, `fromJson` |
 *
 * | Java | why it has no counterpart |
 * | --- | --- |
 * | `isInitialized`, `findInitializationErrors`, `parsePartialFrom` | proto3 has no required fields, so a message is always initialized |
 * | `ExtensionRegistry` arguments | these messages have no extensions |
 * | `…OrBuilder` interfaces, `newBuilderForType`, `getParserForType` | a message is plain data, and does not know its type |
 * | `UNRECOGNIZED` | an enum value with no name stays a number |
 * | `CodedInputStream`, `CodedOutputStream`, `ByteString` | bytes are `Uint8Array`s, and output is always deterministic |
 * | `Serializable` | `structuredClone` and `postMessage` take a message as it is |
 *
 * @example
 * const spec = TensorSpecProto.decode(TensorSpecProto.encode({ name: "image", dtype: "DT_UINT8" }));
 */
export interface MessageType<Message = AnyMessage, Init = AnyMessage> {
  /** The full name, such as `tensorflow.TensorSpecProto`. */
  readonly typeName: string;
  readonly fieldNumbers: Readonly<Record<Exclude<keyof Message, "$unknown">, number>>;
  readonly descriptor: MessageDescriptor;

  decode(this: void, bytes: BytesInit): Message;
  /** Fields stand in number order, map entries in key order, and unknown fields last. */
  encode(this: void, init: Init): Uint8Array<ArrayBuffer>;
  encodedLength(this: void, init: Init): number;

  /** With its length in front, as a varint. */
  encodeDelimited(this: void, init: Init): Uint8Array<ArrayBuffer>;
  /** The first of some delimited messages, and where the next one starts. */
  decodeDelimited(this: void, bytes: BytesInit): { message: Message; bytesRead: number };
  decodeAllDelimited(this: void, bytes: BytesInit): Message[];
  /** The delimited messages of a stream, one at a time. `break` cancels the stream. */
  decodeStream(
    this: void,
    stream: ReadableStream<BytesInit> | AsyncIterable<BytesInit>,
  ): AsyncIterableIterator<Message>;

  /** A whole, checked message, with defaults for what is left out. */
  create(this: void, init?: Init): Message;
  /** A copy that shares nothing. */
  clone(this: void, message: Init): Message;
  /** A new message: `b`'s scalars replace `a`'s unless they are defaults, lists join, and messages merge. */
  merge(this: void, a: Init, b: Init | BytesInit): Message;
  /** Whether both encode alike. So NaN equals NaN, and 0 differs from -0. */
  equals(this: void, a: Init, b: Init): boolean;
  /** An unsigned 32-bit number, the same for equal messages. */
  hash(this: void, message: Init): number;
}
