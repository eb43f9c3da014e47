//! Writes one split as Parquet files, with the column types that Hugging Face's features need.

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Metadata, Schema};

use super::features::has_repeated_names;
use super::files::{Folding, Paths};
use super::shard_path;
use crate::batch::field::ORIGINAL;
use crate::batch::foreign::{Mark, Original};
use crate::batch::{Column, batch_of};
use crate::dataset::Annotations;
use crate::error::{Error, Result};
use crate::format::parquet::{Files, ROW_GROUP_ROWS};
use crate::format::table::Table;
use crate::format::table::origin::Origin;
use crate::format::{Setup, Sink, Writing};
use crate::source::Pending;

/// The Hub's viewer shows this many rows on a page, and reads whole row groups to get them.
const ROWS_IN_PAGE: usize = 100;

/// `ends` has the number of rows up to the end of each file.
pub fn create(setup: Setup, annotations: Annotations, paths: &Paths, ends: Vec<u64>) -> Result<Box<dyn Sink>> {
    let setup = Setup { schema: with_usual_layout(&setup.schema).into(), ..setup };
    let table = Table::new(&setup, "Parquet", true)?;
    let folding = Folding::new(table.element(), &annotations, paths);
    let empty = folding.apply(Column::nulls(table.element().clone(), 0))?;
    let repeating =
        annotations.fields.iter().filter(|field| field.class_names.as_deref().is_some_and(has_repeated_names));
    let notes = repeating.map(|field| {
        format!(
            "Hugging Face needs unique class names, so it gets a repeated one of {} with its number",
            field.path.join(".")
        )
    });
    let notes = notes.collect();

    let features = table.hugging_face_entry(&empty.field, &annotations);
    let row_limit = folding.has_files().then(|| (ROW_GROUP_ROWS.to_owned(), ROWS_IN_PAGE.to_string()));
    let unfolded = folding.with_wide_labels(table.element())?;
    let mut origin = Origin::new(&setup, &unfolded, table.is_dict(), annotations);
    origin.with_paths = folding.fields_with_paths();
    let metadata: Metadata = [features].into_iter().chain(row_limit).chain(origin.into_entry()).collect();
    let schema = Schema::new(table.columns_of(empty).into_iter().map(|column| column.field).collect::<Vec<_>>());

    let names = (0..ends.len()).map(|shard| shard_path(&setup.split, shard, ends.len())).collect();
    let files = Files::new(schema.with_metadata(metadata), setup.output, names)?;
    Ok(Box::new(Split { table, folding, files, ends, notes }))
}

/// `datasets` ignores a feature unless the column has exactly its type, which is nullable and has the usual layout.
/// This also makes a map, which it cannot load, a list of entries.
fn with_usual_layout(field: &Field) -> Field {
    let data_type = match field.data_type() {
        DataType::List(items) => DataType::List(with_usual_layout(items).into()),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| with_usual_layout(field)).collect()),
        other => other.clone(),
    };
    let mut usual = field.clone().with_data_type(data_type);
    usual.metadata_mut().remove(ORIGINAL);
    let Original { fixed_size, metadata, .. } = Original::of(field).unwrap_or_default();
    Original { fixed_size, metadata, ..Original::default() }.mark(usual)
}

struct Split {
    table: Table,
    folding: Folding,
    files: Files,
    ends: Vec<u64>,
    notes: Vec<String>,
}

impl Sink for Split {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let elements = self.folding.apply(self.table.fit_elements(batch)?)?;
            let batch = batch_of(batch.num_rows(), self.table.columns_of(elements))?;
            Ok(self.files.write(&batch, &|shard| self.ends[shard]).await?)
        })
    }

    fn close(self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(self.files.close())
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}

/// `load_dataset` would fail for the whole dataset if it found a file for this split.
pub fn of_empty_split(name: String) -> Box<dyn Sink> {
    Box::new(EmptySplit(name))
}

struct EmptySplit(String);

impl Sink for EmptySplit {
    fn write<'a>(&'a mut self, _batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async { Err(Error::file_changed().into()) })
    }

    fn close(self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async { Ok(()) })
    }

    fn notes(&self) -> Vec<String> {
        vec![format!(
            "the split {} has no elements, and gets no file, since Hugging Face cannot load an empty split",
            self.0
        )]
    }
}
