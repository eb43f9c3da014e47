// The interface of the codecs that live in an entry point of their own.

/** A value for the `formats` option of `open()`. Its members are not part of the public interface. */
export interface ContainerFormat {
  readonly name: "array-record";
  /** Returns whether `input` is valid and fills `output` exactly, or `undefined` if they do not fit in memory. */
  decompress(codec: number, input: Uint8Array, output: Uint8Array): boolean | undefined;
  /** Returns the length of the frame at the start of `output`, or `undefined` if the two do not fit in memory. */
  compressZstd(input: Uint8Array, output: Uint8Array): number | undefined;
}

/** A value for the `formats` option of `open()`. Its members are not part of the public interface. */
export interface TableFormat {
  readonly name: "parquet" | "arrow";
  startTask(): PlugInTask;
}

/** Decodes one file. `crates/columnar` describes the messages. */
export interface PlugInTask {
  /** Takes the engine's message, and returns the next one for it, or else says why the module has trapped. */
  resume(message: Uint8Array): Uint8Array | { code: "malformed" | "limit" | "io"; cause: string };
  free(): void;
}

/**
 * Stands for `parquet` or `arrow` in the `formats` option, so that their module is loaded only if a file needs it.
 *
 * @example
 * const formats = [{ name: "parquet", load: async () => (await import("tfdata-wasm/parquet")).parquet }] as const;
 */
export interface LazyTableFormat {
  readonly name: TableFormat["name"];
  load(): Promise<TableFormat>;
}
