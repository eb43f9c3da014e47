/**
 * The cause of an error or a warning, for a program to act on. It is more specific than an error's `code`, and unlike
 * the message it is never reworded. Later versions may add reasons.
 */
export type Reason =
  /** WebAssembly's memory is full. */
  | "out-of-memory"
  /** A record is larger than `limits.recordBytes`. */
  | "record-limit"
  /** A decoded element is larger than `limits.elementBytes`. */
  | "element-limit"
  /** A message is too large to decode, convert or inspect in one call. This limit cannot be raised. */
  | "message-limit"
  /** The file or folder is in a known format that is not a tf.data format, such as a SavedModel. */
  | "other-format"
  /** The file is JSON text, but not JSON lines. */
  | "json-text"
  /** The file is some other text. */
  | "text-file"
  /** The file's format could not be identified. */
  | "unrecognized-file"
  /** A data file has no bytes. */
  | "empty-file"
  /** The folder holds no data files. */
  | "empty-folder"
  /** The folder holds more than one dataset. `choices` lists the paths or patterns to open instead. */
  | "several-datasets"
  /** The folder holds several splits, which `choices` lists. */
  | "split-needed"
  /** The output cannot have a split, or a folder, of this name. */
  | "invalid-name"
  /** A feature of TensorFlow Datasets, or all of `features.json`, is not understood, so its raw values are given. */
  | "unknown-feature-class"
  /** The file is in a format that must be passed in `formats`. */
  | "format-needed"
  /** What was opened is only one file or subfolder of a dataset. */
  | "part-of-dataset"
  /** A folder lacks some of its metadata, such as `snapshot.metadata` or `dataset_info.json`. */
  | "missing-metadata"
  /** A shard, a chunk or a run folder is missing. */
  | "missing-data"
  /** Nothing after this damage can be read, so the rest of its file is left out. */
  | "rest-left-out"
  /** The number of elements differs from the number that the metadata records. */
  | "count-mismatch"
  /** Some files or folders beside the data are not read. */
  | "ignored-files"
  /** Files with unrelated names are read as one dataset. */
  | "mixed-names"
  /** The writer of a saved dataset or snapshot has not finished. */
  | "unfinished-write"
  /** A distributed snapshot has an `ERROR` file. */
  | "snapshot-failed"
  /** The files hold no spec. */
  | "no-spec"
  /** The spec holds a class, such as an `ExtensionType`, that only Python can rebuild. */
  | "unsupported-spec"
  /** The `spec` option does not fit the data. */
  | "wrong-spec"
  /** The `compression` option may not be the file's compression. */
  | "wrong-compression"
  /** An intact record is not of the kind that was chosen or detected. */
  | "wrong-record-kind"
  /** The records are `ExampleListWithContext` messages, and are read as bytes. */
  | "ranking-list"
  /** The records are the `Event` messages of a TensorBoard log, and are read as bytes. */
  | "event-log"
  /** Most of a record's bytes are in fields that the chosen message type lacks. */
  | "unlikely-type"
  /** A `.proto` file imports one that was not found. `path` is the imported name. */
  | "missing-import"
  /** A short name fits several message types, which `choices` lists. */
  | "ambiguous-type"
  /** A condition is not valid. `offset` is the position of the fault in its text. */
  | "invalid-condition"
  /** A condition, an edit or an option such as `by` names a field that no element has. `field` is that name. */
  | "unknown-field"
  /** `rename` would give two fields the same name. */
  | "name-collision"
  /** A split with `by` would leave a part empty, or with under half its share. `field` is the value of `by`. */
  | "uneven-split"
  /** No element matches a filter. */
  | "no-matches"
  /** A record holds a JPEG or PNG picture that is not whole, or something else in a field of pictures. */
  | "broken-picture"
  /** `select`, `drop` or `rename` names a key or feature that no element has. `field` is that name. */
  | "unknown-selection"
  /** An `Example` has the same feature name twice. */
  | "duplicate-feature"
  /** A field has no values, and so no `.npy` file. */
  | "no-values"
  /** Zeros follow the end of a compressed stream. */
  | "zero-padding"
  /** One feature name has two kinds in a batch. */
  | "mixed-feature-kinds"
  /** A value does not show whether it is an integer or a float. `field` is the feature's name. */
  | "feature-kind-needed"
  /** An export of a stream or a shard cannot find the columns of `Example`s whose features are not declared. */
  | "features-needed"
  /** The option `schema` is not what `inferSchema` returned. */
  | "invalid-schema"
  /** An element has a field, a dtype or a length that the option `schema` does not describe. */
  | "schema-mismatch"
  /** A field has another type than in earlier elements, and the output has one type for it. */
  | "changed-type"
  /** A field first appears after the output's columns were chosen. */
  | "late-field"
  /** The elements cannot be read or written without their spec. */
  | "spec-needed"
  /** `loaderCode` was given a dataset whose elements are not those of its files, such as a selection or a shard. */
  | "copy-needed"
  /** The output exists, and `overwrite` would replace it. */
  | "output-exists"
  /** The output is the input, and replacing it could lose something. */
  | "replaces-input"
  /** There is no element at the index. */
  | "index-out-of-range"
  /** A URL may name a folder, which cannot be listed. */
  | "folder-at-url"
  /** An HTTP request got no answer. In a browser, CORS may be the cause. */
  | "request-failed"
  /** A server answered with a status that does not deliver the file. */
  | "http-status"
  /** A server still answered 408, 429, 500, 502, 503 or 504 after the retries, or asked for too long a wait. */
  | "server-busy"
  /** A download stopped part of the way, and could not be resumed. */
  | "connection-lost"
  /** A browser decompressed only the first member of a gzip file that was served with `Content-Encoding: gzip`. */
  | "partly-decompressed"
  /** The URL's scheme cannot be read here, such as `ftp:`, or `file:` in a browser. */
  | "unsupported-url"
  /** A bucket got no credentials, or wrong or expired ones. */
  | "credentials"
  /** The credentials are valid, but may not list the bucket or read the object. */
  | "access-denied"
  /** The bucket is in another region, and the request could not be sent there. */
  | "wrong-region"
  /** There is no bucket of that name. */
  | "bucket-not-found"
  /** The path does not exist, or no file matches the pattern. */
  | "file-not-found"
  /** A stream or a `Response` was needed a second time. */
  | "stream-already-read"
  /** A file changed while it was being read. */
  | "file-changed";
