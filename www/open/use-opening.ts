// Opens the input that the route names, in a new worker.
import { proxy } from "comlink";
import { useErrorBoundary, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Problem } from "tfdata-wasm";
import { type Route, STAND_IN, inputKey, manifestAddress } from "../navigation/route.js";
import { confirmDiscardingEdits } from "../navigation/unsaved-edits.js";
import type { Router } from "../navigation/use-router.js";
import { toProblem } from "../values/problem.js";
import type { DatasetInfo, Opened } from "../worker/browse.js";
import { type Reader, startReader } from "../worker/connect.js";
import type { Input } from "../worker/input.js";
import { fromUrl, parseToken } from "./inputs.js";
import { fromManifest, fromSample } from "./manifest.js";
import { givenProtos, takeProtos } from "./protos.js";

export type OpeningState = { protoProblem?: Problem } & (
  | { status: "start" }
  | { status: "needs-consent"; url: string }
  | { status: "opening"; input?: Input; bytesRead?: number }
  | (Extract<Opened, { status: "failed" }> & { input?: Input })
  | (Exclude<Opened, { status: "failed" }> & { input: Input; reader: Reader })
);

export interface Opener {
  /** Opens picked, dropped or pasted data. An error from `getInput` is shown to the person. */
  openLocal: (getInput: () => Input | Promise<Input>) => void;
  openUrl: (text: string, token?: string) => void;
  reopen: () => void;
}

/** A link cannot carry local data, so it is kept here for Back and Forward. A `File` does not hold its bytes. */
const localInputs = new Map<string, Promise<Input>>();
/** By the address that each was typed for. They are in no route, so they never reach the history or a link. */
const tokens = new Map<string, string>();

async function inputOf({ sample, url, local }: Route): Promise<Input> {
  if (sample !== undefined) return fromSample(sample);
  if (url !== undefined) return { ...fromUrl(url), token: parseToken(tokens.get(url)) };
  if (local === undefined) return fromManifest(manifestAddress as string);
  const input = localInputs.get(local);
  if (input) return input;
  throw new Error("A browser does not keep picked or pasted data after a reload, or put it in a link. Open it again.");
}

/** Returns the state of a route that opens nothing. */
function closedState({ route, allowedUrl }: Router): OpeningState | undefined {
  const { sample, url, local, start } = route;
  if ((sample ?? url ?? local) === undefined && (start !== undefined || !manifestAddress)) return { status: "start" };
  const isOtherSite = url !== undefined && URL.canParse(url) && new URL(url).origin !== location.origin;
  return isOtherSite && url !== allowedUrl && !STAND_IN.test(url) ? { status: "needs-consent", url } : undefined;
}

/** `key` changes whenever the input is opened anew. */
export function useOpening(router: Router): { state: OpeningState; key: string; opener: Opener } {
  const [attempt, setAttempt] = useState(0);
  const closed = closedState(router);
  const key = `${attempt} ${closed?.status} ${inputKey(router.route)}`;
  const [latest, setLatest] = useState<{ key: string; state: OpeningState }>();
  useErrorBoundary(({ message }: Error) =>
    setLatest({ key, state: { status: "failed", problem: { code: "internal", message } } }),
  );

  useLayoutEffect(() => {
    setLatest(undefined);
    if (closed) return;
    const controller = new AbortController();
    void openRoute(router.route, controller.signal, (state) => controller.signal.aborted || setLatest({ key, state }));
    return () => controller.abort();
  }, [key]);

  const opener = useMemo((): Opener => {
    const reopen = (): void => setAttempt((attempt) => attempt + 1);
    return {
      reopen,
      async openLocal(getInput) {
        const given = (async () => getInput())();
        await Promise.allSettled([given]);
        if (!confirmDiscardingEdits()) return;
        const local = Math.random().toString(36).slice(2, 10);
        const input = given.then(takeProtos);
        const show = (): void => {
          localInputs.set(local, input as Promise<Input>);
          router.push({ local });
        };
        const applyProtos = (): void => {
          if (router.route.records === "bytes") router.push({ ...router.route, records: undefined });
          reopen();
        };
        // An error is shown when the route is opened.
        input.then((data) => (data ? show() : applyProtos()), show);
      },
      openUrl(text, token) {
        const url = text.trim();
        if (token !== undefined) tokens.set(url, token);
        if (url !== router.route.url) return router.push({ url }, url);
        // This is a second try, or consent to a link, whose tab and element are kept.
        router.push(router.route, url);
        reopen();
      },
    };
  }, [router]);
  return { state: closed ?? (latest?.key === key ? latest.state : { status: "opening" }), key, opener };
}

/** The other workers must read the split and the message type that the first one has chosen. Exports use the name. */
function withChoices(input: Input, { split, records, ownTypes, tfds }: DatasetInfo): Input {
  const name = tfds?.name ?? input.part ?? input.name;
  return { ...input, name, split, records: ownTypes.includes(records ?? "") ? records! : input.records };
}

async function openRoute(route: Route, signal: AbortSignal, show: (state: OpeningState) => unknown): Promise<void> {
  let input: Input | undefined;
  try {
    const { readAs, records, compression, part, split, declared } = route;
    input = { ...(await inputOf(route)), readAs, records, compression, part, split, declared, protos: givenProtos() };
    show({ status: "opening", input });
    const reader = await startReader(signal);
    let isOpening = true;
    const onProgress = (bytesRead: number) => void (isOpening && show({ status: "opening", input, bytesRead }));
    const opened = await reader.openAny(input, proxy(onProgress)).finally(() => (isOpening = false));
    show(
      opened.status === "failed"
        ? { ...opened, input }
        : {
            ...opened,
            input: opened.status === "dataset" ? withChoices(input, opened.info) : { ...input, split: undefined },
            reader,
          },
    );
  } catch (thrown) {
    show({ status: "failed", input, problem: toProblem(thrown) });
  }
}
