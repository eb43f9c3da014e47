//! Converts the cells of CSV rows to the dtypes of their columns.

use std::rc::Rc;

use arrow_schema::Field;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::cells::Cell;
use super::column::{Example, Look, parse_float};
use super::source::Csv;
use crate::batch::field::{LENGTH, list_of, struct_of};
use crate::batch::{Builder, Column, FieldExt, Leaf, Role};
use crate::dataset::{Projection, from_json, to_json};
use crate::error::{Error, Result};
use crate::format::text::numbers::{self, dtype_needed};
use crate::format::text::{Decoder, Row, Schema, quoted, unselected};
use crate::tensor::{Class, DType, Number};
use crate::{bail, error};

/// One column. JavaScript sees it as a `CsvColumnInfo`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settled {
    pub name: String,
    pub dtype: DType,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "without_file")]
    pub first_text: Option<Example>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "without_file")]
    pub first_rounded: Option<Example>,
    /// Every size is 1.
    #[serde(skip)]
    pub shape: Vec<u64>,
    #[serde(skip)]
    pub is_declared: bool,
    /// Among text, `NA` is text too.
    #[serde(skip)]
    pub has_text: bool,
    /// Why its cells cannot be decoded.
    #[serde(skip)]
    pub failure: Option<Error>,
}

fn without_file<S: Serializer>(example: &Option<Example>, out: S) -> std::result::Result<S::Ok, S::Error> {
    let mut fields = out.serialize_struct("Example", 2)?;
    fields.serialize_field("line", &example.as_ref().map(|example| example.line))?;
    fields.serialize_field("cell", &example.as_ref().map(|example| &example.cell))?;
    fields.end()
}

/// What decoding needs to know of a column.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exported {
    name: String,
    dtype: DType,
    rank: u8,
    is_declared: bool,
    has_text: bool,
}

pub struct Columns {
    pub csv: Rc<Csv>,
    pub columns: Vec<Settled>,
    pub doubts: Vec<Error>,
}

impl Columns {
    pub fn import(csv: Rc<Csv>, schema: &str) -> Result<Self> {
        let settled = |Exported { name, dtype, rank, is_declared, has_text }| {
            let (shape, first_text, first_rounded, failure) = (vec![1; rank.into()], None, None, None);
            Settled { name, dtype, first_text, first_rounded, shape, is_declared, has_text, failure }
        };
        let columns = from_json::<Vec<Exported>>(schema)?.into_iter().map(settled).collect();
        Ok(Self { csv, columns, doubts: Vec::new() })
    }
}

impl Schema for Columns {
    fn export(&self) -> Result<String> {
        let exported = |Settled { name, dtype, shape, is_declared, has_text, .. }: &Settled| {
            let (name, rank) = (name.clone(), shape.len() as u8);
            Exported { name, dtype: *dtype, rank, is_declared: *is_declared, has_text: *has_text }
        };
        to_json(&self.columns.iter().map(exported).collect::<Vec<_>>())
    }

    fn field(&self) -> Result<Option<Field>> {
        Ok(Some(struct_of(None, self.columns.iter().map(Settled::field))))
    }

    fn decoder(self: Rc<Self>, select: Option<&[String]>, _written: Option<&Projection>) -> Result<Box<dyn Decoder>> {
        let names: Vec<_> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let builder = |(column, is_skipped): (&Settled, bool)| match &column.failure {
            _ if is_skipped => Ok(None),
            Some(error) => Err(error.clone()),
            None => Ok(Some(column.builder())),
        };
        let builders = self.columns.iter().zip(unselected(&names, select)).map(builder).collect::<Result<_>>()?;
        Ok(Box::new(Rows { schema: self, builders, positions: Vec::new() }))
    }

    fn doubts(&self) -> &[Error] {
        &self.doubts
    }

    fn columns(&self) -> Option<String> {
        serde_json::to_string(&self.columns).ok()
    }
}

struct Rows {
    schema: Rc<Columns>,
    /// A column that is not selected has none.
    builders: Vec<Option<Builder>>,
    /// For each file, the position of each of its columns among all.
    positions: Vec<Vec<Option<usize>>>,
}

impl Decoder for Rows {
    fn push(&mut self, row: Row, position: usize) -> Result<()> {
        let (Columns { csv, columns, .. }, file) = (&*self.schema, row.file as usize);
        self.positions.resize(self.positions.len().max(file + 1), Vec::new());
        if self.positions[file].is_empty() {
            let find = |(name, _): (String, bool)| columns.iter().position(|column| column.name == name);
            let is_new = |column: &(String, bool)| column.1 && find(column.clone()).is_none();
            if let Some((name, _)) = csv.names(row.file).into_iter().find(is_new) {
                return Err(error!(Mismatch, "the schema has no such column").in_field(&name));
            }
            self.positions[file] = csv.names(row.file).into_iter().map(find).collect();
        }
        let after_filler = row.bytes.strip_prefix(super::NO_VALUES.as_bytes());
        let has_no_values = after_filler.is_some_and(|rest| rest.iter().all(|byte| *byte == b','));
        let pushed = csv.table(row.file).each_cell(row.bytes, |in_file, cell| match self.positions[file][in_file] {
            _ if has_no_values => Ok(()),
            Some(among_all) => self.builders[among_all].as_mut().map_or(Ok(()), |builder| {
                let column = &columns[among_all];
                column
                    .push(cell, csv.options.round_floats, builder, position)
                    .map_err(|error| error.in_field(&column.name))
            }),
            None if cell.text.trim().is_empty() => Ok(()),
            None => bail!(Malformed, "column {} has a value, but no name", in_file + 1),
        });
        pushed.inspect_err(|_| self.builders.iter_mut().flatten().for_each(|builder| builder.truncate(position)))
    }

    fn take(&mut self, rows: usize) -> Result<Column> {
        let columns = self.schema.columns.iter().zip(&mut self.builders).filter_map(|(column, builder)| {
            let values = std::mem::replace(builder.as_mut()?, column.builder()).finish(rows);
            Some(values.map(|values| values.named(&column.name)))
        });
        // A row for a writer lacks the feature of a missing value.
        let role = self.schema.csv.options.rows_for.map(|_| Role::Features);
        Column::structure(role, columns.collect::<Result<_>>()?, rows, None)
    }
}

impl Settled {
    fn leaf(&self) -> Leaf {
        if self.dtype == DType::STRING { Leaf::TEXT } else { self.dtype.into() }
    }

    fn field(&self) -> Field {
        self.shape
            .iter()
            .fold(self.leaf().field(), |items, _| list_of(items).with_entry(LENGTH, "1"))
            .with_name(&self.name)
    }

    fn builder(&self) -> Builder {
        if self.shape.is_empty() { Builder::of_type(&self.leaf().field()) } else { Builder::default() }
    }

    #[inline]
    fn push(
        &self,
        cell @ Cell { text, is_quoted }: Cell,
        round_floats: bool,
        builder: &mut Builder,
        row: usize,
    ) -> Result<()> {
        if self.dtype == DType::STRING {
            let is_missing = !is_quoted
                && (text.is_empty()
                    || !self.has_text && !self.is_declared && Look::of(text.trim()) == Look::NotAvailable);
            return if is_missing {
                Ok(())
            } else {
                builder.tensor(row, Leaf::TEXT, &self.shape).push_string(without_apostrophe(text).as_bytes())
            };
        }
        let Some(number) = self.number(cell.trimmed())? else { return Ok(()) };
        let bytes = numbers::encode(number, self.dtype, round_floats || self.is_declared, &self.name)?;
        builder.tensor(row, self.dtype, &self.shape).push_bytes(&bytes[..self.dtype.size()])
    }

    /// Returns `None` for a missing value.
    #[inline]
    fn number(&self, cell: &str) -> Result<Option<Number>> {
        let (class, look) = (self.dtype.class(), Look::of(cell));
        let float = || parse_float(cell).map(Number::Float);
        let number = match look {
            Look::Empty | Look::NotAvailable => return Ok(None),
            Look::Truth(truth) if class == Class::Bool || self.is_declared => Some(Number::Integer(truth.into())),
            _ if class == Class::Bool && !self.is_declared => None,
            Look::Integer(integer) => Some(Number::Integer(integer)),
            Look::Float(_) | Look::FloatOrGrouped(_) if class == Class::Float => float(),
            // pandas writes the integers of a column that has missing values as floats.
            Look::Float(_) if self.is_declared => float(),
            // Leading zeros and a plus sign are allowed where a number was asked for.
            Look::Code if self.is_declared => cell.parse().ok().map(Number::Integer).or_else(float),
            _ => None,
        };
        number.map(Some).ok_or_else(|| {
            let source = if self.is_declared {
                "was declared"
            } else {
                "followed from the start of the stream or from the schema"
            };
            let error = error!(Malformed, "{} is not of the dtype {}, which {source}", quoted(cell, 40), self.dtype);
            let proposed =
                if matches!(look, Look::Float(_) | Look::FloatOrGrouped(_)) { DType::FLOAT64 } else { DType::STRING };
            if self.is_declared { error } else { dtype_needed(error, &self.name, proposed) }
        })
    }
}

/// Takes off the apostrophe that our export puts before text that a spreadsheet would run as a formula.
#[inline]
pub fn without_apostrophe(text: &str) -> &str {
    let is_escaped = |rest: &&str| {
        let text = rest.trim_start_matches('\'');
        text.starts_with(['\t', '\r', '\n'])
            || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    text.strip_prefix('\'').filter(is_escaped).unwrap_or(text)
}
