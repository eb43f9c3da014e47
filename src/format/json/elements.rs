//! Decodes each line as it is, with its nesting. The same code shows the lines to schema inference.

use arrow_schema::{DataType, Field};

use super::document::{Document, Json, Token};
use super::guide::{Guide, describe, describe_dtype, is_number, own_dtype};
use super::print::EMPTY_TAGS;
use super::tensors::{Cast, dense_in_shape};
use crate::batch::{Builder, Column, FieldExt, Leaf, Role, field};
use crate::error;
use crate::error::Result;
use crate::format::text::numbers::{self, dtype_needed};
use crate::format::text::{Decoder, Row};
use crate::short_slices;
use crate::tensor::{Class, DType};

pub const SEQUENCE_KEYS: [&str; 2] = ["context", "featureLists"];

/// What becomes of a value that the dtype of its field cannot hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The dtypes are not known yet.
    Inspecting,
    /// It keeps its own dtype.
    Reading,
    /// It is refused.
    Writing,
}

pub struct Elements {
    document: Document,
    builder: Builder,
    guide: Guide,
    /// Every batch has all of this type, whichever keys its own lines have.
    field: Field,
    mode: Mode,
}

impl Elements {
    pub fn new(field: Field, guide: Guide, mode: Mode) -> Self {
        Self { document: Document::default(), builder: Builder::of_type(&field), guide, field, mode }
    }

    pub fn inspecting() -> Self {
        let mut elements = Self::new(field::item(DataType::Null), Guide::default(), Mode::Inspecting);
        elements.document.skips_floats = true;
        elements
    }

    pub fn has_met_empty_tag(&self) -> bool {
        self.document.has_met_empty_tag
    }
}

impl Decoder for Elements {
    fn push(&mut self, row: Row, position: usize) -> Result<()> {
        let (json, builder, guide) = (self.document.parse(row.bytes)?, &mut self.builder, &mut self.guide);
        let pushed = match self.field.role() {
            Some(Role::SequenceExample) => self.mode.push_sequence(json, guide, builder, position),
            _ => self.mode.push(json, guide, builder, position),
        };
        pushed.inspect_err(|_| self.builder.truncate(position))
    }

    fn take(&mut self, rows: usize) -> Result<Column> {
        // The keys of the inspected lines must not pile up, as there may be any number of them.
        if self.mode == Mode::Inspecting {
            self.guide = Guide::default();
        }
        let column = std::mem::replace(&mut self.builder, Builder::of_type(&self.field)).finish(rows)?;
        Ok(self
            .field
            .entry(EMPTY_TAGS)
            .into_iter()
            .fold(column, |column, mark| column.map_field(|field| field.with_entry(EMPTY_TAGS, mark))))
    }

    fn is_wide(&self, rows: usize) -> bool {
        self.builder.is_wide(rows)
    }
}

impl Mode {
    fn push(self, json: Json, guide: &mut Guide, builder: &mut Builder, row: usize) -> Result<()> {
        if self == Self::Writing && guide.declared.is_none() {
            check_sort(json, guide)?;
        }
        match (json.token(), guide.declared, &guide.declared_shape) {
            (Token::Null, ..) => builder.null(row),
            (_, Some(dtype), Some(shape)) => {
                let tensor = dense_in_shape(json, Cast::declared(dtype), shape)?;
                let leaf = if dtype == DType::STRING { guide.strings() } else { dtype.into() };
                builder.tensor(row, leaf, &tensor.shape).append(&tensor.items)?;
            }
            (Token::Object(..), ..) => {
                let fields = builder.fields(row, Some(Role::Object));
                for (key, value) in json.entries() {
                    let guide = guide.field(key);
                    if !guide.is_skipped {
                        let mode = if guide.is_dropped { Self::Reading } else { self };
                        mode.push(value, guide, fields.get(key), row).map_err(|error| error.in_field(key))?;
                    }
                }
            }
            (Token::List(..), ..) => {
                let mut list = builder.list(row, None);
                for item in json.items() {
                    // A list cannot lack an item, so a null there needs no mark of its own.
                    if let ((items, position), false) = (list.item(), item.token() == Token::Null) {
                        self.push(item, guide, items, position)?;
                    }
                }
            }
            (Token::Empty(_), ..) => push_empty(json, guide, builder, row),
            (Token::Text(_) | Token::Bytes(_), None | Some(DType::STRING), _)
            | (Token::Huge(_), Some(DType::STRING), _) => {
                let is_text = !guide.has_binary
                    && (!matches!(json.token(), Token::Bytes(_)) || str::from_utf8(json.bytes()).is_ok());
                builder.scalar(row, Leaf { is_text, ..Leaf::TEXT }, json.bytes())?;
            }
            (_, Some(dtype), _) => builder.scalar(row, dtype, &Cast::declared(dtype).number(json)?[..dtype.size()])?,
            (Token::Bool(truth), ..) => builder.scalar(row, DType::BOOL, &[truth.into()])?,
            (Token::Integer(integer), ..) if guide.numbers.is_none_or(|dtype| dtype == DType::INT64) => {
                short_slices::append(&mut builder.tensor(row, DType::INT64, &[]).bytes, &integer.to_le_bytes())?;
            }
            (Token::Float(float), ..) if guide.numbers.is_none_or(|dtype| dtype == DType::FLOAT64) => {
                short_slices::append(&mut builder.tensor(row, DType::FLOAT64, &[]).bytes, &float.to_le_bytes())?;
            }
            _ => {
                let (dtype, bytes) = self.number(json, guide)?;
                builder.scalar(row, dtype, &bytes[..dtype.size()])?;
            }
        }
        Ok(())
    }

    #[inline]
    fn number(self, json: Json, guide: &Guide) -> Result<(DType, [u8; 8])> {
        let (Some(number), Some(own)) = (json.number(), own_dtype(json)) else { unreachable!("the token is a number") };
        let wanted = guide.numbers.unwrap_or(own);
        let is_huge = matches!(json.token(), Token::Huge(_));
        if is_huge && self != Self::Inspecting && format!("{:.0}", number.to_f64()).as_bytes() != json.bytes() {
            let error = error!(Malformed, "{} needs more than 64 bits", String::from_utf8_lossy(json.bytes()));
            return Err(dtype_needed(error, &guide.path, DType::STRING));
        }
        // Even a whole float is not an integer.
        let is_late_float = own == DType::FLOAT64 && wanted.class() != Class::Float;
        match numbers::encode(number, wanted, is_huge, &guide.path) {
            Ok(bytes) if !is_late_float => Ok((wanted, bytes)),
            _ if self != Self::Writing => Ok((own, numbers::encode(number, own, true, "")?)),
            Err(error) if wanted.class() == Class::Float => Err(error),
            _ if is_late_float => {
                let (here, earlier) = (describe(json), describe_dtype(wanted));
                let error = error!(
                    Malformed,
                    "is {here} here, but {earlier} in the first lines, and a stream cannot be read again"
                );
                Err(dtype_needed(error, &guide.path, own))
            }
            _ => Err(dtype_needed(
                error!(Malformed, "{number} does not fit {wanted}, which other lines need"),
                &guide.path,
                DType::FLOAT64,
            )),
        }
    }

    /// The features of both parts are sparse, and the steps of a feature list are separate values.
    fn push_sequence(self, json: Json, guide: &mut Guide, builder: &mut Builder, row: usize) -> Result<()> {
        if !is_sequence(json) {
            return Err(error!(Malformed, "is not a sequence example, as the first lines are"));
        }
        let parts = builder.fields(row, Some(Role::SequenceExample));
        for part in SEQUENCE_KEYS {
            let (features, guide) = (parts.get(part).fields(row, Some(Role::Features)), guide.field(part));
            for (name, value) in json.get(part).into_iter().flat_map(Json::entries) {
                let (builder, guide) = (features.get(name), guide.field(name));
                let pushed = if part == "context" || !value.is_list() {
                    self.push(value, guide, builder, row)
                } else {
                    let mut steps = builder.list(row, Some(Role::Array));
                    value.items().try_for_each(|step| {
                        let (items, position) = steps.item();
                        self.push(step, guide, items, position)
                    })
                };
                pushed.map_err(|error| error.in_field(name).in_field(part))?;
            }
        }
        Ok(())
    }
}

/// Numbers, text and truth values do not mix under one key.
#[inline]
fn check_sort(json: Json, guide: &mut Guide) -> Result<()> {
    let Some(own) = own_dtype(json) else { return Ok(()) };
    let earlier = *guide.first_decoded.get_or_insert(own);
    if own == earlier || is_number(own) && is_number(earlier) {
        return Ok(());
    }
    Err(error!(
        Malformed,
        "is {} here, but {} on an earlier line. Make them agree",
        describe(json),
        describe_dtype(earlier)
    ))
}

/// The tag keeps its dtype, unless the field's other values are of the same sort and have settled one.
fn push_empty(json: Json, guide: &Guide, builder: &mut Builder, row: usize) {
    let Some((own, shape)) = json.empty_tensor() else { return };
    let dtype = guide.declared.or(guide.numbers.filter(|_| is_number(own))).unwrap_or(own);
    let leaf = if dtype == DType::STRING { guide.strings() } else { dtype.into() };
    if shape.len() == 1 && builder.is_list_of(leaf) {
        builder.list(row, None);
    } else {
        builder.tensor(row, leaf, &shape);
    }
}

pub fn is_sequence(json: Json) -> bool {
    json.entries().len() > 0 && json.entries().all(|(key, part)| SEQUENCE_KEYS.contains(&key) && part.is_object())
}

/// Gives the type of our own lines of `SequenceExample`s its roles. Any other type stays as it is.
pub fn with_sequence_roles(field: Field) -> Field {
    let parts = SEQUENCE_KEYS.map(|key| field.child(key).filter(|part| part.role() == Some(Role::Object)));
    let ([Some(context), Some(lists)], 2) = (parts, field.children().len()) else { return field };
    let steps = lists.children().iter().map(|list| (**list).clone().with_role(list.items().map(|_| Role::Array)));
    let lists = field::struct_of(Some(Role::Features), steps).with_name(lists.name());
    let context = (**context).clone().with_role(Some(Role::Features));
    field::struct_of(Some(Role::SequenceExample), [context, lists]).with_name(field.name())
}
