import type { ComponentChildren, TargetedEvent } from "preact";
import { useState } from "preact/hooks";
import { redactUrls } from "tfdata-wasm";
import { STAND_IN, manifestAddress } from "../navigation/route.js";
import type { Router } from "../navigation/use-router.js";
import catalog from "../samples/catalog.json";
import { Icon, type IconName } from "../ui/icon.js";
import { Notice } from "../ui/notice.js";
import { useAsync } from "../ui/use-async.js";
import { fromPasted } from "./inputs.js";
import { fromManifest } from "./manifest.js";
import { Pickers } from "./pickers.js";
import { usePaste } from "./use-drop.js";
import type { Opener } from "./use-opening.js";

/** The text in the two boxes outlives the start page, so that it can be corrected after a failure. */
let lastTyped = { url: "", pasted: "" };

interface StartProps {
  opener: Opener;
  router: Router;
  /** Gives a notice about the last attempt to open something. `retry` repeats it, with any token that is typed. */
  children: (retry: () => void) => ComponentChildren;
}

/** The start page. */
export function Start({ opener, router, children }: StartProps) {
  const { url } = router.route;
  const [typed, setTyped] = useState({ ...lastTyped, url: url?.replace(STAND_IN, "") ?? lastTyped.url });
  // The token is not kept, since the next address may be on another site.
  const [token, setToken] = useState("");
  const type = (box: keyof typeof typed, text: string): void => setTyped((lastTyped = { ...typed, [box]: text }));
  const openText = (box: keyof typeof typed, text: string): void => {
    type(box, text);
    if (box === "url") opener.openUrl(text, token);
    else opener.openLocal(() => fromPasted(text));
    setToken("");
  };
  const retry = (): void => {
    if (url === undefined) opener.reopen();
    else opener.openUrl(url, token && typed.url.trim() === url ? token : undefined);
    setToken("");
  };
  usePaste(opener, (text) => openText(text.includes("://") ? "url" : "pasted", text));
  const submit = (box: keyof typeof typed) => (event: Event) => {
    event.preventDefault();
    openText(box, typed[box]);
  };
  const textBox = (box: keyof typeof typed) => ({
    id: box,
    value: typed[box],
    spellcheck: false,
    required: true,
    onInput: (event: TargetedEvent<HTMLInputElement | HTMLTextAreaElement>) => type(box, event.currentTarget.value),
  });
  return (
    <main class="start" tabIndex={-1}>
      <div>
        {children(retry)}
        {manifestAddress && <ManifestButton address={manifestAddress} onClick={() => router.push({})} />}
        <section class="hero">
          <h1>Drop a dataset or a protobuf message</h1>
          <p>TFRecord, tf.data, TFDS, Hugging Face, Parquet, Arrow, NumPy, CSV, JSON lines or a folder of pictures.</p>
          <p>It is read in this browser. Nothing leaves your machine.</p>
          <Pickers opener={opener} prominent />
        </section>
        <div class="text-inputs">
          <form onSubmit={submit("url")}>
            <label for="url">From a URL</label>
            <input inputMode="url" placeholder="https://…/train.tfrecord, s3://… or gs://…" {...textBox("url")} />
            <button>Open URL</button>
            <input
              class="token"
              type="password"
              aria-label="Token"
              placeholder="Token, if the server needs one"
              autocomplete="off"
              value={token}
              onInput={(event) => setToken(event.currentTarget.value)}
            />
          </form>
          <form onSubmit={submit("pasted")}>
            <label for="pasted">Paste hex or base64</label>
            <textarea rows={1} placeholder="0a 05 69 6d 61 67 65 18 04" {...textBox("pasted")} />
            <button>Decode</button>
          </form>
        </div>
        <Samples title="Or try a sample dataset" samples={catalog.datasets} router={router} />
        <Samples title="Or a sample protobuf message" samples={catalog.messages} router={router} />
      </div>
    </main>
  );
}

interface SamplesProps {
  title: string;
  samples: { id: string; title?: string; description: string }[];
  router: Router;
}

function Samples({ title, samples, router }: SamplesProps) {
  return (
    <section class="samples" aria-label={title}>
      <h2>{title}</h2>
      <div>
        {samples.map(({ id, title, description }) => (
          <button key={id} onClick={() => router.push({ sample: id })}>
            {title && <Icon name={id as IconName} />}
            <strong>{title ?? id}</strong>
            <span>{description}</span>
          </button>
        ))}
      </div>
    </section>
  );
}

/** Leads back to the dataset that the page was started with, as by `tfdata view PATH`. */
function ManifestButton({ address, onClick }: { address: string; onClick: () => void }) {
  const { value: input } = useAsync(() => fromManifest(address), [address]);
  if (!input) return null;
  return (
    <button class="back" onClick={onClick}>
      <Icon name="previous" />
      <span class="clipped">Back to {input.name}</span>
    </button>
  );
}

export function UrlConsent({ url, agree }: { url: string; agree: () => void }) {
  const { host } = new URL(url);
  return (
    <Notice tone="warning" title="This link opens a file on another site" takesFocus>
      <p>
        Your browser will request <code>{redactUrls(url)}</code>
      </p>
      <button onClick={agree}>Open from {host}</button>
    </Notice>
  );
}
