//! A dataset: a [`Source`], a selection of its rows, and a [`Projection`] of its fields.
//!
//! Reading one is a [`Pass`], which gives [`Batches`]. The operations in `ops` make a dataset from another one by
//! wrapping its stored batches, so only what remains at the end is decoded. Those that change the elements make a
//! [`derived`] source.

mod annotations;
mod batch_size;
pub mod derived;
mod index_cache;
mod look_ahead;
mod name_check;
mod partitioning;
pub mod paths;
mod projection;
mod source;
mod spool;

use std::cell::Cell;
use std::rc::Rc;

pub use annotations::{Annotations, FieldAnnotation, FieldPath, Media};
use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef};
pub use batch_size::with_batch_size;
use futures_lite::StreamExt;
pub use index_cache::IndexCache;
pub use look_ahead::{MAX_BUFFERED_BYTES, look_ahead};
pub use name_check::{NameCheck, Suggestions};
pub use partitioning::{Inspection, Partitioning, from_json, to_json};
pub use projection::Projection;
pub use source::{
    Batches, Decoding, DefaultValue, Description, Emitter, MessagePath, Needs, Pass, Properties, Source, count_rows,
    forward, generate, slice,
};
pub use spool::Spool;

use crate::batch::{BatchExt, Column, RowError, field};
use crate::error::{Error, Result};

/// The name of the column that says to which part of a split each row goes.
pub const PART: &str = "part";

/// Makes stored batches from those of any dataset, and judges each row by its own values alone.
type Filter = Rc<dyn Fn(Rc<Dataset>, Pass) -> Batches>;

pub struct Dataset {
    pub source: Rc<dyn Source>,
    pub projection: Rc<Projection>,
    /// Makes the stored batches. It is absent for the whole of the source.
    selection: Option<Box<dyn Fn(Pass) -> Batches>>,
    /// The filters that the selection ends with, and the dataset that the first of them applies to.
    filters: Option<(Rc<Dataset>, Vec<Filter>)>,
    /// The dataset whose type this one shares: the one that was split, if this is a part or a selection of one.
    pub whole: Option<Rc<Dataset>>,
    /// For a part of a split, all the parts' rows with their [`PART`] column, and the number of this part.
    pub part_of: Option<(Rc<Dataset>, u32)>,
    /// They replace those of the source, and have the paths that the projection gives.
    annotations: Option<Annotations>,
    /// It is known after one whole pass.
    count: Cell<Option<u64>>,
    indexes: IndexCache,
}

impl Dataset {
    pub fn new(source: Rc<dyn Source>, projection: Projection) -> Result<Self> {
        projection.check(&*source)?;
        Ok(Self::of(source, Rc::new(projection)))
    }

    fn of(source: Rc<dyn Source>, projection: Rc<Projection>) -> Self {
        Self {
            source,
            projection,
            selection: None,
            filters: None,
            whole: None,
            part_of: None,
            annotations: None,
            count: Cell::default(),
            indexes: IndexCache::default(),
        }
    }

    /// A dataset of the same source and fields, whose stored batches `stored` makes from this one.
    pub fn select(self: &Rc<Self>, stored: impl Fn(Rc<Self>, Pass) -> Batches + 'static) -> Self {
        let parent = self.clone();
        let selection: Box<dyn Fn(Pass) -> Batches> = Box::new(move |pass| stored(parent.clone(), pass));
        Self {
            selection: Some(selection),
            whole: self.whole.clone(),
            ..Self::of(self.source.clone(), self.projection.clone())
        }
    }

    /// The same for a selection that judges each row by its own values, and so applies to any part of the rows too.
    pub fn filter(self: &Rc<Self>, stored: impl Fn(Rc<Self>, Pass) -> Batches + 'static) -> Self {
        let (unfiltered, mut filters) = self.filters.clone().unwrap_or_else(|| (self.clone(), Vec::new()));
        let filter = filters.push_mut(Rc::new(stored)).clone();
        Self { filters: Some((unfiltered, filters)), ..self.select(move |parent, pass| filter(parent, pass)) }
    }

    pub fn is_filtered(&self) -> bool {
        self.filters.is_some()
    }

    /// The rows before the filters that the selection ends with.
    pub fn unfiltered(self: &Rc<Self>) -> &Rc<Self> {
        self.filters.as_ref().map_or(self, |(unfiltered, _)| unfiltered)
    }

    /// Applies those filters and the projection to a source that has some of the unfiltered rows.
    pub fn filtering(&self, source: Rc<dyn Source>) -> Rc<Self> {
        let filters = self.filters.iter().flat_map(|(_, filters)| filters).cloned();
        let apply = |rows: Rc<Self>, filter: Filter| Rc::new(rows.select(move |parent, pass| filter(parent, pass)));
        filters.fold(Rc::new(Self::of(source, self.projection.clone())), apply)
    }

    /// The same rows with another projection of the stored fields.
    pub fn with_projection(self: &Rc<Self>, projection: Rc<Projection>) -> Self {
        Self {
            selection: self.is_selection().then(|| self.select(|parent, pass| parent.stored(pass)).selection).flatten(),
            filters: self.filters.clone(),
            whole: self.whole.as_ref().map(|whole| Rc::new(whole.with_projection(projection.clone()))),
            ..Self::of(self.source.clone(), projection)
        }
    }

    /// The same, for a projection that has not been checked against the source.
    pub fn projected(self: &Rc<Self>, projection: Projection) -> Result<Self> {
        projection.check(&*self.source)?;
        Ok(self.with_projection(Rc::new(projection)))
    }

    /// The same elements with other annotations, for a sink. No selection of the result has them.
    pub fn with_annotations(self: &Rc<Self>, annotations: Annotations) -> Self {
        Self { annotations: Some(annotations), ..self.with_projection(self.projection.clone()) }
    }

    /// The same rows with all their stored fields.
    pub fn unprojected(self: &Rc<Self>) -> Rc<Self> {
        if self.projection.is_empty() { self.clone() } else { Rc::new(self.with_projection(Rc::default())) }
    }

    /// Marks this selection as one part of `parent`, whose rows have their part's number in `numbered`.
    pub fn into_part(self, parent: &Rc<Self>, numbered: &Rc<Self>, number: u32) -> Self {
        let whole = Some(parent.whole.as_ref().unwrap_or(parent).clone());
        Self { whole, part_of: Some((numbered.clone(), number)), ..self }
    }

    pub fn has_messages(&self) -> bool {
        self.source.message_type().is_some()
    }

    pub fn is_selection(&self) -> bool {
        self.selection.is_some()
    }

    /// The type of the elements, as far as it is known without reading them.
    pub fn declared(&self) -> Result<FieldRef> {
        self.project_type(self.source.declared(self.decoding().select.as_deref())?)
    }

    /// The type that elements of the source's type have in this dataset.
    pub fn project_type(&self, stored: FieldRef) -> Result<FieldRef> {
        Ok(self.projection.apply(Column::nulls(stored, 0), &*self.source)?.field)
    }

    /// The annotations of the fields that this dataset keeps, under their new names.
    pub fn annotations(&self) -> Annotations {
        let own = || self.source.annotations().moved(|path| self.projection.path_for(path));
        self.annotations.clone().unwrap_or_else(own)
    }

    pub fn stored(&self, pass: Pass) -> Batches {
        match &self.selection {
            Some(stored) => stored(pass),
            None => self.source.clone().stored(pass),
        }
    }

    /// The same, for a stream, which cannot be counted later. Reading to the end sets its count.
    pub fn stored_and_counted(self: &Rc<Self>, pass: Pass) -> Batches {
        let dataset = self.clone();
        generate(async move |output| {
            let (mut stored, mut count) = (dataset.stored(pass.clone()), 0);
            while let Some(batch) = stored.try_next().await? {
                count += batch.num_rows() as u64;
                output.emit(batch).await;
            }
            dataset.count.set((!pass.verifies).then_some(count));
            Ok(())
        })
    }

    /// The decoded elements. Any other column is there only by chance.
    pub fn read(self: &Rc<Self>, pass: Pass, batch_size: Option<usize>) -> Batches {
        let (source, decoding) = (self.source.clone(), Decoding { batch_size, ..self.decoding_for(&pass) });
        // Reading may pass large columns to the host in parts, by their positions, which must then not change.
        let decoded = if self.is_selection() || batch_size.is_some() && !self.projection.only_selects_keys() {
            source.decode(pass.clone(), self.stored(pass.needing(Needs::Everything)), decoding)
        } else {
            source.read(pass.clone(), decoding)
        };
        Box::pin(self.finish(pass, decoded, true).map(|batch| batch?.without(derived::INPUT)))
    }

    /// Decodes some of this dataset's stored batches. `wanted` narrows the fields only if the dataset has no projection.
    pub fn decode(self: &Rc<Self>, mut pass: Pass, stored: Batches, mut wanted: Decoding) -> Batches {
        if !self.projection.is_empty() {
            wanted = self.decoding_for(&pass);
            pass.written.iter_mut().for_each(|(_, projection)| *projection = self.projection.clone());
        }
        self.finish(pass.clone(), self.source.clone().decode(pass, stored, wanted), false)
    }

    /// Adds to stored batches whatever the host needs to make their elements. It decodes messages itself.
    pub fn decode_for_host(self: &Rc<Self>, pass: Pass, stored: Batches) -> Batches {
        if self.has_messages() {
            stored
        } else {
            self.decode(pass, stored, Decoding { is_for_host: true, ..Decoding::default() })
        }
    }

    /// The decoded elements, beside all the columns of their stored batches.
    pub fn read_with_stored(self: &Rc<Self>, pass: Pass) -> Batches {
        let stored = self.stored(pass.needing(Needs::Everything));
        self.finish(pass.clone(), self.source.clone().decode(pass.clone(), stored, self.decoding_for(&pass)), true)
    }

    pub fn known_count(&self) -> Option<u64> {
        self.count.get()
    }

    /// Takes the count that other threads have found.
    pub fn note_count(&self, count: u64) {
        self.count.set(Some(count));
    }

    pub async fn count(&self, pass: &Pass) -> Result<u64> {
        if let Some(count) = self.count.get().filter(|_| !pass.verifies) {
            return Ok(count);
        }
        let count = match &self.selection {
            Some(stored) => count_rows(stored(pass.needing(Needs::Count))).await?,
            None => self.source.clone().count(pass.clone()).await?,
        };
        // Verifying skips damage, and so may find fewer elements than other passes.
        if !pass.verifies {
            self.count.set(Some(count));
        }
        Ok(count)
    }

    /// A batch with the element at `position`, unless that is past the end. It is a stored one unless `decodes`
    /// asks for it to be decoded for the host.
    pub async fn get(&self, pass: &Pass, position: u64, decodes: bool) -> Result<Option<RecordBatch>> {
        let index = match &self.selection {
            _ if self.count.get().is_some_and(|count| position >= count) => None,
            Some(stored) => self.indexes.get(position, pass, stored).await?,
            None => Some(position),
        };
        let Some(index) = index else { return Ok(None) };
        let found = self
            .source
            .clone()
            .get(pass.clone(), index, decodes.then(|| Decoding { is_for_host: true, ..self.decoding() }))
            .try_next()
            .await?;
        found.map(|batch| if decodes { self.project(batch) } else { Ok(batch) }).transpose()
    }

    /// Says which element an error is about. `first` is the position of the batch's first row in this dataset.
    pub async fn locate(
        &self,
        pass: &Pass,
        batch: &RecordBatch,
        first: u64,
        RowError { row, error }: RowError,
    ) -> Error {
        let Some(row) = row else { return error };
        let position = first + row as u64;
        let mut location = batch.location(row);
        if location.is_none() && !self.source.properties().is_stream {
            let found = slice(self.stored(pass.clone()), position..position + 1, pass.clone()).next().await;
            location = found.and_then(|batch| batch.ok()?.location(0));
        }
        location.into_iter().fold(error.in_element(position), |error, location| self.source.locate(location, error))
    }

    fn decoding(&self) -> Decoding {
        self.projection.decoding(&*self.source)
    }

    fn project(&self, batch: RecordBatch) -> Result<RecordBatch> {
        if self.projection.is_empty() {
            Ok(batch)
        } else {
            batch.with(self.projection.apply(batch.elements()?, &*self.source)?)
        }
    }

    fn decoding_for(&self, pass: &Pass) -> Decoding {
        Decoding { has_checked_names: self.refuses_unseen_names(pass), ..self.decoding() }
    }

    /// A name that no element has is an error if the elements are written. It is only a warning if other elements may
    /// have it and cannot be searched: those of other shards, or those that a selection of a stream has left out.
    /// One list of keys to keep may serve many files, some of which lack a key, so that only warns too.
    fn refuses_unseen_names(&self, pass: &Pass) -> bool {
        let properties = self.source.properties();
        let sees_part = properties.is_shard || properties.is_stream && self.is_selection();
        pass.written.is_some() && !sees_part && !self.projection.only_selects_keys()
    }

    async fn report_unseen_names(&self, pass: &Pass, count: u64) -> Result<()> {
        if !self.refuses_unseen_names(pass) || count == 0 {
            for warning in self.projection.warnings(&*self.source) {
                pass.host.warn(warning).await;
            }
            return Ok(());
        }
        for name in self.projection.unseen_names() {
            let mut check = NameCheck::new(&Rc::new(Self::of(self.source.clone(), Rc::default())), &name)?;
            check.suggest(self.projection.closest_name(&name));
            check.note(pass, &field::item(DataType::Null)).await?;
            check.finish(pass).await?;
            self.projection.note_seen(&name);
        }
        Ok(())
    }

    /// `is_whole` says that the batches are all of this dataset's, and so give its count.
    fn finish(self: &Rc<Self>, pass: Pass, mut decoded: Batches, is_whole: bool) -> Batches {
        let dataset = self.clone();
        generate(async move |output| {
            let mut count = 0;
            while let Some(batch) = decoded.try_next().await? {
                count += batch.num_rows() as u64;
                output.emit(dataset.project(batch)?).await;
            }
            dataset.report_unseen_names(&pass, count).await?;
            if is_whole && !pass.verifies {
                dataset.count.set(Some(count));
            }
            Ok(())
        })
    }
}
