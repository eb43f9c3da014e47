//! What one Parquet or Arrow file says of itself.

use std::sync::Arc;

use arrow_schema::FieldRef;
use tfdata_columnar::{FileFormat, Node, Reply, RowGroup};

use super::decoder::{Answer, Decoder, Stored, error_of, mismatch, task_for};
use super::listing::has_signature;
use super::partitions::Partition;
use super::types::field_of;
use crate::container::file_type;
use crate::dataset::FieldPath;
use crate::error::{Code, Error, Result};
use crate::layout::Options;
use crate::source::{Entry, Host};

const HEAD_BYTES: usize = 4 << 10;
const PIECE_BYTES: usize = 1 << 20;

pub struct File {
    pub stored: Stored,
    /// The engine's type for each of its columns.
    pub columns: Arc<[FieldRef]>,
    pub partitions: Vec<Partition>,
    /// The key-value metadata of its schema.
    pub metadata: Vec<(String, String)>,
    /// The leaves that its statistics show to be null in every row.
    pub null_leaves: Vec<FieldPath>,
    /// Each has the number of the rows before it.
    pub row_groups: Vec<(u64, RowGroup)>,
    pub dictionaries: Vec<u64>,
    pub compression: Option<String>,
    pub has_other_writer: bool,
    /// What is wrong after those row groups. A pass reports it when it gets there.
    pub damage: Option<Error>,
}

impl File {
    /// A file that is too damaged to show its schema has no columns.
    pub async fn open(host: &Host, format: FileFormat, entry: Entry, folders: &str, options: &Options) -> Result<Self> {
        let mut decoder = Decoder::new(host, format).await.map_err(|error| error.in_file(&entry.path))?;
        let stored = with_size(host, format, entry).await?;
        let in_file = |error: Error| error.in_file(&stored.entry.path);
        let (contents, damage) = match decoder.send(&stored, &task_for(format, &stored.entry, options)).await {
            Ok(Answer::Other(Reply::Contents(mut contents))) => {
                let damage = contents.damage.take().map(error_of);
                (contents, damage)
            }
            Ok(_) => return Err(mismatch()),
            Err(error) if matches!(error.code, Code::Truncated | Code::Malformed) => {
                (Default::default(), Some(explain(host, format, &stored, error).await?))
            }
            Err(error) => return Err(in_file(error)),
        };
        let (mut null_leaves, mut rows) = (Vec::new(), 0_u64);
        contents.columns.iter().for_each(|node| find_null_leaves(node, vec![node.name.clone()], &mut null_leaves));
        let with_start = |group: RowGroup| {
            let end = rows.saturating_add(group.rows);
            (std::mem::replace(&mut rows, end), group)
        };
        Ok(Self {
            columns: contents.columns.iter().map(|node| field_of(node).map(Arc::new)).collect::<Result<_>>()?,
            partitions: Partition::all_in(folders),
            metadata: contents.metadata.into_iter().collect(),
            null_leaves,
            row_groups: contents.row_groups.into_iter().map(with_start).collect(),
            dictionaries: contents.dictionaries,
            compression: contents.compression,
            has_other_writer: contents.has_other_writer,
            damage: damage.map(in_file),
            stored,
        })
    }

    pub fn path(&self) -> &str {
        &self.stored.entry.path
    }

    /// Whether it is an Arrow stream that can be read only once, and whose rows have not been counted.
    pub fn is_stream(&self) -> bool {
        self.stored.entry.size.is_none()
    }

    /// The position of the row group that has a row.
    pub fn row_group_of(&self, row: u64) -> usize {
        self.row_groups.partition_point(|(first, _)| *first <= row).saturating_sub(1)
    }
}

/// A footer is found from the size. If that is not known, the file is read to its end, and a stream is kept.
async fn with_size(host: &Host, format: FileFormat, entry: Entry) -> Result<Stored> {
    let mut stored = Stored { entry, copy: None };
    let Entry { size, once, .. } = stored.entry;
    if size.is_some() || once && format == FileFormat::Arrow && *stored.read(host, 0, 6).await? != *b"ARROW1" {
        return Ok(stored);
    }
    let (mut size, mut copy) = (0, Vec::new());
    while let piece = stored.read(host, size, PIECE_BYTES).await?
        && !piece.is_empty()
    {
        size += piece.len() as u64;
        if once {
            copy.try_reserve(piece.len())?;
            copy.extend_from_slice(&piece);
        }
    }
    (stored.entry.size, stored.copy) = (Some(size), once.then_some(copy));
    Ok(stored)
}

/// Says what the file is instead, if its start shows that.
async fn explain(host: &Host, format: FileFormat, stored: &Stored, error: Error) -> Result<Error> {
    let head = stored.read(host, 0, HEAD_BYTES).await?;
    let other = file_type::identify(&head, &stored.entry.name, "").filter(|_| !has_signature(format, &head));
    Ok(other.unwrap_or(error))
}

fn find_null_leaves(node: &Node, path: FieldPath, found: &mut Vec<FieldPath>) {
    for child in &node.children {
        let step = (node.kind == tfdata_columnar::Kind::Struct).then(|| child.name.clone());
        find_null_leaves(child, path.iter().cloned().chain(step).collect(), found);
    }
    found.extend(node.is_all_null.then_some(path));
}
