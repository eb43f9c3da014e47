//! Reads the values that `js/values/value-writer.ts` serializes, one for each row.
//!
//! A value is a tag and then these words. A role and a name are spans of text, and an empty role is none.
//!
//! | tag | words |
//! | --- | --- |
//! | missing, null | nothing |
//! | tensor | flags (1 for text, 2 for plain), and a tensor |
//! | list | a role, a count, and that many values |
//! | struct | a role, a count, and that many names, each followed by its value |

use crate::batch::{Builder, Column, Leaf, Role};
use crate::error;
use crate::error::Result;
use crate::tables::value_tag::{LIST, NULL, STRUCT, TENSOR};
use crate::write::value_reader::{TensorView, ValueReader};

/// Returns several columns if the rows share too few of their fields for one.
pub fn read(mut values: ValueReader, count: usize) -> Result<Vec<Column>> {
    let (mut columns, mut builder, mut rows, mut shape) = (Vec::new(), Builder::default(), 0, Vec::new());
    for left in (0..count).rev() {
        read_value(&mut values, &mut builder, rows, &mut shape)?;
        rows += 1;
        if left == 0 || builder.is_wide(rows) {
            columns.push(std::mem::take(&mut builder).finish(std::mem::take(&mut rows))?);
        }
    }
    Ok(columns)
}

/// `shape` is only a buffer. The host has limited the depth.
fn read_value(values: &mut ValueReader, builder: &mut Builder, row: usize, shape: &mut Vec<u64>) -> Result<()> {
    match values.word() {
        NULL => builder.null(row),
        TENSOR => {
            let flags = values.word();
            let TensorView { items, shape: sizes } = values.tensor()?;
            shape.clear();
            shape.extend(sizes.sizes());
            let leaf = Leaf { dtype: items.dtype, is_text: flags & 1 != 0, is_plain: flags & 2 != 0 };
            let target = builder.tensor(row, leaf, shape);
            if items.dtype.size() > 0 {
                target.push_bytes(items.bytes)?;
            }
            items.strings().try_for_each(|string| target.push_string(string))?;
        }
        LIST => {
            let mut list = builder.list(row, Role::from_name(values.span()));
            for _ in 0..values.word() {
                let (items, item) = list.item();
                read_value(values, items, item, shape)?;
            }
        }
        STRUCT => {
            let fields = builder.fields(row, Role::from_name(values.span()));
            for _ in 0..values.word() {
                let name = str::from_utf8(values.span()).map_err(|_| error!(InvalidArgument, "a key is not UTF-8"))?;
                read_value(values, fields.get(name), row, shape)?;
            }
        }
        _ => {}
    }
    Ok(())
}
