import type { Handle } from "../wasm/runtime.js";

/** An object of the engine that is made when it is first needed, and again if a trap has replaced the instance. */
export class Restorable<T extends { free(): void }> {
  readonly #create: (signal?: AbortSignal) => Promise<Handle<T>>;
  #handle: Handle<T> | undefined;
  #createNow: (() => Handle<T> | undefined) | undefined;

  constructor(create: (signal?: AbortSignal) => Promise<Handle<T>>) {
    this.#create = create;
  }

  /** The object, if it exists. */
  get current(): Handle<T> | undefined {
    return this.#handle?.alive ? this.#handle : undefined;
  }

  /** The object, unless making it would mean waiting for files to be opened again. */
  now(): Handle<T> | undefined {
    return (this.#handle = this.current ?? this.#createNow?.());
  }

  async get(signal?: AbortSignal): Promise<Handle<T>> {
    if (this.#handle?.alive) return this.#handle;
    const created = await this.#create(signal);
    // Another call may have been quicker, and both must get the same object.
    if (this.#handle?.alive) created.free();
    else this.#handle = created;
    return this.#handle;
  }

  /** An object that is made from this one. */
  derive<U extends { free(): void }>(make: (object: T) => U): Restorable<U> {
    const derived = new Restorable(async (signal) => (await this.get(signal)).derive(make));
    derived.#createNow = () => this.now()?.derive(make);
    return derived;
  }
}
