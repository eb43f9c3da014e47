// The passes over a dataset. They are kept outside their tabs, so that they continue while another tab is shown.
import type { FieldSummary, Verification } from "tfdata-wasm";
import { download } from "../ui/download.js";
import type { Count } from "../worker/browse.js";
import { type Reader, startReader } from "../worker/connect.js";
import type { Download, ExportFormat } from "../worker/exports.js";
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
  { input, reader: tableReader }: Session,
  where: string | undefined,
  onFeatures: (fields: FieldSummary[]) => void,
) {
  const save = ({ name, blob }: Download): void => download(name, blob);
  const useExport = (format: ExportFormat) =>
    useOwnWorker<Download>((reader, report) => reader.exportAs({ ...input, where }, format, report), save);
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
    exports: {
      parquet: useExport("parquet"),
      plain: useExport("plain"),
      jsonl: useExport("jsonl"),
      csv: useExport("csv"),
      tfrecord: useExport("tfrecord"),
      pictures: useExport("pictures"),
    },
  };
}
