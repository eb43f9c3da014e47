// Follows the imports of `.proto` files, and gives each file the name by which it is imported.
import { TfDataError } from "../errors.js";
import { isBuiltInFile, listImports } from "../generated/schema.js";
import { callWasm } from "../wasm/runtime.js";

export interface ProtoFile {
  /** It identifies the file, and is shown in errors. */
  path: string;
  text: string;
}

/** The files that the user gave, and the way to those that they import. */
export interface SchemaFiles {
  roots: ProtoFile[];
  descriptorSets: Uint8Array[];
  /** Returns the file of exactly this name, in one of the folders that are searched. */
  find(name: string): ProtoFile | undefined | Promise<ProtoFile | undefined>;
  missingAdvice: string;
}

/** `Source` in `crates/schema/src/compile.rs`. */
interface Source extends ProtoFile {
  name: string;
}

export const MAX_SCHEMA_BYTES = 16 << 20;
/** The compiler recurses for each import. */
const MAX_IMPORT_DEPTH = 100;

export async function resolveImports(files: SchemaFiles): Promise<Source[]> {
  /** By path. A file has no names if nothing imports it. */
  const found = new Map<string, { file: ProtoFile; names: Set<string>; height: number }>();
  let size = 0;

  /** Returns the length of the longest chain of imports that starts with this file. */
  async function visit(file: ProtoFile, depth: number): Promise<number> {
    const known = found.get(file.path);
    if (known) return known.height;
    checkSchemaSize((size += file.text.length));
    if (/^\s*edition\s*=\s*["']\d/m.test(file.text)) {
      throw new TfDataError("unsupported", `${file.path}: editions are not supported. Use proto2 or proto3 syntax`);
    }
    const entry = { file, names: new Set<string>(), height: 0 };
    found.set(file.path, entry);
    const imports = callWasm(() => listImports({ ...file, name: "" }) as { name: string; position: string }[]);
    for (const { name, position } of imports) {
      const place = `${file.path}:${position}`;
      const exact = await files.find(name);
      if (!exact && callWasm(() => isBuiltInFile(name))) continue;
      const imported =
        exact ??
        findAmongRoots(
          name,
          files.roots.filter(({ path }) => path !== file.path),
        );
      if (!imported) {
        const details = { reason: "missing-import", advice: files.missingAdvice, path: name } as const;
        throw new TfDataError("incomplete", `${place}: the import ${JSON.stringify(name)} was not found`, details);
      }
      entry.height = Math.max(entry.height, 1 + (depth < MAX_IMPORT_DEPTH ? await visit(imported, depth + 1) : depth));
      if (entry.height > MAX_IMPORT_DEPTH) {
        throw new TfDataError("limit", `${place}: imports are nested more than ${MAX_IMPORT_DEPTH} deep`);
      }
      found.get(imported.path)?.names.add(name);
    }
    return entry.height;
  }

  for (const root of files.roots) await visit(root, 0);
  return [...found.values()].flatMap(({ file, names }) => {
    const [name = `[${file.path}]`, ...others] = names;
    // A file that is imported by several names is compiled once, so that its types are not defined twice.
    const alias = (other: string) => ({ name: other, path: file.path, text: `import public ${JSON.stringify(name)};` });
    return [{ ...file, name }, ...others.map(alias)];
  });
}

export function checkSchemaSize(size: number): void {
  if (size > MAX_SCHEMA_BYTES) throw new TfDataError("limit", "a schema may have at most 16 MiB");
}

/** A given file may have more or fewer folders in its path than the import has, as when it is dropped on a page. */
function findAmongRoots(name: string, roots: ProtoFile[]): ProtoFile | undefined {
  const endsWith = (whole: string, end: string) => `/${whole}`.replaceAll("\\", "/").endsWith(`/${end}`);
  const longer = roots.filter(({ path }) => endsWith(path, name));
  const matches = longer.length > 0 ? longer : roots.filter(({ path }) => endsWith(name, path));
  return matches.length === 1 ? matches[0] : undefined;
}
