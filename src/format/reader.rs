//! The interface by which a format recognises and opens its files.

use std::rc::Rc;

use serde::Serialize;

use crate::codec::Compression;
use crate::dataset::Source;
use crate::error::Error;
use crate::layout::Options;
use crate::source::{Entry, Host, Pending};
use crate::warning::Warning;

/// How a format is read.
#[derive(Serialize)]
pub struct Reader {
    /// Whether the input has this format. It is not asked if the option `kind` names a format.
    #[serde(skip)]
    pub recognizes: fn(&Candidate) -> bool,
    #[serde(skip)]
    pub open: fn(Candidate) -> Pending<'static, Rc<dyn Source>>,
}

/// What the user gave, and what its start shows.
pub struct Candidate {
    /// It serves only the opening. Each pass has a host of its own.
    pub host: Host,
    pub options: Options,
    /// The file, the folder or the pattern. It is empty for a list of files.
    pub location: String,
    pub is_folder: bool,
    /// The files, or the entries of the folder without its side files, in the order in which they are to be read.
    pub entries: Vec<Entry>,
    /// The folder itself, for [`descendants`](crate::layout::descendants).
    pub root: Option<Entry>,
    /// The files of the folder and of its first few subfolders, by which a tree of folders is recognised.
    pub sample: Vec<Entry>,
    /// If this is one split, the folders of the others. All of them must give a class the same number.
    pub other_splits: Vec<Entry>,
    /// An error for each shard that the names call for, but that does not exist.
    pub missing: Vec<Error>,
    pub warnings: Vec<Warning>,
    /// The first kilobytes of the first file that is not empty, after any gzip compression has been undone.
    pub head: Vec<u8>,
    pub compression: Compression,
}

impl Candidate {
    /// Whether the first file has one of these extensions. In a folder, everything must.
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let decisive = if self.is_folder { self.entries.len() } else { 1 };
        !self.entries.is_empty() && self.entries.iter().take(decisive).all(|entry| has_extension(entry, extensions))
    }
}

/// A final `.gz` is ignored.
pub fn has_extension(entry: &Entry, extensions: &[&str]) -> bool {
    let name = entry.name.to_ascii_lowercase();
    let extension = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.').map(|(_, extension)| extension);
    !entry.folder && extension.is_some_and(|extension| extensions.contains(&extension))
}
