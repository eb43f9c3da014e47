// The rules for imports, which `npm run lint -- imports` checks. docs/architecture.md explains the layers.

/** The folders of js/, from the lowest layer to the highest. A folder may import only from those before it. */
const LAYERS = [
  "wasm",
  "threads",
  "io/sources",
  "messages",
  "text",
  "schema",
  "values",
  "io/destinations",
  "features",
  "tfds",
  "summary",
  "dataset",
  "diff",
  "write",
  "export",
  "import",
  "loader-code",
  "parquet",
  "pictures",
  "entries",
  "cli",
];

/** The files that lie directly in js/ and js/io/ are below every layer. */
const SHARED_HELPERS = "^js/(io/|)[^/]+\\.ts$";

/** The one import of a higher layer: the picture export loads this entry with `import()`, to keep it out of its bundle. */
const PARQUET_ENTRY = "^js/entries/parquet\\.ts$";

export default {
  forbidden: [
    { name: "no-cycles", severity: "error", from: { pathNot: "^js/generated/" }, to: { circular: true } },
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-only-lower-layers`,
      severity: "error",
      from: { path: `^js/${layer}/` },
      to: {
        path: `^js/(${LAYERS.slice(index + 1).join("|")})/`,
        ...(layer === "pictures" && { pathNot: PARQUET_ENTRY }),
      },
    })),
    {
      name: "pictures-load-parquet-only-on-demand",
      severity: "error",
      from: { path: "^js/pictures/" },
      to: { path: PARQUET_ENTRY, dynamic: false },
    },
    {
      name: "every-folder-is-a-layer",
      severity: "error",
      from: {},
      to: { path: "^js/", pathNot: [`^js/(${LAYERS.join("|")}|generated)/`, SHARED_HELPERS] },
    },
    {
      name: "shared-helpers-import-no-layer",
      severity: "error",
      from: { path: SHARED_HELPERS },
      to: { path: `^js/(${LAYERS.join("|")})/` },
    },
    {
      name: "viewer-and-command-use-the-public-interface",
      severity: "error",
      from: { path: "^(www|js/cli)/" },
      // The command writes a record index through the library's atomic files, and it finds paths and relays remote
      // files through the library's sources. Neither is public.
      to: { path: "^js/", pathNot: ["^js/cli/", "^js/io/atomic-write\\.ts$", "^js/io/sources/"] },
    },
    { name: "nothing-imports-the-viewer", severity: "error", from: { path: "^js/" }, to: { path: "^www/" } },
  ],
  options: { doNotFollow: { path: "node_modules|^dist/" }, tsPreCompilationDeps: true },
};
