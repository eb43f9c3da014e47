// The interface of the codecs that live in an entry point of their own.

/** A value for the `formats` option of `open()`. Its members are not part of the public interface. */
export interface ContainerFormat {
  readonly name: "array-record";
  /** Returns whether `input` is valid and fills `output` exactly, or `undefined` if they do not fit in memory. */
  decompress(codec: number, input: Uint8Array, output: Uint8Array): boolean | undefined;
  /** Returns the length of the frame at the start of `output`, or `undefined` if the two do not fit in memory. */
  compressZstd(input: Uint8Array, output: Uint8Array): number | undefined;
}
