// Types that only some hosts have. Named directly, they would be errors in a project without TypeScript's DOM library.

/** An instance of a global class, or `never` where the project's types have no such class. */
type InstanceOf<Name extends string> = typeof globalThis extends Record<Name, { prototype: infer T }> ? T : never;

export type HostDataTransfer = InstanceOf<"DataTransfer">;
export type HostFileList = InstanceOf<"FileList">;
export type HostFileSystemHandle = InstanceOf<"FileSystemHandle">;
export type HostFileHandle = InstanceOf<"FileSystemFileHandle">;
export type HostDirectoryHandle = InstanceOf<"FileSystemDirectoryHandle">;

/** A `WebAssembly.Module`, which has no members to tell it by. */
export type WasmModule = object;

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;
