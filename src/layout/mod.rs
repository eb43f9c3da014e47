//! The layout stage: finds which files make up a dataset, in what order, and with what spec.
//!
//! [`open`] offers a folder to each [`Layout`] in turn. The first that recognises it returns a [`Plan`], which is all
//! that the later stages know of the dataset. Files that are named directly or by a pattern are read as shards.
//!
//! To add a layout, implement the trait in a new module and list it in [`LAYOUTS`].

mod compressed_element;
mod distributed;
mod folder;
mod listing;
mod names;
mod plan;
mod sample;
mod saved_dataset;
mod shard_names;
mod shards;
pub mod text_metadata;
mod tree;

use serde::Deserialize;

pub use folder::{Folder, only_subfolder};
pub use listing::{Listing, list};
pub use names::{ignored_files, is_side_file, natural_order};
pub use plan::{DataFile, DeclaredField, Kind, MissingShard, Options, Plan, RecordedCount, RowsFor};
pub use shard_names::ShardName;
pub use tree::{Descendant, below_common_folder, descendants, sample_files};

use crate::container::file_type;
use crate::error;
use crate::error::{Reason, Result};
use crate::source::{Entry, Host, Pending};
use crate::window::Window;

/// The layouts of folders, in the order in which they are tried.
const LAYOUTS: &[&dyn Layout] = &[&distributed::DistributedSnapshot, &saved_dataset::SavedDataset, &shards::Shards];

trait Layout {
    /// Returns `None` if the folder does not have this layout.
    fn open<'a>(&self, opener: &'a Opener, folder: &'a Folder) -> Pending<'a, Option<Plan>>;
}

/// What the user gave: one folder, or files.
#[derive(Clone, Deserialize)]
pub struct Source {
    pub entries: Vec<Entry>,
    /// The pattern that the files matched, unless they were named one by one.
    pub pattern: Option<String>,
}

/// What every layout needs while it opens a dataset.
struct Opener {
    host: Host,
    options: Options,
}

pub async fn open(host: Host, source: Source, options: Options) -> Result<Plan> {
    let opener = Opener { host, options };
    let mut plan = match &source.entries[..] {
        [root] if root.folder => folder::open(&opener, root).await?,
        _ => shards::open_files(&opener, source).await?,
    };
    check_options(&plan)?;
    plan.apply_shard_option();
    plan.apply_order_option();
    if let Some(first) = plan.files.first() {
        let limit = plan.options.record_limit();
        plan.inner_compression = plan.format.inner_compression(&opener.host, &first.entry, limit).await?;
    }
    let mut empty = plan.files.iter().filter(|file| file.entry.size == Some(0));
    if let Some(first) = empty.next() {
        plan.warnings.push(file_type::empty_files(&first.entry.path, empty.count()));
    }
    Ok(plan)
}

impl Opener {
    /// Reads the whole of a spec or metadata file.
    async fn read_metadata(&self, file: &Entry) -> Result<Window> {
        const MAX_BYTES: usize = 64 << 20;
        let mut bytes = Window::default();
        self.host.read_head(file, MAX_BYTES, &mut bytes).await?;
        if bytes.len() >= MAX_BYTES {
            return Err(error!(Limit, "metadata of 64 MiB or more is not read").in_file(&file.path));
        }
        // A failed download leaves a Git LFS pointer or an HTML page in the file's place.
        if bytes.starts_with(b"version https://git-lfs") || bytes.trim_ascii_start().starts_with(b"<") {
            file_type::identify(&bytes, "", "").map_or(Ok(()), |error| Err(error.in_file(&file.path)))?;
        }
        Ok(bytes)
    }
}

fn check_options(plan: &Plan) -> Result<()> {
    let holds_tensors = plan.content.name().is_none();
    if holds_tensors && plan.options.records.is_some() {
        return Err(error!(
            InvalidArgument,
            "`records` is for TFRecord files with no spec, but this dataset holds tensors"
        )
        .with_option("records"));
    }
    if holds_tensors && plan.options.declarations.is_some() {
        return Err(error!(
            InvalidArgument,
            "`features` declares the features of Examples, but this dataset holds tensors"
        )
        .with_option("features"));
    }
    if plan.content.records_per_element() == 0 && !plan.files.is_empty() {
        let error = error!(Unsupported, "the elements have no known components").with_reason(Reason::NoSpec);
        return Err(error.with_advice("Give their `spec`").in_file(&plan.location));
    }
    match &plan.options.select {
        // Without a spec or any bytes, nothing is known of the keys.
        Some(select) if plan.spec.is_some() || plan.total_bytes() != Some(0) => plan.content.check_selection(select),
        _ => Ok(()),
    }
}
