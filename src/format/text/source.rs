//! Files of text as a [`Source`].

use std::cell::RefCell;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, FieldRef};
use futures_lite::StreamExt;

use super::rows::{Extent, TextFile};
use super::{Decoder, Row, Schema, Syntax, preview, scan};
use crate::batch::{self, BatchExt, ELEMENT, Location, batch_of, field};
use crate::codec::Compression;
use crate::container::{Storage, file_type};
use crate::dataset::{
    Batches, Decoding, Description, Emitter, Inspection, Partitioning, Pass, Properties, Source, generate,
};
use crate::error;
use crate::error::{Error, Result};
use crate::format::Candidate;
use crate::layout::Options;
use crate::source::{Host, Pending, Request};
use crate::warning::Warning;

pub struct TextSource {
    kind: &'static str,
    location: String,
    compression: Compression,
    warnings: Vec<Warning>,
    /// All the files, also those of other shards, since every shard must get the same type.
    pub(super) files: Vec<TextFile>,
    /// `(index, count)` picks the files, or the rows, whose position modulo `count` is `index`.
    file_stride: (u64, u64),
    pub(super) stride: (u64, u64),
    pub(super) missing: Vec<Error>,
    pub(super) options: Options,
    pub(super) syntax: Rc<dyn Syntax>,
    pub(super) schema: RefCell<Option<Rc<dyn Schema>>>,
}

impl TextSource {
    /// `schema` is given if the user has declared all of it.
    pub fn open(
        kind: &'static str,
        input: Candidate,
        syntax: Rc<dyn Syntax>,
        schema: Option<Rc<dyn Schema>>,
    ) -> Result<Rc<dyn Source>> {
        let Candidate { options, location, entries, missing, mut warnings, compression, .. } = input;
        if let Some(folder) = entries.iter().find(|entry| entry.folder) {
            return Err(error!(InvalidArgument, "this is a folder. Pass the files in it").in_file(&folder.path));
        }
        if options.interleaved == Some(true) && entries.len() > 1 {
            let error = error!(InvalidArgument, "files of text are read one after another, whatever `order` says");
            return Err(error.with_option("order"));
        }
        let mut empty = entries.iter().filter(|entry| entry.size == Some(0));
        warnings.extend(empty.next().map(|first| file_type::empty_files(&first.path, empty.count())));
        let (shard, all) = (options.shard.unwrap_or((0, 1)), (0, 1));
        let (file_stride, stride) = if entries.len() as u64 >= shard.1 { (shard, all) } else { (all, shard) };
        let total_bytes = entries.iter().map(|entry| entry.size).sum();
        let files = entries.into_iter().map(|entry| TextFile::new(entry, total_bytes, options.compression)).collect();
        let schema = RefCell::new(schema);
        Ok(Rc::new(Self {
            kind,
            location,
            compression,
            warnings,
            files,
            file_stride,
            stride,
            missing,
            options,
            syntax,
            schema,
        }))
    }

    pub(super) fn own_files(&self) -> impl Iterator<Item = &TextFile> {
        self.files.iter().skip(self.file_stride.0 as usize).step_by(self.file_stride.1 as usize)
    }

    pub(super) fn is_stream(&self) -> bool {
        self.files.iter().any(|file| file.entry.once)
    }

    /// Batches from a server end wherever reading has to wait.
    pub(super) fn is_local(&self) -> bool {
        self.files.iter().all(|file| !file.entry.remote)
    }

    pub(super) fn known_schema(&self) -> Option<Rc<dyn Schema>> {
        self.schema.borrow().clone()
    }

    /// Infers the schema of all the rows, once.
    pub(super) async fn settle(&self, Pass { host, .. }: &Pass) -> Result<Rc<dyn Schema>> {
        if let Some(schema) = self.known_schema() {
            return Ok(schema);
        }
        let schema = self.infer(host, &self.files, u64::MAX).await?;
        self.set_schema(host, schema.clone()).await;
        Ok(schema)
    }

    pub(super) async fn set_schema(&self, host: &Host, schema: Rc<dyn Schema>) {
        self.schema.replace(Some(schema.clone()));
        if let Some(columns) = schema.columns() {
            host.request(Request::Columns(columns)).await;
        }
    }

    /// Inspects the rows that start before the offset `end` of each file. Damage is passed over here, and is reported by
    /// the pass that reads the elements.
    pub(super) async fn infer(&self, host: &Host, files: &[TextFile], end: u64) -> Result<Rc<dyn Schema>> {
        host.request(Request::BeginPass).await;
        let mut inspector = self.syntax.clone().inspector();
        for file in files {
            match self.inspect(host, file, end, &mut |row| inspector.add(row)).await {
                Err(error) if error.is_out_of_memory() => return Err(error),
                _ => {}
            }
        }
        inspector.finish()
    }

    async fn inspect(
        &self,
        host: &Host,
        file: &TextFile,
        end: u64,
        add: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let mut reader = file.open(host, &*self.syntax, &self.options, Extent::Sample).await?;
        loop {
            while reader.advance() {
                if reader.stream.offset >= end {
                    return Ok(());
                }
                add(reader.row()).or_else(|error| if error.is_out_of_memory() { Err(error) } else { Ok(()) })?;
            }
            if !reader.fill(host).await? {
                return Ok(());
            }
        }
    }

    async fn decoder(
        &self,
        pass: &Pass,
        schema: Rc<dyn Schema>,
        select: Option<&[String]>,
    ) -> Result<Box<dyn Decoder>> {
        for doubt in schema.doubts() {
            let name = doubt.field.as_deref().unwrap_or_default();
            if pass.written.as_ref().is_some_and(|(_, projection)| projection.name_for(name).is_some()) {
                return Err(doubt.clone());
            } else if select.is_none_or(|names| names.iter().any(|selected| selected == name)) {
                pass.host.warn(doubt.clone().into()).await;
            }
        }
        // A format holds whatever it was read with.
        let written = pass.written.as_ref().filter(|(format, _)| *format != self.kind);
        schema.decoder(select, written.map(|(_, projection)| &**projection))
    }
}

impl Source for TextSource {
    fn describe(&self) -> Description {
        Description {
            kind: self.kind,
            format: self.kind,
            location: self.location.clone(),
            compression: self.compression.name(),
            has_spec: self.options.spec.is_some(),
            files: self.own_files().map(|file| file.entry.id).collect(),
            warnings: self.warnings.clone(),
            ..Description::default()
        }
    }

    fn properties(&self) -> Properties {
        Properties {
            is_stream: self.is_stream(),
            is_shard: self.options.shard.is_some(),
            skips_damage: self.options.skip_damage,
            finds_schema: true,
            ..Properties::default()
        }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        match self.schema.borrow().clone().filter(|_| self.options.spec.is_some()) {
            Some(schema) => Ok(schema.decoder(None, None)?.take(0)?.named(ELEMENT).field),
            None => Ok(field::item(DataType::Null).with_name(ELEMENT).into()),
        }
    }

    fn schema(self: Rc<Self>, pass: Pass) -> Pending<'static, Option<Field>> {
        Box::pin(async move { self.settle(&pass).await?.field() })
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        generate(async move |output| scan::run(&self, &pass, None, output).await)
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        let (source, own) = (self.clone(), pass.clone());
        let stored = generate(async move |output| scan::run(&source, &own, Some(index), output).await);
        match decoding {
            Some(decoding) => self.decode(pass, stored, decoding),
            None => stored,
        }
    }

    fn decode(self: Rc<Self>, pass: Pass, stored: Batches, Decoding { select, batch_size, .. }: Decoding) -> Batches {
        generate(async move |output| {
            let (stored, of_start) = preview::schema_of_start(&self, &pass, stored).await?;
            let schema = if let Some(schema) = of_start { schema } else { self.settle(&pass).await? };
            let decoder = self.decoder(&pass, schema, select.as_deref()).await?;
            let mut batcher = Batcher { decoder, batch_size, rows: 0, output };
            let outcome = batcher.decode(&self, stored).await;
            batcher.emit_alone().await?;
            outcome
        })
    }

    fn locate(&self, Location { file, record, .. }: Location, error: Error) -> Error {
        let path = self.files.iter().find(|each| each.entry.id == file).map(|file| &file.entry.path);
        record.into_iter().fold(path.into_iter().fold(error, |error, path| error.in_file(path)), Error::at_line)
    }

    fn partitioning(&self) -> Partitioning {
        Partitioning { has_portable_records: self.is_local(), ..Partitioning::default() }
    }

    fn inspection(self: Rc<Self>) -> Option<Rc<dyn Inspection>> {
        Some(self)
    }

    fn storage(&self) -> Vec<Storage> {
        let storage = |file: &TextFile| Storage {
            compression: file.compression.get(),
            dialect: self.syntax.dialect(file.entry.id),
            ..Storage::default()
        };
        self.own_files().map(storage).collect()
    }

    fn release_caches(&self) {
        self.files.iter().for_each(|file| file.index.borrow_mut().forget_restarts());
    }
}

/// Divides the decoded rows among batches.
struct Batcher {
    decoder: Box<dyn Decoder>,
    batch_size: Option<usize>,
    /// The rows in the decoder. Only with a batch size do any remain from one stored batch to the next.
    rows: usize,
    output: Emitter,
}

impl Batcher {
    async fn decode(&mut self, source: &TextSource, mut stored: Batches) -> Result<()> {
        while let Some(batch) = stored.try_next().await? {
            let records = batch.records()?.values;
            for position in 0..batch.num_rows() {
                let location = batch.location(position).unwrap_or_default();
                let row = Row::at(location, records.get(position));
                if let Err(error) = self.decoder.push(row, self.rows) {
                    self.emit_beside(&batch, position).await?;
                    return Err(source.locate(location, error));
                }
                self.rows += 1;
                if Some(self.rows) == self.batch_size {
                    self.emit_alone().await?;
                } else if position + 1 == batch.num_rows() || self.decoder.is_wide(self.rows) {
                    self.emit_beside(&batch, position + 1).await?;
                }
            }
        }
        Ok(())
    }

    async fn emit_alone(&mut self) -> Result<()> {
        if let rows @ 1.. = std::mem::take(&mut self.rows) {
            self.output.emit(batch_of(rows, [self.decoder.take(rows)?.named(ELEMENT)])?).await;
        }
        Ok(())
    }

    /// Emits the decoded rows, which end before the row `end` of `stored`, together with their stored columns.
    async fn emit_beside(&mut self, stored: &RecordBatch, end: usize) -> Result<()> {
        if self.batch_size.is_none()
            && let rows @ 1.. = std::mem::take(&mut self.rows)
        {
            let elements = self.decoder.take(rows)?.named(ELEMENT);
            self.output.emit(batch::slice(stored, end - rows..end)?.with(elements)?).await;
        }
        Ok(())
    }
}
