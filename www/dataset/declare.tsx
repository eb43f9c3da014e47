// The form that gives a stored feature a dtype and a shape.
import type { TargetedEvent } from "preact";
import { useState } from "preact/hooks";
import type { FeatureDeclaration, FeatureDeclarations } from "tfdata-wasm";
import type { Column } from "./row-store.js";

const DTYPES = [
  "uint8",
  "int8",
  "uint16",
  "int16",
  "uint32",
  "int32",
  "uint64",
  "int64",
  "float16",
  "bfloat16",
  "float32",
  "float64",
  "bool",
  "string",
];
const ENCODINGS = { raw: "raw bytes", zlib: "raw bytes, with zlib", tensor: "a serialized tensor" };

interface DeclareProps {
  columns: Column[];
  declared: FeatureDeclarations;
  onChange: (declared: FeatureDeclarations | undefined) => void;
}

export function DeclareForm({ columns, declared, onChange }: DeclareProps) {
  // If a declaration fits no record there are no columns, and it must still be possible to correct it.
  const stored = columns.filter(({ path }) => path.length === 1 || path[0] === "context");
  const names = [...new Set([...Object.keys(declared).reverse(), ...stored.map(({ path }) => String(path.at(-1)))])];
  const [chosen, setChosen] = useState<string>();
  const [mistake, setMistake] = useState("");
  if (names.length === 0) return null;
  const name = chosen ?? names[0];
  const storedDType = stored.find(({ path }) => path.at(-1) === name)?.type.name;
  const earlier = Object.hasOwn(declared, name) ? (declared[name] as FeatureDeclaration) : undefined;
  const isBytes = earlier ? !!earlier.encoding : storedDType === "string";
  const firstDType = earlier?.dtype ?? (isBytes ? "uint8" : storedDType);

  const submit = (event: TargetedEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const {
      dtype,
      shape: text,
      encoding,
    } = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
    const sizes = text.split(/[\s,x×()[\]]+/).filter(Boolean);
    const shape = sizes.map((size) =>
      /^(\?|-1|None|null)$/.test(size) ? null : /^\d{1,9}$/.test(size) ? Number(size) : NaN,
    );
    if (shape.includes(NaN)) return setMistake("Write the shape as 28, 28, with ? for one unknown size.");
    if (encoding !== "tensor" && shape.filter((size) => size === null).length > 1)
      return setMistake("Only one size can be unknown.");
    if (dtype === "string" && encoding && encoding !== "tensor") return setMistake("Raw bytes cannot hold strings.");
    onChange({ ...declared, [name]: { dtype, shape, encoding } as FeatureDeclaration });
  };
  return (
    <details class="part" open={Object.keys(declared).length > 0}>
      <summary>Read a feature as an array</summary>
      <form class="declare" onSubmit={submit}>
        <label>
          Feature
          <select value={name} onChange={(event) => setChosen(event.currentTarget.value)}>
            {names.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
        {isBytes && (
          <label>
            Stored as
            <select key={name} name="encoding">
              {Object.entries(ENCODINGS).map(([value, text]) => (
                <option key={value} value={value} {...{ defaultSelected: value === earlier?.encoding }}>
                  {text}
                </option>
              ))}
            </select>
          </label>
        )}
        <label key={name}>
          dtype
          <select name="dtype">
            {DTYPES.map((dtype) => (
              <option key={dtype} {...{ defaultSelected: dtype === firstDType }}>
                {dtype}
              </option>
            ))}
          </select>
        </label>
        <label>
          Shape
          <input
            key={name}
            name="shape"
            defaultValue={earlier?.shape?.map((size) => size ?? "?").join(", ")}
            placeholder="28, 28 or ?, 4"
            autocomplete="off"
            onInput={() => setMistake("")}
          />
        </label>
        {mistake && (
          <p class="failure" role="alert">
            {mistake}
          </p>
        )}
        <div class="line">
          <button>Apply</button>
          {Object.keys(declared).length > 0 && (
            <button type="button" class="quiet" onClick={() => onChange(undefined)}>
              Show as stored
            </button>
          )}
        </div>
      </form>
    </details>
  );
}
