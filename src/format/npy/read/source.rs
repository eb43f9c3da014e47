//! Tables of arrays as a [`Source`]. They have no records, so the stored batches hold the elements themselves.

use std::cell::RefCell;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_buffer::BooleanBuffer;
use arrow_schema::FieldRef;

use super::table::{Field, Table, TableReader};
use crate::batch::{self, Column, DEFAULT_ROWS, ELEMENT, Location, Locations, batch_of};
use crate::dataset::derived::{INPUT, input_as_elements};
use crate::dataset::{
    Batches, Decoding, Description, Emitter, Needs, Pass, Properties, Source, count_rows, forward, generate, slice,
    with_batch_size,
};
use crate::error::{Error, Result};
use crate::format::npy::NPY;
use crate::layout::Options;
use crate::source::{Pending, Request};
use crate::warning::Warning;

pub struct NpySource {
    pub location: String,
    pub files: Vec<u32>,
    /// There is at least one. They have the same type, and are read one after another.
    pub tables: Vec<Table>,
    pub missing: Vec<Error>,
    pub warnings: Vec<Warning>,
    pub options: Options,
    /// The reader that `get` used last, and the position of its table.
    pub latest_reader: RefCell<Option<(usize, TableReader)>>,
}

impl NpySource {
    /// `(index, count)` picks the elements whose position modulo `count` is `index`.
    fn stride(&self) -> (u64, u64) {
        self.options.shard.unwrap_or((0, 1))
    }

    /// Whether the headers and the sizes of the files settle which elements there are.
    fn trusts_headers(&self, pass: &Pass) -> bool {
        let mut arrays = self.tables.iter().flat_map(|table| &table.fields).flat_map(Field::arrays);
        let checks = pass.verifies || pass.validates || self.options.skip_damage;
        !checks && self.missing.is_empty() && arrays.all(|array| array.member.size.is_some() && !array.member.file.once)
    }

    fn scan(self: Rc<Self>, pass: Pass, select: Option<Rc<[String]>>) -> Batches {
        generate(async move |output| {
            pass.host.request(Request::BeginPass).await;
            let skips_damage = self.options.skip_damage;
            for error in self.missing.iter().chain(self.tables.iter().flat_map(|table| &table.damage)) {
                pass.report(error.clone(), skips_damage).await?;
            }
            let mut position = 0;
            for table in &self.tables {
                if let Err(error) = self.scan_table(&pass, table, select.as_deref(), &mut position, &output).await {
                    pass.report(in_table(table, error), skips_damage).await?;
                }
            }
            Ok(())
        })
    }

    async fn scan_table(
        &self,
        pass: &Pass,
        table: &Table,
        select: Option<&[String]>,
        position: &mut u64,
        output: &Emitter,
    ) -> Result<()> {
        let reads = pass.needs == Needs::Everything || !self.trusts_headers(pass);
        let mut reader = reads.then(|| TableReader::new(table, select, self.options.element_limit()));
        let ((index, count), mut first) = (self.stride(), 0);
        while first < table.rows {
            let elements = match &mut reader {
                Some(reader) => Some(reader.read(&pass.host, first, table.rows - first).await?),
                None => {
                    pass.host.pause().await;
                    None
                }
            };
            let rows = elements.as_ref().map_or((table.rows - first).min(DEFAULT_ROWS as u64) as usize, Column::len);
            let picked = BooleanBuffer::collect_bool(rows, |row| (*position + row as u64) % count == index);
            let batch = batch::filter(&self.batch(table, *position, rows, elements)?, &picked)?;
            (first, *position) = (first + rows as u64, *position + rows as u64);
            pass.host.note_progress(*position / count);
            if batch.num_rows() > 0 {
                output.emit(batch).await;
            }
        }
        if let Some(reader) = &mut reader { reader.finish(&pass.host).await } else { Ok(()) }
    }

    /// `position` is that of the first row, before any stride.
    fn batch(&self, table: &Table, position: u64, rows: usize, elements: Option<Column>) -> Result<RecordBatch> {
        let mut locations = Locations::default();
        for position in position..position + rows as u64 {
            locations.push(Location { index: position / self.stride().1, file: table.file.id, ..Location::default() });
        }
        batch_of(rows, elements.map(|elements| elements.named(INPUT)).into_iter().chain([locations.take()?]))
    }

    async fn seek(&self, pass: &Pass, index: u64) -> Result<Option<RecordBatch>> {
        let position = index.saturating_mul(self.stride().1).saturating_add(self.stride().0);
        let mut row = position;
        for (number, table) in self.tables.iter().enumerate() {
            if row >= table.rows {
                row -= table.rows;
                continue;
            }
            let mut reader = match self.latest_reader.take() {
                Some((latest, reader)) if latest == number => reader,
                _ => TableReader::new(table, None, self.options.element_limit()),
            };
            let element = reader.read(&pass.host, row, 1).await.map_err(|error| in_table(table, error))?;
            self.latest_reader.replace(Some((number, reader)));
            return self.batch(table, position, 1, Some(element)).map(Some);
        }
        Ok(None)
    }

    /// Decodes stored batches. It fails if a condition names an array that cannot be read.
    fn checked(self: Rc<Self>, batches: Batches, Decoding { select, batch_size, .. }: Decoding) -> Batches {
        generate(async move |output| {
            let fields = self.tables.iter().flat_map(|table| &table.fields);
            for field in fields.filter(|field| select.is_some() && field.is_selected(select.as_deref())) {
                field.values.clone()?;
            }
            forward(with_batch_size(input_as_elements(batches), batch_size), &output).await
        })
    }
}

fn in_table(table: &Table, error: Error) -> Error {
    if error.path.is_some() { error } else { error.in_file(&table.file.path) }
}

impl Source for NpySource {
    fn describe(&self) -> Description {
        Description {
            kind: NPY.name,
            format: NPY.name,
            location: self.location.clone(),
            compression: "none",
            has_spec: true,
            files: self.files.clone(),
            warnings: self.warnings.clone(),
            ..Description::default()
        }
    }

    fn properties(&self) -> Properties {
        Properties {
            is_stream: self.tables.iter().any(|table| table.file.once),
            is_shard: self.stride().1 > 1,
            skips_damage: self.options.skip_damage,
            ..Properties::default()
        }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        Ok(self.tables[0].empty(None)?.named(ELEMENT).field)
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        self.scan(pass, None)
    }

    fn decode(self: Rc<Self>, _pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        self.checked(stored, decoding)
    }

    fn read(self: Rc<Self>, pass: Pass, decoding: Decoding) -> Batches {
        let batches = self.clone().scan(pass.needing(Needs::Everything), decoding.select.clone());
        self.checked(batches, decoding)
    }

    fn count(self: Rc<Self>, pass: Pass) -> Pending<'static, u64> {
        if !self.trusts_headers(&pass) {
            return Box::pin(count_rows(self.stored(pass)));
        }
        let ((index, count), rows) = (self.stride(), self.tables.iter().map(|table| table.rows));
        let rows = rows.fold(0, u64::saturating_add);
        Box::pin(async move { Ok(rows.saturating_sub(index).div_ceil(count)) })
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        if let Some(decoding) = decoding {
            return self.clone().checked(self.get(pass, index, None), decoding);
        }
        if self.properties().is_stream || !self.missing.is_empty() {
            return slice(self.stored(pass.needing(Needs::Everything)), index..index.saturating_add(1), pass);
        }
        generate(async move |output| {
            if let Some(batch) = self.seek(&pass, index).await? {
                output.emit(batch).await;
            }
            Ok(())
        })
    }

    fn seeks(&self) -> bool {
        true
    }

    fn locate(&self, Location { file, .. }: Location, error: Error) -> Error {
        let table = self.tables.iter().find(|table| table.file.id == file).filter(|_| self.tables.len() > 1);
        error.in_file(table.map_or(&self.location, |table| &table.file.path))
    }

    fn release_caches(&self) {
        self.latest_reader.take();
        let fields = self.tables.iter().flat_map(|table| &table.fields);
        fields.flat_map(Field::arrays).for_each(|array| array.member.forget_restarts());
    }
}
