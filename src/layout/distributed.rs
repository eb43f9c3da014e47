//! The folder of a distributed snapshot: text metadata, chunks, and a file that says how it ended.

use super::names::{self, find};
use super::{DataFile, Folder, Kind, Layout, Opener, Plan, RecordedCount, sample, text_metadata};
use crate::codec::Compression;
use crate::error;
use crate::error::{Reason, Result};
use crate::numbering::Numbering;
use crate::source::{Entry, Host, Pending};
use crate::tensor::spec::Spec;

/// A name such as `chunk_0_3_1000`. Chunks are ordered by index, then by stream.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChunkName {
    index: u64,
    stream: u64,
    /// A worker that was restarted writes -1.
    count: Option<u64>,
}

impl ChunkName {
    pub fn parse(name: &str) -> Option<Self> {
        let (stream, rest) = name.strip_prefix("chunk_")?.split_once('_')?;
        let (index, count) = rest.split_once('_')?;
        let count = if count == "-1" { None } else { Some(count.parse().ok()?) };
        Some(Self { index: index.parse().ok()?, stream: stream.parse().ok()?, count })
    }
}

pub struct DistributedSnapshot;

impl Layout for DistributedSnapshot {
    fn open<'a>(&self, opener: &'a Opener, folder: &'a Folder) -> Pending<'a, Option<Plan>> {
        Box::pin(async {
            let Some((file, text)) = &folder.metadata else { return Ok(None) };
            let metadata = text_metadata::parse(text).map_err(|error| error.in_file(&file.path));
            let looks_distributed = metadata.as_ref().is_ok_and(|metadata| !metadata.element_spec.is_empty())
                || ["chunks", "DONE"].iter().all(|name| find(&folder.entries, name).is_some());
            if !opener.options.kind.map_or(looks_distributed, |kind| kind == Kind::DistributedSnapshot) {
                return Ok(None);
            }
            let metadata = metadata?;
            let mut plan = Plan::new(&opener.options, Kind::DistributedSnapshot, &folder.path);
            set_spec(&metadata.element_spec, &file.path, &mut plan)?;
            check_outcome(opener, folder, &mut plan).await?;
            match find(&folder.entries, "chunks").filter(|entry| entry.folder) {
                Some(chunks) => add_chunks(&opener.host, chunks, &mut plan).await,
                None => plan.warn(
                    Reason::MissingData,
                    "The chunks folder is missing: either it was empty, or the data is lost.",
                ),
            }
            plan.compression = opener.options.compression.unwrap_or(match &*metadata.compression {
                "GZIP" => Compression::Gzip,
                "ZLIB" => Compression::Zlib,
                "SNAPPY" => Compression::Snappy,
                _ => Compression::None,
            });
            sample::detect_container(opener, &mut plan).await?;
            Ok(Some(plan))
        })
    }
}

/// This layout records no dtypes apart from its spec, so it cannot be read if neither that nor the user's is usable.
fn set_spec(stored: &[u8], path: &str, plan: &mut Plan) -> Result<()> {
    let stored = Spec::parse(stored).map_err(|error| match error.reason {
        Some(Reason::UnsupportedSpec) => {
            error.with_advice("Give the `spec` option, as a tuple of the element's flat tensors")
        }
        _ => error,
    });
    let recorded = stored.as_ref().ok().map(Spec::stored_dtypes).filter(|dtypes| !dtypes.is_empty());
    if plan.spec.is_none() {
        plan.spec = Some(stored.map_err(|error| error.in_file(path))?);
    }
    plan.expect_tensors(recorded, path)
}

/// The dispatcher ends a snapshot by writing a file called either `DONE` or `ERROR`.
async fn check_outcome(opener: &Opener, folder: &Folder, plan: &mut Plan) -> Result<()> {
    if let Some(file) = find(&folder.entries, "ERROR") {
        let text = opener.read_metadata(file).await?;
        let text = String::from_utf8_lossy(&text[..text.len().min(4096)]).trim().replace('\n', " ");
        plan.warn(Reason::SnapshotFailed, format!("Writing the snapshot failed: {text}"));
        let error = error!(Incomplete, "writing the snapshot failed: {text}");
        plan.missing.push(error.with_reason(Reason::SnapshotFailed).in_file(&file.path));
    } else if find(&folder.entries, "DONE").is_none() {
        let message = "There is no DONE file: the snapshot is unfinished, and only its chunks so far are read.";
        plan.warn(Reason::UnfinishedWrite, message);
    }
    Ok(())
}

async fn add_chunks(host: &Host, folder: &Entry, plan: &mut Plan) {
    let is_chunk = |entry: &Entry| !entry.folder && ChunkName::parse(&entry.name).is_some();
    let mut files = names::keep_only(Folder::list(host, folder).await.entries, &is_chunk, &mut plan.warnings);
    names::sort(&mut files, &|a, b| ChunkName::parse(&a.name).cmp(&ChunkName::parse(&b.name)));
    // Each stream numbers its chunks from 0, with no gaps.
    let (mut streams, mut next_indexes) = (Numbering::default(), Vec::new());
    for entry in files {
        let Some(ChunkName { index, stream, count }) = ChunkName::parse(&entry.name) else { continue };
        let next_index = streams.item(&stream.to_le_bytes(), &mut next_indexes, || 0);
        let expected = std::mem::replace(next_index, index.saturating_add(1));
        if index > expected {
            let cause = format!("this chunk is missing, and any others of its stream before {}", entry.name);
            let error = error!(Incomplete, "{cause}: the copy is partial").with_reason(Reason::MissingData);
            plan.missing.push(error.in_file(&names::join(&folder.path, &format!("chunk_{stream}_{expected}_*"))));
        }
        plan.add_shard([DataFile { count: count.map(|count| RecordedCount::new(count, &entry.path)), entry }]);
    }
}
