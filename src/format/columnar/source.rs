//! Parquet or Arrow files as a [`Source`].
//!
//! A stored batch usually has only locations, which the footers give. Decoding then reads just the columns and the row
//! groups that a selection has left. Where rows cannot be read later, their values go along in the column [`VALUES`].

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_buffer::BooleanBuffer;
use arrow_schema::{Field, FieldRef};
use futures_lite::{StreamExt, stream};
use tfdata_columnar::FileFormat;

use super::cursor::{Cursor, Rows};
use super::file::File;
use super::file_set::FileSet;
use super::listing::{self, Listing};
use super::name_of;
use super::rewritten::checked_conventions;
use super::share::Share;
use super::wanted::Wanted;
use crate::batch::{self, BatchExt, Column, ELEMENT, Location, Locations, batch_of};
use crate::dataset::{
    self, Annotations, Batches, Decoding, Description, Emitter, Needs, Partitioning, Pass, Properties, Source,
    count_rows, generate, with_batch_size,
};
use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::format::Candidate;
use crate::format::table::Conventions;
use crate::layout::Options;
use crate::source::{Pending, Request};
use crate::warning::Warning;

const VALUES: &str = "values";
const COMPRESSIONS: [&str; 5] = ["snappy", "gzip", "zstd", "brotli", "lz4"];

pub async fn open(format: FileFormat, input: Candidate) -> Result<Rc<dyn Source>> {
    let Listing { files: entries, dataset_info, warnings } = listing::list(format, &input).await?;
    let Candidate { host, options, location, missing, .. } = input;
    check_options(&options, entries.len())?;
    let mut files = Vec::new();
    for (entry, folders) in entries {
        files.push(File::open(&host, format, entry, &folders, &options).await?);
    }
    // A damaged file does not fail the opening if another shows the schema, so that the rest can be verified and saved.
    if files.iter().all(|file| file.columns.is_empty() && file.damage.is_some()) {
        let empty =
            || error!(UnknownFormat, "there are no files here").with_reason(Reason::EmptyFolder).in_file(&location);
        return Err(files.into_iter().find_map(|file| file.damage).unwrap_or_else(empty));
    }
    let set = Rc::new(FileSet::new(format, options, files)?);
    let (conventions, share) =
        (Rc::new(checked_conventions(&set, &host, dataset_info.as_deref()).await?), Share::new(&set));
    let declared = conventions.apply(Column::nulls(set.row_type(), 0))?.field;
    Ok(Rc::new(Columnar { set, conventions, declared, share, location, missing, warnings, latest: RefCell::default() }))
}

fn check_options(options: &Options, files: usize) -> Result<()> {
    // A copy asks for the records as bytes, whatever the input turns out to be.
    let has_records = options.records.as_deref().is_some_and(|kind| kind != "bytes");
    let typed = "these files state the types of their columns";
    let (option, cause) = match options {
        Options { interleaved: Some(true), .. } if files > 1 => ("order", "these files are read one after another"),
        Options { spec: Some(_), .. } => ("spec", typed),
        Options { declarations: Some(_), .. } => ("features", typed),
        _ if has_records => ("records", typed),
        _ => return Ok(()),
    };
    Err(error!(InvalidArgument, "{cause}, so `{option}` does not apply").with_option(option))
}

struct Columnar {
    set: Rc<FileSet>,
    conventions: Rc<Conventions>,
    declared: FieldRef,
    share: Share,
    location: String,
    missing: Vec<Error>,
    warnings: Vec<Warning>,
    /// The columns and the rows that [`Source::get`] decoded last.
    latest: RefCell<Option<(Wanted, Rows)>>,
}

impl Columnar {
    fn files(&self) -> impl Iterator<Item = &File> {
        self.share.files.iter().map(|position| &self.set.files[*position])
    }

    fn wanted(&self, select: Option<&[String]>) -> Wanted {
        Wanted::new(&self.set.columns, &self.declared, self.conventions.stored_select(select).as_deref())
    }

    /// Whether only decoding shows which rows there are, or that they are valid.
    fn must_decode(&self, pass: &Pass) -> bool {
        pass.verifies || pass.validates || self.set.options.skip_damage || self.files().any(File::is_stream)
    }

    /// Emits every row with its location, and with the `wanted` columns if there are any.
    async fn scan(&self, pass: &Pass, wanted: Wanted, output: Emitter) -> Result<()> {
        pass.host.request(Request::BeginPass).await;
        for error in &self.missing {
            self.report(pass, error.clone()).await?;
        }
        let (mut cursor, mut index) = (Cursor::new(&self.set, &pass.host, wanted), 0);
        for &position in &self.share.files {
            for range in self.share.row_groups(&self.set, position) {
                if let Err(error) = self.scan_rows(pass, &mut cursor, (position, range), &mut index, &output).await {
                    self.report(pass, error).await?;
                }
            }
            if let Some(damage) = &self.set.files[position].damage {
                self.report(pass, damage.clone()).await?;
            }
        }
        Ok(())
    }

    /// `index` counts the rows of the pass, before the share's stride.
    async fn scan_rows(
        &self,
        pass: &Pass,
        cursor: &mut Cursor,
        (position, mut left): (usize, Range<u64>),
        index: &mut u64,
        output: &Emitter,
    ) -> Result<()> {
        let (file, (remainder, step)) = (self.set.files[position].stored.entry.id, self.share.stride);
        while !left.is_empty()
            && let Some(Rows { range, values, .. }) = cursor.rows_at(position, left.start).await?
        {
            let (mut locations, first, rows) = (Locations::default(), *index, values.len());
            for (index, row) in (first..).zip(range.clone()) {
                locations.push(Location { index: index / step, file, record: Some(row), offset: None });
            }
            (left.start, *index) = (range.end, first + rows as u64);
            let values = (!values.children().is_empty()).then(|| values.named(VALUES));
            let mut batch = batch_of(rows, values.into_iter().chain([locations.take()?]))?;
            if step > 1 {
                batch = batch::filter(
                    &batch,
                    &BooleanBuffer::collect_bool(rows, |row| (first + row as u64) % step == remainder),
                )?;
            }
            pass.host.note_progress(*index / step);
            if batch.num_rows() > 0 {
                output.emit(batch).await;
            }
        }
        Ok(())
    }

    /// Skipping damage leaves out the rest of a row group. A value that only this reader refuses is no damage.
    async fn report(&self, pass: &Pass, error: Error) -> Result<()> {
        let is_damage =
            !error.is_out_of_memory() && !matches!(error.code, Code::Unsupported | Code::Mismatch | Code::Io);
        if !is_damage || !pass.verifies && !self.set.options.skip_damage {
            return Err(error);
        }
        pass.host.request(Request::Problem(error)).await;
        Ok(())
    }

    /// Emits the rows of a stored batch with their elements.
    async fn decode_batch(&self, stored: &RecordBatch, cursor: &mut Cursor, output: &Emitter) -> Result<()> {
        if let Some(values) = stored.find(VALUES) {
            output.emit(stored.with(self.conventions.apply(values.named(ELEMENT))?)?).await;
            return Ok(());
        }
        let locations: Vec<_> = (0..stored.num_rows()).filter_map(|row| stored.location(row)).collect();
        let mut start = 0;
        while let Some(&Location { file, record, .. }) = locations.get(start) {
            let position = self.set.position_of(file).ok_or_else(Error::file_changed)?;
            let Rows { range, values, .. } =
                cursor.rows_at(position, record.unwrap_or(0)).await?.ok_or_else(Error::file_changed)?;
            let row_of = |each: &Location| each.record.filter(|row| each.file == file && range.contains(row));
            let picks: Vec<_> =
                locations[start..].iter().map_while(row_of).map(|row| (row - range.start) as usize).collect();
            let mut values = batch_of(values.len(), [values.named(ELEMENT)])?;
            if !picks.iter().copied().eq(0..values.num_rows()) {
                let runs = picks.chunk_by(|a, b| a + 1 == *b).map(|run| (0, run[0]..run[0] + run.len()));
                values = batch::Gather::new(&[values]).take(picks.len(), runs)?;
            }
            let elements = self.conventions.apply(values.elements()?)?;
            output.emit(batch::slice(stored, start..start + picks.len())?.with(elements)?).await;
            start += picks.len();
        }
        Ok(())
    }

    /// With `remembers`, the rows that were decoded last are kept for the next call.
    fn decoded(self: Rc<Self>, pass: Pass, mut stored: Batches, decoding: Decoding, remembers: bool) -> Batches {
        let decoded = generate(async move |output| {
            let wanted = self.wanted(decoding.select.as_deref());
            let mut cursor = Cursor::new(&self.set, &pass.host, wanted.clone());
            let latest = self.latest.borrow().clone().filter(|(columns, _)| remembers && *columns == wanted);
            cursor.latest = latest.map(|(_, rows)| rows);
            while let Some(batch) = stored.try_next().await? {
                if remembers && let Some(Location { file, record: Some(row), .. }) = batch.location(0) {
                    let position = self.set.position_of(file).ok_or_else(Error::file_changed)?;
                    let rows = cursor.rows_at(position, row).await?;
                    self.latest.replace(rows.map(|rows| (wanted.clone(), rows)));
                }
                self.decode_batch(&batch, &mut cursor, &output).await?;
            }
            Ok(())
        });
        with_batch_size(decoded, decoding.batch_size)
    }

    /// The first thing that is wrong with the files, as far as their footers show.
    fn check(&self) -> Result<()> {
        self.missing
            .iter()
            .chain(self.files().filter_map(|file| file.damage.as_ref()))
            .next()
            .cloned()
            .map_or(Ok(()), Err)
    }
}

impl Source for Columnar {
    fn describe(&self) -> Description {
        let stated = self.files().find_map(|file| file.compression.as_deref());
        let files: Vec<_> = self.files().map(|file| file.stored.entry.id).collect();
        Description {
            kind: name_of(self.set.format),
            format: name_of(self.set.format),
            location: self.location.clone(),
            compression: COMPRESSIONS.into_iter().find(|name| Some(*name) == stated).unwrap_or("none"),
            has_spec: self.conventions.has_spec,
            has_schema: true,
            files,
            warnings: self.warnings.clone(),
            ..Description::default()
        }
    }

    fn properties(&self) -> Properties {
        Properties {
            is_stream: self.files().any(File::is_stream),
            is_shard: self.set.options.shard.is_some(),
            skips_damage: self.set.options.skip_damage,
            finds_schema: true,
            ..Properties::default()
        }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        Ok(self.declared.clone())
    }

    fn schema(self: Rc<Self>, _pass: Pass) -> Pending<'static, Option<Field>> {
        Box::pin(async move { Ok(Some(self.conventions.inferred())) })
    }

    fn annotations(&self) -> Annotations {
        self.conventions.annotations.clone()
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        let has_values = self.must_decode(&pass) || pass.reorders && pass.needs == Needs::Everything;
        let wanted = if has_values { self.wanted(None) } else { Wanted::default() };
        generate(async move |output| self.scan(&pass, wanted, output).await)
    }

    fn decode(self: Rc<Self>, pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        self.decoded(pass, stored, decoding, false)
    }

    fn read(self: Rc<Self>, pass: Pass, decoding: Decoding) -> Batches {
        // Which rows are skipped as damage must not depend on the columns that a pass reads.
        let wanted =
            self.wanted(decoding.select.as_deref().filter(|_| !pass.verifies && !self.set.options.skip_damage));
        let (source, own) = (self.clone(), pass.clone());
        self.decode(pass, generate(async move |output| source.scan(&own, wanted, output).await), decoding)
    }

    fn count(self: Rc<Self>, pass: Pass) -> Pending<'static, u64> {
        if self.must_decode(&pass) {
            return Box::pin(count_rows(self.stored(pass)));
        }
        Box::pin(async move { self.check().map(|()| self.share.count(&self.set)) })
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        let remembers = !self.must_decode(&pass) && self.check().is_ok();
        let stored = if remembers {
            let found = self.share.locate(&self.set, index).map(|location| {
                let mut locations = Locations::default();
                locations.push(location);
                batch_of(1, [locations.take()?])
            });
            Box::pin(stream::iter(found))
        } else {
            dataset::slice(self.clone().stored(pass.clone()), index..index.saturating_add(1), pass.clone())
        };
        match decoding {
            Some(decoding) => self.decoded(pass, stored, decoding, remembers),
            None => stored,
        }
    }

    fn locate(&self, Location { file, record, .. }: Location, error: Error) -> Error {
        let path = self.set.position_of(file).map(|position| self.set.files[position].path());
        record.into_iter().fold(path.into_iter().fold(error, Error::in_file), Error::at_record)
    }

    fn partitioning(&self) -> Partitioning {
        let pieces = if self.missing.is_empty() { self.share.pieces(&self.set) } else { &[] };
        let largest_bytes = pieces.iter().map(|piece| piece.bytes).max();
        Partitioning { shards: vec![pieces.len() as u32], largest_bytes, ..Partitioning::default() }
    }

    fn partition(&self, number: usize) -> Option<Rc<dyn Source>> {
        Some(Rc::new(Self {
            set: self.set.clone(),
            conventions: self.conventions.clone(),
            declared: self.declared.clone(),
            share: Share::only(self.share.pieces(&self.set).get(number)?),
            location: self.location.clone(),
            missing: Vec::new(),
            warnings: Vec::new(),
            latest: RefCell::default(),
        }))
    }

    fn release_caches(&self) {
        self.latest.take();
    }
}
