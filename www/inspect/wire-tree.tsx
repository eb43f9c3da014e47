// Shows a message that has no schema as a tree of field numbers, with text and pictures wherever they lie.
import { useState } from "preact/hooks";
import { type WireField, formatNumber } from "tfdata-wasm";
import { usePage } from "../ui/paged.js";
import { formatSize } from "../values/format.js";
import { nestedFields } from "../values/wire-fields.js";
import { BytesView } from "./bytes-view.js";
import { ValueView } from "./value-view.js";

const FIELDS_PER_PAGE = 50;

export function NoSchema({ fields, name }: { fields: WireField[]; name: string }) {
  return (
    <div class="fields">
      <p class="hint">
        This is a protobuf message, shown by field number. Drop its .proto files here to see the names.
      </p>
      <WireTree fields={fields} name={name} />
    </div>
  );
}

/** A level starts unfolded while about `budget` fields or fewer are shown. */
function WireTree({ fields, name, budget = 400 }: { fields: WireField[]; name: string; budget?: number }) {
  const [page, pager] = usePage(fields.length, FIELDS_PER_PAGE, "fields");
  const branches = page.filter((at) => nestedFields(fields[at])).length;
  return (
    <>
      <ol class="wire-tree" aria-label="Fields by number">
        {page.map((at) => (
          <li key={fields[at].offset}>
            <Field
              field={fields[at]}
              name={`${name}-${fields[at].number}`}
              budget={(budget - page.length) / branches}
            />
          </li>
        ))}
      </ol>
      {pager}
    </>
  );
}

function Field({ field, name, budget }: { field: WireField; name: string; budget: number }) {
  const { number, value, float, wireType, payload } = field;
  const [isOpen, setOpen] = useState(budget > 1);
  const nested = nestedFields(field);
  const label = <span class="field-number">{number}</span>;
  if (nested) {
    return (
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          {label} <small>message, {formatSize(payload.end - payload.start)}</small>
        </summary>
        {isOpen && <WireTree fields={nested} name={name} budget={budget} />}
      </details>
    );
  }
  if (typeof value !== "bigint") {
    return (
      <div class="wire-leaf">
        {label} <BytesView value={value} name={name} TensorView={ValueView} />
      </div>
    );
  }
  const text =
    float === undefined
      ? String(BigInt.asIntN(64, value))
      : formatNumber(float, wireType === "fixed32" ? "float32" : "float64");
  return (
    <div class="wire-leaf">
      {label}{" "}
      <span>
        <code>{text}</code> <small>{float === undefined ? wireType : `${wireType}, or ${value} as an integer`}</small>
      </span>
    </div>
  );
}
