// The passes over a dataset. They are kept outside their tabs, so that they continue while another tab is shown.
import type { FieldSummary, Verification } from "tfdata-wasm";
import { download } from "../ui/download.js";
import type { Count } from "../worker/browse.js";
import { type Reader, startReader } from "../worker/connect.js";
import type { Download, ExportChoice } from "../worker/exports.js";
import type { Statistics } from "../worker/passes.js";
import type { Report } from "../worker/report.js";
import type { Session } from "./session.js";
import { usePass } from "./use-pass.js";

function useOwnWorker<Result>(
  run: (reader: Reader, report: Report<Result>) => Promise<Result>,
  onDone?: (result: Result) => void,
) {
  return usePass<Result>(async (signal, report) => run(await startReader(signal), report), onDone);
}

export function usePasses(
  { input, info, reader: tableReader }: Session,
  where: string | undefined,
  onFeatures: (fields: FieldSummary[]) => void,
) {
  const save = ({ name, blob }: Download): void => download(name, blob);
  const useExport = (choice: ExportChoice) => ({
    ...choice,
    pass: useOwnWorker<Download>((reader, report) => reader.exportAs({ ...input, where }, choice, report), save),
  });
  // The table of formats never changes, so every render calls the same hooks.
  const choices = info.outputFormats.flatMap((format): ExportChoice[] =>
    format.options.includes("plain") ? [{ format, plain: true }, { format }] : [{ format }],
  );
  return {
    matching: usePass<number>((signal, report) => {
      signal.onabort = () => tableReader.stopMatching(where!);
      return tableReader.countMatches(where!, report);
    }),
    counting: usePass<Count>((signal, report) => {
      signal.onabort = () => tableReader.stopCounting();
      return tableReader.count(report);
    }),
    featureSearch: useOwnWorker<FieldSummary[]>((reader, report) => reader.findFeatures(input, report), onFeatures),
    statistics: useOwnWorker<Statistics>((reader, report) => reader.statistics(input, report)),
    verifying: useOwnWorker<Verification>((reader, report) => reader.verify(input, report)),
    python: useOwnWorker<string>((reader, report) => reader.pythonCode(input, report)),
    repair: useOwnWorker<Download>((reader, report) => reader.repair(input, report), save),
    copyReadable: useOwnWorker<Download>((reader, report) => reader.copyReadable(input, report), save),
    exports: choices.map(useExport),
  };
}
