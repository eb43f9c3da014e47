// The interface of a container format that lives in an entry point of its own. `src/container/array_record.rs` asks for
// its records.
import type { ErrorCode } from "../errors.js";

/** A value for the `formats` option of `open()`. Its members are not part of the public interface. */
export interface ContainerFormat {
  readonly name: "array-record";
  open(file: { size: number | null }, recordLimit: number): Container;
}

/** Returns `length` bytes from `offset` on, or fewer at the end of the file. */
export type ReadBytes = (offset: number, length: number) => Promise<Uint8Array>;

export interface Container {
  /** It is known once some records have been read. */
  readonly compression: "none" | "snappy" | "zstd" | "brotli" | undefined;
  /** Decodes about `length` bytes from `offset`. An offset of 0 stands for the nearest start before `record`. */
  read(record: number, offset: number, length: number, readBytes: ReadBytes): Promise<RecordGroup>;
}

/** Consecutive records, or else a problem. */
export interface RecordGroup {
  firstRecord: number;
  /** Where each record ends in `bytes`. */
  ends: Uint32Array;
  bytes: Uint8Array;
  problem?: [code: ErrorCode, cause: string, offset: number];
  /** The number of records that the problem has cost, as far as it is known. */
  lost: number;
  /** It is `undefined` at the end of the file. */
  nextOffset: number | undefined;
}
