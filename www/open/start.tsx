import type { ComponentChildren, TargetedEvent } from "preact";
import catalog from "../samples/catalog.json";
import { Icon, type IconName } from "../ui/icon.js";
import type { Input } from "../worker/input.js";
import { fromPasted, fromSample, fromUrl } from "./inputs.js";
import { Pickers } from "./pickers.js";
import { type Open, usePaste } from "./use-drop.js";

/** The empty page. Its children say why the last thing did not open. */
export function Start({ open, children }: { open: Open; children: ComponentChildren }) {
  usePaste(open);
  const submit = (read: (text: string) => Input) => (event: TargetedEvent<HTMLFormElement>) => {
    event.preventDefault();
    const text = new FormData(event.currentTarget).get("text") as string;
    open(() => read(text));
  };
  return (
    <main class="start">
      <div>
        {children}
        <section class="hero">
          <h1>Drop a TFRecord file, a saved tf.data folder or a message</h1>
          <p>It is read in this browser. Nothing leaves your machine.</p>
          <Pickers open={open} prominent />
        </section>
        <div class="ways">
          <form onSubmit={submit(fromUrl)}>
            <label for="url">From a URL</label>
            <input
              id="url"
              name="text"
              inputMode="url"
              placeholder="https://…/train.tfrecord"
              spellcheck={false}
              required
            />
            <button>Open URL</button>
          </form>
          <form onSubmit={submit(fromPasted)}>
            <label for="pasted">Paste hex or base64</label>
            <textarea
              id="pasted"
              name="text"
              rows={1}
              placeholder="0a 05 69 6d 61 67 65 18 04"
              spellcheck={false}
              required
            />
            <button>Decode</button>
          </form>
        </div>
        <section class="samples" aria-labelledby="samples">
          <h2 id="samples">Or try a sample</h2>
          <div class="sample-datasets">
            {catalog.datasets.map(({ id, title, about }) => (
              <button key={id} onClick={() => open(() => fromSample(id))}>
                <Icon name={id as IconName} />
                <strong>{title}</strong>
                <span>{about}</span>
              </button>
            ))}
          </div>
          <div class="sample-messages">
            {catalog.messages.map((name) => (
              <button key={name} onClick={() => open(() => fromSample(name))}>
                {name}
              </button>
            ))}
          </div>
        </section>
      </div>
    </main>
  );
}
