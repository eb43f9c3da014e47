// Checks the options of `open()`, and gives them the form of Rust's `Options`.
import { invalidArgument } from "../errors.js";
import { declaredLeaves } from "../features/declarations.js";
import { checkedHeaders } from "../io/sources/http/client.js";
import { isRecord } from "../values/describe.js";
import { toCoreSpec } from "../values/spec.js";
import type { OpenOptions, PassOptions, ProjectOptions, RecordType } from "./types.js";

export type AnyOpenOptions = Omit<OpenOptions, "records"> & { records?: OpenOptions["records"] | RecordType<unknown> };

export const COMPRESSIONS = ["none", "gzip", "zlib", "snappy"];
const PLUG_INS = ["array-record", "parquet", "arrow"];
const RECORDS = ["example", "sequence-example", "bytes", "scalars"];
const PASS_KEYS = ["signal", "onProgress"];
const OPEN_KEYS = [
  "kind",
  "compression",
  "spec",
  "records",
  "select",
  "drop",
  "rename",
  "order",
  "shard",
  "onDamage",
  "limits",
  "features",
  "featureLists",
  "otherFeatures",
  "dtypes",
  "onColumns",
  "split",
  "formats",
  "headers",
  "fetch",
  "onWait",
  "jobs",
];

export function toCoreOptions(options: AnyOpenOptions): object {
  checkPassOptions(options, OPEN_KEYS);
  const { spec, records, select, shard, limits, formats } = options;
  checkProjection(options);
  if (Object(records) === records && !(isRecordType(records) && typeof records.decode === "function")) {
    throw invalidArgument(
      "must be a message type, or an object with a typeName and a function decode(bytes)",
      "records",
    );
  }
  if (formats != null && !(Array.isArray(formats) && formats.every((format) => PLUG_INS.includes(format?.name)))) {
    throw invalidArgument(
      'must be an array such as [arrayRecord], from "tfdata-wasm/array-record", or [parquet, arrow], from "tfdata-wasm/parquet"',
      "formats",
    );
  }
  if (options.split != null && typeof options.split !== "string")
    throw invalidArgument('must be a string, such as "train"', "split");
  checkedHeaders(options);
  if (options.jobs != null && options.jobs !== "auto") wholeNumber(options.jobs, "jobs", 1);
  choice(options.otherFeatures, "otherFeatures", ["drop", "keep"]);
  if (limits != null) checkKeys(limits, ["recordBytes", "elementBytes"], "limits");
  const limit = (name: "recordBytes" | "elementBytes") => {
    const bytes = limits?.[name];
    return bytes == null
      ? undefined
      : wholeNumber(bytes === Infinity ? Number.MAX_SAFE_INTEGER : bytes, `limits.${name}`, 0);
  };
  const order = choice(options.order, "order", ["interleaved", "sequential"]);
  return {
    // The engine knows the kinds, and refuses any other.
    kind: options.kind == null ? undefined : String(options.kind),
    split: options.split ?? undefined,
    compression: choice(options.compression, "compression", COMPRESSIONS),
    spec: spec == null ? undefined : toCoreSpec(spec),
    records: isRecordType(records) ? "bytes" : choice(records, "records", RECORDS),
    // The fields of messages are selected after JavaScript has decoded them.
    select: isRecordType(records) ? undefined : select,
    drop: options.drop ?? [],
    declarations: undefined,
    missing: [],
    declaredFields: declaredFields(options),
    roundFloats: false,
    interleaved: order && order === "interleaved",
    shard: shard && [
      wholeNumber(shard.index, "shard.index", 0, wholeNumber(shard.count, "shard.count", 1) - 1),
      shard.count,
    ],
    skipDamage: choice(options.onDamage, "onDamage", ["throw", "skip"]) === "skip",
    recordBytes: limit("recordBytes"),
    elementBytes: limit("elementBytes"),
  };
}

export function checkProjection(options: ProjectOptions): void {
  const { rename } = options;
  const areNames = (names: unknown) => Array.isArray(names) && names.every((name) => typeof name === "string");
  for (const option of ["select", "drop"] as const) {
    if (!areNames(options[option] ?? [])) throw invalidArgument("must be an array of names", option);
  }
  if (rename != null && !(isRecord(rename) && areNames(Object.values(rename)))) {
    throw invalidArgument('must be an object such as { old: "new" }', "rename");
  }
}

/** Text has no types of its own, so there a declaration gives a key or a column its dtype, and the others stay. */
function declaredFields({ features, dtypes }: AnyOpenOptions): unknown[] {
  return Object.entries({ dtypes, features }).flatMap(([option, declarations]) =>
    declaredLeaves(declarations ?? {}, option).map(({ key, dtype }) => {
      const given = declarations![key];
      return [key, dtype, typeof given === "string" ? null : (given.shape ?? null)];
    }),
  );
}

export function isRecordType(records: unknown): records is RecordType<unknown> {
  return typeof (records as RecordType<unknown> | undefined)?.typeName === "string";
}

export function checkPassOptions(options: PassOptions, otherKeys: string[] = []): void {
  checkKeys(options, [...otherKeys, ...PASS_KEYS], "options");
  if (options.signal != null && typeof options.signal.throwIfAborted !== "function") {
    throw invalidArgument("must be an AbortSignal", "signal");
  }
  if (options.onProgress != null && typeof options.onProgress !== "function") {
    throw invalidArgument("must be a function", "onProgress");
  }
}

export function checkKeys(options: object, known: string[], field: string): void {
  if (typeof options !== "object" || options === null) throw invalidArgument("must be an object", field);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw invalidArgument(`is not an option. The options are ${known.join(", ")}`, unknown);
}

function choice(value: unknown, field: string, choices: string[]): string | undefined {
  if (value == null) return undefined;
  if (choices.includes(value as string)) return value as string;
  throw invalidArgument(`must be one of ${choices.map((name) => `"${name}"`).join(", ")}`, field);
}

export function wholeNumber(value: number, field: string, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw invalidArgument(`must be a whole number ${range}`, field);
}
