//! Reads some columns of a [`FileSet`], from any row onwards.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use arrow_schema::Schema;
use tfdata_columnar::{Command, Reply, Task};

use super::decoder::{Answer, Decoder, mismatch, task_for};
use super::file_set::FileSet;
use super::wanted::Wanted;
use crate::batch::{Column, DEFAULT_ROWS, columns_of, serialize};
use crate::error::{Error, Result};
use crate::source::Host;

/// Consecutive rows of one row group.
#[derive(Clone)]
pub struct Rows {
    /// The position of the file.
    pub file: usize,
    /// Their numbers within the file.
    pub range: Range<u64>,
    /// A struct of the wanted columns.
    pub values: Column,
}

pub struct Cursor {
    set: Rc<FileSet>,
    host: Host,
    wanted: Wanted,
    open: Option<OpenFile>,
    /// The rows that were decoded last.
    pub latest: Option<Rows>,
}

struct OpenFile {
    position: usize,
    /// There is none if the file stores none of the wanted columns.
    decoder: Option<Decoder>,
    /// The wanted columns that it stores.
    schema: Schema,
    /// The rows of the current row group that have not been decoded yet.
    ahead: Range<u64>,
}

impl Cursor {
    pub fn new(set: &Rc<FileSet>, host: &Host, wanted: Wanted) -> Self {
        Self { set: set.clone(), host: host.clone(), wanted, open: None, latest: None }
    }

    /// Some rows of a file that include this one. There are none at the end of a stream.
    pub async fn rows_at(&mut self, file: usize, row: u64) -> Result<Option<Rows>> {
        while !self.latest.as_ref().is_some_and(|rows| rows.file == file && rows.range.contains(&row)) {
            self.latest = self.advance(file, row).await.map_err(|error| error.in_file(self.set.files[file].path()))?;
            if self.latest.is_none() {
                break;
            }
        }
        Ok(self.latest.clone())
    }

    /// Decodes the next batch on the way to a row. After an error the decoder is gone, and the next call starts another.
    async fn advance(&mut self, position: usize, row: u64) -> Result<Option<Rows>> {
        let file = &self.set.files[position];
        let mut open = match self.open.take().filter(|open| open.position == position) {
            Some(open) => open,
            None => self.start(position).await?,
        };
        // Within a row group, going back to its start for each gap would take quadratic time.
        let command = if open.ahead.contains(&row) && open.decoder.is_some() {
            Command::Next
        } else {
            let (first, group) = file.row_groups[file.row_group_of(row)];
            open.ahead = row..first + group.rows;
            Command::Seek(group, row - first)
        };
        let start = open.ahead.start;
        let (columns, rows) = match &mut open.decoder {
            None => (Vec::new(), (open.ahead.end - start).min(DEFAULT_ROWS as u64) as usize),
            Some(decoder) => {
                match decoder.send(&file.stored, &command).await.map_err(|error| error.at_record(start))? {
                    Answer::Batch(mut buffers) => {
                        let batch = serialize::read(&mut buffers, &open.schema)?;
                        (columns_of(&batch).collect(), batch.num_rows())
                    }
                    Answer::Other(_) if file.is_stream() => return Ok(None),
                    Answer::Other(_) => return Err(Error::file_changed()),
                }
            }
        };
        let values = self.set.conform(file, &self.wanted, columns, rows);
        let values = values.map_err(|failed| failed.error.at_record(start + failed.row.unwrap_or(0) as u64))?;
        open.ahead.start += rows as u64;
        let range = start..open.ahead.start;
        self.open = Some(open);
        // The host can cancel here, since a few bytes may hold very many rows.
        self.host.pause().await;
        Ok(Some(Rows { file: position, range, values }))
    }

    async fn start(&self, position: usize) -> Result<OpenFile> {
        let (set, file) = (&self.set, &self.set.files[position]);
        let names: HashSet<_> = self.wanted.columns.iter().map(|(_, field)| field.name()).collect();
        let columns: Vec<_> = (0..file.columns.len()).filter(|at| names.contains(file.columns[*at].name())).collect();
        let schema = Schema::new(columns.iter().map(|at| self.wanted.part_of(&file.columns[*at])).collect::<Vec<_>>());
        let mut open = OpenFile { position, decoder: None, schema, ahead: 0..0 };
        if !columns.is_empty() || file.is_stream() {
            let (columns, omitted, dictionaries) =
                (Some(columns), self.wanted.omitted.clone(), file.dictionaries.clone());
            let task =
                Task { columns, omitted, dictionaries, ..task_for(set.format, &file.stored.entry, &set.options) };
            let decoder = open.decoder.insert(Decoder::new(&self.host, set.format).await?);
            let Answer::Other(Reply::End) = decoder.send(&file.stored, &task).await? else { return Err(mismatch()) };
        }
        Ok(open)
    }
}
