// The passes over a dataset. They are kept outside their tabs, so that they continue while another tab is shown.
import { useRef } from "preact/hooks";
import type { FieldSummary, Verification } from "tfdata-wasm";
import { download } from "../ui/download.js";
import type { Count } from "../worker/browse.js";
import { type Reader, startReader } from "../worker/connect.js";
import type { Download, ExportRequest } from "../worker/exports.js";
import type { Features, Statistics } from "../worker/passes.js";
import type { Report } from "../worker/report.js";
import type { Session } from "./session.js";
import { type Pass, usePass } from "./use-pass.js";

/** One export runs at a time. */
export interface Exporting extends Pass<Download> {
  /** The latest one, to which the status and the result belong. */
  request?: ExportRequest;
  run: (request: ExportRequest) => void;
}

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
  const request = useRef<ExportRequest>(undefined);
  const exporting = useOwnWorker<Download>((reader, report) => reader.exportAs(input, request.current!, report), save);
  const run = (next: ExportRequest): void => {
    request.current = next;
    exporting.start();
  };
  return {
    matching: usePass<number>((signal, report) => {
      signal.onabort = () => tableReader.stopMatching(where!);
      return tableReader.countMatches(where!, report);
    }),
    counting: usePass<Count>((signal, report) => {
      signal.onabort = () => tableReader.stopCounting();
      return tableReader.count(report);
    }),
    featureSearch: useOwnWorker<Features>(
      (reader, report) => reader.findFeatures(input, report),
      ({ fields }) => onFeatures(fields),
    ),
    statistics: useOwnWorker<Statistics>((reader, report) => reader.statistics(input, report)),
    verifying: useOwnWorker<Verification>((reader, report) => reader.verify(input, report)),
    python: useOwnWorker<string>((reader, report) => reader.pythonCode(input, report)),
    repair: useOwnWorker<Download>((reader, report) => reader.repair(input, report), save),
    copyReadable: useOwnWorker<Download>((reader, report) => reader.copyReadable(input, report), save),
    exporting: { ...exporting, request: request.current, run },
  };
}
