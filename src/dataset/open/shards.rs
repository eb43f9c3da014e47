//! Files with no metadata: TFRecord shards, or a lone `CompressedElement`.

use super::names::{self, METADATA, SPEC, Shard, listed};
use super::{Opener, Source, settle_dtypes};
use crate::codec::Compression;
use crate::dataset::plan::{Content, DataFile, Kind, Plan};
use crate::error;
use crate::error::{Error, Result};
use crate::host::Entry;
use crate::numbering::Numbering;
use crate::protobuf::reader::Fields;
use crate::record::sniff::{Sniffed, sniff};
use crate::tensor::{DType, compressed};
use crate::window::Window;

/// How many missing shards are named one by one.
const MOST_NAMED: usize = 20;

impl Opener {
    pub(super) async fn open_files(&self, Source { entries: mut files, pattern }: Source) -> Result<Plan> {
        let Some(pattern) = pattern else { return self.open_listed(files).await };
        if !files.iter().all(names::is_clutter) {
            files.retain(|file| !names::is_clutter(file));
        }
        names::sort(&mut files, &names::natural_order);
        let faults = missing_shards(&files, &pattern);
        self.open_shards(&pattern, files, faults).await
    }

    /// Files named one by one may be a part on purpose, so a missing shard is only a warning.
    async fn open_listed(&self, files: Vec<Entry>) -> Result<Plan> {
        if let [only] = &files[..] {
            return self.open_shards(&only.path.clone(), files, Vec::new()).await;
        }
        let mut sorted = files.clone();
        names::sort(&mut sorted, &names::natural_order);
        let mut plan = self.open_shards("", files, Vec::new()).await?;
        if let Some(path) = missing_shards(&sorted, "*").first().and_then(|fault| fault.path.as_ref()) {
            plan.warnings.push(format!("The files' names call for shards that were not given, such as {path}."));
        }
        Ok(plan)
    }

    pub(super) async fn open_folder_of_files(&self, folder: &Entry, files: Vec<Entry>) -> Result<Plan> {
        let (sharded, loose): (Vec<_>, Vec<_>) = files.iter().partition(|file| Shard::parse(&file.path).is_some());
        // A stranger is better named now than hours into the reading.
        if files.len() > 1 && !self.options.skip_damage && self.options.compression.is_none() {
            for file in &loose {
                if let Sniffed::Foreign(error) | Sniffed::Unknown(error) =
                    sniff(&self.host, file, &mut Window::default()).await?
                {
                    return Err(error.with_advice("Move it out of the folder, or open the shards by a pattern"));
                }
            }
        }
        let mut patterns: Vec<_> = families(&files).iter().map(|shards| shards[0].pattern()).collect();
        if patterns.len() > 1 || !(sharded.is_empty() || loose.is_empty() || self.options.skip_damage) {
            patterns.extend(loose.iter().map(|file| file.path.clone()));
            let error = error!(
                InvalidArgument,
                "this holds several sets of shards, which are never joined unasked. Open one of {}",
                listed(patterns)
            );
            return Err(error.in_file(&folder.path));
        }
        let letters = |file: &Entry| file.name.replace(|c: char| c.is_ascii_digit(), "");
        let unlike = files.iter().find(|file| letters(file) != letters(&files[0]));
        let warning = unlike.map(|file| {
            format!(
                "Files with unlike names, such as \"{}\" and \"{}\", are read as one dataset.",
                files[0].name, file.name
            )
        });
        let faults = missing_shards(&files, "*");
        let mut plan = self.open_shards(&folder.path, files, faults).await?;
        plan.warnings.extend(warning);
        Ok(plan)
    }

    async fn open_shards(&self, location: &str, files: Vec<Entry>, faults: Vec<Error>) -> Result<Plan> {
        if let Some(file) = files.iter().find(|file| file.name == METADATA || file.name == SPEC) {
            return Err(
                error!(Incomplete, "this only describes a dataset. Open the folder that holds it").in_file(&file.path)
            );
        }
        let only = if let [only] = &files[..] { Some(only.clone()) } else { None };
        match (self.options.kind, &only) {
            (None | Some(Kind::Tfrecord), _) => {}
            (Some(Kind::CompressedElement), Some(file)) => return self.open_compressed(file).await,
            _ => {
                return Err(
                    error!(InvalidArgument, "these are files, which cannot be of the `kind` given").in_file(location)
                );
            }
        }
        let mut plan = Plan::new(&self.options, Kind::Tfrecord, location);
        plan.faults = faults;
        for entry in files {
            plan.add_lane([DataFile { entry, count: None }]);
        }
        if let Some(error) = self.find_compression(&mut plan).await? {
            return match only.filter(|_| self.options.kind.is_none()) {
                Some(file) if self.could_be_compressed(&file).await? => {
                    self.open_compressed(&file).await.map_err(|_| error)
                }
                _ => Err(error),
            };
        }
        if plan.spec.is_some() {
            settle_dtypes(&mut plan, None, location)?;
            return Ok(plan);
        }
        if only.is_some_and(|file| names::numbered(&file.name, ".snapshot").is_some()) {
            let advice = "For its elements, open the folder three levels up.";
            plan.warnings
                .push(format!("This is one file of a saved dataset, whose records are serialized tensors. {advice}"));
        }
        self.find_content(plan).await
    }

    /// Spares a large file of another kind from being read whole: `data` must be followed by a component.
    async fn could_be_compressed(&self, file: &Entry) -> Result<bool> {
        let mut head = Window::default();
        self.host.read_head(file, 64 << 10, &mut head).await?;
        if head.len() < 64 << 10 {
            return Ok(true);
        }
        let mut fields = Fields(&head);
        let (Ok(0x0a), Ok(length)) = (fields.varint(), fields.varint()) else { return Ok(false) };
        if length > self.options.record_limit() {
            return Ok(false);
        }
        let end = head.len() - fields.0.len() + length as usize;
        self.host.read_head(file, end + 1, &mut head).await?;
        Ok(head.get(end) == Some(&0x12))
    }

    async fn open_compressed(&self, file: &Entry) -> Result<Plan> {
        let (mut bytes, limit) = (Window::default(), self.options.record_limit());
        self.host.read_head(file, limit as usize + 1, &mut bytes).await?;
        let dtypes = self.compressed_dtypes(&bytes).map_err(|error| error.in_file(&file.path))?;
        let mut plan = Plan::new(&self.options, Kind::CompressedElement, &file.path);
        (plan.content, plan.compression) = (Content::Compressed, Compression::Snappy);
        plan.add_lane([DataFile { entry: file.clone(), count: None }]);
        settle_dtypes(&mut plan, Some(dtypes), &file.path)?;
        Ok(plan)
    }

    fn compressed_dtypes(&self, bytes: &[u8]) -> Result<Vec<DType>> {
        if bytes.len() as u64 > self.options.record_limit() {
            return Err(error!(Limit, "the CompressedElement is larger than `limits.recordBytes`"));
        }
        let element = compressed::Element::parse(bytes)?;
        if self.options.kind.is_none() && !element.is_plausible() {
            return Err(error!(UnknownFormat, "this is not a CompressedElement"));
        }
        Ok(element.dtypes())
    }
}

fn families(files: &[Entry]) -> Vec<Vec<Shard<'_>>> {
    let (mut patterns, mut families) = (Numbering::default(), Vec::new());
    for shard in files.iter().filter_map(|file| Shard::parse(&file.path)) {
        patterns.item(shard.pattern().as_bytes(), &mut families, Vec::new).push(shard);
    }
    families
}

/// The shards that the others' names call for and that `pattern` would have matched. `files` are in natural order.
fn missing_shards(files: &[Entry], pattern: &str) -> Vec<Error> {
    let mut faults = Vec::new();
    for shards in families(files) {
        let (first, count) = (&shards[0], shards[0].count);
        // Some writers count from 1.
        let from = u64::from(first.index > 0 && shards.iter().any(|shard| shard.index == count));
        let absent = (from..count.saturating_add(from).min(1 << 20))
            .filter(|index| shards.binary_search_by_key(index, |shard| shard.index).is_err());
        let mut missing = absent.map(|index| first.sibling(index)).filter(|path| names::matches(pattern, path));
        for path in missing.by_ref().take(MOST_NAMED) {
            faults.push(
                error!(Incomplete, "this shard is missing: a writer failed, or the copy is partial").in_file(&path),
            );
        }
        if let more @ 1.. = missing.count() {
            faults.push(error!(Incomplete, "{more} more shards are missing").in_file(&first.pattern()));
        }
    }
    faults
}
