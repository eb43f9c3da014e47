//! The table that gives each picture its fields. Any format with a reader can hold it, and each subfolder may have one.

use std::rc::Rc;

use arrow_schema::DataType;
use futures_lite::StreamExt;

use super::leads_outside;
use super::source::{FILE_NAME, IMAGE, Picture};
use crate::batch::{BatchExt, Column, FieldExt, Location, Role, View, field};
use crate::dataset::{Annotations, Decoding, Needs, Pass, Source};
use crate::error;
use crate::error::{Error, Reason, Result, quoted_list};
use crate::format::pictures::class_names::{self, ClassNames};
use crate::format::text::quoted;
use crate::format::{Candidate, FORMATS, Reader, has_extension};
use crate::layout::{Descendant, Options};
use crate::numbering::Numbering;
use crate::source::Entry;
use crate::tensor::DType;

pub struct Metadata {
    pub source: Rc<dyn Source>,
    /// All the rows, without their `file_name`.
    pub fields: Column,
    class_names: Vec<ClassNames>,
    rows: View,
    locations: Vec<Location>,
    files: Vec<Descendant>,
}

pub fn is_metadata(file: &Entry) -> bool {
    ["metadata.jsonl", "metadata.csv", "metadata.parquet"].contains(&file.name.as_str())
}

fn reader_of(file: &Entry) -> Result<&'static Reader> {
    let format = FORMATS.iter().find(|format| has_extension(file, format.extensions));
    let reader = format.and_then(|format| format.reader.as_ref());
    reader.ok_or_else(|| error!(Unsupported, "this format cannot be read").in_file(&file.path))
}

impl Metadata {
    /// Returns `None` if none of the files is metadata.
    pub async fn open(input: Candidate, files: &[Descendant]) -> Result<Option<Self>> {
        let classes: Vec<_> = files.iter().filter(|file| file.entry.name == class_names::FILE_NAME).collect();
        let files: Vec<_> = files.iter().filter(|file| is_metadata(&file.entry)).cloned().collect();
        let Some(Descendant { entry: first, .. }) = files.first() else { return Ok(None) };
        if let Some(other) = files.iter().find(|other| other.entry.name != first.name) {
            let error = error!(InvalidArgument, "there is metadata both here and in {}", first.path);
            return Err(error.with_advice("Keep the metadata in one format").in_file(&other.entry.path));
        } else if let Some(outside) = files.iter().chain(classes.iter().copied()).find(|file| file.is_outside()) {
            return Err(leads_outside(outside).in_file(&outside.entry.path));
        }
        let Options { declared_fields, record_bytes, element_bytes, .. } = input.options.clone();
        let pass = Pass::new(input.host.clone());
        let source = (reader_of(first)?.open)(Candidate {
            options: Options { declared_fields, record_bytes, element_bytes, ..Options::default() },
            location: first.path.clone(),
            is_folder: false,
            root: None,
            entries: files.iter().map(|file| file.entry.clone()).collect(),
            missing: Vec::new(),
            warnings: Vec::new(),
            head: Vec::new(),
            ..input
        })
        .await?;

        let (mut stored, mut locations) = (source.clone().stored(pass.needing(Needs::Locations)), Vec::new());
        while let Some(batch) = stored.try_next().await? {
            locations.try_reserve(batch.num_rows())?;
            locations.extend((0..batch.num_rows()).map(|row| batch.location(row).unwrap_or_default()));
        }
        // In one batch all the rows have one type, so that any of them can be taken together.
        let decoding = Decoding { batch_size: Some(locations.len() + 1), ..Decoding::default() };
        let batches: Vec<_> = source.clone().read(pass.clone(), decoding).try_collect().await?;
        let rows = match batches.first() {
            Some(batch) => batch.elements()?,
            None => Column::nulls(field::item(DataType::Null).into(), 0),
        };
        if rows.len() != locations.len() {
            return Err(Error::file_changed().in_file(&first.path));
        }
        let fields = other_fields(&rows)?;
        let class_names = class_names::read(&pass.host, &classes, &fields.field).await?;
        let files = files.into_iter().chain(classes.into_iter().cloned()).collect();
        Ok(Some(Self { source, fields, class_names, rows: rows.view(), locations, files }))
    }

    pub fn annotations(&self) -> Annotations {
        let mut annotations = self.source.annotations();
        for ClassNames { path, names } in &self.class_names {
            annotations.entry(path).class_names = Some(names.clone());
        }
        annotations
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.field.child(name).is_some()
    }

    pub fn file_ids(&self) -> impl Iterator<Item = u32> {
        self.files.iter().map(|file| file.entry.id)
    }

    /// Returns the pictures of the rows, and an error for each row whose picture is not among `files`. Since only those
    /// can be found, no name can lead anywhere else.
    pub fn find(&self, files: &[Descendant]) -> Result<(Vec<Picture>, Vec<Error>)> {
        let (mut by_path, mut positions) = (Numbering::default(), Vec::new());
        for (position, file) in files.iter().enumerate() {
            by_path.item(file.relative.as_bytes(), &mut positions, || position);
        }
        let (mut pictures, mut problems, mut own) = (Vec::new(), Vec::new(), &self.files[0]);
        for (row, location) in self.locations.iter().enumerate() {
            if own.entry.id != location.file {
                own = self.files.iter().find(|file| file.entry.id == location.file).unwrap_or(own);
            }
            let locate = |error: Error| self.source.locate(*location, error.in_field(FILE_NAME));
            let name = self.file_name(row).map_err(locate)?;
            let found = resolve(own.folder(), name).map(|path| Some(positions[by_path.get(path.as_bytes())?]));
            let name = || quoted(name, 200);
            problems.push(locate(match found {
                Some(Some(file)) if !files[file].is_outside() => {
                    pictures.push(Picture { file, metadata_row: Some(row) });
                    continue;
                }
                Some(Some(file)) => leads_outside(&files[file]),
                Some(None) => error!(Incomplete, "there is no file {}", name()).with_reason(Reason::MissingData),
                None => error!(Malformed, "{} leads outside the folder, so it is not read", name())
                    .with_advice("Give each picture's path from the metadata's folder"),
            }));
        }
        Ok((pictures, problems))
    }

    fn file_name(&self, row: usize) -> Result<&str> {
        let names = self.rows.value(row).and_then(|fields| fields.child(FILE_NAME)?.value(row)?.tensors());
        let names = names.filter(|names| names.dtype() == DType::STRING && names.rank() == 0);
        names.and_then(|names| str::from_utf8(names.values.get(row)).ok()).ok_or_else(|| {
            let fields = quoted_list(self.rows.value(row).map_or(&[][..], View::children).iter().map(View::name));
            error!(Malformed, "each row needs its picture's path here, as text. The metadata has the fields {fields}")
        })
    }
}

/// A field named `image` is renamed, as our writer does, since that name is the picture's.
fn other_fields(rows: &Column) -> Result<Column> {
    let rename = |column: Column| {
        let mut name = format!("{IMAGE}_stored");
        while rows.field.child(&name).is_some() {
            name.push('_');
        }
        if column.name() == IMAGE { column.named(&name) } else { column }
    };
    let fields = rows.children().into_iter().filter(|column| column.name() != FILE_NAME).map(rename).collect();
    Column::structure(rows.field.role().map(|_| Role::Object), fields, rows.len(), None)
}

/// The path from the top of what `name` means in `folder`, or `None` if it leaves the top. Either slash separates names.
fn resolve(folder: &str, name: &str) -> Option<String> {
    let is_absolute = name.starts_with(['/', '\\']) || name.contains(":/") || name.contains(":\\");
    let mut names: Vec<_> = folder.split('/').filter(|step| !step.is_empty()).collect();
    for step in name.split(['/', '\\']).filter(|step| !["", "."].contains(step)) {
        if step == ".." {
            names.pop()?;
        } else {
            names.push(step);
        }
    }
    (!is_absolute).then(|| names.join("/"))
}
