//! The rows that one shard reads: whole files where there are enough, or else whole row groups, or else single rows.

use std::ops::Range;

use super::file_set::FileSet;
use crate::batch::Location;

/// `(index, count)` picks the items whose position modulo `count` is `index`.
type Stride = (u64, u64);
const ALL: Stride = (0, 1);

pub struct Share {
    /// The positions of the files that it reads from.
    pub files: Vec<usize>,
    /// It applies to the row groups of all the files together.
    group_stride: Stride,
    /// It applies to the rows of those row groups together.
    pub stride: Stride,
}

impl Share {
    pub fn new(set: &FileSet) -> Self {
        let (shard, files) = (set.options.shard.unwrap_or(ALL), 0..set.files.len());
        let groups: usize = set.files.iter().map(|file| file.row_groups.len()).sum();
        if files.len() as u64 >= shard.1 {
            let files = files.skip(shard.0 as usize).step_by(shard.1 as usize).collect();
            return Self { files, group_stride: ALL, stride: ALL };
        }
        let (group_stride, stride) = if groups as u64 >= shard.1 { (shard, ALL) } else { (ALL, shard) };
        Self { files: files.collect(), group_stride, stride }
    }

    pub fn has_whole_files(&self) -> bool {
        self.group_stride == ALL && self.stride == ALL
    }

    /// `position` counts among this share's files.
    pub fn only_file(&self, position: usize) -> Option<Self> {
        let file = self.files.get(position).filter(|_| self.has_whole_files())?;
        Some(Self { files: vec![*file], group_stride: ALL, stride: ALL })
    }

    /// The rows of each of a file's row groups that it reads from.
    pub fn row_groups<'a>(&self, set: &'a FileSet, file: usize) -> impl Iterator<Item = Range<u64>> + use<'a> {
        let (index, count) = self.group_stride;
        let earlier = &set.files[..if count > 1 { file } else { 0 }];
        let before: usize = earlier.iter().map(|file| file.row_groups.len()).sum();
        let groups = (before as u64..).zip(&set.files[file].row_groups);
        groups.filter(move |(number, _)| number % count == index).map(|(_, (first, group))| *first..first + group.rows)
    }

    pub fn count(&self, set: &FileSet) -> u64 {
        let rows: u64 =
            self.files.iter().flat_map(|file| self.row_groups(set, *file)).map(|rows| rows.end - rows.start).sum();
        rows.saturating_sub(self.stride.0).div_ceil(self.stride.1)
    }

    /// There is none past the end.
    pub fn locate(&self, set: &FileSet, index: u64) -> Option<Location> {
        let mut left = index.checked_mul(self.stride.1)?.checked_add(self.stride.0)?;
        for &position in &self.files {
            for rows in self.row_groups(set, position) {
                if left < rows.end - rows.start {
                    let file = set.files[position].stored.entry.id;
                    return Some(Location { index, file, record: Some(rows.start + left), offset: None });
                }
                left -= rows.end - rows.start;
            }
        }
        None
    }
}
