import { Pixels } from "../ui/picture.js";
import { useVirtualRows } from "../ui/use-virtual-rows.js";
import { formatType, textWidth } from "../values/format.js";
import type { Cell } from "../worker/rows.js";
import { type Browsing, elementId, useBrowsing } from "./browsing.js";
import type { Column } from "./row-store.js";

const HEADER_HEIGHT = 46;
const CHARACTER_WIDTH = 7.3;
/** Longer text is clipped, and its column shares whatever width is left over. */
const MAX_CHARACTERS = 32;
/** A type is set in a smaller font, and a long one should not widen a column of short values. */
const MAX_TYPE_CHARACTERS = 18;

function charactersIn(column: Column): number {
  const type = Math.min(MAX_TYPE_CHARACTERS, formatType(column.type).length * 0.92);
  return Math.max(4, textWidth(column.label), type, column.textWidth + (column.hasPictures ? 10 : 0.5));
}

const toPixels = (characters: number): number => Math.ceil(characters * CHARACTER_WIDTH) + 24;

export function Table(browsing: Browsing) {
  const { store, columns, length, isCounted, cursor, inspect } = browsing;
  const rowHeight = columns.some((column) => column.hasPictures) ? 56 : 30;
  const list = useVirtualRows(length, rowHeight, HEADER_HEIGHT);
  const scroller = useBrowsing(browsing, list, 1);
  const tracks = [
    Math.max(3, String(Math.max(length, ...store.indexes.values())).length),
    ...columns.map(charactersIn),
  ].map((characters) => ({
    width: toPixels(Math.min(MAX_CHARACTERS, characters)),
    wanted: toPixels(characters),
  }));
  const style = {
    "--columns": tracks.map(({ width, wanted }) => `minmax(${width}px, ${wanted}px)`).join(" "),
    "--width": `${tracks.reduce((total, { width }) => total + width, 0)}px`,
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
          <div
            key={key}
            role="columnheader"
            title={`${label}: ${formatType(type)}`}
            class={isNumber ? "number" : undefined}
          >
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
                {store.indexAt(index)}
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
