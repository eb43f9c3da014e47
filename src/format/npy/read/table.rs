//! Arrays that share their first axis, and so are the fields of some elements.

use std::rc::Rc;

use arrow_buffer::OffsetBuffer;
use arrow_schema::DataType;

use super::array::{Array, ArrayReader};
use crate::batch::{Column, DEFAULT_BYTES, DEFAULT_ROWS, field};
use crate::decode::is_wanted;
use crate::error;
use crate::error::{Error, Result};
use crate::format::text::quoted;
use crate::layout::Options;
use crate::numbering::Numbering;
use crate::source::{Entry, Host};
use crate::tensor::budget::Budget;

/// The readers of one pass share this much memory.
const BUFFER_BYTES: usize = 64 << 20;

pub struct Table {
    /// The archive, or the first of the files.
    pub file: Entry,
    pub fields: Vec<Field>,
    pub rows: u64,
    /// The arrays that are cut short or too long, if damage is skipped. `rows` counts only what all of them have.
    pub damage: Vec<Error>,
}

pub struct Field {
    pub name: String,
    /// An array that cannot be a field is an error only for a user who has not left it out.
    pub values: Result<Rc<Array>>,
    /// For a field whose lengths differ, where each element's values start and end.
    pub row_splits: Option<Rc<Array>>,
}

impl Field {
    /// It is `None` for an array with no axes.
    fn length(&self) -> Option<u64> {
        self.row_splits.as_ref().map_or_else(|| self.values.as_ref().ok()?.length, |splits| Some(splits.rows() - 1))
    }

    pub fn arrays(&self) -> impl Iterator<Item = &Rc<Array>> {
        self.values.iter().flat_map(|values| [Some(values), self.row_splits.as_ref()]).flatten()
    }

    pub fn is_selected(&self, select: Option<&[String]>) -> bool {
        is_wanted(select, &self.name)
    }
}

impl Table {
    pub fn new(file: &Entry, path: &str, arrays: Vec<(String, Result<Array>)>, options: &Options) -> Result<Self> {
        let mut fields = join_row_splits(arrays).map_err(|error| error.in_file(path))?;
        let has_others = fields.len() > 1;
        let is_kept =
            |field: &Field| field.is_selected(options.select.as_deref()) && !options.drop.contains(&field.name);
        let usable = || fields.iter().filter(|field| field.values.is_ok());
        let wanted = || usable().filter(|field| is_kept(field));
        let leader = wanted().find(|field| field.length().is_some()).or(wanted().next()).or(usable().next());
        let (leader, length) = leader.map_or((String::new(), None), |field| (field.name.clone(), field.length()));
        let (mut rows, mut damage) = (length.unwrap_or(1), Vec::new());
        for field in &mut fields {
            if field.values.is_ok() && field.length() != length {
                field.values = Err(unequal_axes((&leader, length), (&field.name, field.length())).in_file(path));
            } else if let Err(error) = &field.values
                && has_others
            {
                field.values = Err(error.clone().with_advice("`drop` leaves it out").with_option("drop"));
            }
            let found = field.arrays().find_map(|array| array.damage());
            if let Some((whole_rows, error)) = found {
                if options.skip_damage && field.row_splits.is_none() && is_kept(field) {
                    rows = rows.min(whole_rows);
                    damage.push(error);
                } else {
                    field.values = Err(error);
                }
            }
            if is_kept(field) {
                field.values.clone()?;
            }
        }
        Ok(Self { file: file.clone(), fields, rows, damage })
    }

    /// A column with the type of the elements, and no rows.
    pub fn empty(&self, select: Option<&[String]>) -> Result<Column> {
        let column = |field: &Field| {
            let Ok(array) = &field.values else { return Ok(left_out(&field.name, 0)) };
            let values = array.column(&[], 0..0)?;
            let is_ragged = field.row_splits.is_some();
            Ok(if is_ragged { values.into_lists(OffsetBuffer::new_empty(), None)? } else { values }.named(&field.name))
        };
        let columns = self.fields.iter().filter(|field| field.is_selected(select)).map(column);
        Column::structure(None, columns.collect::<Result<_>>()?, 0, None)
    }
}

/// Stands for an array that cannot be read, so that the options can still name it.
fn left_out(name: &str, rows: usize) -> Column {
    Column::nulls(field::item(DataType::Null).with_name(name).into(), rows)
}

fn unequal_axes(first: (&str, Option<u64>), second: (&str, Option<u64>)) -> Error {
    let describe = |(name, length): (&str, Option<u64>)| match length {
        Some(length) => format!("that of {} is {length}", quoted(name, 200)),
        None => format!("{} is a single value", quoted(name, 200)),
    };
    error!(Mismatch, "the arrays need the same first axis, but {} and {}", describe(first), describe(second))
        .with_advice("Choose arrays that go together with `select`, or leave some out with `drop`")
        .with_option("select")
        .with_option("drop")
}

/// `NAME.values` and `NAME.row_splits` are one field. Our writer adds a number such as `_2` to a name that is taken.
fn join_row_splits(arrays: Vec<(String, Result<Array>)>) -> Result<Vec<Field>> {
    let (mut names, mut fields) = (Numbering::default(), Vec::new());
    for (name, values) in arrays {
        if names.number(name.as_bytes()) != fields.len() {
            return Err(error!(InvalidArgument, "two arrays are named {}", quoted(&name, 200)));
        }
        fields.push(Field { name, values: values.map(Rc::new), row_splits: None });
    }
    let mut is_joined = vec![false; fields.len()];
    for position in 0..fields.len() {
        let Some((stem, number)) = fields[position].name.rsplit_once(".values") else { continue };
        let name = format!("{stem}{number}");
        if let Some(partner) = names.get(format!("{stem}.row_splits{number}").as_bytes())
            && let (Ok(values), Ok(splits)) = (&fields[position].values, fields[partner].values.clone())
            && values.length.is_some()
            && splits.length > Some(0)
            && splits.row_shape.is_empty()
            && splits.item.is_integer()
            && names.get(name.as_bytes()).is_none()
        {
            (fields[position].name, fields[position].row_splits, is_joined[partner]) = (name, Some(splits), true);
        }
    }
    Ok(fields.into_iter().zip(is_joined).filter_map(|(field, is_joined)| (!is_joined).then_some(field)).collect())
}

pub struct TableReader {
    fields: Vec<FieldReader>,
    element_limit: u64,
}

struct FieldReader {
    name: String,
    values: Option<ArrayReader>,
    row_splits: Option<ArrayReader>,
    /// The row splits of the rows that are being read.
    bounds: Vec<u64>,
}

impl TableReader {
    pub fn new(table: &Table, select: Option<&[String]>, element_limit: u64) -> Self {
        let selected = || table.fields.iter().filter(|field| field.is_selected(select));
        let memory = BUFFER_BYTES / selected().flat_map(Field::arrays).count().max(2);
        let reader = |field: &Field| {
            let mut readers = field.arrays().map(|array| ArrayReader::new(array, memory));
            let (values, row_splits) = (readers.next(), readers.next());
            FieldReader { name: field.name.clone(), values, row_splits, bounds: Vec::new() }
        };
        Self { fields: selected().map(reader).collect(), element_limit }
    }

    /// Reads from 1 to `most` elements, as many as suit one batch.
    pub async fn read(&mut self, host: &Host, first: u64, most: u64) -> Result<Column> {
        let arrays = self.fields.iter().filter(|field| field.row_splits.is_none()).flat_map(|field| &field.values);
        let fixed_bytes = arrays.map(|values| values.array.row_memory()).fold(0, u64::saturating_add);
        let most = (DEFAULT_BYTES as u64 / fixed_bytes.max(1)).clamp(1, most.min(DEFAULT_ROWS as u64)) as usize;
        let mut row_bytes = vec![fixed_bytes; most];
        for field in &mut self.fields {
            field.measure(host, first, &mut row_bytes).await?;
        }
        let (mut rows, mut bytes) = (0, 0);
        while rows < most && bytes < DEFAULT_BYTES as u64 {
            let checked = Budget::new(self.element_limit).check(row_bytes[rows]);
            checked.map_err(|error| error.in_element(first + rows as u64))?;
            (bytes, rows) = (bytes + row_bytes[rows], rows + 1);
        }
        let mut columns = Vec::new();
        for field in &mut self.fields {
            columns.push(field.read(host, first, rows).await?.named(&field.name));
        }
        Column::structure(None, columns, rows, None)
    }

    pub async fn finish(&mut self, host: &Host) -> Result<()> {
        for field in &mut self.fields {
            for reader in field.values.iter_mut().chain(&mut field.row_splits) {
                reader.finish(host).await?;
            }
        }
        Ok(())
    }
}

impl FieldReader {
    /// Reads and checks the row splits, if there are any, and adds the size of each row's values.
    async fn measure(&mut self, host: &Host, first: u64, row_bytes: &mut [u64]) -> Result<()> {
        let (Some(values), Some(splits)) = (&self.values, &mut self.row_splits) else { return Ok(()) };
        let positions = first..first + row_bytes.len() as u64 + 1;
        let (view, total) = (splits.read(host, positions.clone()).await?.view(), values.array.rows());
        self.bounds.clear();
        self.bounds.extend(view.tensors().iter().flat_map(|all| (0..view.len()).flat_map(|row| all.sizes(row))));
        for (position, (at, bound)) in positions.zip(self.bounds.iter().copied().enumerate()) {
            let least = if position + 1 == splits.array.rows() { total } else { self.bounds[at.saturating_sub(1)] };
            if !(least..=if position == 0 { 0 } else { total }).contains(&bound) {
                let error =
                    error!(Malformed, "row splits must rise from 0 to the {total} values, but one is {}", bound as i64);
                return Err(splits.array.locate(error).in_element(position.saturating_sub(1)));
            }
        }
        for (bytes, pair) in row_bytes.iter_mut().zip(self.bounds.windows(2)) {
            *bytes = bytes.saturating_add((pair[1] - pair[0]).saturating_mul(values.array.row_memory()));
        }
        Ok(())
    }

    async fn read(&mut self, host: &Host, first: u64, rows: usize) -> Result<Column> {
        let Some(values) = &mut self.values else { return Ok(left_out(&self.name, rows)) };
        let Some(bounds) = self.bounds.get(..=rows) else { return values.read(host, first..first + rows as u64).await };
        let offsets = OffsetBuffer::new(bounds.iter().map(|bound| (bound - bounds[0]) as i32).collect());
        values.read(host, bounds[0]..bounds[rows]).await?.into_lists(offsets, None)
    }
}
