import { Pixels } from "../ui/picture.js";
import { useVirtualRows } from "../ui/use-virtual-rows.js";
import { formatType } from "../values/format.js";
import type { Cell } from "../worker/rows.js";
import { type Browsing, elementId, useBrowsing } from "./browsing.js";
import type { Column } from "./row-store.js";

const HEADER_HEIGHT = 46;
const CHARACTER_WIDTH = 7.3;
const MAX_CHARACTERS = 40;

function widthOf(column: Column): number {
  const header = Math.max(column.label.length, formatType(column.type).length * 0.92);
  const cells = column.textLength + (column.hasPictures ? 10 : 1);
  return Math.round(Math.min(MAX_CHARACTERS, Math.max(6, header, cells)) * CHARACTER_WIDTH) + 24;
}

export function Table(browsing: Browsing) {
  const { store, columns, length, isCounted, cursor, inspect } = browsing;
  const rowHeight = columns.some((column) => column.hasPictures) ? 56 : 30;
  const list = useVirtualRows(length, rowHeight, HEADER_HEIGHT);
  const scroller = useBrowsing(browsing, list, 1);
  const widths = [Math.max(3, String(length).length) * CHARACTER_WIDTH + 26, ...columns.map(widthOf)];
  const isClipped = (at: number): boolean => columns[at - 1]?.textLength > MAX_CHARACTERS;
  const style = {
    "--columns": widths.map((width, at) => (isClipped(at) ? `minmax(${width}px, 1fr)` : `${width}px`)).join(" "),
    "--width": `${widths.reduce((total, width) => total + width)}px`,
    "--row-height": `${rowHeight}px`,
    "--header-height": `${HEADER_HEIGHT}px`,
  };
  return (
    <div
      class="table"
      role="grid"
      aria-label="Elements"
      aria-rowcount={isCounted ? length + 1 : -1}
      style={style}
      {...scroller}
    >
      <div class="head" role="row" aria-rowindex={1}>
        <div role="columnheader" aria-label="Index" class="index">
          #
        </div>
        {columns.map(({ key, label, type, isNumber }) => (
          <div key={key} role="columnheader" title={label} class={isNumber ? "number" : undefined}>
            <strong>{label}</strong>
            <small>{formatType(type)}</small>
          </div>
        ))}
      </div>
      <div class="virtual" role="rowgroup" style={{ height: `${list.height}px` }}>
        {list.rows.map(({ index, top }) => {
          const row = store.rows.get(index);
          return (
            <div
              key={index}
              id={elementId(index)}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={index === cursor.index}
              aria-busy={!row}
              style={{ top: `${top}px` }}
              onClick={({ target }) =>
                inspect({ index, field: (target as Element).closest<HTMLElement>("[data-field]")?.dataset.field })
              }
            >
              <div role="rowheader" class="index">
                {index}
              </div>
              {row &&
                columns.map((column) => <TableCell key={column.key} column={column} cell={row.get(column.key)} />)}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function TableCell({ column, cell }: { column: Column; cell?: Cell }) {
  const classes = [column.isNumber && "number", (!cell?.type.name || cell.thumbnail) && "muted"];
  return (
    <div role="gridcell" data-field={column.key} class={classes.filter(Boolean).join(" ")}>
      {cell?.thumbnail && <Pixels pixels={cell.thumbnail.pixels} boxes={[]} label={column.label} />}
      <span>{cell?.text ?? "–"}</span>
    </div>
  );
}
