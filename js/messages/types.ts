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

/** All that can be done with one type of message. The functions also work apart from the object. */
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
