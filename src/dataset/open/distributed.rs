//! The folder of a distributed snapshot: text metadata, chunks, and a file that says how it ended.

use super::names::{self, find, listed};
use super::{Opener, settle_dtypes, text_metadata};
use crate::codec::Compression;
use crate::dataset::plan::{DataFile, Kind, Plan};
use crate::error;
use crate::error::Result;
use crate::host::Entry;
use crate::numbering::Numbering;
use crate::tensor::spec::Spec;

/// A name such as `chunk_0_3_1000`. Chunks are ordered by index, then by stream.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chunk {
    index: u64,
    stream: u64,
    /// A worker that was restarted writes -1.
    count: Option<u64>,
}

impl Chunk {
    pub fn parse(name: &str) -> Option<Self> {
        let (stream, rest) = name.strip_prefix("chunk_")?.split_once('_')?;
        let (index, count) = rest.split_once('_')?;
        let count = if count == "-1" { None } else { Some(count.parse().ok()?) };
        Some(Self { index: index.parse().ok()?, stream: stream.parse().ok()?, count })
    }
}

impl Opener {
    pub(super) async fn open_distributed(
        &self,
        folder: &Entry,
        entries: &[Entry],
        file: &Entry,
        text: &[u8],
    ) -> Result<Plan> {
        let mut plan = Plan::new(&self.options, Kind::DistributedSnapshot, &folder.path);
        let metadata = text_metadata::parse(text).map_err(|error| error.in_file(&file.path))?;
        let own_spec = Spec::parse(&metadata.element_spec).map_err(|error| error.in_file(&file.path));
        if let Ok(spec) = &own_spec {
            plan.spec = Some(spec.clone());
            settle_dtypes(&mut plan, None, &file.path)?;
        }
        plan.spec = Some(self.options.spec.clone().map_or(own_spec, Ok)?);
        let recorded = Some(std::mem::take(&mut plan.dtypes)).filter(|dtypes| !dtypes.is_empty());
        settle_dtypes(&mut plan, recorded, &file.path)?;

        if let Some(failure) = find(entries, "ERROR") {
            let text = self.read_small(failure).await?;
            let text = String::from_utf8_lossy(&text[..text.len().min(4096)]).trim().replace('\n', " ");
            plan.warnings.push(format!("Writing the snapshot failed: {text}"));
            plan.faults.push(error!(Incomplete, "writing the snapshot failed: {text}").in_file(&failure.path));
        } else if find(entries, "DONE").is_none() {
            plan.warnings.push(
                "There is no DONE file: the snapshot is unfinished, and only its chunks so far are read.".to_owned(),
            );
        }
        match find(entries, "chunks").filter(|entry| entry.folder) {
            Some(chunks) => self.add_chunks(&mut plan, chunks).await,
            None => {
                plan.warnings.push("The chunks folder is missing: either it was empty, or the data is lost.".to_owned())
            }
        }

        plan.compression = self.options.compression.unwrap_or(match &*metadata.compression {
            "GZIP" => Compression::Gzip,
            "ZLIB" => Compression::Zlib,
            "SNAPPY" => Compression::Snappy,
            _ => Compression::None,
        });
        self.find_compression(&mut plan).await?;
        Ok(plan)
    }

    async fn add_chunks(&self, plan: &mut Plan, folder: &Entry) {
        let is_chunk = |entry: &Entry| !entry.folder && Chunk::parse(&entry.name).is_some();
        let (mut files, strangers): (Vec<_>, Vec<_>) = self.list(folder).await.into_iter().partition(is_chunk);
        if !strangers.is_empty() {
            plan.warnings
                .push(format!("Not chunks, and not read: {}.", listed(strangers.iter().map(|entry| &entry.path))));
        }
        names::sort(&mut files, &|a, b| Chunk::parse(&a.name).cmp(&Chunk::parse(&b.name)));
        // Each stream numbers its chunks from 0, with no gaps.
        let (mut streams, mut next_indexes) = (Numbering::default(), Vec::new());
        for entry in files {
            let Some(Chunk { index, stream, count }) = Chunk::parse(&entry.name) else { continue };
            let next_index = streams.item(&stream.to_le_bytes(), &mut next_indexes, || 0);
            let expected = std::mem::replace(next_index, index.saturating_add(1));
            if index > expected {
                let path = names::join(&folder.path, &format!("chunk_{stream}_{expected}_*"));
                let cause = format!("this chunk is missing, and any others of its stream before {}", entry.name);
                plan.faults.push(error!(Incomplete, "{cause}: the copy is partial").in_file(&path));
            }
            plan.add_lane([DataFile { entry, count }]);
        }
    }
}
