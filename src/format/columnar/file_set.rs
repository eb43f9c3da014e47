//! The files of one dataset, and the columns that they have together.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow_schema::FieldRef;
use tfdata_columnar::FileFormat;

use super::file::File;
use super::partitions::Partition;
use super::types::{Conflict, common_type, in_unit_of};
use super::wanted::Wanted;
use crate::batch::field::{FOREIGN, ORIGINAL, struct_of};
use crate::batch::fit::{Rules, fit};
use crate::batch::{Column, ELEMENT, FieldExt, RowError, RowResult};
use crate::dataset::FieldPath;
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::format::table::{Conventions, FileMetadata};
use crate::layout::Options;

pub struct FileSet {
    pub format: FileFormat,
    pub options: Options,
    pub files: Vec<File>,
    /// The columns of all the files, in the order in which they first appear, and then those of the folders.
    pub columns: Vec<FieldRef>,
    /// For each column, the position of the file that last changed its type.
    deciders: Vec<usize>,
    /// The position of each file, by the host's number for it.
    positions: HashMap<u32, usize>,
}

impl FileSet {
    pub fn new(format: FileFormat, options: Options, mut files: Vec<File>) -> Result<Self> {
        // Most files have the columns of the one before, and thousands of copies would fill the memory.
        for position in 1..files.len() {
            if files[position].columns == files[position - 1].columns {
                files[position].columns = files[position - 1].columns.clone();
            }
        }
        let positions = files.iter().enumerate().map(|(position, file)| (file.stored.entry.id, position)).collect();
        let mut set = Self { format, options, files, columns: Vec::new(), deciders: Vec::new(), positions };
        set.merge_columns()?;
        set.add_partitions();
        Ok(set)
    }

    pub fn position_of(&self, id: u32) -> Option<usize> {
        self.positions.get(&id).copied()
    }

    /// `dataset_info` is the text of the file that Hugging Face saved beside these.
    pub fn conventions(&self, dataset_info: Option<&str>, misfits: BTreeSet<FieldPath>) -> Result<Conventions> {
        let described = self.files.iter().filter(|file| !file.columns.is_empty());
        let metadata: Vec<_> =
            described.clone().map(|file| FileMetadata { path: file.path(), entries: &file.metadata }).collect();
        let is_all_null =
            |path: &[String]| described.clone().all(|file| file.null_leaves.iter().any(|leaf| leaf == path));
        Conventions::new(&self.row_type(), &metadata, dataset_info, &is_all_null, misfits)
    }

    /// The struct of all the columns.
    pub fn row_type(&self) -> FieldRef {
        struct_of(None, self.columns.iter().cloned()).with_name(ELEMENT).into()
    }

    fn merge_columns(&mut self) -> Result<()> {
        let (mut known, mut uses) = (HashMap::new(), Vec::new());
        let with_schemas = || self.files.iter().enumerate().filter(|(_, file)| !file.columns.is_empty());
        for (position, file) in with_schemas() {
            for column in file.columns.iter() {
                let at = *known.entry(column.name()).or_insert(self.columns.len());
                if at == self.columns.len() {
                    self.columns.push(column.clone());
                    self.deciders.push(position);
                    uses.push(0);
                } else if self.columns[at] != *column {
                    let paths = [self.files[self.deciders[at]].path(), file.path()];
                    let common = common_type(&self.columns[at], column);
                    let common = common.map_err(|conflict| conflict_error(conflict, column.name(), paths))?;
                    let known = &self.columns[at];
                    if !common.data_type().equals_datatype(known.data_type())
                        || common.entry(FOREIGN) != known.entry(FOREIGN)
                    {
                        self.deciders[at] = position;
                    }
                    self.columns[at] = Arc::new(common);
                }
                uses[at] += 1;
            }
        }
        // A column that some file lacks is null there, and so is not a required one.
        let total = with_schemas().count();
        for (column, _) in self.columns.iter_mut().zip(uses).filter(|(_, uses)| *uses < total) {
            Arc::make_mut(column).metadata_mut().remove(ORIGINAL);
        }
        Ok(())
    }

    /// A column that the files store themselves keeps its stored values.
    fn add_partitions(&mut self) {
        let all = || self.files.iter().flat_map(|file| &file.partitions);
        for Partition { key, .. } in all() {
            if self.columns.iter().all(|column| column.name() != key) {
                self.columns.push(Partition::field_of(key, all().filter(|each| each.key == *key)).into());
                self.deciders.push(0);
            }
        }
    }

    /// Gives the rows of a file the dataset's type. `decoded` has those of the `wanted` columns that the file stores.
    pub fn conform(&self, file: &File, wanted: &Wanted, decoded: Vec<Column>, rows: usize) -> RowResult<Column> {
        let mut decoded: HashMap<_, _> = decoded.iter().map(|column| (column.name(), column)).collect();
        let mut columns = Vec::new();
        for &(position, ref field) in &wanted.columns {
            let found = match (
                decoded.remove(field.name().as_str()),
                file.partitions.iter().rfind(|each| each.key == *field.name()),
            ) {
                (Some(stored), _) => {
                    Some(in_unit_of(stored.clone(), field).map_err(|error| self.explain(error, position))?)
                }
                (None, Some(partition)) => partition.column(field, rows)?,
                (None, None) => None,
            };
            columns.push(match found {
                None => Column::nulls(field.clone(), rows),
                Some(column) if column.field.data_type() == field.data_type() => {
                    Column { field: field.clone(), ..column }
                }
                Some(column) => {
                    let rules = Rules { converts_numbers: true, ..Rules::default() };
                    fit(&column.view(), field, rules).map_err(|error| self.explain(error, position))?
                }
            });
        }
        Ok(Column::structure(None, columns, rows, None)?)
    }

    fn explain(&self, RowError { row, error }: RowError, column: usize) -> RowError {
        if error.is_out_of_memory() {
            return RowError { row, error };
        }
        let other = self.files[self.deciders[column]].path();
        let merged = error!(Mismatch, "the column has another type in {other}, and {}", error.cause);
        RowError {
            row,
            error: apart(merged.in_field(error.field.as_deref().unwrap_or_default()), self.columns[column].name()),
        }
    }
}

fn conflict_error(Conflict { steps, types: [a, b] }: Conflict, column: &str, [first, second]: [&str; 2]) -> Error {
    let error = error!(Mismatch, "it is {b} here, but {a} in {first}");
    apart(steps.iter().fold(error, |error, step| error.in_field(step)), column).in_file(second)
}

fn apart(error: Error, column: &str) -> Error {
    error.in_field(column).with_reason(Reason::ChangedType).with_advice("Open these files apart")
}
