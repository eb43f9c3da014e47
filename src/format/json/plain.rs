//! Prints JSON that other tools read as it is. It has no tags, and each field has one JSON type in all the lines.
//!
//! [`Plain`] holds what is the same for a whole output, and makes a [`PlainPrinter`] for each batch. As in a table, a
//! tuple is an object, a feature that always has one value is that value, and a missing field is `null`. Bytes are
//! base64, and a number that is not finite is `null`.

use std::collections::HashMap;
use std::rc::Rc;

use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{Field, FieldRef};

use super::print::{checked_shape, print_base64, print_list, print_number, print_text};
use crate::batch::field::TEXT;
use crate::batch::fit::nest;
use crate::batch::infer::{alternatives, is_single_feature, observe};
use crate::batch::{FieldExt, Form, Leaf, Role, RowResult, Tensors, View};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::format::table::first_pass::{self, Features};
use crate::format::table::{VALUE, is_dict};
use crate::format::{Input, Setup, WriteOptions};
use crate::protobuf::writer::Buffer;
use crate::tensor::{DType, Number};
use crate::{error, short_slices};

/// An object with more fields than this leaves out the missing ones.
const MAX_NULL_FIELDS: usize = 1000;

/// A message's type says all that a line needs, so messages have no first pass.
pub fn input(dataset: &Dataset, options: &WriteOptions) -> Result<Input> {
    if dataset.has_messages() { Ok(Input::Elements) } else { first_pass::input(dataset, options) }
}

pub struct Plain {
    dataset: Rc<Dataset>,
    schema: FieldRef,
    features: Features,
    style: Style,
}

#[derive(Clone, Copy)]
struct Style {
    is_message: bool,
    /// Whether a JavaScript number has a declared type, so that a float can always have a point.
    has_descriptor: bool,
    trusts_text: bool,
}

impl Plain {
    /// The sink must have asked for [`input`], or for a schema.
    pub fn new(setup: &Setup) -> Result<Self> {
        let (dataset, schema, is_message) = (setup.dataset.clone(), setup.schema.clone(), setup.dataset.has_messages());
        let has_descriptor = is_message && !schema.children().is_empty();
        let style = Style { is_message, has_descriptor, trusts_text: first_pass::has_settled_text(setup) };
        Ok(Self { dataset, schema, features: Features::new(setup)?, style })
    }

    /// Prints the elements of one batch.
    pub fn printer(&self, elements: &View) -> RowResult<PlainPrinter> {
        self.features.check(elements)?;
        let expanded = self.style.is_message.then(|| self.dataset.source.expand(&self.schema, &observe(elements)));
        Ok(PlainPrinter::new(elements, Some(expanded.as_ref().unwrap_or(&self.schema)), false, self.style)?)
    }
}

/// Prints the rows of one view.
pub struct PlainPrinter {
    nulls: Option<NullBuffer>,
    kind: Kind,
    is_optional: bool,
}

enum Kind {
    /// The first that has the row prints it.
    AnyOf(Vec<PlainPrinter>),
    /// A complex number has been divided into its parts.
    Tensors {
        tensors: Tensors,
        leaf: Leaf,
        is_single: bool,
    },
    List(OffsetBuffer<i32>, Box<PlainPrinter>),
    Object {
        members: Vec<Member>,
        omits_missing: bool,
        is_dict: bool,
    },
}

struct Member {
    /// The step of the path, for errors.
    step: String,
    /// The quoted name and a colon.
    key: Vec<u8>,
    value: Option<PlainPrinter>,
}

impl PlainPrinter {
    /// Prints a struct of columns that have been fitted to a table.
    pub fn of_table(rows: &View) -> Result<Self> {
        Self::new(
            rows,
            Some(&rows.column.field),
            false,
            Style { is_message: false, has_descriptor: false, trusts_text: true },
        )
    }

    fn new(view: &View, field: Option<&Field>, is_single: bool, mut style: Style) -> Result<Self> {
        style.trusts_text |= field.is_some_and(|field| field.entry(TEXT).is_some());
        let types = field.map_or(Vec::new(), alternatives);
        let items = types.iter().find_map(|each| each.items()).map(|items| &**items).or(field);
        let same_role = types.iter().copied().find(|each| each.role() == view.role && !each.children().is_empty());
        let kind = match (&view.form, view.role) {
            (Form::Null, _) => Kind::AnyOf(Vec::new()),
            (Form::Tensors(tensors), _) if tensors.dtype().complex_part().is_some() => {
                return Self::new(&nest::dense(view, tensors)?.view(), field, is_single, style);
            }
            (Form::Tensors(tensors), _) => {
                let own = tensors.values.leaf;
                let is_text = field.and_then(strings_are_text).unwrap_or(own.is_text) && style.trusts_text;
                let leaf = Leaf { is_text, is_plain: own.is_plain && !style.has_descriptor, ..own };
                Kind::Tensors { tensors: tensors.clone(), leaf, is_single }
            }
            (Form::List(offsets, view), _) => Kind::List(offsets.clone(), Self::new(view, items, false, style)?.into()),
            (Form::Struct(children), Some(Role::Choice | Role::Optional)) => {
                let held = same_role.and_then(|optional| optional.child("value")).map(|held| &**held).or(field);
                Kind::AnyOf(children.iter().map(|each| Self::new(each, held, is_single, style)).collect::<Result<_>>()?)
            }
            (_, Some(Role::Ragged)) if let Some(lists) = nest::ragged(view)? => {
                let values = same_role.and_then(|ragged| ragged.child("values")).map(|values| &**values);
                return Self::new(&lists.view(), values, false, style);
            }
            (Form::Struct(_), _) => object(view, same_role, style)?,
        };
        Ok(Self { nulls: view.nulls.clone(), kind, is_optional: view.role == Some(Role::Optional) })
    }

    #[inline]
    fn has(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    /// Prints a row as an object. What is not a dict becomes its one member.
    pub fn print_line(&self, row: usize, out: &mut Buffer) -> Result<()> {
        if self.is_dict(row) {
            return self.print(row, out);
        }
        ["{\"", VALUE, "\":"].into_iter().try_for_each(|text| out.raw(text.as_bytes()))?;
        self.print(row, out)?;
        out.raw(b"}")
    }

    fn is_dict(&self, row: usize) -> bool {
        match &self.kind {
            Kind::AnyOf(alternatives) => !self.is_optional && alternatives.iter().any(|each| each.is_dict(row)),
            kind => self.has(row) && matches!(kind, Kind::Object { is_dict: true, .. }),
        }
    }

    pub fn print(&self, row: usize, out: &mut Buffer) -> Result<()> {
        match &self.kind {
            _ if !self.has(row) => out.raw(b"null"),
            Kind::AnyOf(alternatives) => match alternatives.iter().find(|each| each.has(row)) {
                Some(chosen) => chosen.print(row, out),
                None => out.raw(b"null"),
            },
            Kind::Tensors { tensors, leaf, is_single } => match (tensors.rank(), tensors.range(row)) {
                (rank, range) if rank == 0 || *is_single && range.len() == 1 => {
                    print_value(tensors, *leaf, range.start, out)
                }
                (1, range) => print_list(range, out, |position, out| print_value(tensors, *leaf, position, out)),
                (_, mut range) => print_rows(tensors, *leaf, &checked_shape(tensors, row)?, &mut range.start, out),
            },
            Kind::List(offsets, items) => {
                print_list(offsets[row] as usize..offsets[row + 1] as usize, out, |item, out| items.print(item, out))
            }
            Kind::Object { members, omits_missing, .. } => {
                let mut separator: &[u8] = b"{";
                for Member { step, key, value } in members {
                    let value = value.as_ref().filter(|value| value.has(row));
                    if value.is_none() && *omits_missing {
                        continue;
                    }
                    out.raw(std::mem::replace(&mut separator, b","))?;
                    short_slices::append(&mut out.0, key)?;
                    match value {
                        Some(value) => value.print(row, out).map_err(|error| error.in_field(step))?,
                        None => out.raw(b"null")?,
                    }
                }
                out.raw(if separator == b"{" { b"{}" } else { b"}" })
            }
        }
    }
}

fn object(view: &View, field: Option<&Field>, style: Style) -> Result<Kind> {
    let known = field.map_or(&[][..], |field| field.children());
    let is_map = view.role == Some(Role::Map);
    let omits_missing = style.is_message || is_map || known.len() > MAX_NULL_FIELDS;
    let types: HashMap<_, _> = known.iter().map(|child| (child.name().as_str(), &**child)).collect();
    let views: HashMap<_, _> = view.children().iter().map(|child| (child.name(), child)).collect();
    let listed = known.iter().map(|child| child.name().as_str()).filter(|_| !omits_missing);
    let others = view.children().iter().map(View::name).filter(|name| omits_missing || !types.contains_key(name));
    let member = |name: &str| {
        let own = types.get(if is_map { "value" } else { name }).copied();
        let is_single = field.zip(own).is_some_and(|(parent, own)| is_single_feature(parent, own));
        let value = views.get(name).map(|child| PlainPrinter::new(child, own, is_single, style)).transpose()?;
        let mut key = Buffer::default();
        print_text(name, &mut key).and_then(|()| key.raw(b":"))?;
        Ok(Member { step: view.column.field.step_to(name), key: key.0, value })
    };
    let members = listed.chain(others).map(member).collect::<Result<_>>()?;
    Ok(Kind::Object { members, omits_missing, is_dict: is_dict(&view.column.field) })
}

/// Whether all the strings in a field and its lists are text. It is `None` if none has been seen.
fn strings_are_text(field: &Field) -> Option<bool> {
    let own = |each: &Field| match each.items() {
        Some(items) => strings_are_text(items),
        None => each.leaf().filter(|leaf| leaf.dtype.size() == 0).map(|leaf| leaf.is_text),
    };
    alternatives(field).into_iter().filter_map(own).min()
}

/// Prints nested lists of the values from `next` on, and moves `next` past them.
fn print_rows(tensors: &Tensors, leaf: Leaf, shape: &[u64], next: &mut usize, out: &mut Buffer) -> Result<()> {
    let [size, inner @ ..] = shape else {
        *next += 1;
        return print_value(tensors, leaf, *next - 1, out);
    };
    print_list(0..*size, out, |_, out| print_rows(tensors, leaf, inner, next, out))
}

#[inline]
fn print_value(Tensors { values, .. }: &Tensors, leaf: Leaf, position: usize, out: &mut Buffer) -> Result<()> {
    let bytes = values.get(position);
    if values.offsets.is_none() {
        return match leaf.dtype.read(bytes) {
            Number::Float(float) if !float.is_finite() => out.raw(b"null"),
            number => print_number(number, leaf, out),
        };
    }
    match (leaf.is_text && leaf.dtype == DType::STRING).then(|| str::from_utf8(bytes)) {
        Some(Ok(text)) => print_text(text, out),
        Some(Err(_)) => {
            // Its base64 could not be told from the text that the field has in other lines.
            let error = error!(Unsupported, "a string is not valid UTF-8, which plain JSON cannot hold");
            Err(error.with_advice("Use the tagged JSON lines"))
        }
        None => print_base64(bytes, out),
    }
}
