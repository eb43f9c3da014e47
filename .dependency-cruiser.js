// The rules for imports, which `npm run lint -- imports` checks. docs/architecture.md explains the layers.

/** The folders of js/, from the lowest layer to the highest. A folder may import only from those before it. */
const LAYERS = [
  "wasm",
  "io/sources",
  "messages",
  "text",
  "schema",
  "values",
  "io/destinations",
  "features",
  "tfds",
  "chunk",
  "condition",
  "select",
  "summary",
  "dataset",
  "write",
  "export",
  "import",
  "loader-code",
  "parquet",
  "pictures",
  "entries",
  "cli",
];

export default {
  forbidden: [
    { name: "no-cycles", severity: "error", from: { pathNot: "^js/generated/" }, to: { circular: true } },
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-only-lower-layers`,
      severity: "error",
      from: { path: `^js/${layer}/` },
      to: { path: `^js/(${LAYERS.slice(index + 1).join("|")})/` },
    })),
    {
      name: "shared-helpers-import-no-layer",
      severity: "error",
      from: { path: "^js/[^/]+\\.ts$" },
      to: { path: `^js/(${LAYERS.join("|")})/` },
    },
    {
      name: "viewer-and-command-use-the-public-interface",
      severity: "error",
      from: { path: "^(www|js/cli)/" },
      // The command writes its own formats through the library's atomic files, and relays files on a server through
      // its sources. Neither is public.
      to: { path: "^js/", pathNot: ["^js/cli/", "^js/io/atomic-write\\.ts$", "^js/io/sources/"] },
    },
    { name: "nothing-imports-the-viewer", severity: "error", from: { path: "^js/" }, to: { path: "^www/" } },
  ],
  options: { doNotFollow: { path: "node_modules|^dist/" }, tsPreCompilationDeps: true },
};
