//! Checks the shapes that a file records, if another tool has written it again and may have changed its values.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::cursor::Cursor;
use super::file_set::FileSet;
use super::wanted::Wanted;
use crate::batch::Column;
use crate::error::{Code, Result};
use crate::format::table::Conventions;
use crate::source::Host;

/// The conventions of the files, without what their values contradict. A file that we wrote is not read for this.
pub async fn checked_conventions(set: &Rc<FileSet>, host: &Host, dataset_info: Option<&str>) -> Result<Conventions> {
    let recorded = set.conventions(dataset_info, BTreeSet::new())?;
    let columns = recorded.unproven_columns();
    if columns.as_ref().is_some_and(Vec::is_empty) || !set.files.iter().any(|file| file.has_other_writer) {
        return Ok(recorded);
    }
    let declared = recorded.apply(Column::nulls(set.row_type(), 0))?.field;
    let mut cursor = Cursor::new(set, host, Wanted::new(&set.columns, &declared, columns.as_deref()));
    let mut misfits = BTreeSet::new();
    for (position, file) in set.files.iter().enumerate().filter(|(_, file)| file.has_other_writer) {
        for &(mut row, group) in &file.row_groups {
            let end = row.saturating_add(group.rows);
            while row < end {
                match cursor.rows_at(position, row).await {
                    Ok(Some(rows)) => {
                        row = rows.range.end;
                        recorded.find_misfits(rows.values, &mut misfits)?;
                    }
                    Err(error) if error.is_out_of_memory() || error.code == Code::Io => return Err(error),
                    // Damage is reported by the pass that gets there.
                    _ => break,
                }
            }
        }
    }
    if misfits.is_empty() { Ok(recorded) } else { set.conventions(dataset_info, misfits) }
}
