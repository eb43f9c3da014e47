//! Prints values as JSON. What JSON cannot express becomes a tag, which is an object with one key such as `$float`.

use std::io::Write;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::batch::{Cell, FieldExt, Form, Role, Tensors, Values, View};
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::spec::Spec;
use crate::tensor::{Class, DType, Number};
use crate::{bail, short_slices};

/// A few bytes can describe an empty tensor with any number of rows.
const MAX_EMPTY_LISTS: u64 = 1 << 24;

/// Marks elements that were read from lines with `$empty` tags, so that they are printed with those again.
pub const EMPTY_TAGS: &str = "tfdata:empty-tags";

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Adds the tags that only serve to read the text back as the same values.
    pub is_exact: bool,
    /// A feature with no values needs a tag to keep its kind, since `Example`s have no spec.
    pub tags_empty_features: bool,
}

impl Style {
    /// The style of our own JSON lines, for these elements.
    pub fn tagged(elements: &View) -> Self {
        let is_features = |view: &View| view.role == Some(Role::Features);
        let has_features = |view: &View| {
            is_features(view) || view.role == Some(Role::SequenceExample) && view.children().iter().any(is_features)
        };
        let had_tags = elements.column.field.entry(EMPTY_TAGS).is_some();
        Self { is_exact: true, tags_empty_features: had_tags || elements.alternatives().iter().any(has_features) }
    }
}

/// Prints the rows of one view.
pub struct Printer<'a> {
    view: &'a View,
    style: Style,
    /// The sizes that the spec gives need not be printed, because a reader of the text has the same spec.
    spec: Option<Spec>,
    /// The quoted name and a colon.
    key: Vec<u8>,
    /// The fields of a struct, or the items of a list.
    inner: Vec<Printer<'a>>,
}

impl<'a> Printer<'a> {
    pub fn new(view: &'a View, style: Style) -> Self {
        Self::with_spec(view, style, None)
    }

    fn with_spec(view: &'a View, style: Style, spec: Option<Spec>) -> Self {
        let spec = view.column.field.declared_spec().or(spec);
        let spec_of = |child: &View| match (&spec, view.role) {
            (_, Some(Role::Choice)) => spec.clone(),
            (Some(Spec::Optional(held)), _) => Some((**held).clone()),
            (Some(Spec::Tuple(items)), _) => items.get(child.name().parse::<usize>().ok()?).cloned(),
            (Some(Spec::Dict(_, fields)), _) => Some(fields.iter().find(|(key, _)| key == child.name())?.1.clone()),
            _ => None,
        };
        let inner = match &view.form {
            Form::List(_, items) => vec![Self::with_spec(items, style, None)],
            _ => view.children().iter().map(|child| Self::with_spec(child, style, spec_of(child))).collect(),
        };
        let mut key = Buffer::default();
        // A name that does not fit in memory twice would fail again when it is printed.
        let _ = print_text(view.name(), &mut key).and_then(|()| key.raw(b":"));
        Self { view, style, spec, key: key.0, inner }
    }

    pub fn print(&self, row: usize, out: &mut Buffer) -> Result<()> {
        let view = self.view;
        match (&view.form, view.role) {
            _ if !view.is_valid(row) => out.raw(b"null"),
            (Form::Null, _) => out.raw(b"null"),
            (Form::Tensors(tensors), _) => self.print_dense(tensors, row, out),
            (Form::List(offsets, _), _) => {
                print_list(offsets[row] as usize..offsets[row + 1] as usize, out, |item, out| {
                    self.inner[0].print(item, out)
                })
            }
            (_, Some(Role::Choice)) => match self.inner.iter().find(|each| each.view.is_valid(row)) {
                Some(chosen) => chosen.print(row, out),
                None => out.raw(b"null"),
            },
            (_, Some(Role::Optional)) => self.print_optional(row, out),
            (_, Some(Role::Ragged)) => self.print_ragged(row, out),
            (_, Some(Role::Tuple)) => {
                // A tuple from a spec has all its items, even those that are always null.
                let items =
                    self.inner.iter().filter(|item| item.view.is_valid(row) || matches!(item.view.form, Form::Null));
                print_list(items, out, |item, out| item.print(row, out))
            }
            _ => self.print_object(row, out),
        }
    }

    fn print_object(&self, row: usize, out: &mut Buffer) -> Result<()> {
        let omits_missing = matches!(self.view.role, Some(Role::Features | Role::Object | Role::Map));
        let mut separator = b'{';
        for field in self.inner.iter().filter(|field| !omits_missing || field.view.is_valid(row)) {
            out.raw(&[std::mem::replace(&mut separator, b',')])?;
            short_slices::append(&mut out.0, &field.key)?;
            // The second size of a sparse tensor's `indices` follows from `denseShape`, so it needs no tag.
            let is_empty = || self.view.part("indices", row).is_some_and(|indices| indices.dimension(row, 0) == 0);
            if self.view.role == Some(Role::Sparse) && field.view.name() == "indices" && is_empty() {
                out.raw(b"[]")?;
            } else {
                field.print(row, out)?;
            }
        }
        out.raw(if separator == b'{' { b"{}" } else { b"}" })
    }

    fn print_optional(&self, row: usize, out: &mut Buffer) -> Result<()> {
        let Some(held) = self.inner.first() else { return out.raw(b"null") };
        let is_optional = held.view.value(row).is_some_and(|held| held.role == Some(Role::Optional));
        if !(self.style.is_exact && is_optional && is_ambiguous_in_optional(held.view, row)) {
            return held.print(row, out);
        }
        out.raw(b"{\"$optional\":")?;
        held.print(row, out)?;
        out.raw(b"}")
    }

    fn print_dense(&self, tensors: &Tensors, row: usize, out: &mut Buffer) -> Result<()> {
        let (range, dtype) = (tensors.range(row), tensors.dtype());
        match tensors.rank() {
            0 => print_value(&tensors.values, range.start, out),
            1 if range.is_empty()
                && self.style.tags_empty_features
                && [DType::INT64, DType::FLOAT32, DType::FLOAT64, DType::STRING].contains(&dtype) =>
            {
                out.raw(format!("{{\"$empty\":\"{dtype}\"}}").as_bytes())
            }
            1 => print_list(range, out, |position, out| print_value(&tensors.values, position, out)),
            _ if self.would_lose_sizes(tensors, row, 0) => {
                let sizes: Vec<_> = tensors.dimensions(row).map(|size| size.to_string()).collect();
                out.raw(format!("{{\"$empty\":\"{dtype}[{}]\"}}", sizes.join(",")).as_bytes())
            }
            _ => print_rows(&tensors.values, &checked_shape(tensors, row)?, &mut range.start.clone(), out),
        }
    }

    fn print_ragged(&self, row: usize, out: &mut Buffer) -> Result<()> {
        let splits: Vec<Vec<u64>> = self.view.row_splits(row).map(|level| level.sizes(row).collect()).collect();
        let values = self.view.part("values", row).filter(|values| !self.would_lose_sizes(values, row, splits.len()));
        let Some(values) = values else { return self.print_object(row, out) };
        let shape = checked_shape(values, row)?;
        let rows = splits.first().map_or(shape[0], |outermost| outermost.len() as u64 - 1);
        print_ragged_rows(&values.values, &splits, &shape[1..], 0..rows, &mut values.start(row), out)
    }

    /// Nested lists do not show the sizes after the first 0. A reader takes them from the spec, with 0 for `None`.
    fn would_lose_sizes(&self, tensors: &Tensors, row: usize, ragged_rank: usize) -> bool {
        let declared = match &self.spec {
            Some(Spec::Tensor(_, Some(sizes), _) | Spec::Ragged(_, Some(sizes), ..)) => sizes.get(ragged_rank..),
            _ => None,
        };
        let differs = |(axis, size): (usize, u64)| {
            declared.is_none_or(|sizes| sizes.get(axis).copied().flatten().unwrap_or(0) != size)
        };
        let is_own = matches!(tensors.layout, crate::batch::Layout::PerRow { .. });
        self.style.is_exact
            && is_own
            && tensors.dimensions(row).enumerate().skip_while(|(_, size)| *size > 0).skip(1).any(differs)
    }
}

/// Whether a value's JSON could be mistaken for the optional around it, because it is `null` or looks like the tag.
fn is_ambiguous_in_optional(view: &View, row: usize) -> bool {
    match view.cell(row) {
        Cell::Value(view) if view.role == Some(Role::Optional) => {
            view.child("value").is_none_or(|held| is_ambiguous_in_optional(held, row))
        }
        Cell::Value(view) => view.child("$optional").is_some(),
        Cell::Missing | Cell::Null => true,
    }
}

pub(super) fn checked_shape(tensors: &Tensors, row: usize) -> Result<Vec<u64>> {
    let shape = tensors.shape(row);
    if shape.contains(&0)
        && shape.iter().copied().take_while(|size| *size > 0).fold(1, u64::saturating_mul) > MAX_EMPTY_LISTS
    {
        bail!(Limit, "an empty tensor of the shape {shape:?} would be more than {MAX_EMPTY_LISTS} empty lists");
    }
    Ok(shape)
}

#[inline]
pub(super) fn print_list<T>(
    items: impl Iterator<Item = T>,
    out: &mut Buffer,
    mut print: impl FnMut(T, &mut Buffer) -> Result<()>,
) -> Result<()> {
    let mut separator = b'[';
    for item in items {
        out.raw(&[std::mem::replace(&mut separator, b',')])?;
        print(item, out)?;
    }
    if separator == b'[' { out.raw(b"[]") } else { out.raw(b"]") }
}

/// Prints nested lists of the values from `next` on, and moves `next` past them.
fn print_rows(values: &Values, shape: &[u64], next: &mut usize, out: &mut Buffer) -> Result<()> {
    let [size, inner @ ..] = shape else {
        *next += 1;
        return print_value(values, *next - 1, out);
    };
    print_list(0..*size, out, |_, out| print_rows(values, inner, next, out))
}

fn print_ragged_rows(
    values: &Values,
    splits: &[Vec<u64>],
    inner: &[u64],
    rows: Range<u64>,
    next: &mut usize,
    out: &mut Buffer,
) -> Result<()> {
    print_list(rows, out, |row, out| match splits {
        [level, deeper @ ..] => {
            print_ragged_rows(values, deeper, inner, level[row as usize]..level[row as usize + 1], next, out)
        }
        [] => print_rows(values, inner, next, out),
    })
}

/// Prints one value. A complex number is a list of its two parts.
#[inline]
pub fn print_value(values: &Values, position: usize, out: &mut Buffer) -> Result<()> {
    let (leaf, bytes) = (values.leaf, values.get(position));
    match leaf.dtype.class() {
        Class::Bytes => match str::from_utf8(bytes) {
            Ok(text) if !leaf.is_plain => print_text(text, out),
            Ok(_) if leaf.is_text => out.raw(bytes),
            _ => out.raw(b"{\"$base64\":").and_then(|()| print_base64(bytes, out)).and_then(|()| out.raw(b"}")),
        },
        Class::Complex => {
            let parts = values.parts();
            print_list(2 * position..2 * position + 2, out, |part, out| print_value(&parts, part, out))
        }
        _ => match leaf.dtype.read(bytes) {
            number @ Number::Float(float) if !float.is_finite() => {
                out.raw(format!("{{\"$float\":\"{number}\"}}").as_bytes())
            }
            number => print_number(number, leaf, out),
        },
    }
}

/// Prints the fewest digits that read back as the same value. A tensor's finite float always has a point or an
/// exponent, whereas a JavaScript number is printed as JavaScript does, apart from negative zero.
#[inline]
pub fn print_number(number: Number, leaf: crate::batch::Leaf, out: &mut Buffer) -> Result<()> {
    out.reserve(32)?;
    match number {
        Number::Integer(truth) if leaf.dtype == DType::BOOL => out.raw(if truth == 0 { b"false" } else { b"true" }),
        Number::Integer(integer) => {
            let mut digits = itoa::Buffer::new();
            let text = match i64::try_from(integer) {
                Ok(narrow) => digits.format(narrow),
                Err(_) => digits.format(integer as u64),
            };
            short_slices::append(&mut out.0, text.as_bytes())
        }
        Number::Float(zero) if zero == 0.0 && zero.is_sign_negative() => out.raw(b"-0.0"),
        Number::Float(float) => {
            let mut digits = ryu_js::Buffer::new();
            let text = if leaf.dtype == DType::FLOAT32 && !leaf.is_plain {
                digits.format(float as f32)
            } else {
                digits.format(float)
            };
            short_slices::append(&mut out.0, text.as_bytes())?;
            let needs_point = !leaf.is_plain && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
            if needs_point { out.raw(b".0") } else { Ok(()) }
        }
    }
}

/// Prints a quoted string of base64.
pub fn print_base64(bytes: &[u8], out: &mut Buffer) -> Result<()> {
    let length = bytes.len().div_ceil(3).saturating_mul(4);
    out.reserve(length.min(isize::MAX as usize))?;
    out.0.push(b'"');
    let start = out.0.len();
    out.0.resize(start + length, 0);
    STANDARD.encode_slice(bytes, &mut out.0[start..]).expect("the room is as long as the encoding");
    out.raw(b"\"")
}

/// Besides what JSON requires, it escapes what a terminal would obey or an editor would show as a line break.
pub fn print_text(text: &str, out: &mut Buffer) -> Result<()> {
    let needs_escape = |char: char| matches!(char, '\0'..' ' | '"' | '\\' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    out.raw(b"\"")?;
    let mut start = 0;
    for (position, found) in text.match_indices(needs_escape) {
        out.raw(&text.as_bytes()[start..position])?;
        start = position + found.len();
        match "\"\\\x08\x0c\n\r\t".find(found) {
            Some(known) => out.raw(&[b'\\', b"\"\\bfnrt"[known]])?,
            None => found.encode_utf16().for_each(|unit| _ = write!(out.0, "\\u{unit:04x}")),
        }
    }
    short_slices::append(&mut out.0, &text.as_bytes()[start..])?;
    out.raw(b"\"")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Builder;

    fn printed(fill: impl FnOnce(&mut Builder)) -> String {
        let (mut builder, mut out) = (Builder::default(), Buffer::default());
        fill(&mut builder);
        let view = builder.finish(1).unwrap().view();
        Printer::new(&view, Style::tagged(&view)).print(0, &mut out).unwrap();
        String::from_utf8(out.0).unwrap()
    }

    #[test]
    fn a_float32_has_its_fewest_digits_and_always_looks_like_a_float() {
        let floats = [0.1, 3.0, -0.0, 1e21, 1e-7, f32::NAN].map(f32::to_le_bytes);
        let text =
            printed(|builder| builder.tensor(0, DType::FLOAT32, &[2, 3]).push_bytes(floats.as_flattened()).unwrap());
        assert_eq!(text, r#"[[0.1,3.0,-0.0],[1e+21,1e-7,{"$float":"NaN"}]]"#);
    }

    #[test]
    fn what_json_lacks_is_tagged() {
        let text = printed(|builder| {
            let features = builder.fields(0, Some(Role::Features));
            features.get("bytes").scalar(0, DType::STRING, b"\xff\0").unwrap();
            features.get("empty").tensor(0, DType::INT64, &[0]);
            features.get("flat").tensor(0, DType::INT8, &[0, 3]);
            features.get("\x1b\u{2028}\n").null(0);
        });
        let expected = r#"{"bytes":{"$base64":"/wA="},"empty":{"$empty":"int64"},"flat":{"$empty":"int8[0,3]"},"\u001b\u2028\n":null}"#;
        assert_eq!(text, expected);
    }
}
