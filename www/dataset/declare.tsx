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
  const features = columns.filter(({ path }) => path.length === 1 || path[0] === "context");
  const [key, setKey] = useState("");
  const [mistake, setMistake] = useState("");
  const column = features.find((column) => column.key === key) ?? features[0];
  if (!column && Object.keys(declared).length === 0) return null;
  const name = String(column?.path.at(-1));
  const earlier = Object.hasOwn(declared, name) ? (declared[name] as FeatureDeclaration) : undefined;
  const isBytes = earlier ? !!earlier.encoding : column?.type.name === "string";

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
          <select value={column?.key} onChange={(event) => setKey(event.currentTarget.value)}>
            {features.map(({ key, label }) => (
              <option key={key} value={key}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {isBytes && (
          <label>
            Stored as
            <select name="encoding">
              {Object.entries(ENCODINGS).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          </label>
        )}
        <label key={column?.key}>
          dtype
          <select name="dtype">
            {DTYPES.map((dtype) => (
              <option key={dtype} selected={dtype === column?.type.name && dtype !== "string"}>
                {dtype}
              </option>
            ))}
          </select>
        </label>
        <label>
          Shape
          <input name="shape" placeholder="28, 28 or ?, 4" autocomplete="off" onInput={() => setMistake("")} />
        </label>
        {mistake && (
          <p class="failure" role="alert">
            {mistake}
          </p>
        )}
        <div class="line">
          <button disabled={!column}>Apply</button>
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
