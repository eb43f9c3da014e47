// The options that every long-running call takes.

export interface Progress {
  /** The bytes read from the files in this pass, before decompression. */
  bytes: number;
  /** This is `null` if the size of a file is unknown. */
  totalBytes: number | null;
  elements: number;
}

/** The options of every pass over the files. An option given to a method replaces the one given to `open()`. */
export interface PassOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
