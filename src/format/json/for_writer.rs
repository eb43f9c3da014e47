//! Decodes each line as a row for one of TensorFlow's formats, which is what `fromJsonLines` gives. Every value of a
//! key has one dtype, floats are float32, and a bare scalar is a list of one value.

use super::document::{Document, Json, Token};
use super::elements::{SEQUENCE_KEYS, is_sequence};
use super::guide::{Guide, describe_dtype, is_number, own_dtype};
use super::tensors::{Cast, dense, dense_in_shape, stack};
use crate::batch::{Builder, Column, Role};
use crate::error::{Error, Reason, Result};
use crate::format::text::numbers::dtype_needed;
use crate::format::text::{Decoder, Row};
use crate::layout::RowsFor;
use crate::tensor::{Class, DType, Tensor, Value};
use crate::{bail, error};

pub struct ForWriter {
    pub target: RowsFor,
    pub round_floats: bool,
    pub guide: Guide,
    pub document: Document,
    pub builder: Builder,
    /// The first row and its line. It decides what the others must be like.
    pub first: Option<(Document, u64)>,
}

/// What the conversion of one line needs to know.
#[derive(Clone, Copy)]
struct Line {
    number: u64,
    first: u64,
    target: RowsFor,
    round_floats: bool,
}

impl Decoder for ForWriter {
    fn push(&mut self, row: Row, position: usize) -> Result<()> {
        self.document.parse(row.bytes)?;
        let (first, first_line) = &*self.first.get_or_insert_with(|| (self.document.clone(), row.line));
        let line = Line { number: row.line, first: *first_line, target: self.target, round_floats: self.round_floats };
        let (json, first, guide) = (self.document.root(), first.root(), &mut self.guide);
        let pushed = match self.target {
            RowsFor::Tfrecord => line.push_record(json, first, guide, &mut self.builder, position),
            RowsFor::SavedDataset => {
                line.element(json, first, guide).and_then(|value| self.builder.value(position, value))
            }
        };
        pushed.inspect_err(|_| self.builder.truncate(position))
    }

    fn take(&mut self, rows: usize) -> Result<Column> {
        std::mem::take(&mut self.builder).finish(rows)
    }

    fn is_wide(&self, rows: usize) -> bool {
        self.builder.is_wide(rows)
    }
}

impl Line {
    fn push_record(self, json: Json, first: Json, guide: &mut Guide, builder: &mut Builder, row: usize) -> Result<()> {
        let (kind, first_kind) = (record_kind(json)?, record_kind(first)?);
        if kind != first_kind {
            bail!(Malformed, "is {kind}, but line {} is {first_kind}", self.first);
        }
        if !json.is_object() {
            return builder.scalar(row, DType::STRING, json.bytes());
        }
        if !is_sequence(json) {
            return self.push_features(Some(json), false, guide, builder, row);
        }
        let parts = builder.fields(row, Some(Role::SequenceExample));
        SEQUENCE_KEYS.into_iter().try_for_each(|part| {
            let pushed = self.push_features(json.get(part), part != "context", guide.field(part), parts.get(part), row);
            pushed.map_err(|error| error.in_field(part))
        })
    }

    fn push_features(
        self,
        json: Option<Json>,
        are_lists: bool,
        guide: &mut Guide,
        builder: &mut Builder,
        row: usize,
    ) -> Result<()> {
        let features = builder.fields(row, Some(Role::Features));
        json.into_iter().flat_map(Json::entries).try_for_each(|(name, value)| {
            let (builder, guide) = (features.get(name), guide.field(name));
            let pushed = if !are_lists {
                self.feature(value, guide).and_then(|feature| builder.value(row, feature))
            } else if value.is_list() {
                let mut steps = builder.list(row, Some(Role::Array));
                value.items().try_for_each(|step| {
                    let (items, position) = steps.item();
                    items.value(position, self.feature(step, guide)?)
                })
            } else {
                Err(error!(Malformed, "must be a list of steps"))
            };
            pushed.map_err(|error| error.in_field(name))
        })
    }

    fn feature(self, json: Json, guide: &mut Guide) -> Result<Value> {
        if json.token() == Token::Null {
            return Ok(Value::None);
        }
        if guide.declared_shape.is_none() && (json.is_object() || rank_of(json) > 1 || json.items().any(Json::is_list))
        {
            let what = if json.is_object() { "an object" } else { "a list of lists" };
            bail!(Malformed, "is {what}, but a feature is a flat list. Flatten it, or convert to a saved dataset");
        }
        self.tensor(json, guide, true).map(Value::Tensor)
    }

    fn element(self, json: Json, first: Json, guide: &mut Guide) -> Result<Value> {
        match json.token() {
            Token::List(..) | Token::Null => Err(not_an_object(json)),
            _ if json.is_object() || first.is_object() => self.component(json, first, guide),
            _ => self.tensor(json, guide, false).map(Value::Tensor),
        }
    }

    fn component(self, json: Json, first: Json, guide: &mut Guide) -> Result<Value> {
        let differs = |how: &str| {
            error!(Malformed, "{how} line {}. A saved dataset needs the same fields in every element", self.first)
        };
        match (json.is_object(), first.is_object()) {
            _ if json.token() == Token::Null => {
                bail!(Malformed, "is null, but a saved dataset needs a value in every element")
            }
            (false, false) if rank_of(json) != rank_of(first) => {
                Err(differs("has lists nested to a different depth than on"))
            }
            (false, false) => self.tensor(json, guide, true).map(Value::Tensor),
            (true, true) => {
                if let Some((name, _)) = first.entries().find(|(name, _)| json.get(name).is_none()) {
                    return Err(differs("is missing here, but present on").in_field(name));
                }
                let fields = json.entries().map(|(name, value)| {
                    let first = first.get(name).ok_or_else(|| differs("is present here, but missing on"));
                    let field = first.and_then(|first| self.component(value, first, guide.field(name)));
                    Ok((name.to_owned(), field.map_err(|error| error.in_field(name))?))
                });
                fields.collect::<Result<_>>().map(Value::Dict)
            }
            _ => Err(differs("has a different structure than on")),
        }
    }

    fn tensor(self, json: Json, guide: &mut Guide, wraps_scalar: bool) -> Result<Tensor> {
        self.check_values(json, guide)?;
        let needed =
            || dtype_needed(error!(Malformed, "an empty list does not show its dtype"), &guide.path, DType::INT64);
        let inferred = kind_of(guide)
            .map(|kind| if kind == DType::BOOL && self.target == RowsFor::Tfrecord { DType::INT64 } else { kind });
        let dtype = guide.declared.or(inferred).ok_or_else(needed)?;
        let cast = Cast { dtype, may_round: self.round_floats || guide.declared.is_some(), path: &guide.path };
        match &guide.declared_shape {
            Some(shape) => dense_in_shape(json, cast, shape),
            None if !wraps_scalar || matches!(json.token(), Token::List(..) | Token::Empty(_)) => dense(json, cast),
            None => stack(&[json], cast)
                .map_err(|error| if dtype.class() == Class::Float { error } else { error.in_field("[0]") }),
        }
    }

    fn check_values(self, json: Json, guide: &mut Guide) -> Result<()> {
        for item in json.items() {
            match item.token() {
                Token::Null => bail!(Malformed, "a list cannot contain null"),
                Token::Object(..) | Token::Empty(_) => bail!(Malformed, "a list cannot contain objects"),
                _ => self.check_values(item, guide)?,
            }
        }
        let Some(own) = own_dtype(json).filter(|_| guide.declared.is_none()) else { return Ok(()) };
        guide.first.get_or_insert(own);
        let (line, found, expected) = (*guide.first_line.get_or_insert(self.number), stored_kind(own), kind_of(guide));
        let Some(expected) = expected.filter(|expected| *expected != found) else { return Ok(()) };
        let (here, earlier) = (describe_dtype(found), describe_dtype(guide.first.unwrap_or(expected)));
        match (found, expected) {
            (DType::INT64, DType::FLOAT32) => Ok(()),
            (DType::FLOAT32, DType::INT64) => {
                let error = error!(
                    Malformed,
                    "is {here} here, but {earlier} on line {line}, and a stream cannot be read again"
                );
                Err(dtype_needed(error, &guide.path, found))
            }
            _ => bail!(Malformed, "is {here} here, but {earlier} on line {line}. Make them agree"),
        }
    }
}

/// The first value decides between numbers, text and truth values.
fn kind_of(guide: &Guide) -> Option<DType> {
    guide.first.map(|first| stored_kind(guide.numbers.filter(|_| is_number(first)).unwrap_or(first)))
}

fn stored_kind(dtype: DType) -> DType {
    match dtype.class() {
        Class::Signed | Class::Unsigned => DType::INT64,
        Class::Float | Class::Complex => DType::FLOAT32,
        Class::Bool | Class::Bytes => dtype,
    }
}

fn record_kind(json: Json) -> Result<&'static str> {
    match json.token() {
        Token::Text(_) | Token::Bytes(_) => Ok("a string"),
        Token::Object(..) => Ok(if is_sequence(json) { "a sequence example" } else { "an object of features" }),
        _ => Err(not_an_object(json)),
    }
}

fn not_an_object(json: Json) -> Error {
    if json.items().next().is_some_and(Json::is_object) {
        return error!(Malformed, "is one array of objects. Put each on a line of its own, as jq -c '.[]' does");
    }
    let error = error!(Malformed, "must be an object").with_reason(Reason::SpecNeeded);
    error.with_advice("Other elements, such as tuples, can be read with their spec")
}

fn rank_of(json: Json) -> usize {
    match json.empty_tensor() {
        Some((_, shape)) => shape.len(),
        None => 1 + json.items().next().filter(|first| first.is_list()).map_or(0, rank_of),
    }
}
