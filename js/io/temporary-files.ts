// Files that hold what does not fit in memory, such as the records of a large shuffle.

/** A file that disappears when it is closed, or when the process ends. */
export interface TemporaryFile {
  append(bytes: Uint8Array): Promise<void>;
  read(offset: number, length: number): Promise<Uint8Array>;
  close(): Promise<void>;
}

export let createTemporaryFile: (() => Promise<TemporaryFile>) | undefined;

/** Node's entry points call this. A browser has no temporary files. */
export function provideTemporaryFiles(create: () => Promise<TemporaryFile>): void {
  createTemporaryFile = create;
}
