// One field of all the elements. It becomes one array if its lengths are equal, and otherwise values and row splits.
import type { DType, Tensor } from "tfdata-wasm";
import { NpyFile } from "./npy-file.js";

const SPLITS_PER_STEP = 1 << 16;

export class NpyField {
  readonly name: string;
  readonly dtype: DType;
  /** The shape in the first element that has the field. */
  readonly shape: number[];
  rowCount = 0;
  /** Returns a path in the output folder that ends with this suffix and `.npy`. */
  readonly #pathFor: (suffix: string) => string;
  readonly #values: NpyFile;
  /** It is created when a length first differs. */
  #splits: NpyFile | undefined;
  #totalLength = 0;

  constructor(name: string, first: Tensor, pathFor: (suffix: string) => string, isRagged = false) {
    [this.name, this.dtype, this.shape] = [name, first.dtype, first.shape];
    this.#pathFor = pathFor;
    this.#values = new NpyFile(pathFor(""), name, first);
    if (isRagged) this.#startSplits();
  }

  get isRagged(): boolean {
    return this.#splits !== undefined;
  }

  get bufferedBytes(): number {
    return this.#values.bufferedBytes + (this.#splits?.bufferedBytes ?? 0);
  }

  /** Only the first size may differ from that of the earlier elements. */
  accepts({ dtype, shape }: Tensor): boolean {
    return (
      dtype === this.dtype &&
      shape.length === this.shape.length &&
      shape.every((size, axis) => axis === 0 || size === this.shape[axis])
    );
  }

  /** Without a tensor, the row is empty. */
  add(tensor?: Tensor): void {
    const length = tensor ? (tensor.shape[0] ?? 1) : 0;
    if (!this.#splits && length !== (this.shape[0] ?? 1)) this.#startSplits();
    if (tensor) this.#values.add(tensor.data);
    this.#totalLength += length;
    this.#splits?.add(BigInt64Array.of(BigInt(this.#totalLength)));
    this.rowCount++;
  }

  async flush(): Promise<void> {
    await this.#values.flush(this.#valuesShape());
    await this.#splits?.flush([this.rowCount + 1]);
  }

  async finish(): Promise<void> {
    await this.#values.finish(this.#valuesShape(), this.#splits && this.#pathFor(".values"));
    await this.#splits?.finish([this.rowCount + 1]);
  }

  #valuesShape(): number[] {
    return this.#splits ? [this.#totalLength, ...this.shape.slice(1)] : [this.rowCount, ...this.shape];
  }

  #startSplits(): void {
    this.#splits = new NpyFile(this.#pathFor(".row_splits"), this.name, { dtype: "int64", data: new BigInt64Array(0) });
    for (let row = 0; row <= this.rowCount; row += SPLITS_PER_STEP) {
      const length = Math.min(SPLITS_PER_STEP, this.rowCount + 1 - row);
      this.#splits.add(BigInt64Array.from({ length }, (_, index) => BigInt((row + index) * this.shape[0])));
    }
  }
}
