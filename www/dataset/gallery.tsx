import { useLayoutEffect, useState } from "preact/hooks";
import { range } from "../ui/paged.js";
import { Pixels } from "../ui/picture.js";
import { useVirtualRows } from "../ui/use-virtual-rows.js";
import { type Browsing, elementId, useBrowsing } from "./browsing.js";
import type { Column } from "./row-store.js";

const TILE_WIDTH = 176;
const TILE_HEIGHT = 188;

/** The field that most likely says what a picture shows. */
function captionColumn(columns: Column[]): Column | undefined {
  const candidates = columns.filter((column) => !column.hasPictures);
  const named = [/text|caption/i, /label|class/i, /name/i].map((name) =>
    candidates.find(({ label }) => name.test(label)),
  );
  return named.find(Boolean) ?? (candidates.length === 1 ? candidates[0] : undefined);
}

export function Gallery({ picture, ...browsing }: Browsing & { picture: Column }) {
  const { store, length, cursor, inspect } = browsing;
  const [perRow, setPerRow] = useState(2);
  const list = useVirtualRows(Math.ceil(length / perRow), TILE_HEIGHT);
  useLayoutEffect(() => setPerRow(Math.max(2, Math.floor(list.width / TILE_WIDTH))), [list.width]);
  const scroller = useBrowsing(browsing, list, perRow);
  const caption = captionColumn([...store.columns.values()]);

  const tile = (index: number) => {
    const row = store.rows.get(index);
    const cell = row?.get(picture.key);
    const labels = [...new Set(cell?.thumbnail?.boxes.map((box) => box.label))].join(", ");
    return (
      <div
        key={index}
        id={elementId(index)}
        role="option"
        aria-selected={index === cursor.index}
        aria-posinset={index + 1}
        aria-setsize={browsing.isCounted ? length : -1}
        onClick={() => inspect({ index, field: picture.key })}
      >
        <div class="mount">
          {cell?.thumbnail ? <Pixels {...cell.thumbnail} label={picture.label} /> : row && <span>No picture</span>}
        </div>
        <p>
          <span class="muted">{store.indexAt(index)}</span> {labels || (caption && row?.get(caption.key)?.text)}
        </p>
      </div>
    );
  };
  const style = { "--per-row": perRow, "--row-height": `${TILE_HEIGHT}px` };
  return (
    <div class="gallery" role="listbox" aria-label="Pictures" style={style} {...scroller}>
      <div class="virtual" style={{ height: `${list.height}px` }}>
        {list.rows.map(({ index, top }) => (
          <div key={index} style={{ top: `${top}px` }}>
            {range(index * perRow, Math.min(length, (index + 1) * perRow)).map(tile)}
          </div>
        ))}
      </div>
    </div>
  );
}
