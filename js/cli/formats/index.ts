// The formats that the engine does not write yet. One that is in the library's table is no longer taken from here.
import { join } from "node:path";
import * as library from "tfdata-wasm";
import { writeFolderAtomically } from "../atomic-output.js";
import { ownParts } from "../own-files.js";
import { pictures } from "./pictures.js";
import type { Elements, OutputFormat } from "./types.js";

const OWN: Record<string, OutputFormat> = {
  pictures,
};

export function outputFormats(): library.OutputFormat[] {
  const table = library.outputFormats();
  const own = Object.entries(OWN).filter(([name]) => !table.some((format) => format.name === name));
  return [
    ...table,
    ...own.map(([name, format]) => ({
      name,
      title: name,
      extensions: [],
      compressions: ["none" as const, ...(format.compressions ?? [])],
      maxShards: format.supportsShards ? 99_999 : 0,
      options: format.supportsFeatures ? ["features"] : [],
      isFolder: format.isFolder({}),
      isText: false,
    })),
  ];
}

export const writeDataset: typeof library.writeDataset = async (target, source, options) => {
  const listed = library.outputFormats().find(({ name }) => name === options.format);
  if (listed) return library.writeDataset(target, source, options);
  const [format, flags] = [OWN[options.format], { ...options, outCompression: options.compression }];
  const path = typeof target === "string" ? target : "-";
  const output = { path, overwrite: !!options.overwrite, signal: options.signal! };
  if (Symbol.asyncIterator in source) return (await format.write(source as Elements, output, flags)) ?? { count: 0 };
  const splits: Record<string, number> = {};
  await writeFolderAtomically(output, ownParts(Object.keys(source), options.format), async (folder) => {
    for (const [name, part] of Object.entries(source as Record<string, library.Dataset>)) {
      const { whole } = (part as never as Record<symbol, { whole: Elements }>)[Symbol.for("tfdata-wasm.storage")];
      await format.write(part, { ...output, path: join(folder, name), overwrite: false }, flags, whole);
      splits[name] = await part.count();
    }
  });
  return { count: 0, splits };
};
