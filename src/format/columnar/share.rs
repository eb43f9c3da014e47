//! The rows that one shard reads: whole files where there are enough, or else whole row groups, or else single rows.

use std::cell::OnceCell;
use std::ops::Range;

use super::file_set::FileSet;
use crate::batch::Location;

/// `(index, count)` picks the items whose position modulo `count` is `index`.
type Stride = (u64, u64);
const ALL: Stride = (0, 1);

/// Reading a piece starts with its file's footer, so a file has only so many, and none is much smaller than this.
const PIECE_BYTES: u64 = 2 << 20;
const MAX_PIECES: u64 = 256;

/// Consecutive row groups of one file.
pub struct Piece {
    file: usize,
    groups: Range<usize>,
    /// Its part of the file's size, going by the number of rows.
    pub bytes: u64,
}

pub struct Share {
    /// The positions of the files that it reads from.
    pub files: Vec<usize>,
    /// The positions of the row groups in each of those files.
    groups: Range<usize>,
    /// It applies to the row groups of all the files together.
    group_stride: Stride,
    /// It applies to the rows of those row groups together.
    pub stride: Stride,
    pieces: OnceCell<Vec<Piece>>,
}

impl Share {
    pub fn new(set: &FileSet) -> Self {
        let (shard, files) = (set.options.shard.unwrap_or(ALL), 0..set.files.len());
        let groups: usize = set.files.iter().map(|file| file.row_groups.len()).sum();
        if files.len() as u64 >= shard.1 {
            let files = files.skip(shard.0 as usize).step_by(shard.1 as usize).collect();
            return Self::of(files, ALL, ALL);
        }
        let (group_stride, stride) = if groups as u64 >= shard.1 { (shard, ALL) } else { (ALL, shard) };
        Self::of(files.collect(), group_stride, stride)
    }

    /// Runs of row groups that threads can read apart. There are none unless the share has whole files.
    pub fn pieces(&self, set: &FileSet) -> &[Piece] {
        let files = self.files.iter().filter(|_| self.group_stride == ALL && self.stride == ALL);
        self.pieces.get_or_init(|| files.flat_map(|file| pieces_of(set, *file)).collect())
    }

    pub fn only(piece: &Piece) -> Self {
        Self { groups: piece.groups.clone(), ..Self::of(vec![piece.file], ALL, ALL) }
    }

    fn of(files: Vec<usize>, group_stride: Stride, stride: Stride) -> Self {
        Self { files, groups: 0..usize::MAX, group_stride, stride, pieces: OnceCell::new() }
    }

    /// The rows of each of a file's row groups that it reads from.
    pub fn row_groups<'a>(&self, set: &'a FileSet, file: usize) -> impl Iterator<Item = Range<u64>> + use<'a> {
        let (index, count) = self.group_stride;
        let earlier = &set.files[..if count > 1 { file } else { 0 }];
        let before: usize = earlier.iter().map(|file| file.row_groups.len()).sum();
        let groups = (before as u64..).zip(&set.files[file].row_groups).take(self.groups.end).skip(self.groups.start);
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

/// A file without rows has one too, which reports its damage.
fn pieces_of(set: &FileSet, file: usize) -> Vec<Piece> {
    let (groups, size) = (&set.files[file].row_groups, set.files[file].stored.entry.size.unwrap_or(0));
    let rows: f64 = groups.iter().map(|(_, group)| group.rows as f64).sum();
    let (mut pieces, mut piece) = (Vec::new(), Piece { file, groups: 0..0, bytes: 0 });
    for (position, (_, group)) in groups.iter().enumerate() {
        if piece.bytes >= PIECE_BYTES.max(size / MAX_PIECES) {
            pieces.push(std::mem::replace(&mut piece, Piece { file, groups: position..position, bytes: 0 }));
        }
        piece.groups.end += 1;
        piece.bytes += (size as f64 * group.rows as f64 / rows) as u64;
    }
    pieces.push(piece);
    pieces
}
